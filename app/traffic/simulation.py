"""A month of traffic as a few typical calls, each played through the cache model.

Calls that find the same starts of their prompt warm fare alike. So each situation that the
sample holds is staged once, with the earlier calls that make it, and weighed by its share.
"""

from collections import defaultdict
from dataclasses import replace
from functools import cache, lru_cache
from typing import NamedTuple

from cachewright.app.cache.entries import Life
from cachewright.app.cache.mechanisms import open_cache
from cachewright.app.cache.outcome import Outcome
from cachewright.app.catalog.model import Mechanism, Route
from cachewright.app.core.assumptions import Assumptions
from cachewright.app.layout.document import Block, Turn
from cachewright.app.layout.parts import conversation_of, history_turns
from cachewright.app.layout.traffic import Traffic
from cachewright.app.layout.values import Moment
from cachewright.app.traffic.sharing import (
    KEEP_WARM_AT,
    Sharing,
    key_rates,
    prewarming,
    sharing_of,
    stranger,
    warming_call,
    warming_end,
)
from cachewright.app.traffic.stream import mean_turns
from cachewright.app.traffic.template import Template
from cachewright.app.traffic.warmth import Situation, idle_refreshes, situations

_EXACT_TURNS = 8
_TURNS_PER_ANCHOR, _MOST_ANCHORS = 20, 6
_NOW = 1e8


class Typical(NamedTuple):
    """One kind of call."""

    share: float  # of the real calls; calls that only warm the cache come on top
    outcome: Outcome
    elsewhere: Outcome  # on another machine, warm only with what the whole cache key shares
    cold: Outcome
    warming: bool = False


def arrivals_only(traffic: Traffic, route: Route) -> Traffic:
    """Without what has no bearing on hits, so that more simulations share one sample."""
    by_organization = route.mechanism is Mechanism.ANTHROPIC and route.platform in (
        "bedrock",
        "vertex",
    )
    workspaces = 1 if by_organization else traffic.workspaces
    return replace(traffic, output_tokens=0, batch=False, measured=(), workspaces=workspaces)


def simulate(
    template: Template, traffic: Traffic, assumptions: Assumptions, *, colder: bool
) -> list[Typical]:
    """Unless `colder` is asked for, a call's `elsewhere` and `cold` are just its outcome."""
    target, latency = template.route.target, assumptions.first_token_seconds
    traffic = arrivals_only(traffic, template.route)
    sharing = sharing_of(template, assumptions, has_turns=mean_turns(traffic) > 1)
    stage = _Stage(template, sharing, traffic.burst, assumptions)
    kept = warming_end(template, assumptions, shared_by_all=True) if target.keep_warm else None
    growth = conversation_of(template.layout)
    if growth:  # only how it grows
        samples = (Turn(),) * len(growth.turns)
        growth = Block("", "", trim=growth.trim, window=growth.window, turns=samples)
    key_depth = len(key_rates(template))
    whole_key = sum(1 << at for at, level in enumerate(sharing.levels) if level.depth <= key_depth)

    calls = []
    for situation, share in _anchored(traffic, sharing, latency, growth, kept_warm=bool(kept)):
        turn = situation.turn
        others = Situation(turn, situation.warm & whole_key, 0, 0), Situation(turn, 0, 0, 0)
        plays = map(stage.play, (situation, *(others if colder else (situation, situation))))
        for (part, outcome, warming), elsewhere, cold in zip(*plays, strict=True):
            calls.append(Typical(share * part, outcome, elsewhere[1], cold[1], warming))
    if kept:
        every = template.lives(assumptions)[kept.lifetime].extension * KEEP_WARM_AT
        cache, call = open_cache(template.route, assumptions), template.shape(0).prefix
        _, read = (cache.call(warming_call(call, kept), at) for at in (0, 1))
        share = idle_refreshes(traffic, sharing.rates, every, latency)
        calls.append(Typical(share, read, read, read, warming=True))
    return calls


