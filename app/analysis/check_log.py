"""The findings of a log, in bounded memory, and in one pass unless it is far out of order."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from heapq import heappop, heappush
from pathlib import Path

from cachewright.app.advice.earlier import Call
from cachewright.app.advice.examiner import Examiner
from cachewright.app.advice.findings import Finding, ranked
from cachewright.app.advice.likely import suggestions
from cachewright.app.advice.sentences import finding_of
from cachewright.app.analysis.predict import _filled, _in_order
from cachewright.app.cache.mechanisms import Caches
from cachewright.app.catalog.registry import load_catalog
from cachewright.app.core.errors import UserError
from cachewright.app.core.prefix import Segment
from cachewright.app.core.request import Request, spell_path
from cachewright.app.importers.problems import WHOLE_LIMIT, Problem
from cachewright.app.importers.requests import read_requests
from cachewright.app.importers.sources import Source, opened, read_whole
from cachewright.app.tokens.log_counter import LogCounter
from cachewright.app.wire.prefix import read_prefix

_REORDERED = 32  # logs are written as replies end, so neighbours are often swapped


@dataclass(frozen=True, slots=True)
class Checked:
    findings: tuple[Finding, ...]
    requests: int = 0  # none for a layout
    hit_rate: float | None = None  # predicted; for a layout, on its primary target
    estimated_share: float = 0.0  # of the tokens: one-off text in a large log
    problems: tuple[Problem, ...] = ()
    notes: tuple[str, ...] = ()


class _OutOfOrder(Exception):
    pass


def check_log(source: Source, name: str) -> Checked:
    if isinstance(source, Path) and not source.is_file():  # a pipe cannot be read twice
        with opened(source, name) as stream:
            source = read_whole(stream, name, WHOLE_LIMIT)
    problems: list[Problem] = []
    try:
        return _examine(_nearly_sorted(read_requests(source, name, problems)), problems)
    except _OutOfOrder:
        problems = []
        times = _filled([request.at for request in read_requests(source, name, problems)])
        order = sorted(range(len(times)), key=times.__getitem__)
        requests = _in_order(enumerate(read_requests(source, name, [])), order)
        return _examine(((times[number], request) for number, request in requests), problems)


def path_of(segment: Segment) -> str:
    return spell_path(segment.path) or "the prompt"


def named(request: Request) -> str:
    """Gives a request that names no model the usual one, and says so."""
    from cachewright.app.importers.logs import USUAL_MODELS

    request.model = USUAL_MODELS[request.api]
    return f"No model is named, so {request.model} stands in."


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


def _examine(requests: Iterable[tuple[float, Request]], problems: list[Problem]) -> Checked:
    catalog, counter, caches, examiner = load_catalog(), LogCounter(), Caches(), Examiner()
    sent = read = 0.0
    call, notes = None, set()
    for at, request in requests:
        if not request.model:
            notes.add(named(request))
        route = catalog.route_for_request(request)
        try:
            prefix = read_prefix(request, route.model, counter)
        except UserError as error:
            problems.append(Problem(request.line, str(error)))
            continue
        outcome = caches.call(route, prefix, at, request.first_token_at)
        call = Call(route, prefix, at, outcome, request.line)
        examiner.add(call)
        sent += outcome.input_tokens
        read += outcome.read * outcome.hit_chance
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
