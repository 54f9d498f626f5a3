"""The layout edits that might cure each cause. The engine prices them, and the cheapest wins."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace

from cachewright.app.advice import marker_fixes
from cachewright.app.advice.case import Case, with_marker
from cachewright.app.advice.findings import Code, Fix
from cachewright.app.advice.likely import likely_variables
from cachewright.app.advice.moves import (
    can_move,
    next_pin,
    relocate,
    role_changes,
    stable_first,
)
from cachewright.app.advice.text_changes import drift_of
from cachewright.app.layout.document import Block, Kind, Layout, Trim
from cachewright.app.layout.edits import (
    in_messages,
    set_variable,
    unused_name,
    update_block,
)
from cachewright.app.layout.parts import conversation_of
from cachewright.app.layout.variables import Changes, Rate, Variable, escape, fill, mentions

_ISO_TIME = re.compile(r"(\d{4}-\d\d-\d\d)[T ]\d\d:\d\d\S*")


def candidate_fixes(code: Code, case: Case) -> list[Fix]:
    """Several may share a label: they are variants of one idea."""
    fixes = (fix for fix in _FIXES[code](case) if fix.layout != case.layout)
    return [replace(f, caution=f.caution or role_changes(case.layout, f.layout)) for f in fixes]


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
                yield from with_marker(case, fix, moved.blocks[index - 1])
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
    label = "Move it into the question" if into_turn else "Move it further down"
    return Fix(label, " ".join(sentences), after), pieces


def _normalize(case: Case) -> Iterator[Fix]:
    layout = case.layout
    for name in case.block.variable_names:
        variable = layout.variable(name)
        if drift_of(variable.samples):
            layout = _frozen(layout, variable)
    yield Fix("Always send one spelling", "Keeps the spelling of the first sample.", layout)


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
        yield from with_marker(case, Fix("Cache the history before it", "", layout), last_kept)


def _pin_early(case: Case) -> Iterator[Fix]:
    layout, block = case.layout, case.block
    conversation = conversation_of(layout)
    if conversation and can_move(layout, block):
        if next_pin(layout, layout.index(conversation.id) - 1) < layout.index(block.id):
            return
        moved = relocate(layout, block.id, layout.index(conversation.id))
        fix = Fix(
            "Put it before the conversation",
            f"Sends “{block.name}” once, ahead of “{conversation.name}”.",
            update_block(moved, block.id, this_turn_only=False),
        )
        yield fix
        yield from with_marker(case, fix, fix.layout.block(block.id))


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
    Code.LOOKBACK_EXCEEDED: marker_fixes.add_marker,
    Code.BELOW_MINIMUM: marker_fixes.move_marker_on,
    Code.NO_BREAKPOINT: marker_fixes.add_marker,
    Code.WRITE_NEVER_READ: marker_fixes.remove_marker,
    Code.EXPIRES_BETWEEN_CALLS: marker_fixes.outlast_gaps,
    Code.COLD_FAN_OUT: marker_fixes.warm_first,
    Code.TOO_MANY_BREAKPOINTS: marker_fixes.drop_markers,
    Code.TTL_ORDER: marker_fixes.order_lifetimes,
    Code.UNMARKABLE_BLOCK: marker_fixes.move_marker_back,
    Code.CACHE_CONFLICT: marker_fixes.into_cache_object,
}
