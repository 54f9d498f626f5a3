"""The cheapest layout, and each target's best setting in the current order."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial

from cachewright.app.advice.optimizer import OrderSearch
from cachewright.app.advice.optimizer_settings import Setting, Tuner
from cachewright.app.advice.optimizer_words import Said, order_steps, setting_steps, summary
from cachewright.app.analysis.compare import Comparison, Row, compare, ranked, traffic_of
from cachewright.app.analysis.engine import shared_counter
from cachewright.app.catalog.registry import load_catalog
from cachewright.app.core.collector import collection_paused
from cachewright.app.core.progress import report_progress
from cachewright.app.core.wording import Dollars
from cachewright.app.layout.document import Layout
from cachewright.app.layout.edits import set_breakpoint, update_target, with_baseline
from cachewright.app.traffic.bill import Bill

MEASURED_NOTE = (
    "A measured hit rate holds only for what was measured, so these costs are predicted."
)
_PINNED_NOTE = "No block may cross a pinned one. Unpinning could allow a cheaper order."
_NEW_ORDER = "Takes the new order of blocks."
_WORTH_A_LINE = 0.001  # of the bill


@dataclass(frozen=True, slots=True)
class Change:
    words: str
    saving: float | None  # USD a month on top of the changes before it; None if unknown
    caution: str = ""

    def __str__(self) -> str:
        return f"{self.words} {self.caution}".strip()


@dataclass(frozen=True, slots=True)
class Tuned:
    """One target. Both costs are predicted, in USD a month, and the changes' savings add up."""

    target_id: str
    label: str
    before: float | None = None  # None if it was refused, or has no price
    after: float | None = None
    changes: tuple[Change, ...] = ()
    setting: str = ""  # in a few words
    bill: Bill | None = None  # afterwards
    problem: str | None = None  # why there is no cost afterwards
    measured: bool = False  # it has a measured hit rate, which neither cost uses
    dollars: Dollars = field(default_factory=Dollars)

    @property
    def saving(self) -> float | None:
        """As the two costs are shown."""
        return self.dollars.less(self.before, self.after)

    @property
    def priced_changes(self) -> list[tuple[Change, str]]:
        savings = self.dollars.parts([change.saving for change in self.changes], self.saving)
        return list(zip(self.changes, savings, strict=True))


@dataclass(frozen=True, slots=True)
class Optimized:
    layout: Layout  # if anything changed, with the original as its baseline unless it had one
    targets: tuple[Tuned, ...]  # in the layout's order, so the primary one is first
    assumed: str | None = None  # a sentence, if the traffic or its volume is not the user's
    moves: tuple[Said, ...] = ()  # of blocks, which every target takes

    @property
    def changes(self) -> tuple[Change, ...]:
        """The moves and splits, and the primary target's settings."""
        return self.targets[0].changes if self.targets else ()

    @property
    def notes(self) -> list[str]:
        pinned = any(block.pinned and block.enabled for block in self.layout.blocks)
        return [MEASURED_NOTE] * any(t.measured for t in self.targets) + [_PINNED_NOTE] * pinned

    def told_alone(self, target_id: str) -> tuple[Change, ...]:
        """One target's changes, with the new order spelled out."""
        words, caution = (_joined(said[part] for said in self.moves) for part in (0, 1))
        return tuple(
            Change(c.words.replace(_NEW_ORDER, words), c.saving, _joined((caution, c.caution)))
            if _NEW_ORDER in c.words
            else c
            for c in self.target(target_id).changes
        )

    def target(self, target_id: str) -> Tuned:
        return next(each for each in self.targets if each.target_id == target_id)


def at_best(comparison: Comparison, best: Optimized) -> Comparison:
    """Each row with the bill of its best setting, and ranked by that."""
    tuned = ((row, best.target(row.target.id)) for row in comparison.rows)
    rows = [
        replace(r, bill=t.bill, problem=t.problem, rank=None, too_close_to=()) for r, t in tuned
    ]
    return replace(comparison, rows=ranked(rows))


def ranked_at_best(comparison: Comparison, best: Optimized) -> tuple[Row, ...]:
    """The same rows, in the order of their best settings' costs."""
    return tuple(
        replace(comparison.row(row.target.id), rank=row.rank, too_close_to=row.too_close_to)
        for row in at_best(comparison, best).rows
    )


def best_settings(layout: Layout, only: Collection[str] = ()) -> Optimized:
    """Mode, lifetimes and breakpoints, with the blocks left as they are."""
    return optimize(layout, only, reorder=False)


def optimize(layout: Layout, only: Collection[str] = (), *, reorder: bool = True) -> Optimized:
    """For the targets with these ids, or for all. The first of them decides the order."""
    catalog, counter = load_catalog(), shared_counter()
    methods = (counter.method(catalog.model(target.model).tokenizer) for target in layout.targets)
    with collection_paused():  # a search keeps nearly all that it makes
        result = _optimize(layout, tuple(only), reorder, (catalog, *methods))
    return replace(result, layout=layout) if result.layout == layout else result


