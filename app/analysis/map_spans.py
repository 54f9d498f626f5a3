"""What happens to each stretch of a call and at each breakpoint, and why, in plain words."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache

from cachewright.app.analysis.map_changes import Stretch
from cachewright.app.analysis.map_rows import Flag, Row, Span, State, View
from cachewright.app.cache.mechanisms import lives_of, minimum_of
from cachewright.app.cache.outcome import Effect, Miss, Outcome, PlacedBreakpoint
from cachewright.app.catalog.model import Mechanism, Route
from cachewright.app.core.prefix import Prefix
from cachewright.app.core.target import CacheMode
from cachewright.app.core.wording import duration, percent
from cachewright.app.layout.document import Layout
from cachewright.app.wire.draft import IdleBreakpoint

_MARKER_MECHANISMS = (Mechanism.ANTHROPIC, Mechanism.OPENAI_BREAKPOINTS, Mechanism.GEMINI_EXPLICIT)
_EFFECTS = {
    Effect.READ: "This call reads its cache entry.",
    Effect.WRITTEN: "This call writes a cache entry here.",
    Effect.BELOW_MINIMUM: "It does nothing here: the prefix is too short to cache.",
    Effect.IGNORED: "It does nothing here: this call is cached at other breakpoints.",
}
_MISSES = {
    Miss.EXPIRED: "its cache entry has expired",
    Miss.NOT_READY: "its cache entry is not readable yet",
    Miss.OUT_OF_REACH: "its cache entry lies further back than the provider looks",
}


@dataclass(frozen=True, slots=True)
class Call:
    route: Route
    view: View
    prefix: Prefix
    outcome: Outcome
    row: Row  # with its counts and minimum
    changed_setting: str | None  # one that is part of the cache key


def spans_of(call: Call, stretches: Sequence[Stretch]) -> Iterator[Span]:
    outcome = call.outcome
    written_to = outcome.read + outcome.write_long + outcome.write_short
    read_to = outcome.read - outcome.created  # a new cache object is paid for as a write
    limits = (State.READ, read_to), (State.WRITTEN, written_to), (State.PLAIN, call.row.tokens)
    caching = _could_cache(call)
    blame = call.changed_setting and f"the setting “{call.changed_setting}” changes between calls"
    ahead = next((stretch.change for stretch in stretches if stretch.change), None)

    @cache
    def fate(state: State, change: str | None, blame: str | None) -> tuple[State, bool, str]:
        if caching and blame and not change and state is not State.READ:
            billed = "written again" if state is State.WRITTEN else "paid for in full"
            why = f"This is unchanged, but ahead of it {blame}, so it is {billed} and never read."
            if state is State.PLAIN and _after_last_breakpoint(call):
                why += " To be cached, it also needs a breakpoint after it."
            return state, True, why
        return state, False, _why(call, state, change, ahead)

    done = 0
    for block, tokens, change in stretches:
        end = done + tokens
        for state, limit in limits:
            if done < limit and done < end:
                size = min(end, limit) - done
                yield Span(block, size, *fate(state, change, block and blame))
                done += size
        blame = blame or change
    if done < call.row.tokens:
        why = "The provider adds these tokens to open the reply. They are never cached."
        yield Span(None, call.row.tokens - done, State.PLAIN, False, why)


def _could_cache(call: Call) -> bool:
    """Text is only stranded where, with nothing changing ahead of it, it might be read."""
    route = call.route
    if call.outcome.refusal or call.row.tokens < minimum_of(route):
        return False
    if route.mode is CacheMode.OFF:
        return bool(call.outcome.breakpoints)
    return route.mechanism in _MARKER_MECHANISMS or route.model.automatic_caching


def _after_last_breakpoint(call: Call) -> bool:
    points = call.outcome.breakpoints
    too_short = points and points[-1].effect is Effect.BELOW_MINIMUM
    return call.route.mechanism in _MARKER_MECHANISMS and not too_short


def _why(call: Call, state: State, change: str | None, ahead: str | None) -> str:
    if state is State.READ:
        why = "The prompt is the same as before up to here, and a cache entry covers it."
        if (chance := call.outcome.hit_chance) < 1:
            why += f" A hit is not guaranteed: the cost assumes {percent(chance)} of calls hit."
        return why
    if state is State.PLAIN:
        return _why_plain(call, change)
    if call.outcome.created:
        return "A cache object is created for this before the call, and is billed by the hour."
    if call.view is View.FIRST:
        return "The cache is empty on a first call, so this is written for later calls to read."
    if change:
        return f"{change}, and a breakpoint follows, so this is written."
    if call.outcome.miss:
        return f"This is unchanged, but {_MISSES[call.outcome.miss]}, so it is written again."
    if ahead:
        return (
            f"This is unchanged, but no working breakpoint falls between it and the place where "
            f"{ahead}, so it is written again."
        )
    return "This is unchanged, but the earlier call left no cache entry that ends here."


def _why_plain(call: Call, change: str | None) -> str:
    route, outcome, row = call.route, call.outcome, call.row
    if outcome.refusal:
        return outcome.refusal.message
    if route.mode is CacheMode.OFF and not outcome.breakpoints:
        return "Caching is switched off for this target."
    if change:
        return f"{change}, so this is billed as plain input."
    if outcome.miss:
        return f"This is unchanged, but {_MISSES[outcome.miss]}."
    if _after_last_breakpoint(call):
        if outcome.breakpoints:
            return "This comes after the last breakpoint, so it is never cached."
        return "Nothing is cached without a breakpoint. Add one after the last stable block."
    if route.mechanism in _MARKER_MECHANISMS:
        last = outcome.breakpoints[-1]
        return f"Nothing is cached: the last breakpoint is {_shortfall(row, last.tokens)}."
    if not route.model.automatic_caching:
        return "This model does not cache prompts by itself."
    if row.minimum and row.tokens < row.minimum:
        return f"Nothing is cached: the whole prompt is {_shortfall(row, row.tokens)}."
    if call.view is View.FIRST:
        return "The cache is empty on a first call. The provider stores it at no extra charge."
    if outcome.read:
        return "This is unchanged, but the provider's cache entry ends before it."
    return "This is unchanged, but the unchanged start is too short for the provider to reuse."


def _shortfall(row: Row, tokens: int) -> str:
    return f"at {row.count(tokens)} tokens, {row.against_minimum(tokens)}"


def flags_of(call: Call, layout: Layout, idle: Sequence[IdleBreakpoint]) -> list[Flag]:
    """The breakpoints that the provider sees, and those of the layout that never reach it."""
    lives = lives_of(call.route, layout.assumptions)
    flags = [
        _flag(call, point, duration(lives[point.lifetime].seconds))
        for point in call.outcome.breakpoints
    ]
    ends, done = {}, 0
    for segment in call.prefix.segments:
        ends[segment.block] = done = done + segment.tokens
    reasons, end = dict(idle), 0
    for block in layout.blocks:
        end = ends.get(block.id, end)
        if reason := reasons.get(block.id):
            why = f"It does nothing here. {reason}"
            flags.append(Flag(block.id, end, "not sent", False, False, False, why))
    return sorted(flags, key=lambda flag: flag.tokens)


def _flag(call: Call, point: PlacedBreakpoint, lifetime: str) -> Flag:
    block = call.prefix.segments[point.segment].block
    works = point.effect in (Effect.READ, Effect.WRITTEN)
    counts = point.effect is not Effect.IGNORED
    return Flag(
        block, point.tokens, lifetime, point.automatic, works, counts, _EFFECTS[point.effect]
    )
