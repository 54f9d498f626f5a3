"""A layout compiled once, so that any call's prefix is had without rendering it."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cache, lru_cache

from cachewright.app.cache.entries import Life
from cachewright.app.cache.mechanisms import lives_of
from cachewright.app.catalog.model import Route
from cachewright.app.core.assumptions import Assumptions
from cachewright.app.core.prefix import Lifetime, Prefix, Segment
from cachewright.app.layout.document import Breakpoint, Layout
from cachewright.app.layout.parts import conversation_of
from cachewright.app.layout.values import Moment, identity
from cachewright.app.tokens.counter import Counter
from cachewright.app.traffic.shapes import Compiler, Shape


class Template:
    def __init__(self, layout: Layout, route: Route, shape: Callable[[int], Shape]) -> None:
        self.layout, self.route = layout, route
        self.shape = cache(shape)

    def prefix(self, moment: Moment) -> Prefix:
        prefix, slots = self.shape(moment.turn)
        segments = list(prefix.segments)
        for index, rate, turn in slots:
            key, *rest = segments[index]
            segments[index] = Segment._make(
                (hash((key, identity(rate, moment.at_turn(turn)))), *rest)
            )
        return replace(prefix, segments=tuple(segments))

    def lives(self, assumptions: Assumptions) -> dict[Lifetime, Life]:
        if seconds := self.shape(0).prefix.cache_seconds:
            return dict.fromkeys(Lifetime, Life(seconds, 0))
        return lives_of(self.route, assumptions)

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
    return Template(layout, route, Compiler(layout, route, counter).shape)
