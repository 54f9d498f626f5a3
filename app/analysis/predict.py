"""Tokens, cache use and cost of each request, by the same code as the cache map."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from heapq import merge
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple, TypeVar

from cachewright.app.analysis.engine import routes_of, shared_counter
from cachewright.app.cache.mechanisms import Caches
from cachewright.app.cache.outcome import Outcome
from cachewright.app.catalog.cost import cost_of, uncached_cost
from cachewright.app.catalog.model import Route
from cachewright.app.catalog.registry import load_catalog
from cachewright.app.core.errors import UserError
from cachewright.app.core.prefix import Prefix
from cachewright.app.core.request import Api, Request
from cachewright.app.importers.problems import NoRequests, Problem
from cachewright.app.importers.requests import read_requests
from cachewright.app.layout.document import Layout
from cachewright.app.tokens.counter import Counter
from cachewright.app.wire.prefix import read_prefix

Item = TypeVar("Item")

_HELD_BYTES = 8 * 2**20  # a larger file is read twice instead
# Gemini, Bedrock and Azure name the model in the URL. These get their maker's rules, and no price.
_UNNAMED = {
    Api.MESSAGES: "claude-unknown",
    Api.RESPONSES: "gpt-unknown",
    Api.CHAT: "gpt-unknown",
    Api.GENERATE_CONTENT: "gemini-unknown",
    Api.INTERACTIONS: "gemini-unknown",
}


class Prediction(NamedTuple):
    line: int  # for a layout, the number of the call
    route: Route
    outcome: Outcome
    cost: float | None  # of the input, expected
    uncached: float | None
    estimated: bool
    error: float
    missing: tuple[str, ...]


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
                outcome = caches.call(route, prefix, number * TURN_GAP_SECONDS)
                yield _priced(number, route, prefix, outcome)


def predict_timed(
    requests: Iterable[Request], stated: Sequence[float | None], counter: Counter | None = None
) -> Iterator[Prediction | Problem]:
    """As `predict`, holding only what is out of order, since every time is `stated` ahead."""
    times = _filled(stated)
    order = sorted(range(len(times)), key=times.__getitem__)
    numbered = zip(range(len(times)), requests, strict=False)  # a live log may have grown since
    results = _play(_in_order(numbered, order), times, counter or shared_counter())
    return (result for _, result in _in_order(results, range(len(times))))


def _filled(stated: Sequence[float | None]) -> list[float]:
    """A request without a time follows the one before it at once."""
    last = next((at for at in stated if at is not None), 0.0)
    return [last := (last if at is None else at) for at in stated]


def _in_order(
    numbered: Iterable[tuple[int, Item]], order: Sequence[int]
) -> Iterator[tuple[int, Item]]:
    waiting: dict[int, Item] = {}
    done = 0
    for number, item in numbered:
        waiting[number] = item
        while done < len(order) and order[done] in waiting:
            yield order[done], waiting.pop(order[done])
            done += 1


def _play(
    numbered: Iterable[tuple[int, Request]], times: Sequence[float], counter: Counter
) -> Iterator[tuple[int, Prediction | Problem]]:
    catalog, caches = load_catalog(), Caches()
    for number, request in numbered:
        if not request.model:
            request = replace(request, model=_UNNAMED[request.api])
        route = catalog.route_for_request(request)
        try:
            prefix = read_prefix(request, route.model, counter)
        except UserError as error:
            yield number, Problem(request.line, str(error))
            continue
        if request.batch and route.platform == "bedrock":  # its batches do not cache
            outcome = Outcome(prefix.tokens)
        else:
            outcome = caches.call(route, prefix, times[number], request.first_token_at)
        yield number, _priced(request.line, route, prefix, outcome, batch=request.batch)


def _priced(
    line: int, route: Route, prefix: Prefix, outcome: Outcome, *, batch: bool = False
) -> Prediction:
    usage, rates = outcome.usage(), route.model.rates
    cost = None if outcome.refusal else cost_of(usage, rates, batch=batch).input
    uncached = uncached_cost(usage, rates, batch=batch).input
    return Prediction(
        line, route, outcome, cost, uncached, prefix.estimated, prefix.error, prefix.missing
    )
