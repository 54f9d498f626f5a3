"""The one story of the savings, which Present and every form of the report tell."""

from dataclasses import dataclass, replace
from datetime import date
from typing import NamedTuple

from cachewright.app.analysis.cache_map import cache_map
from cachewright.app.analysis.compare import Comparison, Row, compare, traffic_of
from cachewright.app.analysis.engine import routes_of, shared_counter
from cachewright.app.analysis.map_rows import CacheMap, View
from cachewright.app.analysis.optimizing import Change, Tuned, optimize
from cachewright.app.analysis.savings_changes import changes_between, moved_blocks
from cachewright.app.analysis.savings_proof import Proof, predicted_proof, saved_proofs
from cachewright.app.catalog.cost import Cost
from cachewright.app.core.errors import UserError
from cachewright.app.core.wording import Dollars
from cachewright.app.layout.document import Layout
from cachewright.app.layout.edits import with_baseline
from cachewright.app.layout.traffic import Traffic
from cachewright.app.traffic.bill import Bill, Month, monthly_bill

HITS_IN_LOW_CASE = 0.75  # of those expected, unless the provider's own rules allow fewer
MONTHS = 12


@dataclass(frozen=True, slots=True)
class Outlook:
    """A month on one target. None is unknown."""

    row: Row  # the improved layout, as `compare` prices it, with today's as its baseline
    low: Month | None  # the improved layout if hits disappoint
    low_today: Month | None  # they would disappoint today's layout too

    @property
    def dollars(self) -> Dollars:
        return self.row.dollars

    @property
    def unrounded(self) -> Outlook:
        return replace(self, row=replace(self.row, places=12))

    @property
    def today(self) -> Cost | None:
        known = self.row.baseline_cost is not None and self.row.fits_context is not False
        return self.row.baseline.expected.cost if self.row.baseline and known else None

    @property
    def after(self) -> Cost | None:
        return self.row.bill.expected.cost if self.row.bill and self.row.cost is not None else None

    @property
    def uncached(self) -> Cost | None:
        known = self.row.uncached_cost is not None
        return self.row.bill.uncached.cost if self.row.bill and known else None

    @property
    def gain(self) -> Saving | None:
        """Against today."""
        return self._against(self.today, [(m.cost, n.cost) for m, n in self._cases()])

    @property
    def saving(self) -> Saving | None:
        """Against no caching."""
        months = (self.low, self.row.bill.low) if self.low and self.row.bill else ()
        return self._against(self.uncached, [(self.uncached, month.cost) for month in months])

    @property
    def low_case(self) -> tuple[Month | None, Month | None]:
        """Today and after, where the saving is least. Today is left out if nothing is gained."""
        if not ((gain := self.gain) and gain.sign):
            return None, self.low
        return min(
            self._cases(),
            key=lambda case: self.dollars.less(case[0].cost.total, case[1].cost.total) or 0,
        )

    def _cases(self) -> list[tuple[Month, Month]]:
        """Today and after: with fewer hits, and with the most."""
        if not (self.low_today and self.low and self.row.baseline and self.row.bill):
            return []
        return [(self.low_today, self.low), (self.row.baseline.low, self.row.bill.low)]

    def _against(self, usual: Cost | None, cases: list[tuple[Cost | None, Cost]]) -> Saving | None:
        less = self.dollars.less
        if (expected := less(total(usual), self.row.cost)) is None or not cases:
            return None
        savings = [less(total(before), after.total) or 0 for before, after in cases]
        return Saving(expected, min(savings), max(savings), less(total(usual), 0) or 0)


class Saving(NamedTuple):
    """USD a month, between the bills as shown. Negative where the improved layout costs more."""

    expected: float
    low: float  # with fewer hits or with the most, whichever saves less
    best: float
    of: float

    @property
    def share(self) -> float:
        return self.expected / self.of if self.of else 0.0

    @property
    def sign(self) -> int:
        """0 within half a thousandth of the bill, which no simulation can tell apart."""
        return (self.share > 5e-4) - (self.share < -5e-4)


@dataclass(frozen=True, slots=True)
class Story:
    title: str
    made: date
    layout: Layout  # the improved one, with today's as its baseline
    proposed: bool  # by the optimizer, since no baseline differs from the layout
    comparison: Comparison
    outlooks: tuple[Outlook, ...]  # ranked
    target_id: str  # the one that the headline is about
    changes: tuple[Change, ...]
    others: tuple[Tuned, ...]  # what the optimizer changed on the other targets
    moved: dict[str, str]  # block ids, to the ids that they had today
    calls: dict[View, CacheMap]  # of the improved layout on that target
    calls_today: dict[View, CacheMap]
    proofs: tuple[Proof, ...]  # saved runs of this prompt, and last the prediction

    @property
    def outlook(self) -> Outlook:
        return next(each for each in self.outlooks if each.row.target.id == self.target_id)

    @property
    def traffic(self) -> Traffic:
        return self.comparison.traffic

    @property
    def title_quotes_prompt(self) -> bool:
        """As an import's does."""
        quoted = self.title.rstrip("…")
        return any(quoted in " ".join(block.text.split()) for block in self.layout.blocks)

    @property
    def focused(self) -> Layout:
        return _only(self.layout, self.target_id)


