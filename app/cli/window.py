"""`cachewright [FILE]`: the window. It uses argparse, since typer takes as long to load as Qt."""

import argparse
import re
from pathlib import Path
from typing import NamedTuple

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
FILE_HELP = "A layout, example:NAME, a request, code or a log; - reads stdin."


class WindowRequest(NamedTuple):
    source: str | None
    page: str | None
    screenshot: Path | None
    theme: str | None
    size: tuple[int, int] | None


def _size(text: str) -> tuple[int, int]:
    if not (found := re.fullmatch(r"(\d{3,4})x(\d{3,4})", text)):
        raise argparse.ArgumentTypeError("write it as 1280x720")
    return int(found[1]), int(found[2])


def read_request(arguments: list[str]) -> WindowRequest:
    listing = "\n".join(f"  {command:10}{summary}" for command, summary in COMMANDS.items())
    parser = argparse.ArgumentParser(
        "cachewright",
        usage="%(prog)s [FILE] [options]\n       %(prog)s COMMAND ...",
        description="Open the workbench for LLM prompt caching.",
        epilog=f"commands, each with its own --help:\n{listing}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("source", nargs="?", metavar="FILE", help=FILE_HELP)
    add("--screenshot", type=Path, metavar="OUT.png", help="Save the first full result and exit.")
    add("--page", type=str.lower, choices=("design", "compare", "test", "present"))
    add("--theme", type=str.lower, choices=("light", "dark"), help="For this run only.")
    add("--size", type=_size, metavar="1280x720", help="Of the window.")
    add("--version", action="store_true", help="Print the version and exit.")
    chosen = vars(parser.parse_args(arguments))
    if chosen.pop("version"):
        from importlib.metadata import version

        print(version("cachewright"))
        parser.exit()
    source = chosen["source"] or ""
    if source.isalpha() and not Path(source).exists():
        parser.error(f"“{source}” is neither a file nor one of {', '.join(COMMANDS)}")
    return WindowRequest(**chosen)
