"""Random small layouts, and their cheapest form by brute force. It shares no search code."""

import math
import random
from dataclasses import replace
from itertools import combinations, permutations, product

from cachewright.app.analysis.engine import shared_counter
from cachewright.app.cache.outcome import Case
from cachewright.app.catalog.cost import cost_of
from cachewright.app.catalog.registry import load_catalog
from cachewright.app.core.target import CacheMode, Target
from cachewright.app.layout.document import Breakpoint, Kind, Role
from cachewright.app.layout.traffic import DAY, Spacing, Traffic
from cachewright.app.traffic.bill import monthly_bill
from cachewright.app.traffic.replay import replay
from cachewright.app.traffic.template import template_of
from tests.app.traffic.layouts import LONG, SHORT, SONNET, history, layout_of, question, text

MODELS = (SONNET, "claude-haiku-4-5", "gpt-6.1-sol", "gpt-5.4", "gemini-3.8-flash")
CHANGING = ("hour", "minute", "team", "tenant", "user", "topic", "question")
OBJECT_MINUTES = (1, 2, 3, 5, 10, 20, 30, 60, 120, 240, 480, 600, 720, 1_440)


def random_case(seed):
    """A layout, and each way to cut it into blocks."""
    draw = random.Random(seed)
    chat = draw.random() < 0.2

    def block(name, variable):
        size = draw.choice((20, 300, 900, 2_500, 5_000))
        lifetime, pinned = draw.choice((None, None, SHORT, LONG)), draw.random() < 0.08
        return text(name, size, variable, lifetime, pinned=pinned)

    variables = [None, *(draw.choice((None, *CHANGING, *CHANGING)) for _ in range(2 - chat))]
    draw.shuffle(variables)
    blocks = [block(name, variable) for name, variable in zip("abc", variables, strict=False)]
    cuts = [blocks]
    line, body = blocks[:2]
    if line.variable_names and not body.variable_names and draw.random() < 0.5:
        line = replace(text("a", 12, variables[0]), text=f"It is {{{{{variables[0]}}}}}.\n")
        body = text("b", draw.choice((900, 5_000)))
        cuts = [[replace(body, text=line.text + body.text), *blocks[2:]], [line, body, *blocks[2:]]]
    cuts = [[*cut, *[history()] * chat, question()] for cut in cuts]
    burst = draw.choice((1, 1, 1, 20))
    traffic = Traffic(
        round(10 ** draw.uniform(1.3, 5)),
        draw.choice((3, 50, 5_000)),
        turns=draw.choice((3, 4) if chat else (1, 1, 3)),
        gap_seconds=draw.choice((30, 400)),
        hours_per_day=draw.choice((8, 24)),
        burst=burst,
        spacing=draw.choice(list(Spacing)) if burst > 1 else Spacing.RANDOM,
        output_tokens=draw.choice((0, 50)),
    )
    return layout_of(Target(draw.choice(MODELS)), *cuts[0], traffic=traffic), cuts


def bill(layout):
    route = load_catalog().route(layout.targets[0])
    return monthly_bill(layout, route, shared_counter(), layout.traffic)


def cost(layout):
    return math.inf if (total := bill(layout).total) is None else total


def marked(layout, blocks, marks, **fields):
    blocks = (
        replace(b, breakpoint=Breakpoint(marks[at]) if at in marks else None)
        for at, b in enumerate(blocks)
    )
    target = Target(layout.targets[0].model, **fields)
    return replace(layout, blocks=tuple(blocks), targets=(target,))


def usual_advice(layout):
    """Whole blocks from slowest to fastest, and one breakpoint after those that never change."""
    end = next(at for at, b in enumerate(layout.blocks) if b.role is Role.USER or b.turns)
    ranked = sorted(
        _orders(layout.blocks[:end]), key=lambda order: [layout.rate_of(b).speed for b in order]
    )
    blocks = (*ranked[0], *layout.blocks[end:])
    stable = next(at for at, b in enumerate(blocks) if b.variable_names or b.turns)
    return marked(layout, blocks, {stable - 1: SHORT})


def _orders(blocks):
    """All in which nothing has crossed a pinned block."""
    for order in permutations(blocks):
        pins = ((order.index(b), blocks.index(b)) for b in blocks if b.pinned)
        if all(set(order[:now]) == set(blocks[:was]) for now, was in pins):
            yield order


def _arrangements(blocks):
    chat = next((b for b in blocks if b.kind is Kind.CONVERSATION), None)
    if not chat:
        yield from ((*order, blocks[-1]) for order in _orders(blocks[:-1]))
        return
    for order in _orders(blocks):
        at = order.index(chat)
        if blocks[-1] in order[at:]:
            forms = (
                [replace(b, role=Role.USER, this_turn_only=only) for only in (False, True)]
                if b.role is Role.SYSTEM
                else [b]
                for b in order[at + 1 :]
            )
            yield from ((*order[: at + 1], *turn) for turn in product(*forms))


def _settings(layout, blocks):
    route = load_catalog().route(layout.targets[0])
    yield {}, {"mode": CacheMode.OFF}
    yield {}, {"mode": CacheMode.AUTOMATIC}
    # Nothing from a block that changes on every request is ever read, except as history.
    ends = (at for at, b in enumerate(blocks) if b.turns or "question" in b.variable_names)
    places = range(len(blocks) if blocks[end := next(ends)].turns else end)
    if route.model.explicit_objects:
        for at, minutes in product(places, OBJECT_MINUTES):
            yield {at: SHORT}, {"mode": CacheMode.EXPLICIT, "cache_seconds": 60 * minutes}
    if not route.mechanism.takes_markers:
        return
    modes = ((CacheMode.EXPLICIT, SHORT), (CacheMode.AUTOMATIC, SHORT), (CacheMode.AUTOMATIC, LONG))
    for chosen in (each for size in range(5) for each in combinations(places, size)):
        for long, (mode, lifetime), keep_warm, prewarm in product(
            range(len(chosen) + 1), modes, (False, True), {False, layout.traffic.burst > 1}
        ):
            if lifetime is SHORT or long == len(chosen):  # no long one may follow a short one
                marks = {at: LONG if number < long else SHORT for number, at in enumerate(chosen)}
                yield (
                    marks,
                    {
                        "mode": mode,
                        "lifetime": lifetime,
                        "keep_warm": keep_warm,
                        "prewarm": prewarm,
                    },
                )


def cheapest(layout, cuts):
    tried = (
        marked(layout, blocks, marks, **fields)
        for cut in cuts
        for blocks in _arrangements(cut)
        for marks, fields in _settings(layout, blocks)
    )
    return min(tried, key=cost)


def played_cost(layout, calls):
    """A month's bill from playing every call, over whole days after the first."""
    route, traffic = load_catalog().route(layout.targets[0]), layout.traffic
    template = template_of(layout, route, shared_counter())
    played = list(replay(template, traffic, layout.assumptions, calls))
    end = played[-1].moment.at // DAY * DAY
    counted = [call for call in played if DAY <= call.moment.at < end]
    usages = (
        c.outcome.usage(Case.EXPECTED, traffic.output_tokens * (not c.warming)) for c in counted
    )
    spent = sum(cost_of(usage, route.model.rates).total for usage in usages)
    return spent / sum(not call.warming for call in counted) * traffic.calls_per_month
