"""Counting a log that is too large to tokenize whole."""

from cachewright.app.catalog.model import Tokenizer
from cachewright.app.tokens.counter import Counter
from cachewright.app.tokens.estimate import estimate

EXACT_ALLOWANCE = 100_000  # characters: a third of a second with the slowest tokenizer
_MOST_SEEN = 250_000
_SAMPLE = 1_024


class LogCounter(Counter):
    """Counts text exactly from its second sighting, and estimates what is seen only once.

    The first `allowance` characters of new text are counted exactly in any case, so a small log
    has no estimate in it, and the opening request of a large one agrees with those that follow.
    """

    def __init__(self, allowance: int = EXACT_ALLOWANCE) -> None:
        super().__init__()
        self.counted_tokens = 0  # the sum of all answers
        self.estimated_tokens = 0  # the part of it that was one-off text
        self._allowance = allowance
        self._seen: set[int] = set()
        self._seen_earlier: set[int] = set()

    @property
    def estimated_share(self) -> float:
        return self.estimated_tokens / (self.counted_tokens or 1)

    def count(self, text: str, tokenizer: Tokenizer) -> int:
        if not text:
            return 0
        counts = self._current(tokenizer)
        chunks = self._chunks(text)
        known = list(map(counts.chunks.get, chunks))
        exact = self._first(text, counts) + sum(filter(None, known))
        reused, one_off = [], []
        at = -1
        for _ in range(known.count(None)):
            at = known.index(None, at + 1)
            if self._deserves_counting(chunks[at]):
                reused.append(chunks[at])
            else:
                one_off.append(chunks[at][1:])
        if reused:
            exact += self._count_new(reused, counts)
        guessed = estimate("".join(one_off), tokenizer, _SAMPLE) if one_off else 0
        self.estimated_tokens += guessed
        self.counted_tokens += round(exact) + guessed
        return round(exact) + guessed

    def _deserves_counting(self, chunk: str) -> bool:
        if self._allowance > 0:
            self._allowance -= len(chunk)
            return True
        key = hash(chunk)
        if key in self._seen or key in self._seen_earlier:
            return True
        if len(self._seen) >= _MOST_SEEN:
            self._seen_earlier, self._seen = self._seen, set()
        self._seen.add(key)
        return False
