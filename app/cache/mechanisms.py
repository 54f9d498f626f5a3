"""The one door to the cache models."""

from cachewright.app.cache.anthropic import AnthropicCache
from cachewright.app.cache.entries import Life
from cachewright.app.cache.gemini_explicit import GeminiExplicitCache
from cachewright.app.cache.gemini_implicit import GeminiImplicitCache
from cachewright.app.cache.longest_prefix import LongestPrefixCache
from cachewright.app.cache.openai_automatic import OpenAIAutomaticCache
from cachewright.app.cache.openai_breakpoints import OpenAIBreakpointCache
from cachewright.app.cache.outcome import Cache, Outcome
from cachewright.app.catalog.model import Mechanism, Route
from cachewright.app.core.assumptions import Assumptions
from cachewright.app.core.prefix import Lifetime, Prefix
from cachewright.app.core.request import Api

_USUAL = Assumptions()

# For a model whose own figures are unknown: the minimum, and the short and long lifetimes.
_USUAL_RULES = {
    Mechanism.ANTHROPIC: (1_024, 300, 3_600),
    Mechanism.OPENAI_BREAKPOINTS: (1_024, 1_800, None),
    Mechanism.OPENAI_AUTOMATIC: (1_024, 300, None),
    Mechanism.GEMINI_IMPLICIT: (4_096, 300, None),
    Mechanism.GEMINI_EXPLICIT: (4_096, 300, 3_600),
    Mechanism.LONGEST_PREFIX: (0, 86_400, None),
}


def minimum_of(route: Route) -> int:
    """The model's minimum, or its mechanism's usual one where that is unknown."""
    known = route.model.minimum
    return _USUAL_RULES[route.mechanism][0] if known is None else known


def lives_of(route: Route, assumptions: Assumptions = _USUAL) -> dict[Lifetime, Life]:
    """What each lifetime means on this route. They are equal where it offers only one."""
    _, usual_short, usual_long = _USUAL_RULES[route.mechanism]
    short: float = route.model.short_seconds or usual_short
    long: float = route.model.long_seconds or usual_long or short
    extensions = short, long
    match route.mechanism:
        case Mechanism.OPENAI_BREAKPOINTS:
            long = long if route.api is Api.RESPONSES else short
            extensions = short, short
        case Mechanism.GEMINI_IMPLICIT:
            short = long = assumptions.gemini_implicit_seconds
            extensions = short, long
        case Mechanism.GEMINI_EXPLICIT:
            short, long = route.target.cache_seconds or short, route.target.cache_seconds or long
            extensions = 0, 0
    return {Lifetime.SHORT: Life(short, extensions[0]), Lifetime.LONG: Life(long, extensions[1])}


def open_cache(route: Route, assumptions: Assumptions = _USUAL) -> Cache:
    """An empty cache that follows this route's rules."""
    lives, minimum = lives_of(route, assumptions), minimum_of(route)
    match route.mechanism:
        case Mechanism.ANTHROPIC:
            return AnthropicCache(route, lives, minimum)
        case Mechanism.OPENAI_BREAKPOINTS:
            return OpenAIBreakpointCache(lives, minimum)
        case Mechanism.OPENAI_AUTOMATIC:
            chance = assumptions.openai_automatic_hit_chance
            return OpenAIAutomaticCache(route, lives, minimum, chance)
        case Mechanism.GEMINI_IMPLICIT:
            chance = assumptions.gemini_implicit_hit_chance
            return GeminiImplicitCache(route, lives, minimum, chance)
        case Mechanism.GEMINI_EXPLICIT:
            return GeminiExplicitCache(lives, minimum, assumed=route.model.minimum is None)
    return LongestPrefixCache(route, lives, minimum)


class Caches:
    """For a log: every cache that its requests reach."""

    def __init__(self, assumptions: Assumptions = _USUAL) -> None:
        self._assumptions = assumptions
        self._open: dict[tuple[object, ...], Cache] = {}

    def call(
        self, route: Route, prefix: Prefix, at: float, readable_at: float | None = None
    ) -> Outcome:
        model = route.model  # a cache has one set of lifetimes, and those can differ by API
        place = route.mechanism, model.family, model.long_seconds, route.platform, route.base_url
        if (cache := self._open.get(key := (place, model.served_by))) is None:
            cache = self._open[key] = open_cache(route, self._assumptions)
        return cache.call(prefix, at, readable_at)
