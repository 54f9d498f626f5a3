"""Traffic from the times in a log."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from statistics import fmean, median, pstdev
from typing import Any

from cachewright.app.core.wording import duration, plural
from cachewright.app.importers.inference.conversations import trimming
from cachewright.app.importers.inference.rates import population
from cachewright.app.importers.inference.traces import Trace, threads_of
from cachewright.app.layout.document import Trim
from cachewright.app.layout.traffic import DAY, LIMITS, Spacing, Traffic

_FEWEST_TIMES = 3
# A volume is taken only from this many calls over this many seconds, or more.
_ENOUGH_FOR_A_VOLUME = ((20, 3_600), (200, 300))
_TOGETHER_SECONDS = 2.0
_REGULAR = 0.1  # gaps that vary by less than this share of their mean are a schedule
_QUIET = 0.1  # an hour or a day with less than this share of the busiest is outside working time


def traffic_of(traces: Sequence[Trace], output_tokens: float | None) -> tuple[Traffic | None, str]:
    """The traffic, if the times support one, and a sentence on how far they do."""
    timed = [trace for trace in traces if trace.at is not None]
    if len(timed) < max(_FEWEST_TIMES, len(traces) / 2):
        return None, ""
    threads = threads_of(timed)
    times = sorted(trace.at or 0 for trace in timed)
    span = times[-1] - times[0]
    starts, burst = _bursts(sorted(thread[0].at or 0 for thread in threads))
    waits = [b - a for a, b in pairwise(starts)]
    gaps = [(b.at or 0) - (a.at or 0) for thread in threads for a, b in pairwise(thread)]
    regular = all(pstdev(each) <= _REGULAR * fmean(each) for each in (waits, gaps) if each)
    # Replies that every request carries are worked examples, unless they are a full window.
    grows = len(threads) > 1 and trimming(timed)[0] is Trim.APPEND
    examples = min(trace.replies for trace in timed) if grows else 0
    turns = fmean(max(t[0].replies - examples + sum(x.added for x in t), 0) + 1 for t in threads)
    fields: dict[str, Any] = {"turns": round(turns), "burst": burst}
    # The last call's share of the time is not inside the span.
    moments = len(starts) if burst > 1 else len(times)
    covered = span * moments / (moments - 1) if moments > 1 and span else DAY
    fields["calls_per_day"] = len(traces) * DAY / covered
    if span >= DAY:
        fields |= _working_time(times, len(traces) * DAY / covered)
    fields["calls_per_day"] = float(f"{fields['calls_per_day']:.3g}")
    if gaps:
        fields["gap_seconds"] = round(fmean(gaps), 1)
    if users := Counter(thread[0].user for thread in threads if thread[0].user):
        fields["users"] = population(users)
    if output_tokens is not None:
        fields["output_tokens"] = round(output_tokens)
    clamped: dict[str, Any] = {
        name: type(value)(min(max(value, LIMITS[name][0]), LIMITS[name][1]))
        for name, value in fields.items()
    }
    known = any(len(timed) >= calls and span >= seconds for calls, seconds in _ENOUGH_FOR_A_VOLUME)
    spacing = Spacing.EVEN if regular else Spacing.RANDOM
    traffic = Traffic(spacing=spacing, volume_known=known, **clamped)
    seen = f"{plural(len(timed), 'call')} over {duration(span)}"
    if not known:
        return traffic, f"{seen} show how calls are spaced, but not a volume. Set it on Compare."
    rest = "" if span >= DAY else ", if that pace holds round the clock"
    return traffic, f"{seen} make {traffic.calls_per_day:,.0f} calls a day{rest}."


def _bursts(starts: list[float]) -> tuple[list[float], int]:
    """When each burst began, and its size. Busy traffic with no lulls is no burst."""
    clusters = [[starts[0]]]
    for start in starts[1:]:
        if start - clusters[-1][0] > _TOGETHER_SECONDS:
            clusters.append([])
        clusters[-1].append(start)
    lulls = [b[0] - a[-1] for a, b in pairwise(clusters)]
    size = round(median(map(len, clusters)))
    if size > 1 and (not lulls or median(lulls) > 3 * _TOGETHER_SECONDS):
        return [cluster[0] for cluster in clusters], size
    return starts, 1


def _working_time(times: list[float], calls_per_day: float) -> dict[str, Any]:
    def busy(counts: Counter[int]) -> int:
        return sum(count >= _QUIET * max(counts.values()) for count in counts.values())

    days = 7
    if times[-1] - times[0] >= 7 * DAY and len(times) >= 70:
        days = busy(Counter(int(time // DAY) % 7 for time in times))
    dates = {int(time // DAY) for time in times}
    hours = busy(Counter(int(time // 3_600) % 24 for time in times)) if len(times) >= 100 else 24
    # Where nights are quiet, the span lacks one of them, so whole days are counted instead.
    per_day = len(times) / len(dates) if hours < 24 else calls_per_day * 7 / days
    return {"hours_per_day": float(hours), "days_per_week": days, "calls_per_day": per_day}
