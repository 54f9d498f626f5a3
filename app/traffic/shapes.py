"""Each turn's prefix, with the places where something that changes enters it."""

import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cache
from typing import NamedTuple

from cachewright.app.catalog.model import Route
from cachewright.app.core.prefix import Content, Prefix, Section, Segment
from cachewright.app.layout.document import Kind, Layout, Role, Trim, Turn
from cachewright.app.layout.parts import Part, conversation_of
from cachewright.app.layout.values import Moment
from cachewright.app.layout.variables import EVERY_REQUEST, NEVER, Changes, Rate, fill, mentions
from cachewright.app.tokens.counter import Counter
from cachewright.app.wire.compile import prefix_of
from cachewright.app.wire.render import Rendered, render

# A cache key with variables divides the cache as a first segment that changes would.
CACHE_KEY = Segment(0, 0, Section.TOOLS, Content.FRAMING, "system", path=("key",), markable=False)


class Slot(NamedTuple):
    """Where something that changes first enters a prompt."""

    segment: int
    rate: Rate
    turn: int  # whose value it has: history keeps the one it was sent with


class Shape(NamedTuple):
    """One turn's prefix, sliced so that each slot starts a segment."""

    prefix: Prefix
    slots: tuple[Slot, ...]


class _Cut(NamedTuple):
    tokens: int  # of the segment that come before it
    rate: Rate
    turn: int
    growth: int = 0  # from the sample in use to the mean of all the samples


class _Slicer:
    def __init__(self) -> None:
        self.segments: list[Segment] = []
        self.slots: dict[tuple[Rate, int], Slot] = {}

    def add(self, whole: Segment, cuts: list[_Cut]) -> None:
        """Slices only where something enters that is not yet in the prompt."""
        done = grown = 0
        rest = whole._replace(text="")
        for tokens, rate, turn, growth in cuts:
            before = min(tokens, whole.tokens) + grown
            grown += growth
            which = rate, turn if rate.changes in (Changes.CLOCK, Changes.REQUEST) else 0
            if rate.changes is Changes.NEVER or which in self.slots:
                continue
            if before > done:
                head = rest._replace(key=hash((whole.key, done)), tokens=before - done)
                self.segments.append(head._replace(marker=None, markable=False, ends_message=False))
                done, rest = before, rest._replace(continues=True)
            self.slots[which] = Slot(len(self.segments), rate, turn)
        self.segments.append(rest._replace(tokens=max(whole.tokens + grown - done, 0)))


