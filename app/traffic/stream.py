"""When calls arrive: seeded, and as arrays so that a week of them takes milliseconds.

The conversations of a burst move in step, so one row stands for each turn of a whole burst.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cachewright.app.layout.traffic import DAY, Arrivals, Spacing, Traffic

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]

WEEK = 7 * DAY
GAP_SIGMA = 1.0  # gaps are log-normal: most are short, and a few are very long
_MOMENT = 1e-3  # keeps rounding from moving a call across an edge


class Stream(NamedTuple):
    """A row a call, by conversation and then by turn."""

    at: Floats
    conversation: Ints
    turn: Ints
    gap: Floats  # since the turn before


class _Recording(NamedTuple):
    starts: Floats  # as shares of one lap
    turns: Ints
    offsets: Ints  # of each conversation's first gap
    gaps: Floats


@lru_cache(maxsize=2)
def _recording(arrivals: Arrivals) -> _Recording:
    turns = np.array([word.count("+") + 1 for word in arrivals.milliseconds.split()])
    gaps = np.array(arrivals.milliseconds.replace("+", " ").split(), dtype=np.float64) / 1_000
    offsets = np.cumsum(turns) - turns
    starts = np.cumsum(gaps[offsets]) - gaps[0]
    gaps[offsets] = 0
    if starts[-1]:
        starts *= (len(starts) - 1) / len(starts) / starts[-1]
    return _Recording(starts, turns, offsets, gaps)


def replays_starts(traffic: Traffic) -> bool:
    return bool(traffic.arrivals and traffic.arrivals.has_starts)


def open_seconds(traffic: Traffic) -> float:
    """Of a day that has calls."""
    return DAY if replays_starts(traffic) else traffic.hours_per_day * 3_600


def mean_turns(traffic: Traffic) -> float:
    recorded = traffic.arrivals
    return recorded.calls / recorded.conversations if recorded else traffic.turns


def period(traffic: Traffic) -> tuple[float, float]:
    """The seconds after which the pattern repeats, and the rows in that time."""
    rows_per_day = traffic.calls_per_day / traffic.burst
    if traffic.arrivals and traffic.arrivals.has_starts:
        lap = traffic.arrivals.calls / rows_per_day * DAY
        seconds = lap * np.ceil(DAY / lap)
        return seconds, rows_per_day * seconds / DAY
    return WEEK, rows_per_day * traffic.days_per_week


def sample(traffic: Traffic, periods: int, share: float, least_gap: float) -> Stream:
    """A random share of the conversations that start in so many periods."""
    random = np.random.default_rng(traffic.seed)
    total = max(round(period(traffic)[1] * periods / mean_turns(traffic)), 1)
    count = max(round(total * share), 1)
    if traffic.spacing is Spacing.RANDOM and not replays_starts(traffic):
        places = np.sort(random.uniform(0, total, count))
    else:
        places = np.sort(random.choice(total, count, replace=False)).astype(np.float64)
    return _calls(traffic, places, total / periods, least_gap, random)


def opening(traffic: Traffic, rows: int, least_gap: float) -> Stream:
    """At least the first so many rows at full volume."""
    random = np.random.default_rng(traffic.seed)
    places = np.arange(rows, dtype=np.float64)
    if traffic.spacing is Spacing.RANDOM and not replays_starts(traffic):
        waits = random.exponential(size=rows)
        places = np.cumsum(waits) - waits[0]
    return _calls(traffic, places, period(traffic)[1] / mean_turns(traffic), least_gap, random)


def _calls(
    traffic: Traffic,
    places: Floats,
    per_period: float,
    least_gap: float,
    random: np.random.Generator,
) -> Stream:
    """`places` count conversations from the start of the traffic."""
    starts = _open_hours(traffic, places / per_period)
    turns = np.full(len(places), traffic.turns)
    if traffic.arrivals:
        recording = _recording(traffic.arrivals)
        size = len(recording.turns)
        if traffic.arrivals.has_starts:
            laps, which = np.divmod(places.astype(np.int64), size)
            starts = (laps + recording.starts[which]) * size / per_period * period(traffic)[0]
        else:
            which = np.arange(len(places)) % size
        turns = recording.turns[which]
    conversation = np.repeat(np.arange(len(places)), turns)
    firsts = np.cumsum(turns) - turns
    turn = np.arange(len(conversation)) - firsts[conversation]
    if traffic.arrivals:
        gap = recording.gaps[recording.offsets[which][conversation] + turn]
    else:
        gap = np.full(len(turn), float(traffic.gap_seconds))
        if traffic.spacing is Spacing.RANDOM:
            gap *= random.lognormal(-(GAP_SIGMA**2) / 2, GAP_SIGMA, len(turn))
        gap = np.maximum(gap, least_gap + _MOMENT) * (turn > 0)
    elapsed = np.cumsum(gap)
    at = (starts - elapsed[firsts])[conversation] + elapsed
    return Stream(at, conversation, turn, gap)


def _open_hours(traffic: Traffic, weeks: Floats) -> Floats:
    """Spreads each week's starts over its working hours."""
    hours = open_seconds(traffic)
    day, within = np.divmod(weeks * traffic.days_per_week * hours + _MOMENT, hours)
    week, weekday = np.divmod(day, traffic.days_per_week)
    return np.asarray(week * WEEK + weekday * DAY + within, dtype=np.float64)
