"""Messages and progress that float over the foot of the page, so nothing shifts under them."""

from PySide6.QtCore import QEvent, QObject, QPoint, QTimer
from PySide6.QtGui import QAccessible, QAccessibleAnnouncementEvent
from PySide6.QtWidgets import QFrame, QProgressBar, QWidget

from cachewright.widgets.jobs import Jobs
from cachewright.widgets.parts.basics import (
    ElidedLabel,
    button,
    column,
    frame,
    icon_button,
    label,
    named,
    row,
    selectable,
)
from cachewright.widgets.session import Session

_WIDTH, _MARGIN = 520, 12
_MOST_SHOWN = 3
_NOTICE_MS = 5_000
_PROGRESS_AFTER_MS = 900


class _Progress(QFrame):
    """Appears once a job has run for about a second."""

    def __init__(self, jobs: Jobs) -> None:
        super().__init__()
        self.setProperty("kind", "notice")
        self._doing = ElidedLabel()
        self._bar = named(QProgressBar(textVisible=False), "Progress")
        cancel = button("Cancel", jobs.cancel_running, "link")
        self.setLayout(
            row(column(self._doing, self._bar, spacing=6), cancel, spacing=14, margin=10)
        )
        self._delay = QTimer(self, singleShot=True, interval=_PROGRESS_AFTER_MS)
        self._delay.timeout.connect(self.show)
        jobs.started.connect(self._start)
        jobs.progress.connect(self._advance)
        jobs.idle.connect(self._delay.stop)
        jobs.idle.connect(self.hide)
        self.hide()

    def _start(self) -> None:
        self.hide()
        self._doing.setText("Working…")
        self._bar.setRange(0, 0)
        self._delay.start()

    def _advance(self, fraction: float, doing: str) -> None:
        self._doing.setText(f"{doing}…")
        self._bar.setRange(0, 100)
        self._bar.setValue(round(fraction * 100))


class Notices(QWidget):
    def __init__(self, window: QWidget, session: Session) -> None:
        super().__init__(window)
        self._window = window
        self._area: QWidget | None = None
        self._shown: dict[str, QFrame] = {}
        self._stack = column(_Progress(session.live), _Progress(session.jobs), spacing=6)
        self.setLayout(self._stack)
        self.resize(_WIDTH, 0)
        session.noticed.connect(self._add)
        window.installEventFilter(self)

    @property
    def messages(self) -> list[str]:
        return list(self._shown)

    def keep_within(self, area: QWidget | None) -> None:
        """The part of the page that can best be covered; with None, the middle of its foot."""
        self._area = area
        if area:
            area.installEventFilter(self)
        self._place()

    def _add(self, message: str, error: bool) -> None:
        """An error stays until it is dismissed."""
        self._dismiss(message)
        if len(self._shown) == _MOST_SHOWN:
            self._dismiss(next(iter(self._shown)))
        text = selectable(label(message, wrap=True))
        content = row(
            text, icon_button("close", "Dismiss", lambda: self._dismiss(message)), margin=10
        )
        content.setStretch(0, 1)
        self._shown[message] = notice = frame("danger" if error else "notice", content)
        self._stack.insertWidget(len(self._shown) - 1, notice)
        QAccessible.updateAccessibility(QAccessibleAnnouncementEvent(self, message))
        if not error:
            timer = QTimer(notice, singleShot=True)
            timer.timeout.connect(lambda: self._dismiss(message))
            timer.start(_NOTICE_MS + 30 * len(message))

    def _dismiss(self, message: str) -> None:
        if notice := self._shown.pop(message, None):
            self._stack.removeWidget(notice)
            notice.hide()
            notice.deleteLater()

    def _place(self) -> None:
        box, area = self._stack, self._area or self._window
        width = min(area.width() - 2 * _MARGIN, _WIDTH)
        height = box.heightForWidth(width) if box.hasHeightForWidth() else box.sizeHint().height()
        foot = area.mapTo(self._window, QPoint((area.width() - width) // 2, area.height()))
        self.setGeometry(foot.x(), max(foot.y() - height - _MARGIN, 0), width, height)
        self.raise_()

    def event(self, event: QEvent) -> bool:
        handled = super().event(event)
        if event.type() is QEvent.Type.LayoutRequest:
            self._place()
        return handled

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Resize, QEvent.Type.Move):
            self._place()
        return False
