"""One text that is sent in several spellings: a single variable, however many places differ."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import pairwise

from cachewright.app.core.difference import splice_between
from cachewright.app.core.drift import keys_reordered, squeezed
from cachewright.app.importers.inference.spans import Template


def respelling_of(texts: Sequence[str]) -> tuple[str, Template] | None:
    """The variable's name and its place, if the texts differ only in spacing or in key order."""
    first, *others = dict.fromkeys(texts)
    letters = squeezed(first)
    if all(squeezed(other) == letters for other in others):
        return ("whitespace", _first_drift(texts)) if others else None
    if not all(keys_reordered(first, other) for other in others):
        return None
    splices = [splice_between(first, other) for other in others]
    start = max(first.rfind("{", 0, min(splice.start for splice in splices)), 0)
    end = first.find("}", max(splice.old_end for splice in splices)) + 1 or len(first)
    values = tuple(text[start:end] for text in texts)
    return "key_order", Template([first[:start], first[end:]], [values])


def _first_drift(texts: Sequence[str]) -> Template:
    """Only as far as it takes to tell the texts apart: a cache is lost from there on anyway."""
    distinct, first = sorted(set(texts)), texts[0]
    partings = [one[: splice_between(one, other).start] for one, other in pairwise(distinct)]
    head = min(partings, key=len).rstrip()
    letters = max(len(squeezed(parting)) for parting in partings)
    values = {text: text[len(head) : _after(text, letters)] for text in distinct}
    if len(set(values.values())) < len(distinct):  # an accent is composed in another way
        head = head[:-1]
        values = {text: text[len(head) : _after(text, letters + 1)] for text in distinct}
    tail = first[len(head) + len(values[first]) :]
    return Template([head, tail], [tuple(values[text] for text in texts)])


def _after(text: str, letters: int) -> int:
    """Where the text goes on after this many letters and any blanks that follow them."""
    return bisect_right(range(len(text)), letters, key=lambda at: len(squeezed(text[: at + 1])))


def with_one_line_end(texts: Sequence[str]) -> list[str]:
    """As the first has them, where some end every line in CRLF and others in LF."""
    crlf = [text.count("\r\n") == text.count("\n") for text in texts if "\n" in text]
    if len(set(crlf)) < 2:
        return list(texts)
    return [text.replace("\r\n", "\n").replace("\n", "\r\n" if crlf[0] else "\n") for text in texts]
