"""New, open and save, and what happens when the file changes under an open layout."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QEventLoop, QObject
from PySide6.QtWidgets import QApplication, QMenu, QWidget

from cachewright.app.analysis.opening import Opened, names_layout, open_document
from cachewright.app.core.target import Target
from cachewright.app.layout.document import Block, Layout, Role
from cachewright.app.layout.edits import slug
from cachewright.app.layout.examples import FIRST_EXAMPLE
from cachewright.app.layout.file import SUFFIX, write_layout
from cachewright.app.layout.links import rebase_links
from cachewright.widgets.actions import menu_text
from cachewright.widgets.parts.dialogs import ask, choose_destination, choose_file
from cachewright.widgets.session import Session
from cachewright.widgets.shell.watching import FileWatch, stamp

_RECENT_LIMIT = 10
_LAYOUTS = f"Layouts (*{SUFFIX} *.yaml *.yml)"
_STARTER = Layout(
    targets=(Target("claude-sonnet-5-5"), Target("gpt-6.2-sol"), Target("gemini-3.8-flash")),
    blocks=(
        Block("instructions", "Instructions"),
        Block("question", "Question", role=Role.USER, text="{{question}}"),
    ),
)


class Documents(QObject):
    def __init__(self, window: QWidget, session: Session) -> None:
        super().__init__(window)
        self._window, self._session = window, session
        self.stamp = stamp(None)  # of the file as we last read or wrote it
        self._watch = FileWatch(self, self._file_changed)
        session.may_replace = self.may_discard
        session.document_changed.connect(self._follow_file)
        session.saved_changed.connect(self._follow_file)

    def new(self) -> None:
        self._session.replace_document(_STARTER, saved=True)

    def choose_and_open(self) -> None:
        kinds = f"Layouts, requests and logs (*);;{_LAYOUTS}"
        if path := choose_file(self._window, "Open", kinds, self._session.folder):
            self.open(str(path))

    def open(self, source: str, *, or_example: bool = False) -> None:
        session = self._session
        if not names_layout(source):
            session.import_requested.emit(Path(source), Path(source).name)
            return

        def show(opened: Opened) -> None:
            if session.replace_document(opened.layout, path=opened.path, saved=True):
                self._remember(opened.path or source)

        def fail(message: str) -> None:
            session.warn(message)
            if or_example:
                self.open(FIRST_EXAMPLE)

        allowed = session.preferences.allowed_links
        session.jobs.run("open", open_document, source, allowed, on_result=show, on_error=fail)

    def save(self) -> None:
        self._finish_saving()
        path = self._session.path
        if path is None:
            self.save_as()
        elif stamp(path) in (self.stamp, None):
            self._write(path)
        else:
            match ask(
                self._window,
                f"{path.name} has changed on disk",
                "Another program changed it after you opened it. Overwriting loses those changes.",
                ("Save as…", "Overwrite", "Cancel"),
            ):
                case "Save as…":
                    self.save_as()
                case "Overwrite":
                    self._write(path)

    def save_as(self) -> None:
        self._finish_saving()
        suggested = self._session.path or f"{slug(self._session.layout.title)}{SUFFIX}"
        if path := choose_destination(self._window, "Save layout", suggested, _LAYOUTS):
            self._write(path)

    def may_discard(self) -> bool:
        self._finish_saving()
        if not self._session.modified:
            return True
        choice = ask(
            self._window,
            f"Save “{self._session.layout.title[:80]}”?",
            "It has changes that are not saved.",
            ("Save", "Discard", "Cancel"),
        )
        if choice == "Save":
            self.save()
            self._finish_saving()
        return choice == "Discard" or (choice == "Save" and not self._session.modified)

    def fill_recent(self, menu: QMenu) -> None:
        menu.clear()
        for name in self._session.preferences.recent:
            menu.addAction(menu_text(name), partial(self.open, name))
        if menu.isEmpty():
            menu.addAction("Layouts you open or save appear here").setEnabled(False)

    def _write(self, path: Path) -> None:
        """In the background, since a long prompt takes many frames. Typing carries on meanwhile."""
        session, before = self._session, self._session.layout

        def moved(layout: Layout) -> Layout:
            if session.path is None and layout.title == _STARTER.title:
                layout = replace(layout, title=path.name.removesuffix(SUFFIX))
            return rebase_links(layout, session.folder, path.parent)

        def done(_: None) -> None:
            written = None if session.layout is before else before
            if elsewhere := path != session.path:
                session.undo_stack.rewrite(moved)
            session.mark_saved(path, written)
            if elsewhere:
                session.refresh()
            self._remember(path)

        def fail(message: str) -> None:
            session.warn(f"{message} Your work is still open; try File ▸ Save as.")

        session.writing.run(
            "save", write_layout, moved(before), path, on_result=done, on_error=fail
        )

    def _finish_saving(self) -> None:
        """The window paints meanwhile. Keys and clicks wait their turn."""
        flag = QEventLoop.ProcessEventsFlag
        while self._session.saving:
            QApplication.processEvents(flag.WaitForMoreEvents | flag.ExcludeUserInputEvents)

    def _remember(self, source: Path | str) -> None:
        recent = self._session.preferences.recent
        if isinstance(source, Path):
            recent = list(dict.fromkeys([str(source), *recent]))[:_RECENT_LIMIT]
        self._session.remember(last=str(source), recent=recent)

    def _follow_file(self) -> None:
        path = self._session.path
        self.stamp = stamp(path)
        self._watch.follow([path] if path else [])

    def _file_changed(self) -> None:
        session, path = self._session, self._session.path
        if path is None or session.saving or (seen := stamp(path)) == self.stamp:
            return

        def reload(opened: Opened) -> None:
            if session.path != path:
                return
            if session.modified:
                session.warn(
                    f"{path.name} has changed on disk. Your edits are kept; Save will ask."
                )
                return
            if opened.layout != session.layout:
                session.apply("Reload", opened.layout)
                session.notify(f"{path.name} changed on disk and was reloaded. Undo goes back.")
            session.mark_saved(path)
            self.stamp = seen

        def fail(message: str) -> None:
            if session.path == path:
                session.mark_unsaved()
                session.warn(f"{message} The layout stays open as it was.")

        allowed = session.preferences.allowed_links
        session.jobs.run(
            "reload", open_document, str(path), allowed, on_result=reload, on_error=fail
        )
