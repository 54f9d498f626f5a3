"""A layout at one moment: variables filled, history grown, and no API's spelling yet."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from cachewright.app.core.prefix import Lifetime
from cachewright.app.core.readable_json import json_escaped
from cachewright.app.layout.document import JSON_KINDS, Block, Kind, Layout, Role, Trim, Turn
from cachewright.app.layout.values import (
    TURN_GAP_SECONDS,
    Moment,
    identity,
    pick,
    tagged,
    value,
)
from cachewright.app.layout.variables import fill

_FIRST_PROSE = re.compile(r'"description"\s*:\s*"')
_FIRST_STRING_VALUE = re.compile(r'"\s*:\s*"')


class Part(NamedTuple):
    block: Block  # where its content comes from
    owner: str  # the id of the block it is counted under: the conversation, for history
    kind: Kind  # never a conversation
    role: Role
    text: str
    data: bytes | None
    call_id: str | None
    starts_message: bool
    turn: int  # in which it was first sent
    marker: Lifetime | None = None


def conversation_of(layout: Layout) -> Block | None:
    return next((b for b in layout.blocks if b.enabled and b.kind is Kind.CONVERSATION), None)


def designed_moment(layout: Layout) -> Moment:
    """The call that the editor shows: first sample values, and every sample turn in view."""
    turns = conversation.turns if (conversation := conversation_of(layout)) else ()
    turn = len(turns) - bool(turns and turns[-1].user)
    return Moment(at=turn * TURN_GAP_SECONDS, turn=turn)


def history_turns(conversation: Block, turn: int) -> range:
    """The earlier turns that are still sent in this one."""
    excess = turn - conversation.window
    if conversation.trim is Trim.APPEND or excess <= 0:
        return range(turn)
    if conversation.trim is Trim.SLIDING:
        return range(excess, turn)
    chunk = max(conversation.window // 2, 1)
    return range(-(-excess // chunk) * chunk, turn)


def value_source(
    layout: Layout, moment: Moment, given: Mapping[str, str] | None = None
) -> Callable[[str], str]:
    """`given` values stand in for generated ones."""
    known = given or {}
    return lambda name: known[name] if name in known else value(layout.variable(name), moment)


def parts_at(
    layout: Layout, moment: Moment, target_id: str, given: Mapping[str, str] | None = None
) -> list[Part]:
    blocks = sorted((b for b in layout.blocks if b.enabled), key=lambda b: b.kind is not Kind.TOOLS)
    conversation = conversation_of(layout)
    parts: list[Part] = []
    for index, block in enumerate(blocks):
        if block is conversation:
            parts += _conversation(layout, block, blocks[index + 1 :], moment, given)
        elif block.kind is not Kind.CONVERSATION:
            parts.append(_part(layout, block, moment, given))
        lifetime = block.breakpoint and block.breakpoint.lifetime_on(target_id)
        # A conversation with no history yet passes its breakpoint to the part before it.
        if lifetime and parts and parts[-1].marker is not Lifetime.LONG:
            parts[-1] = parts[-1]._replace(marker=lifetime)
    return parts


def _part(layout: Layout, block: Block, moment: Moment, given: Mapping[str, str] | None) -> Part:
    value_of = value_source(layout, moment, given)
    if block.kind in JSON_KINDS:
        text = fill(block.text, lambda name: json_escaped(value_of(name)))
    else:
        text = fill(block.text, value_of)
    data = block.data
    if block.rate and (variation := pick(identity(block.rate, moment), 1)[1]):
        if data:
            data += b"\n%%%d" % variation  # readers of images and PDFs ignore what trails
        elif block.kind not in JSON_KINDS:
            text = tagged(text, variation)
        elif found := _FIRST_PROSE.search(text) or _FIRST_STRING_VALUE.search(text):
            text = text[: found.end()] + tagged(text[found.end() :], variation)
    call_id = block.call_id
    if call_id and moment.turn and _follows_conversation(layout, block):
        call_id = f"{call_id}_{moment.turn}"
    starts = block.starts_message
    return Part(block, block.id, block.kind, block.role, text, data, call_id, starts, moment.turn)


def _follows_conversation(layout: Layout, block: Block) -> bool:
    conversation = conversation_of(layout)
    return conversation is not None and layout.index(block.id) > layout.index(conversation.id)


def _conversation(
    layout: Layout,
    block: Block,
    following: Sequence[Block],
    moment: Moment,
    given: Mapping[str, str] | None,
) -> Iterator[Part]:
    """Each earlier turn is the sample question, the kept blocks as they were, and the reply."""
    kept = [b for b in following if not b.this_turn_only and b.kind is not Kind.CONVERSATION]
    samples = block.turns or (Turn(),)

    def said(role: Role, then: Moment) -> Iterator[Part]:
        sample = samples[then.turn % len(samples)]
        if text := sample.user if role is Role.USER else sample.assistant:
            variation = pick((then.conversation, then.turn), len(samples))[1]
            text = tagged(fill(text, value_source(layout, then, given)), variation)
            yield Part(block, block.id, Kind.TEXT, role, text, None, None, True, then.turn)

    for turn in history_turns(block, moment.turn):
        then = moment.at_turn(turn)
        yield from said(Role.USER, then)
        yield from (_part(layout, b, then, given)._replace(owner=block.id) for b in kept)
        yield from said(Role.ASSISTANT, then)
    yield from said(Role.USER, moment)
