"""What a worker is busy with. It stands in the header, where it covers nothing."""

from PySide6.QtCore import QSize, QTimer
from PySide6.QtWidgets import QProgressBar, QWidget

from cachewright.widgets.jobs import Jobs
from cachewright.widgets.parts.basics import ElidedLabel, column, icon_button, named, row

_WIDTH = 240
_AFTER_MS = 900


class Progress(QWidget):
    """Appears once a job has run for about a second."""

    def __init__(self, jobs: Jobs) -> None:
        super().__init__()
        self._doing = ElidedLabel(kind="small")
        self._bar = named(QProgressBar(textVisible=False), "Progress")
        self._bar.setMinimumWidth(24)
        cancel = icon_button("close", "Cancel this work", jobs.cancel_running)
        self.setLayout(box := row(column(self._doing, self._bar, spacing=3), cancel, spacing=2))
        box.setContentsMargins(12, 10, 0, 12)
        self._delay = QTimer(self, singleShot=True, interval=_AFTER_MS)
        self._delay.timeout.connect(self.show)
        jobs.started.connect(self._start)
        jobs.progress.connect(self._advance)
        jobs.idle.connect(self._delay.stop)
        jobs.idle.connect(self.hide)
        self.hide()

    def sizeHint(self) -> QSize:
        """Whatever it says, so that Cancel stays under the pointer."""
        return QSize(_WIDTH, super().sizeHint().height())

    def _start(self) -> None:
        self.hide()
        self._doing.setText("Working…")
        self._bar.setRange(0, 0)
        self._delay.start()

    def _advance(self, fraction: float, doing: str) -> None:
        self._doing.setText(f"{doing}…")
        self._bar.setRange(0, 100)
        self._bar.setValue(round(fraction * 100))
