"""A shortcut for a long log of a few prompts in which no request can reuse another's own entry.

Each request is still read and matched against its prompt's pattern, but only some are played
through the cache, and those stand for the rest. One that fits no pattern voids the shortcut.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, NamedTuple

import orjson

from cachewright.app.advice.earlier import Call
from cachewright.app.core.difference import splice_between
from cachewright.app.core.request import BodyPath, Request

PLAYED_FIRST = 100
_MOST_PATTERNS = 4
_ALIKE = 16  # calls in a row that must meet the same fate before any like them is passed over
_ONE_IN = 100
_LONGEST_PAUSE = 240.0  # seconds between played calls: under every lifetime, so nothing expires
_MARGIN = 48  # characters by which a time or id may outgrow what has been seen to change

Weighted = tuple[float, Request, int]  # when, what, and how many requests it stands for


class PatternBroken(Exception):
    """A request may depend on one that was passed over, so the log must be played in full."""


class _Slot(NamedTuple):
    """A string that differs between requests."""

    path: BodyPath
    head: str
    tail: str
    longest: int  # of what lies between
    seen: set[int] | None  # kept where requests first differ, since a repeat there would be a hit

    def fits(self, text: str) -> bool:
        return (
            0 <= len(text) - len(self.head) - len(self.tail) <= self.longest
            and text.startswith(self.head)
            and text.endswith(self.tail)
            and bool(text)  # a blank part may be refused
            and not text.isspace()
        )


@dataclass(slots=True)
class _Pattern:
    kind: tuple[object, ...]
    slots: list[_Slot]
    fate: tuple[object, ...]
    played: float  # when one of its requests last was
    alike: int = _ALIKE
    rest: bytes = b""
    held: list[tuple[int, Request]] = field(default_factory=list)  # with their sizes
    held_at: float = 0.0
    owed: int = 0  # characters by which those played so far understate those passed over

    def size_of(self, request: Request) -> int | None:
        """The characters in its slots, if it follows the pattern and is no repeat."""
        if _kind(request) != self.kind:
            return None
        taken = []
        try:
            for slot in self.slots:
                holder, name = _at(request.body, slot.path[:-1]), slot.path[-1]
                if not slot.fits(text := holder[name]):
                    return None
                taken.append((holder, name, text))
                holder[name] = ""
            rest = orjson.dumps(request.body)
        except LookupError, TypeError, AttributeError:  # another shape
            return None
        finally:
            for holder, name, text in taken:
                holder[name] = text
        self.rest = self.rest or rest
        if rest != self.rest:
            return None
        size = 0
        for (_, head, tail, _, seen), (_, _, text) in zip(self.slots, taken, strict=True):
            size += len(text)
            if seen is not None:
                if (key := hash(text[len(head) : len(text) - len(tail)])) in seen:
                    return None
                seen.add(key)
        return size

    def stand_in(self) -> Weighted:
        """The held request whose size keeps the total true, however sizes alternate."""
        held, self.held = self.held, []
        self.owed += sum(size for size, _ in held)
        size, request = min(held, key=lambda each: abs(each[0] * len(held) - self.owed))
        self.owed -= size * len(held)
        return self.held_at, request, len(held)


class Thinner:
    def __init__(self) -> None:
        self.passed_over = 0
        self._latest: tuple[Call, tuple[object, ...]] | None = None

    def saw(self, call: Call, causes: tuple[object, ...]) -> None:
        """Tell it what became of each request that it let through."""
        outcome = call.outcome
        fate = causes, call.shared, outcome.read // 256, outcome.miss, outcome.refusal
        self._latest = call, fate

    def thinned(self, requests: Iterable[tuple[float, Request]]) -> Iterator[Weighted]:
        requests = iter(requests)
        prompts: dict[object, list[tuple[Request, Call, tuple[object, ...]]]] = {}
        for at, request in islice(requests, PLAYED_FIRST):
            yield at, request, 1
            if latest := self._outcome():
                family = getattr(latest[0], "family", None)  # a refused call has none
                prompt = family, _kind(request), _outline(request.body)
                prompts.setdefault(prompt, []).append((request, *latest))
        patterns = _patterns_of(list(prompts.values()))
        prompts.clear()
        for at, request in requests if patterns else ():
            for pattern in patterns:
                if (size := pattern.size_of(request)) is not None:
                    break
            else:
                if self.passed_over or any(len(each.held) > 1 for each in patterns):
                    raise PatternBroken
                yield from self._release(patterns)
                yield at, request, 1
                break
            warm = pattern.alike >= _ALIKE and at - pattern.played < _LONGEST_PAUSE
            if not warm or len(pattern.held) == _ONE_IN:
                yield from self._release(patterns)
            if pattern.alike >= _ALIKE and at - pattern.played < _LONGEST_PAUSE:
                pattern.held.append((size, request))
                pattern.held_at = at
            else:
                yield from self._play(pattern, (at, request, 1))
        yield from self._release(patterns)
        yield from ((at, request, 1) for at, request in requests)

    def _outcome(self) -> tuple[Call, tuple[object, ...]] | None:
        """Of the request just let through; None if it could not be played."""
        latest, self._latest = self._latest, None
        return latest

    def _release(self, patterns: list[_Pattern]) -> Iterator[Weighted]:
        for pattern in sorted((p for p in patterns if p.held), key=lambda p: p.held_at):
            yield from self._play(pattern, pattern.stand_in())

    def _play(self, pattern: _Pattern, weighted: Weighted) -> Iterator[Weighted]:
        yield weighted
        at, _, weight = weighted
        latest = self._outcome()
        same = latest is not None and latest[1] == pattern.fate
        if not same and weight > 1:
            raise PatternBroken
        pattern.played, pattern.alike = at, pattern.alike + 1 if same else 0
        self.passed_over += weight - 1


def _patterns_of(prompts: list[list[tuple[Request, Call, tuple[object, ...]]]]) -> list[_Pattern]:
    """One for each prompt, or none at all."""
    patterns: list[_Pattern] = []
    for played in prompts if len(prompts) <= _MOST_PATTERNS else ():
        requests = [request for request, _, _ in played]
        last, call, fate = played[-1]
        settled = sum(each == fate for _, _, each in played[-_ALIKE:]) == _ALIKE
        if not settled or call.outcome.miss or call.shared == len(call.keys):
            return []
        parting = call.prefix.segments[call.shared].text
        # Prompts that part at the same text could repeat one another, so they share its slot.
        shared = [s for p in patterns for s in p.slots if s.seen is not None and s.fits(parting)]
        slots = []
        for path in {path for other in requests for path in _differing(last.body, other.body, ())}:
            texts = [_at(request.body, path) for request in requests]
            parts = texts[-1] == parting
            slots.append(
                shared[0]._replace(path=path) if parts and shared else _slot(path, texts, parts)
            )
        pattern = _Pattern(_kind(last), slots, fate, call.at)
        if all(slot.seen is None for slot in slots) or None in map(pattern.size_of, requests):
            return []
        patterns.append(pattern)
    return patterns


def _outline(value: Any) -> object:
    """A body without its strings."""
    if isinstance(value, dict):
        return tuple((name, _outline(inner)) for name, inner in value.items())
    if isinstance(value, list):
        return (list, *map(_outline, value))
    return str if isinstance(value, str) else value


def _kind(request: Request) -> tuple[object, ...]:
    return request.api, request.model, request.batch, repr(request.cache_object)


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


def _slot(path: BodyPath, texts: list[str], parts_calls: bool) -> _Slot:
    last = texts[-1]
    splices = [splice_between(last, text) for text in texts[::5] if text != last]
    start = max(min((splice.start for splice in splices), default=0) - _MARGIN, 0)
    end = max((splice.old_end for splice in splices), default=len(last)) + _MARGIN
    head, tail = last[:start], last[end:]
    longest = max(map(len, texts)) - len(head) - len(tail)
    return _Slot(path, head, tail, 4 * longest + 1_000, set() if parts_calls else None)
