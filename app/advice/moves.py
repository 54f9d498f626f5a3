"""Edits that put a layout's slow content ahead of its fast, without changing a word."""

import re
from collections.abc import Iterable
from dataclasses import replace

from cachewright.app.layout.document import Block, Kind, Layout, Role
from cachewright.app.layout.edits import (
    add_block,
    move_block,
    new_block,
    remove_block,
    unused_name,
    update_block,
)
from cachewright.app.layout.parts import conversation_of
from cachewright.app.layout.variables import Changes, Rate, Variable, mentions

_LONGEST_LINE = 240  # a longer one is cut at its sentences
_SENTENCE_END = re.compile(r"[.!?][\"”’)]* +|[。！？]")
_INTRODUCES = re.compile(r"[^\n]{0,80}:[ \t]*\r?\n|[ \t]*<(\w+)[^<>\n]*>[ \t]*\r?\n")
_LITTLE_TEXT = 200  # characters: less than this is not worth a block of its own


def is_prose(block: Block) -> bool:
    return block.kind in (Kind.TEXT, Kind.DOCUMENT) and not block.data and not block.url


def passage_around(text: str, start: int, end: int) -> tuple[int, int]:
    """The line or sentence, with the label or pair of tags that it would be meaningless without."""
    left = text.rfind("\n", 0, start) + 1
    right = text.find("\n", end) + 1 or len(text)
    # The sentence that opens a prompt says who the model is, so it stays first.
    if right - left > _LONGEST_LINE or not left:
        stops = [stop.end() for stop in _SENTENCE_END.finditer(text, left, right)]
        return (
            max((stop for stop in stops if stop <= start), default=left),
            min((stop for stop in stops if stop > end), default=right),
        )
    above = text.rfind("\n", 0, max(left - 1, 0)) + 1
    if text[left:right].strip() == text[start:end] and (
        label := _INTRODUCES.fullmatch(text, above, left)
    ):
        if not label[1]:
            return above, right
        if closing := re.compile(rf"\s*</{label[1]}>[ \t]*\r?\n?").match(text, right):
            return above, closing.end()
    return left, right


def isolate_changes(layout: Layout, block_id: str) -> tuple[Layout, list[str]]:
    """Lifts a block's changing passages into a block for each rate, just after what remains.

    Returns the ids of the blocks that change: its own, if it holds little else.
    """
    block = layout.block(block_id)
    passages: list[tuple[int, int, Rate, str]] = []
    mentioned = mentions(block.text) if is_prose(block) and not block.rate else ()
    fixed = [m for m in mentioned if _is_long_and_fixed(layout.variable(m.name))]
    for mention in mentioned:
        rate, name = layout.variable(mention.name).rate, mention.name
        if rate.changes is Changes.NEVER:
            continue
        start, end = passage_around(block.text, mention.start, mention.end)
        start = max([start, *(m.end for m in fixed if m.end <= mention.start)])
        end = min([end, *(m.start for m in fixed if m.start >= mention.end)])
        if passages and start < passages[-1][1]:
            start, _, other, name = passages.pop()
            rate = max(rate, other, key=lambda rate: rate.speed)
        passages.append((start, end, rate, name))
    edges = [0, *(edge for passage in passages for edge in passage[:2]), len(block.text)]
    stable = "".join(block.text[a:b] for a, b in zip(edges[::2], edges[1::2], strict=True))
    if not passages or (len(stable) < _LITTLE_TEXT and not fixed):
        return layout, [block_id]

    layout, lifted = update_block(layout, block_id, text=stable, link=None), []
    for rate in sorted({passage[2] for passage in passages}, key=lambda rate: rate.speed):
        own = [passage for passage in passages if passage[2] == rate]
        title = own[0][3].replace("_", " ").capitalize()
        piece = new_block(
            layout,
            Kind.TEXT,
            unused_name(title, {b.name for b in layout.blocks}),
            role=block.role,
            this_turn_only=block.this_turn_only,
            text="".join(block.text[start:end] for start, end, _, _ in own),
        )
        lifted.append(piece.id)
        layout = add_block(layout, piece, layout.index(block_id) + len(lifted))
    return layout, lifted


