"""A box for a number, which shows only the digits that matter."""

from PySide6.QtCore import QLocale, QSignalBlocker, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QDoubleSpinBox


class NumberBox(QDoubleSpinBox):
    def __init__(self, least: float, most: float, *, whole: bool = False, suffix: str = "") -> None:
        super().__init__(decimals=0 if whole else 2, suffix=suffix)
        self.setKeyboardTracking(False)
        self.setLocale(QLocale(QLocale.Language.English))
        self.setRange(least, most)
        self.setMinimumWidth(96)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setCorrectionMode(self.CorrectionMode.CorrectToNearestValue)

    def textFromValue(self, value: float) -> str:
        return f"{value:,.12g}"

    def show_value(self, value: float) -> None:
        """Without a signal."""
        if value != self.value():
            with QSignalBlocker(self):
                self.setValue(value)

    def wheelEvent(self, event: QWheelEvent) -> None:
        """Scrolling past it must not change it."""
        if self.hasFocus():
            super().wheelEvent(event)
        else:
            event.ignore()
