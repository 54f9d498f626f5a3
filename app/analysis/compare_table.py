"""The comparison as a table: what each cell says and opens to, and its text for a spreadsheet."""

import csv
import io
from dataclasses import replace
from enum import StrEnum
from typing import NamedTuple

from cachewright.app.analysis.compare import Comparison, Row
from cachewright.app.analysis.compare_arithmetic import Arithmetic, Figure, explain
from cachewright.app.analysis.optimizing import MEASURED_NOTE, Optimized, Tuned
from cachewright.app.catalog.model import Mechanism
from cachewright.app.core.assumptions import Assumptions
from cachewright.app.core.spreadsheet import text_cell
from cachewright.app.core.wording import Dollars, duration, percent, plural, tokens


class Column(StrEnum):
    MODEL = "Model"
    COST = "As designed"
    UNCACHED = "No caching"
    BEST = "Best setting"
    BASELINE = "Baseline"
    HIT_RATE = "Hit rate"
    MINIMUM = "Minimum"
    CONTEXT = "Context"
    REPAYMENT = "Write repaid"


class Cell(NamedTuple):
    text: str
    under: str = ""
    tone: str = ""  # of the line under it: good, warning or danger


_FIGURES = {
    Column.MODEL: (Figure.TOKENS,),
    Column.COST: (Figure.COST, Figure.LOW, Figure.HIGH),
    Column.UNCACHED: (Figure.UNCACHED, Figure.SAVING),
    Column.BASELINE: (Figure.BASELINE, Figure.GAIN),
    Column.HIT_RATE: (Figure.HIT_RATE,),
    Column.MINIMUM: (Figure.MINIMUM,),
    Column.CONTEXT: (Figure.CONTEXT,),
    Column.REPAYMENT: (Figure.REPAYMENT,),
}
_UNKNOWN = Cell("unknown")


def cell(row: Row, column: Column, best: Tuned | None) -> Cell:
    if column is Column.MODEL:
        size = tokens(row.tokens_per_call, estimated=row.estimated)
        if row.fate:
            return Cell(row.label, f"{size} tokens · {row.fate}", "warning")
        if row.too_close_to:
            return Cell(row.label, f"{size} tokens · too close to call")
        return Cell(row.label, f"{size} tokens a call" if row.bill else "")
    if not (bill := row.bill) or not row.route:
        return Cell("–", "cannot be sent", "danger") if column is Column.COST else Cell("–")
    match column:
        case Column.COST if row.cost is None:
            refused = row.hit_rate is None
            return Cell("–", "refused", "danger") if refused else Cell("unknown", "no price")
        case Column.COST:
            return Cell(row.dollars(row.cost), row.dollars.span(row.cost_range))
        case Column.UNCACHED:
            return _against(row, row.uncached_cost, row.saving, "caching saves", "caching loses")
        case Column.BASELINE:
            return _against(row, row.baseline_cost, row.gain, "gained", "lost")
        case Column.BEST if best:
            return Cell(row.dollars(best.after), best.setting, "good" if best.changes else "")
        case Column.HIT_RATE if row.hit_rate is not None:
            guessed = row.route.mechanism is Mechanism.LONGEST_PREFIX
            basis = "measured" if bill.measured else "assumed rules" if guessed else "predicted"
            return Cell(percent(row.hit_rate), basis)
        case Column.MINIMUM:
            return _minimum(row)
        case Column.CONTEXT if window := row.route.model.context_window:
            fits, size = row.fits_context, f"of {tokens(window)}"
            return Cell("Fits", size) if fits else Cell("Too long", size, "danger")
        case Column.REPAYMENT if repay := row.repayment:
            if not repay.reads:
                return Cell("Never") if repay.reads is None else Cell("At once", "no premium")
            return Cell(plural(repay.reads, "read"), f"in {duration(repay.seconds)}")
    return {Column.BEST: Cell("…"), Column.HIT_RATE: Cell("–")}.get(column, _UNKNOWN)


def _against(row: Row, cost: float | None, gain: float | None, won: str, lost: str) -> Cell:
    if not gain:
        return Cell(row.dollars(cost), "" if gain is None else "the same")
    verb, tone = (won, "good") if gain > 0 else (lost, "danger")
    return Cell(row.dollars(cost), f"{verb} {row.dollars.bare(abs(gain))}", tone)


def _minimum(row: Row) -> Cell:
    if row.cached_tokens is None:
        return Cell("–", "none cached")
    if row.route and row.route.mechanism is Mechanism.LONGEST_PREFIX and not row.minimum:
        return _UNKNOWN
    if row.clears_minimum is None:
        return Cell("Too close", "to call", "warning")
    if row.clears_minimum:
        assumed = row.route and row.route.model.minimum is None
        return Cell("Clears", tokens(row.minimum, estimated=bool(assumed)))
    short = tokens(row.minimum - row.cached_tokens, estimated=row.estimated)
    return Cell("Short", f"by {short}", "danger")


def workings(
    comparison: Comparison, row: Row, column: Column, best: Tuned | None, assumptions: Assumptions
) -> list[Arithmetic]:
    if column is not Column.BEST:
        certain = column is Column.COST and not row.dollars.span(row.cost_range)
        figures = _FIGURES[column][: 1 if certain else None]
        first, *others = (explain(comparison, row, figure, assumptions) for figure in figures)
        if row.too_close_to and column in (Column.MODEL, Column.COST):
            close = f"Too close to call: its range overlaps that of {', '.join(row.too_close_to)}."
            first = replace(first, notes=(*first.notes, close))
        return [first, *(replace(each, notes=()) for each in others)]
    if not best:
        return []
    tuned = replace(row, bill=best.bill, problem=best.problem)
    bill = explain(comparison, tuned, Figure.COST, assumptions)
    said = [str(change) for change in best.changes]
    said = said or ["Nothing cheaper was found in this order of blocks."]
    notes = (*said, *[MEASURED_NOTE] * best.measured, *bill.notes)
    return [Arithmetic(f"Monthly cost at the best setting: {row.label}", bill.lines, notes)]


def spreadsheet_text(comparison: Comparison, best: Optimized | None) -> str:
    """Tab-separated, with figures as numbers. What is unknown is left empty."""
    records = [
        _record(row, best.target(row.target.id) if best else None) for row in comparison.rows
    ]
    text = io.StringIO()
    writer = csv.writer(text, dialect="excel-tab", lineterminator="\n")
    writer.writerows(list(record) for record in records[:1])
    for record in records:
        values = (round(v, 4) if isinstance(v, float) else v for v in record.values())
        writer.writerow(map(text_cell, values))
    return text.getvalue()


def _record(row: Row, best: Tuned | None) -> dict[str, object]:
    low, high = row.cost_range or (None, None)
    return {
        "Rank": row.rank,
        "Model": row.label,
        "As designed, USD a month": row.cost,
        "Low": low,
        "High": high,
        "No caching": row.uncached_cost,
        "At the best setting": best and best.after,
        "Best setting": best and best.setting,
        "Baseline": row.baseline_cost,
        "Gain on the baseline": Dollars(4).less(row.baseline_cost, row.cost),
        "Hit rate": row.hit_rate,
        "Hit rate is measured": row.bill and row.bill.measured,
        "Input tokens a call": row.tokens_per_call,
        "Tokens are estimated": row.estimated,
        "Clears the minimum": row.clears_minimum,
        "Fits the context window": row.fits_context,
        "Reads to repay a write": row.repayment and row.repayment.reads,
        "Too close to call against": ", ".join(row.too_close_to),
        "Problem": row.problem,
        "Notes": " ".join(row.cautions),
    }
