"""Variables, how fast they change, and their place in a block's text."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from cachewright.app.core.wording import duration


class Changes(StrEnum):
    NEVER = "never"
    CLOCK = "clock"
    ONE_OF = "one_of"  # each conversation draws one of N: a tenant, a document
    USER = "user"
    CONVERSATION = "conversation"
    REQUEST = "request"


_CLOCK_NAMES = {
    604_800: "weekly",
    86_400: "daily",
    3_600: "hourly",
    60: "every minute",
    1: "every second",
}


@dataclass(frozen=True, slots=True)
class Rate:
    changes: Changes = Changes.NEVER
    seconds: int = 86_400  # by the clock
    count: int = 10  # one of N

    def __post_init__(self) -> None:
        if self.seconds < 1 or self.count < 1:
            raise ValueError("seconds and count must be 1 or more")

    @property
    def speed(self) -> tuple[int, int]:
        """Sorts slower rates first."""
        within = {Changes.CLOCK: -self.seconds, Changes.ONE_OF: self.count}
        return list(Changes).index(self.changes), within.get(self.changes, 0)

    @property
    def clause(self) -> str:
        """To follow a subject: “changes on every request”."""
        if self.changes is Changes.ONE_OF:
            return f"is {self}"
        return f"changes on {self}" if self.changes is Changes.REQUEST else f"changes {self}"

    def __str__(self) -> str:
        match self.changes:
            case Changes.CLOCK:
                return _CLOCK_NAMES.get(self.seconds) or f"every {duration(self.seconds)}"
            case Changes.ONE_OF:
                return f"one of {self.count:,}"
            case Changes.REQUEST:
                return "every request"
            case Changes.NEVER:
                return "never"
        return f"per {self.changes}"


NEVER = Rate()
EVERY_REQUEST = Rate(Changes.REQUEST)


@dataclass(frozen=True, slots=True)
class Variable:
    name: str
    rate: Rate = EVERY_REQUEST
    samples: tuple[str, ...] = ()
    guessed: bool = False  # its rate was inferred from few requests


class Mention(NamedTuple):
    name: str
    start: int
    end: int
    escaped: bool
    backslashes: int  # those before `start`; each pair stands for one


# Only a name in double braces is special, so JSON and code need no escaping.
_MENTION = re.compile(r"\{\{ *([^\W\d][\w.-]{0,63}) *\}\}")


def _scan(text: str) -> Iterator[Mention]:
    for found in _MENTION.finditer(text) if "{" in text else ():  # far quicker than the pattern
        start = before = found.start()
        while before and text[before - 1] == "\\":
            before -= 1
        yield Mention(found[1], start, found.end(), (start - before) % 2 == 1, start - before)


def mentions(text: str) -> list[Mention]:
    return [mention for mention in _scan(text) if not mention.escaped]


def _rewrite(text: str, spell: Callable[[Mention], str]) -> str:
    pieces: list[str] = []
    done = 0
    for mention in _scan(text):
        pieces += text[done : mention.start - mention.backslashes], spell(mention)
        done = mention.end
    return "".join([*pieces, text[done:]]) if pieces else text


def fill(text: str, value_of: Callable[[str], str]) -> str:
    if "{" not in text:
        return text

    def spell(mention: Mention) -> str:
        name, start, end, escaped, backslashes = mention
        return "\\" * (backslashes // 2) + (text[start:end] if escaped else value_of(name))

    return _rewrite(text, spell)


def escape(literal: str) -> str:
    """Block text that fills to exactly this."""
    return _rewrite(literal, lambda m: "\\" * (2 * m.backslashes + 1) + literal[m.start : m.end])
