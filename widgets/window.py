"""The window: four pages over one open layout."""

from importlib import import_module
from pathlib import Path
from typing import Any, ClassVar

from PySide6.QtCore import QByteArray, QMimeData, Qt, Signal
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QGuiApplication, QPaintEvent
from PySide6.QtWidgets import QMainWindow, QStackedWidget

from cachewright.app.analysis.worker import Worker
from cachewright.widgets.actions import ActionTable
from cachewright.widgets.parts.basics import STRETCH, ElidedLabel, button, column, frame, label, row
from cachewright.widgets.parts.switch import Switch
from cachewright.widgets.session import Session
from cachewright.widgets.shell.commands import add_commands
from cachewright.widgets.shell.documents import Documents
from cachewright.widgets.shell.notices import Notices
from cachewright.widgets.shell.progress import Progress
from cachewright.widgets.shell.recovery import Recovery
from cachewright.widgets.shell.tab_order import next_stop
from cachewright.widgets.shell.watching import LinkFollower
from cachewright.widgets.theme import apply_theme, prepare_application


class Window(QMainWindow):
    # Each page is built, and its module loaded, when it is first shown.
    PAGES: ClassVar = {
        "design": ("design", "DesignPage"),
        "compare": ("compare", "ComparePage"),
        "test": ("testing", "TestPage"),
        "present": ("present", "PresentPage"),
    }

    painted = Signal()

    def __init__(self, live: Worker, bulk: Worker, theme: str | None = None) -> None:
        prepare_application()  # a widget keeps the font that it is made with
        super().__init__()
        self.session = session = Session(self, live, bulk)
        self.notices = Notices(self, session)
        preferences = session.preferences
        self.theme = theme or preferences.theme
        apply_theme(self.theme)
        self.pages: dict[str, Any] = {}
        self.page_name = ""
        self._before_present = "design", self.windowState()
        self._closed = False
        self.documents = Documents(self, session)
        self.recovery = Recovery(self, session, self.documents)
        LinkFollower(session)
        session.actions = ActionTable(self, self.menuBar(), self.show_page)
        add_commands(self)

        self._title = ElidedLabel(kind="title")
        self._edited = label("Edited", "small")
        self._tabs = Switch([name.capitalize() for name in self.PAGES], "Pages", tabs=True)
        self._tabs.chosen.connect(lambda index: self.show_page(list(self.PAGES)[index]))
        buttons = row(
            STRETCH,
            button("Paste a request", self.paste),
            button("Send test calls", self.send_test_calls, "primary"),
        )
        progress = Progress(session.live), Progress(session.jobs)
        bar = row(row(self._title, self._edited, *progress, STRETCH), self._tabs, buttons)
        bar.setContentsMargins(18, 0, 14, 0)
        for side in (0, 2):
            bar.setStretch(side, 1)
        self._header = frame("header", bar)
        self._stack = QStackedWidget()
        self.setCentralWidget(frame("", column(self._header, self._stack, spacing=0)))
        self.setAcceptDrops(True)
        self.setMinimumSize(1024, 640)
        if not self.restoreGeometry(QByteArray.fromBase64(preferences.geometry.encode())):
            self.resize(1440, 900)

        session.changed.connect(self._show_title)
        session.saved_changed.connect(self._show_title)
        session.page_requested.connect(self.show_page)
        session.import_requested.connect(self._import)
        QGuiApplication.styleHints().colorSchemeChanged.connect(self._follow_system_theme)
        self._show_title()

    def page(self, name: str) -> Any:
        if name not in self.pages:
            package, class_name = self.PAGES[name]
            module = import_module(f"cachewright.widgets.{package}.page")
            self.pages[name] = getattr(module, class_name)(self.session)
            self._stack.addWidget(self.pages[name])
        return self.pages[name]

    def show_page(self, name: str) -> None:
        """The name "back" leaves Present for the page before it."""
        name = self._before_present[0] if name == "back" else name
        if name == self.page_name:
            return
        page, focused = self.page(name), self.focusWidget()
        self._stack.setCurrentWidget(page)
        # Else Qt would hand the focus to the first tab, which then looks chosen.
        if name != "design" and not (focused and self._tabs.isAncestorOf(focused)):
            (page.focusWidget() or page).setFocus()
        self.notices.keep_within(getattr(page, "notice_area", None))
        self._tabs.set_index(list(self.PAGES).index(name))
        self._header.setVisible(name != "present")
        self.menuBar().setVisible(name != "present")
        if name == "present":
            self._before_present = self.page_name or "design", self.windowState()
            if self.minimumSize() != self.maximumSize():  # a screenshot keeps its size
                self.showFullScreen()
            page.setFocus()
        elif self.page_name == "present":
            self.setWindowState(self._before_present[1])
        self.page_name = name

    def send_test_calls(self) -> None:
        self.show_page("test")
        self.page("test").start()

    def choose_theme(self, name: str) -> None:
        self.theme = name
        apply_theme(name)
        self.session.remember(theme=name)

    def paste(self) -> None:
        if not self._take(QGuiApplication.clipboard().mimeData()):
            self.session.notify("Copy a request, SDK code, a curl command or a log, then paste.")

    def _take(self, data: QMimeData | None) -> bool:
        if data is None:
            return False
        if files := [url.toLocalFile() for url in data.urls() if url.isLocalFile()]:
            for file in files:
                self.documents.open(file)
        elif text := data.text():
            self._import(text.encode(errors="replace"), "Pasted text")
        return bool(files or data.text())

    def _import(self, source: Path | bytes, name: str) -> None:
        from cachewright.widgets.importing.flow import import_into

        import_into(self, self.session, source, name)

    def _follow_system_theme(self) -> None:
        apply_theme(self.theme)

    def _show_title(self) -> None:
        session = self.session
        self._title.setText(session.layout.title)
        self._edited.setVisible(session.modified)
        name = session.path.name if session.path else session.layout.title
        self.setWindowTitle(f"{name.replace('[*]', '[*][*]')}[*] – Cachewright")
        self.setWindowModified(session.modified)

    def focusNextPrevChild(self, forward: bool) -> bool:
        if stop := next_stop(self, forward):
            stop.setFocus(Qt.FocusReason.TabFocusReason)
        return stop is not None

    def paintEvent(self, event: QPaintEvent) -> None:
        self.painted.emit()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if event.source() is None and (event.mimeData().hasUrls() or event.mimeData().hasText()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        self._take(event.mimeData())

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self._closed and not self.documents.may_discard():
            event.ignore()
            return
        if not self._closed and not self.isFullScreen():
            self.session.remember(geometry=bytes(self.saveGeometry().toBase64().data()).decode())
        self.shut_down()

    def shut_down(self) -> None:
        """Stop all background work, without asking."""
        if not self._closed:
            self._closed = True
            self.session.closing.emit()
            self.session.live.close()
            self.session.jobs.close()
            self.session.loading.close()
            self.session.writing.close()
            self.recovery.close()
