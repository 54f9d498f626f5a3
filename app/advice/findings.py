"""One cause of lost money or of a refused request, as plain data."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from cachewright.app.core.wording import Dollars
from cachewright.app.layout.document import Layout


class Code(StrEnum):
    VARIABLE_IN_PREFIX = "variable-in-prefix"
    TOOL_ORDER = "tool-order"
    KEY_ORDER = "key-order"
    WHITESPACE_DRIFT = "whitespace-drift"
    HISTORY_REWRITTEN = "history-rewritten"
    CONTENT_MOVED = "content-moved"
    SETTINGS_CHANGED = "settings-changed"
    LOOKBACK_EXCEEDED = "lookback-exceeded"
    BELOW_MINIMUM = "below-minimum"
    NO_BREAKPOINT = "no-breakpoint"
    WRITE_NEVER_READ = "write-never-read"
    EXPIRES_BETWEEN_CALLS = "expires-between-calls"
    COLD_FAN_OUT = "cold-fan-out"
    TOO_MANY_BREAKPOINTS = "too-many-breakpoints"
    TTL_ORDER = "ttl-order"
    UNMARKABLE_BLOCK = "unmarkable-block"
    CACHE_CONFLICT = "cache-conflict"


DRIFT = (Code.WHITESPACE_DRIFT, Code.KEY_ORDER, Code.TOOL_ORDER)  # the same content, respelled


class Severity(StrEnum):
    ERROR = "error"  # the provider refuses the request
    WARNING = "warning"  # money is lost
    NOTE = "note"


class Excerpt(NamedTuple):
    """The characters at fault, with invisible ones made visible."""

    before: str
    now: str
    after: str
    was: str | None = None  # what an earlier call had in their place


class Run(NamedTuple):
    """A stretch of one of two texts that are shown side by side."""

    text: str
    changed: bool


@dataclass(frozen=True, slots=True)
class Fix:
    label: str  # for a button, and for the undo step
    description: str
    layout: Layout  # with the fix applied
    caution: str = ""  # a change of role or wording, which can change answers
    rewords: bool = False  # it adds to what the model is told, or takes from it
    saving: float | None = None  # USD per 1,000 calls


@dataclass(frozen=True, slots=True)
class Finding:
    code: Code
    severity: Severity
    headline: str
    message: str
    advice: str
    where: str
    models: tuple[str, ...]  # the first is the one that it is priced on
    requests: int
    tokens: int = 0  # lost on an average call that it affects
    cost: float | None = None  # USD per 1,000 calls
    monthly_cost: float | None = None  # only where the volume is known
    block: str | None = None
    span: tuple[int, int] | None = None  # in the block's text, or in a log's part
    excerpt: Excerpt | None = None
    lines: tuple[int, ...] = ()  # in a log: the earlier request, if any, then the one that shows it
    fixes: tuple[Fix, ...] = ()  # the best first


def monthly_dollars(findings: Iterable[Finding]) -> Dollars:
    """One precision for the monthly costs that are shown together."""
    return Dollars.for_bills(finding.monthly_cost for finding in findings)


def ranked(findings: Iterable[Finding]) -> tuple[Finding, ...]:
    """Errors first, then by cost. Where prices are unknown, by the tokens lost."""
    order = list(Severity)
    return tuple(
        sorted(
            findings,
            key=lambda f: (order.index(f.severity), -(f.cost or 0), -f.tokens * f.requests),
        )
    )
