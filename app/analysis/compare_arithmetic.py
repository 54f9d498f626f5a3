"""How each figure of a comparison comes about, as lines that a reader can check."""

from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from cachewright.app.analysis.compare import Comparison, Row, input_room
from cachewright.app.cache.mechanisms import lives_of
from cachewright.app.catalog.model import Mechanism
from cachewright.app.core.assumptions import Assumptions
from cachewright.app.core.prefix import Lifetime
from cachewright.app.core.wording import Dollars, duration, percent, plural, tokens
from cachewright.app.layout.traffic import DAYS_PER_MONTH, Spacing, Traffic
from cachewright.app.traffic.bill import Bill, Item, Month


class Figure(StrEnum):
    COST = "Monthly cost as designed"
    LOW = "Monthly cost with the most hits"
    HIGH = "Monthly cost with the fewest hits"
    UNCACHED = "Monthly cost with no caching"
    BASELINE = "Monthly cost of the baseline"
    SAVING = "Monthly saving against no caching"
    GAIN = "Monthly gain against the baseline"
    HIT_RATE = "Hit rate"
    TOKENS = "Input tokens a call"
    MINIMUM = "Cached tokens against the minimum"
    CONTEXT = "Longest call against the context window"
    REPAYMENT = "Reads needed to repay a write"


class Line(NamedTuple):
    label: str
    working: str  # a quantity times a rate, say; may be empty
    result: str


@dataclass(frozen=True, slots=True)
class Arithmetic:
    title: str
    lines: tuple[Line, ...]  # the last is the figure itself
    notes: tuple[str, ...] = ()


def explain(
    comparison: Comparison, row: Row, figure: Figure, assumptions: Assumptions
) -> Arithmetic:
    title, bill, traffic = f"{figure}: {row.label}", row.bill, comparison.traffic
    notes = [note for note in (row.problem, comparison.assumed) if note]
    if figure is Figure.BASELINE:
        bill = row.baseline
        notes = [] if bill else ["No baseline is pinned, or it cannot be sent to this target."]
        notes += [bill.refusal.message] if bill and bill.refusal else []
    if not bill:
        return Arithmetic(title, (Line(figure, "", "unknown"),), tuple(notes))
    months = {
        Figure.COST: bill.expected,
        Figure.BASELINE: bill.expected,
        Figure.LOW: bill.low,
        Figure.HIGH: bill.high,
        Figure.UNCACHED: bill.uncached,
    }
    if figure in months:
        lines = bill_lines(months[figure], traffic, row.places)
        if (bill.refusal and figure is not Figure.UNCACHED) or row.fits_context is False:
            lines = [Line(figure, "", "refused")]
        notes += _price_notes(row, traffic)
    else:
        lines = _other_lines(row, bill, figure, traffic)
    if figure is Figure.HIT_RATE or (figure in months and figure is not Figure.UNCACHED):
        notes += hit_notes(row, bill, traffic, assumptions)
    if figure is Figure.MINIMUM and row.route and row.route.model.minimum is None:
        notes.append("This model’s minimum is unknown, so its provider’s usual one is assumed.")
    elif figure is Figure.MINIMUM and row.route and row.route.model.minimum_assumed_from:
        notes.append(f"The minimum is assumed from {row.route.model.minimum_assumed_from}.")
    notes += [f"Not counted: {what}." for what in row.missing]
    return Arithmetic(title, tuple(lines), tuple(notes))


def bill_lines(month: Month, traffic: Traffic, places: int) -> list[Line]:
    """To the cent at least, so that a reader's calculator agrees."""
    dollars = Dollars(max(places, 2))
    amounts = dollars.parts([charge.amount for charge in month.charges], month.cost.total)
    week = f" × {traffic.days_per_week}/7" if traffic.days_per_week < 7 else ""
    volume = f"{traffic.calls_per_day:,.10g} a day × {DAYS_PER_MONTH} days{week}"
    lines = [Line("Calls", volume, tokens(traffic.calls_per_month))]
    for charge, amount in zip(month.charges, amounts, strict=True):
        unit = "token-hours" if charge.item is Item.STORAGE else "tokens"
        working = f"{tokens(charge.quantity)} {unit} × {_price(charge.rate)} a million"
        label = f"{charge.item}, long context" if charge.long_context else charge.item.value
        lines.append(Line(label, working, amount))
    return [*lines, Line("Total", "", dollars(month.cost.total))]


def _price(usd: float | None) -> str:
    """Unrounded, so that the product can be checked."""
    if usd is None:
        return "an unknown price"
    return f"${usd:.2f}" if abs(usd - round(usd, 2)) < 1e-9 else f"${usd:.6g}"


