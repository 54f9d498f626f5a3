"""A layout compiled once, so that any call's prefix is had without rendering it."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import cache, lru_cache

from cachewright.app.cache.entries import Life
from cachewright.app.cache.mechanisms import lives_of
from cachewright.app.catalog.model import Route
from cachewright.app.catalog.options import priced_for
from cachewright.app.core.assumptions import Assumptions
from cachewright.app.core.prefix import Lifetime, Prefix, Segment
from cachewright.app.layout.document import Breakpoint, Layout
from cachewright.app.layout.parts import conversation_of
from cachewright.app.layout.values import Moment, identity
from cachewright.app.tokens.counter import Counter
from cachewright.app.traffic.shapes import Compiler, Shape
from cachewright.app.wire.draft import native_fields


def priced_route(layout: Layout, route: Route) -> Route:
    """An imported request's service tier, speed and region are sent on, and so are paid for."""
    native = layout.settings.native
    body = native_fields(native).get("body") if native and native.api is route.api else None
    return priced_for(route, body) if isinstance(body, dict) else route


class Template:
    def __init__(self, layout: Layout, route: Route, shape: Callable[[int], Shape]) -> None:
        self.layout, self.route = layout, priced_route(layout, route)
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

    def living(self, route: Route) -> Template:
        """The same prompt on a route that differs in its warming, or its cache object's life."""

        def shape(turn: int) -> Shape:
            prefix, slots = self.shape(turn)
            seconds = prefix.cache_seconds and (route.target.cache_seconds or prefix.cache_seconds)
            return Shape(replace(prefix, cache_seconds=seconds), slots)

        return Template(self.layout, route, shape)

    def lives(self, assumptions: Assumptions) -> dict[Lifetime, Life]:
        if seconds := self.shape(0).prefix.cache_seconds:
            return dict.fromkeys(Lifetime, Life(seconds, 0))
        return lives_of(self.route, assumptions)


class MarkableTemplate:
    """For trying many sets of breakpoints on Claude and on GPT-5.6 and later, without compiling.

    A Gemini cache object changes what is sent, and Bedrock's automatic mode is itself a marker.
    Those need a `marked_template` for each set.
    """

    def __init__(self, layout: Layout, route: Route, counter: Counter) -> None:
        self._layout, self._route, self._counter = layout, route, counter
        self._everywhere = self._marking(block.id for block in layout.blocks)
        self._alone = cache(lambda block_id: self._marking([block_id]))
        self._places = cache(self._find_places)
        self._unmarked = cache(self._without_markers)

    def marked(self, breakpoints: Mapping[str, Lifetime]) -> Template:
        """With breakpoints after these blocks alone."""
        chosen = sorted(breakpoints.items(), key=lambda item: item[1] is Lifetime.LONG)

        def shape(turn: int) -> Shape:
            prefix, slots = self._everywhere.shape(turn)
            marks = {at: lifetime for block, lifetime in chosen for at in self._places(block, turn)}
            segments = list(self._unmarked(turn))
            for at, lifetime in marks.items():
                segments[at] = segments[at]._replace(marker=lifetime)
            return Shape(replace(prefix, segments=tuple(segments)), slots)

        return Template(self._layout, self._route, shape)

    def _without_markers(self, turn: int) -> list[Segment]:
        return [s._replace(marker=None) for s in self._everywhere.shape(turn).prefix.segments]

    def _find_places(self, block_id: str, turn: int) -> list[int]:
        """The segments that this block's breakpoint marks, counted from the end."""
        conversation = conversation_of(self._layout)
        # From the conversation on, a breakpoint may mark other blocks' parts, so it is compiled.
        moves = conversation and self._layout.index(block_id) >= self._layout.index(conversation.id)
        template = self._alone(block_id) if moves else self._everywhere
        segments = template.shape(turn).prefix.segments
        return [
            at
            for at, segment in enumerate(segments, -len(segments))
            if segment.marker and (moves or segment.block == block_id)
        ]

    def _marking(self, ids: Iterable[str]) -> Template:
        marks = tuple((block_id, Lifetime.SHORT) for block_id in ids)
        return marked_template(self._layout, self._route, self._counter, marks)


def marked_template(
    layout: Layout, route: Route, counter: Counter, marks: Iterable[tuple[str, Lifetime]]
) -> Template:
    """With these breakpoints alone. A search's many trials must not crowd out `template_of`."""
    points = {block_id: Breakpoint(lifetime) for block_id, lifetime in marks}
    blocks = tuple(replace(block, breakpoint=points.get(block.id)) for block in layout.blocks)
    layout = replace(layout, blocks=blocks)
    return Template(layout, route, Compiler(layout, route, counter).shape)


def template_of(layout: Layout, route: Route, counter: Counter) -> Template:
    """Remembered, so that a change of traffic or assumptions compiles nothing."""
    prompt = Layout(settings=layout.settings, variables=layout.variables, blocks=layout.blocks)
    return _template(prompt, route, counter, counter.method(route.model.tokenizer))


@lru_cache(maxsize=96)
def _template(layout: Layout, route: Route, counter: Counter, method: str) -> Template:
    return Template(layout, route, Compiler(layout, route, counter).shape)
