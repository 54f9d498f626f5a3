"""The checks as the window runs them. It imports only this, so the engine loads in the worker."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from cachewright.app.advice.findings import Finding, Run
from cachewright.app.analysis.map_rows import View
from cachewright.app.importers.problems import Problem
from cachewright.app.layout.document import Layout


@dataclass(frozen=True, slots=True)
class Checked:
    findings: tuple[Finding, ...]
    requests: int = 0  # none for a layout
    hit_rate: float | None = None  # predicted; for a layout, on its primary target
    estimated_share: float = 0.0  # of the tokens: one-off text in a large log
    problems: tuple[Problem, ...] = ()
    notes: tuple[str, ...] = ()


class Break(NamedTuple):
    """How the second call fares on one target, sent right after the first."""

    model: str
    where: str | None  # None if the second call only repeats or extends the first
    tokens: int
    same: int  # tokens before the break
    read: int
    estimated: bool
    verdict: str
    first: tuple[Run, ...] = ()
    second: tuple[Run, ...] = ()


@dataclass(frozen=True, slots=True)
class Diff:
    names: tuple[str, str]
    breaks: tuple[Break, ...]
    numbers: tuple[int, int] = (0, 0)  # in a log, counted from 1


def layout_job(layout: Layout) -> Checked:
    from cachewright.app.analysis.check import check_layout
    from cachewright.app.analysis.engine import usable_routes

    return check_layout(layout, usable_routes(layout.targets))


def log_job(source: Path | bytes, name: str) -> Checked:
    from cachewright.app.analysis.check_log import check_log

    return check_log(source, name)


def calls_job(layout: Layout, view: View) -> Diff:
    from cachewright.app.analysis.check_diff import diff_calls

    return diff_calls(layout, view)


def requests_job(
    source: Path | bytes, name: str, layout: Layout, wanted: tuple[int, ...], by_line: bool
) -> Diff:
    from cachewright.app.analysis.check_diff import diff_requests

    return diff_requests(source, name, layout, wanted, by_line)
