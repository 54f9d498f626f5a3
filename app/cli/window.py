"""`cachewright [FILE]`: the window."""

import re
from enum import StrEnum
from pathlib import Path
from typing import Annotated, NamedTuple

import typer


class Page(StrEnum):
    design = "design"
    compare = "compare"
    test = "test"
    present = "present"


class Theme(StrEnum):
    light = "light"
    dark = "dark"


class WindowRequest(NamedTuple):
    source: str | None
    page: str | None
    screenshot: Path | None
    theme: str | None
    size: tuple[int, int] | None


def command(
    context: typer.Context,
    file: Annotated[
        str | None,
        typer.Argument(help="A layout, example:NAME, a request, code or a log; - reads stdin."),
    ] = None,
    screenshot: Annotated[
        Path | None,
        typer.Option(metavar="OUT.png", help="Save a picture of the first full result, and exit."),
    ] = None,
    page: Annotated[
        Page | None, typer.Option(case_sensitive=False, help="The page to open on.")
    ] = None,
    theme: Annotated[Theme | None, typer.Option(help="For this run only.")] = None,
    size: Annotated[str | None, typer.Option(metavar="1280x720", help="Of the window.")] = None,
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    """Open the workbench for LLM prompt caching."""
    if version:
        from importlib import metadata

        print(metadata.version("cachewright"))
        return
    found = re.fullmatch(r"(\d{3,4})x(\d{3,4})", size or "")
    if size and not found:
        raise typer.BadParameter("Write it as 1280x720.", param_hint="--size")
    pixels = (int(found[1]), int(found[2])) if found else None
    raise typer.Exit(context.obj(WindowRequest(file, page, screenshot, theme, pixels)))
