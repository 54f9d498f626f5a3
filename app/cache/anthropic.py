"""Anthropic: entries are written at markers, and found by looking back from one."""

from itertools import pairwise

from cachewright.app.cache.entries import Entries, Life, chain, whole_size
from cachewright.app.cache.markers import Marker, explicit_markers, misplaced, placed, writes
from cachewright.app.cache.outcome import Miss, Outcome, Refusal
from cachewright.app.catalog.model import Route
from cachewright.app.core.prefix import Content, Lifetime, Prefix

MOST_MARKERS = 4
LOOKBACK = 20  # positions, the marker's own among them


class AnthropicCache:
    def __init__(self, route: Route, lives: dict[Lifetime, Life], minimum: int) -> None:
        self._lives = lives
        self._minimum = minimum
        self._on_bedrock = route.platform == "bedrock"
        on_claude_api = route.platform not in ("bedrock", "vertex")
        self._runs = {Content.TOOL_CALL, Content.TOOL_RESULT} if on_claude_api else set()
        self._entries = Entries()

    def call(self, prefix: Prefix, at: float, readable_at: float | None = None) -> Outcome:
        keys, sizes = chain(prefix)
        total = whole_size(prefix, sizes)
        explicit = explicit_markers(prefix)
        markers = _with_automatic(prefix, explicit)
        if refusal := self._refusal(prefix, explicit, markers):
            return Outcome(total, refusal=refusal)

        entries = self._entries
        hit, found, miss, missed = -1, None, None, 0
        for index in range(len(keys) - 1, -1, -1):
            if (entry := entries.get(keys[index])) is None:
                continue
            why = entry.miss(at) if self._in_reach(prefix, markers, index) else Miss.OUT_OF_REACH
            if why is None:
                hit, found = index, entry
                entries.keep(keys[index], entry.life, at, at)
                break
            if miss is None:
                miss, missed = why, sizes[index]

        written = [marker for marker in markers if sizes[marker.segment] >= self._minimum]
        for index, lifetime, _ in written:
            if found and index <= hit:  # nothing was paid here, so its life gets no longer
                entries.keep(keys[index], min(self._lives[lifetime], found.life), at, at)
            else:
                entries.keep(keys[index], self._lives[lifetime], at, readable_at or at)
        read = sizes[hit] if found else 0
        long, short = writes(written, sizes, read)
        shown = placed(markers, written, sizes, hit, self._minimum)
        return Outcome(total, read, long, short, 1.0, 0, 0.0, shown, miss, missed)

    def _in_reach(self, prefix: Prefix, markers: list[Marker], index: int) -> bool:
        marked = next((m.segment for m in markers if m.segment >= index), None)
        if marked is None or marked - index < LOOKBACK:
            return marked is not None
        steps = sum(
            not (
                segment.continues
                or segment.content is Content.FRAMING
                or (segment.content is before.content and segment.content in self._runs)
            )
            for before, segment in pairwise(prefix.segments[index : marked + 1])
        )
        return steps < LOOKBACK

    def _refusal(
        self, prefix: Prefix, explicit: list[Marker], markers: list[Marker]
    ) -> Refusal | None:
        if (count := len(explicit) + bool(prefix.automatic)) > MOST_MARKERS:
            counting = ", counting the automatic one" if prefix.automatic else ""
            message = f"Claude takes {MOST_MARKERS} breakpoints, and this has {count}{counting}."
            return Refusal("too-many-breakpoints", message, explicit[-1].segment)
        if refusal := misplaced(prefix, explicit):
            return refusal
        if prefix.automatic and self._on_bedrock:
            message = "Bedrock refuses the automatic breakpoint: mark a block instead."
            return Refusal("unmarkable-block", message)
        if prefix.automatic and markers and markers[-1].lifetime is not prefix.automatic:
            message = "The automatic breakpoint and the last block's own differ in lifetime."
            return Refusal("ttl-order", message, markers[-1].segment)
        for before, marker in pairwise(markers):
            if before.lifetime is Lifetime.SHORT and marker.lifetime is Lifetime.LONG:
                message = "Claude refuses a 1-hour breakpoint after a 5-minute one."
                return Refusal("ttl-order", message, marker.segment)
        return None


def _with_automatic(prefix: Prefix, explicit: list[Marker]) -> list[Marker]:
    """The top-level marker lands on the last block that can take one."""
    if prefix.automatic:
        for index in range(len(prefix.segments) - 1, explicit[-1].segment if explicit else -1, -1):
            segment = prefix.segments[index]
            if segment.markable and segment.content is not Content.FRAMING:
                return [*explicit, Marker(index, prefix.automatic, automatic=True)]
    return explicit
