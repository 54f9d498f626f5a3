"""OpenAI before GPT-5.6: the longest start seen lately is read, in steps, and writes are free."""

from itertools import islice, takewhile

from cachewright.app.cache.longest_prefix import LongestPrefixCache
from cachewright.app.cache.shared_start import Match
from cachewright.app.core.prefix import Prefix

STEP = 128


class OpenAIAutomaticCache(LongestPrefixCache):
    def _readable(self, prefix: Prefix, match: Match, total: int) -> tuple[int, int]:
        best = match.tokens
        if match.whole_request:  # the machine that wrote the reply may still hold that too
            rest = islice(prefix.segments, match.segment + 1, None)
            best += sum(s.tokens for s in takewhile(lambda s: s.role == "assistant", rest))
        interval = self._route.model.entry_interval or STEP
        return self._rounded(match.tokens, interval), self._rounded(min(best, total), STEP)

    def _rounded(self, tokens: int, step: int) -> int:
        tokens -= tokens % step
        return tokens if tokens >= self._minimum else 0
