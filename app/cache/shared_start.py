"""Finding how much of a prompt was sent before, for caches that need no markers."""

from bisect import bisect_left, insort
from collections import deque
from typing import NamedTuple

from cachewright.app.cache.entries import Entries, Life
from cachewright.app.cache.outcome import Miss
from cachewright.app.core.difference import same_start
from cachewright.app.core.prefix import Prefix

MOST_CHARACTERS = 24_000_000  # of text kept for matching inside a segment
_LISTING_CHARACTERS = 200  # what a listing costs apart from its text
_NEIGHBOURS = 4
_BY_CHANCE = 64  # tokens: an old question that opens with the same words is no missed entry


class Match(NamedTuple):
    tokens: int
    segment: int  # the last one matched whole, or -1
    whole_request: bool  # an earlier request ended there
    miss: Miss | None
    missed_tokens: int


class SentPrompts:
    def __init__(self) -> None:
        self._entries = Entries()
        # The texts that followed each start, sorted: the best match is then a neighbour.
        self._following: dict[int, list[tuple[str, int]]] = {}
        self._listed: deque[tuple[int, tuple[str, int]]] = deque()
        self._characters = 0

    def match(self, prefix: Prefix, keys: list[int], sizes: list[int], at: float) -> Match:
        hit, whole, miss, missed = -1, False, None, 0
        for index in range(len(keys) - 1, -1, -1):
            if entry := self._entries.get(keys[index]):
                if not (why := entry.miss(at)):
                    hit, whole = index, entry.ends_request
                    break
                if miss is None:
                    miss, missed = why, sizes[index]
        tokens = sizes[hit] if hit >= 0 else 0
        if prefix.count and hit + 1 < len(keys) and (segment := prefix.segments[hit + 1]).text:
            live, stale, why = self._shared(_place(prefix, keys, hit + 1), segment.text, at)
            if stale > live and miss is None:
                miss, missed = why, tokens + min(prefix.count(segment.text[:stale]), segment.tokens)
            if live:
                tokens += min(prefix.count(segment.text[:live]), segment.tokens)
        if tokens and missed < tokens + _BY_CHANCE:
            miss, missed = None, 0
        return Match(tokens, hit, whole, miss, missed)

    def add(self, prefix: Prefix, keys: list[int], life: Life, at: float, readable: float) -> None:
        entries = self._entries
        for index, key in enumerate(keys):
            if prefix.count and key not in entries and (text := prefix.segments[index].text):
                self._list(_place(prefix, keys, index), (text, key))
            entry = entries.keep(key, life, at, readable)
        if keys:
            entry.ends_request = True

    def _shared(self, place: int, text: str, at: float) -> tuple[int, int, Miss | None]:
        """Characters shared with a readable text, and with one that is not, and why not."""
        texts = self._following.get(place, [])
        middle = bisect_left(texts, (text,))
        live, stale, miss = 0, 0, None
        for side in (
            texts[max(middle - _NEIGHBOURS, 0) : middle][::-1],
            texts[middle : middle + _NEIGHBOURS],
        ):
            for other, key in side:
                if entry := self._entries.get(key):
                    length = same_start(text, other)
                    if not (why := entry.miss(at)):
                        live = max(live, length)
                        break
                    if length > stale:
                        stale, miss = length, why
        return live, stale, miss

    def _list(self, place: int, listing: tuple[str, int]) -> None:
        insort(self._following.setdefault(place, []), listing)
        self._listed.append((place, listing))
        self._characters += len(listing[0]) + _LISTING_CHARACTERS
        while self._characters > MOST_CHARACTERS:
            place, listing = self._listed.popleft()
            texts = self._following[place]
            del texts[bisect_left(texts, listing)]
            if not texts:
                del self._following[place]
            self._characters -= len(listing[0]) + _LISTING_CHARACTERS


def _place(prefix: Prefix, keys: list[int], index: int) -> int:
    """Equal for segments that follow the same start, in the same role, under the same settings."""
    segment = prefix.segments[index]
    settings = [s for s in prefix.settings if s.invalidates <= segment.section]
    return hash((keys[index - 1] if index else 0, segment.role, segment.content, *settings))
