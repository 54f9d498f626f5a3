"""Who calls and when, as plain controls."""

import math
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QCheckBox, QComboBox, QGridLayout, QSlider, QWidget

from cachewright.app.analysis.compare import traffic_of, traffic_to_edit
from cachewright.app.core.wording import plural
from cachewright.app.layout.document import Trim
from cachewright.app.layout.edits import update_block
from cachewright.app.layout.parts import conversation_of
from cachewright.app.layout.traffic import LIMITS, PRESET_NAMES, PRESETS, Arrivals, Spacing
from cachewright.app.traffic.arrivals_file import read_arrivals_file
from cachewright.widgets.compare.dialogs import AssumptionsDialog
from cachewright.widgets.compare.number_box import NumberBox
from cachewright.widgets.models.forms import offer
from cachewright.widgets.parts.basics import (
    STRETCH,
    Card,
    ElidedLabel,
    button,
    column,
    frame,
    icon_button,
    label,
    row,
    scrolling,
    tip,
)
from cachewright.widgets.parts.dialogs import choose_file, run_dialog
from cachewright.widgets.session import Session

_NUMBERS = {
    "calls_per_day": ("Calls a day", "Requests to the model on a working day, from all users."),
    "users": ("Users", "People who share those calls. The more, the rarer each one’s calls."),
    "turns": ("Turns", "Calls in one conversation. 1 means that each call stands alone."),
    "gap_seconds": ("Gap, seconds", "The average wait between two calls of a conversation."),
    "hours_per_day": ("Hours a day", "Business hours. Conversations start only within them."),
    "days_per_week": ("Days a week", "Working days. The other days have no calls."),
    "burst": (
        "Parallel calls",
        "Calls that one user or job sends at the same moment. They cannot read what the others"
        " are still writing to the cache. 1 means one at a time.",
    ),
    "output_tokens": ("Output tokens", "The length of a reply. Caching never makes it cheaper."),
    "workspaces": (
        "Workspaces",
        "Separate workspaces or projects in your provider account. Each has its own cache, and"
        " users are split evenly between them. Leave it at 1 if all calls use one key.",
    ),
}
_HISTORY = (
    "Append sends every earlier turn. Sliding drops the oldest turn on each call, which breaks"
    " the cached history. In chunks drops several at once, and so breaks it less often."
)
_FRACTIONAL = ("calls_per_day", "gap_seconds", "hours_per_day")
_SPACINGS = (("At random", Spacing.RANDOM), ("Scheduled", Spacing.EVEN))
_TRIMS = (("Append", Trim.APPEND), ("Sliding", Trim.SLIDING), ("In chunks", Trim.CHUNKS))
_STEPS_PER_TENFOLD, _TENFOLDS = 10, 7


