"""The Test page: choose an experiment, agree to its cost, and watch the calls come back."""

from PySide6.QtCore import QTimer
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QStackedWidget, QWidget

from cachewright.app.analysis.experiment import plan_experiment, preview_experiment
from cachewright.app.calls.runs import Plan, Run, Status
from cachewright.app.calls.summary import TOO_FEW, summarize
from cachewright.app.core.wording import plural
from cachewright.widgets.actions import Action
from cachewright.widgets.design.legend import Legend
from cachewright.widgets.parts.basics import STRETCH, ElidedLabel, button, column, frame, row, tip
from cachewright.widgets.parts.dialogs import run_dialog
from cachewright.widgets.parts.pictures import offer_picture_menu
from cachewright.widgets.parts.switch import Switch
from cachewright.widgets.session import Session
from cachewright.widgets.testing.call_list import countdown
from cachewright.widgets.testing.caller import caller_of
from cachewright.widgets.testing.history_view import HistoryView
from cachewright.widgets.testing.run_view import RunView
from cachewright.widgets.testing.setup_card import SetupCard

_RESULTS, _HISTORY = range(2)
_PREVIEW_DELAY_MS = 120


class TestPage(QWidget):
    __test__ = False  # pytest would take it for a class of tests

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.caller = caller_of(session)
        self.run: Run | None = None  # on screen: a preview, the run under way, or a saved one
        self.setup, self.results, self.history = SetupCard(session), RunView(), HistoryView(session)
        self._send = button("Review cost and send…", self.start, "primary")
        self._cancel = button("Cancel run", self.cancel)
        keys = button("Keys and endpoints…", self._edit_keys, "link")
        caches = button("Gemini caches…", self._show_caches, "link")
        self.setup.body.addLayout(row(keys, STRETCH, caches, spacing=0))
        self.setup.body.addWidget(self._send)

        self._title, self._status = ElidedLabel(kind="heading"), ElidedLabel(kind="small")
        self._tabs = Switch(("Results", "History"), "Results or history")
        top = row(
            column(self._title, self._status, spacing=1), self._cancel, self._tabs, spacing=12
        )
        top.setContentsMargins(14, 8, 12, 8)
        top.setStretch(0, 1)
        self._notes = ElidedLabel(kind="small")
        foot = row(self._notes, Legend(stranded=False), spacing=16)
        foot.setStretch(0, 1)
        shown = frame("", column(self.results, foot, spacing=6))
        self._stack = QStackedWidget()
        self._stack.addWidget(shown)
        self._stack.addWidget(self.history)
        right = column(frame("card", top), self._stack, spacing=10)
        self.setLayout(row(self.setup, right, spacing=10, margin=12))
        offer_picture_menu(shown, "test-run")

        self._clock = QTimer(self, interval=500)
        self._clock.timeout.connect(self._describe)
        self._tabs.chosen.connect(self._show_tab)
        self.setup.changed.connect(self._preview)
        self.history.opened.connect(self._show_saved)
        self.results.hit_rate_chosen.connect(self._use_in_compare)
        self.caller.updated.connect(self._show)
        self.caller.stopped.connect(self._stopped)
        session.changed.connect(self._follow_layout)
        session.document_changed.connect(self._forget_run)
        cancel = Action("Run", "Cancel test calls", self.cancel, "Ctrl+.", lambda: self._running)
        session.actions.add([cancel])
        self._describe()

    @property
    def _running(self) -> bool:
        return self.caller.running is not None

    def start(self) -> None:
        """Nothing is sent until the user has seen the cost and agreed."""
        if self._running:
            self._session.notify("A run is under way. Wait for it, or cancel it.")
            return
        arguments = self.setup.chosen_layout, self.setup.experiment
        self.caller.jobs.warm_up()
        self._session.jobs.run("plan", plan_experiment, *arguments, on_result=self._confirm)

    def cancel(self) -> None:
        if self._running:
            self.caller.cancel()
            self._describe()

    def show_history(self) -> None:
        self._show_tab(_HISTORY)

    # The dialogs load when first opened, so that the page itself comes up at once.
    def _edit_keys(self) -> None:
        from cachewright.widgets.testing.keys_dialog import edit_keys

        edit_keys(self, self._session)

    def _show_caches(self) -> None:
        from cachewright.widgets.testing.caches_dialog import show_caches

        show_caches(self, self._session)

    def _use_in_compare(self, column: int) -> None:
        from cachewright.widgets.testing.measured import use_in_compare

        if self.run:
            use_in_compare(self, self._session, self.run, column)

    def _confirm(self, plan: Plan) -> None:
        from cachewright.widgets.testing.confirmation import Confirmation

        if run_dialog(Confirmation(self, self._session, plan.run)) and not self._running:
            self._session.jobs.cancel("preview")
            self.caller.start(plan)
            self._show_tab(_RESULTS)
            self._show(plan.run)

    def _stopped(self) -> None:
        self._describe()
        if self._tabs.index == _HISTORY:
            self.history.refresh()
        self._session.refresh()  # the providers' counts now replace ours

    def showEvent(self, event: QShowEvent) -> None:
        self._follow_layout()

    def _forget_run(self) -> None:
        if not self._running:
            self.run = None

    def _follow_layout(self) -> None:
        """Results stay on screen through an edit; a preview follows it."""
        if self.isVisible():
            self.setup.list_targets()
            if self.run is None or self.run.started is None:
                self._preview()

    def _preview(self) -> None:
        if not self._running:
            self._session.jobs.run(
                "preview",
                preview_experiment,
                self.setup.chosen_layout,
                self.setup.experiment,
                on_result=self._show,
                on_error=self._show_problem,
                delay_ms=_PREVIEW_DELAY_MS if self.run else 0,
            )

    def _show_problem(self, message: str) -> None:
        self.run = None
        self.results.show_message(message)
        self._describe()

    def _show_tab(self, index: int) -> None:
        self._tabs.set_index(index)
        self._stack.setCurrentIndex(index)
        if index == _HISTORY:
            self.history.refresh()
        self._describe()

    def _show_saved(self, run: Run) -> None:
        if self._running and run.id != self.caller.running:
            self._session.notify("A run is under way. Open another when it has ended.")
            return
        self._session.jobs.cancel("preview")
        self._show_tab(_RESULTS)
        self._show(run)

    def _show(self, run: Run) -> None:
        self.run = run
        self.results.show_run(run)
        self.setup.name_targets({c.route.target.id: c.route.label for c in run.columns})
        self._describe()

    def _describe(self) -> None:
        run = self.run
        self._send.setEnabled(not self._running)
        self._cancel.setVisible(self._running)
        self._title.setText(f"{run.name} · {run.title}" if run else "Test calls")
        self._status.setText(self._state_of(run) if run else "Nothing has been sent.")
        if self._tabs.index == _HISTORY and not self._running:
            self._title.setText("Saved runs")
            self._status.setText("Kept on this computer, and open without a network or a key.")
        notes = run.notes if run else []
        if run and run.ending and any(t.latency == TOO_FEW for t in summarize(run).targets):
            notes.insert(0, TOO_FEW)
        self._notes.setText(" ".join(notes))
        self._notes.setToolTip(tip("\n".join(notes)))
        if self._running and run and any(call.status is Status.WAITING for call in run.calls):
            self._clock.start()
            for target in self.results.columns:
                target.calls.viewport().update()
        else:
            self._clock.stop()

    def _state_of(self, run: Run) -> str:
        if self._running and self.caller.cancelling:
            return "Cancelling…"
        if run.started is None:
            preview = f"A prediction: nothing has been sent. {run.extent()}."
            return "Starting…" if self._running else preview
        summary = summarize(run)
        calls = plural(len(run.calls), "call")
        answered = f"{summary.finished_calls} of {calls} answered · Cost: {summary.spent}"
        if run.ending:
            return f"{run.ending} · {summary.when} · {answered}"
        waiting = [call for call in run.calls if call.status is Status.WAITING]
        return f"{f'Next call in {countdown(waiting[0])}' if waiting else 'Sending'} · {answered}"
