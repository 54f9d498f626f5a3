"""Text that is not plain JSON Lines: JSON, Python or curl, perhaps in Markdown fences."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from cachewright.app.core.files import too_large
from cachewright.app.core.progress import report_progress
from cachewright.app.core.request import Api, Json
from cachewright.app.core.times import parse_time
from cachewright.app.importers.curl import curl_calls
from cachewright.app.importers.keys import without_keys
from cachewright.app.importers.loose_json import objects_in
from cachewright.app.importers.problems import CODE_LIMIT, Problem
from cachewright.app.importers.python_calls import SDK_CALL, python_calls
from cachewright.app.importers.python_values import IMPORTED_CACHE
from cachewright.app.layout.variables import mentions

_FENCE = re.compile(r"^[ \t]*(`{3,}+|~{3,}+)[\w+ -]*\n", re.MULTILINE)
_CURL = re.compile(r"^(?:[$>] |\w+=\$\(|.{0,200}\| ?)?[ \t]*curl(?:\.exe)?\s", re.MULTILINE)
_STRAY_LINE = re.compile(r"^[\s\[\],;]*+(?!//|#|`{3}|~{3})(\S.*)", re.MULTILINE)
_DEBUG_LOG = r" Request options: (?=\{)"
_STARTS_AS_JSON = re.compile(r"[\s\[]*+\{")
# Code, an HTTP message or an SDK's debug log, whose other lines are not meant as requests.
_HOLDS_MORE = re.compile(
    rf"{SDK_CALL.pattern}|batches\.create\(|generateContent\w*\(|{_DEBUG_LOG}"
    r"|\A\s*+(?:POST \S|event: message)"
)
_LOGGED_AT = re.compile(r"\D{0,20}(\d{4}-\d\d-\d\d[T ][\d:]{8}(?:[.,]\d+)?(?:Z|[+-][\d:]{4,5})?)")
_PROSE_AROUND_A_PASTE = 1_000  # with more than this, and more than the code, it is a prompt
_USUAL_MAX_TOKENS = 1_024
_TEXT_FIELDS = ("input", "contents", "system", "instructions", "prompt_cache_key", "user")


@dataclass(slots=True)
class Remarks:
    """What reading code turned up beside its requests."""

    # Those written {{name}} in the bodies, and whether each is a constant or a file's text.
    variables: dict[str, bool] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    is_code: bool = False


def values_in(
    text: str, first_line: int, problems: list[Problem], remarks: Remarks
) -> Iterator[tuple[int, Any]]:
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    if _STARTS_AS_JSON.match(text):
        yield from _json(text, first_line, problems)
    elif (calls := _code(text, first_line, problems, remarks)) is not None:
        yield from calls
    elif not (fenced := list(_fenced(text))):
        yield from _json(text, first_line, problems)
    elif not _mostly_prose(text, sum(len(code) for _, code in fenced)):
        for lines_before, code in fenced:
            line = first_line + lines_before
            calls = None if _STARTS_AS_JSON.match(code) else _code(code, line, problems, remarks)
            yield from _json(code, line, problems) if calls is None else calls


def _mostly_prose(text: str, code_size: int) -> bool:
    return len(text) - code_size > max(code_size, _PROSE_AROUND_A_PASTE)


def _fenced(text: str) -> Iterator[tuple[int, str]]:
    done = lines = 0
    while opening := _FENCE.search(text, done):
        closing = re.compile(rf"^[ \t]*{opening[1]}[ \t]*$", re.MULTILINE).search(
            text, opening.end()
        )
        start, end = opening.end(), closing.start() if closing else len(text)
        yield lines + text.count("\n", done, start), text[start:end]
        after = closing.end() if closing else end
        lines, done = lines + text.count("\n", done, after), after


def _json(text: str, line: int, problems: list[Problem]) -> Iterator[tuple[int, Any]]:
    found = []
    for item in objects_in(text):
        found.append(item)
        report_progress(item.end / len(text), "Reading JSON")
    is_json = _STARTS_AS_JSON.match(text) or re.search(_DEBUG_LOG, text)
    if not is_json and _mostly_prose(text, sum(f.end - f.start for f in found)):
        return
    done = 0
    in_code = not _STARTS_AS_JSON.match(text) and _HOLDS_MORE.search(text)
    for start, end, value, fault in [*found, (len(text), len(text), None, None)]:
        # Text that shares a line with an object, such as a logger's prefix, is not a bad line.
        for offset, between in enumerate(lines := text[done:start].split("\n")):
            beside = (done and not offset) or (start < end and offset == len(lines) - 1)
            if not (beside or in_code) and _STRAY_LINE.match(between):
                problems.append(Problem(line + offset, "It is not JSON."))
        line += len(lines) - 1
        if fault:
            problems.append(Problem(line, fault))
        elif start < end and not lines[-1].endswith(" Headers("):  # a reply's, in a debug log
            yield line, _timed(value, lines[-1])
        line, done = line + text.count("\n", start, end), end


def _timed(value: Any, prefix: str) -> Any:
    """A logger's prefix says when the request was sent."""
    logged = _LOGGED_AT.match(prefix)
    return {"at": logged[1], **value} if logged and parse_time(logged[1]) else value


def _code(
    text: str, first_line: int, problems: list[Problem], remarks: Remarks
) -> list[tuple[int, Json]] | None:
    """None if the text is not code that sends a request."""
    fence, curl = _FENCE.search(text), _CURL.search(text)
    is_curl = curl and not (fence and fence.start() < curl.start())
    if len(text) > CODE_LIMIT:
        if is_curl:
            raise too_large("The command", CODE_LIMIT)
        return None
    is_script = text.startswith("#!") or "=" in text[:200]
    if curl and is_curl and not is_script and _mostly_prose(text[: curl.start()], 0):
        return None
    faults: list[Problem] = []
    names: dict[str, bool] = {}
    calls = python_calls(text, names, faults) or (
        curl_calls(text, names, faults) if is_curl else []
    )
    problems += (Problem(first_line + line - 1, message) for line, message in faults)
    if not calls and not faults:
        return None
    remarks.variables |= names
    remarks.is_code = True
    for _, record in calls:
        _settle(record["request"], record.get("api"), names, remarks.notes)
    return [(first_line + line - 1, without_keys(record)) for line, record in calls]


def _settle(body: Json, api: str | None, names: dict[str, bool], notes: list[str]) -> None:
    """A variable can stand for text, but not for a list of tools or a number."""
    if body.pop("betas", None):
        notes.append("Its betas are sent as a header, so they were left out.")
    dropped = []
    for name, value in list(body.items()):
        whole = isinstance(value, str) and [m for m in mentions(value) if m.name in names]
        if not whole or whole[0].end - whole[0].start < len(value) or name in _TEXT_FIELDS:
            continue
        if name == "messages":
            body[name] = [{"role": "user", "content": value}]
        elif name in ("cachedContent", "cached_content"):
            body[name] = IMPORTED_CACHE
        elif name == "max_tokens" and api == Api.MESSAGES:  # which requires it
            body[name] = _USUAL_MAX_TOKENS
            notes.append(f"The code does not show max_tokens, so {body[name]:,} stands in.")
        else:
            del body[name]
            dropped.append(name)
    if dropped:
        it = "they were" if dropped[1:] else "it was"
        notes.append(f"The code does not show the value of {', '.join(dropped)}, so {it} left out.")
