"""Counts that a provider has reported, which replace our own for as long as the content stands."""

from array import array
from collections.abc import Container, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import accumulate, pairwise
from pathlib import Path

from xxhash import xxh3_64_intdigest

from cachewright.app.catalog.registry import load_catalog
from cachewright.app.core.folders import cache_folder
from cachewright.app.core.prefix import Prefix, Segment
from cachewright.app.core.request import Request
from cachewright.app.tokens.counter import Counter
from cachewright.app.tokens.store import CountStore
from cachewright.app.wire.framing.segments import Framer, content_key
from cachewright.app.wire.readers import framer_for

_NO_TOKENS = ("prompt_cache_key", "service_tier")


def remember_count(request: Request, tokens: int) -> None:
    """`tokens` is the provider's count of the whole prompt. Markers play no part in it."""
    framer = framer_for(request, load_catalog().model(request.model), Counter(estimate=True))
    _store(cache_folder()).put({_fingerprint(request, framer, framer.segments()): tokens})


def with_reported_count(prefix: Prefix, request: Request, framer: Framer) -> Prefix:
    total = _store(cache_folder()).get(_fingerprint(request, framer, prefix.segments))
    if total is None or total <= prefix.uncached_tokens or not prefix.segments:
        return prefix
    segments = _resized(prefix.segments, round(total) - prefix.uncached_tokens, framer.uncounted)
    return replace(prefix, segments=segments, reported=True, estimated=False, error=0, missing=())


@lru_cache(1)
def _store(folder: Path) -> CountStore:
    return CountStore(folder / "reported")


def _fingerprint(request: Request, framer: Framer, segments: Sequence[Segment]) -> int:
    prompt = framer.prompt
    options = [item for item in prompt.options.items() if item[0] not in _NO_TOKENS]
    unseen = prompt.cache_name if request.cache_object is None else None
    seed = content_key(request.api, framer.model.family, repr((options, unseen, prompt.missing)))
    keys = array("Q", [segment.key ^ segment.ends_message for segment in segments])
    return xxh3_64_intdigest(keys, seed) >> 1


def _resized(
    segments: tuple[Segment, ...], total: int, uncounted: Container[int]
) -> tuple[Segment, ...]:
    """Extra tokens go to what could not be counted; failing that, all parts scale alike."""
    difference = total - sum(segment.tokens for segment in segments)
    weights = [int(segment.key in uncounted and difference > 0) for segment in segments]
    if not any(weights):
        weights = [segment.tokens for segment in segments]
    whole = sum(weights) or 1
    marks = [difference * part // whole for part in accumulate(weights, initial=0)]
    return tuple(
        segment._replace(tokens=segment.tokens + end - start)
        for segment, (start, end) in zip(segments, pairwise(marks), strict=True)
    )
