"""What is known of a model, and the way one target reaches it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date
from enum import StrEnum

from cachewright.app.core.request import Api
from cachewright.app.core.target import CacheMode, Target

FRESH_DAYS = 90


class Mechanism(StrEnum):
    ANTHROPIC = "anthropic"
    OPENAI_BREAKPOINTS = "openai_breakpoints"
    OPENAI_AUTOMATIC = "openai_automatic"
    GEMINI_IMPLICIT = "gemini_implicit"
    GEMINI_EXPLICIT = "gemini_explicit"
    LONGEST_PREFIX = "longest_prefix"

    @property
    def takes_markers(self) -> bool:
        return self in (Mechanism.ANTHROPIC, Mechanism.OPENAI_BREAKPOINTS)


class Tokenizer(StrEnum):
    O200K = "o200k"
    CLAUDE_OLD = "claude_old"
    CLAUDE_NEW = "claude_new"
    GEMMA = "gemma"


@dataclass(frozen=True, slots=True)
class Rates:
    """USD per million tokens on one day. None is unknown."""

    input: float | None = None
    output: float | None = None
    read: float | None = None
    write_short: float | None = None  # replaces the input price; equal to it if no premium
    write_long: float | None = None
    storage_per_hour: float | None = None
    long_context_above: int | None = None
    long_context: Rates | None = None  # for the whole of a request above that size
    batch: Rates | None = None
    variants: Mapping[str, Rates] = field(default_factory=dict, hash=False)  # by "speed: fast"
    source: str = ""
    checked: date | None = None


@dataclass(frozen=True, slots=True)
class Model:
    id: str  # as it is sent
    family: str  # without date or cloud spelling: claude-sonnet-4-5
    name: str  # Claude Sonnet 4.5
    provider: str  # anthropic, openai, google, or other
    api: Api  # the first-party default
    mechanism: Mechanism
    tokenizer: Tokenizer
    tokenizer_is_own: bool  # False where it only stands in for an unpublished one
    rates: Rates
    minimum: int | None = None  # None is unknown; a server without one has 0
    minimum_assumed_from: str | None = None  # the predecessor's name, where that is the source
    object_minimum: int | None = None  # of a Gemini cache object, where that differs
    short_seconds: int | None = None
    long_seconds: int | None = None
    explicit_objects: bool = False  # Gemini cache objects are available
    refuses_objects: bool = False  # they are known not to be
    entry_interval: int | None = None  # automatic entries sit at multiples of this
    reuse_needs_growth: int | None = None  # Gemini 4 rebills this tail unless as much is added
    context_window: int | None = None
    max_input: int | None = None  # where part of the window is kept for output
    shutdown: date | None = None
    rules_source: str = ""
    rules_checked: date | None = None
    note: str = ""
    automatic_caching: bool = True  # False where nothing is cached without a marker or an object
    served_by: str | None = None  # a rerouted id has the prices and cache rules of this model
    apis: tuple[Api, ...] = ()
    copy: str = ""  # the snapshot, fine-tune or geography whose cache is not its family's

    def stale(self, today: date) -> tuple[str, ...]:
        """Which of "prices" and "rules" were last checked too long ago."""
        checks = (("prices", self.rates.checked), ("rules", self.rules_checked))
        return tuple(what for what, day in checks if day and (today - day).days > FRESH_DAYS)


@dataclass(frozen=True, slots=True)
class Route:
    """A target with every default settled."""

    target: Target
    model: Model
    api: Api
    mode: CacheMode
    mechanism: Mechanism
    label: str  # unique among a layout's targets
    platform: str = "first_party"  # or bedrock, vertex, azure, openrouter, self_hosted
    base_url: str | None = None  # None is the SDK's own host
    endpoint: str = ""  # its name; Catalog.endpoint gives the rest
    apis: tuple[Api, ...] = ()  # all that this model can use at this endpoint
    modes: tuple[CacheMode, ...] = ()  # all that it can use through this API
    priced_options: tuple[str, ...] = ()  # of the request, which the model's rates allow for
    unpriced_options: tuple[str, ...] = ()  # those that change the bill by an unknown amount
