"""A log that was saved from a spreadsheet or a database: a row a call, with JSON in a cell."""

import csv
import io
import re

from cachewright.app.core.date_column import Cell, read_dates
from cachewright.app.core.request import Json
from cachewright.app.core.times import parse_time
from cachewright.app.importers.records import BODIES, FIRST_TOKENS, TIMES
from cachewright.app.wire.spelling import snake_case

_HEADER = re.compile(r'(?<![^\r\n])"?[\w @.-]*+"?([,;\t])[\w @.",;\t-]*+(?=[\r\n])')
_PROMPT_FIELD = re.compile(r"""(?:messages|input|contents)[\\"']++ ?:""")
_MOST_ABOVE = 300  # characters: a title or a spreadsheet's `sep=` line may come first
_LONGEST_HEADER = 10_000


def rows_in(text: str, name: str) -> list[tuple[int, Json]]:
    """Each row with its first line. Empty unless the text is such a table."""
    rows_of_words = _HEADER.finditer(text, 0, _LONGEST_HEADER)
    headers = (h for h in rows_of_words if h.start() <= _MOST_ABOVE and _heads_a_log(h, text))
    if not (header := next(headers, None)):
        return []
    skipped = len(text[: header.start()].splitlines())
    reader = csv.reader(io.StringIO(text[header.start() :], newline=""), delimiter=header[1])
    usual = csv.field_size_limit(len(text))
    try:
        ends = [(reader.line_num, cells) for cells in reader]
    finally:
        csv.field_size_limit(usual)
    starts = [1 + skipped, *(end + 1 + skipped for end, _ in ends)]
    (_, columns), *rows = [(n, row) for n, (_, row) in zip(starts, ends, strict=False) if any(row)]
    names = list(map(_field_name, columns))
    records = [(line, dict(zip(names, map(str.strip, row), strict=False))) for line, row in rows]
    for column in {*TIMES, *FIRST_TOKENS}.intersection(names):
        _settle_dates(records, column, name)
    return records


def _settle_dates(records: list[tuple[int, Json]], column: str, name: str) -> None:
    """A spreadsheet respells a whole column. A few odd cells are left to be bad lines."""
    dated = [(line, record) for line, record in records if record.get(column)]
    odd = [(line, record) for line, record in dated if parse_time(record[column]) is None]
    if 2 * len(odd) > len(dated):
        times = read_dates([Cell(line, record[column]) for line, record in odd], name)
        for (_, record), time in zip(odd, times, strict=True):
            record[column] = time


def _heads_a_log(header: re.Match[str], text: str) -> bool:
    names = set(map(_field_name, header[0].split(header[1])))
    from_langfuse = {"type", "input"} <= names and "GENERATION" in text
    holds_json = not names.isdisjoint(BODIES) and _PROMPT_FIELD.search(text, header.end())
    return from_langfuse or bool(holds_json)


def _field_name(heading: str) -> str:
    """“Request Body” is request_body. A name in camel case is a field's already."""
    name = re.sub(r"[ -]+", "_", heading.strip('" '))
    return snake_case(name) if name[:1].isupper() else name
