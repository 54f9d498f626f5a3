"""Saved runs: reopen, compare, export, delete."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QDialog, QTableWidget, QWidget

from cachewright.app.analysis.experiment import export_run, saved_layout, saved_summaries
from cachewright.app.calls.history import delete_run, load_run
from cachewright.app.calls.summary import RunSummary, hit_rate, median_cost, timing
from cachewright.app.core.wording import plural
from cachewright.app.layout.document import Layout
from cachewright.app.layout.edits import slug
from cachewright.widgets.parts.basics import STRETCH, button, column, frame, label, row
from cachewright.widgets.parts.dialogs import ask, choose_destination, run_dialog
from cachewright.widgets.parts.tables import fill_table, make_table
from cachewright.widgets.session import Session

_HEADERS = ("Layout", "When", "Experiment", "Ended", "Calls", "Hit rate by target", "Cost")
_COMPARED = ("Target", "Run", "Calls", "Hit rate", "Median cost", "First token")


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
        rows = [
            (
                *(run.title, run.when, run.experiment, run.ending or "Running"),
                str(run.finished_calls),
                " · ".join(hit_rate(target.improved) for target in run.targets[:4]),
                run.spent,
            )
            for run in runs
        ]
        fill_table(self._table, _HEADERS, rows, texts=4)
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
            (
                target.label,
                f"{run.when} · {run.title} · {group.name}",
                *(str(group.calls), hit_rate(group), median_cost(group), timing(group.first_token)),
            )
            for run in reversed(self._chosen)
            for target in run.targets
            for group in (target.reference, target.improved)
            if group.calls
        ]
        table = make_table("Compared runs")
        fill_table(table, _COMPARED, sorted(rows, key=lambda cells: cells[0]), texts=2)
        dialog = QDialog(self)
        dialog.setWindowTitle("Runs side by side")
        close = row(STRETCH, button("Close", dialog.accept, "primary"))
        title = label(dialog.windowTitle(), "title")
        dialog.setLayout(column(title, table, close, spacing=14, margin=20))
        dialog.resize(980, 480)
        run_dialog(dialog)
