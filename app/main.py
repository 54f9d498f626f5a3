"""The entry point. It loads only the command that was asked for, so each starts quickly."""

import sys
from importlib import import_module
from io import TextIOWrapper
from pathlib import Path
from typing import TYPE_CHECKING

from cachewright.app.core.errors import UserError

if TYPE_CHECKING:
    from cachewright.app.analysis.savings import Story
    from cachewright.app.analysis.savings_report import Report
    from cachewright.app.cli.window import WindowRequest

COMMANDS = {
    "predict": "Tokens, cache use and cost of each request",
    "check": "Why the cache misses, and what that costs",
    "import": "Infer a layout from requests, code or a log",
    "export": "The request, or code that sends it",
    "compare": "Monthly cost on each model",
    "optimize": "Find the cheapest layout",
    "send": "Make test calls and show the real cache usage",
    "report": "Write the savings report",
    "models": "List the models, with sources and dates",
}


def _open_window(request: "WindowRequest") -> int:
    from cachewright.app.analysis.worker import Worker

    # They load the engine while this process loads Qt.
    workers = Worker("cachewright.app.analysis.cache_map"), Worker("cachewright.app.analysis.check")
    for worker in workers:
        worker.start()
    from cachewright.widgets.launch import launch

    return launch(workers, *request)


def _write_report(report: "Report", path: Path) -> "Story":
    from cachewright.widgets.report.writer import write_report

    return write_report(report, path)


def main(arguments: list[str] | None = None) -> None:
    import typer

    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # not every terminal has ≈
    arguments = sys.argv[1:] if arguments is None else arguments
    name = arguments[0] if arguments and arguments[0] in COMMANDS else None
    module = import_module(
        f"cachewright.app.cli.{'import_' if name == 'import' else name or 'window'}"
    )
    listing = "\n".join(f"  {command:10}{summary}" for command, summary in COMMANDS.items())
    program = typer.Typer(
        add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False
    )
    program.command(epilog=None if name else f"\b\nCommands, each with its own --help:\n{listing}")(
        module.command
    )
    try:
        program(
            arguments[bool(name) :],
            prog_name=f"cachewright {name or ''}".strip(),
            obj=_write_report if name == "report" else _open_window,
        )
    except UserError as error:
        print(f"cachewright: {error}", file=sys.stderr)
        sys.exit(2)
