"""What a run showed, as the Test page, the commands, Present and the report all tell it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cache
from itertools import groupby
from math import comb
from statistics import median
from typing import NamedTuple

from cachewright.app.calls.runs import Call, Run, Status
from cachewright.app.catalog.cost import sum_if_known
from cachewright.app.core.wording import money, percent, tokens

TOO_FEW = "Too few calls to claim a faster first token. Three rounds can show one."
_CHANCE = 0.05  # the most that luck may explain of a difference that is claimed
_MOST_COMPARED = 30  # calls a side, which keeps the exact test instant


class Spread(NamedTuple):
    median: float
    low: float
    high: float
    samples: int


@dataclass(frozen=True, slots=True)
class Group:
    """Finished calls that are compared as one: the first calls, the repeats, or an arm's."""

    name: str
    calls: int
    hit_rate: float | None  # the share of input tokens that was read; None if not reported
    cost: Spread | None  # of one call
    first_token: Spread | None


@dataclass(frozen=True, slots=True)
class TargetSummary:
    target_id: str
    label: str
    reference: Group  # first calls, Before, or All at once
    improved: Group  # repeats, After, or Warmed first
    predicted_hit_rate: float | None  # of the improved group
    overall_hit_rate: float | None  # of the improved arm, with its cold calls
    faster_by: float | None  # share of the median time to first token; only if the calls prove it
    latency: str  # that, or why it cannot be said
    totals: tuple[float, ...]  # the cost of each of two arms, once every call has one
    cost: float | None  # of the finished calls and the storage; None if one has no price
    uncached_cost: float | None
    possibly_billed: float | None  # at most, on top of that


@dataclass(frozen=True, slots=True)
class RunSummary:
    id: str
    title: str
    experiment: str
    started: float
    ending: str
    finished_calls: int
    targets: tuple[TargetSummary, ...]

    @property
    def when(self) -> str:
        return datetime.fromtimestamp(self.started).strftime("%Y-%m-%d %H:%M")

    @property
    def surely_spent(self) -> str:
        costs = [target.cost for target in self.targets]
        known = sum(cost or 0 for cost in costs)
        if None in costs:
            return f"{money(known)} plus unpriced calls" if known else "unknown"
        return money(known)

    @property
    def spent(self) -> str:
        """Never a bare figure where part of the bill is not known."""
        text, doubt = self.surely_spent, sum_if_known(*(t.possibly_billed for t in self.targets))
        if doubt is None:
            return f"{text}, and possibly more"
        return f"{text}, and possibly up to {money(doubt)} more" if doubt else text


def seconds(value: float | None) -> str:
    if value is None:
        return "–"
    return f"{value * 1000:.0f} ms" if value < 0.9995 else f"{value:.2f} s"


def timing(spread: Spread | None) -> str:
    """The median, and the range where there is one."""
    if spread is None or spread.samples == 1:
        return seconds(spread.median if spread else None)
    return f"{seconds(spread.median)} ({seconds(spread.low)} to {seconds(spread.high)})"


def median_cost(group: Group) -> str:
    return money(group.cost.median if group.cost else None) if group.calls else "–"


def predicted_counts(call: Call) -> list[str]:
    """Input, read, written and plain. A read that is not guaranteed is given as its range."""
    forecast, usage = call.forecast, call.forecast.usage
    counts = usage.input_tokens, usage.read, usage.written, usage.plain
    texts = [tokens(count, estimated=forecast.estimated and bool(count)) for count in counts]
    if forecast.read_low < forecast.read_high:
        high = tokens(forecast.read_high, estimated=forecast.estimated)
        texts[1] = f"{tokens(forecast.read_low)} to {high}"
    return texts


def reported_counts(call: Call) -> list[str]:
    """The same four. Without a count of reads, how much was plain input is not known either."""
    usage = call.reported
    counts: list[float | None] = [None] * 4
    if usage:
        counts = [
            usage.input_tokens,
            usage.read,
            usage.written,
            None if usage.read is None else usage.plain,
        ]
    return ["not reported" if count is None else tokens(count) for count in counts]


def hit_rate(group: Group) -> str:
    if group.hit_rate is None:
        return "not reported" if group.calls else "–"
    return percent(group.hit_rate)


def summarize(run: Run) -> RunSummary:
    targets = tuple(_target(run, index) for index in range(len(run.columns)))
    finished = sum(call.status is Status.DONE for call in run.calls)
    return RunSummary(run.id, run.title, run.name, run.started or 0, run.ending, finished, targets)


