"""What the cache map shows. Plain data, light to import, so that the window can hold it."""

from dataclasses import dataclass, field
from enum import StrEnum
from itertools import accumulate
from typing import NamedTuple

from cachewright.app.catalog.model import Tokenizer
from cachewright.app.core.wording import percent, tokens


class View(StrEnum):
    FIRST = "First call"
    REPEAT = "Repeat call"
    OTHER_USER = "Another user"


class State(StrEnum):
    READ = "Read from cache"
    WRITTEN = "Written"
    PLAIN = "Plain input"


STRANDED = "Stable but stranded"


class Span(NamedTuple):
    """A stretch of one block to which one thing happens."""

    block: str | None  # None for what the provider adds
    tokens: int
    state: State
    stranded: bool
    why: str

    @property
    def fate(self) -> str:
        return f"{self.state}, though stable" if self.stranded else self.state


class Flag(NamedTuple):
    """A breakpoint as one target treats it."""

    block: str | None  # it falls in or after this block
    tokens: int  # in the prefix up to there
    lifetime: str  # in the target's own terms: 5 minutes
    automatic: bool
    works: bool
    needs_minimum: bool  # False where the target ignores it at any size
    why: str


@dataclass(frozen=True, slots=True)
class Row:
    """One call to one target."""

    target_id: str
    label: str
    tokenizer: Tokenizer
    problem: str | None = None  # why there is no bar, or why the provider would refuse the call
    spans: tuple[Span, ...] = ()
    flags: tuple[Flag, ...] = ()
    counts: dict[str, int] = field(default_factory=dict)  # tokens by block id
    tokens: int = 0
    estimated: bool = False
    reported: bool = False  # the provider has confirmed the total
    error: float = 0.0
    minimum: int | None = None
    minimum_assumed_from: str | None = None
    hit_chance: float = 1.0
    cost: float | None = None  # of the input, expected
    uncached_cost: float | None = None
    baseline_cost: float | None = None
    notes: tuple[str, ...] = ()  # what is dropped, or sent but not counted
    culprit: str | None = None  # the block whose change strands the text after it
    edited: frozenset[str] = frozenset()  # blocks whose counts only estimate the latest edit

    def count(self, count: int) -> str:
        return tokens(count, estimated=self.estimated or bool(self.edited))

    def block_count(self, block_id: str) -> str:
        if block_id not in self.counts:
            return "–" if self.problem else "0"
        return tokens(self.counts[block_id], estimated=self.estimated or block_id in self.edited)

    def too_close(self, count: int) -> bool:
        """Whether the count's error band spans the minimum."""
        return bool(self.minimum and abs(count - self.minimum) < count * self.error)

    def against_minimum(self, count: int) -> str:
        if self.minimum is None:
            return "the minimum is unknown"
        if not self.minimum:
            return "there is no minimum"
        minimum = f"the {'assumed ' * bool(self.minimum_assumed_from)}minimum of {self.minimum:,}"
        if self.too_close(count):
            return f"too close to call against {minimum}"
        if count < self.minimum:
            missing = self.minimum - count
            return f"{self.count(missing)} token{'s' * (missing > 1)} short of {minimum}"
        return f"clears {minimum}"

    @property
    def saving(self) -> float | None:
        """The share of the uncached input cost that is saved; negative where caching loses."""
        if self.cost is None or not self.uncached_cost:
            return None
        return 1 - self.cost / self.uncached_cost

    @property
    def verdict(self) -> str:
        if self.problem:
            return "refused"
        if (saving := self.saving) is None:
            return "price unknown" if self.cost is None else "no charge"
        if abs(saving) < 0.005:
            return "no saving"
        return f"{percent(abs(saving))} {'less' if saving > 0 else 'more'} than uncached"

    def block_spans(self) -> dict[str | None, Span]:
        """The span that speaks for each block: its largest."""
        return {span.block: span for span in sorted(self.spans, key=lambda span: span.tokens)}

    def added_before(self, end: int) -> int:
        """Of the first `end` tokens, those that belong to no block."""
        ends = zip(self.spans, accumulate(span.tokens for span in self.spans), strict=True)
        return sum(span.tokens for span, at in ends if at <= end and span.block is None)

    def flag_after(self, block_id: str) -> Flag | None:
        placed = (f for f in reversed(self.flags) if f.block == block_id and not f.automatic)
        return next(placed, None)


@dataclass(frozen=True, slots=True)
class CacheMap:
    view: View = View.REPEAT
    rows: tuple[Row, ...] = ()  # the primary target first
    names: dict[str, str] = field(default_factory=dict)  # of the blocks, by id
    provisional: bool = False  # from quick estimates; the exact map follows