def _is_long_and_fixed(variable: Variable) -> bool:
    """Such as a handbook that imported code holds in a constant."""
    long = any(len(sample) >= _LITTLE_TEXT for sample in variable.samples)
    return long and variable.rate.changes is Changes.NEVER


def can_move(layout: Layout, block: Block) -> bool:
    """Tools, pinned blocks and the turns of a conversation stay where they are."""
    if block.pinned or block.role is Role.ASSISTANT:
        return False
    if block.kind not in (Kind.TEXT, Kind.DOCUMENT, Kind.IMAGE):
        return False
    return block.role is Role.SYSTEM or not _is_whole_turn(layout, block)


def _is_whole_turn(layout: Layout, block: Block) -> bool:
    index = layout.index(block.id)
    before, after = layout.blocks[:index][-1:], layout.blocks[index + 1 : index + 2]
    return any(b.role is Role.ASSISTANT for b in after) and not any(
        b.role is Role.USER and b.kind is not Kind.CONVERSATION for b in before
    )


def relocate(layout: Layout, block_id: str, index: int) -> Layout:
    """As `move_block`, but its breakpoint stays behind."""
    old = layout.index(block_id)
    if index == old:
        return layout
    block = replace(layout.block(block_id), breakpoint=None)
    return move_block(add_block(remove_block(layout, block_id), block, old), block_id, index)


def move_behind_slower(layout: Layout, block_id: str, *, past_history: bool = False) -> Layout:
    """Behind every block that changes more slowly. History is, for what changes within it."""
    block = layout.block(block_id)
    rate, place = layout.rate_of(block), layout.index(block_id)
    if not can_move(layout, block):
        return layout
    fast = rate.changes is Changes.REQUEST or (rate.changes is Changes.CLOCK and rate.seconds < 600)
    conversation = conversation_of(layout)
    history = layout.index(conversation.id) if conversation else len(layout.blocks)
    if place < history < len(layout.blocks) and (fast or past_history):
        following = layout.blocks[history + 1 : history + 2]
        in_a_loop = any(b.role is Role.ASSISTANT for b in following)
        place = len(layout.blocks) - 1 if in_a_loop else history
    else:
        for index in range(place + 1, history):
            other = layout.blocks[index]
            slower = layout.rate_of(other).speed < rate.speed or (
                fast and layout.rate_of(other).changes is not Changes.REQUEST
            )
            if other.enabled and slower and _may_follow(layout, index):
                place = index
    return relocate(layout, block_id, min(place, next_pin(layout, layout.index(block_id)) - 1))


def next_pin(layout: Layout, index: int) -> int:
    """The place of the first pinned block after this one, which no block may cross."""
    later = enumerate(layout.blocks[index + 1 :], index + 1)
    return next((at for at, block in later if block.pinned and block.enabled), len(layout.blocks))


def _may_follow(layout: Layout, index: int) -> bool:
    """Nothing may come between a call and its result, or after the start of a prefilled reply."""
    block, rest = layout.blocks[index], layout.blocks[index + 1 :]
    if block.kind is Kind.TOOL_CALL or (rest and rest[0].kind is Kind.TOOL_RESULT):
        return False
    is_the_question = block.role is Role.USER and len(block.text) < _LITTLE_TEXT * 2
    return bool(rest) or not (block.role is Role.ASSISTANT or is_the_question)


def stable_first(layout: Layout, block_ids: Iterable[str], *, past_history: bool = False) -> Layout:
    """Splits the changing passages off these blocks, and moves each behind slower content."""
    changing: list[str] = []
    for block_id in block_ids:
        block = layout.block(block_id)
        if (
            block.enabled
            and not block.pinned
            and layout.rate_of(block).changes is not Changes.NEVER
        ):
            layout, ids = isolate_changes(layout, block_id)
            changing += ids
    for block_id in reversed(changing):
        layout = move_behind_slower(layout, block_id, past_history=past_history)
    return layout


def role_changes(before: Layout, after: Layout) -> str:
    """A caution about text that is now said by someone else, or nothing."""
    roles = {block.id: block.role for block in before.blocks}
    for block in after.blocks:
        source = roles.get(block.id) or next(
            (b.role for b in before.blocks if block.text.partition("\n")[0] in b.text), block.role
        )
        if source is not block.role:
            return (
                f"“{block.name}” becomes {block.role} text instead of {source} text, "
                "which can change answers."
            )
    return ""
