"""The fixed pieces of a text that was sent many times, and what stood between them each time."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from cachewright.app.importers.inference.alignment import TIME, Run, shared_runs

_SURELY_FIXED = 60  # characters that unrelated texts do not share by chance
_SHORT_VALUE = 48
_MOST_SPANS = 24
_ENOUGH_TEXTS = 5
_LABEL = re.compile(r"[:=<>#\[\]`]|--")


class Template(NamedTuple):
    pieces: list[str]  # one more than there are spans; the first and last may be empty
    spans: list[tuple[str, ...]]  # each span's value in every text


class _Piece(NamedTuple):
    start: int
    end: int


def template_of(texts: Sequence[str]) -> Template:
    """Every text is exactly the pieces with its own values between them."""
    first, distinct = texts[0], dict.fromkeys(texts)
    kept = [_Piece(0, len(first))]
    pieces = [first]
    for text in distinct:
        if _values(pieces, text) is None:
            kept = _meaningful(_still_shared(kept, first, text), first, len(distinct))
            pieces = [first[start:end] for start, end in kept]
    values = {text: _values(pieces, text) or () for text in distinct}
    spans = list(zip(*(values[text] for text in texts), strict=True))
    for index, span in enumerate(spans):
        if all(value[:1] == " " and value.strip() for value in span):
            pieces[index], spans[index] = pieces[index] + " ", tuple(value[1:] for value in span)
    if spans and pieces[-1] in (".", "?") and max(map(len, spans[-1])) > _SHORT_VALUE:
        pieces[-1], spans[-1] = "", tuple(value + pieces[-1] for value in spans[-1])
    return Template(pieces, spans)


def _values(pieces: list[str], text: str) -> list[str] | None:
    if len(pieces) == 1:
        return [] if text == pieces[0] else None
    at, end = len(pieces[0]), len(text) - len(pieces[-1])
    if at > end or not text.startswith(pieces[0]) or not text.endswith(pieces[-1]):
        return None
    values = []
    for piece in pieces[1:-1]:
        if (found := text.find(piece, at, end)) < 0:
            return None
        values.append(text[at:found])
        at = found + len(piece)
    return [*values, text[at:end]]


def _still_shared(kept: list[_Piece], first: str, text: str) -> list[Run]:
    """The runs that lie inside kept pieces, with an empty one at any end that differs."""
    runs = [
        Run(start, right + start - left, end - start)
        for left, right, size in shared_runs(first, text)
        for piece in kept
        if (start := max(left, piece.start)) < (end := min(left + size, piece.end))
    ]
    if not runs or runs[0].left or runs[0].right:
        runs.insert(0, Run(0, 0, 0))
    last = runs[-1]
    if len(runs) == 1 or (last.left + last.size, last.right + last.size) != (len(first), len(text)):
        runs.append(Run(len(first), len(text), 0))
    return runs


def _meaningful(runs: list[Run], first: str, texts: int) -> list[_Piece]:
    """Without the words that two free texts have in common by chance."""
    gaps = [
        (first[a.left + a.size : b.left], max(b.left - a.left, b.right - a.right) - a.size)
        for a, b in pairwise(runs)
    ]
    inner = [
        run
        for run, around in zip(runs[1:-1], pairwise(gaps), strict=True)
        if _separates(first[run.left : run.left + run.size], around, texts)
    ]
    inner = sorted(sorted(inner, key=lambda run: -run.size)[: _MOST_SPANS - 1])
    return [_Piece(run.left, run.left + run.size) for run in (runs[0], *inner, runs[-1])]


def _separates(piece: str, gaps: tuple[tuple[str, int], ...], texts: int) -> bool:
    if len(piece) >= _SURELY_FIXED:
        return True
    if any(TIME.fullmatch(value) for value, _ in gaps):
        return bool(piece.strip(" "))
    if "\n" in piece and (_LABEL.search(piece) or len(piece) >= _SURELY_FIXED // 3):
        return True
    if any(size > _SHORT_VALUE for _, size in gaps):
        return False
    proven = texts >= _ENOUGH_TEXTS and len(piece.strip()) > 2
    return proven or "\n" in piece or len(piece) >= 16 or bool(_LABEL.search(piece))
