"""How often a call finds each start of its prompt warm.

Whole workspaces, tenants or users are sampled at their true rate over at least a week. A start
shared by more calls than the sample can hold is busy: it is as warm as at full volume, so it is
cold only when the day opens, its clock ticks or its fixed life ends.
"""

import math
from collections import defaultdict
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cachewright.app.cache.entries import Life
from cachewright.app.layout.traffic import DAY, Traffic
from cachewright.app.layout.variables import Changes, Rate
from cachewright.app.traffic.sharing import Level, Sharing
from cachewright.app.traffic.stream import (
    Floats,
    Ints,
    Stream,
    open_seconds,
    period,
    replays_starts,
    sample,
)

Flags = NDArray[np.bool_]

SAMPLE_ROWS = 50_000
BUSY_ROWS = 100_000  # a week, on one entry
BUSY_RECORDED_ROWS = 250_000  # a recording may be far less even than a model
_WARM_UP = 2 * DAY
_MIXER = 0x2545F4914F6CDD1D
_EDGE = 5e-4  # a call that comes exactly as an entry ends is too late, whatever the rounding


class Situation(NamedTuple):
    """All that a cache can tell about what came before a call."""

    turn: int
    warm: int  # a bit for each of the sharing's levels
    own: int  # the shortest of its own lives that the turn before is within, from 1; or 0
    ticked: int  # the slowest of its clocks that has ticked since that turn, from 1; or 0


class _Sample(NamedTuple):
    stream: Stream
    rows: Ints  # in time order, after those that are played again first to warm the cache
    at: Floats
    counted: int  # the first row after those
    digits: tuple[Ints, ...]  # by conversation: its workspace, then its value of each rate
    busy_depths: int  # so many of the first depths are busy


