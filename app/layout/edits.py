"""Every change to a layout's structure, as a function from layout to layout."""

import json
import re
from collections.abc import Container, Iterable
from dataclasses import replace
from itertools import count
from typing import Any

from cachewright.app.core.errors import UserError
from cachewright.app.core.prefix import Lifetime
from cachewright.app.core.readable_json import pretty
from cachewright.app.core.target import Target
from cachewright.app.layout.document import Block, Breakpoint, Kind, Layout, Override, Role
from cachewright.app.layout.tool_lists import listed
from cachewright.app.layout.variables import Variable, mentions

_PROSE_KINDS = (Kind.TEXT, Kind.DOCUMENT)
_TOOLS_FIELD = re.compile(r'"tools"\s*:\s*\[')


def unused_name(wanted: str, taken: Container[str], separator: str = " ") -> str:
    numbered = (wanted if n == 1 else f"{wanted}{separator}{n}" for n in count(1))
    return next(name for name in numbered if name not in taken)


def slug(name: str) -> str:
    """Fit for an id or a file name."""
    return re.sub(r"\W+", "-", name.lower())[:40].strip("-") or "untitled"


def _unused_id(layout: Layout, name: str) -> str:
    return unused_name(slug(name), {block.id for block in layout.blocks}, "-")


def _with_blocks(layout: Layout, blocks: Iterable[Block]) -> Layout:
    """Tools are always sent first, so that is where they stay."""
    return replace(layout, blocks=tuple(sorted(blocks, key=lambda b: b.kind is not Kind.TOOLS)))


def _spliced(layout: Layout, index: int, removed: int, *added: Block) -> Layout:
    return _with_blocks(layout, (*layout.blocks[:index], *added, *layout.blocks[index + removed :]))


def new_block(layout: Layout, kind: Kind, name: str, **fields: Any) -> Block:
    """A block with an id that this layout does not use, and the role that its kind needs."""
    if kind is Kind.TOOL_CALL:
        fields.setdefault("role", Role.ASSISTANT)
    elif kind not in (Kind.TEXT, Kind.TOOLS):
        fields.setdefault("role", Role.USER)
    return Block(_unused_id(layout, name), name, kind, **fields)


def add_block(layout: Layout, block: Block, index: int | None = None) -> Layout:
    if block.kind is Kind.CONVERSATION and any(b.kind is block.kind for b in layout.blocks):
        raise UserError("A layout has one conversation. Add turns to the one it has.")
    return _spliced(layout, len(layout.blocks) if index is None else index, 0, block)


def update_block(layout: Layout, block_id: str, **fields: Any) -> Layout:
    index = layout.index(block_id)
    return _spliced(layout, index, 1, replace(layout.blocks[index], **fields))


def remove_block(layout: Layout, block_id: str) -> Layout:
    """Its breakpoint stays where it was, after the block before."""
    index = layout.index(block_id)
    if index and not (before := layout.blocks[index - 1]).breakpoint:
        return _spliced(
            layout, index - 1, 2, replace(before, breakpoint=layout.blocks[index].breakpoint)
        )
    return _spliced(layout, index, 1)


def _sibling(layout: Layout, block: Block, name: str, **fields: Any) -> Block:
    name = unused_name(name, {b.name for b in layout.blocks})
    return replace(block, id=_unused_id(layout, name), name=name, **fields)


def duplicate_block(layout: Layout, block_id: str) -> Layout:
    block = layout.block(block_id)
    copy = _sibling(layout, block, f"{block.name} copy", breakpoint=None)
    return add_block(layout, copy, layout.index(block_id) + 1)


def in_messages(block: Block) -> bool:
    if block.kind is Kind.TOOLS:
        return False
    return block.role is not Role.SYSTEM or block.kind is Kind.CONVERSATION


def role_at(layout: Layout, block: Block, index: int) -> Role:
    """The role that text needs when it goes before `layout.blocks[index]`."""
    if block.kind not in _PROSE_KINDS or block.data or block.url:
        return block.role
    if any(in_messages(b) for b in layout.blocks[:index]):
        return Role.USER if block.role is Role.SYSTEM else block.role
    following = next((b for b in layout.blocks[index:] if b.kind is not Kind.TOOLS), None)
    return Role.SYSTEM if following and not in_messages(following) else block.role


def move_block(layout: Layout, block_id: str, index: int) -> Layout:
    """`index` is its place afterwards. It takes its breakpoint along."""
    block, old = layout.block(block_id), layout.index(block_id)
    if index == old:
        return layout
    rest = _spliced(layout, old, 1)
    role = role_at(rest, block, index)
    if role is not block.role:
        block = replace(block, role=role, starts_message=False)
    return _spliced(rest, index, 0, block)


def split_block(layout: Layout, block_id: str, offset: int) -> Layout:
    """Cut text at a character, or a list of tools before the tool that holds it."""
    block = layout.block(block_id)
    if block.kind is Kind.TOOLS:
        head, tail = _split_tools(block, offset)
    elif block.kind in _PROSE_KINDS and not block.data:
        for mention in mentions(block.text):
            if mention.start - mention.backslashes < offset < mention.end:
                offset = mention.start - mention.backslashes
        head, tail = block.text[:offset], block.text[offset:]
    else:
        raise UserError("Only text, documents and lists of tools can be split.")
    if not head or not tail:
        raise UserError("Put the cursor inside the block, where the second one should start.")
    first = replace(block, text=head, link=None, breakpoint=None)
    second = _sibling(layout, block, block.name, text=tail, link=None, starts_message=False)
    return _spliced(layout, layout.index(block_id), 1, first, second)


