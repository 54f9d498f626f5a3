"""Parsing log lines that repeat one long text, without parsing that text each time."""

import json
import secrets
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from cachewright.app.core.difference import splice_between
from cachewright.app.core.request import BodyPath
from cachewright.app.importers.loose_json import strict

_WORTH_IT = 4_096  # characters
_MARGIN = 64  # a time or id may outgrow what has been seen to change
_RETRY_EVERY = 64  # lines that were parsed whole


class _Repeat(NamedTuple):
    path: BodyPath  # of the string that holds it
    text: str
    spelled: bytes  # as the log writes it


class LineParser:
    """As `strict`. A stand-in takes the repeated text's place while the rest is parsed."""

    def __init__(self) -> None:
        self._stand_in = f"~{secrets.token_hex(8)}~"
        self._repeat: _Repeat | None = None
        self._earlier = ["", ""]  # two, since prompts may alternate
        self._whole = 0

    def parse(self, line: bytes) -> Any:
        if self._repeat:
            with suppress(ValueError, LookupError, TypeError, AttributeError):  # it is not there
                return self._around(line, self._repeat)
        value = strict(line)
        self._whole += 1
        if len(line) > _WORTH_IT and self._whole % _RETRY_EVERY < 4:
            self._learn(line, value)
        return value

    def _around(self, line: bytes, repeat: _Repeat) -> Any:
        at = line.index(repeat.spelled[:_MARGIN])
        if not line.startswith(repeat.spelled, at):
            raise ValueError
        rest = line[at + len(repeat.spelled) :]
        value = holder = strict(line[:at] + self._stand_in.encode() + rest)
        for step in repeat.path[:-1]:
            holder = holder[step]
        before, after = holder[repeat.path[-1]].split(self._stand_in)
        holder[repeat.path[-1]] = f"{before}{repeat.text}{after}"
        return value

    def _learn(self, line: bytes, value: Any) -> None:
        """From what this line's longest string shares with those just before it."""
        path, text = max(_strings(value, ()), key=lambda found: len(found[1]), default=((), ""))
        splices = [splice_between(earlier, text) for earlier in self._earlier]
        self._earlier = [self._earlier[1], text]
        ends = (part for start, _, end in splices for part in (text[:start], text[end:]))
        shared = max(ends, key=len)[_MARGIN:-_MARGIN]
        for ascii_only in (False, True) if path and len(shared) > _WORTH_IT else ():
            spelled = json.dumps(shared, ensure_ascii=ascii_only)[1:-1].encode()
            if spelled in line:
                self._repeat = _Repeat(path, shared, spelled)


def _strings(value: Any, path: BodyPath) -> Iterator[tuple[BodyPath, str]]:
    if isinstance(value, str):
        yield path, value
    elif isinstance(value, dict | list):
        for step, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _strings(inner, (*path, step))
