"""Requests that carry history, as fixed blocks, a Conversation, and the blocks of one turn."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby, takewhile
from statistics import median
from typing import NamedTuple

from cachewright.app.importers.inference.columns import Merger, Row, content, literal
from cachewright.app.importers.inference.traces import Trace
from cachewright.app.layout.document import Block, Kind, Role, Trim, Turn
from cachewright.app.layout.edits import in_messages
from cachewright.app.layout.variables import EVERY_REQUEST, Changes, Rate, escape

_MOST_TURNS = 40
_OUTSIZED = 4  # an opening message this many times the usual turn is a task or a document


class _Split(NamedTuple):
    trace: Trace
    lead: list[Block]  # tools and system text
    runs: list[list[Block]]  # the user's side, a reply, the user's side... ending with the user's


def _split(row: Row) -> _Split:
    lead = list(takewhile(lambda block: not in_messages(block), row.blocks))
    runs: list[list[Block]] = []
    for replying, run in groupby(row.blocks[len(lead) :], lambda b: b.role is Role.ASSISTANT):
        runs += [[]] * (replying and not runs) + [list(run)]
    return _Split(row.trace, lead, runs + [[]] * (len(runs) % 2 == 0))


def carries_history(traces: Sequence[Trace]) -> bool:
    """Worked examples are replies too, but as many of them in every request."""
    depths = [trace.replies for trace in traces]
    usual = median(depths)
    growing = sum(t.previous is not None or t.replies != usual for t in traces)
    return max(depths) > 0 and growing * 10 >= len(traces)


def trimming(traces: Sequence[Trace]) -> tuple[Trim, int]:
    """How history is cut, and the most turns that a request carries."""
    dropped = [
        (lost, trace.added)
        for trace in traces
        if trace.previous and (lost := trace.previous.replies + trace.added - trace.replies) > 0
    ]
    if not dropped:
        return Trim.APPEND, 0
    steady = median(lost - added for lost, added in dropped) <= 0
    return Trim.SLIDING if steady else Trim.CHUNKS, max(trace.replies for trace in traces)


def conversation_blocks(
    rows: Sequence[Row], traces: Sequence[Trace], merger: Merger
) -> list[Block]:
    splits = [_split(row) for row in rows]
    trim, window = trimming(traces)
    later = [split for split in splits if len(split.runs) > 1]
    looping = 2 * sum(_answers_a_tool(split.runs[-1]) for split in later) > len(later)
    examples = 0 if looping else _shared_exchanges(splits, trim)
    splits = [
        _Split(trace, [*lead, *(b for run in runs[:examples] for b in run)], runs[examples:])
        for trace, lead, runs in splits
    ]
    opening = _opening_blocks(splits, trim, looping)
    head = merger.blocks([Row(s.trace, [*s.lead, *s.runs[0][:opening]]) for s in splits])
    deepest = max(splits, key=lambda split: len(split.runs))
    if looping:
        rounds = [s for s in later if _answers_a_tool(s.runs[-1])]
        tail = merger.blocks([Row(s.trace, [*s.runs[-2], *s.runs[-1]]) for s in rounds])
        turns = [Turn()] * (len(deepest.runs) // 2 - 1)
    else:
        tail = merger.blocks(_turn_rows(splits, opening))
        turns = [Turn(assistant=_words(run)) for run in deepest.runs[1::2]]
        if all(block.this_turn_only for block in tail):
            asked = deepest.runs[2::2]
            turns = [replace(t, user=_words(run)) for t, run in zip(turns, asked, strict=True)]
    # What one conversation held constant must not be taken as shared with the next.
    if opening and looping and len({trace.thread for trace in traces}) == 1:
        head[-1] = _changing(head[-1], Rate(Changes.CONVERSATION))
    kept = [n for n, b in enumerate(tail) if not b.this_turn_only]
    if kept and not any(tail[n].rate or tail[n].variable_names for n in kept):
        tail[kept[-1]] = _changing(tail[kept[-1]], EVERY_REQUEST)
    history = [b for run in deepest.runs[: -2 if looping else -1] for b in run][opening:]
    marker = next((block.breakpoint for block in reversed(history) if block.breakpoint), None)
    window = max(window - examples // 2 - looping, 1) if window else 0
    conversation = Block(
        "conversation",
        "Conversation",
        Kind.CONVERSATION,
        Role.USER,
        trim=trim,
        turns=tuple(turns[: max(window, _MOST_TURNS)]),
        breakpoint=marker,
    )
    if window:
        conversation = replace(conversation, window=window)
    return [*head, conversation, *tail]


def _changing(block: Block, rate: Rate) -> Block:
    return block if block.rate or block.variable_names else replace(block, rate=rate)


def _answers_a_tool(run: list[Block]) -> bool:
    return any(block.kind is Kind.TOOL_RESULT for block in run)


def _words(run: list[Block]) -> str:
    return escape("\n".join(literal(b) for b in run if b.text and b.kind is not Kind.OTHER))


def _same_in_all(runs: Sequence[Sequence[Block]]) -> bool:
    return len({tuple(map(content, run)) for run in runs}) == 1


def _is_evidence(splits: list[_Split], trim: Trim) -> bool:
    """In one growing conversation the start always stays the same, which shows nothing."""
    return trim is not Trim.APPEND or len({split.trace.thread for split in splits}) > 1


def _shared_exchanges(splits: list[_Split], trim: Trim) -> int:
    """How many runs every request opens with: worked examples, or a pinned first exchange."""
    count, most = 0, min(len(split.runs) for split in splits) - 1
    while _is_evidence(splits, trim) and count < most:
        if not all(_same_in_all([s.runs[n] for s in splits]) for n in (count, count + 1)):
            break
        count += 2
    return count


def _opening_blocks(splits: list[_Split], trim: Trim, looping: bool) -> int:
    """How many blocks of the first message are sent once, rather than being its first turn."""
    firsts = [split.runs[0] for split in splits]
    turns = [run for split in splits for run in split.runs[2:-1:2] or split.runs[2:] if run]
    fewest = min(map(len, firsts))
    if looping or not turns:
        return fewest

    def size(run: list[Block]) -> int:
        return sum(len(block.text) + len(block.data or b"") for block in run)

    replayed = [split.runs[0] for split in splits if len(split.runs) > 1]
    extra = min(map(len, replayed)) - round(median(map(len, turns)))
    if extra > 0:
        return min(extra, fewest)
    outsized = median(map(size, replayed)) > _OUTSIZED * max(median(map(size, turns)), 250)
    return fewest if outsized else 0


def _turn_rows(splits: list[_Split], opening: int) -> list[Row]:
    """Each request's newest turn, with whatever the next request did not replay marked so."""
    following = {split.trace.previous: split for split in splits}
    plain, compared = [], []
    for split in splits:
        if not (turn := split.runs[-1] if len(split.runs) > 1 else split.runs[0][opening:]):
            continue
        plain.append(Row(split.trace, turn))
        after = following.get(split.trace)
        if after and 2 * after.trace.added < len(after.runs):
            compared.append(
                Row(split.trace, _as_replayed(turn, after.runs[-1 - 2 * after.trace.added]))
            )
    changed = [row for row in compared if any(block.this_turn_only for block in row.blocks)]
    if 2 * len(changed) <= len(compared):
        return plain or [Row(splits[0].trace, [])]
    return changed


def _as_replayed(turn: list[Block], replay: list[Block]) -> list[Block]:
    kept = {content(block) for block in replay}
    texts = [text for block in replay if block.kind is Kind.TEXT and (text := literal(block))]
    blocks = []
    for block in turn:
        if content(block) in kept:
            blocks.append(block)
            continue
        whole = literal(block)
        stays = next((text for text in texts if text in whole), None)
        if block.kind is not Kind.TEXT or stays is None:
            blocks.append(replace(block, this_turn_only=True))
            continue
        pieces = [
            replace(block, name="Reminder", this_turn_only=True, text=escape(text))
            if number != 1
            else replace(block, text=escape(text))
            for number, text in enumerate(whole.partition(stays))
            if text
        ]
        blocks += [
            replace(
                piece,
                starts_message=block.starts_message and not number,
                breakpoint=block.breakpoint if piece is pieces[-1] else None,
            )
            for number, piece in enumerate(pieces)
        ]
    return blocks
