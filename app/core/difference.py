"""Where two texts differ, found at the speed of memcmp."""

from typing import NamedTuple


class Splice(NamedTuple):
    """old[start:old_end] became new[start:new_end]."""

    start: int
    old_end: int
    new_end: int


def splice_between(old: str, new: str) -> Splice:
    """The one smallest replacement that turns `old` into `new`."""
    start = same_start(old, new)
    end = min(same_end(old, new), len(old) - start, len(new) - start)
    return Splice(start, len(old) - end, len(new) - end)


def same_start(one: str, other: str, slack: int = 0) -> int:
    """How many characters two texts start with in common, or up to `slack` fewer."""
    low, high = 0, min(len(one), len(other))
    while high - low > slack:
        # Most texts part early, so the search gallops before it halves.
        middle = 64 * low + 1_024 if high > 128 * low + 2_048 else (low + high + 1) // 2
        if one.startswith(other[low:middle], low):
            low = middle
        else:
            high = middle - 1
    return low


def same_end(one: str, other: str, slack: int = 0) -> int:
    """The same for their ends."""
    low, high = 0, min(len(one), len(other))
    while high - low > slack:
        middle = 64 * low + 1_024 if high > 128 * low + 2_048 else (low + high + 1) // 2
        if one.endswith(other[-middle : len(other) - low], 0, len(one) - low):
            low = middle
        else:
            high = middle - 1
    return low
