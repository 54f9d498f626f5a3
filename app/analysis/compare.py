"""One prompt and one traffic pattern, priced on each of a layout's targets."""

import math
from dataclasses import dataclass, replace

from cachewright.app.analysis.engine import shared_counter
from cachewright.app.cache.entries import Life
from cachewright.app.cache.mechanisms import minimum_of
from cachewright.app.cache.outcome import Effect, PlacedBreakpoint
from cachewright.app.catalog.model import Mechanism, Route
from cachewright.app.catalog.options import option_notes
from cachewright.app.catalog.registry import load_catalog, today
from cachewright.app.catalog.wording import fate
from cachewright.app.core.errors import UserError
from cachewright.app.core.prefix import Lifetime
from cachewright.app.core.progress import report_progress
from cachewright.app.core.target import Target
from cachewright.app.core.wording import Dollars
from cachewright.app.layout.document import Layout
from cachewright.app.layout.measured import fingerprint, still_true
from cachewright.app.layout.parts import conversation_of, designed_moment
from cachewright.app.layout.traffic import PRESET_NAMES, PRESETS, Traffic
from cachewright.app.traffic.bill import Bill, bill_of, monthly_bill
from cachewright.app.traffic.sharing import cold_call
from cachewright.app.traffic.stream import mean_turns
from cachewright.app.traffic.template import template_of


@dataclass(frozen=True, slots=True)
class Repayment:
    """USD per million tokens, at the lifetime that the target writes with."""

    input: float
    read: float
    premium: float  # what a write costs above the plain input that it replaces
    seconds: float

    @property
    def reads(self) -> int | None:
        """None if reads are no cheaper than plain input."""
        if self.premium <= 0:
            return 0
        saved = self.input - self.read
        return math.ceil(round(self.premium / saved, 9)) if saved > 0 else None


@dataclass(frozen=True, slots=True)
class Row:
    """Without a `route` or a `bill`, `problem` says why."""

    target: Target
    label: str
    route: Route | None = None
    bill: Bill | None = None  # as designed, and with no caching
    baseline: Bill | None = None  # the pinned layout on today's traffic
    problem: str | None = None  # why there is no cost: a refusal, or an unknown price
    estimated: bool = False  # its token counts are
    missing: tuple[str, ...] = ()  # what could not be counted
    cached_tokens: int | None = None  # up to the last breakpoint; None if nothing is cached
    minimum: int = 0  # a usual one if the model's is unknown
    clears_minimum: bool | None = None  # None: nothing is cached, or too close to call
    fits_context: bool | None = None  # None: the window is unknown
    repayment: Repayment | None = None
    fate: str = ""  # a phrase, if the model is rerouted or shuts down
    price_notes: tuple[str, ...] = ()  # on the request's tier, speed and region
    rank: int | None = None  # from 1, by expected cost
    too_close_to: tuple[str, ...] = ()  # the labels of rows whose ranges overlap this one's
    places: int = 2  # of a dollar, to which the whole comparison is shown

    @property
    def dollars(self) -> Dollars:
        return Dollars(self.places, self.estimated)

    @property
    def cautions(self) -> list[str]:
        """Sentences that start with its label."""
        said = [f"{self.fate}."] * bool(self.fate) + list(self.price_notes)
        return [f"{self.label}: {each[0].lower()}{each[1:]}" for each in said]

    @property
    def cost(self) -> float | None:
        return None if self.problem or not self.bill else self.bill.total

    @property
    def cost_range(self) -> tuple[float, float] | None:
        if self.cost is None or not self.bill:
            return None
        return self.bill.low.cost.total or self.cost, self.bill.high.cost.total or self.cost

    @property
    def uncached_cost(self) -> float | None:
        return (
            self.bill.uncached.cost.total if self.bill and self.fits_context is not False else None
        )

    @property
    def baseline_cost(self) -> float | None:
        return self.baseline.total if self.baseline else None

    @property
    def saving(self) -> float | None:
        """Against no caching, as the two are shown. Negative where caching loses money."""
        return self.dollars.less(self.uncached_cost, self.cost)

    @property
    def gain(self) -> float | None:
        """Against the baseline, as the two are shown."""
        return self.dollars.less(self.baseline_cost, self.cost)

    @property
    def hit_rate(self) -> float | None:
        refused = not self.bill or self.bill.refusal or self.fits_context is False
        return None if refused or not self.bill else self.bill.hit_rate

    @property
    def tokens_per_call(self) -> float | None:
        return self.bill.uncached.usage.input_tokens / self.bill.calls if self.bill else None


@dataclass(frozen=True, slots=True)
class Comparison:
    traffic: Traffic
    rows: tuple[Row, ...]  # cheapest first, then those with no cost
    assumed: str | None = None  # a sentence, if the traffic or its volume is not the user's

    def row(self, target_id: str) -> Row:
        return next(row for row in self.rows if row.target.id == target_id)


def traffic_of(layout: Layout) -> tuple[Traffic, str | None]:
    """The layout's own, or else a preset and a sentence that says so."""
    if traffic := layout.traffic:
        volume = f"The volume is not known, so {traffic.calls_per_day:,.0f} calls a day is assumed."
        return still_true(layout, traffic), None if traffic.volume_known else volume
    preset = "support-chat" if conversation_of(layout) else "document-qa"
    traffic = PRESETS[preset]
    return traffic, (
        f"This layout has no traffic, so the “{PRESET_NAMES[preset]}” preset is assumed: "
        f"{traffic.calls_per_day:,.0f} calls a day."
    )


def traffic_to_edit(layout: Layout) -> Traffic:
    """Saving another change to it must not make an assumed volume the user's."""
    traffic, assumed = traffic_of(layout)
    return replace(traffic, volume_known=not assumed)


