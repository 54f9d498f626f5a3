"""cachewright predict"""

from collections.abc import Iterable, Iterator
from typing import Annotated

import typer

from cachewright.app.analysis.opening import name_of, read_source, tell
from cachewright.app.analysis.predict import Prediction, predict_layout, predict_log
from cachewright.app.cache.outcome import Case
from cachewright.app.cli.output import JsonFlag, print_json, print_table, terminal_progress
from cachewright.app.core.errors import UserError
from cachewright.app.core.request import Json
from cachewright.app.core.wording import money, tokens
from cachewright.app.importers.problems import Problem
from cachewright.app.layout.document import Layout

FilesArgument = Annotated[
    list[str], typer.Argument(help="Requests, logs, layouts or example:NAME; - reads stdin.")
]

_HEADERS = (
    "File",
    "Line",
    "Model",
    "Input",
    "Within",
    "Read",
    "Written",
    "Cost",
    "Uncached",
    "Notes",
)


def command(files: FilesArgument, as_json: JsonFlag = False) -> None:
    """Predict each request's tokens, cache use and input cost. Each file starts cold.

    Exits 1 if a line is bad or would be refused, and 2 if a whole file cannot be used.
    """
    status, table = 0, []
    with terminal_progress():
        for row in (row for file in files for row in _rows(file)):
            if row["line"] is None:
                status = 2
                tell(f"cachewright: {row['error']}")
            elif "error" in row:
                status = status or 1
            if as_json:
                print_json(row)
            elif row["line"] is not None:
                table.append(_cells(row))
    if table:
        print_table(_HEADERS, table)
    raise typer.Exit(status)


def _rows(file: str) -> Iterator[Json]:
    """A file that fails as a whole gets one row with no line, and the other files carry on."""
    try:
        for result in _results(file):
            figures = {"error": result.message} if isinstance(result, Problem) else _figures(result)
            yield {"file": file, "line": result.line} | figures
    except UserError as error:
        yield {"file": file, "line": None, "error": str(error)}


def _results(file: str) -> Iterable[Prediction | Problem]:
    content = read_source(file)
    if isinstance(content, Layout):
        return predict_layout(content)
    return predict_log(content, name_of(file))


def _figures(prediction: Prediction) -> Json:
    outcome = prediction.outcome
    expected = outcome.usage()
    row = {
        "model": prediction.route.target.model,
        "model_assumed": prediction.model_assumed,
        "input_tokens": outcome.input_tokens,
        "cache_read": round(expected.read or 0),
        "cache_read_low": round(outcome.usage(Case.FEWEST_HITS).read or 0),
        "cache_read_high": round(outcome.usage(Case.MOST_HITS).read or 0),
        "cache_write": round(expected.written or 0),
        "cache_write_long": round(expected.write_long or 0),
        "input_cost": prediction.cost,
        "uncached_input_cost": prediction.uncached,
        "estimated": prediction.estimated,
        "input_tokens_band": round(prediction.error, 4),
        "missing": prediction.missing,
        "notes": prediction.notes,
    }
    if refusal := outcome.refusal:
        row |= {"error": refusal.message, "code": refusal.code}
    return row


def _cells(row: Json) -> tuple[object, ...]:
    if "model" not in row:
        return (row["file"], row["line"], *[""] * 7, row["error"])
    low, high = row["cache_read_low"], row["cache_read_high"]
    notes = [f"Refused. {row['error']}"] if "error" in row else []
    notes += row["notes"]
    if row["missing"]:
        notes.append(f"Not counted: {'; '.join(row['missing'])}.")
    return (
        row["file"],
        row["line"],
        row["model"],
        tokens(row["input_tokens"], estimated=row["estimated"]),
        f"{row['input_tokens_band']:.1%}",
        tokens(row["cache_read"]) + (f" ({tokens(low)}–{tokens(high)})" if low != high else ""),
        tokens(row["cache_write"]),
        "–" if "error" in row else money(row["input_cost"]),
        money(row["uncached_input_cost"]),
        " ".join(notes),
    )
