"""What two texts share, in near-linear time, never cutting a word, a time or an id."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from difflib import SequenceMatcher
from itertools import accumulate
from typing import NamedTuple

from cachewright.app.core.difference import splice_between

_MONTH = r"(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]{0,6}\.?"
_DATE = (
    r"(?:(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]{0,6},? )?"
    r"(?:\d{4}[-/]\d\d?[-/]\d\d?|\d\d?[/.]\d\d?[/.]\d{4}"
    rf"|{_MONTH} +\d\d?(?:st|nd|rd|th)?(?:,? \d{{4}})?|\d\d?(?:st|nd|rd|th)? {_MONTH},? \d{{4}})"
)
_CLOCK = r"\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?(?: ?[AaPp][Mm]\b)?(?:Z|[+-]\d\d:?\d\d| UTC| GMT)?"
_CJK_TIME = rf"\d{{4}}年\d\d?月\d\d?日(?: ?(?:\d\d?[时時点]\d\d?分(?:\d\d?秒)?|{_CLOCK}))?"
TIME = re.compile(rf"(?:{_DATE}(?:(?:T|,? (?:at )?){_CLOCK})?|{_CLOCK})(?!\w)|{_CJK_TIME}")
_IDEOGRAPHS = "\u3040-\u30ff\u3400-\u9fff"  # written without spaces, so each is a word
_WORD = rf"[^\W{_IDEOGRAPHS}]++"
_ATOM = re.compile(rf"{TIME.pattern}|{_WORD}(?:[-.'@]{_WORD})*+|[^\S\n]++|.", re.DOTALL)
_LONGEST_ATOM = 160
_SMALL = 40_000  # pairs of atoms that difflib compares in a few milliseconds
_ANCHOR_ATOMS = 8
_LONG_LINE = 2_000  # longer ones are matched by sentence
_SENTENCE_END = re.compile(r"(?<=[.!?;] )|(?<=。)|(?<=\},)")
_COMPARED_ENDS = 50_000  # of a longer stretch that shares not one sentence


class Run(NamedTuple):
    """Equal stretches of two sequences."""

    left: int
    right: int
    size: int


def shared_runs(left: str, right: str) -> list[Run]:
    """In order, by character. Lines are matched first, and then the words of those that differ."""
    lines = _lines(left), _lines(right)
    anchors = _in_characters([Run(i, j, 1) for i, j in _anchors(*lines)], *lines)
    runs: list[Run] = []
    for i, j, anchor in _gaps(anchors, len(left), len(right)):
        runs += _shifted(_shared_words(left[i : anchor.left], right[j : anchor.right]), i, j)
        runs.append(anchor)
    return _joined(runs)


def _lines(text: str) -> list[str]:
    lines = text.splitlines(keepends=True)
    return [
        s for line in lines for s in (_SENTENCE_END.split(line) if line[_LONG_LINE:] else [line])
    ]


def _shared_words(left: str, right: str) -> list[Run]:
    if left == right or not left or not right:
        return [Run(0, 0, min(len(left), len(right)))]
    # Splitting into atoms is the slow step, so it starts a safe way before the first difference.
    start, end, _ = splice_between(left, right)
    head, tail = max(start - _LONGEST_ATOM, 0), max(len(left) - end - _LONGEST_ATOM, 0)
    if min(len(left), len(right)) - head - tail > 3 * _COMPARED_ENDS:
        i, j = len(left) - tail - _COMPARED_ENDS, len(right) - tail - _COMPARED_ENDS
        opening = _shared_words(left[: head + _COMPARED_ENDS], right[: head + _COMPARED_ENDS])
        return [*opening, *_shifted(_shared_words(left[i:], right[j:]), i, j)]
    atoms = (
        _ATOM.findall(left[head : len(left) - tail]),
        _ATOM.findall(right[head : len(right) - tail]),
    )
    middle = _shifted(_in_characters(_shared_atoms(*atoms), *atoms), head, head)
    return [Run(0, 0, head), *middle, Run(len(left) - tail, len(right) - tail, tail)]


def _shared_atoms(left: list[str], right: list[str]) -> list[Run]:
    def grams(atoms: list[str]) -> list[int]:
        return list(map(hash, zip(*(atoms[n:] for n in range(_ANCHOR_ATOMS)), strict=False)))

    anchors = [Run(i, j, 1) for i, j in _anchors(grams(left), grams(right))]
    runs: list[Run] = []
    for i, j, anchor in _gaps(anchors, len(left), len(right)):
        if anchor.left > i and anchor.right > j:
            runs += _shifted(_between(left[i : anchor.left], right[j : anchor.right]), i, j)
        runs.append(anchor)
    return runs


def _between(left: list[str], right: list[str]) -> list[Run]:
    def alike(a: Sequence[str], b: Sequence[str]) -> int:
        pairs = enumerate(zip(a, b, strict=False))
        return next((n for n, (x, y) in pairs if x != y), min(len(a), len(b)))

    head = alike(left, right)
    tail = alike(left[head:][::-1], right[head:][::-1])
    a, b = left[head : len(left) - tail], right[head : len(right) - tail]
    small = 0 < len(a) * len(b) <= _SMALL
    blocks = SequenceMatcher(None, a, b, autojunk=False).get_matching_blocks() if small else []
    middle = _shifted([Run(*block) for block in blocks], head, head)
    return [Run(0, 0, head), *middle, Run(len(left) - tail, len(right) - tail, tail)]


def _anchors(left: Sequence[Hashable], right: Sequence[Hashable]) -> list[tuple[int, int]]:
    """Patience matching, where an item that both hold equally often pairs off in order."""
    places: dict[Hashable, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
    for side, items in enumerate((left, right)):
        for index, item in enumerate(items):
            places[item][side].append(index)
    pairs = sorted(
        p for a, b in places.values() if len(a) == len(b) for p in zip(a, b, strict=True)
    )
    ends: list[int] = []
    tips: list[int] = []
    before: list[int] = []
    for number, (_, j) in enumerate(pairs):
        length = bisect_left(ends, j)
        before.append(tips[length - 1] if length else -1)
        ends[length : length + 1], tips[length : length + 1] = [j], [number]
    chain, number = [], tips[-1] if tips else -1
    while number >= 0:
        chain.append(pairs[number])
        number = before[number]
    return chain[::-1]


def _gaps(anchors: list[Run], left_size: int, right_size: int) -> Iterator[tuple[int, int, Run]]:
    """Where each gap starts on both sides, and the anchor that ends it."""
    i = j = 0
    for anchor in [*anchors, Run(left_size, right_size, 0)]:
        yield i, j, anchor
        i, j = anchor.left + anchor.size, anchor.right + anchor.size


def _shifted(runs: list[Run], left: int, right: int) -> list[Run]:
    return [Run(run.left + left, run.right + right, run.size) for run in runs]


def _in_characters(runs: list[Run], left: list[str], right: list[str]) -> list[Run]:
    a, b = ([0, *accumulate(map(len, items))] for items in (left, right))
    return [Run(a[i], b[j], a[i + size] - a[i]) for i, j, size in _joined(runs)]


def _joined(runs: list[Run]) -> list[Run]:
    joined: list[Run] = []
    for run in runs:
        last = joined[-1] if joined else None
        if last and (last.left + last.size, last.right + last.size) == (run.left, run.right):
            joined[-1] = Run(last.left, last.right, last.size + run.size)
        elif run.size:
            joined.append(run)
    return joined
