"""Read-only code, with its field names and cache settings picked out."""

import re

from PySide6.QtGui import QResizeEvent

from cachewright.widgets.design.text_view import TextView
from cachewright.widgets.theme import code_font, colors

_NOTABLE = re.compile(
    r'(?P<cache>"?\b(?:cache_?[cC]ontrol|prompt_cache_\w+|cachedContent)"?(?=: ))'
    r'|(?:(?<=  )|(?<=[{,] )|(?<=\{))"\w+"(?=: )|(?<=  )\w+(?=: )'
)


class CodeView(TextView):
    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Code")
        self.setReadOnly(True)
        self.setFont(code_font(12))
        self.document().setDocumentMargin(10)
        self.verticalScrollBar().valueChanged.connect(self._color)

    def load(self, text: str) -> None:
        super().load(text)
        self._color()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._color()

    def _color(self) -> None:
        """Only what is in view, so the prompt's size does not matter."""
        theme, selections = colors(), []
        for found in _NOTABLE.finditer(self.text, *self.visible_range()):
            ink, paper = (
                (theme.warning, theme.warning_soft) if found["cache"] else (theme.accent, "")
            )
            selections.append(self.colored(*found.span(), ink, paper))
        self.setExtraSelections(selections)
