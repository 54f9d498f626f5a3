"""The report's appendix, and its figures as CSV."""

import csv
import io
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from cachewright.app.analysis import savings_words as words
from cachewright.app.analysis.compare_arithmetic import bill_lines, hit_notes
from cachewright.app.analysis.savings import MONTHS, Outlook, Story, total
from cachewright.app.analysis.savings_proof import Proof
from cachewright.app.calls.runs import Status
from cachewright.app.calls.summary import predicted_counts, reported_counts, seconds
from cachewright.app.catalog.cost import rates_for
from cachewright.app.catalog.model import Mechanism
from cachewright.app.catalog.wording import price, sources
from cachewright.app.core.assumptions import ASSUMED
from cachewright.app.core.spreadsheet import text_cell
from cachewright.app.core.wording import duration, money, percent, tokens
from cachewright.app.traffic.bill import Month

_MOST_RUNS = 3


class Table(NamedTuple):
    title: str
    headers: Sequence[str]
    rows: Sequence[Sequence[str]]
    notes: Sequence[str] = ()
    text_columns: int = 1  # the rest are figures
    totalled: bool = False


def appendix(story: Story) -> dict[str, list[Table]]:
    measured = [proof for proof in story.proofs if proof.measured][:_MOST_RUNS]
    unmeasured = (
        "No test calls of this prompt are on record. Every figure in this report is a prediction,"
        " and time to first token, which can only be measured, is left out."
    )
    return {
        "Changes made": [_changes(story), *_other_changes(story)],
        "Assumptions": [_assumptions(story)],
        "The models": [_models(story)],
        "Prices": [_prices(story)],
        "Measured calls": [*map(_calls, measured)] or [Table("", (), (), [unmeasured])],
        f"The arithmetic, on {story.outlook.row.label}": list(_arithmetic(story)),
    }


def _changes(story: Story) -> Table:
    priced = any(change.saving is not None for change in story.changes)
    savings = story.outlook.dollars.parts([c.saving for c in story.changes], story.outlook.row.gain)
    rows = [(c.words, usd)[: 1 + priced] for c, usd in zip(story.changes, savings, strict=True)]
    notes = [words.origin(story), *(change.caution for change in story.changes if change.caution)]
    notes += [] if rows else [words.NOTHING_CHANGED[story.proposed]]
    return Table("", ("Change", "Saves a month")[: 1 + priced], rows, notes)


def _other_changes(story: Story) -> Iterator[Table]:
    """The ranking rests on these."""
    if notes := [f"{t.label}: {' '.join(map(str, t.changes))}" for t in story.others]:
        yield Table("On the other models", (), (), notes)


def _assumptions(story: Story) -> Table:
    traffic, row, assumptions = story.traffic, story.outlook.row, story.layout.assumptions
    between = "as recorded" if traffic.arrivals else duration(traffic.gap_seconds)
    rows = [
        ("Calls a month", tokens(traffic.calls_per_month)),
        ("Users", tokens(traffic.users)),
        ("Calls in a conversation", tokens(traffic.turns)),
        *[("Time between them", between)] * (traffic.turns > 1),
        ("Input tokens a call, on average", tokens(row.tokens_per_call, estimated=row.estimated)),
        ("Output tokens a call", tokens(traffic.output_tokens)),
    ]
    for name, (label, _, most) in ASSUMED.items():
        value = getattr(assumptions, name)
        rows.append((label, percent(value) if most == 1 else f"{value:,.10g}"))
    notes = hit_notes(row, row.bill, traffic, assumptions) if row.bill else []
    year = (
        f"A year is {MONTHS} such months. Taxes, discounts and the work of changing are left out."
    )
    return Table("", ("Assumption", "Value"), rows, [*notes, *words.cautions(story), year])


def _models(story: Story) -> Table:
    rows = [
        (
            each.row.label,
            percent(each.row.hit_rate),
            *(each.dollars(total(cost)) for cost in (each.uncached, each.today, each.after)),
            each.dollars.span(each.row.cost_range) or "–",
        )
        for each in story.outlooks
    ]
    notes = [
        "Monthly costs. All but Today are of the layout after the change. The hit rate is the share"
        " of input tokens read from the cache. The range runs from the most to the fewest hits that"
        " the provider’s rules allow.",
        *[words.ESTIMATED] * any(row.estimated for row in story.comparison.rows),
        *(f"{row.label}: {row.problem}" for row in story.comparison.rows if row.problem),
        *(caution for row in story.comparison.rows for caution in row.cautions),
    ]
    return Table("", ("Model", "Hit rate", "No caching", "Today", "After", "Range"), rows, notes)


def _prices(story: Story) -> Table:
    rows, notes = [], [f"US dollars for a million tokens{' in a batch' * story.traffic.batch}."]
    for row in story.comparison.rows:
        if row.route:
            model = row.route.model
            rates = rates_for(model.rates, 0, batch=story.traffic.batch)
            long = price(rates.write_long) if row.route.mechanism.takes_markers else "–"
            usual = map(price, (rates.input, rates.read, rates.write_short))
            checked = str(model.rates.checked or "–")
            rows.append((row.label, *usual, long, price(rates.output), checked))
            said = [row.label, *(sources(model) or ["No source is known"])]
            if row.route.mechanism is Mechanism.GEMINI_EXPLICIT:
                said.insert(
                    1, f"Storage costs {price(rates.storage_per_hour)} a million tokens an hour"
                )
            notes.append(f"{'. '.join(said)}.")
    headers = "Model", "Input", "Read", "Write", "Long write", "Output", "Checked"
    return Table("", headers, rows, notes)


