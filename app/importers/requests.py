"""Every request in a paste, a file or a log, whatever its format."""

import codecs
import io
import re
from collections.abc import Iterator
from functools import partial
from typing import Any

from cachewright.app.core.errors import UserError
from cachewright.app.core.files import decode, too_large
from cachewright.app.core.request import Api, Json, Request
from cachewright.app.importers.pasted import Remarks, values_in
from cachewright.app.importers.problems import WHOLE_LIMIT, NoRequests, Problem
from cachewright.app.importers.records import CACHE_EXPIRY, records_in, to_request
from cachewright.app.importers.repeats import LineParser
from cachewright.app.importers.sources import Source, opened, read_whole
from cachewright.app.importers.tables import rows_in
from cachewright.app.wire.spelling import field

_UTF_16 = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_PRETTY_PRINTED = re.compile(rb"""\s*(?:["']\w+["']\s*:|\{\s*$)""")
_MOST_PROBLEMS_BEFORE_A_REQUEST = 1_000


def read_requests(
    source: Source, name: str, problems: list[Problem], remarks: Remarks | None = None
) -> Iterator[Request]:
    """In file order, in constant memory for JSON Lines. Raises NoRequests if there is none."""
    return _with_cache_objects(_requests(source, name, problems, remarks or Remarks()))


def _with_cache_objects(requests: Iterator[Request]) -> Iterator[Request]:
    """A body that creates a Gemini cache is no call, if the next request names a new cache."""
    creation: Request | None = None
    named: dict[str, tuple[Json, str]] = {}  # the body that made each, and its model
    for request in requests:
        gemini = request.api is Api.GENERATE_CONTENT
        if gemini and isinstance(name := field(request.body, "cachedContent"), str):
            if request.cache_object:
                named[name] = request.cache_object, request.model
            elif creation and name not in named:
                named[name], creation = (creation.body, creation.model), None
            if name in named:
                request.cache_object, model = named[name]
                request.model = request.model or model.removeprefix("models/")
        if creation:
            yield creation
        creation = request if gemini and not CACHE_EXPIRY.isdisjoint(request.body) else None
        if not creation:
            yield request
    if creation:
        yield creation


def _requests(
    source: Source, name: str, problems: list[Problem], remarks: Remarks
) -> Iterator[Request]:
    known, found = len(problems), False
    for line, value in read_values(source, name, problems, remarks):
        for record in records_in(value):
            try:
                request = to_request(record, line)
            except ValueError as error:
                problems.append(Problem(line, str(error)))
                continue
            if request:
                found = True
                yield request
        if not found and len(problems) - known > _MOST_PROBLEMS_BEFORE_A_REQUEST:
            break
    if not found:
        cause = f" {problems[known]}" if len(problems) > known else ""
        raise NoRequests(f"There is no request in {name}.{cause}")


def read_values(
    source: Source, name: str, problems: list[Problem], remarks: Remarks
) -> Iterator[tuple[int, Any]]:
    """Each outermost JSON value or SDK call, with the line it starts on."""
    with opened(source, name) as stream:
        head = stream.peek()
        wide = head.startswith(_UTF_16)
        if not _is_json_lines(head.decode("utf-16", "replace").encode() if wide else head):
            text = decode(read_whole(stream, name, WHOLE_LIMIT), name)
            yield from rows_in(text, name) or values_in(text, 1, problems, remarks)
            return
        parse = LineParser().parse
        for number, line in enumerate(_wide_lines(stream) if wide else _lines(stream), 1):
            if len(line) > WHOLE_LIMIT:
                raise too_large(f"Line {number:,} of {name}", WHOLE_LIMIT)
            if line.isspace():
                continue
            try:
                value = parse(line)
            except ValueError:
                yield from _loose_line(line, number, problems, remarks)
            else:
                yield number, value


def _lines(stream: io.BufferedReader) -> Iterator[bytes]:
    return iter(partial(stream.readline, WHOLE_LIMIT + 1), b"")


def _wide_lines(stream: io.BufferedReader) -> Iterator[bytes]:
    with io.TextIOWrapper(stream, "utf-16", "replace") as text:
        yield from map(str.encode, iter(partial(text.readline, WHOLE_LIMIT + 1), ""))


def _is_json_lines(head: bytes) -> bool:
    lines = [line.strip() for line in head.removeprefix(codecs.BOM_UTF8).split(b"\n", 200)[:200]]
    lines = [line for line in lines if line]
    whole = sum(line.startswith(b"{") and line.endswith(b"}") for line in lines[:-1])
    whole += bool(lines) and lines[-1].startswith(b"{")  # the head may end inside it
    return 2 * whole > len(lines) and not any(map(_PRETTY_PRINTED.match, lines))


def _loose_line(
    line: bytes, number: int, problems: list[Problem], remarks: Remarks
) -> Iterator[tuple[int, Any]]:
    try:
        yield from values_in(decode(line, "It"), number, problems, remarks)
    except UserError as error:
        problems.append(Problem(number, str(error)))
