"""cachewright import: a layout from requests, code, a log or prompt text."""

from pathlib import Path
from typing import Annotated

import typer

from cachewright.app.analysis.importing import Imported, import_source
from cachewright.app.analysis.opening import name_of, read_source, tell
from cachewright.app.cli.output import JsonFlag, print_json, print_table, terminal_progress
from cachewright.app.core.errors import UserError
from cachewright.app.core.wording import plural, printable
from cachewright.app.importers.content import Choices
from cachewright.app.importers.logs import Candidate
from cachewright.app.layout.document import Layout
from cachewright.app.layout.file import SUFFIX, dump_layout, is_layout_file, write_layout


def command(
    file: Annotated[
        str, typer.Argument(metavar="FILE", help="What to import; - is standard input.")
    ],
    output: Annotated[
        Path, typer.Option("-o", "--output", metavar="LAYOUT", help=f"The {SUFFIX} file to write.")
    ],
    pick: Annotated[
        int, typer.Option(min=1, help="Which of a log's prompts; 1 is the commonest.")
    ] = 1,
    split_headings: Annotated[
        bool, typer.Option("--split-headings", help="A block for each heading.")
    ] = False,
    convert_placeholders: Annotated[
        bool, typer.Option("--convert-placeholders", help="Make variables of {x} and ${x}.")
    ] = False,
    pdf_as_text: Annotated[
        bool, typer.Option("--pdf-as-text", help="Take a PDF's text, not the file.")
    ] = False,
    force: Annotated[bool, typer.Option("--force", help="Replace LAYOUT if it exists.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Infer a layout, its variables and its traffic."""
    if not is_layout_file(output):
        raise UserError(f"{output.name} would not open as a layout. End its name with {SUFFIX}.")
    source = read_source(file)
    if isinstance(source, Layout):
        imported = Imported((Candidate(source, "a layout"),))
    else:
        choices = Choices(split_headings, convert_placeholders, pdf_as_text)
        with terminal_progress():
            imported = import_source(source, name_of(file), choices)
    if pick > len(imported.candidates):
        raise UserError(f"There is no prompt {pick}: {file} has {len(imported.candidates)}.")
    chosen = imported.candidates[pick - 1]
    if not force and _would_lose(output, chosen.layout):
        raise UserError(f"{output} exists. Choose another name, or add --force to replace it.")
    write_layout(chosen.layout, output)
    tell(*imported.bad_lines(file))
    (_print_row if as_json else _print_summary)(imported, chosen, output)


def _would_lose(path: Path, layout: Layout) -> bool:
    try:
        return path.is_file() and path.read_bytes() not in (b"", dump_layout(layout).encode())
    except OSError:
        return True


def _print_row(imported: Imported, chosen: Candidate, output: Path) -> None:
    layout, traffic = chosen.layout, chosen.layout.traffic
    print_json(
        {
            "layout": str(output),
            "requests": chosen.requests,
            "blocks": len(layout.blocks),
            "variables": [
                {"name": v.name, "rate": str(v.rate), "guessed": v.guessed}
                for v in layout.variables
            ],
            "calls_per_day": traffic.calls_per_day if traffic and traffic.volume_known else None,
            "prompts": [
                {"title": c.layout.title, "requests": c.requests} for c in imported.candidates
            ],
            "notes": [*imported.notes, *chosen.notes],
            "problems": [problem._asdict() for problem in imported.problems],
        }
    )


def _print_summary(imported: Imported, chosen: Candidate, output: Path) -> None:
    layout = chosen.layout
    print(
        printable(
            f"Wrote {output}: {plural(len(layout.blocks), 'block')} from {chosen.description}."
        )
    )
    if layout.variables:
        print()
        print_table(
            ("Variable", "Changes", "For example"),
            (
                (
                    v.name,
                    f"{v.rate}{' (a guess)' * v.guessed}",
                    repr(v.samples[0][:50]) if v.samples else "",
                )
                for v in layout.variables
            ),
        )
    if len(imported.candidates) > 1:
        print("\nThe input holds several prompts. Choose another with --pick:")
        rows = ((n, c.layout.title, c.description) for n, c in enumerate(imported.candidates, 1))
        print_table(("Pick", "Prompt", "Seen in"), rows)
    notes = [*imported.notes, *chosen.notes]
    if imported.content and (sections := imported.content.offers.sections):
        notes.append(f"--split-headings would make {len(sections)} blocks of it.")
    if imported.content and (names := imported.content.offers.placeholders):
        notes.append(f"--convert-placeholders would make variables of {', '.join(names[:5])}.")
    if notes:
        print("", *map(printable, notes), sep="\n")
