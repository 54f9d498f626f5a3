"""Why a call parts from an earlier one, and how much that both hold is lost behind that point."""

from collections.abc import Callable, Sequence
from enum import StrEnum
from typing import NamedTuple

from cachewright.app.advice.earlier import Call
from cachewright.app.advice.findings import Code
from cachewright.app.advice.text_changes import (
    Change,
    changes_between,
    differ_in_key_order,
    drift_between,
)
from cachewright.app.core.prefix import Content, Prefix, Section, Segment

_DETAIL_CHARACTERS = 600  # a change up to this long is a detail in a text, not another text
_PASSAGE_CHARACTERS = 2_000  # less that moves is a reminder
_MOST_TEXTS_COMPARED = 8


class How(StrEnum):
    """Tells apart the forms that one code takes."""

    PLAIN = "plain"
    DROPPED = "dropped"  # old turns left the history
    REMOVED = "removed"  # something sent for one turn left it
    SHARES_BLOCK = "shares_block"  # the stable text comes first, in the same block
    TOOL_LIST = "tool_list"
    REFUSED = "refused"


class Divergence(NamedTuple):
    code: Code
    how: How
    head: int  # tokens that the first differing segment shares before its change
    stranded: int  # tokens after the change that the earlier call had too
    change: Change | None = None  # in that segment's text
    setting: str = ""


class _Overlap(NamedTuple):
    changes: list[Change]  # in the first differing segment
    head: int
    stranded: int
    lead: int  # characters that differ before the first long equal run
    sample: str  # from the longest equal run


def changed_settings(old: Prefix, new: Prefix, section: Section) -> list[str]:
    """The names of those that differ and are part of the cache key at this section."""
    if old.settings == new.settings:
        return []
    differing = set(old.settings) ^ set(new.settings)
    names = {setting.name for setting in differing if setting.invalidates <= section}
    return sorted(names, key=lambda name: (name != "model", name))


def setting_value(prefix: Prefix, name: str) -> str:
    return next((s.value for s in prefix.settings if s.name == name), "the default")


def divergence(
    call: Call, earlier: Call, is_fixture: Callable[[Call, str], bool]
) -> Divergence | None:
    """None where the call only adds to the earlier one, or goes on with content of its own."""
    new, old = call.prefix.segments[call.shared :], beyond_start(call, earlier)
    if not new or not old:
        return None
    changes, head, stranded, lead, sample = _overlap(old, new)
    first, was = new[0], old[0]

    settings = changed_settings(earlier.prefix, call.prefix, first.section)
    if settings and (first.key == was.key or 2 * stranded > call.sizes[-1] - call.shared_tokens):
        before, now = (setting_value(c.prefix, settings[0]) for c in (earlier, call))
        reordered = differ_in_key_order(before, now, changes_between(before, now))
        code = Code.KEY_ORDER if reordered else Code.SETTINGS_CHANGED
        return Divergence(code, How.PLAIN, 0, head + stranded, setting=settings[0])
    if first.content is Content.TOOL and _tools_reordered(earlier.prefix, call.prefix):
        return Divergence(Code.TOOL_ORDER, How.PLAIN, 0, head + stranded)
    if first.key == was.key:
        return None

    change = changes[0] if changes else None
    if change and (drift := drift_between(was.text, first.text, changes)):
        if drift is Code.KEY_ORDER:
            change = change._replace(end=changes[-1].end, old_end=changes[-1].old_end)
        return Divergence(drift, How.PLAIN, head, stranded, change)
    if _passages_shuffled(was.text, first.text, changes):
        held = {segment.key for segment in old}
        behind = sum(segment.tokens for segment in new[1:] if segment.key in held)
        return Divergence(Code.CONTENT_MOVED, How.PLAIN, head, first.tokens - head + behind)
    if was.section is Section.MESSAGES and (moved := _moved_passage(was, new, changes)):
        return Divergence(Code.CONTENT_MOVED, How.PLAIN, head, stranded + moved)
    if Content.TOOL in (first.content, was.content):
        return _of_tools(old, new, head, stranded, change)
    if was.section is Section.MESSAGES and (found := _of_history(call, old, new, changes)):
        code, how = found
        if how is How.DROPPED and _is_chunk(old, new) and not earlier.rewritten:
            return None
        return Divergence(code, how, head, stranded, change)

    rest = call.sizes[-1] - call.shared_tokens - head
    if lead > _DETAIL_CHARACTERS and stranded < 0.8 * rest and not is_fixture(call, sample):
        stranded = 0
    if stranded and 2 * _moved_tokens(old, new) > max(stranded, rest):
        return Divergence(Code.CONTENT_MOVED, How.PLAIN, head, stranded)
    if not head and not stranded:
        return None
    how = How.SHARES_BLOCK if head > stranded else How.PLAIN
    return Divergence(Code.VARIABLE_IN_PREFIX, how, head, stranded, change)


