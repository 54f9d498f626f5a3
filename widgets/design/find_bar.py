"""Find across all blocks."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QLineEdit, QWidget

from cachewright.app.layout.document import Layout
from cachewright.widgets.parts.basics import icon_button, label, named, row
from cachewright.widgets.session import Session

_MOST_MATCHES = 1_000


class Match(NamedTuple):
    block: str
    place: int  # which side of which turn, in a conversation
    start: int
    end: int


def _matches(layout: Layout, wanted: str) -> Iterator[Match]:
    pattern = re.compile(re.escape(wanted), re.IGNORECASE)
    for block in layout.blocks:
        texts = [side for turn in block.turns for side in (turn.user, turn.assistant)]
        for place, text in enumerate(texts or [block.text]):
            yield from (Match(block.id, place, *found.span()) for found in pattern.finditer(text))


class FindBar(QWidget):
    found = Signal(str, int, int, int)  # a Match
    closed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._searched: tuple[object, str] = None, ""
        self._matches: list[Match] = []
        self._current = 0
        self._wanted = named(QLineEdit(placeholderText="Find in all blocks"), "Find")
        self._wanted.textEdited.connect(lambda: self.step(0))
        self._tally = label("", "small")
        self.setLayout(
            row(
                self._wanted,
                self._tally,
                icon_button("up", "Previous match", lambda: self.step(-1)),
                icon_button("down", "Next match", lambda: self.step(1)),
                icon_button("close", "Close find", self._close),
                spacing=4,
            )
        )
        self.hide()

    def open(self) -> None:
        self.show()
        self._wanted.setFocus()
        self._wanted.selectAll()

    def step(self, by: int) -> None:
        layout, wanted = self._session.layout, self._wanted.text()
        if wanted != self._searched[1]:
            self._current = 0
        if layout.blocks is not self._searched[0] or wanted != self._searched[1]:
            self._searched = layout.blocks, wanted
            self._matches = list(islice(_matches(layout, wanted), _MOST_MATCHES * bool(wanted)))
        if not (count := len(self._matches)):
            self._tally.setText("No matches" if wanted else "")
            return
        self._current = (self._current + by) % count
        self._tally.setText(f"{self._current + 1:,} of {count:,}{'+' * (count == _MOST_MATCHES)}")
        self.found.emit(*self._matches[self._current])

    def _close(self) -> None:
        self.hide()
        self.closed.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.step(-1 if event.modifiers() & Qt.KeyboardModifier.ShiftModifier else 1)
        elif event.key() == Qt.Key.Key_Escape:
            self._close()
        else:
            super().keyPressEvent(event)
