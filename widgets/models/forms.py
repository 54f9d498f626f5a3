"""What dialogs share: a job whose failure shows in place, and a form with buttons."""

from collections.abc import Callable, Iterable
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QCheckBox, QComboBox, QDialog, QFormLayout, QLineEdit, QWidget

from cachewright.app.core.errors import UserError
from cachewright.widgets.parts.basics import (
    STRETCH,
    Item,
    button,
    column,
    label,
    row,
    say_or_hide,
    selectable,
)
from cachewright.widgets.session import Session


class JobDialog(QDialog):
    def __init__(self, parent: QWidget, session: Session, title: str) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.session = session
        self.about = label(kind="muted", wrap=True)
        self.problem = selectable(label(tone="danger", wrap=True))
        self.problem.hide()
        self._channel = type(self).__name__

    def arrange(self, about: str, *items: Item) -> None:
        """The title and a line about it, then the content; problems show above the last item."""
        self.about.setText(about)
        top = column(label(self.windowTitle(), "title"), self.about, spacing=4)
        self.setLayout(column(top, *items[:-1], self.problem, items[-1], spacing=14, margin=20))

    def run(
        self, function: Callable[..., Any], *arguments: Any, then: Callable[[Any], object]
    ) -> None:
        self.session.jobs.run(
            self._channel, function, *arguments, on_result=then, on_error=self.show_problem
        )

    def show_problem(self, message: str | None) -> None:
        say_or_hide(self.problem, message or "")

    def done(self, result: int) -> None:
        self.session.jobs.cancel(self._channel)
        super().done(result)


class FormDialog(JobDialog):
    """It is as tall as the fields that are showing."""

    def __init__(self, parent: QWidget, session: Session, title: str, about: str) -> None:
        super().__init__(parent, session, title)
        self.heading = label(title, "title", wrap=True)
        self.about.setText(about)
        self.about.setMinimumWidth(470)
        self.form = QFormLayout(horizontalSpacing=16, verticalSpacing=8)
        self.form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        self.form.setLabelAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        save = button("Save", self.save, "primary")
        self.buttons = row(STRETCH, button("Cancel", self.reject), save)
        top = column(self.heading, self.about, spacing=4)
        body = column(top, self.form, self.problem, self.buttons, spacing=16, margin=20)
        body.setSizeConstraint(body.SizeConstraint.SetFixedSize)
        self.setLayout(body)
        save.setDefault(True)

    def save(self) -> None:
        raise NotImplementedError

    def add_line(self, name: str, value: object = None, hint: str = "") -> QLineEdit:
        field = QLineEdit("" if value is None else str(value), placeholderText=hint)
        self.add(name, field)
        return field

    def add_choice(self, name: str) -> QComboBox:
        field = QComboBox()
        self.add(name, field)
        return field

    def add(self, name: str, field: QWidget) -> None:
        field.setAccessibleName(name)
        self.form.addRow(name, field)
        if self.form.rowCount() == 1:
            field.setFocus()


def tick_box(text: str, on: bool) -> QCheckBox:
    box = QCheckBox(text)
    box.setChecked(on)
    return box


def offer(box: QComboBox, choices: Iterable[tuple[str, object]], current: object) -> None:
    """Fill it without a signal. Qt hands a text enum back as plain text."""
    with QSignalBlocker(box):
        box.clear()
        for index, (text, value) in enumerate(choices):
            box.addItem(text, value)
            if value == current:
                box.setCurrentIndex(index)


def text_in(field: QLineEdit) -> str | None:
    return field.text().strip() or None


def tokens_in(field: QLineEdit) -> int | None:
    digits = field.text().replace(",", "").strip()
    if digits and not (digits.isdecimal() and len(digits) < 12):
        raise UserError(f"{field.accessibleName()} is a whole number of tokens, such as 1024.")
    return int(digits) if digits else None


def price_in(field: QLineEdit) -> float | None:
    text = field.text().strip().removeprefix("$")
    try:
        return float(text) if text else None
    except ValueError as error:
        raise UserError(f"{field.accessibleName()} is a price in dollars, such as 2.50.") from error
