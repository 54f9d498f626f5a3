"""The cost of a run, and where it goes, agreed to before anything is sent."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QGridLayout, QWidget

from cachewright.app.analysis.experiment import load_sdks
from cachewright.app.analysis.experiment_setup import Reach, reach_of_routes
from cachewright.app.calls.runs import Run
from cachewright.app.core.wording import money, plural
from cachewright.widgets.parts.basics import STRETCH, button, clear, column, frame, label, row
from cachewright.widgets.session import Session
from cachewright.widgets.testing.dialog import CallDialog
from cachewright.widgets.testing.keys_dialog import edit_keys


class Confirmation(CallDialog):
    def __init__(self, parent: QWidget, session: Session, run: Run) -> None:
        super().__init__(parent, session, f"Send {plural(len(run.calls), 'test call')}?")
        self._run = run
        self._ready = False
        self._targets = QGridLayout()
        self._targets.setHorizontalSpacing(18)
        self._targets.setVerticalSpacing(8)
        self._targets.setColumnStretch(0, 1)
        worst = run.worst_case()
        about_cost = (
            f"If nothing is read from the cache. The cap is {money(run.experiment.max_cost)}."
        )
        cost = column(
            label(worst[0].upper() + worst[1:], "figure"),
            label(about_cost, "small"),
            spacing=2,
            margin=14,
        )
        warnings = [label(text, tone="warning", wrap=True) for text in run.cost_warnings]
        notes = [label(text, "small", wrap=True) for text in run.notes[:8]]
        self._agreed = QCheckBox("Send even though the price is unknown")
        self._agreed.toggled.connect(self._enable)
        self._send = button("Send", self.accept, "primary")
        cancel = button("Cancel", self.reject)
        keys = button("Keys and endpoints…", self._edit_keys)
        self.arrange(
            f"{run.name}. These are real calls, billed to your account.",
            frame("sunken", cost),
            self._targets,
            frame("rule"),
            column(*warnings, *notes, spacing=6),
            self._agreed,
            row(keys, STRETCH, cancel, self._send),
        )
        self._agreed.setVisible(bool(run.unpriced))
        self.setFixedWidth(600)
        cancel.setFocus()  # a stray Enter must not spend money
        self._look()

    def _look(self) -> None:
        self._show([None] * len(self._run.columns))
        routes = [column.route for column in self._run.columns]
        self.call(reach_of_routes, routes, self.caller.grants, then=self._show)

    def _show(self, reaches: list[Reach] | list[None]) -> None:
        run, apis = self._run, set()
        clear(self._targets)
        for index, (target, reach) in enumerate(zip(run.columns, reaches, strict=True)):
            if target.problem or (reach and not reach.state.usable):
                why = target.problem or (reach.state.says if reach else "")
                state, figure = label(why, "small", tone="danger", wrap=True), "skipped"
            else:
                says = "Looking for its key…"
                if reach and reach.address:
                    says = f"{reach.address.place} · {reach.state.says}"
                    apis.add(target.route.api)
                state = label(says, "small", wrap=True)
                figure = f"{plural(len(run.calls_in(index)), 'call')}, {run.worst_case(index)}"
            name = label(target.route.label, "strong", wrap=True)
            self._targets.addLayout(column(name, state, spacing=1), index, 0)
            self._targets.addWidget(label(figure), index, 1, Qt.AlignmentFlag.AlignRight)
        self._ready = bool(apis) and not run.over_cap
        if apis:
            self.caller.jobs.run("load", load_sdks, apis, on_result=lambda _: None)
        self.show_problem(run.over_cap)
        self._enable()
        self.fit()

    def _enable(self) -> None:
        self._send.setEnabled(self._ready and (self._agreed.isChecked() or not self._run.unpriced))

    def _edit_keys(self) -> None:
        edit_keys(self, self.session)
        self._look()
