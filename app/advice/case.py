"""A cause as it stands in a layout, and the edits that several fixes share."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from cachewright.app.advice.findings import Fix
from cachewright.app.advice.losses import places_entries
from cachewright.app.catalog.model import Route
from cachewright.app.core.prefix import Lifetime
from cachewright.app.core.target import CacheMode
from cachewright.app.layout.document import Block, Layout
from cachewright.app.layout.edits import (
    set_breakpoint,
    update_target,
)


@dataclass(frozen=True, slots=True)
class Case:
    """A cause in a layout."""

    layout: Layout
    routes: Sequence[Route]  # the targets that it affects; fixes are priced on the first
    block: Block
    missing: int = 0  # tokens that a prefix is short of the minimum, where that costs money

    @property
    def route(self) -> Route:
        return self.routes[0]

    def lifetime(self, block: Block) -> Lifetime | None:
        return block.breakpoint.lifetime_on(self.route.target.id) if block.breakpoint else None

    def marked(self) -> list[Block]:
        return [block for block in self.layout.blocks if block.enabled and self.lifetime(block)]

    def mark(self, layout: Layout, block: Block, lifetime: Lifetime | None) -> Layout:
        """For all targets if the primary one needs it, or else only for those that do."""
        if self.route.target.id == layout.targets[0].id:
            return set_breakpoint(layout, block.id, lifetime)
        for route in self.routes:
            layout = set_breakpoint(layout, block.id, lifetime, route.target.id)
        return layout

    def retarget(self, layout: Layout, **fields: Any) -> Layout:
        for route in self.routes:
            if fields.get("mode", route.mode) in route.modes:
                layout = update_target(layout, route.target.id, replace(route.target, **fields))
        return layout


def with_marker(case: Case, fix: Fix, block: Block) -> Iterator[Fix]:
    """The fix with a breakpoint after this block, and with that as the only kind of breakpoint."""
    if not places_entries(case.route):
        return
    layout, said = fix.layout, fix.description
    if not case.lifetime(block):
        later = layout.blocks[layout.index(block.id) :]
        long = any(case.lifetime(b) is Lifetime.LONG for b in later)
        layout = case.mark(layout, block, Lifetime.LONG if long else Lifetime.SHORT)
        said = f"{said} Puts a breakpoint after “{block.name}”.".lstrip()
    if case.route.mode is not CacheMode.OFF:
        yield replace(fix, description=said, layout=layout)
    if case.route.mode is not CacheMode.EXPLICIT:
        explicit = case.retarget(layout, mode=CacheMode.EXPLICIT)
        yield replace(fix, description=f"{said} Sets the cache mode to explicit.", layout=explicit)
