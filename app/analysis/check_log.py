"""The findings of a log, in bounded memory, and in one pass unless it is far out of order."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from heapq import heappop, heappush
from pathlib import Path

from cachewright.app.advice.earlier import Call
from cachewright.app.advice.examiner import Examiner
from cachewright.app.advice.findings import ranked
from cachewright.app.advice.likely import suggestions
from cachewright.app.advice.sentences import finding_of
from cachewright.app.analysis.check_jobs import Checked
from cachewright.app.analysis.check_thinning import PatternBroken, Thinner
from cachewright.app.analysis.playing import Player, in_time_order
from cachewright.app.core.errors import UserError
from cachewright.app.core.prefix import Segment
from cachewright.app.core.request import Request, spell_path
from cachewright.app.core.usage import Usage
from cachewright.app.core.wording import percent
from cachewright.app.importers.pasted import Remarks
from cachewright.app.importers.problems import WHOLE_LIMIT, Problem
from cachewright.app.importers.requests import read_requests
from cachewright.app.importers.sources import Source, opened, read_whole
from cachewright.app.tokens.log_counter import LARGE_LOG, LogCounter
from cachewright.app.wire.usage import read_usage

_REORDERED = 32  # logs are written as replies end, so neighbours are often swapped
_SURPRISE = 0.25  # between the reported hit rate and the predicted one


class _OutOfOrder(Exception):
    pass


@dataclass(slots=True)
class _Reported:
    sent: float = 0
    read: float = 0

    def added_up(
        self, requests: Iterable[tuple[float, Request]]
    ) -> Iterator[tuple[float, Request]]:
        for at, request in requests:
            if (usage := _usage(request)) and usage.read is not None:
                self.sent += usage.input_tokens
                self.read += usage.read
            yield at, request

    def note(self, predicted: float) -> str:
        rate = self.read / self.sent
        said = f"The log reports a hit rate of {percent(rate)}."
        if rate > predicted + _SURPRISE:
            return f"{said} Calls that it reports as hits raise no finding."
        if rate < predicted - _SURPRISE:
            return (
                f"{said} The requests do not explain that: look for a gateway that alters them, "
                "several accounts or regions, or gaps that the log does not show."
            )
        return said


def _usage(request: Request) -> Usage | None:
    return read_usage(request.api, request.usage) if request.usage else None


def check_log(
    source: Source, name: str, remarks: Remarks | None = None, *, every_call: bool = False
) -> Checked:
    if isinstance(source, Path) and not source.is_file():  # a pipe cannot be read twice
        with opened(source, name) as stream:
            source = read_whole(stream, name, WHOLE_LIMIT)
    times: list[float | None] | None = None
    thinner = None if every_call else Thinner()
    large = isinstance(source, Path) and source.stat().st_size > LARGE_LOG
    while True:
        problems: list[Problem] = []
        requests = read_requests(source, name, problems, remarks)
        if times is None:
            timed = _nearly_sorted(requests)
        else:
            timed = ((at, request) for _, at, request in in_time_order(requests, times))
        try:
            return _examine(timed, problems, thinner, large=large)
        except _OutOfOrder:
            times = [request.at for request in read_requests(source, name, [])]
            thinner = thinner and Thinner()
        except PatternBroken:
            thinner = None


def path_of(segment: Segment) -> str:
    return spell_path(segment.path) or "the prompt"


def _nearly_sorted(requests: Iterable[Request]) -> Iterator[tuple[float, Request]]:
    waiting: list[tuple[float, int, Request]] = []
    at, played = None, float("-inf")
    for number, request in enumerate(requests):
        if request.at is not None:
            if request.at < played or (number and at is None):
                raise _OutOfOrder
            at = request.at
        heappush(waiting, (at or 0.0, number, request))
        if len(waiting) > _REORDERED:
            played, _, request = heappop(waiting)
            yield played, request
    yield from ((at, request) for at, _, request in sorted(waiting))


def _examine(
    requests: Iterable[tuple[float, Request]],
    problems: list[Problem],
    thinner: Thinner | None,
    *,
    large: bool,
) -> Checked:
    counter, examiner = LogCounter(), Examiner()
    player = Player(counter)
    sent = read = 0.0
    call, notes, reported = None, set(), _Reported()
    requests = reported.added_up(requests)
    weighted = thinner.thinned(requests) if thinner else ((*each, 1) for each in requests)
    for at, request, weight in weighted:
        played = player.play(request, at)
        if isinstance(played, Problem):
            problems.append(played)
            continue
        if large:  # the allowance could never cover it, so it serves the opening request alone
            counter.end_allowance()
        if played.model_assumed:
            notes.add(f"No model is named, so {played.route.label} stands in.")
        outcome = played.outcome
        call = Call(played.route, played.prefix, at, outcome, played.line, weight, _usage(request))
        codes = examiner.add(call)
        if thinner:
            thinner.saw(call, codes)
        sent += outcome.input_tokens * weight
        read += outcome.read * outcome.hit_chance * weight
    if thinner and thinner.passed_over:
        sampled = examiner.calls - thinner.passed_over
        notes.add(f"The requests follow fixed patterns, so figures are from {sampled:,} of them.")
    if reported.sent:
        notes.add(reported.note(read / sent if sent else 0))
    if call is None:
        raise UserError(f"No request can be used. {min(problems)}")
    findings = [finding_of(cause, examiner.calls, path_of) for cause in examiner.causes()]
    if examiner.calls == 1:
        findings += suggestions(call, path_of)
    return Checked(
        ranked(findings),
        examiner.calls,
        read / sent if sent else None,
        counter.estimated_share,
        tuple(sorted(problems)),
        tuple(sorted(notes)),
    )