def beyond_start(call: Call, earlier: Call) -> Sequence[Segment]:
    """What the earlier call holds besides the call's shared start, wherever it holds that."""
    at, segments = call.shared, earlier.prefix.segments
    if at and earlier.keys[at - 1 : at] != call.keys[at - 1 : at]:
        start = {segment.key for segment in call.prefix.segments[:at]}
        rest = [segment for segment in segments if segment.key not in start]
        if len(rest) == len(segments) - at:
            return rest
    return segments[at:]


def _tools_reordered(old: Prefix, new: Prefix) -> bool:
    """Even if the keys inside them changed places as well, which leaves each its characters."""
    tools = [[s for s in side.segments if s.content is Content.TOOL] for side in (old, new)]
    before, now = ([s.key for s in side] for side in tools)
    if sorted(before) != sorted(now):
        before, now = ([sum(s.text.encode()) for s in side] for side in tools)
    return before != now and sorted(before) == sorted(now)


def _passages_shuffled(old: str, new: str, changes: list[Change]) -> bool:
    """As when retrieved passages are joined in no fixed order, which loses no character."""
    moved = sum(change.end - change.start for change in changes)
    if len(old) != len(new) or moved < _DETAIL_CHARACTERS:
        return False
    seen = set(new[changes[0].start : changes[0].start + _DETAIL_CHARACTERS])
    return all(old.count(character) == new.count(character) for character in seen)


def _moved_passage(was: Segment, new: Sequence[Segment], changes: list[Change]) -> int:
    """The tokens of a long passage that has left one turn's text for the newest turn's."""
    for start, end, old_start, old_end in changes if len(new) > 2 else ():
        if start == end and (gone := old_end - old_start) > _PASSAGE_CHARACTERS:
            middle = old_start + gone // 2
            if was.text[middle : middle + 200] in new[-1].text and new[-1].key != was.key:
                return was.tokens * gone // len(was.text)
    return 0


def _overlap(old: Sequence[Segment], new: Sequence[Segment]) -> _Overlap:
    old_keys, new_keys = {s.key for s in old}, {s.key for s in new}
    unmatched = [s for s in old if s.key not in new_keys]
    first_changes: list[Change] = []
    head = stranded = lead = longest = compared = 0
    sample = ""
    for index, segment in enumerate(new):
        text = segment.text
        runs: list[tuple[int, int]] = []
        if segment.key in old_keys:
            stranded += segment.tokens
            runs = [(0, len(text))]
        elif (
            text
            and (not index or len(text) > 200)
            and compared < _MOST_TEXTS_COMPARED
            and (other := _counterpart(segment, unmatched))
        ):
            compared += 1
            changes = changes_between(other.text, text)
            ends = [change.start for change in changes[1:]] + [len(text)]
            runs = [(change.end, end) for change, end in zip(changes, ends, strict=False)]
            opening = changes[0].start if changes else len(text)
            if changes and drift_between(other.text, text, changes):
                runs = [(opening, len(text))]
            if index:
                runs.insert(0, (0, opening))
            elif other is old[0]:
                first_changes, head = changes, segment.tokens * opening // len(text)
                lead -= opening
            stranded += segment.tokens * sum(end - start for start, end in runs) // len(text)
        before = len(text)
        for start, end in runs:
            if end - start > 200:
                before = min(before, start)
                if end - start > longest:
                    middle = (start + end) // 2
                    lead += 0 if longest else before
                    longest, sample = end - start, text[middle : middle + 60]
        lead += 0 if longest else before
    return _Overlap(first_changes, head, stranded, lead, sample)


