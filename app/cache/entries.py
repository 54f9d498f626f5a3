"""What all mechanisms share: naming each start of a prompt, and remembering it for a while."""

from dataclasses import dataclass
from typing import NamedTuple

from cachewright.app.cache.outcome import Miss
from cachewright.app.core.prefix import Prefix

MOST_ENTRIES = 200_000


class Life(NamedTuple):
    seconds: float  # from the start of the request that wrote the entry
    extension: float  # it lasts at least this long after each read


@dataclass(slots=True)
class Entry:
    life: Life
    expires: float
    readable: float
    ends_request: bool = False

    def miss(self, at: float) -> Miss | None:
        if at >= self.expires:
            return Miss.EXPIRED
        return Miss.NOT_READY if at < self.readable else None


class Entries(dict[int, Entry]):
    """Expired entries stay, to explain misses, until there are too many."""

    def keep(self, key: int, life: Life, at: float, readable: float) -> Entry:
        """Write an entry, or extend the live one: that keeps the life it was paid for."""
        entry = self.get(key)
        if entry is None or at >= entry.expires:
            return self.write(key, life, at, readable)
        if at + entry.life.extension > entry.expires:
            entry.expires = at + entry.life.extension
        if readable < entry.readable:
            entry.readable = readable
        return entry

    def write(self, key: int, life: Life, at: float, readable: float) -> Entry:
        if len(self) >= MOST_ENTRIES:
            for old in sorted(self, key=lambda key: self[key].expires)[: MOST_ENTRIES // 2]:
                del self[old]
        entry = self[key] = Entry(life, at + life.seconds, readable)
        return entry


_MOST_CHAINS = 32
_chains: dict[int, tuple[Prefix, tuple[list[int], list[int]]]] = {}


def chain(prefix: Prefix) -> tuple[list[int], list[int]]:
    """For each segment, a key for everything up to its end, and the tokens in that.

    A simulation plays each prefix many times, so the lists are remembered: do not change them.
    """
    if (known := _chains.get(id(prefix))) is None:
        if len(_chains) >= _MOST_CHAINS:
            _chains.clear()
        known = _chains[id(prefix)] = prefix, _chain(prefix)  # holding it keeps its id its own
    return known[1]


def _chain(prefix: Prefix) -> tuple[list[int], list[int]]:
    keys, sizes = [], []
    key = size = 0
    section = -1
    for segment in prefix.segments:
        if segment.section > section:
            section = segment.section
            key = hash((key, *[s for s in prefix.settings if s.invalidates <= section]))
        key = hash((key, segment.key))
        size += segment.tokens
        keys.append(key)
        sizes.append(size)
    return keys, sizes


def whole_size(prefix: Prefix, sizes: list[int]) -> int:
    return (sizes[-1] if sizes else 0) + prefix.uncached_tokens
