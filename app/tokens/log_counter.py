"""Counting a log that is too large to tokenize whole."""

from cachewright.app.catalog.model import Tokenizer
from cachewright.app.tokens.counter import Counter
from cachewright.app.tokens.estimate import estimate

EXACT_ALLOWANCE = 100_000  # characters: a third of a second with the slowest tokenizer
_MOST_SEEN = 150_000
# Characters that take about two seconds to tokenize.
_EFFORT_STEP = {Tokenizer.CLAUDE_OLD: 600_000, Tokenizer.CLAUDE_NEW: 600_000}
_USUAL_EFFORT_STEP = 12_000_000
_SAMPLE = 1_024


class LogCounter(Counter):
    """Counts text exactly from its second sighting, and estimates what is seen only once.

    The first `allowance` characters of new text are counted exactly in any case, so a small log
    has no estimate in it, and the opening request of a large one agrees with those that follow.
    With each step of effort spent, text must recur twice as often to be counted, so that megabytes
    of rarely reused passages do not take minutes.
    """

    def __init__(self, allowance: int = EXACT_ALLOWANCE) -> None:
        super().__init__()
        self.counted_tokens = 0  # the sum of all answers
        self.estimated_tokens = 0  # the part of it that was one-off text
        self._allowance = allowance
        self._effort = 0.0
        self._seen: dict[int, int] = {}
        self._seen_earlier: dict[int, int] = {}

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
            if self._deserves_counting(chunks[at], tokenizer):
                reused.append(chunks[at])
            else:
                one_off.append(chunks[at][1:])
        if reused:
            exact += self._count_new(reused, counts)
        guessed = estimate("".join(one_off), tokenizer, _SAMPLE) if one_off else 0
        self.estimated_tokens += guessed
        self.counted_tokens += round(exact) + guessed
        return round(exact) + guessed

    def _deserves_counting(self, chunk: str, tokenizer: Tokenizer) -> bool:
        if self._allowance > 0:
            self._allowance -= len(chunk)
            return True
        key = hash(chunk)
        sightings = self._seen.get(key, self._seen_earlier.get(key, 0)) + 1
        if sightings >= 2 ** (1 + int(self._effort)):
            self._effort += len(chunk) / _EFFORT_STEP.get(tokenizer, _USUAL_EFFORT_STEP)
            return True
        if len(self._seen) >= _MOST_SEEN:
            self._seen_earlier, self._seen = self._seen, {}
        self._seen[key] = sightings
        return False
