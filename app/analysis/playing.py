"""Playing a log's requests through the caches that they reach, in time order."""

import pickle
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from tempfile import TemporaryFile
from typing import NamedTuple

from cachewright.app.cache.mechanisms import Caches
from cachewright.app.cache.outcome import Outcome
from cachewright.app.catalog.model import Route
from cachewright.app.catalog.options import priced_for
from cachewright.app.catalog.registry import load_catalog
from cachewright.app.core.errors import UserError
from cachewright.app.core.prefix import Prefix
from cachewright.app.core.progress import report_progress
from cachewright.app.core.request import Request
from cachewright.app.importers.problems import Problem
from cachewright.app.importers.records import stand_in_for
from cachewright.app.tokens.counter import Counter
from cachewright.app.wire.prefix import read_prefix

MOST_HELD = 500  # requests that wait in memory for their turn


class Played(NamedTuple):
    route: Route
    prefix: Prefix
    at: float
    outcome: Outcome
    line: int
    batch: bool = False
    model_assumed: bool = False  # Gemini, Bedrock and Azure name the model in the URL, not the body


class Player:
    """Starts with every cache cold."""

    def __init__(self, counter: Counter) -> None:
        self._catalog, self._counter, self._caches = load_catalog(), counter, Caches()

    def play(self, request: Request, at: float) -> Played | Problem:
        if assumed := not request.model:
            request = replace(request, model=stand_in_for(request))
        route = priced_for(self._catalog.route_for_request(request), request.body)
        try:
            prefix = read_prefix(request, route.model, self._counter)
        except UserError as error:
            return Problem(request.line, str(error))
        if prefix.refused:
            return Problem(request.line, prefix.refused)
        if request.batch and route.platform == "bedrock":  # its batches do not cache
            outcome = Outcome(prefix.tokens)
        else:
            outcome = self._caches.call(route, prefix, at, request.first_token_at)
        return Played(route, prefix, at, outcome, request.line, request.batch, assumed)


def in_time_order(
    requests: Iterable[Request], stated: Sequence[float | None]
) -> Iterator[tuple[int, float, Request]]:
    """Each request's position and time. One with no time follows the one before it at once."""
    last = next((at for at in stated if at is not None), 0.0)
    times = [last := (last if at is None else at) for at in stated]
    numbered = zip(range(len(times)), requests, strict=False)  # a live log may have grown since
    order = sorted(range(len(times)), key=times.__getitem__)
    if all(number - turn < MOST_HELD for turn, number in enumerate(order)):
        yield from ((number, times[number], each) for number, each in in_order(numbered, order))
        return
    with TemporaryFile() as aside:  # as in a log that starts with its newest request
        starts = []
        for _, request in numbered:
            starts.append(aside.tell())
            pickle.dump(request, aside)
        for turn, number in enumerate(order):
            report_progress(turn / len(order), "Playing the log in time order")
            if number < len(starts):
                aside.seek(starts[number])
                yield number, times[number], pickle.load(aside)


def in_order[Item](
    numbered: Iterable[tuple[int, Item]], order: Sequence[int]
) -> Iterator[tuple[int, Item]]:
    """Holds only the items that come before their turn."""
    waiting: dict[int, Item] = {}
    done = 0
    for number, item in numbered:
        waiting[number] = item
        while done < len(order) and order[done] in waiting:
            yield order[done], waiting.pop(order[done])
            done += 1
