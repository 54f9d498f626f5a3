"""Whatever was pasted, dropped or named, without asking what it is."""

import re
from dataclasses import dataclass, replace
from pathlib import Path, PurePath
from typing import Any

import orjson

from cachewright.app.core.errors import UserError
from cachewright.app.core.files import decode
from cachewright.app.core.target import Target
from cachewright.app.core.wording import plural
from cachewright.app.importers.content import (
    Choices,
    Content,
    media_content,
    media_type_of,
    text_content,
    text_of,
    tools_content,
    with_content,
)
from cachewright.app.importers.logs import Candidate, candidates_in
from cachewright.app.importers.pasted import Remarks, values_in
from cachewright.app.importers.problems import CODE_LIMIT, WHOLE_LIMIT, NoRequests, Problem
from cachewright.app.importers.records import USUAL_MODELS
from cachewright.app.importers.sources import Source, opened, read_whole
from cachewright.app.importers.tables import rows_in
from cachewright.app.importers.tool_lists import tools_in
from cachewright.app.layout.document import Layout
from cachewright.app.layout.edits import pin_baseline
from cachewright.app.layout.file import SIZE_LIMIT, parse_layout, starts_like_layout
from cachewright.app.layout.links import LINK_LIMIT
from cachewright.app.layout.traffic import Arrivals, Traffic

_MEANT_AS_A_REQUEST = re.compile(
    r"""\s*(?:```\w*\s*)?[\s\[]*+\{.*?["'“](?:messages|contents|input|request)["'”]\s*:""",
    re.DOTALL,
)
_ROW_WITH_A_TIME = re.compile(r'(?:^|[,;\t])\s?"?\d[\d/.:T Z+-]{1,40}(?:[AP]M|UTC)?"?(?:[,;\t]|$)')
_PROBLEMS_SHOWN = 20
_TIME_COLUMN = re.compile(r"(?i)time|seconds|_at\b")


@dataclass(frozen=True, slots=True)
class Imported:
    """Requests make new layouts. Content and arrival times can also join one that is open."""

    candidates: tuple[Candidate, ...]  # the commonest prompt first
    problems: tuple[Problem, ...] = ()
    notes: tuple[str, ...] = ()
    content: Content | None = None
    arrivals: Arrivals | None = None

    def bad_lines(self, file: str) -> list[str]:
        more = len(self.problems) - _PROBLEMS_SHOWN
        shown = [f"{file}: {problem}" for problem in self.problems[:_PROBLEMS_SHOWN]]
        return [*shown, f"And {plural(more, 'more bad line')}."] if more > 0 else shown


def import_source(source: Source, name: str, choices: Choices | None = None) -> Imported:
    choices = choices or Choices()
    with opened(source, name) as stream:
        if media_type := media_type_of(stream.peek()):
            data = read_whole(stream, name, LINK_LIMIT)
            return _of_content(media_content(data, media_type, name, choices), name)
        if starts_like_layout(stream.peek()):
            layout = parse_layout(decode(read_whole(stream, name, SIZE_LIMIT), name), name)
            return Imported((Candidate(layout, f"the layout “{layout.title}”"),))
        if isinstance(source, Path) and not source.is_file():
            source = read_whole(stream, name, WHOLE_LIMIT)  # a pipe cannot be read twice
    problems: list[Problem] = []
    remarks = Remarks()
    try:
        candidates = candidates_in(source, name, problems, remarks)
    except NoRequests as none:
        with opened(source, name) as stream:
            data = stream.read(CODE_LIMIT + 1)
        if remarks.is_code or (len(data) > CODE_LIMIT and data.lstrip().startswith(b"{")):
            raise
        return _of_parts(data, name, choices, none)
    return Imported(candidates, tuple(problems), tuple(dict.fromkeys(remarks.notes)))


def _of_parts(data: bytes, name: str, choices: Choices, refusal: NoRequests) -> Imported:
    text = text_of(data, name)
    problems: list[Problem] = []
    values = [value for _, value in values_in(text, 1, problems, Remarks())]
    if not problems and (tools := tools_in(values)):
        return _of_content(tools_content(tools), name)
    if not problems and (messages := _messages_in(values)):
        return import_source(orjson.dumps({"messages": messages}), name)
    if _MEANT_AS_A_REQUEST.match(text) or rows_in(text, name):
        raise refusal
    if arrivals := _arrivals_in(text, data, name):
        layout = replace(_empty(name), traffic=Traffic().with_arrivals(arrivals))
        described = f"the times of {plural(arrivals.calls, 'call')}"
        return Imported((Candidate(layout, described),), arrivals=arrivals)
    return _of_content(text_content(text, name, choices), name)


def _messages_in(values: list[Any]) -> list[Any]:
    listed = values[0] if len(values) == 1 and isinstance(values[0], list) else values
    return (
        listed
        if all(isinstance(m, dict) and {"role", "content"} <= m.keys() for m in listed)
        else []
    )


def _arrivals_in(text: str, data: bytes, name: str) -> Arrivals | None:
    """A table without times is a document like any other."""
    from cachewright.app.traffic.arrivals_file import read_arrivals

    lines = [line for line in text[:20_000].splitlines()[:30] if line.strip(' \t,;"')]
    table = PurePath(name.lower().removesuffix(".gz")).suffix in (".csv", ".tsv")
    if not table and 2 * sum(bool(_ROW_WITH_A_TIME.search(line)) for line in lines) <= len(lines):
        return None
    try:
        return read_arrivals(data, name)
    except UserError:
        if _TIME_COLUMN.search("\n".join(lines[:3])):
            raise
        return None


def _empty(name: str) -> Layout:
    return Layout(PurePath(name).stem, tuple(map(Target, dict.fromkeys(USUAL_MODELS.values()))))


def _of_content(content: Content, name: str) -> Imported:
    layout = pin_baseline(with_content(_empty(name), content.blocks))
    return Imported((Candidate(layout, content.description),), (), content.notes, content)
