"""A run, or the preview of one: a column for each target."""

from math import ceil

from PySide6.QtCore import Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QGridLayout, QWidget

from cachewright.app.calls.runs import Run
from cachewright.app.calls.summary import summarize
from cachewright.widgets.parts.basics import centered, column, label, say_or_hide, scrolling
from cachewright.widgets.testing.target_column import NARROWEST, TargetColumn

_GAP = 10
_WRAPPED_HEIGHT = 410  # on a small screen, the next row's hit rates still show below


class RunView(QWidget):
    hit_rate_chosen = Signal(int)  # the column

    def __init__(self) -> None:
        super().__init__()
        self.columns: list[TargetColumn] = []
        self._grid = QGridLayout()
        self._grid.setSpacing(_GAP)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._placed = 0, 0  # how many columns, and how many to a row
        self._area = scrolling(self._grid)
        self._message = centered(label(kind="muted", wrap=True))
        self.setLayout(column(self._area, self._message))
        self.show_message("Working out the calls…")

    def show_message(self, message: str) -> None:
        say_or_hide(self._message, message)
        self._area.setVisible(not message)

    def show_run(self, run: Run) -> None:
        self.show_message("")
        while len(self.columns) > len(run.columns):
            self._grid.removeWidget(spare := self.columns.pop())
            spare.hide()
            spare.deleteLater()
        while len(self.columns) < len(run.columns):
            self.columns.append(added := TargetColumn(len(self.columns)))
            added.hit_rate_chosen.connect(self.hit_rate_chosen)
        self._place()
        for index, summary in enumerate(summarize(run).targets):
            self.columns[index].show_target(run, summary)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._place()

    def _place(self) -> None:
        """In even rows, so that no target is hidden off to the side."""
        count = len(self.columns)
        room = self.width() - self._area.verticalScrollBar().sizeHint().width() + _GAP
        rows = ceil(count / max(room // (NARROWEST + _GAP), 1)) or 1
        across = ceil(count / rows)
        if self._placed == (count, across):
            return
        self._placed = count, across
        for index, target in enumerate(self.columns):
            target.setMinimumHeight(_WRAPPED_HEIGHT * (rows > 1))
            self._grid.removeWidget(target)
            self._grid.addWidget(target, *divmod(index, across))
        for index in range(self._grid.columnCount()):
            self._grid.setColumnStretch(index, int(index < across))
