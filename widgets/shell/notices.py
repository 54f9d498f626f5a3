"""Messages that float over the foot of the page, so nothing shifts under them."""

from PySide6.QtCore import QEvent, QObject, QPoint, QTimer
from PySide6.QtGui import QAccessible, QAccessibleAnnouncementEvent
from PySide6.QtWidgets import QFrame, QWidget

from cachewright.widgets.parts.basics import column, frame, icon_button, label, row, selectable
from cachewright.widgets.session import Session

_WIDTH, _MARGIN = 520, 12
_MOST_SHOWN = 3
_NOTICE_MS = 5_000


class Notices(QWidget):
    def __init__(self, window: QWidget, session: Session) -> None:
        super().__init__(window)
        self._window = window
        self._area: QWidget | None = None
        self._shown: dict[str, QFrame] = {}
        self._stack = column(spacing=6)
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
        self._stack.addWidget(notice)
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
