"""One target's side of a run: what it showed, above its calls."""

from urllib.parse import urlsplit

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QFrame, QGridLayout, QLabel, QListWidgetItem

from cachewright.app.calls.runs import Run
from cachewright.app.calls.summary import TargetSummary, hit_rate, median_cost, seconds
from cachewright.app.catalog.routing import API_NAMES
from cachewright.app.core.wording import percent
from cachewright.widgets.parts.basics import (
    STRETCH,
    ElidedLabel,
    button,
    column,
    label,
    restyle,
    row,
)
from cachewright.widgets.testing.call_dialog import show_call
from cachewright.widgets.testing.call_list import CallList

_FIGURES = ("", "Hit rate", "Cost", "First token", "Range, ms")


class TargetColumn(QFrame):
    hit_rate_chosen = Signal(object)  # the target's summary

    def __init__(self) -> None:
        super().__init__()
        self.setProperty("kind", "card")
        self.setMinimumWidth(226)
        self._summary: TargetSummary | None = None
        self._name, self._where = ElidedLabel(kind="heading"), ElidedLabel(kind="small")
        self._figure, self._caption = label(kind="figure"), ElidedLabel(kind="small")
        self._verdict = label(kind="small", wrap=True)
        self._use = button(
            "Use in Compare…", lambda: self.hit_rate_chosen.emit(self._summary), "link"
        )
        grid = QGridLayout()
        grid.setHorizontalSpacing(6)
        grid.setVerticalSpacing(3)
        grid.setContentsMargins(0, 0, 0, 0)
        self._cells: list[list[QLabel]] = []
        for line, name in enumerate(_FIGURES):
            grid.addWidget(label(name, "small"), line, 0)
            self._cells.append([label(kind="" if 0 < line < 4 else "small") for _ in range(2)])
            for side, cell in enumerate(self._cells[line], 1):
                grid.addWidget(cell, line, side, Qt.AlignmentFlag.AlignRight)
        self._table = QFrame()
        self._table.setLayout(grid)
        self._table.setToolTip("The cost and the first token are medians, for one call.")
        self.calls = CallList()
        self.calls.itemClicked.connect(self._open)
        self.calls.itemActivated.connect(self._open)
        self.setLayout(
            column(
                column(self._name, self._where, spacing=1),
                column(self._figure, self._caption, spacing=0),
                self._table,
                self._verdict,
                self.calls,
                row(STRETCH, self._use),
                spacing=8,
                margin=12,
            )
        )

    def show_target(self, run: Run, index: int, summary: TargetSummary) -> None:
        self._summary, target = summary, run.columns[index]
        route = target.route
        self.setAccessibleName(route.label)
        self._name.setText(route.label)
        host = urlsplit(route.base_url).netloc if route.base_url else route.endpoint
        self._where.setText(f"{host} · {API_NAMES[route.api]}")
        self.calls.setAccessibleName(f"Calls to {route.label}")
        self.calls.show_calls(run, index)
        self._headline(run, summary)
        self._table.setVisible(run.started is not None)
        for side, group in enumerate((summary.reference, summary.improved)):
            time = group.first_token
            spread = "–"
            if time and time.samples > 1:
                spread = f"{time.low * 1000:.0f}–{time.high * 1000:.0f}"
            figures = hit_rate(group), median_cost(group), seconds(time.median if time else None)
            for line, text in enumerate((group.name, *figures, spread)):
                self._cells[line][side].setText(text)
        failed = next((call for call in run.calls_in(index) if call.error), None)
        problem = target.problem or (f"Stopped at {run.name_of(failed)}." if failed else "")
        verdict = problem or (summary.latency if run.ending else "")
        self._verdict.setText(verdict)
        self._verdict.setVisible(bool(verdict))
        tone = "danger" if problem else "good" if summary.faster_by else ""
        restyle(self._verdict, tone=tone)
        self._use.setVisible(bool(run.ending) and summary.improved.hit_rate is not None)

    def _headline(self, run: Run, summary: TargetSummary) -> None:
        group = summary.improved
        which = "on later calls" if not any(c.arm for c in run.calls) else f"in “{group.name}”"
        if group.calls or run.ending:
            figure, basis = hit_rate(group), "read from cache"
        else:
            figure, basis = percent(summary.predicted_hit_rate), "predicted read"
        known = run.ending or group.calls or summary.predicted_hit_rate is not None
        self._figure.setText(figure if known else "–")
        restyle(self._figure, tone="good" if (group.hit_rate or 0) >= 0.5 else "")
        self._caption.setText(f"{basis} {which}")

    def _open(self, item: QListWidgetItem) -> None:
        show_call(self, self.calls.run, self.calls.calls[self.calls.row(item)])
