"""A fix before it is applied: the layout as it is and as it would be."""

from dataclasses import replace

from PySide6.QtWidgets import QDialog, QVBoxLayout, QWidget

from cachewright.app.advice.findings import Finding, Fix
from cachewright.app.layout.document import Block, Kind, Layout
from cachewright.app.layout.edits import in_messages
from cachewright.widgets.findings.cards import amount
from cachewright.widgets.parts.basics import (
    STRETCH,
    ElidedLabel,
    button,
    clear,
    column,
    frame,
    label,
    restyle,
    row,
    say_or_hide,
    scrolling,
)
from cachewright.widgets.parts.dialogs import run_dialog
from cachewright.widgets.parts.switch import Switch

_OPENING = 160  # characters of a changed block that are shown


def preview_fix(parent: QWidget, layout: Layout, finding: Finding) -> Fix | None:
    """The fix that the user chose to apply."""
    dialog = PreviewDialog(parent, layout, finding)
    return dialog.fix if run_dialog(dialog) else None


class PreviewDialog(QDialog):
    def __init__(self, parent: QWidget, layout: Layout, finding: Finding) -> None:
        super().__init__(parent)
        self.setWindowTitle("Preview the fix")
        self.resize(760, min(300 + 48 * len(finding.fixes[0].layout.blocks), 600))
        self._layout, self._finding = layout, finding
        self.fix = finding.fixes[0]
        self._description = label(wrap=True)
        self._caution = label(tone="warning", wrap=True)
        self._saving = label(kind="title", tone="good")
        self._sides = column(spacing=4), column(spacing=4)
        sides = row(*self._sides, spacing=16)
        for side in self._sides:
            sides.setStretchFactor(side, 1)
        choices = Switch([fix.label for fix in finding.fixes], "Fix")
        choices.chosen.connect(self._show)
        apply = button("Apply", self.accept, "primary")
        self.setLayout(
            column(
                label(finding.headline, "title", wrap=True),
                choices,
                self._description,
                self._caution,
                scrolling(sides),
                row(self._saving, STRETCH, button("Cancel", self.reject), apply),
                spacing=10,
                margin=20,
            )
        )
        choices.setVisible(len(finding.fixes) > 1)
        apply.setDefault(True)
        self._show(0)

    def _show(self, index: int) -> None:
        fix = self.fix = self._finding.fixes[index]
        self._description.setText(fix.description)
        say_or_hide(self._caution, fix.caution)
        saving = f"Saves {amount(fix.saving, self._finding)}" if fix.saving else ""
        self._saving.setText(saving and f"{saving} on {self._finding.models[0]}")
        _fill(self._sides[0], "BEFORE", self._layout, fix.layout, "danger")
        _fill(self._sides[1], "AFTER", fix.layout, self._layout, "good")


def _fill(side: QVBoxLayout, title: str, layout: Layout, other: Layout, tone: str) -> None:
    clear(side)
    side.addWidget(label(title, "caption"))
    blocks = {block.id: block for block in other.blocks}
    for block in layout.blocks:
        twin = blocks.get(block.id)
        if block.enabled:
            side.addWidget(_block_row(layout, block, tone * _differs(layout, other, block, twin)))
        if block.enabled and block.breakpoint:
            same = twin and twin.breakpoint == block.breakpoint
            lifetime = block.breakpoint.lifetime or "on some targets"
            side.addWidget(label(f"Breakpoint · {lifetime}", "caption", tone="" if same else tone))
    for line in _plans(layout):
        if line not in _plans(other):
            side.addWidget(label(line, "small", tone=tone, wrap=True))
    side.addStretch(1)


def _differs(layout: Layout, other: Layout, block: Block, twin: Block | None) -> bool:
    if twin is None or replace(block, breakpoint=twin.breakpoint) != twin:
        return True
    shift = abs(layout.index(block.id) - other.index(block.id))
    moved = shift > 1 and len(layout.blocks) == len(other.blocks)
    return moved or layout.rate_of(block) != other.rate_of(twin)


def _block_row(layout: Layout, block: Block, tone: str) -> QWidget:
    name = ElidedLabel(block.name, "strong" if tone else "")
    restyle(name, tone=tone)
    if block.kind is Kind.CONVERSATION:
        facts = f"history · {block.trim}"
    else:
        place = block.role if in_messages(block) or block.kind is not Kind.TOOLS else block.kind
        facts = f"{place} · {'this turn only' if block.this_turn_only else layout.rate_of(block)}"
    top = row(name, label(facts, "small"))
    top.setStretch(0, 1)
    lines = column(top, spacing=2)
    lines.setContentsMargins(10, 6, 10, 6)
    if tone and block.text:
        lines.addWidget(ElidedLabel(" ".join(block.text[:_OPENING].split()), "small"))
    return frame("card" if tone else "sunken", lines)


def _plans(layout: Layout) -> list[str]:
    """What a fix may change outside the blocks."""
    lines = [f"Cache key: {layout.settings.cache_key or 'none'}"]
    for target in layout.targets:
        lines += (
            f"{target.id}: {target.mode or 'usual'} cache mode",
            f"{target.id}: {target.lifetime} automatic lifetime",
            f"{target.id}: {'with' if target.keep_warm else 'no'} keep-warm calls",
            f"{target.id}: {'a' if target.prewarm else 'no'} warming call before each burst",
        )
    return lines
