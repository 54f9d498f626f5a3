"""A row of buttons of which one is on."""

from collections.abc import Sequence

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QButtonGroup, QFrame, QSizePolicy

from cachewright.widgets.parts.basics import button, row


class Switch(QFrame):
    chosen = Signal(int)  # by the user, not by `set_index`

    def __init__(self, titles: Sequence[str], name: str, *, tabs: bool = False) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setProperty("kind", "" if tabs else "sunken")
        self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        self._group = QButtonGroup(self)
        for index, title in enumerate(titles):
            choice = button(title, kind="tab" if tabs else "segment")
            choice.setCheckable(True)
            self._group.addButton(choice, index)
        self.setLayout(row(*self._group.buttons(), spacing=2, margin=0 if tabs else 2))
        self._group.idClicked.connect(self.chosen)
        self.set_index(0)

    @property
    def index(self) -> int:
        return self._group.checkedId()

    def set_index(self, index: int) -> None:
        self._group.button(index).setChecked(True)
