"""The request settings that every target shares."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QRegularExpression
from PySide6.QtGui import QRegularExpressionValidator
from PySide6.QtWidgets import QComboBox, QGridLayout, QLineEdit, QWidget

from cachewright.widgets.parts.basics import (
    STRETCH,
    column,
    label,
    named,
    scrolling,
    show_text,
    without_wheel,
)
from cachewright.widgets.session import Session

# Field, title, usual values, and what else to know.
_FIELDS = (
    ("max_output", "Output limit", (), "The most tokens a reply may have."),
    (
        "effort",
        "Effort",
        ("none", "minimal", "low", "medium", "high", "xhigh", "max"),
        "Changing it between calls loses the cache.",
    ),
    ("thinking", "Thinking", ("adaptive", "off"), "Or type a budget in tokens."),
    ("tool_choice", "Tool choice", ("auto", "none", "required"), "Or type a tool's name."),
    ("cache_key", "Cache key", (), "OpenAI keeps a cache per key. May hold {{variables}}."),
)


class SettingsForm(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._lines: dict[str, QLineEdit] = {}
        grid = QGridLayout()
        grid.setSpacing(10)
        grid.setColumnStretch(2, 1)
        for number, (field, title, usual, hint) in enumerate(_FIELDS):
            self._lines[field] = line = named(QLineEdit(), title)
            control: QWidget = line
            if usual:
                control = box = named(without_wheel(QComboBox()), f"{title} choices")
                box.setLineEdit(line)
                box.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
                box.setCompleter(None)  # type: ignore[arg-type]
                box.addItems(["", *usual])
                box.textActivated.connect(partial(self._set, field))
            line.setPlaceholderText("Not set")
            line.textEdited.connect(partial(self._set, field))
            control.setFixedWidth(170)
            for place, widget in enumerate(
                (label(title), control, label(hint, "small", wrap=True))
            ):
                grid.addWidget(widget, number, place)
        whole_number = QRegularExpressionValidator(QRegularExpression("[0-9]{0,9}"), self)
        self._lines["max_output"].setValidator(whole_number)
        self.setLayout(column(scrolling(column(grid, STRETCH))))

    def refresh(self) -> None:
        for field, line in self._lines.items():
            value = getattr(self._session.layout.settings, field)
            show_text(line, "" if value is None else str(value))

    def _set(self, field: str, text: str) -> None:
        value = None if not text else int(text) if field == "max_output" else text
        layout = self._session.layout
        settings = replace(layout.settings, **{field: value})  # type: ignore[arg-type]
        self._session.apply("Change settings", replace(layout, settings=settings), coalesce=field)
