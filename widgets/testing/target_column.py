"""One target's side of a run: what it showed, above its calls."""

from urllib.parse import urlsplit

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QFrame, QGridLayout, QLabel

from cachewright.app.calls.runs import Run
from cachewright.app.calls.summary import TOO_FEW, TargetSummary, hit_rate, median_cost, seconds
from cachewright.app.catalog.routing import API_NAMES
from cachewright.app.core.wording import money, percent
from cachewright.widgets.parts.basics import (
    STRETCH,
    ElidedLabel,
    button,
    column,
    label,
    restyle,
    row,
    say_or_hide,
    tip,
)
from cachewright.widgets.testing.call_list import CallList

NARROWEST = 226
_FIGURES = ("", "Hit rate", "Cost", "First token", "Its range", "All calls")


class TargetColumn(QFrame):
    hit_rate_chosen = Signal(int)

    def __init__(self, index: int) -> None:
        super().__init__()
        self.setProperty("kind", "card")
        self.setMinimumWidth(NARROWEST)
        self._index = index
        self._name, self._where = ElidedLabel(kind="heading"), ElidedLabel(kind="small")
        self._figure, self._caption = label(kind="figure"), ElidedLabel(kind="small")
        self._verdict = label(kind="small", wrap=True)
        self._use = button("Use in Compare…", lambda: self.hit_rate_chosen.emit(index), "link")
        grid = QGridLayout()
        grid.setHorizontalSpacing(6)
        grid.setVerticalSpacing(3)
        grid.setContentsMargins(0, 0, 0, 0)
        self._cells: list[list[QLabel]] = []
        for line, name in enumerate(_FIGURES):
            grid.addWidget(title := label(name, "small"), line, 0)
            self._cells.append([label(kind="small" if line in (0, 4) else "") for _ in range(2)])
            for side, cell in enumerate(self._cells[line], 1):
                grid.addWidget(cell, line, side, Qt.AlignmentFlag.AlignRight)
        self._all_calls = title
        self._table = QFrame()
        self._table.setLayout(grid)
        self._table.setMaximumWidth(340)
        self._table.setToolTip(
            "The cost and the first token are medians, for one call.\n"
            "“All calls” is an arm's whole cost, with its first or warming call."
        )
        self.calls = CallList()
        self.setLayout(
            column(
                column(self._name, self._where, spacing=1),
                column(row(self._figure, STRETCH, self._use), self._caption, spacing=0),
                self._table,
                self._verdict,
                self.calls,
                spacing=8,
                margin=12,
            )
        )

    def show_target(self, run: Run, summary: TargetSummary) -> None:
        target = run.columns[index := self._index]
        route = target.route
        self.setAccessibleName(route.label)
        self._name.setText(route.label)
        host = urlsplit(route.base_url).netloc if route.base_url else route.endpoint
        self._where.setText(f"{host} · {API_NAMES[route.api]}")
        self.calls.setAccessibleName(f"Calls to {route.label}")
        self.calls.show_calls(run, index)
        self._headline(run, summary)
        self._table.setVisible(bool(summary.reference.calls or summary.improved.calls))
        for side, group in enumerate((summary.reference, summary.improved)):
            time = group.first_token
            spread = "–"
            if time and time.samples > 1:
                spread = f"{time.low * 1000:.0f}–{time.high * 1000:.0f} ms"
            rate = "–" if group.hit_rate is None else hit_rate(group)  # the headline says why
            figures = rate, median_cost(group), seconds(time.median if time else None)
            for line, text in enumerate((group.name, *figures, spread)):
                self._cells[line][side].setText(text)
        for cell in (self._all_calls, *self._cells[-1]):
            cell.setVisible(bool(summary.totals))
        for cell, total in zip(self._cells[-1], summary.totals, strict=False):
            cell.setText(money(total))
        failed = next((call for call in run.calls_in(index) if call.error), None)
        problem = target.problem or (f"Stopped at {run.name_of(failed)}." if failed else "")
        judged = run.ending and summary.latency != TOO_FEW  # the page says that once, for all
        tone = "danger" if problem else "good" if summary.faster_by else ""
        say_or_hide(self._verdict, problem or (summary.latency if judged else ""), tone)
        self._use.setVisible(bool(run.ending) and summary.improved.hit_rate is not None)

    def _headline(self, run: Run, summary: TargetSummary) -> None:
        group = summary.improved
        which = "on later calls" if not any(c.arm for c in run.calls) else f"in “{group.name}”"
        predicted = summary.predicted_hit_rate
        if group.calls:
            figure, caption = hit_rate(group), f"read {which}"
            caption += "" if predicted is None else f" · {percent(predicted)} predicted"
        elif run.ending or predicted is None:
            figure, caption = "–", "no repeat call to measure"
        else:
            figure, caption = percent(predicted), f"predicted read {which}"
        self._figure.setText(figure)
        restyle(self._figure, tone="good" if (group.hit_rate or 0) >= 0.5 else "")
        self._caption.setText(caption)
        self._caption.setToolTip(tip(caption))
