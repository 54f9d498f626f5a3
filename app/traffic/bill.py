"""What a layout costs in a month of its traffic, with the arithmetic."""

import math
from collections import defaultdict
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import NamedTuple

import numpy as np

from cachewright.app.cache.outcome import Case, Outcome, Refusal
from cachewright.app.catalog.cost import Cost, cost_of, rates_for
from cachewright.app.catalog.model import Mechanism, Rates, Route
from cachewright.app.core.assumptions import Assumptions
from cachewright.app.core.usage import Basis, Usage
from cachewright.app.layout.document import Layout
from cachewright.app.layout.traffic import Traffic
from cachewright.app.layout.variables import Changes
from cachewright.app.tokens.counter import Counter
from cachewright.app.traffic.sharing import key_rates
from cachewright.app.traffic.simulation import Typical, simulate
from cachewright.app.traffic.stream import Floats, open_seconds
from cachewright.app.traffic.template import Template, template_of
from cachewright.app.traffic.warmth import choices

_ON_OPENAI = (Mechanism.OPENAI_BREAKPOINTS, Mechanism.OPENAI_AUTOMATIC)
_INPUT, _READ, _SHORT, _LONG, _OUTPUT, _STORED, _CREATED = range(7)  # Usage, as a vector


class Item(StrEnum):
    PLAIN = "Plain input"
    READ = "Cache reads"
    WRITE_SHORT = "Cache writes"
    WRITE_LONG = "Long-lived cache writes"
    CREATED = "Cache objects created"
    STORAGE = "Cache storage"  # its quantity is in token-hours
    OUTPUT = "Output"


class Charge(NamedTuple):
    item: Item
    quantity: float  # tokens
    rate: float | None  # USD per million
    long_context: bool

    @property
    def amount(self) -> float | None:
        return None if self.rate is None else self.quantity * self.rate / 1e6


@dataclass(frozen=True, slots=True)
class Month:
    usage: Usage
    cost: Cost
    charges: tuple[Charge, ...]  # they add up to the cost


@dataclass(frozen=True, slots=True)
class Bill:
    """If there is a refusal, nobody would be billed this: the refused calls count as plain."""

    calls: float
    expected: Month
    low: Month  # with the most hits
    high: Month  # with the fewest
    uncached: Month
    hit_rate: float  # the share of the real calls' input tokens that is read from the cache
    largest_call: int  # input tokens
    warming_calls: float = 0.0  # keep-warm and pre-warm calls, on top of `calls`
    overflow: float = 0.0  # the share of calls above what one OpenAI machine takes
    measured: bool = False  # the hit rate is the user's, not the simulation's
    refusal: Refusal | None = None

    @property
    def total(self) -> float | None:
        """The expected cost, unless a price is unknown or the provider refuses the calls."""
        return None if self.refusal else self.expected.cost.total

    @property
    def weight(self) -> float:
        """The input bill in plain tokens; or where a price is unknown, at the usual ratios."""
        usage, uncached = self.expected.usage, self.uncached.cost.input
        if uncached and (cost := self.expected.cost.input) is not None:
            return cost / uncached * self.uncached.usage.input_tokens
        writes = 1.25 * (usage.write_short or 0) + 2 * (usage.write_long or 0)
        return usage.plain + 0.1 * (usage.read or 0) + writes


def monthly_bill(layout: Layout, route: Route, counter: Counter, traffic: Traffic) -> Bill:
    return bill_of(template_of(layout, route, counter), traffic, layout.assumptions)


def bill_of(template: Template, traffic: Traffic, assumptions: Assumptions) -> Bill:
    route, rates = template.route, template.route.model.rates
    overflow = _overflow(template, traffic, assumptions)
    measured = traffic.measured_on(route.target.id)
    # A batch runs when and where the provider likes, so only a named cache object is sure to hit.
    unsure = traffic.batch and route.mechanism is not Mechanism.GEMINI_EXPLICIT
    colder = bool(overflow) or unsure or measured is not None
    calls = simulate(template, traffic, assumptions, colder=colder)
    refusal = next((call.outcome.refusal for call in calls if call.outcome.refusal), None)
    if traffic.batch and route.platform == "bedrock":  # its batches do not cache
        plain = ((call, Outcome(call.outcome.input_tokens)) for call in calls if not call.warming)
        calls = [Typical(call.share, outcome, outcome, outcome) for call, outcome in plain]

    # By tier, warming or real, and then: cold, fewest, expected and most hits.
    sums: dict[tuple[bool, bool], Floats] = defaultdict(lambda: np.zeros((4, 7)))
    usual = rates_for(rates, 0, batch=traffic.batch)
    for call in calls:
        long = rates_for(rates, call.outcome.input_tokens, batch=traffic.batch) is not usual
        cases = _cases(call, traffic, overflow, assumptions.openai_spill_chance, unsure=unsure)
        sums[long, call.warming] += cases * (call.share * traffic.calls_per_month)
    real = [cases for (_, warming), cases in sums.items() if not warming]
    if measured is not None:
        for cases in real:
            cases[1:] = _at_hit_rate(cases[0], cases[2], measured)

    tiers = {False: usual, True: rates_for(rates, math.inf, batch=traffic.batch)}
    by_tier = {long: sums[long, False] + sums[long, True] for long in {long for long, _ in sums}}
    high, expected, low = (
        _month({long: cases[case] for long, cases in by_tier.items()}, tiers) for case in (1, 2, 3)
    )
    sent = np.isin(np.arange(7), (_INPUT, _OUTPUT))
    whole = np.sum(real, axis=0)[2].tolist()
    return Bill(
        traffic.calls_per_month,
        expected,
        min(low, expected, key=lambda month: month.cost.total or 0),
        max(high, expected, key=lambda month: month.cost.total or 0),
        _month({long: sums[long, False][0] * sent for long in by_tier}, tiers),
        whole[_READ] / (whole[_INPUT] or 1),
        max(call.outcome.input_tokens for call in calls),
        sum(call.share for call in calls if call.warming) * traffic.calls_per_month,
        overflow,
        measured is not None,
        refusal,
    )