def with_hit_rate(layout: Layout, target_id: str, measured: float | None) -> Layout:
    """Measured on the prompt as it is now. None goes back to the prediction."""
    prompt = fingerprint(layout, target_id)
    traffic = traffic_to_edit(layout).with_measured(target_id, measured, prompt)
    return replace(layout, traffic=traffic)


def smoothing_caution(layout: Layout) -> str:
    if not layout.smoothed:
        return ""
    return (
        "The imported requests had a fault that this layout lacks, so they may cost more than "
        f"shown. {layout.smoothed[0]}"
    )


def compare(layout: Layout) -> Comparison:
    traffic, assumed = traffic_of(layout)
    rows = []
    for done, target in enumerate(layout.targets):
        report_progress(done / len(layout.targets), "Pricing the models")
        rows.append(_row(layout, target, traffic))
    labels = [row.label for row in rows]
    rows = [r if labels.count(r.label) == 1 else replace(r, label=r.target.id) for r in rows]
    bills = (usd for row in rows for usd in (row.cost, row.uncached_cost, row.baseline_cost))
    places = Dollars.for_bills(bills).places
    return Comparison(traffic, ranked([replace(row, places=places) for row in rows]), assumed)


def _row(layout: Layout, target: Target, traffic: Traffic) -> Row:
    route = None
    try:
        route = load_catalog().route(target)
        template = template_of(layout, route, shared_counter())
        bill = bill_of(template, traffic, layout.assumptions)
    except UserError as error:
        return Row(target, route.label if route else target.id, route, problem=str(error))
    route = template.route
    turn = min(designed_moment(layout).turn, int(mean_turns(traffic)) - 1)
    prefix = template.shape(turn).prefix
    placed = cold_call(template, turn, layout.assumptions).breakpoints
    last = next((point for point in reversed(placed) if point.effect is not Effect.IGNORED), None)
    minimum, room = minimum_of(route), input_room(route, traffic)
    clears = None
    if last and abs(last.tokens - minimum) >= prefix.error * last.tokens:
        clears = last.effect is not Effect.BELOW_MINIMUM
    fits = None if room is None else bill.largest_call <= room
    return Row(
        target,
        route.label,
        route,
        bill,
        _baseline(layout, target, traffic),
        _problem(route, bill, traffic, fits=fits),
        prefix.estimated,
        prefix.missing,
        last.tokens if last else None,
        minimum,
        clears,
        fits,
        _repayment(route, template.lives(layout.assumptions), last),
        fate(route.model, today()),
        tuple(option_notes(route, batch=traffic.batch)),
    )


def input_room(route: Route, traffic: Traffic) -> int | None:
    """The most input tokens that a call may have beside its reply."""
    window, most = route.model.context_window, route.model.max_input
    return window and min(window - traffic.output_tokens, most or window)


def _problem(route: Route, bill: Bill, traffic: Traffic, *, fits: bool | None) -> str | None:
    if bill.refusal:
        return bill.refusal.message
    if fits is False:
        return (
            f"The longest call sends {bill.largest_call:,} tokens, and the context window leaves"
            f" room for {max(input_room(route, traffic) or 0, 0):,} beside the reply."
        )
    if bill.total is not None:
        return None
    if route.model.rates.input is None:
        return "No price is known for this model."
    if traffic.batch and not route.model.rates.batch:
        return "No batch price is known."
    unpriced = dict.fromkeys(c.item.lower() for c in bill.expected.charges if c.rate is None)
    return f"No price is known for {', '.join(unpriced)}."


def _baseline(layout: Layout, target: Target, traffic: Traffic) -> Bill | None:
    """A hit rate measured since it was pinned says nothing of it, unless nothing has changed."""
    if not (pinned := layout.baseline):
        return None
    then = next((t for t in pinned.targets if t.id == target.id), target)
    prompts = [(each.blocks, each.variables, each.settings) for each in (pinned, layout)]
    if prompts[0] != prompts[1] or then != target:
        traffic = replace(traffic, measured=traffic_of(pinned)[0].measured)
    try:
        pinned = replace(pinned, assumptions=layout.assumptions)
        return monthly_bill(pinned, load_catalog().route(then), shared_counter(), traffic)
    except UserError:
        return None


def _repayment(
    route: Route, lives: dict[Lifetime, Life], last: PlacedBreakpoint | None
) -> Repayment | None:
    rates, lifetime = route.model.rates, last.lifetime if last else route.target.lifetime
    long = route.mechanism.takes_markers and lives[lifetime] != lives[Lifetime.SHORT]
    write, seconds = rates.write_long if long else rates.write_short, lives[lifetime].seconds
    if rates.input is None or rates.read is None or write is None:
        return None
    if route.mechanism is not Mechanism.GEMINI_EXPLICIT:
        return Repayment(rates.input, rates.read, write - rates.input, seconds)
    if rates.storage_per_hour is None:
        return None
    # An object replaces no input: it is made, and stored, on top of the calls that read it.
    premium = write + rates.storage_per_hour * seconds / 3_600
    return Repayment(rates.input, rates.read, premium, seconds)


def ranked(rows: list[Row]) -> tuple[Row, ...]:
    priced = sorted(((row, span) for row in rows if (span := row.cost_range)), key=_expected)
    placed = []
    for rank, (row, (low, high)) in enumerate(priced, 1):
        close = (
            o.label for o, span in priced if o is not row and low <= span[1] and span[0] <= high
        )
        placed.append(replace(row, rank=rank, too_close_to=tuple(close)))
    return (*placed, *(row for row in rows if not row.cost_range))


def _expected(priced: tuple[Row, tuple[float, float]]) -> float:
    return priced[0].cost or 0
