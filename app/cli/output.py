"""What every command prints: a table or JSON lines, and progress on a terminal."""

import re
import sys
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Annotated, Any

import orjson
import typer

from cachewright.app.core.progress import listening
from cachewright.app.core.wording import printable

JsonFlag = Annotated[bool, typer.Option("--json", help="Print one JSON object a line.")]

_FIGURE = re.compile(r"[≈−+$-]*\d|unknown$|not reported$|[–-]?$")
_PROGRESS_SECONDS = 0.2
_CLEAR_LINE = "\r\x1b[K"


def print_json(row: Mapping[str, Any]) -> None:
    sys.stdout.flush()
    sys.stdout.buffer.write(orjson.dumps(row, option=orjson.OPT_APPEND_NEWLINE))
    sys.stdout.buffer.flush()


def print_table(headers: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Columns of figures are set flush right. Nothing is wrapped or cut, so it can be searched."""
    lines = [list(headers), *([printable(cell) for cell in row] for row in rows)]
    columns = list(zip(*lines, strict=True))
    widths = [max(map(len, column)) for column in columns]
    justify = [str.rjust if all(map(_FIGURE.match, c[1:])) else str.ljust for c in columns]
    for line in lines:
        cells = (fit(cell, width) for fit, cell, width in zip(justify, line, widths, strict=True))
        print("  ".join(cells).rstrip())


@contextmanager
def terminal_progress() -> Iterator[None]:
    shown = started = time.monotonic()

    def show(fraction: float, doing: str) -> None:
        nonlocal shown
        if (now := time.monotonic()) - shown > _PROGRESS_SECONDS and sys.stderr.isatty():
            shown = now
            print(f"{_CLEAR_LINE}{doing} {fraction:.0%}", end="", file=sys.stderr, flush=True)

    try:
        with listening(show):
            yield
    finally:
        if shown != started:
            print(_CLEAR_LINE, end="", file=sys.stderr, flush=True)
