"""Real arrival times, from a CSV file as programs and spreadsheets save it."""

import csv
import io
import re
from collections import defaultdict
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from cachewright.app.core.date_column import Cell, bad_cell, read_dates
from cachewright.app.core.errors import UserError
from cachewright.app.core.files import decode, read_bytes
from cachewright.app.layout.traffic import DAY, MOST_RECORDED_CALLS, Arrivals

SIZE_LIMIT = 64 * 2**20
_HEADER_WITHIN = 40
_TIME_NAMES = re.compile(
    r"(arrival|request|start|event|call)?"
    r"(timestamp|datetime|time|ts|at|created(at)?|started(at)?|arrival|start|elapsed|offset|date|"
    r"(milli)?seconds)(utc|s|secs?|seconds|ms)?"
)
_CONVERSATION_NAMES = re.compile(r"(conversation|session|thread|chat|trace)(id)?")
_EXPONENT = r"([eE](-\d\d?|\+?0?[0-5]))?"  # a larger one is a spreadsheet's, with digits lost
_WITH_POINT = re.compile(r"(\d+|[1-9]\d{0,2}(,\d{3})+)(\.\d+)?" + _EXPONENT)
_WITH_COMMA = re.compile(r"(\d+|[1-9]\d{0,2}(\.\d{3})+)(,\d+)?" + _EXPONENT)
_GROUPING = re.compile(r"(?<=\d)[\s'’](?=\d{3})")
_SPREADSHEET_DAYS = (36_526, 73_051)  # the years 2000 to 2099, as a spreadsheet numbers its days
_LATEST_SECONDS = 1e11  # past this, an epoch time is in milli-, micro- or nanoseconds
_LONGEST_SPAN = 3_660 * DAY


class _Columns(NamedTuple):
    delimiter: str
    header: list[str]
    times: list[int]  # two where the date has a column of its own
    conversation: int | None


def read_arrivals_file(path: Path) -> Arrivals:
    return read_arrivals(read_bytes(path, SIZE_LIMIT), path.name)


def read_arrivals(data: bytes, name: str) -> Arrivals:
    """A row a call: its time, and optionally the conversation that it belongs to."""
    if len(data) > SIZE_LIMIT:
        raise UserError(f"{name} is larger than the limit of {SIZE_LIMIT // 2**20} MB.")
    if data.startswith(b"PK\x03\x04"):
        raise UserError(f"{name} is a workbook or an archive. Save it as CSV.")
    text = decode(data, name)
    try:
        columns, skipped = _find_columns(text, name)
        cells, owners = _read_cells(text, name, columns, skipped)
    except csv.Error as error:
        raise UserError(f"{name} is not a CSV file: {error}.") from error
    if len(cells) < 2:
        raise UserError(f"{name} has fewer than two calls, so it shows no gaps.")
    times = _numbers(cells, name, columns) or read_dates(cells, name, gaps_only=True)
    if not 0 < max(times) - min(times) < _LONGEST_SPAN:
        raise UserError(f"The calls in {name} are all at one moment, or over ten years apart.")
    conversations: dict[str, list[float]] = defaultdict(list)
    for owner, time in zip(owners, times, strict=True):
        conversations[owner].append(time)
    has_starts = len({min(times) for times in conversations.values()}) > 1
    return Arrivals.of(name, conversations.values(), has_starts=has_starts)


def _plain(heading: str) -> str:
    return re.sub(r"[\W_]", "", heading).lower()