def _tools_in(block: Block) -> list[Any]:
    try:
        return listed(json.loads(block.text))
    except ValueError as error:
        raise UserError(f"“{block.name}” is not valid JSON: {error}.") from None


def _tools_text(tools: list[Any]) -> str:
    return pretty(tools) if tools else ""


def _split_tools(block: Block, offset: int) -> tuple[str, str]:
    tools, decoder = _tools_in(block), json.JSONDecoder()
    wrapper = block.text.lstrip().startswith("{") and _TOOLS_FIELD.search(block.text)
    before, end = 0, wrapper.end() if wrapper else 0
    while before < len(tools) and (start := block.text.find("{", end)) >= 0:
        end = decoder.raw_decode(block.text, start)[1]
        if end > offset:
            break
        before += 1
    return _tools_text(tools[:before]), _tools_text(tools[before:])


def merge_with_next(layout: Layout, block_id: str) -> Layout:
    """Texts are joined as they are, with nothing put between them."""
    index = layout.index(block_id)
    if index + 1 == len(layout.blocks):
        raise UserError("There is no block after this one to merge with.")
    first, second = pair = layout.blocks[index : index + 2]
    if first.enabled != second.enabled:
        raise UserError("One of the two blocks is switched off. Switch it on to merge them.")
    if first.kind is second.kind is Kind.TOOLS:
        text = _tools_text(_tools_in(first) + _tools_in(second))
    elif all(b.kind in _PROSE_KINDS and not b.data and not b.url for b in pair):
        text = first.text + second.text
    else:
        raise UserError("Only two texts, or two lists of tools, can be merged.")
    merged = replace(
        first,
        text=text,
        link=None,
        rate=max((b.rate for b in pair if b.rate), key=lambda rate: rate.speed, default=None),
        breakpoint=second.breakpoint or first.breakpoint,
    )
    return _spliced(layout, index, 2, merged)


def _breakpoint(lifetime: Lifetime | None, overrides: Iterable[Override]) -> Breakpoint | None:
    differing = tuple(o for o in overrides if o.lifetime != lifetime)
    return Breakpoint(lifetime, differing) if lifetime or differing else None


def set_breakpoint(
    layout: Layout, block_id: str, lifetime: Lifetime | None, target_id: str | None = None
) -> Layout:
    """On one target, or on all of them alike. None removes it."""
    if target_id is None:
        return update_block(layout, block_id, breakpoint=_breakpoint(lifetime, ()))
    old = layout.block(block_id).breakpoint or Breakpoint(None)
    overrides = [o for o in old.overrides if o.target != target_id]
    new = _breakpoint(old.lifetime, [*overrides, Override(target_id, lifetime)])
    return update_block(layout, block_id, breakpoint=new)


def move_breakpoint(layout: Layout, from_id: str, to_id: str) -> Layout:
    moved = layout.block(from_id).breakpoint
    return update_block(update_block(layout, from_id, breakpoint=None), to_id, breakpoint=moved)


def set_variable(layout: Layout, variable: Variable) -> Layout:
    by_name = {v.name: v for v in (*layout.variables, variable)}
    return replace(layout, variables=tuple(by_name.values()))


def _named_apart(target: Target, others: Iterable[Target]) -> Target:
    name = unused_name(target.id, {other.id for other in others})
    return target if name == target.id else replace(target, name=name)


def _overrides_renamed(layout: Layout, old: str, new: str | None) -> Layout:
    def renamed(point: Breakpoint) -> Breakpoint | None:
        named = ((new if o.target == old else o.target, o.lifetime) for o in point.overrides)
        return _breakpoint(point.lifetime, (Override(name, life) for name, life in named if name))

    blocks = (
        replace(b, breakpoint=renamed(b.breakpoint)) if b.breakpoint else b for b in layout.blocks
    )
    return replace(layout, blocks=tuple(blocks))


def add_target(layout: Layout, target: Target) -> Layout:
    return replace(layout, targets=(*layout.targets, _named_apart(target, layout.targets)))


def update_target(layout: Layout, target_id: str, target: Target) -> Layout:
    target = _named_apart(target, (t for t in layout.targets if t.id != target_id))
    targets = tuple(target if t.id == target_id else t for t in layout.targets)
    return _overrides_renamed(replace(layout, targets=targets), target_id, target.id)


def remove_target(layout: Layout, target_id: str) -> Layout:
    targets = tuple(t for t in layout.targets if t.id != target_id)
    return _overrides_renamed(replace(layout, targets=targets), target_id, None)


def make_primary(layout: Layout, target_id: str) -> Layout:
    return replace(layout, targets=tuple(sorted(layout.targets, key=lambda t: t.id != target_id)))


def pin_baseline(layout: Layout) -> Layout:
    return replace(layout, baseline=replace(layout, baseline=None))


def with_baseline(layout: Layout) -> Layout:
    return layout if layout.baseline else pin_baseline(layout)
