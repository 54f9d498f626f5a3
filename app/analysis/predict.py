"""Tokens, cache use and cost of each request, by the same code as the cache map."""

from collections.abc import Iterable, Iterator, Sequence
from heapq import merge
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

from cachewright.app.analysis.caveats import caveats, unknown_in_code
from cachewright.app.analysis.engine import routes_of, shared_counter
from cachewright.app.analysis.playing import Played, Player, in_order, in_time_order
from cachewright.app.analysis.risks import Risks
from cachewright.app.cache.mechanisms import Caches
from cachewright.app.cache.outcome import Outcome
from cachewright.app.catalog.cost import cost_of, uncached_cost
from cachewright.app.catalog.model import Route
from cachewright.app.core.errors import UserError
from cachewright.app.core.request import Request
from cachewright.app.importers.pasted import Remarks
from cachewright.app.importers.problems import NoRequests, Problem
from cachewright.app.importers.requests import read_requests
from cachewright.app.layout.document import Layout
from cachewright.app.tokens.counter import Counter
from cachewright.app.tokens.log_counter import LARGE_LOG, LogCounter
from cachewright.app.wire.framing.constants import framing_of

_COUNTED_WHOLE = 5_000  # in a large file of more requests than this, one-off text is estimated


class Prediction(NamedTuple):
    line: int  # for a layout, the number of the call
    route: Route
    outcome: Outcome
    cost: float | None  # of the input, expected
    uncached: float | None
    estimated: bool
    error: float
    missing: tuple[str, ...]
    model_assumed: bool  # the request names none
    notes: tuple[str, ...]


def predict_log(source: Path | bytes, name: str) -> Iterator[Prediction | Problem]:
    """Every line's result, in file order. Only results that are out of time order are held."""
    problems: list[Problem] = []
    remarks = Remarks()
    requests: Iterable[Request] = read_requests(source, name, problems, remarks)
    large = isinstance(source, Path) and source.is_file() and source.stat().st_size > LARGE_LOG
    try:
        requests = requests if large else list(requests)
        times = [request.at for request in requests]
    except NoRequests as none:
        yield from problems
        raise NoRequests(
            f"{none} If it is prompt text, import it and predict the layout."
        ) from none
    counter = LogCounter() if large and len(times) > _COUNTED_WHOLE else None
    requests = read_requests(source, name, []) if large else requests
    results = predict_timed(requests, times, counter, remarks)
    yield from merge(results, problems, key=attrgetter("line"))


def predict_layout(layout: Layout) -> Iterator[Prediction | Problem]:
    """For each target, from a cold cache: one call, and the same user's next."""
    from cachewright.app.analysis.cache_map import moments
    from cachewright.app.analysis.map_rows import View
    from cachewright.app.layout.values import TURN_GAP_SECONDS
    from cachewright.app.wire.compile import compile_prefix

    if not layout.targets:
        raise UserError("The layout has no targets.")
    for route in routes_of(layout):
        caches = Caches(layout.assumptions)
        for number, moment in enumerate(moments(layout, View.REPEAT), 1):
            try:
                prefix = compile_prefix(layout, route, shared_counter(), moment)
            except UserError as error:
                yield Problem(number, f"{route.label}: {error}")
            else:
                at = number * TURN_GAP_SECONDS
                yield _priced(Played(route, prefix, at, caches.call(route, prefix, at), number))


def predict_timed(
    requests: Iterable[Request],
    stated: Sequence[float | None],
    counter: Counter | None = None,
    remarks: Remarks | None = None,
) -> Iterator[Prediction | Problem]:
    """From a cold cache. Calls are played in the order of their `stated` times, and answered in
    the order given, so only what is out of order is held. Notes are made only with `remarks`."""
    player, risks = Player(counter or shared_counter()), Risks()

    def guessed() -> int:
        return counter.estimated_tokens if isinstance(counter, LogCounter) else 0

    def predict(request: Request, at: float) -> Prediction | Problem:
        before = guessed()
        if isinstance(played := player.play(request, at), Problem):
            return played
        notes = []
        if remarks is not None:
            notes = [*caveats(request, played), *risks.of(request, played)]
            if remarks.is_code:
                notes += unknown_in_code(played.prefix, remarks)
        return _priced(played, tuple(notes), guessed() - before)

    timed = in_time_order(requests, stated)
    results = ((number, predict(request, at)) for number, at, request in timed)
    return (result for _, result in in_order(results, range(len(stated))))


def _priced(played: Played, notes: tuple[str, ...] = (), guessed: int = 0) -> Prediction:
    """`guessed` of the tokens were estimated, as one-off text in a large log."""
    route, prefix, _, outcome, line, batch, model_assumed = played
    usage, rates, error = outcome.usage(), route.model.rates, prefix.error
    if guessed:
        share = guessed / max(outcome.input_tokens, guessed)
        error += share * framing_of(route.model, route.api).estimate_error
    return Prediction(
        line,
        route,
        outcome,
        None if outcome.refusal else cost_of(usage, rates, batch=batch).input,
        uncached_cost(usage, rates, batch=batch).input,
        prefix.estimated or guessed > 0,
        error,
        prefix.missing,
        model_assumed,
        notes,
    )
