"""Present comes up at once, and its stage follows when the engine has loaded."""

from importlib import import_module
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent, QShowEvent
from PySide6.QtWidgets import QWidget

from cachewright.widgets.parts.basics import centered, column, label
from cachewright.widgets.session import Session

if TYPE_CHECKING:
    from cachewright.widgets.present.stage import Stage


class PresentPage(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.stage: Stage | None = None
        self._waiting = centered(label("", "figure"))
        self._content = column(self._waiting)
        self.setLayout(self._content)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)

    def showEvent(self, event: QShowEvent) -> None:
        if not self.stage:
            self._session.loading.run(
                "stage",
                import_module,
                "cachewright.widgets.present.stage",
                on_result=lambda _: self._build(),
                on_error=self._waiting.setText,
            )

    def _build(self) -> None:
        from cachewright.widgets.present.stage import Stage

        self.stage = Stage(self._session)
        self._waiting.hide()
        self._content.addWidget(self.stage)
        self.stage.show()
        self.setFocusProxy(self.stage)
        if self.isVisible():
            self.stage.setFocus()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self._session.show_page("back")
        else:
            event.ignore()
