"""cachewright export"""

import sys
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from cachewright.app.analysis.exporting import export
from cachewright.app.analysis.opening import open_layout, tell
from cachewright.app.cli.targets import FileArgument, with_models
from cachewright.app.core.errors import UserError
from cachewright.app.core.files import write_atomically
from cachewright.app.core.request import Api
from cachewright.app.core.target import CacheMode
from cachewright.app.exporters.formats import Format


def command(
    file: FileArgument,
    model: Annotated[
        str | None, typer.Option("--model", "-m", help="Else the layout's first target.")
    ] = None,
    form: Annotated[Format, typer.Option("--as", help="What to write.")] = Format.JSON,
    api: Annotated[Api | None, typer.Option(help="Else the target's own.")] = None,
    mode: Annotated[CacheMode | None, typer.Option(help="The cache mode.")] = None,
    base_url: Annotated[str | None, typer.Option(help="A server for the code to call.")] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="Write to this file.")
    ] = None,
) -> None:
    """Print the request, or code that sends it. What is left out is said on standard error."""
    if output and output.resolve() == Path(file).resolve():
        raise UserError(f"Writing to {output} would replace the input. Choose another name.")
    layout = open_layout(file)
    target = with_models(layout, [model] if model else None).targets[0]
    target = replace(
        target,
        api=api or target.api,
        mode=mode or target.mode,
        base_url=base_url or target.base_url,
    )
    exported = export(layout, target, form)
    tell(*exported.notes)
    if output:
        write_atomically(output, exported.text.encode())
    else:
        sys.stdout.flush()
        sys.stdout.buffer.write(exported.text.encode())