def choices(traffic: Traffic, rates: tuple[Rate, ...]) -> tuple[int, ...]:
    """The workspaces, and then how many values each rate adds to those before it."""
    counts, drawn = [min(traffic.workspaces, traffic.users)], 1
    for rate in rates:
        if rate.changes is Changes.ONE_OF:
            counts.append(math.lcm(drawn, rate.count) // drawn)
            drawn *= counts[-1]
        else:
            counts.append(round(traffic.users / counts[0]) if rate.changes is Changes.USER else 1)
    return tuple(counts)


@lru_cache(maxsize=6)
def _sample(traffic: Traffic, counts: tuple[int, ...], latency: float) -> _Sample:
    seconds, rows = period(traffic)
    most = BUSY_RECORDED_ROWS if replays_starts(traffic) else BUSY_ROWS
    keys = [math.prod(counts[: depth + 1]) for depth in range(len(counts))]
    busy = sum(rows / count > most for count in keys)
    share, kept = min(SAMPLE_ROWS / rows, 1.0), 1
    if busy < len(keys):
        kept = max(round(keys[busy] * share), 1)
        share = kept / keys[busy]
    periods = min(max(round(SAMPLE_ROWS / rows), 1), math.ceil(20_000 * DAY / seconds))
    stream = sample(traffic, periods, share, latency)

    random = np.random.default_rng(traffic.seed + 1)
    conversations = int(stream.conversation[-1]) + 1
    # Busy depths need no keys, so the first one that is sampled stands for them too.
    sampled = [1 if d < busy else kept if d == busy else n for d, n in enumerate(counts)]
    digits = tuple(random.integers(min(count, 2**62), size=conversations) for count in sampled)
    at = stream.at % (horizon := seconds * periods)
    order = np.argsort(at, kind="stable")
    again = order[np.searchsorted(at[order], horizon - _WARM_UP) :]
    times = np.concatenate([at[again] - horizon, at[order]])
    return _Sample(stream, np.concatenate([again, order]), times, len(again), digits, busy)


@lru_cache(maxsize=12)
def _keyed(
    traffic: Traffic, rates: tuple[Rate, ...], depth: int | None, latency: float
) -> tuple[Ints, Ints]:
    """The sample's order by entry and then time, and the entry's number for each row of that."""
    drawn = _sample(traffic, choices(traffic, rates), latency)
    conversation = drawn.stream.conversation[drawn.rows]
    key = conversation if depth is None else drawn.digits[0][conversation]
    for rate, digits in zip(rates[:depth], drawn.digits[1:], strict=False):
        key = key * _MIXER + digits[conversation]
        if rate.changes is Changes.CLOCK:
            key = key * _MIXER + (drawn.at // rate.seconds).astype(np.int64)
    order = np.argsort(key, kind="stable")
    key = key[order]
    return order, np.cumsum(np.concatenate([[False], key[1:] != key[:-1]]))


@lru_cache(maxsize=128)
def _warm(
    traffic: Traffic,
    rates: tuple[Rate, ...],
    depth: int | None,
    life: Life,
    openers_only: bool,
    latency: float,
) -> Flags:
    """For each counted row, whether that entry is readable. A depth of None is a conversation."""
    drawn = _sample(traffic, choices(traffic, rates), latency)
    order, entry = _keyed(traffic, rates, depth, latency)
    at = drawn.at[order]
    touches = drawn.stream.turn[drawn.rows[order]] <= (1 if openers_only else math.inf)
    touched_at, touched_entry = at[touches], entry[touches]
    writes = _writes(touched_at, touched_entry, life)
    written_at = touched_at[np.maximum.accumulate(np.where(writes, np.arange(len(writes)), 0))]
    last = np.cumsum(touches) - touches - 1
    expires = np.maximum(written_at + life.seconds, touched_at + life.extension)[last]
    wait = latency if life.extension else 0  # a cache object is made before the call is sent
    found = (last >= 0) & (touched_entry[last] == entry)
    warm = np.empty(len(at), dtype=np.bool_)
    warm[order] = found & (at < expires - _EDGE) & (at >= written_at[last] + wait - _EDGE)
    return warm[drawn.counted :]


def _writes(at: Floats, entry: Ints, life: Life) -> Flags:
    """Which of these calls, sorted by entry and then time, find their entry gone."""
    lapsed = np.ones(len(at), dtype=np.bool_)
    lapsed[1:] = (entry[1:] != entry[:-1]) | (np.diff(at) >= life.extension - _EDGE)
    if life.extension >= life.seconds:
        return lapsed
    # A life that reads do not restart: each write fixes which call makes the next.
    candidates = np.flatnonzero(lapsed)
    line = (at + entry * (np.ptp(at) + 2 * life.seconds))[candidates]
    following = np.searchsorted(line, line + life.seconds - _EDGE).tolist()
    chosen, index = [], 0
    while index < len(following):
        chosen.append(index)
        index = max(following[index], index + 1)
    writes = np.zeros(len(at), dtype=np.bool_)
    writes[candidates[chosen]] = True
    return writes


@lru_cache(maxsize=512)
def situations(
    traffic: Traffic, sharing: Sharing, latency: float, *, kept_warm: bool
) -> dict[Situation, float]:
    """The share of all calls that are in each situation."""
    rates, levels = sharing.rates, sharing.levels
    drawn = _sample(traffic, choices(traffic, rates), latency)
    rows = drawn.rows[drawn.counted :]
    turn, gap, at = drawn.stream.turn[rows], drawn.stream.gap[rows], drawn.stream.at[rows]

    warm = np.zeros(len(rows), dtype=np.int64)
    for bit, level in enumerate(levels):
        always = level.depth < drawn.busy_depths or (kept_warm and not level.depth)
        warm += (always or _warm(traffic, rates, *level, latency)) * (1 << bit)
    own, ticked = np.zeros_like(warm), np.zeros_like(warm)
    for number, life in reversed(list(enumerate(sharing.own, 1))):
        if life.extension:
            within = gap < life.seconds - _EDGE
        else:
            within = _warm(traffic, rates, None, life, False, latency)
        own[within & (turn > 0)] = number
    for number, seconds in reversed(list(enumerate(sharing.clocks if sharing.own else (), 1))):
        ticked[(own > 0) & (at // seconds != (at - gap) // seconds)] = number

    shape = int(turn.max()) + 1, 1 << len(levels), len(sharing.own) + 1, len(sharing.clocks) + 1
    codes = np.ravel_multi_index((turn, warm, own, ticked), shape)
    codes, counts = np.unique(codes, return_counts=True)
    found = map(Situation._make, np.transpose(np.unravel_index(codes, shape)).tolist())
    shares = defaultdict(float, zip(found, (counts / len(rows)).tolist(), strict=True))
    for bit, level in enumerate(levels):
        if level.depth < drawn.busy_depths and not (kept_warm and not level.depth):
            _cool(shares, levels, bit, _busy_cold_share(traffic, rates, level, latency))
    return dict(shares)


def _busy_cold_share(
    traffic: Traffic, rates: tuple[Rate, ...], level: Level, latency: float
) -> float:
    keys = math.prod(choices(traffic, rates)[: level.depth + 1])
    rows = traffic.calls_per_day / traffic.burst / keys
    life, hours = level.life, open_seconds(traffic)
    lapses = [hours / r.seconds for r in rates[: level.depth] if r.changes is Changes.CLOCK]
    lapses.append(float(DAY - hours >= life.extension and life.seconds < DAY))
    lapses.append((traffic.days_per_week < 7) / traffic.days_per_week)
    if not life.extension:
        renewals = DAY / life.seconds if hours + life.seconds > DAY else -(-hours // life.seconds)
        return max(*lapses, renewals) / rows
    return max(lapses) * (1 / rows + latency / hours)


def _cool(shares: dict[Situation, float], levels: tuple[Level, ...], bit: int, cold: float) -> None:
    """Moves a share of calls to where a busy level is cold, and so is all that would warm it."""
    warmers = sum(1 << at for at in range(bit) if levels[at].life <= levels[bit].life)
    exposed = [s for s in shares if not s.warm & warmers and (not s.own or s.ticked)]
    part = min(cold / (sum(shares[situation] for situation in exposed) or 1), 1)
    for situation in exposed:
        if moved := shares[situation] * part:
            shares[situation] -= moved
            shares[situation._replace(warm=situation.warm & ~(1 << bit))] += moved


def idle_refreshes(
    traffic: Traffic, rates: tuple[Rate, ...], every: float, latency: float
) -> float:
    """Keep-warm calls for each real one, if one is sent after so many idle seconds."""
    drawn = _sample(traffic, choices(traffic, rates), latency)
    if drawn.busy_depths:
        days = traffic.days_per_week
        closed = 0 if replays_starts(traffic) else 7 * DAY - days * open_seconds(traffic)
        return closed / every * choices(traffic, rates)[0] / (traffic.calls_per_day * days)
    order, entry = _keyed(traffic, rates, 0, latency)
    counted = (entry[1:] == entry[:-1]) & (order[1:] >= drawn.counted)
    refreshes = float((np.diff(drawn.at[order])[counted] // every).sum())
    return refreshes / len(drawn.stream.at) / traffic.burst
