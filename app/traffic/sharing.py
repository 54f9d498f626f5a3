"""Which calls share which start of a prompt, and so can warm it for each other."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from cachewright.app.cache.entries import Life
from cachewright.app.cache.mechanisms import open_cache
from cachewright.app.cache.outcome import Effect, Outcome, PlacedBreakpoint
from cachewright.app.catalog.model import Mechanism
from cachewright.app.core.assumptions import Assumptions
from cachewright.app.core.prefix import Lifetime, Prefix, Section
from cachewright.app.layout.values import Moment
from cachewright.app.layout.variables import Changes, Rate
from cachewright.app.traffic.shapes import CACHE_KEY, Shape
from cachewright.app.traffic.template import Template

KEEP_WARM_AT = 0.9  # of the time that a read keeps an entry alive


class Level(NamedTuple):
    """An entry that calls share when they agree on the first `depth` shared rates."""

    depth: int
    life: Life
    openers_only: bool  # only a conversation's opening calls write it


class Sharing(NamedTuple):
    rates: tuple[Rate, ...]  # what changes, in order, before anything is one conversation's own
    levels: tuple[Level, ...]
    own: tuple[Life, ...]  # the lives of entries that only the same conversation reads
    clocks: tuple[int, ...]  # in seconds, slowest first


def sharing_of(template: Template, assumptions: Assumptions, *, has_turns: bool) -> Sharing:
    lives = template.lives(assumptions)
    first = template.shape(0)
    rates, _ = _shared_rates(first)
    opening = _entries(template, 0, assumptions)
    later = _entries(template, 1, assumptions) if has_turns else opening
    levels = {
        Level(depth, lives[lifetime], (depth, lifetime, size) not in later)
        for depth, lifetime, size in opening | later
        if depth is not None
    }
    own = {lives[lifetime] for depth, lifetime, _ in opening | later if depth is None}
    if has_turns and template.route.mechanism is not Mechanism.GEMINI_EXPLICIT:
        own |= {lives[lifetime] for lifetime in _lifetimes(template.shape(1).prefix)}
    clocks = {slot.rate.seconds for slot in first.slots if slot.rate.changes is Changes.CLOCK}
    return Sharing(
        tuple(rates.values()),
        tuple(sorted(levels, key=lambda level: (-level.depth, level.life, not level.openers_only))),
        tuple(sorted(own)) if has_turns else (),
        tuple(sorted(clocks, reverse=True)),
    )


def _lifetimes(prefix: Prefix) -> set[Lifetime]:
    """Also of markers that are under the minimum until the history has grown."""
    return {each for each in (prefix.automatic, *(s.marker for s in prefix.segments)) if each}


def _shared_rates(shape: Shape) -> tuple[dict[tuple[int, int], Rate], int]:
    """By segment and order, and then the first segment that is one conversation's own."""
    rates: dict[tuple[int, int], Rate] = {}
    fastest_clock, choices = math.inf, 1
    for segment, rate, _ in shape.slots:
        if rate.changes in (Changes.CONVERSATION, Changes.REQUEST):
            return {at: rate for at, rate in rates.items() if at[0] < segment}, segment
        if rate.changes is Changes.CLOCK:
            if rate.seconds >= fastest_clock:
                continue
            fastest_clock = rate.seconds
        elif rate.changes is Changes.ONE_OF:
            if choices % rate.count == 0:
                continue
            choices = math.lcm(choices, rate.count)
        rates[segment, len(rates)] = rate
    return rates, len(shape.prefix.segments)


def _depth(shape: Shape, segment: int) -> int | None:
    rates, private = _shared_rates(shape)
    return sum(at <= segment for at, _ in rates) if segment < private else None


def cold_call(template: Template, turn: int, assumptions: Assumptions) -> Outcome:
    return open_cache(template.route, assumptions).call(template.shape(turn).prefix, 0)


def _written(template: Template, turn: int, assumptions: Assumptions) -> list[PlacedBreakpoint]:
    placed = cold_call(template, turn, assumptions).breakpoints
    return [point for point in placed if point.effect is Effect.WRITTEN]