def _target(run: Run, index: int) -> TargetSummary:
    column, calls = run.columns[index], run.calls_in(index)
    done = _with_misses([call for call in calls if call.status is Status.DONE])
    names = list(dict.fromkeys(call.arm for call in calls))
    if len(names) == 2:
        sides = [[call for call in done if call.arm == arm and not call.opens] for arm in names]
    else:
        names = ["First call", "Later calls"]
        sides = [[call for call in done if call.opens is opens] for opens in (True, False)]
    reference, improved = map(_group, names, sides, strict=True)
    forecast = [c.forecast.usage for c in calls if c.arm == calls[-1].arm and not c.opens]
    size = sum(usage.input_tokens for usage in forecast)
    cost = sum_if_known(column.storage_cost, *(call.cost for call in done))
    return TargetSummary(
        column.route.target.id,
        column.route.label,
        reference,
        improved,
        sum(usage.read or 0 for usage in forecast) / size if size else None,
        _group("", [call for call in done if call.arm == calls[-1].arm]).hit_rate,
        *_latency(reference, improved, *map(_samples, sides)),
        _totals(calls),
        cost,
        sum_if_known(*(call.uncached_cost for call in done)),
        sum_if_known(*(call.forecast.worst_cost for call in calls if call.possibly_billed)),
    )


def _with_misses(calls: list[Call]) -> list[Call]:
    """Some servers give a count only on a hit. Leaving their misses out would inflate the rate."""
    if not any(call.reported and call.reported.read for call in calls):
        return calls
    return [
        replace(call, reported=replace(usage, read=usage.read or 0))
        if (usage := call.reported)
        else call
        for call in calls
    ]


def _first_tokens(calls: Sequence[Call]) -> list[float]:
    return [call.first_token_seconds for call in calls if call.first_token_seconds is not None]


def _samples(calls: Sequence[Call]) -> list[float]:
    """Calls sent together share their luck, so a burst is one sample."""
    waves = (_first_tokens(list(wave)) for _, wave in groupby(calls, lambda call: call.wave))
    return [median(times) for times in waves if times]


def _totals(calls: Sequence[Call]) -> tuple[float, ...]:
    """Medians leave out the first or warming call, on which the answer can turn."""
    arms = dict.fromkeys(call.arm for call in calls)
    if len(arms) != 2 or any(call.cost is None for call in calls):
        return ()
    return tuple(sum(call.cost or 0 for call in calls if call.arm == arm) for arm in arms)


def _spread(values: Sequence[float]) -> Spread | None:
    return Spread(median(values), min(values), max(values), len(values)) if values else None


def _group(name: str, calls: Sequence[Call]) -> Group:
    usages = [call.reported for call in calls if call.reported and call.reported.read is not None]
    total = sum(usage.input_tokens for usage in usages)
    rate = sum(usage.read or 0 for usage in usages) / total if total else None
    costs = [call.cost for call in calls if call.cost is not None]
    return Group(name, len(calls), rate, _spread(costs), _spread(_first_tokens(calls)))


def _latency(
    reference: Group, improved: Group, slow: list[float], fast: list[float]
) -> tuple[float | None, str]:
    if not slow or not fast:
        return None, ""
    if comb(len(slow) + len(fast), len(fast)) < 1 / _CHANCE:
        return None, TOO_FEW
    if chance_of_luck(slow[:_MOST_COMPARED], fast[:_MOST_COMPARED]) > _CHANCE:
        return None, "These calls do not show a faster first token."
    if improved.hit_rate is not None and improved.hit_rate <= (reference.hit_rate or 0):
        return None, "The first token came sooner, but no more was read, so caching is not why."
    gain = 1 - median(fast) / median(slow)
    return (
        gain,
        f"First token {percent(gain)} sooner, over {reference.calls + improved.calls} calls.",
    )


def chance_of_luck(slow: Sequence[float], fast: Sequence[float]) -> float:
    """The exact one-sided Mann-Whitney test. A tie counts against the claim."""
    upsets = sum(quick >= other for quick in fast for other in slow)
    return _orders(len(slow), len(fast), upsets) / comb(len(slow) + len(fast), len(fast))


@cache
def _orders(slow: int, fast: int, upsets: int) -> int:
    """How many orders of the two groups have at most this many pairs the wrong way round."""
    if upsets < 0 or not slow or not fast:
        return int(upsets >= 0)
    if upsets >= slow * fast:
        return comb(slow + fast, fast)
    return _orders(slow - 1, fast, upsets) + _orders(slow, fast - 1, upsets - slow)
