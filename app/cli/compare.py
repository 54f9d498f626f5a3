"""cachewright compare: the monthly bill on each target."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from cachewright.app.analysis.opening import open_layout, tell
from cachewright.app.cli.output import JsonFlag, print_json, print_table, terminal_progress
from cachewright.app.cli.targets import FileArgument, ModelsOption, with_models
from cachewright.app.core.errors import UserError
from cachewright.app.core.wording import percent, printable, tokens
from cachewright.app.layout.document import Layout
from cachewright.app.layout.traffic import PRESETS

if TYPE_CHECKING:
    from cachewright.app.analysis.compare import Comparison, Row
    from cachewright.app.analysis.compare_charts import LifetimeCost
    from cachewright.app.analysis.optimizing import Optimized, Tuned

PresetOption = Annotated[
    str | None, typer.Option(help=f"Use this traffic, not the layout's: {', '.join(PRESETS)}.")
]
VolumeOption = Annotated[float | None, typer.Option(help="Calls on a day that has calls.")]
ArrivalsOption = Annotated[Path | None, typer.Option(help="A CSV file of real call times.")]
BatchFlag = Annotated[bool, typer.Option("--batch", help="Use batch prices.")]


def command(
    file: FileArgument,
    model: ModelsOption = None,
    preset: PresetOption = None,
    calls_per_day: VolumeOption = None,
    arrivals: ArrivalsOption = None,
    batch: BatchFlag = False,
    lifetimes: Annotated[
        bool, typer.Option("--lifetimes", help="Rank lifetimes too, as --arrivals does.")
    ] = False,
    explain: Annotated[
        bool, typer.Option("--explain", help="Show each cost's arithmetic.")
    ] = False,
    as_json: JsonFlag = False,
) -> None:
    """Price a month of the layout's traffic on each target, cheapest first."""
    from cachewright.app.analysis.compare import compare
    from cachewright.app.analysis.compare_charts import rank_lifetimes
    from cachewright.app.analysis.optimizing import best_settings

    with terminal_progress():
        layout = with_models(open_layout(file), model)
        layout = with_traffic(layout, preset, calls_per_day, arrivals, batch=batch)
        comparison, best = compare(layout), best_settings(layout)
        ranked = [row for row in comparison.rows if row.bill and (lifetimes or arrivals)]
        rankings = {row.target.id: rank_lifetimes(layout, row.target.id) for row in ranked}
    tell_assumed(comparison.assumed)
    if as_json:
        for target in layout.targets:
            row = comparison.row(target.id)
            print_json(_record(comparison, row, best.target(target.id), rankings.get(target.id)))
        return
    _print_comparison(comparison, best)
    if rankings:
        print("\nLifetimes, cheapest first:")
        print_table(
            ("Target", "Lifetime", "Monthly", "Hit rate"),
            [
                (row.label, each.label, row.dollars(each.cost), percent(each.hit_rate))
                for row in ranked
                for each in rankings[row.target.id]
            ],
        )
    if explain:
        _print_arithmetic(comparison, layout)


def with_traffic(
    layout: Layout,
    preset: str | None,
    calls_per_day: float | None,
    arrivals: Path | None,
    *,
    batch: bool,
) -> Layout:
    from cachewright.app.analysis.compare import traffic_to_edit
    from cachewright.app.traffic.arrivals_file import read_arrivals_file

    if preset and preset not in PRESETS:
        raise UserError(f"There is no preset “{preset}”. Use one of {', '.join(PRESETS)}.")
    if not (preset or arrivals or batch) and calls_per_day is None:
        return layout
    traffic = PRESETS[preset] if preset else traffic_to_edit(layout)
    traffic = replace(traffic, batch=batch or traffic.batch)
    if arrivals:
        traffic = traffic.with_arrivals(read_arrivals_file(arrivals))
    if calls_per_day is not None:
        try:
            traffic = replace(traffic, calls_per_day=calls_per_day, volume_known=True)
        except ValueError as error:
            raise UserError(f"{error}.".replace("calls_per_day", "--calls-per-day")) from error
    return replace(layout, traffic=traffic)


