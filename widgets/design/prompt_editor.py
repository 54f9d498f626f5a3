"""The text editor with its marks: variables, invisible characters, and a span to look at."""

from collections.abc import Callable, Iterator
from itertools import islice

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QResizeEvent

from cachewright.app.layout.variables import mentions
from cachewright.widgets.design.lines import INVISIBLE
from cachewright.widgets.design.text_view import TextView
from cachewright.widgets.theme import code_font, colors

_MOST_MARKS = 300  # of each kind, on one screen

Mark = tuple[int, int, str, str]  # start, end, ink and paper


class PromptEditor(TextView):
    def __init__(self, name: str, *, bare: bool = False, variables: bool = True) -> None:
        super().__init__()
        self.harms: Callable[[str], bool] = lambda name: False  # whether a variable costs hits
        self.spotlight: tuple[int, int] | None = None
        self._variables = variables
        self._marked = False
        self.setAccessibleName(name)
        self.setProperty("kind", "bare" if bare else "")
        self.viewport().setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent, bare)
        self.setFont(code_font())
        self.setTabStopDistance(4 * self.fontMetrics().horizontalAdvance(" "))
        self.setMinimumHeight(40)
        self.redrawn.connect(self.mark)
        self.verticalScrollBar().valueChanged.connect(self._view_moved)

    def load(self, text: str) -> None:
        self.spotlight = None
        super().load(text)

    def follow(self, text: str) -> None:
        if text != self.text:
            self.spotlight = None
            super().follow(text)

    def replace(self, start: int, end: int, typed: str) -> None:
        self.spotlight = None
        super().replace(start, end, typed)

    def reveal(self, start: int, end: int) -> None:
        """Marked rather than selected, so that a stray key cannot replace it."""
        start, end = min(start, len(self.text)), min(end, len(self.text))
        self.spotlight = start, end
        self.select(start, start)
        self.centerCursor()
        self.mark()

    def mark(self) -> None:
        """Only what is on screen is searched, so the text's size does not matter."""
        selections = [self.colored(*mark) for mark in self._marks()]
        if selections or self._marked:
            self.setExtraSelections(selections)
        self._marked = bool(selections)

    def _marks(self) -> Iterator[Mark]:
        theme, (top, bottom) = colors(), self.visible_range()
        for mention in mentions(self.text[top:bottom])[:_MOST_MARKS] if self._variables else ():
            harmful = self.harms(mention.name)
            ink = theme.danger if harmful else theme.accent
            paper = theme.danger_soft if harmful else theme.accent_soft
            yield top + mention.start, top + mention.end, ink, paper
        for found in islice(INVISIBLE.finditer(self.text, top, bottom), _MOST_MARKS):
            yield *found.span(), theme.warning, theme.warning_soft
        if self.spotlight:
            yield *self.spotlight, theme.text, theme.danger_border

    def paintEvent(self, event: QPaintEvent) -> None:
        """Filling the paper here spares the cards behind it a repaint on every key."""
        if self.viewport().testAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent):
            with QPainter(self.viewport()) as painter:
                painter.fillRect(event.rect(), colors().card)
        super().paintEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._view_moved()

    def _view_moved(self) -> None:
        if not self.busy_drawing:
            self.mark()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() is QEvent.Type.PaletteChange and self.isVisible():
            self.mark()
