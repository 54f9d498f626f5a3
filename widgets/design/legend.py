"""What the colors of the bars mean."""

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from cachewright.widgets.design.map_painter import legend_width, paint_legend


class Legend(QWidget):
    def __init__(self, *, stranded: bool = True) -> None:
        super().__init__()
        self._stranded = stranded
        self.setFixedSize(round(legend_width(stranded=stranded)), 18)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            paint_legend(painter, QRectF(self.rect()), stranded=self._stranded)
