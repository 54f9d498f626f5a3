"""Where two texts differ."""

from bisect import bisect_left
from collections.abc import Callable
from typing import NamedTuple

_STRIDE = 16_384


class Splice(NamedTuple):
    """old[start:old_end] became new[start:new_end]."""

    start: int
    old_end: int
    new_end: int


def splice_between(old: str, new: str) -> Splice:
    """The one smallest replacement that turns `old` into `new`, at the speed of memcmp."""
    shorter = min(len(old), len(new))
    start = _agreement(lambda a, b: old[a:b] == new[a:b], shorter)
    end = _agreement(
        lambda a, b: old[len(old) - b : len(old) - a] == new[len(new) - b : len(new) - a],
        shorter - start,
    )
    return Splice(start, len(old) - end, len(new) - end)


def _agreement(equal: Callable[[int, int], bool], limit: int) -> int:
    for low in range(0, limit, _STRIDE):
        high = min(low + _STRIDE, limit)
        if not equal(low, high):
            return low + bisect_left(range(low, high), True, key=lambda at: not equal(low, at + 1))
    return limit
