"""The cost of a run, and where it goes, agreed to before anything is sent."""

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QCheckBox, QGridLayout, QWidget

from cachewright.app.analysis.experiment import load_sdks
from cachewright.app.analysis.experiment_setup import Reach, reach_of_routes, unreachable
from cachewright.app.calls.runs import Run
from cachewright.app.core.wording import money, plural
from cachewright.widgets.parts.basics import (
    STRETCH,
    button,
    clear,
    column,
    frame,
    label,
    row,
    say_or_hide,
    scrolling,
)
from cachewright.widgets.session import Session
from cachewright.widgets.testing.dialog import CallDialog
from cachewright.widgets.testing.keys_dialog import edit_keys

_WIDTH, _TALLEST_LIST = 600, 340


class Confirmation(CallDialog):
    def __init__(self, parent: QWidget, session: Session, run: Run) -> None:
        super().__init__(parent, session, "Send test calls?")
        self._planned = self._run = run
        self._ready = False
        self._worst, self._about_cost = label(kind="figure"), label(kind="small", wrap=True)
        self._warning = label(tone="warning", wrap=True)
        self._targets = QGridLayout()
        self._targets.setHorizontalSpacing(18)
        self._targets.setVerticalSpacing(8)
        self._targets.setColumnStretch(0, 1)
        self._notes = label(kind="small", wrap=True)
        self._details = column(self._targets, frame("rule"), self._notes, STRETCH, spacing=10)
        self._list = scrolling(self._details)
        self._list.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self._list.setAccessibleName("Targets and notes")
        self._agreed = QCheckBox("Send even though the price is unknown")
        self._agreed.toggled.connect(self._enable)
        self._send = button("Send", self.accept, "primary")
        cancel = button("Cancel", self.reject)
        keys = button("Keys and endpoints…", self._edit_keys)
        self.arrange(
            f"{run.name}. These are real calls, billed to your account.",
            frame("sunken", column(self._worst, self._about_cost, spacing=2, margin=14)),
            self._list,
            self._warning,
            self._agreed,
            row(keys, STRETCH, cancel, self._send),
        )
        self.setFixedWidth(_WIDTH)
        cancel.setFocus()  # a stray Enter must not spend money
        self._look()

    def _look(self) -> None:
        self._show([])
        routes = [column.route for column in self._run.columns]
        self.call(reach_of_routes, routes, self.caller.grants, then=self._show)

    def _show(self, reaches: list[Reach]) -> None:
        """The figures cover only the targets that can be reached, and only those are called."""
        skipped = unreachable(self._planned, reaches)
        self.caller.skipped = {self._planned.id: skipped}
        run = self._run = self._planned.skipping(skipped)
        worst, calls = run.worst_case(), plural(len(run.calls), "call")
        about = f"For {calls}, if nothing is read from the cache."
        self._worst.setText(
            worst[0].upper() + worst[1:] if run.calls else "Nothing can be sent yet"
        )
        self._about_cost.setText(
            f"{about} The cap is {money(run.experiment.max_cost)}."
            if run.calls
            else "Each target says below what it needs."
        )
        self._list_targets(reaches)
        say_or_hide(self._warning, "\n".join(run.cost_warnings))
        say_or_hide(self._notes, "\n".join(run.notes))
        self._agreed.setVisible(bool(run.unpriced))
        self._ready = bool(reaches and run.calls) and not run.over_cap
        if self._ready:
            apis = {target.route.api for target in run.columns if not target.problem}
            self.caller.jobs.run("load", load_sdks, apis, on_result=lambda _: None)
        self.show_problem(run.over_cap)
        self._enable()
        QTimer.singleShot(0, self, self._fit)  # once the new labels have been shown

    def _list_targets(self, reaches: list[Reach]) -> None:
        clear(self._targets)
        for index, target in enumerate(self._run.columns):
            way = reaches[index].way if reaches else "Looking for its key…"
            tone = "danger" if target.problem else ""
            name = label(target.route.label, "strong", wrap=True)
            state = label(target.problem or way, "small", tone=tone, wrap=True)
            figure = label("skipped" if target.problem else self._run.extent(index))
            self._targets.addLayout(column(name, state, spacing=1), index, 0)
            self._targets.addWidget(figure, index, 1, Qt.AlignmentFlag.AlignRight)

    def _fit(self) -> None:
        """However many targets there are, the cost and the buttons stay on a small screen."""
        needed = self._details.heightForWidth(self._list.width())
        self._details.setContentsMargins(0, 0, 10 * (needed > _TALLEST_LIST), 0)
        self._list.setFixedHeight(min(needed, _TALLEST_LIST))
        self.setFixedHeight(self.heightForWidth(_WIDTH))

    def _enable(self) -> None:
        self._send.setEnabled(self._ready and (self._agreed.isChecked() or not self._run.unpriced))

    def _edit_keys(self) -> None:
        edit_keys(self, self.session)
        self._look()
