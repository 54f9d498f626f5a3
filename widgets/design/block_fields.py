"""The controls above a block's content. Each kind of block shows those that apply to it."""

from dataclasses import replace
from typing import Any

from PySide6.QtCore import QSignalBlocker
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QCheckBox, QComboBox, QLineEdit, QSpinBox, QWidget

from cachewright.app.layout.document import Block, Kind, Role, Trim
from cachewright.app.layout.edits import in_messages, update_block
from cachewright.app.layout.parts import conversation_of
from cachewright.app.layout.variables import NEVER
from cachewright.widgets.design.rate_box import RateBox
from cachewright.widgets.parts.basics import (
    STRETCH,
    ElidedLabel,
    button,
    column,
    frame,
    label,
    named,
    restyle,
    row,
    show_text,
    tip,
)
from cachewright.widgets.session import Session

_TRIMS = {
    Trim.APPEND: "Keep every turn",
    Trim.SLIDING: "Keep the latest turns",
    Trim.CHUNKS: "Drop old turns in chunks",
}
_LINES = {"tool_name": "Tool name", "call_id": "Call id", "url": "Address"}
_CHECKS = {
    "starts_message": ("New message", "Starts a message, even after a block of the same role."),
    "this_turn_only": ("This turn only", "Left out of the history that later turns send."),
}
_WIDE_ENOUGH = 640
_RATE_HINT = "For content that your code changes without a {{variable}}, such as retrieved text."


def is_media(block: Block) -> bool:
    return block.kind is Kind.IMAGE or bool(block.data or block.url)


class BlockFields(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._shown: object = None
        self._role = named(QComboBox(), "Role")
        self._role.addItems([role.capitalize() for role in Role])
        self._role.activated.connect(lambda n: self._set("Change role", role=list(Role)[n]))
        self._rate = RateBox("How often the block changes")
        self._changes = label("Changes", "muted")
        self._rate.setToolTip(tip(_RATE_HINT))
        self._rate.chosen.connect(self._set_rate)
        self._trim = named(QComboBox(), "History")
        self._trim.addItems(list(_TRIMS.values()))
        self._trim.activated.connect(lambda n: self._set("Change trimming", trim=list(_TRIMS)[n]))
        self._window = QSpinBox(minimum=1, maximum=100_000, suffix=" turns")
        self._window.setKeyboardTracking(False)
        self._window.setAccessibleName("Turns kept")
        self._window.valueChanged.connect(lambda n: self._set("Change trimming", window=n))
        self._checks = {name: self._check(name, *words) for name, words in _CHECKS.items()}
        self._lines = {name: self._line(name, title) for name, title in _LINES.items()}
        self._link = ElidedLabel(kind="small")
        self._unlink = button("Unlink to edit", lambda: self._set("Unlink", link=None), "link")
        rate = row(self._changes, self._rate, spacing=6)
        self._choices = row(self._role, rate, self._trim, self._window, STRETCH, spacing=10)
        self._ticks = frame("", row(*self._checks.values(), spacing=10))
        self._narrow_row = row(self._ticks, STRETCH)
        self._names = {field: label(title, "muted") for field, title in _LINES.items()}
        lines = row(*(part for f in _LINES for part in (self._names[f], self._lines[f])), spacing=6)
        link = row(self._link, self._unlink, STRETCH)
        self.setLayout(column(self._choices, self._narrow_row, lines, link, spacing=6))

    def resizeEvent(self, event: QResizeEvent) -> None:
        """The check boxes get a line of their own where they would crowd the rest."""
        box = self._choices if self.width() >= _WIDE_ENOUGH else self._narrow_row
        if box.indexOf(self._ticks) < 0:
            box.insertWidget(box.count() - 1, self._ticks)

    def _check(self, field: str, title: str, hint: str) -> QCheckBox:
        box = QCheckBox(title)
        box.setToolTip(tip(hint))
        box.clicked.connect(lambda on: self._set(title, **{field: on}))
        return box

    def _line(self, field: str, title: str) -> QLineEdit:
        line = named(QLineEdit(), title)
        line.textEdited.connect(lambda text: self._set("Typing", field, **{field: text or None}))
        return line

    def show_block(self, block: Block, has_variables: bool) -> None:
        layout, kind = self._session.layout, block.kind
        conversation = conversation_of(layout)
        after_history = conversation and layout.index(block.id) > layout.index(conversation.id)
        problem = self._session.link_problems.get(block.id)
        shown = replace(block, text="", turns=()), after_history, problem, has_variables
        if shown == self._shown:
            return
        self._shown = shown
        talk = kind is Kind.CONVERSATION
        for widget, applies in (
            (self._role, kind in (Kind.TEXT, Kind.DOCUMENT, Kind.IMAGE, Kind.OTHER)),
            (self._changes, not talk),
            (self._rate, not talk),
            (self._trim, talk),
            (self._window, talk and block.trim is not Trim.APPEND),
            (self._checks["starts_message"], in_messages(block) and not talk),
            (self._checks["this_turn_only"], after_history),
            (self._lines["tool_name"], kind in (Kind.TOOL_CALL, Kind.TOOL_RESULT)),
            (self._lines["call_id"], kind in (Kind.TOOL_CALL, Kind.TOOL_RESULT)),
            (self._lines["url"], is_media(block) and not block.data),
            (self._ticks, after_history or (in_messages(block) and not talk)),
            (self._link, block.link),
            (self._unlink, block.link),
        ):
            widget.setVisible(bool(applies))
        self._role.setCurrentIndex(list(Role).index(block.role))
        self._changes.setText("Other text changes" if has_variables else "Changes")
        self._rate.show_rate(block.rate or NEVER)
        self._trim.setCurrentIndex(list(_TRIMS).index(block.trim))
        with QSignalBlocker(self._window):
            self._window.setValue(min(block.window, self._window.maximum()))
        for field, box in self._checks.items():
            box.setChecked(getattr(block, field))
        for field, line in self._lines.items():
            self._names[field].setVisible(not line.isHidden())
            show_text(line, getattr(block, field) or "")
        self._link.setText(problem or f"Follows {block.link}")
        self._link.setToolTip(tip(self._link.text()))
        restyle(self._link, tone="danger" if problem else "")

    def _set_rate(self) -> None:
        self._set("Change rate", rate=None if self._rate.rate == NEVER else self._rate.rate)

    def _set(self, label: str, typed_in: str | None = None, **fields: Any) -> None:
        if block_id := self._session.selected:
            layout = update_block(self._session.layout, block_id, **fields)
            self._session.apply(label, layout, coalesce=typed_in and (typed_in, block_id))
