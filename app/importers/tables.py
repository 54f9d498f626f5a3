"""A log that was saved from a spreadsheet or a database: a row a call, with JSON in a cell."""

import csv
import io
import re

from cachewright.app.core.request import Json
from cachewright.app.importers.records import BODIES

_HEADER = re.compile(r'\s*+"?[\w @.]++"?([,;\t])[\w @.",;\t]*+\r?\n')


def rows_in(text: str) -> list[tuple[int, Json]]:
    """Each row with its first line. Empty unless the text is such a table."""
    if not (header := _HEADER.match(text)):
        return []
    names = set(re.findall(r"\w+", header[0]))
    from_langfuse = {"type", "input"} <= names and "GENERATION" in text
    if not (from_langfuse or (names.intersection(BODIES) and "{" in text)):
        return []
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=header[1])
    usual = csv.field_size_limit(len(text))
    try:
        ends = [(reader.line_num, cells) for cells in reader]
    finally:
        csv.field_size_limit(usual)
    starts = [1, *(end + 1 for end, _ in ends)]
    (_, columns), *rows = [(n, row) for n, (_, row) in zip(starts, ends, strict=False) if any(row)]
    return [(line, dict(zip(map(str.strip, columns), row, strict=False))) for line, row in rows]
