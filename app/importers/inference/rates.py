"""How fast something changes, from its values and the requests they came in."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from itertools import groupby, pairwise
from typing import Any

from cachewright.app.core.times import parse_time
from cachewright.app.importers.inference.alignment import TIME
from cachewright.app.importers.inference.traces import Trace
from cachewright.app.layout.variables import EVERY_REQUEST, Changes, Rate

_TICKS = (86_400, 3_600, 1_800, 900, 600, 300, 60, 1)
_NEAR_THE_CALL = 2 * 86_400
_SEEN_AGAIN = 0.1  # the share of repeats below which they are coincidence


def rate_of(values: Sequence[Hashable], traces: Sequence[Trace]) -> Rate:
    """The slowest rate that the evidence supports."""
    by_thread = _values_by([trace.thread for trace in traces], values)
    if any(len(set(seen)) > 1 for seen in by_thread):
        return EVERY_REQUEST
    drawn = Counter(seen[0] for seen in by_thread)
    if _follows_the_user(values, traces):
        return Rate(Changes.USER)
    if sum(count == 1 for count in drawn.values()) < (1 - _SEEN_AGAIN) * len(by_thread):
        return Rate(Changes.ONE_OF, count=population(drawn))
    return Rate(Changes.CONVERSATION) if len(by_thread) < len(traces) else EVERY_REQUEST


def population(drawn: Counter[Any]) -> int:
    """How many different values there are, seen or not, by Chao's estimator."""
    once, twice = (sum(count == n for count in drawn.values()) for n in (1, 2))
    return len(drawn) + round(once * (once - 1) / (2 * (twice + 1)))


def _values_by(keys: Sequence[Hashable], values: Sequence[Hashable]) -> list[list[Hashable]]:
    grouped = defaultdict(list)
    for key, value in zip(keys, values, strict=True):
        grouped[key].append(value)
    return list(grouped.values())


def _follows_the_user(values: Sequence[Hashable], traces: Sequence[Trace]) -> bool:
    users = [trace.user for trace in traces]
    if None in users:
        return False
    by_user = _values_by(users, values)
    returning = len(by_user) < len({trace.thread for trace in traces})
    constant = all(len(set(seen)) == 1 for seen in by_user)
    return returning and constant and 2 * len(set(values)) > len(by_user)


def clock_rate(values: Sequence[str], traces: Sequence[Trace]) -> Rate | None:
    """For a value that is the time of the call. The date of an order is not one."""
    if not all(TIME.fullmatch(value) for value in values):
        return None
    values = [re.sub(r"[时時点分](?=\d)", ":", value) for value in values]
    rate = rate_of(values, traces)
    ordered = sorted(zip(traces, values, strict=True), key=lambda p: (p[0].at or 0, p[0].index))
    if len({v for _, v in ordered}) < sum(1 for _ in groupby(v for _, v in ordered)):
        return None  # a value came back
    times = [time for _, value in ordered if (time := parse_time(value)) is not None]
    calls = [trace.at for trace, _ in ordered]
    if len(times) == len(values):
        far = any(at and abs(at - t) > _NEAR_THE_CALL for at, t in zip(calls, times, strict=True))
        backwards = len(times) > 2 and any(a > b for a, b in pairwise(times))
        if (far or backwards) and not re.search(r":\d\d", values[0]):
            return None
    if rate.changes is Changes.CONVERSATION and re.search(r":\d\d:", values[0]):
        return rate  # the time at which the conversation began
    if re.search(r":\d\d[.,]\d*[1-9]", values[0]):
        return EVERY_REQUEST
    shown = 1 if re.search(r"\d:\d\d?:\d", values[0]) else 60 if ":" in values[0] else 86_400
    if len(set(times)) < len(times):  # it stood still between calls, so it may be rounded
        step = math.gcd(*(int(time) for time in times))
        shown = max(shown, next(tick for tick in _TICKS if step % tick == 0))
    return Rate(Changes.CLOCK, seconds=shown)
