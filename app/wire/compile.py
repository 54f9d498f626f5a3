"""A layout at one moment as one route's cache sees it."""

from collections.abc import Iterator
from dataclasses import replace

from xxhash import xxh3_64_intdigest

from cachewright.app.catalog.model import Route
from cachewright.app.core.prefix import Content, Prefix, Segment
from cachewright.app.layout.document import Layout
from cachewright.app.layout.parts import Part
from cachewright.app.layout.values import Moment
from cachewright.app.tokens.counter import Counter
from cachewright.app.wire.prefix import read_prefix
from cachewright.app.wire.render import Rendered, render


def compile_prefix(
    layout: Layout, route: Route, counter: Counter, moment: Moment | None = None
) -> Prefix:
    return prefix_of(render(layout, route, moment), route, counter)


def prefix_of(rendered: Rendered, route: Route, counter: Counter) -> Prefix:
    """The body's prefix, with the block that each segment came from."""
    prefix = read_prefix(rendered.request, route.model, counter)
    segments: list[Segment] = []
    for segment in prefix.segments:
        if segment.content is Content.TEXT and (pieces := rendered.joined.get(segment.path)):
            sizes = [counter.count(piece.text, route.model.tokenizer) for piece in pieces]
            segments += _slices(segment, pieces, sizes)
        elif part := rendered.part_at(segment.path):
            segments.append(Segment._make((*segment[:-1], part.owner)))
        else:
            segments.append(segment)
    return replace(prefix, segments=tuple(segments))


def _slices(whole: Segment, pieces: tuple[Part, ...], sizes: list[int]) -> Iterator[Segment]:
    """Blocks that were joined into one string, apart again. Their tokens add up to the whole's."""
    left, last = whole.tokens, len(pieces) - 1
    for index, (piece, size) in enumerate(zip(pieces, sizes, strict=True)):
        tokens = left if index == last else min(size, left)
        left -= tokens
        yield whole._replace(
            key=xxh3_64_intdigest(piece.text.encode(errors="surrogatepass")),
            tokens=tokens,
            text=piece.text,
            ends_message=whole.ends_message and index == last,
            continues=index > 0,
            block=piece.owner,
        )
