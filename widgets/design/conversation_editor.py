"""A conversation's sample turns."""

from dataclasses import replace

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QListWidget, QWidget

from cachewright.app.layout.document import Block, Turn
from cachewright.app.layout.edits import update_block
from cachewright.widgets.design.prompt_editor import PromptEditor
from cachewright.widgets.design.variables_panel import first_line
from cachewright.widgets.parts.basics import STRETCH, button, column, label, named, row
from cachewright.widgets.session import Session


class ConversationEditor(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._block: Block | None = None
        self._list = named(QListWidget(), "Turns")
        self._list.setFixedWidth(170)
        self._list.setSpacing(2)
        self._list.setMinimumHeight(40)
        self._list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.sides = PromptEditor("User's turn"), PromptEditor("Assistant's turn")
        self.sides[0].setPlaceholderText("Empty if the blocks that follow supply it")
        self.sides[1].setPlaceholderText("A typical reply")
        self._remove = button("Remove", self.remove_turn, "link")
        buttons = row(button("+ Add turn", self.add_turn, "link"), STRETCH, self._remove)
        user, assistant = label("USER", "caption"), label("ASSISTANT", "caption")
        texts = column(user, self.sides[0], assistant, self.sides[1], spacing=4)
        texts.setStretch(1, 1)
        texts.setStretch(3, 2)
        self.setLayout(panes := row(column(self._list, buttons, spacing=2), texts, spacing=10))
        panes.setStretch(1, 1)
        self._list.currentRowChanged.connect(lambda: self._open(fresh=True))
        for side in self.sides:
            side.edited.connect(self._store)

    @property
    def _turns(self) -> tuple[Turn, ...]:
        return (self._block and self._block.turns) or (Turn(),)

    def show_block(self, block: Block, *, fresh: bool) -> None:
        before, self._block = self._turns, block
        current = 0 if fresh else self._list.currentRow()
        changed = [n for n, turn in enumerate(self._turns) if before[n : n + 1] != (turn,)]
        with QSignalBlocker(self._list):
            if fresh or len(before) != len(self._turns):
                self._list.clear()
                self._list.addItems([self._title(n) for n in range(len(self._turns))])
            for number in changed:
                self._list.item(number).setText(self._title(number))
            shown = min(changed[0] if changed and not fresh else current, len(self._turns) - 1)
            self._list.setCurrentRow(shown)
        self._remove.setEnabled(bool(block.turns))
        self._open(fresh=fresh or shown != current)

    def reveal(self, place: int, start: int, end: int) -> None:
        """`place` counts the sides of all turns."""
        self._list.setCurrentRow(place // 2)
        self.sides[place % 2].reveal(start, end)

    def add_turn(self) -> None:
        self._set("Add turn", (*self._turns, Turn()))
        self.sides[0].setFocus()

    def remove_turn(self) -> None:
        at = self._list.currentRow()
        self._set("Remove turn", (*self._turns[:at], *self._turns[at + 1 :]))

    def _title(self, number: int) -> str:
        turn = self._turns[number]
        return f"{number + 1}. {first_line(turn.user or turn.assistant)}"

    def _open(self, *, fresh: bool) -> None:
        turn = self._turns[self._list.currentRow()]
        for side, text in zip(self.sides, (turn.user, turn.assistant), strict=True):
            (side.load if fresh else side.follow)(text)

    def _store(self) -> None:
        turns, at = list(self._turns), self._list.currentRow()
        turns[at] = replace(turns[at], user=self.sides[0].text, assistant=self.sides[1].text)
        self._set("Typing", tuple(turns), coalesce=("turn", at))

    def _set(self, label: str, turns: tuple[Turn, ...], coalesce: object = None) -> None:
        if self._block:
            layout = update_block(self._session.layout, self._block.id, turns=turns)
            self._session.apply(label, layout, coalesce=coalesce)
