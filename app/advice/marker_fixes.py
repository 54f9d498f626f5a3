"""Fixes that change breakpoints, lifetimes and cache modes, and leave the blocks in order."""

from collections.abc import Iterator

from cachewright.app.advice.case import Case, with_marker
from cachewright.app.advice.findings import Fix
from cachewright.app.advice.moves import (
    isolate_changes,
)
from cachewright.app.cache.anthropic import MOST_MARKERS
from cachewright.app.cache.mechanisms import lives_of
from cachewright.app.catalog.model import Mechanism
from cachewright.app.core.prefix import Lifetime
from cachewright.app.core.target import CacheMode
from cachewright.app.core.wording import duration
from cachewright.app.layout.document import Kind, Role
from cachewright.app.layout.edits import (
    add_block,
    in_messages,
    new_block,
    update_block,
)
from cachewright.app.layout.parts import conversation_of

_MOST_TRIED = 6
_PADDING = "\n\nThe rest of this paragraph is padding and means nothing:"
_PADDING_MARGIN = 1.05  # for the error in the count


def add_marker(case: Case) -> Iterator[Fix]:
    layout, block = case.layout, case.block
    fix = Fix("Add a breakpoint", "", layout)
    yield from with_marker(case, fix, block)
    conversation = conversation_of(layout)
    if conversation and layout.index(block.id) >= layout.index(conversation.id):
        yield from with_marker(case, fix, conversation)
        yield from with_marker(case, fix, layout.blocks[-1])
    elif not block.pinned and (split := isolate_changes(layout, block.id)[0]) != layout:
        fix = Fix(
            "Split it and add a breakpoint",
            f"Moves what changes in “{block.name}” to its end.",
            split,
        )
        yield from with_marker(case, fix, block)


def move_marker_on(case: Case) -> Iterator[Fix]:
    layout, block = case.layout, case.block
    if lifetime := case.lifetime(block):
        unmarked = case.mark(layout, block, None)
        following = [b for b in layout.blocks[layout.index(block.id) + 1 :] if b.enabled]
        for later in [b for b in following if not case.lifetime(b)][:_MOST_TRIED]:
            moved = case.mark(unmarked, later, lifetime)
            yield Fix("Move the breakpoint", f"Moves it to after “{later.name}”.", moved)
    if case.missing and case.route.target.id == layout.targets[0].id:
        yield _padded(case)
    if case.route.mechanism is Mechanism.GEMINI_EXPLICIT:
        implicit = case.retarget(layout, mode=CacheMode.AUTOMATIC)
        yield Fix("Use implicit caching", "Sends the prompt without a cache object.", implicit)


def _padded(case: Case) -> Fix:
    layout, block = case.layout, case.block
    text = _PADDING + " x" * round(case.missing * _PADDING_MARGIN)
    role = Role.USER if in_messages(block) else Role.SYSTEM
    padding = new_block(
        layout, Kind.TEXT, "Padding", role=role, text=text, breakpoint=block.breakpoint
    )
    layout = update_block(layout, block.id, breakpoint=None)
    return Fix(
        "Pad to the minimum",
        f"Adds about {case.missing:,} tokens of padding after “{block.name}”.",
        add_block(layout, padding, layout.index(block.id) + 1),
        "Padding can change answers: replace it with useful examples or reference text.",
        rewords=True,
    )


def remove_marker(case: Case) -> Iterator[Fix]:
    layout, block = case.layout, case.block
    if case.lifetime(block):
        layout = case.mark(layout, block, None)
        yield Fix("Remove the breakpoint", f"Stops caching at “{block.name}”.", layout)
    if case.route.mode is CacheMode.AUTOMATIC:
        explicit = case.retarget(layout, mode=CacheMode.EXPLICIT)
        yield Fix("Turn off the automatic breakpoint", "Sets the cache mode to explicit.", explicit)


def outlast_gaps(case: Case) -> Iterator[Fix]:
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


def warm_first(case: Case) -> Iterator[Fix]:
    yield Fix(
        "Warm once, then fan out",
        "Plans for one call that writes the cache ahead of each burst.",
        case.retarget(case.layout, prewarm=True),
        "Your application has to send that call and wait for it.",
    )


def drop_markers(case: Case) -> Iterator[Fix]:
    marked = case.marked()
    excess = max(len(marked) + (case.route.mode is CacheMode.AUTOMATIC) - MOST_MARKERS, 1)
    for first in range(len(marked) - excess + 1):
        layout, dropped = case.layout, marked[first : first + excess]
        for block in dropped:
            layout = case.mark(layout, block, None)
        names = ", ".join(f"“{block.name}”" for block in dropped)
        yield Fix("Drop the least useful", f"Leaves no breakpoint after {names}.", layout)


def order_lifetimes(case: Case) -> Iterator[Fix]:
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


def move_marker_back(case: Case) -> Iterator[Fix]:
    layout, block = case.layout, case.block
    unmarked = case.mark(layout, block, None)
    earlier = [b for b in layout.blocks[: layout.index(block.id)] if b.enabled]
    for other in earlier[::-1][:_MOST_TRIED]:
        moved = case.mark(unmarked, other, case.lifetime(other) or case.lifetime(block))
        yield Fix("Move the breakpoint", f"Moves it to after “{other.name}”.", moved)
    yield Fix("Remove the breakpoint", f"Leaves “{block.name}” unmarked.", unmarked)


def into_cache_object(case: Case) -> Iterator[Fix]:
    opening = [b for b in case.layout.blocks if b.enabled and not in_messages(b)]
    if opening:
        caution = "This describes a new cache object, so add what the old one held as blocks."
        fix = Fix("Move them into the cache", "", case.layout, caution)
        yield from with_marker(case, fix, opening[-1])