class TrafficCard(Card):
    def __init__(self, session: Session) -> None:
        super().__init__("Traffic")
        self._session = session
        self.setFixedWidth(252)
        self._preset, self._spacing, self._trim = QComboBox(), QComboBox(), QComboBox()
        self._preset.setAccessibleName("Traffic preset")
        self._preset.setFixedWidth(140)
        self.header.addWidget(self._preset)
        self._volume = QSlider(Qt.Orientation.Horizontal)
        self._volume.setMaximum(_STEPS_PER_TENFOLD * _TENFOLDS)
        self._volume.setAccessibleName("Volume")
        self._window = NumberBox(1, LIMITS["turns"][1], whole=True)
        self._grid = QGridLayout()
        self._grid.setSpacing(5)
        self._grid.setColumnStretch(0, 1)
        self._boxes: dict[str, NumberBox] = {}
        for field, (name, says) in _NUMBERS.items():
            self._boxes[field] = box = NumberBox(*LIMITS[field], whole=field not in _FRACTIONAL)
            box.valueChanged.connect(partial(self._set_number, field))
            self._add(name, box, says)
            if field == "calls_per_day":
                box.setStepType(box.StepType.AdaptiveDecimalStepType)
                self._grid.addWidget(self._volume, self._grid.rowCount(), 0, 1, 2)
            elif field == "gap_seconds":
                self._add("History", self._trim, _HISTORY)
                self._add("Turns kept", self._window, "Past this many, history is trimmed.")
            elif field == "burst":
                self._add(
                    "Calls arrive", self._spacing, "People call at random; jobs on a schedule."
                )
        self._batch = QCheckBox("Batch prices")
        self._batch.setToolTip(tip("Cheaper, but replies can take a day and no hit is promised."))
        self._preset.setToolTip(tip("Fill in these controls with a typical pattern."))
        self._recorded = ElidedLabel(kind="small")
        remove = icon_button("close", "Remove the arrival times", self.drop_arrivals)
        self._recording = frame("sunken", row(self._recorded, remove, spacing=0))
        self._recorded.setContentsMargins(8, 0, 0, 0)
        links = row(
            button("Arrival times…", self.choose_arrivals, "link"),
            STRETCH,
            button("Assumptions…", self.edit_assumptions, "link"),
            spacing=0,
        )
        self.body.addWidget(scrolling(column(self._grid, row(self._batch, STRETCH), STRETCH)), 1)
        self.body.addWidget(self._recording)
        self.body.addLayout(links)

        self._preset.activated.connect(lambda: self.use_preset(self._preset.currentData()))
        self._volume.valueChanged.connect(self._slide)
        self._spacing.activated.connect(lambda at: self._change(spacing=_SPACINGS[at][1]))
        self._trim.activated.connect(lambda at: self._change_history(trim=_TRIMS[at][1]))
        self._window.valueChanged.connect(lambda turns: self._change_history(window=int(turns)))
        self._batch.clicked.connect(self.switch_batch)

    def _add(self, name: str, field: QWidget, says: str) -> None:
        at = self._grid.rowCount()
        field.setAccessibleName(name)
        field.setToolTip(tip(says))
        field.setFixedWidth(112)
        (caption := label(name)).setToolTip(tip(says))
        self._grid.addWidget(caption, at, 0)
        self._grid.addWidget(field, at, 1)

    def show_layout(self) -> None:
        layout = self._session.layout
        traffic, chat = traffic_of(layout)[0], conversation_of(layout)
        plain = replace(traffic, batch=False, measured=(), volume_known=True, seed=0)
        preset = next((key for key, each in PRESETS.items() if each == plain), None)
        names = [(name, key) for key, name in PRESET_NAMES.items()]
        offer(self._preset, names if preset else [("Your own", None), *names], preset)
        offer(self._spacing, _SPACINGS, traffic.spacing)
        offer(self._trim, _TRIMS if chat else [("None", None)], chat and chat.trim)
        self._trim.setEnabled(chat is not None)
        self._window.setEnabled(chat is not None and chat.trim is not Trim.APPEND)
        self._window.show_value(chat.window if chat else 1)
        self._batch.setChecked(traffic.batch)
        with QSignalBlocker(self._volume):
            self._volume.setValue(round(math.log10(traffic.calls_per_day) * _STEPS_PER_TENFOLD))
        recorded = traffic.arrivals
        has_starts = bool(recorded and recorded.has_starts)
        replaced = ["turns", "gap_seconds"] * bool(recorded)
        replaced += ["gap_seconds"] * (traffic.turns == 1)
        replaced += ["hours_per_day", "days_per_week"] * has_starts
        for field, box in self._boxes.items():
            box.show_value(getattr(traffic, field))
            box.setEnabled(field not in replaced)
        self._spacing.setEnabled(not has_starts)
        self._recording.setVisible(recorded is not None)
        if recorded:
            self._recorded.setText(f"{plural(recorded.calls, 'call')} from {recorded.name}")

    def _change(self, **fields: Any) -> None:
        traffic = traffic_to_edit(layout := self._session.layout)
        if "calls_per_day" in fields:
            traffic = replace(traffic, volume_known=True)
        changed = replace(layout, traffic=replace(traffic, **fields))
        self._session.apply("Change traffic", changed, coalesce=("traffic", *fields))

    def _set_number(self, field: str, value: float) -> None:
        self._change(**{field: value if field in _FRACTIONAL else int(value)})

    def _slide(self, step: int) -> None:
        self._change(calls_per_day=float(f"{10 ** (step / _STEPS_PER_TENFOLD):.2g}"))

    def switch_batch(self) -> None:
        self._change(batch=not traffic_of(self._session.layout)[0].batch)

    def _change_history(self, **fields: Any) -> None:
        if chat := conversation_of(self._session.layout):
            self._session.edit("Change history trimming", update_block, chat.id, **fields)

    def use_preset(self, key: str | None) -> None:
        if key:
            traffic = replace(PRESETS[key], batch=self._batch.isChecked())
            self._session.edit("Use traffic preset", replace, traffic=traffic)

    def choose_arrivals(self) -> None:
        kinds = "Call times (*.csv *.tsv *.txt);;All files (*)"
        if path := choose_file(self, "Load arrival times", kinds, self._session.folder):
            self._session.jobs.run(
                "arrivals", read_arrivals_file, path, on_result=self._use_arrivals
            )

    def _use_arrivals(self, arrivals: Arrivals) -> None:
        traffic = traffic_to_edit(self._session.layout).with_arrivals(arrivals)
        self._session.edit("Load arrival times", replace, traffic=traffic)

    def drop_arrivals(self) -> None:
        if traffic_of(self._session.layout)[0].arrivals:
            self._change(arrivals=None)

    def edit_assumptions(self) -> None:
        run_dialog(AssumptionsDialog(self, self._session))
