"""Counting a log that is too large to tokenize whole."""

from typing import NamedTuple

from cachewright.app.catalog.model import Tokenizer
from cachewright.app.tokens.counter import Counter
from cachewright.app.tokens.estimate import estimate
from cachewright.app.tokens.memo import Memo

EXACT_ALLOWANCE = 100_000  # characters: a third of a second with the slowest tokenizer
LARGE_LOG = 8 * 2**20  # bytes
_MOST_SEEN = 150_000
# Characters that take about two seconds to tokenize.
_EFFORT_STEP = {Tokenizer.CLAUDE_OLD: 600_000, Tokenizer.CLAUDE_NEW: 600_000}
_USUAL_EFFORT_STEP = 12_000_000
_SHORT = 4_096  # characters: tools and turns, which are quicker to look up than to cut
_MOST_STORED = 2_000  # chunks on disk. Past that, counting one is quicker than fetching it
_SAMPLE = 1_024
_EDGE = 48
_LONGEST_DETAIL = 1_024


class _Frame(NamedTuple):
    """The counted text around one changing chunk, such as a prompt around its timestamp."""

    before: str  # runs two characters past its cut, which depends on them
    after: str
    tokens: float

    def detail_of(self, text: str) -> str | None:
        start, stop = max(len(self.before) - 3, 0), len(text) - len(self.after) + 1
        fits = 3 < stop - start <= _LONGEST_DETAIL
        if fits and text.startswith(self.before) and text.endswith(self.after):
            return text[start:stop]
        return None


def _frame_of(text: str, chunks: list[str], known: list[float | None]) -> _Frame | None:
    if known.count(None) != 1 or known[-1] is None:
        return None
    index = known.index(None)
    start = sum(map(len, chunks[:index])) - index
    after = text[start + len(chunks[index]) - 1 :]
    return _Frame(text[: start + 3] if index else "", after, sum(filter(None, known)))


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
        self._stored = 0
        self._frames: Memo[_Frame] = Memo(8_000_000)
        self._seen: dict[int, int] = {}
        self._seen_earlier: dict[int, int] = {}

    @property
    def estimated_share(self) -> float:
        return self.estimated_tokens / (self.counted_tokens or 1)

    def end_allowance(self) -> None:
        self._allowance = 0

    def count(self, text: str, tokenizer: Tokenizer) -> int:
        if not text:
            return 0
        counts = self._current(tokenizer)
        short = len(text) < _SHORT
        if short and (tokens := counts.short.get(text)) is not None:
            self.counted_tokens += tokens
            return tokens
        edge = f"{counts.method.name} {text[-_EDGE:]}"
        frame = self._frames.get(edge)
        if frame and (detail := frame.detail_of(text)):
            chunks, known = [detail], [counts.chunks.get(detail), frame.tokens]
        else:
            chunks = self._chunks(text)
            known = list(map(counts.chunks.get, chunks))
            if frame := _frame_of(text, chunks, known):
                self._frames.keep(edge, frame, len(text))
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
            self._stored += len(reused)
            if self._stored > _MOST_STORED:
                self._store.stop()
            exact += self._count_new(reused, counts)
        guessed = estimate("".join(one_off), tokenizer, _SAMPLE) if one_off else 0
        if short and not one_off:
            counts.short.keep(text, round(exact))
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
