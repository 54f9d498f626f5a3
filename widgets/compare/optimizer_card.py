"""The optimizer's changes in words, and the button that makes them."""

from itertools import starmap

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QWidget

from cachewright.app.analysis.optimizing import Change, Optimized, Tuned
from cachewright.app.core.wording import percent
from cachewright.widgets.parts.basics import (
    Card,
    button,
    clear,
    column,
    frame,
    label,
    row,
    scrolling,
)
from cachewright.widgets.session import Session


class OptimizerCard(Card):
    retried = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__("Optimizer")
        self._session = session
        self.result: Optimized | None = None  # for the layout as it is now
        self.setMinimumWidth(300)
        self._apply = button("Apply changes", self.apply, "primary")
        self.header.addWidget(self._apply)
        self._list = column(spacing=7)
        self._list.setContentsMargins(0, 0, 4, 0)
        self.body.addWidget(scrolling(self._list), 1)

    def ready(self) -> bool:
        return bool(self.result and any(tuned.changes for tuned in self.result.targets))

    def wait(self) -> None:
        self.say("Looking for a cheaper layout…")

    def say(self, message: str) -> None:
        self.result = None
        self._show(label(message, "muted", wrap=True))

    def fail(self, message: str) -> None:
        self.result = None
        self._show(label(message, "muted", wrap=True), button("Try again", self.retried.emit))

    def show_result(self, gain: float | None, result: Optimized) -> None:
        """`gain` is what the primary target has already won against the baseline."""
        self.result, primary = result, result.targets[0]
        shown = [*_headline(primary), *starmap(_change, primary.priced_changes)]
        if not primary.changes and gain and gain > 0:
            said = f"Saving {primary.dollars(gain)} a month"
            shown[:0] = [_figure(said, f"against the baseline, on {primary.label}"), frame("rule")]
        for tuned in result.targets[1:]:
            if tuned.changes:
                name = label(f"{tuned.label}: {_from_to(tuned)}", "strong", wrap=True)
                shown += [frame("rule"), name, *starmap(_change, tuned.priced_changes)]
        self._show(*shown, *(label(note, "small", wrap=True) for note in result.notes))

    def _show(self, *widgets: QWidget) -> None:
        clear(self._list)
        for widget in widgets:
            self._list.addWidget(widget)
        self._list.addStretch(1)
        self._apply.setEnabled(self.ready())

    def apply(self) -> None:
        if self.result and self.ready():
            self._session.apply("Optimize", self.result.layout)


def _from_to(tuned: Tuned) -> str:
    return f"{tuned.dollars(tuned.before)} → {tuned.dollars(tuned.after)}"


def _headline(tuned: Tuned) -> list[QWidget]:
    if not tuned.changes:
        said = tuned.problem or "No other order, split or setting that was tried is cheaper."
        title = f"Nothing to change on {tuned.label}"
        return [label(title, "strong", wrap=True), label(said, "muted", wrap=True)]
    if not tuned.saving or not tuned.before:
        return [label(f"{tuned.label}: {_from_to(tuned)}", "strong", wrap=True)]
    said = f"{_from_to(tuned)} on {tuned.label}, {percent(tuned.saving / tuned.before)} less"
    return [_figure(f"Save {tuned.dollars(tuned.saving)} a month", said)]


def _figure(figure: str, under: str) -> QWidget:
    lines = label(figure, "figure", tone="good"), label(under, "small", wrap=True)
    return frame("", column(*lines, spacing=1))


def _change(change: Change, amount: str) -> QWidget:
    words = column(label(change.words, wrap=True), spacing=2)
    if change.caution:
        words.addWidget(label(change.caution, "small", tone="warning", wrap=True))
    tone = "danger" if (change.saving or 0) < 0 else "good"
    saving = label("" if change.saving is None else amount, "strong", tone=tone)
    saving.setAlignment(Qt.AlignmentFlag.AlignTop | Qt.AlignmentFlag.AlignRight)
    line = row(words, saving, spacing=12)
    line.setStretch(0, 1)
    return frame("", line)