def _entries(
    template: Template, turn: int, assumptions: Assumptions
) -> set[tuple[int | None, Lifetime, int]]:
    """What a cold call leaves behind: each entry's depth (None: private), lifetime and end."""
    shape, mechanism = template.shape(turn), template.route.mechanism
    written = _written(template, turn, assumptions)
    points = [(point.segment, point.lifetime) for point in written]
    if mechanism is Mechanism.OPENAI_BREAKPOINTS:
        if written and shape.prefix.automatic:  # what is read at best, with no marker
            opening = sum(s.section is not Section.MESSAGES for s in shape.prefix.segments)
            points += [(opening - 1, Lifetime.SHORT)] if opening else []
        long_end = max((at for at, lifetime in points if lifetime is Lifetime.LONG), default=-1)
        points = [(at, Lifetime.LONG if at <= long_end else Lifetime.SHORT) for at, _ in points]
    elif not mechanism.takes_markers and mechanism is not Mechanism.GEMINI_EXPLICIT:
        # Any start can be read.
        rates, private = _shared_rates(shape)
        ends = [at - 1 for at in (*(at for at, _ in rates), private) if at]
        points = [(at, shape.prefix.automatic or Lifetime.SHORT) for at in ends]
        if private < len(shape.prefix.segments):
            points.append((private, shape.prefix.automatic or Lifetime.SHORT))
    return {(_depth(shape, at), lifetime, at) for at, lifetime in points}


def stranger(sharing: Sharing, depth: int, number: int, turn: int) -> Moment:
    """Another conversation's call that shares just so many rates with `Moment(draw=0)`."""
    moment = Moment(conversation=number, turn=turn, earlier=(0.0,) * turn, draw=0)
    if depth >= len(sharing.rates):
        return moment
    rate = sharing.rates[depth]
    if rate.changes is Changes.CLOCK:
        return moment._replace(at=rate.seconds, earlier=(rate.seconds,) * turn)
    if rate.changes is Changes.USER:
        return moment._replace(user=1)
    shared = (r.count for r in sharing.rates[:depth] if r.changes is Changes.ONE_OF)
    return moment._replace(draw=math.lcm(*shared))


def key_rates(template: Template) -> list[Rate]:
    """Those of the variables in the cache key, where the route has one."""
    prefix, slots = template.shape(0)
    keyed = prefix.segments[:1] == (CACHE_KEY,)
    return [slot.rate for slot in slots if keyed and slot.segment == 0]


def warming_end(
    template: Template, assumptions: Assumptions, *, shared_by_all: bool
) -> PlacedBreakpoint | None:
    """The last breakpoint that a keep-warm call (shared by all) or a pre-warm call can reach."""
    if not template.route.mechanism.takes_markers:
        return None
    shape = template.shape(0)
    reached = [
        point
        for point in _written(template, 0, assumptions)
        if (depth := _depth(shape, point.segment)) is not None and not (shared_by_all and depth)
    ]
    return reached[-1] if reached else None


def prewarming(template: Template, assumptions: Assumptions) -> Callable[[Moment], Prefix] | None:
    """The call to send ahead of the burst that starts at a moment, if the target sends one."""
    mechanism = template.route.mechanism
    if not template.route.target.prewarm or mechanism is Mechanism.GEMINI_EXPLICIT:
        return None
    if not mechanism.takes_markers:  # nothing can be marked, so it is one more ordinary call
        return lambda at: template.prefix(at._replace(conversation=-1 - at.conversation))
    end = warming_end(template, assumptions, shared_by_all=False)
    return (lambda at: warming_call(template.prefix(at), end)) if end else None


def warming_call(prefix: Prefix, end: PlacedBreakpoint) -> Prefix:
    """The prompt as far as that breakpoint, with no reply."""
    last = prefix.segments[end.segment]._replace(marker=end.lifetime)
    segments = (*prefix.segments[: end.segment], last)
    return replace(prefix, segments=segments, automatic=None)