@lru_cache(maxsize=8)
def _optimize(layout: Layout, only: tuple[str, ...], reorder: bool, _basis: object) -> Optimized:
    """Remembered while prices and tokenizers stay, so Present and the report reuse a search."""
    traffic, assumed = traffic_of(layout)
    # A hit rate that was measured says nothing of any other layout or setting.
    predicted = replace(layout, traffic=replace(traffic, measured=()), baseline=None)
    targets = tuple(target for target in layout.targets if not only or target.id in only)
    comparison = compare(replace(predicted, targets=targets))
    result, counter, tuned = layout, shared_counter(), list[Tuned]()
    moves = tuple[Said, ...]()
    for done, target in enumerate(targets):
        row = comparison.row(target.id)
        if not row.route or not row.bill or not any(block.enabled for block in layout.blocks):
            tuned.append(_untuned(row))
            continue
        steps: list[tuple[Said, Bill]] = []
        if reorder:
            search = OrderSearch(layout, row.route, comparison.traffic, counter)
            arranged, bound = search.cheapest()
            for said, after in order_steps(layout, arranged):
                steps.append((said, (tuner := search.tuner(after)).bill(tuner.current)))
            result, reorder, moves = arranged.layout, False, tuple(said for said, _ in steps)
            best = (tuner := search.tuner(result)).best(bound)
        else:
            tick = partial(_tick, done / len(targets))
            tuner = Tuner(result, row.route, comparison.traffic, counter, tick)
            steps += [(Said(_NEW_ORDER), tuner.bill(tuner.current))] * bool(moves)
            best = tuner.best()
        steps += [(said, tuner.bill(setting)) for said, setting in setting_steps(tuner, best)]
        result = _with_setting(result, tuner, best)
        tuned.append(_tuned(row, tuner, best, steps, traffic.measured_on(target.id) is not None))
    if result == layout:
        return Optimized(layout, tuple(tuned), assumed)
    if layout.traffic:
        changed = {each.target_id for each in tuned if each.changes}
        kept = tuple(m for m in traffic.measured if not moves and m.target not in changed)
        result = replace(result, traffic=replace(layout.traffic, measured=kept))
    result = replace(result, baseline=with_baseline(layout).baseline)
    return Optimized(result, tuple(tuned), assumed, moves)


def _tick(fraction: float, _: int) -> None:
    report_progress(fraction, "Finding the best settings")


def _with_setting(layout: Layout, tuner: Tuner, setting: Setting) -> Layout:
    """The primary target's breakpoints become the usual ones. No other target is affected."""
    target, marks, was = setting.target, dict(setting.marks), dict(tuner.current.marks)
    for block in layout.blocks:
        if (lifetime := marks.get(block.id)) is was.get(block.id):
            continue
        if target.id != layout.targets[0].id:
            layout = set_breakpoint(layout, block.id, lifetime, target.id)
            continue
        layout = set_breakpoint(layout, block.id, lifetime)
        for other in layout.targets[1:]:
            own = block.breakpoint.lifetime_on(other.id) if block.breakpoint else None
            layout = set_breakpoint(layout, block.id, own, other.id)
    return layout if setting == tuner.current else update_target(layout, target.id, target)


def _untuned(row: Row) -> Tuned:
    return Tuned(
        row.target.id, row.label, row.cost, row.cost, problem=row.problem, dollars=row.dollars
    )


def _tuned(
    row: Row, tuner: Tuner, best: Setting, steps: list[tuple[Said, Bill]], measured: bool
) -> Tuned:
    bill = tuner.bill(best)
    after = None if row.fits_context is False else bill.total
    problem = bill.refusal.message if bill.refusal else row.problem if after is None else None
    return replace(
        _untuned(row),
        after=after,
        changes=_changes(row.cost, [(said, after and step.total) for said, step in steps]),
        setting=summary(tuner, best),
        bill=bill,
        problem=problem,
        measured=measured,
    )


def _changes(cost: float | None, steps: list[tuple[Said, float | None]]) -> tuple[Change, ...]:
    """A step that saves nothing until the next is taken is told together with it."""
    groups: list[tuple[list[Said], float | None]] = []
    waiting: list[Said] = []
    for number, (said, after) in enumerate(steps, 1):
        waiting.append(said)
        saving = None if cost is None or after is None else cost - after
        slight = saving is not None and saving <= (cost or 0) * _WORTH_A_LINE
        if number < len(steps) and (slight or (cost is not None and after is None)):
            continue
        if slight and groups and (earlier := groups[-1][1]) is not None:
            waiting, saving = groups.pop()[0] + waiting, earlier + (saving or 0)
        groups.append((waiting, saving))
        waiting, cost = [], after
    return tuple(
        Change(_joined(s.words for s in group), saving, _joined(s.caution for s in group))
        for group, saving in groups
    )


def _joined(sentences: Iterable[str]) -> str:
    return " ".join(filter(None, sentences))