def total(cost: Cost | None) -> float | None:
    return None if cost is None else cost.total


def savings_story(layout: Layout, target_id: str | None = None, title: str | None = None) -> Story:
    """About the first target that has a price, unless another is named."""
    if not any(block.enabled for block in layout.blocks):
        raise UserError("There is no prompt to price yet. Add a block, or paste a request.")
    if not layout.targets:
        raise UserError("There is no model to price the prompt on. Add a target first.")
    ids = [target.id for target in layout.targets]
    if target_id not in ids:
        standing = compare(layout)
        target_id = next((id_ for id_ in ids if standing.row(id_).cost is not None), ids[0])
    assert target_id is not None
    improved, priced, others = layout, tuple[Change, ...](), tuple[Tuned, ...]()
    if proposed := _is_unchanged(layout):
        optimized = optimize(replace(layout, baseline=None))
        improved, priced = with_baseline(optimized.layout), optimized.told_alone(target_id)
        others = tuple(t for t in optimized.targets if t.changes and t.target_id != target_id)
        if optimized.target(target_id).measured:  # the savings add up only from a predicted bill
            priced = tuple(replace(change, saving=None) for change in priced)
    comparison = compare(improved)
    focused = _only(improved, target_id)
    today = focused.baseline or focused
    after = replace(focused, baseline=None)
    return Story(
        title or layout.title,
        date.today(),
        improved,
        proposed,
        comparison,
        tuple(_outlook(improved, row, comparison.traffic) for row in comparison.rows),
        target_id,
        priced or changes_between(today, after),
        others,
        moved_blocks(today, after),
        {view: cache_map(after, view) for view in View},
        {view: cache_map(today, view) for view in View},
        (*saved_proofs(today, after), *predicted_proof(today, after)),
    )


def _is_unchanged(layout: Layout) -> bool:
    """An import pins what it read, so a baseline alone does not mean that there is a change."""
    each = (_only(layout, target.id) for target in layout.targets)
    return not any(one.baseline and changes_between(one.baseline, one) for one in each)


def what_if(focused: Layout, calls_per_day: float, hit_rate: float | None) -> Outlook:
    """The hit rate is the improved layout's alone. With none, it is simulated at this volume."""
    traffic = replace(traffic_of(focused)[0], calls_per_day=calls_per_day)
    row = compare(layout := replace(focused, traffic=traffic)).rows[0]
    if hit_rate is not None:
        layout = replace(layout, traffic=traffic.with_measured(row.target.id, hit_rate))
        forced = compare(replace(layout, baseline=None)).rows[0]
        return _outlook(
            layout, replace(forced, baseline=row.baseline, places=row.places), traffic, row
        )
    return _outlook(layout, row, traffic)


def _outlook(layout: Layout, row: Row, traffic: Traffic, simulated: Row | None = None) -> Outlook:
    if row.cost is None or not row.bill:
        return Outlook(row, None, None)
    after, low_today = _only(layout, row.target.id), None
    if after.baseline and row.baseline and row.baseline_cost is not None:
        low_today = _low_case(after.baseline, traffic, row.baseline, row.baseline.high)
    fewest = ((simulated or row).bill or row.bill).high
    return Outlook(row, _low_case(after, traffic, row.bill, fewest), low_today)


def _low_case(layout: Layout, traffic: Traffic, bill: Bill, fewest: Month) -> Month:
    (route,) = routes_of(layout)
    fewer = traffic.with_measured(route.target.id, bill.hit_rate * HITS_IN_LOW_CASE)
    stressed = monthly_bill(layout, route, shared_counter(), fewer).expected
    return max(bill.expected, stressed, fewest, key=lambda month: month.cost.total or 0)


def _only(layout: Layout, target_id: str) -> Layout:
    """A baseline from before the target was added is priced with the target as it is now."""
    targets = tuple(target for target in layout.targets if target.id == target_id)
    if baseline := layout.baseline:
        then = tuple(target for target in baseline.targets if target.id == target_id)
        baseline = replace(baseline, targets=then or targets, assumptions=layout.assumptions)
    return replace(layout, targets=targets, baseline=baseline)