class Compiler:
    def __init__(self, layout: Layout, route: Route, counter: Counter) -> None:
        self._layout, self._route, self._counter = layout, route, counter
        names = [name for block in layout.blocks for name in block.variable_names]
        self._key_names = [mention.name for mention in mentions(layout.settings.cache_key or "")]
        self._values: dict[str, str] = {}
        self._growth: dict[str, int] = {}
        for name in dict.fromkeys(names + self._key_names):
            variable = layout.variable(name)
            samples = tuple(dict.fromkeys(variable.samples)) or (name,)
            samples = samples[:1] if variable.rate.changes is Changes.NEVER else samples
            mean = sum(map(len, samples)) / len(samples)
            typical = min(samples, key=lambda sample: (not sample, abs(len(sample) - mean)))
            self._values[name] = typical
            self._growth[name] = round(self._count(typical) * (mean / (len(typical) or 1) - 1))
        self._variables_in = cache(self._find_variables)
        self._compiled = cache(self._compile)
        self._appended: set[str] = set()  # the blocks that make up a history that only grows
        if (conversation := conversation_of(layout)) and conversation.trim is Trim.APPEND:
            following = layout.blocks[layout.index(conversation.id) + 1 :]
            kept = (b.id for b in following if not b.this_turn_only and b.kind is not Kind.TOOLS)
            self._appended = {conversation.id, *kept}

    def shape(self, turn: int) -> Shape:
        """A long history is a short one with its round of sample turns repeated."""
        conversation = conversation_of(self._layout)
        cycle = len(conversation.turns) or 1 if conversation else 1
        rounds = (turn - 3) // cycle - 1
        if rounds < 1 or not conversation or conversation.trim is not Trim.APPEND:
            return self._compiled(turn)[0]
        (prefix, slots), starts = self._compiled(short := turn - rounds * cycle)
        start, end = starts.get(1), starts.get(1 + cycle)
        if start is None or end is None or any(0 < slot.turn < short for slot in slots):
            return self._compiled(turn)[0]
        added = prefix.segments[start:end] * rounds
        moved = tuple(
            Slot(at + len(added) * (at >= end), rate, turn if then else 0)
            for at, rate, then in slots
        )
        segments = prefix.segments[:end] + added + prefix.segments[end:]
        return Shape(replace(prefix, segments=segments), moved)

    def _compile(self, turn: int) -> tuple[Shape, dict[int, int]]:
        """And the segment that each turn of an appended history starts with."""
        moment = Moment(turn=turn, earlier=(0.0,) * turn)
        rendered = render(self._with_turns(turn + 1), self._route, moment, self._values)
        prefix = prefix_of(rendered, self._route, self._counter)
        sliced = _Slicer()
        if self._key_names and any("cache_key" in setting.name for setting in prefix.settings):
            rates = [self._layout.variable(name).rate for name in self._key_names]
            sliced.add(CACHE_KEY, [_Cut(0, rate, turn) for rate in rates])
        owners = {
            index: (part, number, cuts)
            for part, indexes in _parts(rendered, prefix)
            for number, (index, cuts) in enumerate(
                zip(indexes, self._cuts(part, len(indexes)), strict=True)
            )
        }
        starts: dict[int, int] = {}
        named = False  # the history has begun with something that is this conversation's alone
        for index, segment in enumerate(prefix.segments):
            part, number, cuts = owners.get(index, (None, 0, []))
            if part and part.block.id in self._appended:
                # From there on a part's place says whose it is, whatever call id it carries.
                starts.setdefault(part.turn, len(sliced.segments))
                segment = segment._replace(key=hash((part.block.id, part.role, number)))
                cuts = [cut._replace(rate=NEVER) for cut in cuts] if named else cuts
                named = named or any(cut.rate.changes is Changes.REQUEST for cut in cuts)
            sliced.add(segment, cuts)
        prefix = replace(prefix, segments=tuple(sliced.segments), count=None)
        return Shape(prefix, tuple(sliced.slots.values())), starts

    def _with_turns(self, turns: int) -> Layout:
        """Sample turns repeated as they are, so that each is counted once."""
        if not (conversation := conversation_of(self._layout)):
            return self._layout
        samples = conversation.turns or (Turn(),)
        longer = replace(conversation, turns=samples * (turns // len(samples) + 1))
        blocks = tuple(longer if block is conversation else block for block in self._layout.blocks)
        return replace(self._layout, blocks=blocks)

    def _cuts(self, part: Part, segments: int) -> list[list[_Cut]]:
        """For each of the part's segments, in order."""
        cuts: list[list[_Cut]] = [[] for _ in range(segments)]
        block, text = part.block, part.block.text
        if block.kind is Kind.CONVERSATION:
            sample = block.turns[part.turn % len(block.turns)]
            text = sample.user if part.role is Role.USER else sample.assistant
        if declared := EVERY_REQUEST if block.kind is Kind.CONVERSATION else block.rate:
            cuts[0].append(_Cut(0, declared, part.turn))
        tools = segments if block.kind is Kind.TOOLS else 0
        for tool, tokens, name in self._variables_in(text, tools):
            rate = self._layout.variable(name).rate
            cuts[tool].append(_Cut(tokens, rate, part.turn, self._growth[name]))
        return cuts

    def _find_variables(self, text: str, tools: int) -> list[tuple[int, int, str]]:
        """Each variable's tool, or 0; the tokens before it there; and its name."""
        pieces = [text]
        if tools > 1 and mentions(text):
            with suppress(ValueError):  # a variable that stands outside any string
                if isinstance(listed := json.loads(text), list) and len(listed) == tools:
                    pieces = [json.dumps(tool, ensure_ascii=False) for tool in listed]
        found = []
        for number, piece in enumerate(pieces):
            seen: dict[Rate, int] = {}
            for mention in mentions(piece):
                if (rate := self._layout.variable(mention.name).rate) not in seen:
                    head = "" if tools else piece[: mention.start - mention.backslashes]
                    seen[rate] = self._count(fill(head, self._values.__getitem__))
                found.append((number, seen[rate], mention.name))
        return found

    def _count(self, text: str) -> int:
        return self._counter.count(text, self._route.model.tokenizer) if text else 0


def _parts(rendered: Rendered, prefix: Prefix) -> Iterator[tuple[Part, list[int]]]:
    """Each part that is sent, with the positions of its segments."""
    found: dict[int, tuple[Part, list[int]]] = {}
    joined = {path: iter(parts) for path, parts in rendered.joined.items()}
    for index, segment in enumerate(prefix.segments):
        if segment.content is Content.FRAMING:
            continue
        pieces = joined.get(segment.path)
        if part := next(pieces, None) if pieces else rendered.part_at(segment.path):
            found.setdefault(id(part), (part, []))[1].append(index)
    yield from found.values()
