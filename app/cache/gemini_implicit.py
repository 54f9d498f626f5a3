"""Gemini's implicit cache: a start seen lately may be read, with no markers and no promise."""

from cachewright.app.cache.longest_prefix import LongestPrefixCache
from cachewright.app.cache.shared_start import Match
from cachewright.app.core.prefix import Prefix


class GeminiImplicitCache(LongestPrefixCache):
    def _readable(self, prefix: Prefix, match: Match, total: int) -> tuple[int, int]:
        if match.tokens < self._minimum:
            return 0, 0
        tail = self._route.model.reuse_needs_growth
        if tail and match.whole_request and total - prefix.uncached_tokens - match.tokens < tail:
            return max(match.tokens - tail, 0), 0
        return match.tokens, 0

    def _writes(self, prefix: Prefix) -> bool:
        """Switching the cache off stops writes but not reads."""
        return prefix.automatic is not None and super()._writes(prefix)
