"""What a cache model predicts for one call."""

from enum import StrEnum
from typing import NamedTuple, Protocol

from cachewright.app.core.prefix import Lifetime, Prefix
from cachewright.app.core.usage import Basis, Usage


class Case(StrEnum):
    """Which end of the range of hits, where a provider guarantees none."""

    FEWEST_HITS = "fewest_hits"
    EXPECTED = "expected"
    MOST_HITS = "most_hits"


class Effect(StrEnum):
    READ = "read"
    WRITTEN = "written"
    BELOW_MINIMUM = "below_minimum"
    IGNORED = "ignored"  # the mechanism has no use for it, or it is past the limit on writes


class PlacedBreakpoint(NamedTuple):
    segment: int  # it falls after this segment
    tokens: int  # in the prefix up to there
    lifetime: Lifetime
    automatic: bool
    effect: Effect


class Miss(StrEnum):
    """Why an entry with the right content, longer than what was read, went unread."""

    EXPIRED = "expired"
    NOT_READY = "not_ready"
    OUT_OF_REACH = "out_of_reach"


class Refusal(NamedTuple):
    code: str  # a finding code
    message: str
    segment: int | None = None


class Outcome(NamedTuple):
    """The prompt starts with the tokens read; long writes follow, then short ones, then plain."""

    input_tokens: int
    read: int = 0  # if the lookup succeeds
    write_long: int = 0
    write_short: int = 0
    hit_chance: float = 1.0
    read_at_best: int = 0  # above `read` only where sources conflict
    stored_token_hours: float = 0.0
    breakpoints: tuple[PlacedBreakpoint, ...] = ()
    miss: Miss | None = None
    missed_tokens: int = 0  # the size of the entry that went unread
    refusal: Refusal | None = None
    created: int = 0  # a Gemini cache object made for this call, which then reads it

    def usage(self, case: Case = Case.EXPECTED, output: float | None = None) -> Usage:
        read: float = self.read
        if case is Case.MOST_HITS:
            read = max(self.read, self.read_at_best)
        elif self.hit_chance < 1:
            read = self.read * self.hit_chance if case is Case.EXPECTED else 0
        gained = max(read - self.read, 0)
        long = max(self.write_long - gained, 0)
        short = max(self.write_short - max(gained - self.write_long, 0), 0)
        if self.write_short:  # what is not read after all is written
            short += max(self.read - read, 0)
        stored = self.stored_token_hours, self.created
        return Usage(Basis.PREDICTED, self.input_tokens, read, short, long, output, *stored)


class Cache(Protocol):
    def call(self, prefix: Prefix, at: float, readable_at: float | None = None) -> Outcome:
        """Calls come in time order. What one writes is readable from `readable_at`, or at once."""
        ...
