"""OpenAI from GPT-5.6: entries are written at breakpoints, and looked for at known points."""

from bisect import bisect_right
from operator import attrgetter

from cachewright.app.cache.entries import Entries, Life, chain, whole_size
from cachewright.app.cache.markers import Marker, explicit_markers, misplaced, placed, writes
from cachewright.app.cache.outcome import Miss, Outcome
from cachewright.app.core.prefix import Content, Lifetime, Prefix, Section

MOST_WRITES = 4
FIRST_LOOKUPS, LAST_LOOKUPS = 2, 50  # explicit breakpoints that the guide says are looked up
LAST_LOOKUPS_IN_SDK = 80
EARLIER_MESSAGES = 20
_STORED_TURNS = (("previous_response_id",), ("conversation",))
_SECTION = attrgetter("section")


class OpenAIBreakpointCache:
    def __init__(self, lives: dict[Lifetime, Life], minimum: int) -> None:
        self._lives = lives
        self._minimum = minimum
        self._entries = Entries()
        # The guide says unmarked instructions miss once the question changes. Recordings hit.
        self._unmarked = Entries()
        # The tools and instructions that a written entry starts with. A call that goes on from
        # stored turns reads that entry, of which its body shows no more than these.
        self._heads = Entries()

    def call(self, prefix: Prefix, at: float, readable_at: float | None = None) -> Outcome:
        keys, sizes = chain(prefix)
        total = whole_size(prefix, sizes)
        explicit = explicit_markers(prefix)
        if refusal := misplaced(prefix, explicit):
            return Outcome(total, refusal=refusal)

        tools = bisect_right(prefix.segments, Section.TOOLS, key=_SECTION)
        opening, ends = _message_ends(prefix, tools) if prefix.automatic else (-1, [])
        markers, written = self._markers(prefix, explicit, ends)
        head, goes_on = _head(prefix, tools) if ends else (-1, False)
        stored = self._heads.get(keys[head]) if goes_on else None
        minimum = 0 if stored and not stored.miss(at) else self._minimum
        written = [marker for marker in written if sizes[marker.segment] >= minimum]
        long_end = max([m.segment for m in written if m.lifetime is Lifetime.LONG], default=-1)
        marked = [marker.segment for marker in explicit]
        lookups = {opening, *marked[:FIRST_LOOKUPS], *marked[-LAST_LOOKUPS:]}
        lookups.update(ends[-EARLIER_MESSAGES - 1 :])

        entries, long_life = self._entries, self._lives[Lifetime.LONG]
        hit, best, miss, missed = -1, 0, None, 0
        for index in range(len(keys) - 1, -1, -1):
            entry = entries.get(keys[index])
            # Tokens held for 30 minutes are written again when 12 hours are asked for.
            if entry is None or (index <= long_end and entry.life != long_life):
                continue
            why = entry.miss(at)
            if index not in lookups:
                if why is None and index in marked[-LAST_LOOKUPS_IN_SDK:]:
                    best = max(best, sizes[index])
                why = Miss.OUT_OF_REACH
            if why is None:
                hit = index
                entries.keep(keys[index], entry.life, at, at)
                break
            if miss is None:
                miss, missed = why, sizes[index]

        if stored and not stored.miss(at) and (head > long_end or stored.life == long_life):
            hit = max(hit, head)

        readable = readable_at or at
        if written and head >= 0:
            life = long_life if head <= long_end else self._lives[Lifetime.SHORT]
            self._heads.keep(keys[head], life, at, readable)
        for index, _, _ in written:
            life = long_life if index <= long_end else self._lives[Lifetime.SHORT]
            if index > hit and (held := entries.get(keys[index])) and held.life < life:
                entries.write(keys[index], life, at, readable)
            else:
                entries.keep(keys[index], life, at, readable if index > hit else at)
        if opening >= 0 and sizes[opening] >= self._minimum:
            if (entry := self._unmarked.get(keys[opening])) and not entry.miss(at):
                best = max(best, sizes[opening])
            life = long_life if opening <= long_end else self._lives[Lifetime.SHORT]
            self._unmarked.keep(keys[opening], life, at, readable)

        read = sizes[hit] if hit >= 0 else 0
        long, short = writes(written, sizes, read)
        shown = placed(markers, written, sizes, hit, minimum)
        best = best if best > read else 0
        return Outcome(total, read, long, short, 1.0, best, 0.0, shown, miss, missed)

    def _markers(
        self, prefix: Prefix, explicit: list[Marker], ends: list[int]
    ) -> tuple[list[Marker], list[Marker]]:
        """Every breakpoint, and those that may write."""
        if not (prefix.automatic and ends):
            markers, written = explicit, explicit[-MOST_WRITES:]
        else:
            implicit = Marker(ends[-1], prefix.automatic, automatic=True)
            extra = [] if any(m[:2] == implicit[:2] for m in explicit) else [implicit]
            markers = sorted(explicit + extra)
            written = sorted(explicit[len(extra) - MOST_WRITES :] + extra)
        if self._lives[Lifetime.LONG] != self._lives[Lifetime.SHORT]:
            return markers, written
        return _all_short(markers), _all_short(written)


def _all_short(markers: list[Marker]) -> list[Marker]:
    return [Marker(marker.segment, Lifetime.SHORT, marker.automatic) for marker in markers]


def _head(prefix: Prefix, tools: int) -> tuple[int, bool]:
    """Where the tools and `instructions` end, and whether stored turns follow them."""
    segments = prefix.segments
    after = tools + (segments[tools].path == ("instructions",))
    after_framing = after + (after + 1 < len(segments) and not segments[after].path)
    goes_on = 0 < after < len(segments) and segments[after_framing].path in _STORED_TURNS
    return after - 1, goes_on


def _message_ends(prefix: Prefix, tools: int) -> tuple[int, list[int]]:
    """The end of the opening developer messages, and every place for the implicit breakpoint."""
    opening, in_opening, after_result = -1, True, False
    ends: list[int] = []
    for index, segment in enumerate(prefix.segments[tools:], tools):
        if segment.content is Content.TOOL or segment.content is Content.FRAMING:
            continue
        role = segment.role
        in_opening = in_opening and role == "system"
        after_result = after_result and role == "tool"
        if not segment.ends_message:
            continue
        if in_opening:
            opening = index
            ends = [index]
        elif after_result:
            ends[-1] = index
        elif role in ("user", "tool"):
            ends.append(index)
            after_result = role == "tool"
    return opening, ends