def _calls(proof: Proof) -> Table:
    """Replies and error messages can quote the prompt, so neither is printed."""
    rows = []
    for call in proof.calls:
        sent, read, written, _ = reported_counts(call)
        figures = sent, read, written, money(call.cost), seconds(call.first_token_seconds)
        if call.status is not Status.DONE:
            figures = "not sent" if call.status is Status.PLANNED else call.status, "", "", "", ""
        rows.append((proof.run.name_of(call), predicted_counts(call)[1], *figures))
    headers = "Call", "Predicted read", "Input", "Read", "Written", "Cost", "First token"
    notes = [f"{words.proof_lead(proof)} {words.proof_headline(proof)}.", proof.summary.latency]
    return Table(f"{proof.badge}: {proof.model}", headers, rows, [n for n in notes if n])


def _arithmetic(story: Story) -> Iterator[Table]:
    outlook, row = story.outlook, story.outlook.row
    low_today, low = outlook.low_case
    differs = low_today and row.baseline and low_today.charges != row.baseline.expected.charges
    months = {
        "No caching": row.bill and outlook.uncached and row.bill.uncached,
        "Today": row.baseline and outlook.today and row.baseline.expected,
        "After": row.bill and outlook.after and row.bill.expected,
        **({"Today, low case": low_today} if differs else {}),
        "After, low case": low,
    }
    for title, month in months.items():
        if not isinstance(month, Month):
            yield Table(title, (), (), [row.problem or "This cannot be priced."])
            continue
        rows = bill_lines(month, story.traffic, row.places)
        notes = [words.low_case(outlook)] * (title == "After, low case")
        yield Table(title, ("Item", "Working", "Result"), rows, notes, 2, True)
    if sums := list(_savings(outlook)):
        unit = {0: "the dollar", 2: "the cent"}.get(row.places, f"{row.places} decimal places")
        rounding = (
            f"Each bill is rounded to {unit} before it is subtracted, so that the figures add up"
            " as they are shown. The CSV form of this report is unrounded."
        )
        yield Table("The saving", ("Saving", "Working", "A month", "A year"), sums, [rounding], 2)


def _savings(outlook: Outlook) -> Iterator[tuple[str, ...]]:
    dollars, (_, against) = outlook.dollars.bare, words.main_saving(outlook)
    for name, saving in (("today", outlook.gain), ("no caching", outlook.saving)):
        if saving is None:
            continue
        cases = [(f"Against {name}", outlook.row.cost, saving.expected)]
        if name == against and (low := outlook.low_case[1]):
            cases.append((f"Against {name}, low case", low.cost.total, saving.low))
        for label, after, saved in cases:
            before = saved + round(after or 0, outlook.row.places)
            working = f"{dollars(before)} − {dollars(after)}"
            yield label, working, dollars(saved), dollars(saved * MONTHS)


def as_csv(story: Story) -> bytes:
    """A row for each model, cheapest first. Money is in USD, and an empty cell is unknown."""
    records = []
    for each in (outlook.unrounded for outlook in story.outlooks):
        row, (low, high) = each.row, each.row.cost_range or (None, None)
        low_case = each.low_case[1]
        record: dict[str, object] = {
            "title": story.title,
            "target": row.label,
            "model": row.target.model,
            "rank": row.rank,
            "calls_per_month": story.traffic.calls_per_month,
            "hit_rate": row.hit_rate,
            "tokens_are_estimated": row.estimated,
            "monthly_uncached_cost": total(each.uncached),
            "monthly_cost_before": total(each.today),
            "monthly_cost_after": total(each.after),
            "monthly_cost_after_low": low,
            "monthly_cost_after_high": high,
            "monthly_cost_after_in_low_case": low_case and low_case.cost.total,
        }
        for name, saving in (("before", each.gain), ("uncached", each.saving)):
            record[f"monthly_saving_against_{name}"] = saving and saving.expected
            record[f"low_case_saving_against_{name}"] = saving and saving.low
            record[f"yearly_saving_against_{name}"] = saving and saving.expected * MONTHS
        record |= {
            "after_is": "the optimizer's layout" if story.proposed else "the layout as it stands",
            "prices_checked": row.route and row.route.model.rates.checked,
            "too_close_to": "; ".join(row.too_close_to),
            "note": " ".join(filter(None, (row.problem, story.comparison.assumed, *row.cautions))),
        }
        records.append({name: text_cell(_tidy(value)) for name, value in record.items()})
    writer = csv.DictWriter(text := io.StringIO(), records[0])
    writer.writeheader()
    writer.writerows(records)
    return text.getvalue().encode("utf-8-sig", "replace")  # the mark tells Excel it is UTF-8


def _tidy(value: object) -> object:
    """Without the dust of floating point, which would show a saving of nothing as -1e-12."""
    return round(value, 8) + 0.0 if isinstance(value, float) else value
