"""A shortcut for a long log of one prompt in which no request can reuse another's own entry.

Each request is still read and matched against the pattern, but only some are played through the
cache, and those stand for the rest. One request that breaks the pattern voids the shortcut.
"""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import orjson

from cachewright.app.advice.earlier import Call
from cachewright.app.core.difference import splice_between
from cachewright.app.core.request import BodyPath, Request

PLAYED_FIRST = 100
_ALIKE = 48  # calls in a row that must meet the same fate before any is passed over
_ONE_IN = 100
_LONGEST_PAUSE = 240.0  # seconds between played calls: under every lifetime, so nothing expires
_MARGIN = 48  # characters by which a time or id may outgrow what has been seen to change


class PatternBroken(Exception):
    """A request may depend on one that was passed over, so the log must be played in full."""


class _Slot(NamedTuple):
    """A string that differs between requests."""

    path: BodyPath
    head: str
    tail: str
    room: range  # for the length of what lies between
    parts_calls: bool  # it is where they first differ, so a repeat of it would be a hit


@dataclass(slots=True)
class _Pattern:
    kind: tuple[object, ...]
    slots: list[_Slot]
    rest: bytes = b""
    seen: set[int] = field(default_factory=set)

    def admits(self, request: Request) -> bool:
        if _kind(request) != self.kind:
            return False
        taken = []
        try:
            for path, head, tail, room, parts_calls in self.slots:
                holder = _at(request.body, path[:-1])
                text = holder[path[-1]]
                if len(text) - len(head) - len(tail) not in room:
                    return False
                if not (text.startswith(head) and text.endswith(tail)):
                    return False
                if parts_calls:
                    if (key := hash(text[len(head) : len(text) - len(tail)])) in self.seen:
                        return False
                    self.seen.add(key)
                taken.append((holder, path[-1], text))
                holder[path[-1]] = ""
            rest = orjson.dumps(request.body)
            self.rest = self.rest or rest
            return rest == self.rest
        except (LookupError, TypeError, AttributeError):  # another shape
            return False
        finally:
            for holder, name, text in taken:
                holder[name] = text


class Thinner:
    def __init__(self) -> None:
        self.passed_over = 0
        self._latest: Call | None = None
        self._fate: tuple[object, ...] = ()
        self._alike = 0

    def saw(self, call: Call, causes: tuple[object, ...]) -> None:
        """Tell it what became of each request that it let through."""
        outcome = call.outcome
        fate = causes, call.shared, outcome.read // 256, outcome.miss, outcome.refusal
        self._alike = self._alike + 1 if fate == self._fate and not outcome.miss else 0
        self._latest, self._fate = call, fate

    def thinned(
        self, requests: Iterable[tuple[float, Request]]
    ) -> Iterator[tuple[float, Request, int]]:
        """The requests to play, each with the number that it stands for."""
        requests = iter(requests)
        recent: deque[Request] = deque()
        played = 0.0
        for played, request in requests:
            yield played, request, 1
            recent.append(request)
            if len(recent) == PLAYED_FIRST:
                break
        pattern = self._pattern_of(recent)
        recent.clear()
        held: tuple[float, Request, int] | None = None
        for at, request in requests:
            if pattern and not pattern.admits(request):
                if self.passed_over:
                    raise PatternBroken
                pattern = None
            if held and (not pattern or held[2] == _ONE_IN or at - played >= _LONGEST_PAUSE):
                yield held
                played, held = held[0], None
            if pattern and self._alike >= _ALIKE and at - played < _LONGEST_PAUSE:
                self.passed_over += bool(held)
                held = at, request, held[2] + 1 if held else 1
            else:
                yield at, request, 1
                played = at
        if held:
            yield held

    def _pattern_of(self, requests: deque[Request]) -> _Pattern | None:
        call = self._latest
        if not call or self._alike < _ALIKE or call.shared == len(call.keys):
            return None
        parting = call.prefix.segments[call.shared].text
        last = requests[-1].body
        paths = {path for other in requests for path in _differing(last, other.body, ())}
        try:
            slots = [_slot(path, [_at(r.body, path) for r in requests], parting) for path in paths]
        except (LookupError, TypeError):
            return None
        pattern = _Pattern(_kind(requests[-1]), slots)
        novel = any(slot.parts_calls for slot in slots)
        return pattern if novel and all(map(pattern.admits, requests)) else None


def _kind(request: Request) -> tuple[object, ...]:
    return request.api, request.model, request.batch, request.cache_object


def _at(value: Any, path: BodyPath) -> Any:
    for step in path:
        value = value[step]
    return value


def _differing(one: Any, other: Any, path: BodyPath) -> Iterator[BodyPath]:
    if isinstance(one, str) and isinstance(other, str):
        if one != other:
            yield path
    elif isinstance(one, dict) and isinstance(other, dict):
        for name in one.keys() & other.keys():
            yield from _differing(one[name], other[name], (*path, name))
    elif isinstance(one, list) and isinstance(other, list):
        for index, pair in enumerate(zip(one, other, strict=False)):
            yield from _differing(*pair, (*path, index))


def _slot(path: BodyPath, texts: list[str], parting: str) -> _Slot:
    last = texts[-1]
    splices = [splice_between(last, text) for text in texts[::8] if text != last]
    start = max(min((splice.start for splice in splices), default=0) - _MARGIN, 0)
    end = max((splice.old_end for splice in splices), default=len(last)) + _MARGIN
    head, tail = last[:start], last[end:]
    longest = max(map(len, texts)) - len(head) - len(tail)
    return _Slot(path, head, tail, range(4 * longest + 1_000), last == parting)
