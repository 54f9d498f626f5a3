"""The figures behind the comparison's charts. Each function is a job of its own."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import StrEnum
from itertools import combinations, pairwise
from typing import NamedTuple

from cachewright.app.analysis.compare import compare, traffic_of
from cachewright.app.analysis.engine import route_of, shared_counter
from cachewright.app.cache.mechanisms import lives_of
from cachewright.app.cache.outcome import Effect, Miss, Outcome
from cachewright.app.catalog.model import Mechanism
from cachewright.app.catalog.registry import load_catalog
from cachewright.app.core.prefix import Lifetime
from cachewright.app.core.progress import report_progress
from cachewright.app.core.target import CacheMode
from cachewright.app.core.wording import duration
from cachewright.app.layout.document import Breakpoint, Layout
from cachewright.app.layout.traffic import LIMITS
from cachewright.app.traffic.bill import Bill, monthly_bill
from cachewright.app.traffic.replay import replay
from cachewright.app.traffic.template import template_of

_VOLUMES = [10 ** (step / 3) for step in range(19)]  # 1 to a million calls a day
_NOISE = 0.01  # two costs closer than this share are not told apart


class Curve(NamedTuple):
    """USD per 1,000 calls at each volume."""

    target_id: str
    label: str
    cached: tuple[float, ...]
    uncached: tuple[float, ...]
    pays_from: float | None  # calls a day; 0 if it always pays, None if not at the top volume


class Flip(NamedTuple):
    calls_per_day: float
    cheaper_below: str  # a label
    cheaper_above: str
    leads: bool  # the cheapest of all changes here
    cost: float  # USD per 1,000 calls


@dataclass(frozen=True, slots=True)
class RateChart:
    volumes: tuple[float, ...]  # calls a day, the layout's own among them
    current: float
    curves: tuple[Curve, ...]  # of the targets that have a cost
    flips: tuple[Flip, ...]


def cost_by_rate(layout: Layout) -> RateChart:
    """The same users, hours and conversations, calling more or less often."""
    traffic, _ = traffic_of(layout)
    current = traffic.calls_per_day
    least = min(traffic.burst, current)
    others = (v for v in _VOLUMES if v >= least and abs(math.log10(v / current)) > 0.05)
    volumes = sorted({current, *others, min(current * 3, LIMITS["calls_per_day"][1])})
    routes = [row.route for row in compare(layout).rows if row.route and row.cost is not None]
    bills: list[list[Bill]] = []
    for done, volume in enumerate(volumes):
        busier = replace(traffic, calls_per_day=volume, measured=())
        bills.append([])
        for route in routes:
            report_progress(done / len(volumes), "Pricing other volumes")
            bills[-1].append(monthly_bill(layout, route, shared_counter(), busier))

    curves = []
    labels = [route.label for route in load_catalog().routes(route.target for route in routes)]
    for route, label, column in zip(routes, labels, zip(*bills, strict=True), strict=True):
        if any(bill.total is None for bill in column):
            continue
        cached = tuple((bill.total or 0) / bill.calls * 1_000 for bill in column)
        plain = tuple((bill.uncached.cost.total or 0) / bill.calls * 1_000 for bill in column)
        pays_from = None
        if cached[-1] < plain[-1] * (1 - _NOISE):
            pays_from = max((at for at, _ in _crossings(volumes, cached, plain)), default=0.0)
        curves.append(Curve(route.target.id, label, cached, plain, pays_from))
    return RateChart(tuple(volumes), current, tuple(curves), tuple(sorted(_flips(volumes, curves))))


def _crossings(
    volumes: list[float], one: tuple[float, ...], other: tuple[float, ...]
) -> Iterator[tuple[float, int]]:
    """Each volume where the cheaper of the two changes, and the next index that shows it."""
    gaps = [a - b for a, b in zip(one, other, strict=True)]
    clear = [at for at, gap in enumerate(gaps) if abs(gap) > _NOISE * other[at]]
    for before, after in pairwise(clear):
        if gaps[before] * gaps[after] < 0:
            at = next(at for at in range(before, after) if gaps[at + 1] * gaps[before] <= 0)
            part = gaps[at] / (gaps[at] - gaps[at + 1])
            yield volumes[at] * (volumes[at + 1] / volumes[at]) ** part, after


def _flips(volumes: list[float], curves: list[Curve]) -> Iterator[Flip]:
    for pair in combinations(curves, 2):
        for volume, after in _crossings(volumes, pair[0].cached, pair[1].cached):
            above, below = sorted(pair, key=lambda curve: curve.cached[after])
            others = (curve for curve in curves if curve not in pair)
            leads = all(
                _cost_at(volumes, other, volume) > _cost_at(volumes, above, volume)
                for other in others
            )
            yield Flip(volume, below.label, above.label, leads, _cost_at(volumes, above, volume))


def _cost_at(volumes: list[float], curve: Curve, volume: float) -> float:
    at = max(at for at, each in enumerate(volumes[:-1]) if each <= volume)
    part = math.log(volume / volumes[at]) / math.log(volumes[at + 1] / volumes[at])
    return curve.cached[at] + (curve.cached[at + 1] - curve.cached[at]) * part


class Event(StrEnum):
    HIT = "Hit"
    WRITE = "Write"
    EXPIRED = "Expired"  # the entry it could have read had run out
    TOO_EARLY = "Too early"  # that entry's first reply had not started
    PLAIN = "Not cached"
    WARMING = "Warming call"


class TimedCall(NamedTuple):
    """Tokens, if a warm prefix hits: `hit_chance` says how likely that is."""

    at: float  # seconds since the first call
    event: Event
    read: int
    written: int
    plain: int
    hit_chance: float


def timeline(layout: Layout, target_id: str, calls: int = 200) -> tuple[TimedCall, ...]:
    """The first calls of the traffic at its full rate, from a cold cache."""
    template = template_of(layout, route_of(layout, target_id), shared_counter())
    timed = []
    for moment, outcome, warming in replay(
        template, traffic_of(layout)[0], layout.assumptions, calls
    ):
        written = outcome.write_long + outcome.write_short + outcome.created
        read = outcome.read - outcome.created
        event = Event.WARMING if warming else _event(outcome, read)
        tokens = read, written, outcome.input_tokens - read - written
        timed.append(TimedCall(moment.at, event, *tokens, outcome.hit_chance))
        if len(timed) >= 10 * calls:  # rare traffic that is kept warm
            break
    return tuple(timed)


def _event(outcome: Outcome, read: int) -> Event:
    if outcome.miss is Miss.EXPIRED:
        return Event.EXPIRED
    if read:
        return Event.HIT
    if outcome.miss is Miss.NOT_READY:
        return Event.TOO_EARLY
    writes = any(point.effect is Effect.WRITTEN for point in outcome.breakpoints)
    return Event.WRITE if writes else Event.PLAIN


class LifetimeCost(NamedTuple):
    label: str  # such as "1 hour", or "No caching"
    seconds: float | None
    cost: float  # USD a month
    hit_rate: float


def rank_lifetimes(layout: Layout, target_id: str) -> tuple[LifetimeCost, ...]:
    """Cheapest first: every breakpoint where it is now, at each lifetime that is on offer."""
    route, traffic = route_of(layout, target_id), replace(traffic_of(layout)[0], measured=())
    marked = {
        block.id
        for block in layout.blocks
        if block.enabled and block.breakpoint and block.breakpoint.lifetime_on(target_id)
    }
    mode: CacheMode | None = route.mode
    if mode is CacheMode.OFF or (mode is CacheMode.EXPLICIT and not marked):
        mode = CacheMode.AUTOMATIC if not marked and CacheMode.AUTOMATIC in route.modes else None
    ranked: dict[float | None, LifetimeCost] = {}
    for lifetime in Lifetime:
        target = replace(route.target, mode=mode, lifetime=lifetime, cache_seconds=None)
        blocks = tuple(
            replace(block, breakpoint=Breakpoint(lifetime) if block.id in marked else None)
            for block in layout.blocks
        )
        tried = load_catalog().route(target)
        bill = monthly_bill(replace(layout, blocks=blocks), tried, shared_counter(), traffic)
        # Before GPT-5.6 a request that does not choose gets the longer retention.
        used = Lifetime.LONG if tried.mechanism is Mechanism.OPENAI_AUTOMATIC else lifetime
        seconds = lives_of(tried, layout.assumptions)[used].seconds
        if bill.total is not None:
            ranked[seconds] = LifetimeCost(duration(seconds), seconds, bill.total, bill.hit_rate)
        if (uncached := bill.uncached.cost.total) is not None:
            ranked[None] = LifetimeCost("No caching", None, uncached, 0.0)
    return tuple(sorted(ranked.values(), key=lambda each: (each.cost, each.seconds or 0)))
