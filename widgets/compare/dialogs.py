"""A figure's arithmetic, the assumptions, and a measured hit rate."""

from collections.abc import Sequence
from dataclasses import replace

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QGridLayout, QWidget

from cachewright.app.analysis.compare import Row, with_hit_rate
from cachewright.app.analysis.compare_arithmetic import Arithmetic
from cachewright.app.core.assumptions import ASSUMED, Assumptions
from cachewright.widgets.compare.number_box import NumberBox
from cachewright.widgets.models.forms import FormDialog
from cachewright.widgets.parts.basics import (
    STRETCH,
    button,
    column,
    frame,
    label,
    row,
    scrolling,
    selectable,
)
from cachewright.widgets.parts.dialogs import run_dialog
from cachewright.widgets.session import Session

_WIDTH = 640


def show_arithmetic(parent: QWidget, sums: Sequence[Arithmetic], offer: str = "") -> bool:
    """Whether the user took the offer."""
    dialog = QDialog(parent)
    dialog.setWindowTitle("Arithmetic")
    sheet = column(*(_sum(each) for each in sums), STRETCH, spacing=20)
    sheet.setContentsMargins(0, 0, 8, 0)
    close = button("Close", dialog.reject)
    buttons = row(STRETCH, close, *[button(offer, dialog.accept, "primary") for _ in offer[:1]])
    dialog.setLayout(column(scrolling(sheet), buttons, spacing=12, margin=20))
    close.setDefault(True)
    needed = max(sheet.heightForWidth(_WIDTH - 60), sheet.minimumSize().height()) + 96
    dialog.resize(_WIDTH, min(needed, parent.window().height() - 60))
    return bool(run_dialog(dialog))


def _sum(arithmetic: Arithmetic) -> QWidget:
    grid = QGridLayout()
    grid.setHorizontalSpacing(18)
    grid.setVerticalSpacing(6)
    grid.setColumnStretch(1, 1)
    for number, line in enumerate(arithmetic.lines, 1):
        last = number == len(arithmetic.lines)
        if last and number > 1:
            grid.addWidget(frame("rule"), grid.rowCount(), 0, 1, 3)
        at, kind = grid.rowCount(), "strong" if last else ""
        for place, words in enumerate(line):
            text = selectable(label(words, "muted" if place == 1 else kind))
            side = Qt.AlignmentFlag.AlignRight if place else Qt.AlignmentFlag.AlignLeft
            grid.addWidget(text, at, place, side)
    notes = (label(note, "small", wrap=True) for note in arithmetic.notes)
    return frame("", column(label(arithmetic.title, "heading", wrap=True), grid, *notes, spacing=6))


class AssumptionsDialog(FormDialog):
    def __init__(self, parent: QWidget, session: Session) -> None:
        about = "Providers promise none of these. They are saved with the layout."
        super().__init__(parent, session, "Assumptions", about)
        self._boxes: dict[str, tuple[NumberBox, int]] = {}
        for field, (name, least, most) in ASSUMED.items():
            scale = 100 if most == 1 else 1
            box = NumberBox(least * scale, most * scale, suffix="%" * (scale > 1))
            self._boxes[field] = box, scale
            self.add(name, box)
        reset = button("Use the defaults", lambda: self._show(Assumptions()), "link")
        self.buttons.insertWidget(0, reset)
        self._show(session.layout.assumptions)

    def _show(self, assumptions: Assumptions) -> None:
        for field, (box, scale) in self._boxes.items():
            box.setValue(getattr(assumptions, field) * scale)

    def save(self) -> None:
        for box, _ in self._boxes.values():
            box.interpretText()
        values = {field: box.value() / scale for field, (box, scale) in self._boxes.items()}
        self.session.edit("Change assumptions", replace, assumptions=Assumptions(**values))
        self.accept()


class MeasuredDialog(FormDialog):
    def __init__(self, parent: QWidget, session: Session, selected: Row) -> None:
        about = (
            "The share of all input tokens that were read from the cache. It replaces the "
            "prediction until the prompt or this model’s settings change."
        )
        super().__init__(parent, session, f"Measured hit rate on {selected.label}", about)
        self._target_id = selected.target.id
        self._rate = NumberBox(0, 100, suffix="%")
        self._rate.setValue(round((selected.hit_rate or 0) * 100, 1))
        self.add("Hit rate", self._rate)
        self._rate.selectAll()
        if selected.bill and selected.bill.measured:
            self.buttons.insertWidget(
                0, button("Use the prediction", lambda: self._use(None), "link")
            )

    def save(self) -> None:
        self._rate.interpretText()
        self._use(self._rate.value() / 100)

    def _use(self, rate: float | None) -> None:
        self.session.edit("Change measured hit rate", with_hit_rate, self._target_id, rate)
        self.accept()
