"""A table's column of dates, in any spelling that its cells settle between them."""

import re
import warnings
from datetime import UTC, datetime
from typing import NamedTuple

from cachewright.app.core.errors import UserError
from cachewright.app.core.progress import report_progress

_YEAR_LAST = re.compile(r"(\d\d?)[/.-](\d\d?)[/.-](\d{4}|\d\d)\b")
_DATE_AND_TIME = re.compile(r"\d.*\d.*[\sT,]\d\d?:\d\d")


class Cell(NamedTuple):
    line: int
    text: str


def read_dates(cells: list[Cell], name: str, *, gaps_only: bool = False) -> list[float]:
    """Where only the gaps matter, a single day may be read either way round."""
    day_first = _day_comes_first(cells, name, gaps_only)
    times = []
    for done, cell in enumerate(cells):
        if done % 256 == 0:
            report_progress(done / len(cells), "Reading times")
        if not _DATE_AND_TIME.search(cell.text):
            raise bad_cell(name, cell, "is not a date with a time. Write it as 2027-01-31 14:05:09")
        try:
            moment = _date(cell.text, day_first=day_first)
            times.append(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp())
        except (ValueError, OverflowError, Warning) as error:
            raise bad_cell(name, cell, "is not a time. Write it as 2027-01-31 14:05:09") from error
    if len(set(times)) < len(times) and not any(time % 60 for time in times):
        raise bad_cell(
            name, cells[0], "has no seconds, so the calls of a minute would seem parallel"
        )
    return times


def _date(text: str, *, day_first: bool) -> datetime:
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        from dateutil import parser

        with warnings.catch_warnings(action="error"):  # a zone that it does not know
            return parser.parse(text, dayfirst=day_first and not text[:4].isdigit())


def _day_comes_first(cells: list[Cell], name: str, gaps_only: bool) -> bool:
    dates = {found.groups(): cell for cell in cells if (found := _YEAR_LAST.match(cell.text))}
    day_first, month_first = (any(int(date[at]) > 12 for date in dates) for at in (0, 1))
    matters = len(dates) > 1 or (not gaps_only and any(date[0] != date[1] for date in dates))
    if day_first == month_first and matters:
        cell = max(dates.items(), key=lambda item: item[0][0] != item[0][1])[1]
        raise bad_cell(name, cell, "may be day or month first. Write dates as 2027-01-31")
    return day_first


def bad_cell(name: str, cell: Cell, why: str) -> UserError:
    return UserError(f"{name}, line {cell.line}: “{cell.text[:40]}” {why}.")
