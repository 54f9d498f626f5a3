"""The layout edits that might cure each cause. The engine prices them, and the cheapest wins."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from cachewright.app.advice.findings import Code, Fix
from cachewright.app.advice.likely import likely_variables
from cachewright.app.advice.losses import places_entries
from cachewright.app.advice.moves import (
    can_move,
    isolate_changes,
    relocate,
    role_changes,
    stable_first,
)
from cachewright.app.advice.text_changes import only_drifts
from cachewright.app.cache.anthropic import MOST_MARKERS
from cachewright.app.cache.mechanisms import lives_of
from cachewright.app.catalog.model import Mechanism, Route
from cachewright.app.core.prefix import Lifetime
from cachewright.app.core.target import CacheMode
from cachewright.app.core.wording import duration
from cachewright.app.layout.document import Block, Kind, Layout, Trim
from cachewright.app.layout.edits import (
    in_messages,
    set_breakpoint,
    set_variable,
    unused_name,
    update_block,
    update_target,
)
from cachewright.app.layout.parts import conversation_of
from cachewright.app.layout.variables import Changes, Rate, Variable, escape, fill, mentions

_ISO_TIME = re.compile(r"(\d{4}-\d\d-\d\d)[T ]\d\d:\d\d\S*")
_MOST_TRIED = 6


@dataclass(frozen=True, slots=True)
class Case:
    """A cause in a layout."""

    layout: Layout
    routes: Sequence[Route]  # the targets that it affects; fixes are priced on the first
    block: Block

    @property
    def route(self) -> Route:
        return self.routes[0]

    def lifetime(self, block: Block) -> Lifetime | None:
        return block.breakpoint and block.breakpoint.lifetime_on(self.route.target.id)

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


def candidate_fixes(code: Code, case: Case) -> list[Fix]:
    """Several may share a label: they are variants of one idea."""
    fixes = (fix for fix in _FIXES[code](case) if fix.layout != case.layout)
    return [replace(f, caution=f.caution or role_changes(case.layout, f.layout)) for f in fixes]


def _with_marker(case: Case, fix: Fix, block: Block) -> Iterator[Fix]:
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


def _move_changes(case: Case) -> Iterator[Fix]:
    layout, block = case.layout, case.block
    conversation = conversation_of(layout)
    opening = layout.blocks[: layout.index(conversation.id) if conversation else None]
    tried = {layout}
    for ids, past in (([block.id], False), ([b.id for b in opening], False), ([block.id], True)):
        if (moved := stable_first(layout, ids, past_history=past)) in tried:
            continue
        tried.add(moved)
        fix, pieces = _described_move(layout, moved, ids)
        yield fix
        for piece in pieces[:2]:
            if index := moved.index(piece.id):
                yield from _with_marker(case, fix, moved.blocks[index - 1])
    for name in block.variable_names:
        variable = layout.variable(name)
        days = [found[1] for s in variable.samples if (found := _ISO_TIME.fullmatch(s))]
        if days and len(days) == len(variable.samples):
            daily = Variable(name, Rate(Changes.CLOCK), tuple(dict.fromkeys(days)))
            yield Fix(
                "Send only the date",
                f"Makes {{{{{name}}}}} a date, which changes once a day.",
                set_variable(layout, daily),
                "The model no longer knows the time of day.",
                rewords=True,
            )


def _described_move(before: Layout, after: Layout, ids: list[str]) -> tuple[Fix, list[Block]]:
    order = {block.id: index for index, block in enumerate(before.blocks)}
    pieces, sentences = [], []
    for index, block in enumerate(after.blocks):
        passed = any(order.get(b.id, -1) > order.get(block.id, -1) for b in after.blocks[:index])
        if block.id not in order or (block.id in ids and passed):
            pieces.append(block)
            names = " and ".join(f"{{{{{name}}}}}" for name in block.variable_names)
            what = f"“{block.name}”" if block.id in order else f"the text around {names}"
            sentences.append(f"Moves {what} to after “{after.blocks[index - 1].name}”.")
    into_turn = any(in_messages(b) for b in pieces) and role_changes(before, after)
    label = "Move it into the question" if into_turn else "Move it behind the stable text"
    return Fix(label, " ".join(sentences), after), pieces


def _normalize(case: Case) -> Iterator[Fix]:
    layout = case.layout
    for name in case.block.variable_names:
        variable = layout.variable(name)
        if only_drifts(variable.samples):
            layout = _frozen(layout, variable)
    yield Fix("Always send one spelling", "Replaces the drifting text with its first form.", layout)


def _frozen(layout: Layout, variable: Variable) -> Layout:
    for block in layout.blocks:
        text = block.text
        for mention in reversed(mentions(text) if block.kind is Kind.TEXT else ()):
            if mention.name == variable.name:
                text = text[: mention.start] + escape(variable.samples[0]) + text[mention.end :]
        if text != block.text:
            layout = update_block(layout, block.id, text=text, link=None)
    if any(variable.name in block.variable_names for block in layout.blocks):
        return set_variable(layout, Variable(variable.name, Rate(), variable.samples[:1]))
    return replace(layout, variables=tuple(v for v in layout.variables if v != variable))


def _hold_settings(case: Case) -> Iterator[Fix]:
    settings = case.layout.settings
    if mentions(settings.cache_key or ""):
        key = fill(settings.cache_key or "", lambda _: "").strip(" -_:/.") or "shared"
        yield Fix(
            "Use one cache key",
            f"Sends the cache key “{key}” on every call.",
            replace(case.layout, settings=replace(settings, cache_key=key)),
            "Users who had separate keys then share cache entries.",
        )


def _append_only(case: Case) -> Iterator[Fix]:
    layout = case.layout
    if not (conversation := conversation_of(layout)):
        return
    if conversation.trim is Trim.SLIDING:
        window = conversation.window
        yield Fix(
            "Trim in chunks",
            f"Lets the history grow to {2 * window} turns, then drops its older half at once.",
            update_block(layout, conversation.id, trim=Trim.CHUNKS, window=2 * window),
            f"The model sees up to {2 * window} earlier turns instead of {window}.",
        )
        yield Fix(
            "Keep every turn",
            "Never drops earlier turns.",
            update_block(layout, conversation.id, trim=Trim.APPEND),
            "A long conversation can outgrow the context window.",
        )
    turn = layout.blocks[layout.index(conversation.id) + 1 :]
    if passing := [block for block in turn if block.enabled and block.this_turn_only]:
        kept = layout
        for block in passing:
            kept = update_block(kept, block.id, this_turn_only=False)
        names = " and ".join(f"“{block.name}”" for block in passing)
        yield Fix(
            "Keep it in the history",
            f"Replays {names} in later turns, as it was first sent.",
            kept,
            "The model sees the earlier copies too.",
        )
        last_kept = layout.blocks[layout.index(passing[0].id) - 1]
        yield from _with_marker(case, Fix("Cache the history before it", "", layout), last_kept)


def _pin_early(case: Case) -> Iterator[Fix]:
    layout, block = case.layout, case.block
    conversation = conversation_of(layout)
    if conversation and can_move(layout, block):
        moved = relocate(layout, block.id, layout.index(conversation.id))
        fix = Fix(
            "Put it before the conversation",
            f"Sends “{block.name}” once, ahead of “{conversation.name}”.",
            update_block(moved, block.id, this_turn_only=False),
        )
        yield fix
        yield from _with_marker(case, fix, fix.layout.block(block.id))


def _add_marker(case: Case) -> Iterator[Fix]:
    layout, block = case.layout, case.block
    fix = Fix("Add a breakpoint", "", layout)
    yield from _with_marker(case, fix, block)
    conversation = conversation_of(layout)
    if conversation and layout.index(block.id) >= layout.index(conversation.id):
        yield from _with_marker(case, fix, conversation)
        yield from _with_marker(case, fix, layout.blocks[-1])
    elif not block.pinned and (split := isolate_changes(layout, block.id)[0]) != layout:
        fix = Fix(
            "Split it and add a breakpoint",
            f"Moves what changes in “{block.name}” to its end.",
            split,
        )
        yield from _with_marker(case, fix, block)


def _move_marker_on(case: Case) -> Iterator[Fix]:
    layout, block = case.layout, case.block
    if lifetime := case.lifetime(block):
        unmarked = case.mark(layout, block, None)
        following = [b for b in layout.blocks[layout.index(block.id) + 1 :] if b.enabled]
        for later in [b for b in following if not case.lifetime(b)][:_MOST_TRIED]:
            moved = case.mark(unmarked, later, lifetime)
            yield Fix("Move the breakpoint", f"Moves it to after “{later.name}”.", moved)
    if case.route.mechanism is Mechanism.GEMINI_EXPLICIT:
        implicit = case.retarget(layout, mode=CacheMode.AUTOMATIC)
        yield Fix("Use implicit caching", "Sends the prompt without a cache object.", implicit)


def _remove_marker(case: Case) -> Iterator[Fix]:
    layout, block = case.layout, case.block
    if case.lifetime(block):
        layout = case.mark(layout, block, None)
        yield Fix("Remove the breakpoint", f"Stops caching at “{block.name}”.", layout)
    if case.route.mode is CacheMode.AUTOMATIC:
        explicit = case.retarget(layout, mode=CacheMode.EXPLICIT)
        yield Fix("Turn off the automatic breakpoint", "Sets the cache mode to explicit.", explicit)


def _outlast_gaps(case: Case) -> Iterator[Fix]:
    layout, lives = case.layout, lives_of(case.route)
    if lives[Lifetime.LONG] != lives[Lifetime.SHORT]:
        life, longer = duration(lives[Lifetime.LONG].seconds), layout
        for block in case.marked():
            longer = case.mark(longer, block, Lifetime.LONG)
            yield Fix(
                f"Cache for {life}", f"Keeps everything up to “{block.name}” for {life}.", longer
            )
        if case.route.mode is CacheMode.AUTOMATIC:
            longer = case.retarget(longer, lifetime=Lifetime.LONG)
            yield Fix(f"Cache for {life}", f"Keeps the whole prompt for {life}.", longer)
    yield Fix(
        "Keep it warm",
        "Plans for a small call that refreshes the cache just before it would expire.",
        case.retarget(layout, keep_warm=True),
        "Your application has to send those calls.",
    )
    off = case.retarget(layout, mode=CacheMode.OFF)
    yield Fix("Turn caching off", "Stops paying for writes that expire unread.", off)


def _warm_first(case: Case) -> Iterator[Fix]:
    yield Fix(
        "Warm once, then fan out",
        "Plans for one call that writes the cache ahead of each burst.",
        case.retarget(case.layout, prewarm=True),
        "Your application has to send that call and wait for it.",
    )


def _drop_markers(case: Case) -> Iterator[Fix]:
    marked = case.marked()
    excess = max(len(marked) + (case.route.mode is CacheMode.AUTOMATIC) - MOST_MARKERS, 1)
    for first in range(len(marked) - excess + 1):
        layout, dropped = case.layout, marked[first : first + excess]
        for block in dropped:
            layout = case.mark(layout, block, None)
        names = ", ".join(f"“{block.name}”" for block in dropped)
        yield Fix("Drop the least useful", f"Leaves no breakpoint after {names}.", layout)


def _order_lifetimes(case: Case) -> Iterator[Fix]:
    marked = case.marked()
    automatic = case.route.mode is CacheMode.AUTOMATIC
    long = [i for i, block in enumerate(marked) if case.lifetime(block) is Lifetime.LONG]
    end = len(marked) if automatic and case.route.target.lifetime is Lifetime.LONG else 0
    for lifetime, blocks in (
        (Lifetime.LONG, marked[: max([end, *long])]),
        (Lifetime.SHORT, marked),
    ):
        layout = case.layout
        for block in blocks:
            layout = case.mark(layout, block, lifetime)
        if lifetime is Lifetime.LONG:
            yield Fix("Lengthen the earlier ones", "Makes every earlier breakpoint long.", layout)
        else:
            layout = case.retarget(layout, lifetime=lifetime)
            yield Fix("Make them all short", "Gives every breakpoint the short lifetime.", layout)


def _move_marker_back(case: Case) -> Iterator[Fix]:
    layout, block = case.layout, case.block
    unmarked = case.mark(layout, block, None)
    earlier = [b for b in layout.blocks[: layout.index(block.id)] if b.enabled]
    for other in earlier[::-1][:_MOST_TRIED]:
        moved = case.mark(unmarked, other, case.lifetime(other) or case.lifetime(block))
        yield Fix("Move the breakpoint", f"Moves it to after “{other.name}”.", moved)
    yield Fix("Remove the breakpoint", f"Leaves “{block.name}” unmarked.", unmarked)


def _into_cache_object(case: Case) -> Iterator[Fix]:
    opening = [b for b in case.layout.blocks if b.enabled and not in_messages(b)]
    if opening:
        fix = Fix("Move them into the cache", "", case.layout)
        yield from _with_marker(case, fix, opening[-1])


def as_variables(layout: Layout, block: Block) -> tuple[Fix, tuple[int, int]] | None:
    """Turns the first likely time or id in a block into a variable, and says where it is."""
    likely = next(likely_variables(block.text), None)
    if not likely:
        return None
    taken = {v.name for v in layout.variables} | {
        n for b in layout.blocks for n in b.variable_names
    }
    name = unused_name(likely.name, taken, "_")
    text = f"{block.text[: likely.start]}{{{{{name}}}}}{block.text[likely.end :]}"
    variable = Variable(name, likely.rate, (block.text[likely.start : likely.end],), guessed=True)
    fix = Fix(
        "Make it a variable",
        f"Replaces it with {{{{{name}}}}} ({likely.rate}), so that its cost can be worked out.",
        set_variable(update_block(layout, block.id, text=text, link=None), variable),
    )
    return fix, (likely.start, likely.end)


_FIXES: dict[Code, Callable[[Case], Iterator[Fix]]] = {
    Code.VARIABLE_IN_PREFIX: _move_changes,
    Code.TOOL_ORDER: _normalize,
    Code.KEY_ORDER: _normalize,
    Code.WHITESPACE_DRIFT: _normalize,
    Code.HISTORY_REWRITTEN: _append_only,
    Code.CONTENT_MOVED: _pin_early,
    Code.SETTINGS_CHANGED: _hold_settings,
    Code.LOOKBACK_EXCEEDED: _add_marker,
    Code.BELOW_MINIMUM: _move_marker_on,
    Code.NO_BREAKPOINT: _add_marker,
    Code.WRITE_NEVER_READ: _remove_marker,
    Code.EXPIRES_BETWEEN_CALLS: _outlast_gaps,
    Code.COLD_FAN_OUT: _warm_first,
    Code.TOO_MANY_BREAKPOINTS: _drop_markers,
    Code.TTL_ORDER: _order_lifetimes,
    Code.UNMARKABLE_BLOCK: _move_marker_back,
    Code.CACHE_CONFLICT: _into_cache_object,
}
