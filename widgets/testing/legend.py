"""What the colors of the bars mean."""

from PySide6.QtCore import QRectF
from PySide6.QtGui import QFontMetricsF, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from cachewright.app.analysis.map_rows import State
from cachewright.widgets.design.map_painter import state_color, write
from cachewright.widgets.theme import colors, font

_SWATCH, _GAP = 12, 6


class Legend(QWidget):
    def __init__(self) -> None:
        super().__init__()
        metrics = QFontMetricsF(font(12))
        self._widths = [metrics.horizontalAdvance(state) + _SWATCH + 3 * _GAP for state in State]
        self.setFixedSize(round(sum(self._widths)), 18)

    def paintEvent(self, event: QPaintEvent) -> None:
        left = 0.0
        with QPainter(self) as painter:
            painter.setFont(font(12))
            for state, width in zip(State, self._widths, strict=True):
                painter.fillRect(QRectF(left, 3, _SWATCH, _SWATCH), state_color(state))
                write(painter, QRectF(left + _SWATCH + _GAP, 0, width, 18), state, colors().muted)
                left += width
