"""Text with some characters marked, in the theme's colors."""

from collections.abc import Sequence

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QColor, QResizeEvent, QTextCharFormat, QTextCursor, QTextOption
from PySide6.QtWidgets import QTextEdit

from cachewright.app.advice.findings import Excerpt, Run
from cachewright.widgets.theme import code_font, colors

_NOTHING = "∅"
_BEFORE, _AFTER = 12, 6  # characters


class MarkedText(QTextEdit):
    def __init__(self, name: str, pixels: int = 12) -> None:
        super().__init__(readOnly=True)
        self._runs: Sequence[Run] = ()
        self.setAccessibleName(name)
        self.setFont(code_font(pixels))
        self.setWordWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)

    def show_runs(self, runs: Sequence[Run]) -> None:
        self._runs = runs
        plain, marked = QTextCharFormat(), QTextCharFormat()
        marked.setBackground(QColor(colors().danger_border))
        self.clear()
        cursor = QTextCursor(self.document())
        for text, changed in runs:
            cursor.insertText(text, marked if changed else plain)
        self.moveCursor(QTextCursor.MoveOperation.Start)

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() is QEvent.Type.PaletteChange and self.isVisible():
            self.show_runs(self._runs)


class ExcerptView(MarkedText):
    """As tall as its text. Clicks go to the card that holds it."""

    def __init__(self, excerpt: Excerpt) -> None:
        super().__init__("The characters at fault", 11)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        runs: list[Run] = []
        before, after = excerpt.before, excerpt.after
        if excerpt.was is not None:  # little context, so that the two lines can be compared
            before = before if len(before) <= _BEFORE else f"…{before[1 - _BEFORE :]}"
            after = after if len(after) <= _AFTER else f"{after[: _AFTER - 1]}…"
            runs += Run(f"Was {before}", False), Run(excerpt.was or _NOTHING, True)
            before = f"{after}\nNow {before}"
        runs += Run(before, False), Run(excerpt.now or _NOTHING, True), Run(after, False)
        self.show_runs(runs)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.setFixedHeight(round(self.document().size().height()) + 2 * self.frameWidth())
