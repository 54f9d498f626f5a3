"""How two texts differ: where, and whether only in spacing or in the order of keys."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from cachewright.app.advice.findings import Code, Excerpt, Run
from cachewright.app.core.difference import splice_between
from cachewright.app.core.drift import INVISIBLE, keys_reordered, squeezed

_ANCHOR = 40  # this many equal characters are no coincidence
_MOST_ANCHORS = 24
_CONTEXT = 28
_LONGEST_SHOWN = 60
_WORD_REACH = 48
_RUN_END = 240  # characters shown at each end of a long run
_MOST_BLANKS_SHOWN = 60
_BLANKS = re.compile(rf"(?:\s|{INVISIBLE.pattern})+")
_WORD_START = re.compile(r"[\w:.+/-]*\Z", re.ASCII)
_WORD_END = re.compile(r"(?:[:.+/-]?\w)*", re.ASCII)
_SYMBOLS = {"\n": "↵", "\r": "‹CR›", "\t": "⇥"}


class Change(NamedTuple):
    """old[old_start:old_end] became new[start:end]."""

    start: int
    end: int
    old_start: int
    old_end: int


def changes_between(old: str, new: str) -> list[Change]:
    """In order. Long equal runs are found by searching for a few samples, so the time is linear."""
    found, anchors = [], _MOST_ANCHORS
    waiting = [Change(0, len(new), 0, len(old))]
    while waiting:
        start, end, old_start, old_end = waiting.pop()
        head, old_tail, tail = splice_between(old[old_start:old_end], new[start:end])
        change = Change(start + head, start + tail, old_start + head, old_start + old_tail)
        if anchors and (anchor := _anchor(old, new, change)):
            anchors -= 1
            waiting.append(Change(anchor[0], change.end, anchor[1], change.old_end))
            waiting.append(Change(change.start, anchor[0], change.old_start, anchor[1]))
        elif tail > head or old_tail > head:
            found.append(change)
    return found


def _anchor(old: str, new: str, change: Change) -> tuple[int, int] | None:
    """A place inside the change where the texts agree again, in the new and in the old."""
    start, end, old_start, old_end = change
    if (room := end - start - _ANCHOR) < _ANCHOR:
        return None
    for eighths in (4, 1, 7):
        at = start + room * eighths // 8
        sample = new[at : at + _ANCHOR]
        # Near the same place first, since a text may say the same thing twice.
        near = max(old_start + at - start - 2 * _ANCHOR, old_start)
        found = old.find(sample, near, old_end)
        if found >= 0 or (found := old.rfind(sample, old_start, min(near + _ANCHOR, old_end))) >= 0:
            return at, found
    return None


def finest_changes(old: str, new: str) -> list[Change]:
    """As `changes_between`; but where only blanks differ, just those, however close together."""
    if _BLANKS.sub("", old) != _BLANKS.sub("", new):
        return changes_between(old, new)
    found: list[Change] = []
    at = old_at = 0
    while len(found) < _MOST_BLANKS_SHOWN and old[old_at:] != new[at:]:
        same = splice_between(old[old_at:], new[at:]).start
        at, old_at = at + same, old_at + same
        end, old_end = (
            blanks.end() if (blanks := _BLANKS.match(text, start)) else start
            for text, start in ((new, at), (old, old_at))
        )
        found.append(Change(at, end, old_at, old_end))
        at, old_at = end, old_end
    return found


def drift_between(old: str, new: str, changes: list[Change]) -> Code | None:
    if differ_in_spacing(old, new, changes):
        return Code.WHITESPACE_DRIFT
    return Code.KEY_ORDER if differ_in_key_order(old, new, changes) else None


def drift_of(samples: Sequence[str]) -> Code | None:
    """How several texts differ, if they are one text but for spacing or the order of keys."""
    others = set(samples) - set(samples[:1])
    found = {drift_between(samples[0], o, changes_between(samples[0], o)) for o in others}
    return found.pop() if len(found) == 1 else None


def differ_in_spacing(old: str, new: str, changes: list[Change]) -> bool:
    at = max(changes[0].start - 1, 0)
    one, other = squeezed(old[at : at + _ANCHOR]), squeezed(new[at : at + _ANCHOR])
    shorter = max(min(len(one), len(other)) - 1, 0)
    if one[:shorter] != other[:shorter]:
        return False
    last = changes[-1]
    return squeezed(old[at : last.old_end]) == squeezed(new[at : last.end])


def differ_in_key_order(old: str, new: str, changes: list[Change]) -> bool:
    if len(old) != len(new):
        return False
    around = slice(max(changes[0].start - _WORD_REACH, 0), changes[-1].end + _WORD_REACH)
    return keys_reordered(old[around], new[around])


def whole_words(new: str, change: Change) -> Change:
    """Widened to the whole time, number or id of which only a digit may differ."""
    before = _WORD_START.search(new, max(change.start - _WORD_REACH, 0), change.start)
    after = _WORD_END.match(new, change.end, change.end + _WORD_REACH)
    left, right = len(before[0]) if before else 0, len(after[0]) if after else 0
    return Change(
        change.start - left, change.end + right, change.old_start - left, change.old_end + right
    )


def visible(text: str, *, spaces: bool = False) -> str:
    """On one line, with a sign for each character that would not be seen."""

    def shown(character: str) -> str:
        if character == " ":
            return "·" if spaces else " "
        hidden = not character.isprintable() or INVISIBLE.match(character)
        return _SYMBOLS.get(character) or (f"‹U+{ord(character):04X}›" if hidden else character)

    return "".join(map(shown, text))


def excerpt_of(text: str, start: int, end: int, was: str | None = None) -> Excerpt:
    def shown(part: str) -> str:
        clipped = part if len(part) <= _LONGEST_SHOWN else part[:_LONGEST_SHOWN] + "…"
        return visible(clipped, spaces=not squeezed(clipped))

    before = "…" * (start > _CONTEXT) + visible(text[max(start - _CONTEXT, 0) : start])
    after = visible(text[end : end + _CONTEXT]) + "…" * (end + _CONTEXT < len(text))
    cut_short = end - start > _LONGEST_SHOWN
    earlier = None if was is None else shown(was)
    return Excerpt(before, shown(text[start:end]), "" if cut_short else after, earlier)


def marked_runs(old: str, new: str) -> tuple[tuple[Run, ...], tuple[Run, ...], int]:
    """Both texts for reading side by side, and how many characters they start with in common."""
    changes = changes_between(old, new)
    spacing = bool(changes) and differ_in_spacing(old, new, changes)
    spans = finest_changes(old, new) if spacing else [whole_words(new, c) for c in changes]
    return (
        _runs(old, [span[2:] for span in spans], spacing),
        _runs(new, [span[:2] for span in spans], spacing),
        changes[0].start if changes else len(new),
    )


def _runs(text: str, spans: list[tuple[int, int]], spacing: bool) -> tuple[Run, ...]:
    def run(part: str, changed: bool) -> Run:
        if len(part) > 3 * _RUN_END:
            left_out = f"\n⋯ {len(part) - 2 * _RUN_END:,} more characters ⋯\n"
            part = part[:_RUN_END] + left_out + part[-_RUN_END:]
        lines = (visible(line, spaces=changed and spacing) for line in part.split("\n"))
        return Run(("↵\n" if changed and spacing else "\n").join(lines), changed)

    runs: list[Run] = []
    done = 0
    for start, end in spans:
        runs += run(text[done:start], False), run(text[max(start, done) : end], True)
        done = max(end, done)
    return tuple(each for each in (*runs, run(text[done:], False)) if each.text)