def _other_lines(row: Row, bill: Bill, figure: Figure, traffic: Traffic) -> list[Line]:
    def counted(count: float | None) -> str:
        return tokens(count, estimated=row.estimated)

    sent = bill.uncached.usage.input_tokens
    match figure:
        case Figure.SAVING | Figure.GAIN:
            saves, money = figure is Figure.SAVING, row.dollars.bare
            before = (row.uncached_cost, row.saving) if saves else (row.baseline_cost, row.gain)
            return [
                Line("No caching" if saves else "Baseline", "", money(before[0])),
                Line("As designed", "", money(row.cost)),
                Line("Saved", f"{money(before[0])} − {money(row.cost)}", money(before[1])),
            ]
        case Figure.HIT_RATE:
            read = bill.hit_rate * sent
            return [
                Line("Input tokens a month", "", counted(sent)),
                Line("Read from the cache", "", counted(read)),
                Line("Hit rate", f"{tokens(read)} ÷ {tokens(sent)}", percent(row.hit_rate)),
            ]
        case Figure.TOKENS:
            working = f"{tokens(sent)} tokens ÷ {tokens(bill.calls)} calls"
            return [Line("Mean input a call", working, counted(row.tokens_per_call))]
        case Figure.MINIMUM:
            if row.cached_tokens is None:
                return [Line("Nothing is cached on this target", "", "–")]
            spare = row.cached_tokens - row.minimum
            return [
                Line("Tokens up to the last breakpoint", "", counted(row.cached_tokens)),
                Line("Minimum", "", tokens(row.minimum)),
                Line("Over by" if spare >= 0 else "Short by", "", counted(abs(spare))),
            ]
        case Figure.CONTEXT:
            if not row.route or (room := input_room(row.route, traffic)) is None:
                return [Line("Context window", "", "unknown")]
            model = row.route.model
            working = f"{tokens(model.context_window)} − {tokens(traffic.output_tokens)} output"
            if room == model.max_input:
                working = f"the model’s limit, within {tokens(model.context_window)}"
            return [
                Line("Room for input", working, tokens(room)),
                Line("Longest call", "", counted(bill.largest_call)),
                Line("Room left", "", counted(room - bill.largest_call)),
            ]
    if not (repay := row.repayment):
        return [Line(figure, "", "unknown")]
    saved = repay.input - repay.read
    reads = "never" if repay.reads is None else str(repay.reads)
    return [
        Line(f"Extra cost of a write for {duration(repay.seconds)}", "", _price(repay.premium)),
        Line("Saved by a read", f"{_price(repay.input)} − {_price(repay.read)}", _price(saved)),
        Line("Reads needed", f"{_price(repay.premium)} ÷ {_price(saved)}, rounded up", reads),
    ]


def _price_notes(row: Row, traffic: Traffic) -> list[str]:
    notes = ["Token counts are estimated."] if row.estimated else []
    if row.route and (rates := row.route.model.rates).source:
        checked = f", checked {rates.checked}" if rates.checked else ""
        notes.append(f"{'Batch prices' if traffic.batch else 'Prices'}: {rates.source}{checked}.")
    return [*notes, *row.cautions]


def hit_notes(row: Row, bill: Bill, traffic: Traffic, assumptions: Assumptions) -> list[str]:
    """What this row's hit rate rests on."""
    if bill.measured:
        return ["The hit rate is the measured one that was entered, not a prediction."]
    notes = [f"Predicted by simulating {describe(traffic)}."]
    chances = {
        Mechanism.OPENAI_AUTOMATIC: assumptions.openai_automatic_hit_chance,
        Mechanism.GEMINI_IMPLICIT: assumptions.gemini_implicit_hit_chance,
    }
    mechanism = row.route.mechanism if row.route else None
    if mechanism in chances:
        notes.append(
            f"No hit is guaranteed. A warm prefix is assumed to hit {percent(chances[mechanism])} "
            "of the time, and the range runs from none to all."
        )
    if row.route and mechanism is Mechanism.LONGEST_PREFIX:
        life = duration(lives_of(row.route, assumptions)[Lifetime.SHORT].seconds)
        notes.append(f"Its cache rules are not known. Any start is assumed to be kept for {life}.")
    if bill.overflow:
        notes.append(
            f"{percent(bill.overflow)} of calls are above the "
            f"{assumptions.openai_calls_per_minute_per_machine:g} a minute that one machine takes "
            f"per cache key. {percent(assumptions.openai_spill_chance)} of those are assumed to "
            "meet a cold machine."
        )
    if traffic.batch and mechanism is Mechanism.GEMINI_EXPLICIT:
        notes.append("It assumes that each batch runs while its cache object lives.")
    elif traffic.batch:
        notes.append("Hits within a batch are not guaranteed, so the range includes none.")
    if bill.warming_calls:
        notes.append(f"It includes {tokens(bill.warming_calls)} calls that only warm the cache.")
    return notes


def describe(traffic: Traffic) -> str:
    """As a phrase: 3,000 calls a day from 600 users, in conversations of 4 calls..."""
    parts = [f"{plural(traffic.calls_per_day, 'call')} a day from {plural(traffic.users, 'user')}"]
    if traffic.arrivals:
        parts.append(f"timed as in {traffic.arrivals.name}")
    elif traffic.turns > 1:
        about = "about " if traffic.spacing is Spacing.RANDOM else ""
        gap = duration(traffic.gap_seconds)
        parts.append(f"in conversations of {traffic.turns} calls {about}{gap} apart")
    if traffic.burst > 1:
        parts.append(f"{traffic.burst:,} at a time")
    if traffic.hours_per_day < 24:
        parts.append(f"{plural(traffic.hours_per_day, 'hour')} a day")
    if traffic.days_per_week < 7:
        parts.append(f"{plural(traffic.days_per_week, 'day')} a week")
    if traffic.workspaces > 1:
        parts.append(f"across {traffic.workspaces:,} workspaces")
    return ", ".join(parts)
