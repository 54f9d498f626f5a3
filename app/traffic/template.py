"""A layout compiled once per turn, so that any call's prefix is had without rendering it."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cache, lru_cache
from typing import NamedTuple

from cachewright.app.catalog.model import Route
from cachewright.app.core.prefix import Content, Lifetime, Prefix, Section, Segment
from cachewright.app.layout.document import Breakpoint, Kind, Layout, Role, Turn
from cachewright.app.layout.parts import Part, conversation_of
from cachewright.app.layout.values import Moment, identity
from cachewright.app.layout.variables import EVERY_REQUEST, Changes, Rate, fill, mentions
from cachewright.app.tokens.counter import Counter
from cachewright.app.wire.compile import prefix_of
from cachewright.app.wire.render import Rendered, render


class Slot(NamedTuple):
    """Where something that changes first enters a prompt."""

    segment: int
    rate: Rate
    turn: int  # whose value it has: history keeps the one it was sent with


class Shape(NamedTuple):
    """One turn's prefix, sliced so that each slot starts a segment."""

    prefix: Prefix
    slots: tuple[Slot, ...]


class Template:
    def __init__(self, layout: Layout, route: Route, shape: Callable[[int], Shape]) -> None:
        self.layout, self.route = layout, route
        self.shape = cache(shape)

    def prefix(self, moment: Moment) -> Prefix:
        prefix, slots = self.shape(moment.turn)
        segments = list(prefix.segments)
        for index, rate, turn in slots:
            if rate.changes is Changes.REQUEST:  # at_turn would copy the times, for nothing
                then = Moment(0, moment.user, moment.conversation, turn)
            else:
                then = moment.at_turn(turn)
            key, *rest = segments[index]
            segments[index] = Segment._make((hash((key, identity(rate, then))), *rest))
        return replace(prefix, segments=tuple(segments))

    def marked(self, breakpoints: Mapping[str, Lifetime]) -> "Template":
        """Of a `markable_template`: the same with breakpoints after these blocks alone."""

        def shape(turn: int) -> Shape:
            prefix, slots = self.shape(turn)
            wanted = dict(breakpoints)
            conversation = conversation_of(self.layout)
            owners = list(dict.fromkeys(s.block for s in prefix.segments if s.block))
            if conversation and conversation.id in wanted and conversation.id not in owners:
                # With no history yet, its breakpoint falls on the block before.
                place = self.layout.index(conversation.id)
                before = [owner for owner in owners if self.layout.index(owner) < place]
                if before and wanted.get(before[-1]) is not Lifetime.LONG:
                    wanted[before[-1]] = wanted[conversation.id]
            segments = tuple(
                s._replace(marker=wanted.get(s.block or "")) if s.marker else s
                for s in prefix.segments
            )
            return Shape(replace(prefix, segments=segments), slots)

        return Template(self.layout, self.route, shape)


def template_of(layout: Layout, route: Route, counter: Counter) -> Template:
    """Remembered, so that a change of traffic or assumptions compiles nothing."""
    prompt = Layout(settings=layout.settings, variables=layout.variables, blocks=layout.blocks)
    return _template(prompt, route, counter, counter.method(route.model.tokenizer))


def markable_template(layout: Layout, route: Route, counter: Counter) -> Template:
    """For trying many sets of breakpoints with `marked`, on Claude and on GPT-5.6 and later.

    A Gemini cache object changes what is sent, so each of its places needs a `template_of`.
    """
    everywhere = Breakpoint(Lifetime.SHORT)
    blocks = tuple(replace(block, breakpoint=everywhere) for block in layout.blocks)
    return template_of(replace(layout, blocks=blocks), route, counter)


@lru_cache(maxsize=96)
def _template(layout: Layout, route: Route, counter: Counter, method: str) -> Template:
    return Template(layout, route, _Compiler(layout, route, counter).shape)


class _Cut(NamedTuple):
    tokens: int  # of the segment that come before it
    rate: Rate
    turn: int
    growth: int = 0  # from the sample in use to the mean of all the samples


class _Compiler:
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

    def shape(self, turn: int) -> Shape:
        moment = Moment(turn=turn, earlier=(0.0,) * turn)
        rendered = render(self._with_turns(turn + 1), self._route, moment, self._values)
        prefix = prefix_of(rendered, self._route, self._counter)
        cuts = self._cuts(rendered, prefix)
        segments: list[Segment] = []
        slots: dict[tuple[Rate, int], Slot] = {}

        def enters(rate: Rate, turn: int) -> bool:
            by_turn = rate.changes in (Changes.CLOCK, Changes.REQUEST)
            which = rate, turn if by_turn else 0
            if new := rate.changes is not Changes.NEVER and which not in slots:
                slots[which] = Slot(len(segments), rate, turn)
            return new

        if self._key_names and any("cache_key" in setting.name for setting in prefix.settings):
            for name in self._key_names:
                enters(self._layout.variable(name).rate, turn)
            segments.append(Segment(0, 0, Section.TOOLS, Content.FRAMING, "system", markable=False))
        for index, whole in enumerate(prefix.segments):
            done = grown = 0
            continues = whole.continues
            for tokens, rate, cut_turn, growth in cuts.get(index, ()):
                before = min(tokens, whole.tokens) + grown
                grown += growth
                if enters(rate, cut_turn) and before > done:
                    key, place = hash((whole.key, done)), whole[2:5]
                    head = Segment(key, before - done, *place, "", whole.path, None, False, False)
                    segments.append(head._replace(continues=continues, block=whole.block))
                    which = next(reversed(slots))
                    slots[which] = slots[which]._replace(segment=len(segments))
                    done, continues = before, True
            left = max(whole.tokens + grown - done, 0)
            segments.append(whole._replace(tokens=left, text="", continues=continues))
        return Shape(replace(prefix, segments=tuple(segments), count=None), tuple(slots.values()))

    def _with_turns(self, turns: int) -> Layout:
        """Sample turns repeated as they are, so that each is counted once."""
        if not (conversation := conversation_of(self._layout)):
            return self._layout
        samples = conversation.turns or (Turn(),)
        longer = replace(conversation, turns=samples * (turns // len(samples) + 1))
        blocks = tuple(longer if block is conversation else block for block in self._layout.blocks)
        return replace(self._layout, blocks=blocks)

    def _cuts(self, rendered: Rendered, prefix: Prefix) -> dict[int, list[_Cut]]:
        """By segment, and in order."""
        cuts: dict[int, list[_Cut]] = defaultdict(list)
        for part, indexes in _parts(rendered, prefix):
            block, text = part.block, part.block.text
            if block.kind is Kind.CONVERSATION:
                sample = block.turns[part.turn % len(block.turns)]
                text = sample.user if part.role is Role.USER else sample.assistant
            if rate := EVERY_REQUEST if block.kind is Kind.CONVERSATION else block.rate:
                cuts[indexes[0]].append(_Cut(0, rate, part.turn))
            tools = len(indexes) if block.kind is Kind.TOOLS else 0
            for tool, tokens, name in self._variables_in(text, tools):
                rate = self._layout.variable(name).rate
                cuts[indexes[tool]].append(_Cut(tokens, rate, part.turn, self._growth[name]))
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
