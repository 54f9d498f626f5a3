"""What the presenter can do on a step: move the sliders, or send real calls."""

from PySide6.QtCore import QObject, QSignalBlocker, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QSlider, QWidget

from cachewright.app.analysis.experiment import plan_experiment
from cachewright.app.analysis.savings import Outlook, Story, what_if
from cachewright.app.analysis.savings_proof import Evidence, Proof, experiment_for
from cachewright.app.calls.runs import Plan, Run
from cachewright.app.layout.traffic import LIMITS
from cachewright.widgets.parts.dialogs import run_dialog
from cachewright.widgets.session import Session
from cachewright.widgets.testing.caller import caller_of
from cachewright.widgets.testing.confirmation import Confirmation

_MULTIPLES = (0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5, 0.75, 1, 1.5, 2, 3, 5, 10, 20, 50, 100)


def scaled_style(scale: float) -> str:
    groove, reach = 2 * round(3 * scale), round(10 * scale)
    return (
        f"Stage > QPushButton {{ font-size: {round(17 * scale)}px; padding: 0; }}"
        f"_Slider::groove:horizontal {{ height: {groove}px; }}"
        f"_Slider::handle:horizontal {{ width: {groove + 2 * reach - 4}px; margin: -{reach}px 0;"
        f" border-radius: {groove // 2 + reach}px; background: palette(highlight); }}"
        "_Slider::handle:horizontal:focus { border-color: palette(text); }"
    )


class _Slider(QSlider):
    """A drag leaves the keys with the page, and a clicker's keys always reach it."""

    def __init__(self, name: str, most: int) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self.setAccessibleName(name)
        self.setMaximum(most)
        self.setPageStep(max(most // 20, 1))
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_PageUp, Qt.Key.Key_PageDown):
            event.ignore()
        else:
            super().keyPressEvent(event)


class WhatIf(QObject):
    """The hit rate follows the simulation at each volume, until its own slider is moved."""

    answered = Signal(object, float)

    def __init__(self, page: QWidget, session: Session) -> None:
        super().__init__(page)
        self._jobs = session.jobs
        self._story: Story | None = None
        self._hit_rate: float | None = None
        self._asking = self._moved = False
        self.volume, self.hits = _Slider("Volume", len(_MULTIPLES) - 1), _Slider("Hit rate", 100)
        self.volume.valueChanged.connect(self._ask)
        self.hits.valueChanged.connect(self._set_hit_rate)

    def forget(self) -> None:
        self._jobs.cancel("what if")
        self._story, self._hit_rate, self._asking, self._moved = None, None, False, False

    def start_from(self, story: Story) -> None:
        self.forget()
        self.volume.setValue(_MULTIPLES.index(1))
        self._follow(story.outlook)
        self._story = story

    def _follow(self, outlook: Outlook) -> None:
        with QSignalBlocker(self.hits):
            self.hits.setValue(round(100 * (outlook.row.hit_rate or 0)))

    def _set_hit_rate(self, percent: int) -> None:
        """Back at the expected figure, it follows the simulation again."""
        expected = self._story.outlook.row.hit_rate if self._story else None
        usual = percent == round(100 * (expected or 0)) and _MULTIPLES[self.volume.value()] == 1
        self._hit_rate = None if usual else percent / 100
        self._ask()

    def _ask(self) -> None:
        """One at a time, so that a long drag shows figures all the way."""
        self._moved = self._asking
        if self._story is None or self._asking:
            return
        least, most = LIMITS["calls_per_day"]
        volume = self._story.traffic.calls_per_day * _MULTIPLES[self.volume.value()]
        volume, self._asking = min(max(volume, least), most), True

        def answer(outlook: Outlook) -> None:
            self._asking = False
            if self._hit_rate is None:
                self._follow(outlook)
            self.answered.emit(outlook, volume)
            if self._moved:
                self._ask()

        arguments = self._story.focused, volume, self._hit_rate
        self._jobs.run("what if", what_if, *arguments, on_result=answer, on_error=self._fail)

    def _fail(self, message: str) -> None:
        self._asking = False
        self._jobs.failed.emit(message)


class LiveRun(QObject):
    """Nothing is sent until the presenter has seen the cost and agreed."""

    updated = Signal(object)  # a Proof
    stopped = Signal()

    story: Story  # that the latest run is of

    def __init__(self, page: QWidget, session: Session) -> None:
        super().__init__(page)
        self._page, self._session, self._caller = page, session, caller_of(session)
        self._run: Run | None = None
        self._caller.updated.connect(self._take)
        self._caller.stopped.connect(self._stop)

    @property
    def running(self) -> bool:
        return self._run is not None and self._caller.running == self._run.id

    def start(self, story: Story) -> None:
        if self._caller.running:
            self._session.notify("A run is under way on the Test page. Wait for it, or cancel it.")
            return
        self.story, after = story, story.focused
        self._caller.jobs.warm_up()
        arguments = experiment_for(after.baseline or after, after)
        self._session.jobs.run("plan", plan_experiment, *arguments, on_result=self._confirm)

    def cancel(self) -> None:
        self._caller.cancel()

    def _confirm(self, plan: Plan) -> None:
        agreed = run_dialog(Confirmation(self._page, self._session, plan.run))
        if agreed and not self._caller.running:
            self._run = plan.run
            self._caller.start(plan)
            self._take(plan.run)

    def _stop(self) -> None:
        if self._run and not self._run.ending:
            self._take(self._run.interrupted())
        self.stopped.emit()

    def _take(self, run: Run) -> None:
        if self._run and run.id == self._run.id:
            self._run = run
            self.updated.emit(Proof(Evidence.LIVE, run, 0, self.story.proofs[-1].subject))
