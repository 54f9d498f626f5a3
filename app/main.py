"""The entry point. It loads only what was asked for, so each command starts quickly."""

import gc
import sys
from importlib import import_module
from io import TextIOWrapper
from pathlib import Path
from typing import TYPE_CHECKING

from cachewright.app.cli.window import COMMANDS, read_request
from cachewright.app.core.errors import UserError
from cachewright.app.core.wording import printable

if TYPE_CHECKING:
    from cachewright.app.analysis.savings import Story
    from cachewright.app.analysis.savings_report import Report


def _open_window(arguments: list[str]) -> int:
    request = read_request(arguments)
    gc.disable()  # until the window is built
    from cachewright.app.analysis.worker import Worker

    # They load the engine while this process loads Qt.
    workers = Worker("cachewright.app.analysis.cache_map"), Worker("cachewright.app.analysis.check")
    for worker in workers:
        worker.start(early=True)
    from cachewright.widgets.launch import launch

    status = launch(workers, *request)
    gc.freeze()  # spares the exit a last collection
    return status


def _write_report(report: Report, path: Path) -> Story:
    from cachewright.widgets.report.writer import write_report

    return write_report(report, path)


def _run_command(name: str, arguments: list[str]) -> None:
    gc.set_threshold(100_000)  # loading vocabularies and prices makes many objects and no garbage
    import typer

    module = import_module(f"cachewright.app.cli.{'import_' if name == 'import' else name}")
    program = typer.Typer(
        add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False
    )
    program.command()(module.command)
    program(arguments, prog_name=f"cachewright {name}", obj=_write_report)


def main(arguments: list[str] | None = None) -> None:
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # not every terminal has ≈
    arguments = sys.argv[1:] if arguments is None else arguments
    try:
        if arguments and arguments[0] in COMMANDS:
            _run_command(arguments[0], arguments[1:])
        else:
            sys.exit(_open_window(arguments))
    except UserError as error:
        print(printable(f"cachewright: {error}"), file=sys.stderr)
        sys.exit(2)