def _find_columns(text: str, name: str) -> tuple[_Columns, int]:
    """And the lines before the first call. A title may stand above the header."""
    lines = list(islice(io.StringIO(text, newline=None), _HEADER_WITHIN))
    for number, line in enumerate(lines, 1):
        # A header of one column says nothing of the delimiter, and its numbers may hold commas.
        delimiter = max("\t;|,", key=line.count)
        row = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
        header = [_plain(cell) for cell in row]
        times = [at for at, heading in enumerate(header) if _TIME_NAMES.fullmatch(heading)]
        if times and not any(cell.strip()[:1].isdigit() for cell in row):
            clocks = [at for at in times if header[at] != "date"]
            apart = "date" in header and "time" in header
            times = [header.index("date"), header.index("time")] if apart else (clocks or times)[:1]
            owners = (at for at, each in enumerate(header) if _CONVERSATION_NAMES.fullmatch(each))
            return _Columns(delimiter, header, times, next(owners, None)), number
    first = next((line.strip() for line in lines if line.strip()), "")
    if first[:1].isdigit() and not re.search(r"[\t;|,]", first):  # a bare list of times
        return _Columns("\t", ["time"], [0], None), 0
    raise UserError(f"{name} has no column of times. Head it “timestamp” or “seconds”.")


def _read_cells(
    text: str, name: str, columns: _Columns, skipped: int
) -> tuple[list[Cell], list[str]]:
    """Each call's time, and its conversation."""
    lines = islice(io.StringIO(text, newline=None), skipped, None)
    reader = csv.reader(lines, delimiter=columns.delimiter, skipinitialspace=True)
    cells, owners = [], []
    for row in reader:
        row = [cell.strip() for cell in row] + [""] * (len(columns.header) - len(row))
        first = columns.times[0]
        if not any(row) or _plain(row[first]) == columns.header[first]:
            continue
        cell = Cell(reader.line_num + skipped, " ".join(row[at] for at in columns.times))
        if any(row[len(columns.header) :]):
            raise UserError(f"{name}, line {cell.line}, has more cells than the header.")
        owner = str(cell.line) if columns.conversation is None else row[columns.conversation]
        if not (owner and cell.text):
            lacking = "conversation" if cell.text else "time"
            raise UserError(f"{name}, line {cell.line}, has no {lacking}. Fill it in or delete it.")
        cells.append(cell)
        owners.append(owner)
        if len(cells) > MOST_RECORDED_CALLS:
            raise UserError(f"{name} has more than the limit of {MOST_RECORDED_CALLS:,} calls.")
    return cells, owners


def _numbers(cells: list[Cell], name: str, columns: _Columns) -> list[float] | None:
    """Seconds, where the column holds numbers."""
    texts = [_GROUPING.sub("", cell.text) for cell in cells]
    if not any(style.fullmatch(text) for text in texts[:3] for style in (_WITH_POINT, _WITH_COMMA)):
        return None
    unfit = [
        next((at for at, text in enumerate(texts) if not style.fullmatch(text)), len(texts))
        for style in (_WITH_POINT, _WITH_COMMA)
    ]
    if max(unfit) < len(texts):
        raise bad_cell(name, cells[max(unfit)], "is not a number like the others in its column")
    doubtful = "," if columns.delimiter != ";" else ",."
    if min(unfit) == len(texts):
        for cell in cells:
            if any(mark in cell.text for mark in doubtful):
                raise bad_cell(
                    name, cell, "may hold thousands or decimals. Save it without separators"
                )
    marks = {",": ""} if unfit[0] == len(texts) else {".": "", ",": "."}
    table = str.maketrans(marks)
    numbers = [float(text.translate(table)) for text in texts]

    heading = columns.header[columns.times[0]]
    as_days = _SPREADSHEET_DAYS[0] < min(numbers) <= max(numbers) < _SPREADSHEET_DAYS[1]
    if as_days and heading in ("timestamp", "datetime", "date"):
        return [number * DAY for number in numbers]
    units = (1e3, 1e6, 1e9) if heading.endswith(("ms", "milliseconds")) else (1, 1e3, 1e6, 1e9)
    if not (unit := next((u for u in units if max(numbers) < _LATEST_SECONDS * u), None)):
        raise bad_cell(name, cells[numbers.index(max(numbers))], "is too large to be a time")
    return [number / unit for number in numbers]
