"""A plain prefix cache, as self-hosted servers have. The providers' automatic ones refine it."""

from cachewright.app.cache.entries import Life, chain, whole_size
from cachewright.app.cache.outcome import Effect, Outcome, PlacedBreakpoint
from cachewright.app.cache.shared_start import Match, SentPrompts
from cachewright.app.catalog.model import Route
from cachewright.app.core.prefix import Lifetime, Prefix


class LongestPrefixCache:
    def __init__(
        self, route: Route, lives: dict[Lifetime, Life], minimum: int, hit_chance: float = 1.0
    ) -> None:
        self._route = route
        self._lives = lives
        self._minimum = minimum
        self._hit_chance = hit_chance
        rates = route.model.rates
        self._bills_writes = (rates.write_short or 0) > (rates.input or 0)
        self._sent = SentPrompts()

    def call(self, prefix: Prefix, at: float, readable_at: float | None = None) -> Outcome:
        keys, sizes = chain(prefix)
        total = whole_size(prefix, sizes)
        match = self._sent.match(prefix, keys, sizes, at)
        read, best = self._readable(prefix, match, total)
        shown = [
            PlacedBreakpoint(index, sizes[index], segment.marker, False, Effect.IGNORED)
            for index, segment in enumerate(prefix.segments)
            if segment.marker
        ]
        written = 0
        if keys and self._writes(prefix):
            lifetime = prefix.automatic or Lifetime.SHORT
            effect = Effect.BELOW_MINIMUM
            if total >= self._minimum:
                self._sent.add(prefix, keys, self._lives[lifetime], at, readable_at or at)
                effect = Effect.READ if match.tokens >= sizes[-1] else Effect.WRITTEN
                written = max(sizes[-1] - read, 0) if self._bills_writes else 0
            shown.append(PlacedBreakpoint(len(keys) - 1, sizes[-1], lifetime, True, effect))
        lost = match.missed_tokens >= self._minimum and match.missed_tokens > match.tokens
        miss, missed = (match.miss, match.missed_tokens) if lost else (None, 0)
        best = best if best > read else 0
        chance = self._hit_chance
        return Outcome(total, read, 0, written, chance, best, 0.0, tuple(shown), miss, missed)

    def _readable(self, prefix: Prefix, match: Match, total: int) -> tuple[int, int]:
        """The tokens of a match that are read, as expected and at best."""
        # The last token is always worked out again, to start the reply from.
        return (min(match.tokens, max(total - 1, 0)) if match.tokens >= self._minimum else 0), 0

    def _writes(self, prefix: Prefix) -> bool:
        return self._route.model.automatic_caching