def _counterpart(segment: Segment, unmatched: list[Segment]) -> Segment | None:
    """Takes the next of the earlier call's segments that could be this one before an edit."""
    for index, other in enumerate(unmatched):
        if other.role == segment.role and other.content is segment.content:
            return unmatched.pop(index)
    return None


def _of_tools(
    old: Sequence[Segment], new: Sequence[Segment], head: int, stranded: int, change: Change | None
) -> Divergence:
    before, now = ([s for s in side if s.content is Content.TOOL] for side in (old, new))
    edited = len(before) == len(now) and change and change.end - change.start < 80
    how = How.PLAIN if edited else How.TOOL_LIST
    return Divergence(Code.VARIABLE_IN_PREFIX, how, 0, head + stranded, change if edited else None)


def _of_history(
    call: Call, old: Sequence[Segment], new: Sequence[Segment], changes: list[Change]
) -> tuple[Code, How] | None:
    """Only where the call carries on the earlier one's conversation."""
    old_keys = [segment.key for segment in old]
    known = set(old_keys)
    if not any(s.role == "assistant" and s.key not in known for s in new):
        return None
    first, was = new[0], old[0]
    spoken = [s for s in call.prefix.segments[: call.shared] if s.section is Section.MESSAGES]
    replied = any(segment.role == "assistant" for segment in spoken)
    kept = [s for s in new if s.key in known]
    kept_reply = any(segment.role == "assistant" for segment in kept)
    differing = sum(change.end - change.start for change in changes)
    edited = bool(changes) and 2 * differing < len(first.text)
    answered = bool(spoken) and first.role == "assistant" != was.role
    if not (kept_reply or first.key in known or edited or answered or (replied and kept)):
        return None

    moved = _moved_tokens(old, new, behind_reply=True)
    lost = sum(s.tokens for s in kept) + max(call.shared_tokens - call.outcome.read, 0)
    if 2 * moved > lost or moved > 1_000:
        return Code.CONTENT_MOVED, How.PLAIN
    resumed = old_keys.index(kept[0].key) if kept else 0
    if any(s.role == "assistant" for s in old[:resumed]) and resumed > new.index(kept[0]):
        return Code.HISTORY_REWRITTEN, How.DROPPED
    if first.key in known or answered or (edited and not differing):
        return Code.HISTORY_REWRITTEN, How.REMOVED
    if replied or first.role != "user":
        return Code.HISTORY_REWRITTEN, How.PLAIN
    return None  # a detail in the opening message is a variable like any other


def _is_chunk(old: Sequence[Segment], new: Sequence[Segment]) -> bool:
    """Dropping many turns at once is the cheap way to trim."""
    kept = {segment.key for segment in new}
    dropped = [segment for segment in old if segment.key not in kept]
    replies = sum(s.role == "assistant" and s.ends_message for s in dropped)
    return replies > 1 and 4 * len(dropped) >= len(old)


def moved_segments(
    old: Sequence[Segment], new: Sequence[Segment], *, behind_reply: bool = False
) -> list[Segment]:
    """Those that changed places with others; or, in a conversation, that follow its newest turn."""
    places = {segment.key: index for index, segment in enumerate(old)}
    if behind_reply:
        reply = max((i for i, s in enumerate(new) if s.role == "assistant"), default=len(new))
        return [segment for segment in new[reply + 1 :] if segment.key in places]
    common = [segment for segment in new if segment.key in places]
    in_order = sorted(common, key=lambda segment: places[segment.key])
    return [now for now, was in zip(common, in_order, strict=True) if now.key != was.key]


def _moved_tokens(
    old: Sequence[Segment], new: Sequence[Segment], *, behind_reply: bool = False
) -> int:
    return sum(s.tokens for s in moved_segments(old, new, behind_reply=behind_reply))
