"""The calls seen so far, in bounded memory, and which of them a new one most resembles."""

from collections import deque
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

from cachewright.app.cache.entries import chain
from cachewright.app.cache.outcome import Outcome
from cachewright.app.catalog.model import Route
from cachewright.app.core.prefix import Prefix
from cachewright.app.core.usage import Usage

MOST_TOKENS = 5_000_000  # of recent calls, kept whole for comparing
MOST_KEYS = 200_000
_SAMPLE = 48
_PAST_THE_OPENING = 600
_CALL_TOKENS, _SEGMENT_TOKENS = 200, 50  # the memory that each takes apart from its text


@dataclass(slots=True, eq=False)
class Family:
    """Calls that share much of their content: one prompt of the several that a log may hold."""

    calls: int = 0
    billed: float = 0.0
    latest: deque[int] = field(default_factory=lambda: deque(maxlen=6))


class Call:
    __slots__ = (
        *("at", "family", "idle", "keys", "line", "outcome", "prefix"),
        *("reported", "rewritten", "route", "shared", "sizes", "weight"),
    )

    def __init__(
        self,
        route: Route,
        prefix: Prefix,
        at: float,
        outcome: Outcome,
        line: int = 0,
        weight: int = 1,
        reported: Usage | None = None,
    ) -> None:
        self.route, self.prefix, self.at, self.outcome, self.line = route, prefix, at, outcome, line
        self.weight = weight  # how many calls like it this one stands for
        self.reported = reported
        self.keys, self.sizes = chain(prefix)
        self.shared = 0  # how many of its opening segments some earlier call also began with
        self.idle = 0.0  # seconds since one last did
        self.rewritten = False  # it changed its conversation's earlier turns
        self.family: Family

    @property
    def billed(self) -> float:
        """Tokens, with a read counted as a tenth of one."""
        return (self.outcome.input_tokens - 0.9 * self.outcome.read) * self.weight

    @property
    def unforeseen(self) -> float:
        """Tokens that the provider says it read, beyond those predicted."""
        if not (usage := self.reported) or not usage.read:
            return 0
        return usage.read * self.outcome.input_tokens / usage.input_tokens - self.outcome.read

    @property
    def shared_tokens(self) -> int:
        return self.sizes[self.shared - 1] if self.shared else 0


class EarlierCalls:
    def __init__(self) -> None:
        self._starts: dict[int, tuple[int, float]] = {}  # the last call that began so, and when
        self._holders: dict[int | str, int] = {}  # the last call with a segment, or a sample of one
        self._calls: dict[int, Call] = {}
        self._count = self._oldest = self._tokens = 0

    def add(self, call: Call) -> Call | None:
        """Places the call among the others, and returns the one that is most like it."""
        number, starts, holders = self._count, self._starts, self._holders
        self._count += 1
        last = number - 1
        for index in range(len(call.keys) - 1, -1, -1):
            if start := starts.get(call.keys[index]):
                call.shared, call.idle, last = index + 1, call.at - start[1], start[0]
                break

        votes = {last: 0.0}
        segments = call.prefix.segments
        for segment in segments[call.shared :]:
            samples = _samples(segment.text)
            if (holder := holders.get(segment.key)) is not None and holder != number:
                votes[holder] = votes.get(holder, 0) + segment.tokens
            else:
                for sample in samples:
                    if (holder := holders.get(sample)) is not None and holder != number:
                        votes[holder] = votes.get(holder, 0) + segment.tokens / len(samples)
            for sample in samples:
                holders[sample] = number
        for segment in segments:
            holders[segment.key] = number
        starts.update(dict.fromkeys(call.keys, (number, call.at)))

        relative, likeness = self._closest(call, votes)
        related = relative and 5 * (call.shared_tokens + likeness) >= call.outcome.input_tokens
        family = call.family = relative.family if relative and related else Family()
        family.calls += call.weight
        family.billed += call.billed
        family.latest.append(number)
        self._keep(number, call)
        return relative

    def is_fixture(self, call: Call, sample: str) -> bool:
        """Whether nearly every recent call of its family has this text, as retrieved text won't."""
        recent = [self._calls[n] for n in call.family.latest if n in self._calls]
        lacking = sum(not any(sample in s.text for s in c.prefix.segments) for c in recent)
        return lacking <= len(recent) // 6

    def _closest(self, call: Call, votes: dict[int, float]) -> tuple[Call | None, float]:
        if len(votes) == 1:
            ((number, likeness),) = votes.items()
            return self._calls.get(number), likeness
        # A vote goes only to a segment's last holder, though the others may hold it too.
        best, most = None, -1.0
        for number in sorted(votes, key=votes.__getitem__, reverse=True)[:3]:
            if other := self._calls.get(number):
                held = {segment.key for segment in other.prefix.segments}
                equal = sum(s.tokens for s in call.prefix.segments[call.shared :] if s.key in held)
                if (likeness := max(equal, votes[number])) > most:
                    best, most = other, likeness
        return best, most

    def _keep(self, number: int, call: Call) -> None:
        self._calls[number] = call
        self._tokens += _memory(call)
        while self._tokens > MOST_TOKENS and self._oldest < number - 1:
            self._tokens -= _memory(self._calls.pop(self._oldest))
            self._oldest += 1
        if not number % 256:
            forget_oldest(self._starts)
            forget_oldest(self._holders)


def forget_oldest(remembered: dict[Any, Any]) -> None:
    if len(remembered) > MOST_KEYS:
        for key in list(islice(remembered, len(remembered) - MOST_KEYS // 2)):
            del remembered[key]


def _memory(call: Call) -> int:
    return call.outcome.input_tokens + _CALL_TOKENS + _SEGMENT_TOKENS * len(call.keys)


def _samples(text: str) -> tuple[str, ...]:
    """Pieces by which a text is recognized after a change. Those inside start at a line or stop."""
    if len(text) < 4 * _SAMPLE:
        return ()
    samples = [text[:_SAMPLE], text[-_SAMPLE:]]
    if len(text) > 2 * _PAST_THE_OPENING:
        for near in (_PAST_THE_OPENING, len(text) // 2):
            if (at := text.find("\n", near, near + 400)) > 0 or (at := text.find(".", near)) > 0:
                samples.append(text[at : at + _SAMPLE])
    return tuple(samples)