def tell_assumed(assumed: str | None) -> None:
    if assumed:
        tell(f"{assumed} Set it with --calls-per-day or --preset.")


def _record(
    comparison: Comparison,
    row: Row,
    best: Tuned,
    lifetimes: tuple[LifetimeCost, ...] | None,
) -> dict[str, Any]:
    low, high = row.cost_range or (None, None)
    record = {
        "model": row.target.model,
        "target": row.target.id,
        "monthly_cost": row.cost,
        "monthly_cost_low": low,
        "monthly_cost_high": high,
        "monthly_uncached_cost": row.uncached_cost,
        "monthly_baseline_cost": row.baseline_cost,
        "monthly_best_cost": best.after,
        "best_setting": best.setting,
        "hit_rate": row.hit_rate,
        "rank": row.rank,
        "too_close_to": row.too_close_to,
        "breakdown": row.bill.expected.cost._asdict() if row.bill and not row.problem else None,
        "monthly_calls": comparison.traffic.calls_per_month,
        "traffic_assumed": comparison.assumed is not None,
        "input_tokens_per_call": row.tokens_per_call,
        "estimated": row.estimated,
        "clears_minimum": row.clears_minimum,
        "fits_context": row.fits_context,
        "reads_to_repay": row.repayment and row.repayment.reads,
        "problem": row.problem,
        "notes": row.cautions,
    }
    return record | ({} if lifetimes is None else {"lifetimes": [e._asdict() for e in lifetimes]})


def _print_comparison(comparison: Comparison, best: Optimized) -> None:
    from cachewright.app.analysis.compare_arithmetic import describe

    print(printable(f"Predicted for {describe(comparison.traffic)}.\n"))
    table = [_cells(row, best.target(row.target.id)) for row in comparison.rows]
    if not any(row.baseline for row in comparison.rows):
        for cells in table:
            del cells["Baseline"]
    print_table(list(table[0]), [list(cells.values()) for cells in table])
    notes = [f"{row.label}: {row.problem}" for row in comparison.rows if row.problem]
    earlier: set[str] = set()
    for row in comparison.rows:
        earlier.add(row.label)
        notes += row.cautions
        if close := [label for label in row.too_close_to if label not in earlier]:
            notes.append(f"Too close to call: {row.label} against {', '.join(close)}.")
        if row.clears_minimum is False and not row.problem:
            short = tokens(row.minimum - (row.cached_tokens or 0), estimated=row.estimated)
            notes.append(f"{row.label}: {short} tokens short of the minimum, so nothing is cached.")
        if row.bill and row.bill.measured:
            notes.append(f"{row.label}: the hit rate is a measured one.")
    if notes:
        print(printable("\n" + "\n".join(notes)))


def _cells(row: Row, best: Tuned) -> dict[str, object]:
    refused = row.hit_rate is None
    return {
        "#": row.rank or "",
        "Target": row.label,
        "Tokens": tokens(row.tokens_per_call, estimated=row.estimated),
        "Hit rate": "–" if refused else percent(row.hit_rate),
        "Monthly": "–" if refused else row.dollars(row.cost),
        "Range": row.dollars.span(row.cost_range),
        "No caching": row.dollars(row.uncached_cost),
        "Saving": "–" if refused else row.dollars(row.saving),
        "Baseline": row.dollars(row.baseline_cost),
        "At best": row.dollars(best.after),
        "Best setting": best.setting,
    }


def _print_arithmetic(comparison: Comparison, layout: Layout) -> None:
    from cachewright.app.analysis.compare_arithmetic import Figure, explain

    for row in comparison.rows:
        arithmetic = explain(comparison, row, Figure.COST, layout.assumptions)
        print(printable(f"\n{arithmetic.title}"))
        print_table(("Item", "Working", "Result"), arithmetic.lines)
        print(printable("\n".join(arithmetic.notes)))
