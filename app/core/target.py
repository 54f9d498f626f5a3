"""What a layout is sent to."""

from dataclasses import dataclass
from enum import StrEnum

from cachewright.app.core.prefix import Lifetime
from cachewright.app.core.request import Api


class CacheMode(StrEnum):
    OFF = "off"  # no markers, and caching disabled where the API can
    AUTOMATIC = "automatic"  # the provider's own placing, plus breakpoints where it takes both
    EXPLICIT = "explicit"  # the layout's breakpoints alone; on Gemini, a cache object


@dataclass(frozen=True, slots=True)
class Target:
    """A model, reached through one API at one endpoint. None means the model's usual choice."""

    model: str
    api: Api | None = None
    mode: CacheMode | None = None
    lifetime: Lifetime = Lifetime.SHORT  # of the automatic breakpoint
    endpoint: str | None = None  # the name of a preset or of one of the user's endpoints
    base_url: str | None = None
    cache_seconds: int | None = None  # a Gemini cache object's life, if not its breakpoint's
    keep_warm: bool = False  # cheap calls that refresh the shared prefix before it expires
    prewarm: bool = False  # one call that writes the prefix ahead of each burst
    name: str | None = None  # tells two targets with one model apart

    @property
    def id(self) -> str:
        """Unique in a layout; breakpoint overrides refer to it."""
        return self.name or self.model
