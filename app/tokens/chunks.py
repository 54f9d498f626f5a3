"""Cutting text where no tokenizer's token can span the cut, so that counts add up exactly.

A cut falls at the end of a word or number. Each chunk starts with the last character of the one
before, which tells the tokenizer what it follows. A text then has the tokens of its first
character, plus those of each chunk less that chunk's first character.
"""

import re
from bisect import bisect_left
from functools import cache
from itertools import accumulate
from typing import NamedTuple

from cachewright.app.core.difference import same_end, same_start
from cachewright.app.tokens.memo import Memo

SHORTEST = 192
UNBROKEN_LIMIT = 32_768  # past this a cut is forced, and may be a token off
_PATIENCE = 640  # how far to look for an anchor before taking any cut
_EDGE = 48  # texts that start or end alike for this long are probably versions of one text
_VERSIONS = 4
_SLACK = 16  # characters by which what two versions share may be measured short
_CLOSE_ENOUGH = 2_048
_KEPT_CHARACTERS = 12_000_000

# The first and last of each range of letters and digits that all four tokenizers end a word at.
_WORD_ENDS = (
    "09", "AZ", "az", "àö", "øÿ", "αω", "Ая", "את", "اغ", "कन", "กฮ", "ぁゖ", "ァヺ", "一龥", "가힣"
)  # fmt: skip
_AFTER_WORD = ' \n\t,;:"().=/{}，。、；：！？'


class Chunked(NamedTuple):
    text: str
    chunks: list[str]
    steps: list[int]  # how far each chunk moves on: its length less the shared character


@cache
def _chunk_pattern() -> re.Pattern[str]:
    """An eighth of the word ends are anchors, so cuts follow content and not offsets."""
    every = "".join("-".join(ends) for ends in _WORD_ENDS)
    anchors = "".join(
        chr(c) for ends in _WORD_ENDS for c in range(ord(ends[0]), ord(ends[1]) + 1) if c % 8 == 0
    )
    after = rf"(?=[{re.escape(_AFTER_WORD)}]|\r\n)"  # Claude drops a lone \r, joining the words
    return re.compile(
        rf".{{{SHORTEST}}}(?:.{{,{_PATIENCE}}}?[{anchors}]{after}"
        rf"|.{{,{UNBROKEN_LIMIT}}}?(?:[{every}]{after}|[0-9](?=[A-Za-z])))"
        rf"|.{{1,{UNBROKEN_LIMIT}}}",
        re.DOTALL,
    )


def cut(text: str, start: int = 0, stop: int | None = None) -> list[str]:
    """The chunks that run from the character at `start` to the one before `stop`."""
    matches = _chunk_pattern().finditer(text, start + 1, len(text) if stop is None else stop)
    return [text[match.start() - 1 : match.end()] for match in matches]


class Chunker:
    """Cuts only what differs from a recent text with the same start or end."""

    def __init__(self) -> None:
        self._by_edge: Memo[list[Chunked]] = Memo(_KEPT_CHARACTERS)

    def chunks(self, text: str) -> list[str]:
        first, last = text[:_EDGE], text[-_EDGE:]
        edges = ("<" + first, ">" + last)
        versions = [self._by_edge.get(edge, []) for edge in edges]
        front = back = Chunked("", [], [])
        head = tail = 0
        for old in (*versions[0][:1], *versions[1], *versions[0][1:]):
            if old.text == text:
                return old.chunks
            if old.text.startswith(first) and (same := same_start(text, old.text, _SLACK)) > head:
                head, front = same, old
            if old.text.endswith(last) and (same := same_end(text, old.text, _SLACK)) > tail:
                tail, back = same, old
            if len(text) - head - tail < _CLOSE_ENOUGH:
                break
        # A cut stays valid while the character before it and the two after it do.
        kept_front, start = _fitting(front.steps[:-1], head - 3)
        kept_back, length = _fitting(back.steps[:0:-1], min(tail, len(text) - start - 1) - 1)
        middle = cut(text, start, len(text) - length)
        rest = len(back.chunks) - kept_back
        new = Chunked(
            text,
            front.chunks[:kept_front] + middle + back.chunks[rest:],
            front.steps[:kept_front] + [len(chunk) - 1 for chunk in middle] + back.steps[rest:],
        )
        for edge, older in zip(edges, versions, strict=True):
            kept = [new, *older[: _VERSIONS - 1]]
            self._by_edge.keep(edge, kept, sum(len(version.text) for version in kept))
        return new.chunks


def _fitting(steps: list[int], room: int) -> tuple[int, int]:
    """How many of the steps fit, and how far they go."""
    reach = list(accumulate(steps, initial=0))
    count = max(bisect_left(reach, room + 1) - 1, 0)
    return count, reach[count]
