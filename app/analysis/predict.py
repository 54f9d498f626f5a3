"""Tokens, cache use and cost of each request, by the same code as the cache map."""

from collections.abc import Iterable, Iterator, Sequence
from heapq import merge
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

from cachewright.app.analysis.engine import routes_of, shared_counter
from cachewright.app.analysis.playing import Played, Player, in_order, in_time_order
from cachewright.app.cache.mechanisms import Caches
from cachewright.app.cache.outcome import Outcome
from cachewright.app.catalog.cost import cost_of, uncached_cost
from cachewright.app.catalog.model import Route
from cachewright.app.core.errors import UserError
from cachewright.app.core.request import Request
from cachewright.app.importers.problems import NoRequests, Problem
from cachewright.app.importers.requests import read_requests
from cachewright.app.layout.document import Layout
from cachewright.app.tokens.counter import Counter

_HELD_BYTES = 8 * 2**20  # a larger file is read twice instead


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


def predict(requests: Iterable[Request]) -> Iterator[Prediction | Problem]:
    """From a cold cache. The calls are played in time order, and answered in the order given."""
    held = list(requests)
    return predict_timed(held, [request.at for request in held])


def predict_log(source: Path | bytes, name: str) -> Iterator[Prediction | Problem]:
    """Every line's result, in file order. Only requests that are out of time order are held."""
    problems: list[Problem] = []
    requests = read_requests(source, name, problems)
    try:
        if isinstance(source, Path) and source.is_file() and source.stat().st_size > _HELD_BYTES:
            times = [request.at for request in requests]
            results = predict_timed(read_requests(source, name, []), times)
        else:
            results = predict(requests)
    except NoRequests:
        yield from problems
        raise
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
    requests: Iterable[Request], stated: Sequence[float | None], counter: Counter | None = None
) -> Iterator[Prediction | Problem]:
    """As `predict`, holding only what is out of order, since every time is `stated` ahead."""
    player = Player(counter or shared_counter())
    results = (
        (number, _priced(player.play(request, at)))
        for number, at, request in in_time_order(requests, stated)
    )
    return (result for _, result in in_order(results, range(len(stated))))


def _priced(played: Played | Problem) -> Prediction | Problem:
    if isinstance(played, Problem):
        return played
    route, prefix, _, outcome, line, batch, model_assumed = played
    usage, rates = outcome.usage(), route.model.rates
    return Prediction(
        line,
        route,
        outcome,
        None if outcome.refusal else cost_of(usage, rates, batch=batch).input,
        uncached_cost(usage, rates, batch=batch).input,
        prefix.estimated,
        prefix.error,
        prefix.missing,
        model_assumed,
    )