class _Stage:
    def __init__(
        self, template: Template, sharing: Sharing, burst: int, assumptions: Assumptions
    ) -> None:
        self._route, self._sharing, self._assumptions = template.route, sharing, assumptions
        self._prefix = cache(template.prefix)
        self._shortest = min(
            [*sharing.own, *(level.life for level in sharing.levels)], default=None
        )
        # The first conversation of a burst, and one for all the others.
        self._members = [1 / burst, 1 - 1 / burst] if burst > 1 else [1.0]
        self._prewarm = prewarming(template, assumptions) if burst > 1 else None
        self.play = cache(self._play)

    def _play(self, situation: Situation) -> list[tuple[float, Outcome, bool]]:
        """Each call's share of the situation, its outcome, and whether it only warms."""
        sharing, (turn, warm, own, ticked) = self._sharing, situation
        earlier = (float(sharing.clocks[ticked - 1] if ticked else 0),) * turn
        members = [Moment(0, 0, number, turn, earlier, 0) for number in range(len(self._members))]
        before = [(sharing.own[own - 1], moment.at_turn(turn - 1)) for moment in members if own]
        for bit, level in enumerate(sharing.levels):
            if warm >> bit & 1:
                opens = level.openers_only or not any(
                    other.openers_only and other.depth == level.depth for other in sharing.levels
                )
                before.append((level.life, stranger(sharing, level.depth, bit + 2, int(not opens))))

        cache = open_cache(self._route, self._assumptions)
        for life, moment in sorted(before, key=lambda call: call[0], reverse=True):
            cache.call(self._prefix(moment), _NOW - self._age(life))
        played = []
        if self._prewarm and not turn:
            played.append((self._members[0], cache.call(self._prewarm(members[0]), _NOW), True))
        readable = _NOW + self._assumptions.first_token_seconds
        for share, moment in zip(self._members, members, strict=True):
            played.append((share, cache.call(self._prefix(moment), _NOW, readable), False))
        return played

    def _age(self, life: Life) -> float:
        """Within this life, and past any shorter one."""
        if self._shortest is None or life == self._shortest:
            return 0.0
        return (self._shortest.seconds + life.seconds) / 2


@lru_cache(maxsize=512)
def _anchored(
    traffic: Traffic, sharing: Sharing, latency: float, growth: Block | None, *, kept_warm: bool
) -> list[tuple[Situation, float]]:
    found = situations(traffic, sharing, latency, kept_warm=kept_warm)
    anchors = _anchors(growth, max(situation.turn for situation in found) + 1)
    shares: dict[Situation, float] = defaultdict(float)
    for situation, share in found.items():
        for turn, part in anchors[situation.turn]:
            shares[situation._replace(turn=turn)] += share * part
    return [(situation, share) for situation, share in shares.items() if share > 0]


def _anchors(growth: Block | None, turns: int) -> dict[int, list[tuple[int, float]]]:
    """Each turn as a blend of two like it, with the same length of history on average."""
    if growth is None:
        return {turn: [(min(turn, 1), 1.0)] for turn in range(turns)}
    exact = turns if turns <= _EXACT_TURNS else 2
    blends = {turn: [(turn, 1.0)] for turn in range(exact)}
    kinds: dict[tuple[bool, int], list[tuple[int, int]]] = defaultdict(list)
    for turn in range(exact, turns):
        history = history_turns(growth, turn)
        trimmed = history.start != history_turns(growth, turn - 1).start
        kinds[trimmed, turn % (len(growth.turns) or 1)].append((len(history), turn))
    for members in kinds.values():
        first_with = dict(reversed(members))
        lengths = sorted(first_with)
        steps = min(lengths[-1] // _TURNS_PER_ANCHOR + 1, _MOST_ANCHORS - 1)
        chosen = sorted({lengths[(len(lengths) - 1) * step // steps] for step in range(steps + 1)})
        for length, turn in members:
            low = max(anchor for anchor in chosen if anchor <= length)
            high = min(anchor for anchor in chosen if anchor >= length)
            part = (length - low) / (high - low or 1)
            blends[turn] = [(first_with[low], 1 - part), (first_with[high], part)]
    return blends
