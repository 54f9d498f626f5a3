"""Saved runs: reopen, compare, export, delete."""

from datetime import datetime
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QTableWidget, QWidget

from cachewright.app.analysis.experiment import export_run, saved_layout, saved_summaries
from cachewright.app.calls.history import delete_run, load_run
from cachewright.app.calls.summary import RunSummary, TargetSummary, hit_rate, median_cost, seconds
from cachewright.app.core.wording import percent, plural
from cachewright.app.layout.document import Layout
from cachewright.app.layout.edits import slug
from cachewright.widgets.parts.basics import STRETCH, button, column, frame, label, row
from cachewright.widgets.parts.dialogs import ask, choose_destination, run_dialog, titled_dialog
from cachewright.widgets.parts.tables import fill_table, make_table
from cachewright.widgets.session import Session

_HEADERS = ("Layout", "Started", "Experiment", "Targets", "Ended", "Hit rate", "Cost")
_COMPARED = ("Target", "Run", "Compares", "Hit rate", "Median cost", "Median first token")


def _started(run: RunSummary) -> str:
    return f"{datetime.fromtimestamp(run.started):%Y-%m-%d %H:%M:%S}"


def _listed(run: RunSummary) -> tuple[str, ...]:
    first, *others = run.targets
    groups = [target.improved for target in run.targets if target.improved.calls]
    rates = sorted(group.hit_rate for group in groups if group.hit_rate is not None)
    span = " to ".join(dict.fromkeys(map(percent, rates[:1] + rates[-1:])))
    return (
        *(run.title, _started(run), run.experiment),
        plural(len(run.targets), "target") if others else first.label,
        run.ending or "Running",
        span or hit_rate(groups[0] if groups else first.improved),
        run.surely_spent + " or more" * (run.spent != run.surely_spent),
    )


def _compared(run: RunSummary, target: TargetSummary) -> tuple[str, ...]:
    sides = [
        (
            g.name,
            hit_rate(g),
            median_cost(g),
            seconds(g.first_token.median if g.first_token else None),
        )
        for g in (target.reference, target.improved)
    ]
    changes = (f"{before} → {after}" for before, after in zip(*sides, strict=True))
    return (target.label, f"{_started(run)} · {run.title}", *changes)


class HistoryView(QWidget):
    opened = Signal(object)  # a Run

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._runs: list[RunSummary] = []
        self._table = make_table("Saved runs")
        self._table.setProperty("kind", "bare")
        self._table.setSelectionMode(QTableWidget.SelectionMode.ExtendedSelection)
        self._table.itemSelectionChanged.connect(self._enable)
        self._table.itemActivated.connect(self._open)
        self._hint = label(kind="small")
        self._for_one = [
            button("Open", self._open),
            button("Open its layout", self._open_layout),
            button("Export log…", partial(self._export, "jsonl", "Native log")),
            button("Export CSV…", partial(self._export, "csv", "CSV")),
        ]
        self._comparing = button("Compare runs", self._compare)
        self._deleting = button("Delete…", self._delete)
        buttons = row(*self._for_one, self._comparing, STRETCH, self._deleting)
        self.setLayout(column(frame("card", column(self._table, self._hint, buttons, margin=12))))
        self._enable()

    @property
    def _chosen(self) -> list[RunSummary]:
        rows = sorted(index.row() for index in self._table.selectionModel().selectedRows())
        return [self._runs[number] for number in rows]

    def refresh(self, _: object = None) -> None:
        self._session.jobs.run("history", saved_summaries, on_result=self._show)

    def _show(self, runs: list[RunSummary]) -> None:
        self._table.clearSelection()
        self._runs = runs
        fill_table(self._table, _HEADERS, list(map(_listed, runs)), texts=5)
        self._table.selectRow(0)
        self._hint.setText(
            "Select two or more to compare them."
            if runs
            else "No runs yet. Send test calls, and each run is saved here as it happens."
        )

    def _enable(self) -> None:
        count = len(self._chosen)
        for control in self._for_one:
            control.setEnabled(count == 1)
        self._comparing.setEnabled(count > 1)
        self._deleting.setEnabled(count > 0)

    def _open(self) -> None:
        for run in self._chosen[:1]:
            self._session.jobs.run("open run", load_run, run.id, on_result=self.opened.emit)

    def _open_layout(self) -> None:
        def show(layout: Layout) -> None:
            if self._session.replace_document(layout):
                self._session.show_page("design")

        self._session.jobs.run("open run", saved_layout, self._chosen[0].id, on_result=show)

    def _export(self, suffix: str, kind: str) -> None:
        run, session = self._chosen[0], self._session
        name = f"{slug(run.title)}-run.{suffix}"
        if path := choose_destination(self, "Export run", name, f"{kind} (*.{suffix})"):
            saved = f"Saved {path.name}."
            session.jobs.run(
                f"export {path}",
                export_run,
                run.id,
                path,
                on_result=lambda _: session.notify(saved),
            )

    def _delete(self) -> None:
        runs = self._chosen
        title = f"Delete {plural(len(runs), 'run')}?"
        effect = "Requests, replies and timings are erased. This cannot be undone."
        if ask(self, title, effect, ("Cancel", "Delete")) == "Delete":
            for run in runs:
                self._session.jobs.run(
                    f"delete {run.id}", delete_run, run.id, on_result=self.refresh
                )

    def _compare(self) -> None:
        rows = [
            _compared(run, target)
            for run in reversed(self._chosen)
            for target in run.targets
            if target.reference.calls or target.improved.calls
        ]
        table = make_table("Compared runs")
        fill_table(table, _COMPARED, sorted(rows, key=lambda cells: cells[0]), texts=3)
        dialog = titled_dialog(self, "Runs side by side", table)
        dialog.resize(1100, 480)
        run_dialog(dialog)
