"""The Compare page. It comes up at once, and its board follows when the engine has loaded."""

from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from cachewright.widgets.actions import Action
from cachewright.widgets.compare.menu import COMMANDS, OF_A_MODEL, Command
from cachewright.widgets.parts.basics import centered, column, label
from cachewright.widgets.session import Session

if TYPE_CHECKING:
    from cachewright.widgets.compare.board import Board


class ComparePage(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.board: Board | None = None
        self._waiting = centered(label("Pricing the models…", "muted"))
        self._content = column(self._waiting)
        self.setLayout(self._content)
        self._early: list[Command] = []  # chosen while the board was loading
        items = zip(COMMANDS, session.actions.add(map(self._action, COMMANDS)), strict=True)
        self._of_a_model = [item for command, item in items if command.menu == OF_A_MODEL]

    def _action(self, command: Command) -> Action:
        def enabled() -> bool:
            return not command.ready or bool(self.board and command.ready(self.board))

        menu, title, _, _, shortcut, separated = command
        run = partial(self._run, command)
        return Action(menu, title, run, shortcut, enabled, "compare", separated)

    def _run(self, command: Command) -> None:
        if self.board:
            command.run(self.board)
        else:
            self._early.append(command)

    def showEvent(self, event: QShowEvent) -> None:
        if not self.board:
            self._session.loading.run(
                "board",
                import_module,
                "cachewright.widgets.compare.board",
                on_result=lambda _: self._build(),
                on_error=self._waiting.setText,
            )

    def _build(self) -> None:
        from cachewright.widgets.compare.board import Board

        self.board = Board(self._session, self._of_a_model)
        self._waiting.hide()
        self._content.addWidget(self.board)
        self.board.show()
        while self._early:
            self._run(self._early.pop(0))
