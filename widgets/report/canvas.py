"""Type and shapes on any paint device: a slide, an SVG in the HTML, or a page of the PDF."""

from collections.abc import Iterator
from contextlib import contextmanager

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter

from cachewright.widgets.design.map_painter import write
from cachewright.widgets.theme import colors, font


def ink(name: str) -> QColor:
    return QColor(getattr(colors(), name))


def phase(progress: float, start: float, end: float) -> float:
    """Eases from 0 to 1 over this part of an animation."""
    part = min(max((progress - start) / (end - start), 0), 1)
    return part * part * (3 - 2 * part)


def face(size: int, *, bold: bool = False) -> QFont:
    """Without contextual forms of brackets and signs, which a PDF cannot turn back into text."""
    result = QFont(font(size, bold=bold))
    result.setFeature(QFont.Tag("calt"), 0)
    return result


def width_of(text: str, size: int, *, bold: bool = False) -> float:
    return QFontMetricsF(face(size, bold=bold)).horizontalAdvance(text[:400])


class Canvas:
    """Colors are the theme's, by name. Text is always plain, and is cut short to fit."""

    def __init__(self, painter: QPainter) -> None:
        self.painter = painter
        self.said: list[str] = []  # for those who cannot see the picture
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)

    def text(
        self,
        box: QRectF,
        text: str,
        size: int,
        color: str = "text",
        *,
        bold: bool = False,
        right: bool = False,
        least: int | None = None,
    ) -> float:
        """One line, which shrinks as far as `least` before it is cut. Returns its width."""
        while least and size > least and width_of(text, size, bold=bold) > box.width():
            size -= 1
        self.said.append(text)
        self.painter.setFont(face(size, bold=bold))
        return write(self.painter, box, text, ink(color).name(), right=right)

    def fill(self, box: QRectF, color: str, radius: float = 4) -> None:
        self.painter.setPen(Qt.PenStyle.NoPen)
        self.painter.setBrush(ink(color))
        self.painter.drawRoundedRect(box, radius, radius)

    @contextmanager
    def faded(self, opacity: float, dx: float = 0) -> Iterator[None]:
        self.painter.save()
        self.painter.setOpacity(self.painter.opacity() * opacity)
        self.painter.translate(dx, 0)
        yield
        self.painter.restore()
