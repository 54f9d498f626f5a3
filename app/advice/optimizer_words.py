"""The optimizer's result as steps in words, each with the layout and setting that it leads to."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

from cachewright.app.advice.optimizer_orders import Arranged
from cachewright.app.advice.optimizer_settings import Setting, Tuner
from cachewright.app.cache.mechanisms import lives_of
from cachewright.app.catalog.model import Mechanism
from cachewright.app.core.prefix import Lifetime
from cachewright.app.core.target import CacheMode
from cachewright.app.core.wording import duration, plural
from cachewright.app.layout.document import Block, Kind, Layout, Role
from cachewright.app.layout.edits import in_messages
from cachewright.app.layout.parts import conversation_of

_MOST_NAMED = 4


class Said(NamedTuple):
    words: str
    caution: str = ""


def listed(items: Iterable[str], joint: str = "and") -> str:
    *others, last = names = list(items)
    if len(names) > _MOST_NAMED:
        others, last = names[: _MOST_NAMED - 1], f"{len(names) - _MOST_NAMED + 1} more"
    return f"{', '.join(others)} {joint} {last}" if others else last


def _names(blocks: Iterable[Block]) -> str:
    return listed(f"“{block.name}”" for block in blocks)


def _role_caution(blocks: list[Block]) -> str:
    said = f"The role of {_names(blocks)} changes from system to user" if blocks else ""
    return said and f"{said}, which can change answers."


def order_steps(before: Layout, arranged: Arranged) -> Iterator[tuple[Said, Layout]]:
    after, split, sources = arranged
    if sources:
        sentences, cautions = [], []
        for source_id, new in groupby(sources, sources.__getitem__):
            source, pieces = before.block(source_id), [split.block(each) for each in new]
            names = listed(f"{{{{{name}}}}}" for piece in pieces for name in piece.variable_names)
            sentences.append(
                f"Splits the text around {names} off “{source.name}”, as {_names(pieces)}."
            )
            cautions += [f"“{source.name}” no longer follows its file."] if source.link else []
        yield Said(" ".join(sentences), " ".join(cautions)), split
    still, blocks = unmoved(split, after), list(split.blocks)
    previous = None
    for stays, group in groupby(after.blocks, lambda block: block.id in still):
        run = list(group)
        if not stays:
            ids = {block.id for block in run}
            blocks = [block for block in blocks if block.id not in ids]
            at = [block.id for block in blocks].index(previous.id) + 1 if previous else 0
            blocks[at:at] = run
            yield _move(split, after, run, previous), replace(after, blocks=tuple(blocks))
        previous = run[-1]


def unmoved(before: Layout, after: Layout) -> set[str]:
    """The most text that keeps its order, so that it is the small blocks that are said to move."""
    was = {block.id: (at, block) for at, block in enumerate(before.blocks)}
    chains: list[tuple[float, int, tuple[str, ...]]] = [(0, -1, ())]
    for block in after.blocks:
        at, old = was[block.id]
        if block == old:
            fixed = block.pinned or block.kind is Kind.CONVERSATION or block.role is Role.ASSISTANT
            size, _, ids = max(chain for chain in chains if chain[1] < at)
            chains.append((size + (1e12 if fixed else len(block.text) + 1), at, (*ids, block.id)))
    return set(max(chains)[2])


def _move(before: Layout, after: Layout, run: list[Block], previous: Block | None) -> Said:
    words = f"Moves {_names(run)} to " + (f"after “{previous.name}”" if previous else "the start")
    cautions = [_role_caution([b for b in run if b.role is not before.block(b.id).role])]
    if conversation := conversation_of(after):
        was, now = before.index(conversation.id), after.index(conversation.id)
        crossed = [b for b in run if (before.index(b.id) > was) != (after.index(b.id) > now)]
        if crossed and after.index(crossed[0].id) < now:
            words += ", ahead of the conversation"
            cautions.append(f"The model sees {_names(crossed)} once, and no longer in each turn.")
        elif crossed and crossed[0].this_turn_only:
            words += ", for the current turn only"
        elif crossed:
            cautions.append(f"Earlier turns keep their copy of {_names(crossed)}.")
    return Said(f"{words}.", " ".join(filter(None, cautions)))


def setting_steps(tuner: Tuner, new: Setting) -> Iterator[tuple[Said, Setting]]:
    old, target = tuner.current, new.target
    chores = {"keep_warm": old.target.keep_warm, "prewarm": old.target.prewarm}
    dropped = {name: had and getattr(target, name) for name, had in chores.items()}
    step = Setting(
        replace(target, keep_warm=dropped["keep_warm"], prewarm=dropped["prewarm"]), new.marks
    )
    sentences = list(_caching(tuner, old, new))
    sentences += ["Stops the keep-warm calls."] * (old.target.keep_warm > target.keep_warm)
    sentences += ["Stops pre-warming."] * (old.target.prewarm > target.prewarm)
    if sentences:
        yield Said(" ".join(sentences), _object_caution(tuner, new)), step
    if target.prewarm > old.target.prewarm:
        step = Setting(replace(step.target, prewarm=True), new.marks)
        words = "Warms the cache with one call ahead of each burst."
        yield Said(words, "Your application has to send the warming call and wait for it."), step
    if target.keep_warm > old.target.keep_warm:
        words = "Keeps the shared start warm with a small call just before it would expire."
        yield Said(words, "Your application has to send the keep-warm calls."), new


def _caching(tuner: Tuner, old: Setting, new: Setting) -> Iterator[str]:
    was, route = tuner.route(old.target), tuner.route(new.target)
    lives = {life: duration(each.seconds) for life, each in lives_of(route).items()}
    if not tuner.uses_marks(new):
        if route.mode is not was.mode:
            off = route.mode is CacheMode.OFF
            yield "Turns caching off." if off else "Leaves caching to the provider."
        return
    if route.mechanism is Mechanism.GEMINI_EXPLICIT:
        if new != old:
            place, life = new.marks[-1]
            name = tuner.layout.block(place).name
            yield f"Keeps everything up to “{name}” in a cache object, for {lives[life]} at a time."
        return
    automatic = route.mode is CacheMode.AUTOMATIC
    if automatic and (was.mode, old.target.lifetime) != (route.mode, new.target.lifetime):
        yield f"Uses the automatic breakpoint, for {lives[new.target.lifetime]}."
    elif route.mode is not was.mode:
        yield (
            "Turns caching on."
            if was.mode is CacheMode.OFF
            else "Turns the automatic breakpoint off."
        )
    before, block = dict(old.marks), tuner.layout.block
    if gone := [block(place) for place in before if place not in dict(new.marks)]:
        yield f"Removes the breakpoint{'s' * (len(gone) > 1)} after {_names(gone)}."
    for lifetime in reversed(Lifetime):
        places = [at for at, life in new.marks if life is lifetime and before.get(at) is not life]
        if changed := [block(place) for place in places if place in before]:
            yield f"Caches up to {_names(changed)} for {lives[lifetime]}."
        if added := [block(place) for place in places if place not in before]:
            some = "breakpoints" if added[1:] else "a breakpoint"
            yield f"Adds {some} after {_names(added)}, for {lives[lifetime]}."


def _object_caution(tuner: Tuner, setting: Setting) -> str:
    if tuner.route(setting.target).mechanism is not Mechanism.GEMINI_EXPLICIT:
        return ""
    rest = tuner.layout.blocks[tuner.layout.index(setting.marks[-1][0]) + 1 :]
    late = [block for block in rest if block.enabled and not in_messages(block)]
    return f"Your application has to create the cache object. {_role_caution(late)}".strip()


def summary(tuner: Tuner, setting: Setting) -> str:
    """A setting in a few words, for a table."""
    route = tuner.route(setting.target)
    lives = {life: duration(each.seconds) for life, each in lives_of(route).items()}
    usage = tuner.bill(setting).expected.usage
    if not (usage.read or usage.write_short or usage.write_long):
        return "No caching"
    if not tuner.uses_marks(setting):
        return "Automatic" + ", pre-warmed" * setting.target.prewarm
    used = [life for _, life in setting.marks]
    parts = [plural(len(used), "breakpoint")] if used else []
    if route.mechanism is Mechanism.GEMINI_EXPLICIT:
        parts = ["cache object"]
    elif route.mode is CacheMode.AUTOMATIC:
        parts.insert(0, "automatic")
        used.append(setting.target.lifetime)
    parts.append(" then ".join(dict.fromkeys(lives[life] for life in used)))
    parts += ["kept warm"] * setting.target.keep_warm + ["pre-warmed"] * setting.target.prewarm
    return ", ".join(parts).capitalize()