def _overflow(template: Template, traffic: Traffic, assumptions: Assumptions) -> float:
    if template.route.mechanism not in _ON_OPENAI:
        return 0.0
    rates = tuple(key_rates(template))
    if any(rate.changes in (Changes.CONVERSATION, Changes.REQUEST) for rate in rates):
        return 0.0
    per_key = traffic.calls_per_day / math.prod(choices(traffic, rates))
    per_minute = max(per_key * 60 / open_seconds(traffic), traffic.burst)
    return max(1 - assumptions.openai_calls_per_minute_per_machine / per_minute, 0.0)


def _cases(
    call: Typical, traffic: Traffic, overflow: float, spill_chance: float, *, unsure: bool
) -> Floats:
    """One call when cold, and with the fewest, the expected and the most hits."""
    output = 0 if call.warming else traffic.output_tokens
    spilled = overflow * spill_chance
    usages = (
        call.cold.usage(Case.FEWEST_HITS, output),
        call.elsewhere.usage(Case.FEWEST_HITS, output),
        *(call.outcome.usage(case, output) for case in Case),
    )
    fewest = [1, 0, 0] if unsure else [spilled, overflow - spilled, 1 - overflow]
    mixes = [1, 0, 0, 0, 0], [*fewest, 0, 0], [spilled, 0, 0, 1 - spilled, 0], [0, 0, 0, 0, 1]
    vectors = [
        (
            u.input_tokens,
            u.read,
            u.write_short,
            u.write_long,
            output,
            u.stored_token_hours,
            u.created,
        )
        for u in usages
    ]
    return np.asarray(np.array(mixes) @ np.array(vectors), dtype=np.float64)


def _at_hit_rate(cold: Floats, simulated: Floats, hit_rate: float) -> Floats:
    """Fewer hits lead toward the cold call. More come out of the writes first."""
    read = hit_rate * simulated[_INPUT]
    if cold[_READ] <= read < simulated[_READ]:
        part = (read - cold[_READ]) / (simulated[_READ] - cold[_READ])
        return np.asarray(cold + (simulated - cold) * part, dtype=np.float64)
    usage = simulated.copy()
    if written := usage[_SHORT] + usage[_LONG]:
        usage[[_SHORT, _LONG]] *= max(1 - (read - usage[_READ]) / written, 0)
    usage[_READ] = read
    return usage


def _month(by_tier: dict[bool, Floats], tiers: dict[bool, Rates]) -> Month:
    charges: list[Charge] = []
    costs = []
    for long, vector in sorted(by_tier.items()):
        usage, rates = Usage(Basis.PREDICTED, *vector.tolist()), tiers[long]
        lines = (
            (Item.PLAIN, usage.plain, rates.input),
            (Item.READ, usage.read, rates.read),
            (Item.WRITE_SHORT, usage.write_short, rates.write_short),
            (Item.WRITE_LONG, usage.write_long, rates.write_long),
            (Item.CREATED, usage.created, rates.write_short),
            (Item.STORAGE, usage.stored_token_hours, rates.storage_per_hour),
            (Item.OUTPUT, usage.output, rates.output),
        )
        charges += [Charge(item, n, rate, long) for item, n, rate in lines if n and n > 1e-3]
        costs.append(cost_of(usage, replace(rates, long_context=None)))
    cost = Cost(*(None if None in parts else sum(parts) for parts in zip(*costs, strict=True)))
    total = np.sum(list(by_tier.values()), axis=0).tolist()
    return Month(Usage(Basis.PREDICTED, *total), cost, tuple(charges))
