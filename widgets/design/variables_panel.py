"""The variables of what is being edited: how often each changes, and its sample values."""

from collections.abc import Sequence
from dataclasses import replace

from PySide6.QtGui import QFontMetrics
from PySide6.QtWidgets import QLineEdit, QWidget

from cachewright.app.core.wording import plural
from cachewright.app.layout.edits import set_variable
from cachewright.app.layout.variables import Variable
from cachewright.widgets.design.rate_box import RateBox
from cachewright.widgets.parts.basics import (
    ElidedLabel,
    button,
    clear,
    column,
    label,
    named,
    row,
    scrolling,
    show_text,
    tip,
)
from cachewright.widgets.parts.dialogs import run_dialog
from cachewright.widgets.session import Session
from cachewright.widgets.theme import code_font

MOST_ROWS = 20
_ROW_HEIGHT, _ROWS_IN_VIEW = 32, 3
_LONGEST_INLINE = 2_000


def first_line(text: str) -> str:
    return " ".join(text[:120].split()) or "(empty)"


class VariableRow(QWidget):
    def __init__(self, session: Session, name: str, name_width: int) -> None:
        super().__init__()
        self._session, self._name = session, name
        self._shown: Variable | None = None
        title = ElidedLabel(name)
        title.setFont(code_font(12))
        title.setFixedWidth(name_width)
        title.setToolTip(tip(name))
        self._rate = RateBox(f"How often {name} changes")
        self._guessed = label("guessed", "small", tone="warning")
        self._guessed.setToolTip(tip("Inferred from few requests. Choose a rate to confirm it."))
        self._sample = named(QLineEdit(), f"Sample of {name}")
        self._sample.setPlaceholderText("A typical value")
        self._sample.setFont(code_font(12))
        self._more = button("", self._edit_samples, "link")
        self._more.setAccessibleName(f"Samples of {name}")
        self.setLayout(row(title, self._rate, self._guessed, self._sample, self._more, spacing=6))
        self.setFixedHeight(_ROW_HEIGHT)
        self._rate.chosen.connect(self._set_rate)
        self._sample.textEdited.connect(self._set_first_sample)

    @property
    def _variable(self) -> Variable:
        return self._session.layout.variable(self._name)

    def refresh(self) -> None:
        if (variable := self._variable) == self._shown:
            return
        self._shown = variable
        self._rate.show_rate(variable.rate)
        self._guessed.setVisible(variable.guessed)
        first = variable.samples[0] if variable.samples else ""
        # A line edit would alter line ends, so such a sample is edited in the dialog.
        inline = len(first) <= _LONGEST_INLINE and first.isprintable()
        self._sample.setEnabled(inline)
        show_text(self._sample, first if inline else first_line(first))
        count = len(variable.samples)
        self._more.setText(f"{plural(count, 'sample')}…" if count > 1 else "Samples…")

    def _set_rate(self) -> None:
        changed = replace(self._variable, rate=self._rate.rate, guessed=False)
        self._session.edit("Change a variable's rate", set_variable, changed)

    def _set_first_sample(self, text: str) -> None:
        rest = self._variable.samples[1:]
        changed = replace(self._variable, samples=(text, *rest) if text or rest else ())
        layout = set_variable(self._session.layout, changed)
        self._session.apply("Edit sample", layout, coalesce=("sample", self._name))

    def _edit_samples(self) -> None:
        from cachewright.widgets.design.samples_dialog import SamplesDialog

        run_dialog(SamplesDialog(self.window(), self._session, self._name))


class VariablesPanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._rows: dict[str, VariableRow] = {}
        self._caption = label("VARIABLES", "caption")
        self._box = column(spacing=0)
        self._area = scrolling(self._box)
        self.setLayout(column(self._caption, self._area, spacing=2))
        self.hide()

    def show_variables(self, names: Sequence[str], at_cursor: str | None = None) -> None:
        listed = list(names[:MOST_ROWS])
        if at_cursor and at_cursor not in listed:
            listed = [at_cursor, *listed[:-1]]
        if listed != list(self._rows):
            clear(self._box)
            widths = map(QFontMetrics(code_font(12)).horizontalAdvance, listed)
            width = min(max(widths, default=0) + 10, 130)
            self._rows = {name: VariableRow(self._session, name, width) for name in listed}
            for variable_row in self._rows.values():
                self._box.addWidget(variable_row)
            self._area.setFixedHeight(_ROW_HEIGHT * min(len(listed), _ROWS_IN_VIEW))
            self.setVisible(bool(listed))
        more = f" · {MOST_ROWS} of {len(names):,}; put the cursor in another to list it"
        self._caption.setText(f"VARIABLES{more * (len(names) > MOST_ROWS)}")
        for variable_row in self._rows.values():
            variable_row.refresh()
