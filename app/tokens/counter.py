"""Counting tokens so that nothing is counted twice: not after an edit, nor after a restart."""

from time import monotonic

from cachewright.app.catalog.model import Tokenizer
from cachewright.app.core.folders import cache_folder
from cachewright.app.core.progress import report_progress
from cachewright.app.tokens.chunks import SHORTEST, Chunker, cut
from cachewright.app.tokens.estimate import estimate
from cachewright.app.tokens.memo import Memo
from cachewright.app.tokens.store import CountStore, content_key
from cachewright.app.tokens.vocabularies import Method, method_for

_LONG = 16_384  # longer texts are remembered apart, or their versions would push out all others
_WORTH_COMPARING = 2_048
_RECHECK_SECONDS = 0.02
_PROGRESS_EVERY = 8


class _Counts:
    """What is known for one way of counting."""

    def __init__(self, method: Method) -> None:
        self.method = method
        self.short: Memo[int] = Memo(4_000_000)
        self.long: Memo[int] = Memo(8_000_000)
        self.chunks: Memo[float] = Memo(12_000_000)  # each less its first character


class Counter:
    def __init__(self, *, estimate: bool = False) -> None:
        """With `estimate`, no tokenizer is ever loaded: counts not on disk are estimated."""
        self._estimating = estimate
        self._store = CountStore(cache_folder())
        self._chunker = Chunker()
        self._counts = {tokenizer: _Counts(method_for(tokenizer)) for tokenizer in Tokenizer}
        self._recheck_at = 0.0

    def is_exact(self, tokenizer: Tokenizer) -> bool:
        return not self._estimating and self._current(tokenizer).method.exact

    def method(self, tokenizer: Tokenizer) -> str:
        """For the key of a memo of counts: it changes when a vocabulary arrives."""
        return self._current(tokenizer).method.name

    def count(self, text: str, tokenizer: Tokenizer) -> int:
        counts = self._current(tokenizer)
        memo = counts.short if len(text) < _LONG else counts.long
        if (known := memo.get(text)) is not None:
            return known
        if not text:
            return 0
        key = content_key(counts.method.name, text)
        tokens = self._store.get(key)
        if tokens is None and self._estimating:
            tokens = estimate(text, tokenizer)
        elif tokens is None:
            short = len(text) <= SHORTEST
            tokens = counts.method.count(text) if short else self._add_up(text, counts)
            self._store.put({key: tokens})
        return memo.keep(text, round(tokens))

    def _current(self, tokenizer: Tokenizer) -> _Counts:
        """Another process may install or remove Gemma's vocabulary at any time."""
        if tokenizer is Tokenizer.GEMMA and monotonic() > self._recheck_at:
            self._recheck_at = monotonic() + _RECHECK_SECONDS
            if (method := method_for(tokenizer)).name != self._counts[tokenizer].method.name:
                self._counts[tokenizer] = _Counts(method)
        return self._counts[tokenizer]

    def _chunks(self, text: str) -> list[str]:
        return self._chunker.chunks(text) if len(text) > _WORTH_COMPARING else cut(text)

    def _add_up(self, text: str, counts: _Counts) -> float:
        chunks = self._chunks(text)
        known = list(map(counts.chunks.get, chunks))
        new = [chunk for chunk, tokens in zip(chunks, known, strict=True) if tokens is None]
        return self._first(text, counts) + sum(filter(None, known)) + self._count_new(new, counts)

    def _first(self, text: str, counts: _Counts) -> float:
        """The tokens of the first character alone. No chunk is that short, so they share a memo."""
        first = text[0]
        if (tokens := counts.chunks.get(first)) is None:
            key = content_key(counts.method.name, first)
            if (tokens := self._store.get(key)) is None:
                tokens = counts.method.count(first)
                self._store.put({key: tokens})
            counts.chunks.keep(first, tokens)
        return tokens

    def _count_new(self, chunks: list[str], counts: _Counts) -> float:
        total = 0.0
        unsaved: dict[int, float] = {}
        try:
            for done, chunk in enumerate(chunks, 1):
                if (tokens := counts.chunks.get(chunk)) is None:
                    key = content_key(counts.method.name, chunk)
                    if (whole := self._store.get(key)) is None:
                        whole = unsaved[key] = counts.method.count(chunk)
                    tokens = counts.chunks.keep(chunk, whole - self._first(chunk, counts))
                total += tokens
                if done % _PROGRESS_EVERY == 0:
                    report_progress(done / len(chunks), "Counting tokens")
        finally:  # a cancelled count keeps what it did
            self._store.put(unsaved)
        return total
