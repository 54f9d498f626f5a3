"""The Compare page. It comes up at once, and its board follows when the engine has loaded."""

from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from cachewright.app.analysis.loading import load_module
from cachewright.widgets.parts.basics import column, label
from cachewright.widgets.session import Session

if TYPE_CHECKING:
    from cachewright.widgets.compare.board import Board


class ComparePage(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.board: Board | None = None
        self._waiting = label("Pricing the models…", "muted")
        self._waiting.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._content = column(self._waiting)
        self.setLayout(self._content)

    def showEvent(self, event: QShowEvent) -> None:
        if not self.board:
            self._session.jobs.run(
                "board",
                load_module,
                "cachewright.widgets.compare.board",
                on_result=lambda _: self._build(),
                on_error=self._waiting.setText,
            )

    def _build(self) -> None:
        from cachewright.widgets.compare.board import Board

        self.board = Board(self._session)
        self._waiting.hide()
        self._content.addWidget(self.board)
