"""What a log reports beside what is predicted for it: over time, by prompt, user and cache key."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from cachewright.app.analysis.predict import Prediction, predict_timed
from cachewright.app.catalog.cost import cost_of
from cachewright.app.core.request import Request
from cachewright.app.core.usage import Usage
from cachewright.app.importers.inference.survey import survey
from cachewright.app.importers.problems import Problem
from cachewright.app.importers.requests import read_requests
from cachewright.app.importers.sources import Source
from cachewright.app.tokens.log_counter import LogCounter
from cachewright.app.wire.usage import read_usage

_MOST_PERIODS = 48
_PERIODS = (1, 10, 60, 300, 900, 3_600, 4 * 3_600, 86_400, 7 * 86_400)
_MOST_ROWS = 200


@dataclass(slots=True)
class Totals:
    calls: int = 0
    input_tokens: float = 0
    read: float = 0
    cost: float | None = 0  # of the input

    @property
    def hit_rate(self) -> float | None:
        """The share of input tokens that were read from the cache."""
        return self.read / self.input_tokens if self.input_tokens else None

    def add(self, usage: Usage, cost: float | None) -> None:
        self.calls += 1
        self.input_tokens += usage.input_tokens
        self.read += usage.read or 0
        self.cost = None if cost is None or self.cost is None else self.cost + cost


class Slice(NamedTuple):
    """Some of a log's requests. `reported` counts only those that report cache reads."""

    name: str
    requests: int
    reported: Totals
    predicted: Totals
    start: float = 0  # of a period: seconds since the epoch, or with no times a request's number


@dataclass(frozen=True, slots=True)
class LogSummary:
    whole: Slice
    timed: bool
    periods: tuple[Slice, ...]
    prompts: tuple[Slice, ...]
    users: tuple[Slice, ...]
    cache_keys: tuple[Slice, ...]
    estimated: bool  # some model's own tokenizer is not available
    one_off_share: float  # of the tokens: text seen once, and so estimated
    problems: tuple[Problem, ...]


@dataclass(slots=True)
class _Call:
    at: float | None
    user: str
    cache_key: str
    reported: Usage | None
    batch: bool
    number: int
    prompt: str = ""
    prediction: Prediction | None = None
    reported_cost: float | None = None


def summarize_log(source: Source, name: str) -> LogSummary:
    calls: list[_Call] = []
    problems: list[Problem] = []
    for group in survey(_noting(read_requests(source, name, problems), calls)):
        for trace in group.traces:
            calls[trace.index].prompt = group.title or "Untitled"
    counter = LogCounter()
    results = predict_timed(read_requests(source, name, []), [call.at for call in calls], counter)
    for call, result in zip(calls, results, strict=False):
        if isinstance(result, Problem):
            problems.append(result)
            continue
        call.prediction = result
        if call.reported:
            call.reported_cost = cost_of(
                call.reported, result.route.model.rates, batch=call.batch
            ).input
    timed = [call for call in calls if call.at is not None]
    spread = len({call.at for call in timed}) > 1
    return LogSummary(
        _slice("All requests", calls),
        spread,
        _periods(timed) if spread else _runs(calls),
        _ranked(calls, lambda call: call.prompt),
        _ranked(calls, lambda call: call.user),
        _ranked(calls, lambda call: call.cache_key),
        any(call.prediction and call.prediction.estimated for call in calls),
        counter.estimated_share,
        tuple(sorted(problems)),
    )


def _noting(requests: Iterable[Request], calls: list[_Call]) -> Iterator[Request]:
    for request in requests:
        usage = read_usage(request.api, request.usage) if request.usage else None
        reported = usage if usage and usage.read is not None else None
        key = str(request.body.get("prompt_cache_key") or "")
        calls.append(
            _Call(request.at, request.user or "", key, reported, request.batch, len(calls))
        )
        yield request


def _slice(name: str, calls: Sequence[_Call], start: float = 0) -> Slice:
    reported, predicted = Totals(), Totals()
    for call in calls:
        if call.reported:
            reported.add(call.reported, call.reported_cost)
        if call.prediction and not call.prediction.outcome.refusal:
            predicted.add(call.prediction.outcome.usage(), call.prediction.cost)
    return Slice(name, len(calls), reported, predicted, start)


def _grouped[Key](calls: Sequence[_Call], key: Callable[[_Call], Key]) -> dict[Key, list[_Call]]:
    groups: dict[Key, list[_Call]] = defaultdict(list)
    for call in calls:
        groups[key(call)].append(call)
    return groups


def _ranked(calls: Sequence[_Call], key: Callable[[_Call], str]) -> tuple[Slice, ...]:
    groups = _grouped(calls, key)
    if set(groups) == {""}:
        return ()
    names = sorted(groups, key=lambda name: -len(groups[name]))
    slices = [_slice(name or "None given", groups[name]) for name in names[:_MOST_ROWS]]
    if rest := names[_MOST_ROWS:]:
        slices.append(_slice(f"{len(rest):,} others", [c for name in rest for c in groups[name]]))
    return tuple(slices)


def _periods(calls: Sequence[_Call]) -> tuple[Slice, ...]:
    times = [call.at or 0 for call in calls]
    least = (max(times) - min(times)) / _MOST_PERIODS
    length = next((seconds for seconds in _PERIODS if seconds >= least), least)
    groups = _grouped(calls, lambda call: (call.at or 0) // length * length)
    return tuple(_slice("", groups[start], start) for start in sorted(groups))


def _runs(calls: Sequence[_Call]) -> tuple[Slice, ...]:
    length = -(-len(calls) // _MOST_PERIODS)
    groups = _grouped(calls, lambda call: call.number // length * length + 1)
    return tuple(_slice("", group, start) for start, group in groups.items())
