"""A run, or the preview of one: a column for each target."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from cachewright.app.calls.runs import Run
from cachewright.app.calls.summary import summarize
from cachewright.widgets.parts.basics import centered, column, label, row, say_or_hide, scrolling
from cachewright.widgets.testing.target_column import TargetColumn


class RunView(QWidget):
    hit_rate_chosen = Signal(int)  # the column

    def __init__(self) -> None:
        super().__init__()
        self.columns: list[TargetColumn] = []
        self._row = row(spacing=10)
        self._area = scrolling(self._row)
        self._message = centered(label(kind="muted", wrap=True))
        self.setLayout(column(self._area, self._message))
        self.show_message("Working out the calls…")

    def show_message(self, message: str) -> None:
        say_or_hide(self._message, message)
        self._area.setVisible(not message)

    def show_run(self, run: Run) -> None:
        self.show_message("")
        while len(self.columns) > len(run.columns):
            (spare := self.columns.pop()).hide()
            spare.deleteLater()
        while len(self.columns) < len(run.columns):
            self.columns.append(added := TargetColumn(len(self.columns)))
            added.hit_rate_chosen.connect(self.hit_rate_chosen)
            self._row.addWidget(added, 1)
        for index, summary in enumerate(summarize(run).targets):
            self.columns[index].show_target(run, summary)
