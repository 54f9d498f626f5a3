"""Which of a call's tokens differ from the call before it, and what is to blame."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from cachewright.app.core.prefix import Prefix, Segment
from cachewright.app.layout.document import Block, Kind, Layout
from cachewright.app.layout.values import Moment, identity, value
from cachewright.app.layout.variables import Rate, mentions

# Less stable text than this after a variable is the rest of its sentence, not a loss.
_WORTH_SHOWING = 64


class Stretch(NamedTuple):
    block: str | None
    tokens: int
    change: str | None  # what differs here, as a clause: {{now}} changes on every request


class CallPair:
    """Two moments of one layout. What it learns of a block serves every target."""

    def __init__(self, layout: Layout, earlier: Moment, now: Moment) -> None:
        self._layout, self._earlier, self._now = layout, earlier, now
        self._blocks = {block.id: block for block in layout.blocks}
        self._shares: dict[str, tuple[float, float, str]] = {}

    def stretches(self, earlier: Prefix, prefix: Prefix) -> Iterator[Stretch]:
        known = {segment.key for segment in earlier.segments}
        for block_id, group in groupby(prefix.segments, lambda segment: segment.block):
            segments = list(group)
            total = sum(segment.tokens for segment in segments)
            block = self._blocks.get(block_id or "")
            if block and block.kind is Kind.CONVERSATION:
                yield from self._history(block, segments, earlier, known)
            elif block and any(segment.key not in known for segment in segments):
                yield from self._around_variables(block, total)
            else:
                yield Stretch(block_id, total, None)

    def _history(
        self, block: Block, segments: Sequence[Segment], earlier: Prefix, known: set[int]
    ) -> Iterator[Stretch]:
        same_conversation = self._earlier.conversation == self._now.conversation
        opening = next((s.key for s in earlier.segments if s.block == block.id), segments[0].key)
        if same_conversation and opening != segments[0].key:
            yield Stretch(block.id, 0, f"“{block.name}” drops its oldest turns")
        differs = "has a new turn" if same_conversation else "is this user's own"
        for seen, run in groupby(segments, lambda segment: segment.key in known):
            change = None if seen else f"“{block.name}” {differs}"
            yield Stretch(block.id, sum(segment.tokens for segment in run), change)

    def _around_variables(self, block: Block, total: int) -> Iterator[Stretch]:
        if block.id not in self._shares:
            self._shares[block.id] = self._stable_shares(block)
        head_share, tail_share, change = self._shares[block.id]
        head, tail = (
            count if (count := int(total * share)) >= _WORTH_SHOWING else 0
            for share in (head_share, tail_share)
        )
        yield Stretch(block.id, head, None)
        yield Stretch(block.id, total - head - tail, change)
        yield Stretch(block.id, tail, None)

    def _stable_shares(self, block: Block) -> tuple[float, float, str]:
        """How much of the block is fixed text before its first change, and how much after."""
        if block.rate and self._differs(block.rate):
            return 0, 0, f"“{block.name}” {block.rate.clause}"
        found = [(m, self._layout.variable(m.name)) for m in mentions(block.text)]
        changed = [(mention, var) for mention, var in found if self._differs(var.rate)]
        if not changed:
            return 0, 0, f"“{block.name}” differs from turn to turn"
        first, variable = changed[0]
        filled = [(m, len(value(var, self._now)), self._differs(var.rate)) for m, var in found]
        size = len(block.text) + sum(length - (m.end - m.start) for m, length, _ in filled)
        head = first.start + sum(
            n - (m.end - m.start) for m, n, _ in filled if m.end <= first.start
        )
        tail = size - head - sum(length for _, length, differs in filled if differs)
        change = f"{{{{{variable.name}}}}} in “{block.name}” {variable.rate.clause}"
        return head / max(size, 1), tail / max(size, 1), change

    def _differs(self, rate: Rate) -> bool:
        return identity(rate, self._earlier) != identity(rate, self._now)
