"""cachewright report: the savings, for someone who will not open the layout."""

from pathlib import Path
from typing import Annotated

import typer

from cachewright.app.analysis.opening import names_layout, open_layout, tell
from cachewright.app.analysis.savings_report import Report, form_of
from cachewright.app.cli.compare import (
    ArrivalsOption,
    BatchFlag,
    PresetOption,
    VolumeOption,
    with_traffic,
)
from cachewright.app.cli.output import terminal_progress
from cachewright.app.cli.targets import FileArgument, ModelsOption, with_models
from cachewright.app.core.wording import printable


def command(
    context: typer.Context,
    file: FileArgument,
    output: Annotated[
        Path, typer.Option("--output", "-o", help="A name that ends in .html, .pdf or .csv.")
    ],
    title: Annotated[
        str | None, typer.Option(help="Else the layout's own, or the file's name.")
    ] = None,
    model: ModelsOption = None,
    preset: PresetOption = None,
    calls_per_day: VolumeOption = None,
    arrivals: ArrivalsOption = None,
    batch: BatchFlag = False,
    prompt_text: Annotated[
        bool, typer.Option("--prompt-text", help="Add the prompt's text to the appendix.")
    ] = False,
) -> None:
    """Write the savings report. Its first page is about the first model that has a price."""
    from cachewright.app.analysis import savings_words as words

    form_of(output)
    if not names_layout(file):  # an import's own title is the prompt's opening words
        title = title or ("Imported prompt" if file == "-" else Path(file).stem)
    with terminal_progress():
        layout = with_models(open_layout(file), model)
        layout = with_traffic(layout, preset, calls_per_day, arrivals, batch=batch)
        story = context.obj(Report(layout, title, prompt_text=prompt_text), output)
    tell(*words.cautions(story))
    print(printable(f"{words.headline(story.outlook)}. Wrote {output}."))
