"""Traffic played call by call from a cold cache, at full volume."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from cachewright.app.cache.mechanisms import open_cache
from cachewright.app.cache.outcome import Cache, Outcome
from cachewright.app.core.assumptions import Assumptions
from cachewright.app.layout.traffic import Traffic
from cachewright.app.layout.values import Moment
from cachewright.app.traffic.sharing import KEEP_WARM_AT, prewarming, warming_call, warming_end
from cachewright.app.traffic.simulation import arrivals_only
from cachewright.app.traffic.stream import opening
from cachewright.app.traffic.template import Template


class Played(NamedTuple):
    moment: Moment
    outcome: Outcome
    warming: bool = False


def moments(traffic: Traffic, rows: int, least_gap: float) -> Iterator[list[Moment]]:
    """The first calls in time order, a burst at a time."""
    stream = opening(traffic, rows, least_gap)
    random = np.random.default_rng(traffic.seed + 1)
    users, draws = (random.integers(most, size=rows).tolist() for most in (traffic.users, 2**62))
    for row in np.argsort(stream.at, kind="stable")[:rows].tolist():
        number, turn = int(stream.conversation[row]), int(stream.turn[row])
        *earlier, at = stream.at[row - turn : row + 1].tolist()
        first = number * traffic.burst
        yield [
            Moment(at, users[number], conversation, turn, tuple(earlier), draws[number])
            for conversation in range(first, first + min(traffic.burst, rows))
        ]


def replay(
    template: Template, traffic: Traffic, assumptions: Assumptions, calls: int
) -> Iterator[Played]:
    """So many real calls, and the keep-warm and pre-warm calls between them."""
    route, latency = template.route, assumptions.first_token_seconds
    workspaces = arrivals_only(traffic, route).workspaces
    caches: dict[int, Cache] = defaultdict(lambda: open_cache(route, assumptions))
    keep = route.target.keep_warm and warming_end(template, assumptions, shared_by_all=True)
    prewarm = prewarming(template, assumptions) if traffic.burst > 1 else None
    last_calls: dict[int, float] = {}
    for burst in moments(traffic, calls, latency):
        first = burst[0]
        workspace = first.user % workspaces
        cache = caches[workspace]
        if keep:
            every = template.lives(assumptions)[keep.lifetime].extension * KEEP_WARM_AT
            call = warming_call(template.prefix(first), keep)
            for at in np.arange(last_calls.get(workspace, first.at) + every, first.at, every):
                yield Played(Moment(float(at)), cache.call(call, at), warming=True)
            last_calls[workspace] = first.at
        if prewarm and not first.turn:
            yield Played(first, cache.call(prewarm(first), first.at), warming=True)
        for moment in burst[:calls]:
            yield Played(moment, cache.call(template.prefix(moment), first.at, first.at + latency))
        if (calls := calls - len(burst)) <= 0:
            return
