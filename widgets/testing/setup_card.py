"""Choosing an experiment, its size and its targets."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import (
    QAbstractSpinBox,
    QCheckBox,
    QComboBox,
    QDoubleSpinBox,
    QGridLayout,
    QSizePolicy,
    QSpinBox,
)

from cachewright.app.calls.runs import (
    LONGEST_WAIT,
    MOST_CALLS,
    MOST_ROUNDS,
    TRIALS,
    Experiment,
    Trial,
)
from cachewright.app.layout.document import Layout
from cachewright.widgets.actions import menu_text
from cachewright.widgets.parts.basics import (
    STRETCH,
    Card,
    button,
    clear,
    column,
    frame,
    label,
    row,
    scrolling,
    tip,
)
from cachewright.widgets.session import Session

_USUAL = Experiment()
_BESIDE_SCROLL_BAR = 6
_COLD_TIP = (
    "Gives each arm a fresh cache key, or puts a short random tag at the very start of the prompt,"
    " so that nothing sent earlier can warm it."
)
_DIAGNOSE_TIP = "Uses Anthropic's and OpenAI's miss diagnostics. OpenAI then stores the requests."


class SetupCard(Card):
    changed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__("Experiment")
        self._session = session
        self._left_out: set[str] = set()
        self._boxes: dict[str, QCheckBox] = {}
        self._trial = QComboBox()
        self._trial.setAccessibleName("Experiment")
        self._trial.addItems([name for name, _ in TRIALS.values()])
        self._question = label(kind="small", wrap=True)
        self._fields = QGridLayout()
        self._fields.setHorizontalSpacing(10)
        self._fields.setVerticalSpacing(8)
        self._calls = self._add(
            "Calls", QSpinBox(minimum=1, maximum=MOST_CALLS, value=_USUAL.calls)
        )
        self._rounds = self._add("Rounds", QSpinBox(minimum=1, maximum=MOST_ROUNDS))
        self._rounds.setToolTip(
            tip("Each round starts cold. Three can prove a faster first token.")
        )
        self._cap = self._add("Spending cap", QDoubleSpinBox(prefix="$", maximum=10_000))
        self._cap.setValue(_USUAL.max_cost)
        self._output = self._add("Output tokens", QSpinBox(minimum=1, maximum=128_000))
        self._output.setValue(_USUAL.max_output)
        self._timeout = self._add("Timeout", QSpinBox(suffix=" s", minimum=1, maximum=3_600))
        self._timeout.setValue(int(_USUAL.timeout))
        self._wait = self._add("Wait", QSpinBox(suffix=" s", maximum=LONGEST_WAIT, singleStep=30))
        self._wait.setValue(int(_USUAL.wait_seconds))
        self._cold = QCheckBox("Start really cold")
        self._cold.setChecked(True)
        self._cold.setToolTip(tip(_COLD_TIP))
        self._diagnose = QCheckBox("Ask providers why a call missed")
        self._diagnose.setToolTip(tip(_DIAGNOSE_TIP))
        self._targets = column(spacing=0)
        targets = row(
            label("Targets", "heading"), STRETCH, button("+ Add", self._add_targets, "link")
        )
        content = column(
            column(self._trial, self._question, spacing=4),
            self._fields,
            column(self._cold, self._diagnose, spacing=6),
            frame("rule"),
            column(targets, self._targets, spacing=2),
            STRETCH,
            spacing=12,
        )
        self.body.addWidget(area := scrolling(content))
        area.verticalScrollBar().rangeChanged.connect(
            lambda _, most: content.setContentsMargins(0, 0, _BESIDE_SCROLL_BAR * (most > 0), 0)
        )
        self.setFixedWidth(290)
        for box in (self._calls, self._rounds, self._cap, self._output, self._timeout, self._wait):
            box.valueChanged.connect(self._change)
        for signal in (self._trial.currentIndexChanged, self._cold.toggled, self._diagnose.toggled):
            signal.connect(self._change)
        self._describe()

    def _add[Box: QAbstractSpinBox](self, name: str, box: Box) -> Box:
        box.setAccessibleName(name)
        cell = frame("", column(label(name, "small"), box, spacing=3))
        place = divmod(self._fields.count(), 2)
        self._fields.addWidget(cell, *place)
        self._fields.setColumnStretch(place[1], 1)
        return box

    @property
    def experiment(self) -> Experiment:
        return Experiment(
            list(TRIALS)[self._trial.currentIndex()],
            self._calls.value(),
            self._rounds.value(),
            self._wait.value(),
            self._cap.value(),
            self._output.value(),
            self._timeout.value(),
            self._cold.isChecked(),
            self._diagnose.isChecked(),
        )

    @property
    def chosen_layout(self) -> Layout:
        layout = self._session.layout
        return replace(
            layout, targets=tuple(t for t in layout.targets if t.id not in self._left_out)
        )

    def _change(self) -> None:
        self._describe()
        self.changed.emit()

    def _describe(self) -> None:
        trial = self.experiment.trial
        self._question.setText(TRIALS[trial][1])
        if cell := self._wait.parentWidget():
            cell.setVisible(trial is Trial.LIFETIME)

    def list_targets(self) -> None:
        ids = [target.id for target in self._session.layout.targets]
        if ids == list(self._boxes):
            return
        self._boxes = {}
        self._left_out &= set(ids)
        clear(self._targets)
        for target_id in ids:
            box = QCheckBox(menu_text(target_id))
            box.setChecked(target_id not in self._left_out)
            self._boxes[target_id] = box
            box.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
            box.toggled.connect(partial(self._include, target_id))
            edit = button("Edit", partial(self._edit_target, target_id), "link")
            edit.setAccessibleName(f"Edit {target_id}")
            line = row(box, edit)
            line.setStretch(0, 1)
            self._targets.addLayout(line)

    def name_targets(self, labels: dict[str, str]) -> None:
        for target_id in labels.keys() & self._boxes.keys():
            self._boxes[target_id].setText(menu_text(labels[target_id]))

    def _include(self, target_id: str, included: bool) -> None:
        (self._left_out.discard if included else self._left_out.add)(target_id)
        self.changed.emit()

    def _add_targets(self) -> None:
        from cachewright.widgets.models.picker import add_targets

        add_targets(self, self._session)

    def _edit_target(self, target_id: str) -> None:
        from cachewright.widgets.models.target_dialog import change_target

        target = next(t for t in self._session.layout.targets if t.id == target_id)
        change_target(self, self._session, target)
