"""Gemini's cache objects: made when first needed, read whole, and paid for by the hour."""

from cachewright.app.cache.entries import Entries, Life, chain, whole_size
from cachewright.app.cache.markers import explicit_markers
from cachewright.app.cache.outcome import Effect, Miss, Outcome, PlacedBreakpoint, Refusal
from cachewright.app.core.prefix import Content, Lifetime, Prefix


class GeminiExplicitCache:
    def __init__(self, lives: dict[Lifetime, Life], minimum: int, *, assumed: bool) -> None:
        self._lives = lives
        self._minimum = minimum
        self._assumed = assumed
        self._objects = Entries()

    def call(self, prefix: Prefix, at: float, readable_at: float | None = None) -> Outcome:
        keys, sizes = chain(prefix)
        total = whole_size(prefix, sizes)
        markers = explicit_markers(prefix)
        end = markers[-1].segment if markers else -1
        if refusal := self._conflict(prefix, end):
            return Outcome(total, refusal=refusal)
        if not markers:
            return Outcome(total)

        size, lifetime = sizes[end], markers[-1].lifetime
        shown = [PlacedBreakpoint(i, sizes[i], t, False, Effect.IGNORED) for i, t, _ in markers]
        if size < self._minimum:
            shown[-1] = shown[-1]._replace(effect=Effect.BELOW_MINIMUM)
            message = (
                f"Gemini {'may refuse' if self._assumed else 'refuses'} a cache object of "
                f"{size:,} tokens: it is {self._minimum - size:,} short of the "
                f"{'assumed ' * self._assumed}minimum."
            )
            refusal = Refusal("below-minimum", message, end)
            return Outcome(total, breakpoints=tuple(shown), refusal=refusal)

        key = hash((keys[end], prefix.cache_name))  # each name was created, and is paid for
        held = self._objects.get(key)
        if held and not held.miss(at):
            shown[-1] = shown[-1]._replace(effect=Effect.READ)
            return Outcome(total, size, breakpoints=tuple(shown))
        # The object is made before the call is sent, so that call reads it too.
        life = Life(prefix.cache_seconds, 0) if prefix.cache_seconds else self._lives[lifetime]
        self._objects.write(key, life, at, at)
        shown[-1] = shown[-1]._replace(effect=Effect.WRITTEN)
        return Outcome(
            total,
            size,
            stored_token_hours=size * life.seconds / 3_600,
            breakpoints=tuple(shown),
            miss=Miss.EXPIRED if held else None,
            missed_tokens=size if held else 0,
            created=size,
        )

    def _conflict(self, prefix: Prefix, end: int) -> Refusal | None:
        if end < 0 and not prefix.cache_name:
            return None
        for index in range(end + 1, len(prefix.segments)):
            segment = prefix.segments[index]
            # By role, since what follows an object's own contents counts as messages.
            if segment.role == "system" and (
                segment.content is not Content.FRAMING or segment.path
            ):
                message = "Gemini refuses system text or tools sent beside a cache object."
                return Refusal("cache-conflict", message, index)
        return None
