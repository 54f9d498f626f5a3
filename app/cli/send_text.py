"""What `cachewright send` says to a person: the cost before, and the results after."""

from collections.abc import Iterator

from cachewright.app.analysis.experiment_setup import Reach
from cachewright.app.calls.runs import Call, Run, Status
from cachewright.app.calls.summary import (
    hit_rate,
    median_cost,
    predicted_counts,
    reported_counts,
    seconds,
    summarize,
    timing,
)
from cachewright.app.cli.output import print_table
from cachewright.app.core.wording import money, plural, printable

_HEADERS = ("Target", "Call", "Tokens", "Input", "Read", "Written", "Plain", "First token", "Cost")


def cost_lines(planned: Run, run: Run, reaches: list[Reach], agreed: bool) -> Iterator[str]:
    """`run` is the part of `planned` that can be sent."""
    yield f"{run.name}: {run.extent() if run.calls else 'no target can be reached'}."
    for index, (column, reach) in enumerate(zip(run.columns, reaches, strict=True)):
        if column.problem:
            extent = f" ({planned.extent(index)})" if planned.calls_in(index) else ""
            yield f"  {column.route.label}: skipped{extent}. {column.problem}"
        else:
            yield f"  {column.route.label}: {run.extent(index)} · {reach.way}"
    yield from run.notes
    yield from run.cost_warnings
    if run.unpriced and agreed:
        yield "--yes is taken as the go-ahead for an unknown price."


def _rows(run: Run, call: Call) -> Iterator[list[str]]:
    label = run.columns[call.column].route.label
    yield [label, run.name_of(call), "predicted", *predicted_counts(call), "", ""]
    outcome = seconds(call.first_token_seconds), money(call.cost)
    yield ["", "", "reported", *reported_counts(call), *outcome]


def print_results(run: Run) -> None:
    if rows := [r for call in run.calls if call.status is Status.DONE for r in _rows(run, call)]:
        print_table(_HEADERS, rows)
    for index, target in enumerate(summarize(run).targets):
        lines = [run.columns[index].problem]
        for group in (target.reference, target.improved):
            if group.calls:
                lines.append(
                    f"{group.name}: hit rate {hit_rate(group)}, median cost {median_cost(group)},"
                    f" median first token {timing(group.first_token)}."
                )
        if target.totals:
            first, second = map(money, target.totals)
            lines.append(
                f"All calls: {target.reference.name} {first}, {target.improved.name} {second}."
            )
        lines.append(target.latency)
        names: dict[str, list[str]] = {}
        for call in run.calls_in(index):
            if said := call.error or call.explanation:
                said += " Possibly billed." * call.possibly_billed
                names.setdefault(said, []).append(run.name_of(call))
        lines += [f"{', '.join(calls)}: {said}" for said, calls in names.items()]
        print(printable("\n  ".join([f"\n{target.label}", *filter(None, lines)])))


def closing_line(run: Run) -> str:
    summary = summarize(run)
    answered = f"{summary.finished_calls} of {plural(len(run.calls), 'call')} answered"
    return f"{run.ending}: {answered}. Cost: {summary.spent}."
