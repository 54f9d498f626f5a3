"""One breakpoint: its lifetime, and what it does on each target."""

from functools import partial

from PySide6.QtWidgets import QComboBox, QGridLayout, QLabel, QWidget

from cachewright.app.analysis.map_rows import CacheMap, Row
from cachewright.app.core.prefix import Lifetime
from cachewright.app.layout.document import Block
from cachewright.app.layout.edits import set_breakpoint
from cachewright.widgets.parts.basics import (
    STRETCH,
    ElidedLabel,
    button,
    clear,
    column,
    label,
    named,
    restyle,
    row,
    scrolling,
    without_wheel,
)
from cachewright.widgets.parts.switch import Switch
from cachewright.widgets.session import Session

_CHOICES = {Lifetime.SHORT: "Short", Lifetime.LONG: "Long", None: "None"}


def _effect(target: Row, block: Block) -> tuple[str, str]:
    """In words, and its tone."""
    if (flag := target.flag_after(block.id)) is None:
        return target.problem or "No breakpoint of its own on this target.", ""
    if not flag.needs_minimum:
        return flag.why, ""
    place = f"{target.count(flag.tokens)} tokens: {target.against_minimum(flag.tokens)}."
    if flag.works and not target.too_close(flag.tokens):
        return f"{place} Lasts {flag.lifetime}.", ""
    return place, "warning"


class BreakpointPanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._targets: list[tuple[str, str]] = []
        self._controls: list[tuple[QComboBox, QLabel]] = []
        self._lifetime = Switch(["Short", "Long"], "Lifetime on every target")
        self._lifetime.chosen.connect(lambda index: self._set(None, index))
        remove = button("Remove breakpoint", lambda: self._set(None, -1), "link")
        self._grid = QGridLayout()
        self._grid.setSpacing(8)
        self._grid.setColumnStretch(2, 1)
        top = row(label("Lifetime", "muted"), self._lifetime, STRETCH, remove)
        self.setLayout(column(top, scrolling(column(self._grid, STRETCH)), spacing=10))

    def show_breakpoint(self, block: Block, shown: CacheMap) -> None:
        if (point := block.breakpoint) is None:
            return
        self._lifetime.set_index(point.lifetime is Lifetime.LONG)
        if (targets := [(t.target_id, t.label) for t in shown.rows]) != self._targets:
            self._targets = targets
            self._build()
        for target, (choice, words) in zip(shown.rows, self._controls, strict=True):
            choice.setCurrentIndex(list(_CHOICES).index(point.lifetime_on(target.target_id)))
            text, tone = _effect(target, block)
            words.setText(text)
            restyle(words, tone=tone)

    def _build(self) -> None:
        clear(self._grid)
        self._controls = []
        for line, (target_id, title) in enumerate(self._targets):
            choice = named(without_wheel(QComboBox()), f"Lifetime on {title}")
            choice.addItems(list(_CHOICES.values()))
            choice.activated.connect(partial(self._set, target_id))
            words, name = label("", "small", wrap=True), ElidedLabel(title)
            name.setFixedWidth(140)
            for place, widget in enumerate((name, choice, words)):
                self._grid.addWidget(widget, line, place)
            self._controls.append((choice, words))

    def _set(self, target_id: str | None, choice: int) -> None:
        lifetime = list(_CHOICES)[choice]
        label = "Set breakpoint lifetime" if lifetime else "Remove breakpoint"
        self._session.edit(label, set_breakpoint, self._session.selected, lifetime, target_id)
