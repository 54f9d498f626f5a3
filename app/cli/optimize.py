"""cachewright optimize: the cheapest layout, and the changes that lead to it."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from cachewright.app.analysis.opening import open_layout, tell
from cachewright.app.cli.compare import (
    ArrivalsOption,
    BatchFlag,
    PresetOption,
    VolumeOption,
    tell_assumed,
    with_traffic,
)
from cachewright.app.cli.output import JsonFlag, print_json, print_table, terminal_progress
from cachewright.app.cli.targets import FileArgument, ModelsOption, with_models
from cachewright.app.core.wording import printable

if TYPE_CHECKING:
    from cachewright.app.analysis.optimizing import Tuned


def command(
    file: FileArgument,
    model: ModelsOption = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="Save the optimized layout here.")
    ] = None,
    preset: PresetOption = None,
    calls_per_day: VolumeOption = None,
    arrivals: ArrivalsOption = None,
    batch: BatchFlag = False,
    as_json: JsonFlag = False,
) -> None:
    """Find the cheapest order of blocks for the first target, then each target's best setting."""

    from cachewright.app.analysis.optimizing import optimize
    from cachewright.app.layout.file import write_layout

    with terminal_progress():
        layout = with_traffic(open_layout(file), preset, calls_per_day, arrivals, batch=batch)
        chosen = with_models(layout, model).targets
        layout = replace(layout, targets=tuple(dict.fromkeys((*chosen, *layout.targets))))
        optimized = optimize(layout, [target.id for target in chosen])
    if output:
        write_layout(optimized.layout, output)
    tell_assumed(optimized.assumed)
    tell(*optimized.notes)
    if not as_json:
        _print(optimized.targets)
        return
    for target, tuned in zip(chosen, optimized.targets, strict=True):
        record = {
            "model": target.model,
            "target": target.id,
            "monthly_cost_before": tuned.before,
            "monthly_cost_after": tuned.after,
            "changes": [str(change) for change in tuned.changes],
            "savings": [change.saving for change in tuned.changes],
            "setting": tuned.setting,
            "problem": tuned.problem,
        }
        print_json(record)


def _print(targets: tuple[Tuned, ...]) -> None:
    print_table(
        ("Target", "Monthly before", "After", "Saving", "Setting"),
        [(t.label, *map(t.dollars, (t.before, t.after, t.saving)), t.setting) for t in targets],
    )
    for tuned in targets:
        lines = [f"\n{tuned.label}", *filter(None, [tuned.problem])]
        for change, saving in tuned.priced_changes:
            lines.append(f"- {change.words} Monthly saving: {saving}.")
            lines += [f"  {change.caution}"] if change.caution else []
        print(printable("\n".join(lines if lines[1:] else [*lines, "Nothing cheaper was found."])))
