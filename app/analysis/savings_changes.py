"""What differs between today's layout and the improved one. It names blocks and quotes none."""

from collections.abc import Iterator
from dataclasses import replace

from cachewright.app.advice.moves import role_changes
from cachewright.app.advice.optimizer_words import unmoved
from cachewright.app.analysis.optimizing import Change
from cachewright.app.core.target import Target
from cachewright.app.layout.document import Block, Layout

_SWITCHES = {"keep_warm": "keep-warm calls", "prewarm": "warming the cache ahead of each burst"}


def _sent(layout: Layout) -> dict[str, Block]:
    return {block.id: block for block in layout.blocks if block.enabled}


def moved_blocks(today: Layout, after: Layout) -> dict[str, str]:
    """Each block in a new place, and today's block that it was or was split from."""
    was, now = _sent(today), _sent(after)
    kept = tuple(was[id_] for id_ in now if id_ in was)
    still = unmoved(today, replace(after, blocks=kept))
    moved = {block.id: block.id for block in kept if block.id not in still}
    cut = [old for old in was.values() if old.id not in now or now[old.id].text != old.text]
    for block in now.values():
        piece = block.text.strip() if block.id not in was else ""
        if piece and (source := next((old for old in cut if piece in old.text), None)):
            moved[block.id] = source.id
    return moved


def changes_between(today: Layout, after: Layout) -> tuple[Change, ...]:
    """Each layout has the one target that is being told of."""
    said = [*_block_changes(today, after), *_target_changes(today.targets[0], after.targets[0])]
    for variable in after.variables:
        old = next((v for v in today.variables if v.name == variable.name), variable)
        if old.rate != variable.rate:
            said.append(f"{{{{{variable.name}}}}} now {variable.rate.clause}.")
    said += ["Changes the request’s settings."] * (today.settings != after.settings)
    caution = role_changes(today, after)
    return tuple(Change(words, None, "" if n else caution) for n, words in enumerate(said))


def _block_changes(today: Layout, after: Layout) -> Iterator[str]:
    was, now, moved = _sent(today), _sent(after), moved_blocks(today, after)
    place = "at the start"
    for block in now.values():
        name, old = f"“{block.name}”", was.get(block.id)
        if old is None and block.id in moved:
            yield f"Splits {name} off “{was[moved[block.id]].name}”, and puts it {place}."
        elif old is None:
            yield f"Adds {name} {place}."
        elif block.id in moved:
            yield f"Moves {name} to {place.removeprefix('at ')}."
        elif block.id not in moved.values() and _content(old) != _content(block):
            yield f"Edits {name}."
        place = f"after {name}"
    yield from (f"Removes “{old.name}”." for old in was.values() if old.id not in now)
    target = after.targets[0].id
    for block in now.values():
        before, lifetime = (
            each and each.breakpoint and each.breakpoint.lifetime_on(target)
            for each in (was.get(block.id), block)
        )
        where = f"breakpoint after “{block.name}”"
        if before and not lifetime:
            yield f"Removes the {where}."
        elif lifetime and not before:
            yield f"Adds a {where}, with a {lifetime} lifetime."
        elif before != lifetime:
            yield f"Changes the {where} to a {lifetime} lifetime."


def _content(block: Block) -> Block:
    return replace(block, name="", pinned=False, link=None, breakpoint=None)


def _target_changes(old: Target, new: Target) -> Iterator[str]:
    if old.model != new.model:
        yield f"Uses {new.model} instead of {old.model}."
    if old.mode != new.mode:
        yield f"Sets caching to {new.mode or 'the model’s usual mode'}."
    if (old.lifetime, old.cache_seconds) != (new.lifetime, new.cache_seconds):
        yield "Changes how long the cache lives."
    for field, what in _SWITCHES.items():
        if getattr(old, field) != getattr(new, field):
            yield f"{'Starts' if getattr(new, field) else 'Stops'} {what}."
    if (old.api, old.endpoint, old.base_url) != (new.api, new.endpoint, new.base_url):
        yield "Reaches the model through another API or endpoint."
