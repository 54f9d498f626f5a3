"""The value a variable has at a moment: made from its samples, and never repeated too soon."""

import re
from contextlib import suppress
from datetime import datetime, timedelta
from typing import NamedTuple

from xxhash import xxh3_64_intdigest

from cachewright.app.layout.variables import Changes, Rate, Variable

TURN_GAP_SECONDS = 20.0


class Moment(NamedTuple):
    """One call's place in the traffic. Conversations are numbered across all users."""

    at: float = 0.0  # seconds since the traffic began
    user: int = 0
    conversation: int = 0
    turn: int = 0
    earlier: tuple[float, ...] = ()  # when the turns before were sent, if not evenly
    draw: int | None = None  # picks its one of N, if its conversation's number is not to

    def next_turn(self, gap: float = TURN_GAP_SECONDS) -> Moment:
        earlier = (*(self.at_turn(turn).at for turn in range(self.turn)), self.at)
        return self._replace(at=self.at + gap, turn=self.turn + 1, earlier=earlier)

    def at_turn(self, turn: int) -> Moment:
        if turn == self.turn:
            return self
        evenly = max(self.at - TURN_GAP_SECONDS * (self.turn - turn), 0.0)
        at = self.earlier[turn] if self.earlier else evenly
        return self._replace(at=at, turn=turn, earlier=self.earlier[:turn])


def identity(rate: Rate, moment: Moment) -> tuple[int, int]:
    """Equal at two moments exactly when something with this rate has the same value at both."""
    match rate.changes:
        case Changes.CLOCK:
            return 0, int(moment.at // rate.seconds)
        case Changes.ONE_OF:
            draw = _draw(moment.conversation) if moment.draw is None else moment.draw
            return 0, draw % rate.count
        case Changes.USER:
            return 0, moment.user
        case Changes.CONVERSATION:
            return 0, moment.conversation
        case Changes.REQUEST:
            return moment.conversation, moment.turn
    return 0, 0


def _draw(conversation: int) -> int:
    """The first conversation gets the first sample, which is the one the editor shows."""
    return conversation and xxh3_64_intdigest(conversation.to_bytes(8, "little"))


def pick(which: tuple[int, int], samples: int) -> tuple[int, int]:
    """The sample to use and how to vary it (0: not at all). No two identities share both."""
    series, step = which
    lap = step // samples
    return (series + step) % samples, (series + lap) * (series + lap + 1) // 2 + series


def value(variable: Variable, moment: Moment) -> str:
    samples = tuple(dict.fromkeys(variable.samples)) or (variable.name,)
    index, variation = pick(identity(variable.rate, moment), len(samples))
    if not variation:
        return samples[index]
    step = variable.rate.seconds if variable.rate.changes is Changes.CLOCK else TURN_GAP_SECONDS
    return (
        _later_time(samples, index, variation, step)
        or _higher_number(samples, index, variation)
        or tagged(samples[index], variation)
    )


def tagged(text: str, variation: int) -> str:
    """The mark comes first, so that no cache can match the start of two different values."""
    return f"#{variation} {text}" if variation else text


_TIME = re.compile(r"\d{4}-\d\d-\d\d(?:([T ])\d\d:\d\d(:\d\d)?)?", re.ASCII)
_NUMBER = re.compile(r"\d{1,18}", re.ASCII)
_NEAR_START = 48


def _found_in_all(pattern: re.Pattern[str], samples: tuple[str, ...]) -> list[re.Match[str]]:
    found = [match for sample in samples if (match := pattern.search(sample, 0, _NEAR_START))]
    return found if len(found) == len(samples) else []


def _replaced(found: re.Match[str], text: str) -> str:
    return found.string[: found.start()] + text + found.string[found.end() :]


def _later_time(samples: tuple[str, ...], index: int, variation: int, step: float) -> str | None:
    found = _found_in_all(_TIME, samples)
    with suppress(ValueError, OverflowError):  # no time in each sample, or past the year 9999
        times = [datetime.fromisoformat(match[0]) for match in found]
        unit = max(1 if match[2] else 60 if match[1] else 86_400 for match in found)
        lap = max(times) - min(times) + timedelta(seconds=max(step, unit))
        own = found[index]
        later = (times[index] + lap * variation).isoformat(own[1] or "T")
        return _replaced(own, later[: len(own[0])])
    return None


def _higher_number(samples: tuple[str, ...], index: int, variation: int) -> str | None:
    if not (found := _found_in_all(_NUMBER, samples)):
        return None
    numbers = [int(match[0]) for match in found]
    higher = numbers[index] + (max(numbers) - min(numbers) + 1) * variation
    return _replaced(found[index], str(higher).zfill(len(found[index][0])))
