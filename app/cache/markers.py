"""What the two mechanisms with breakpoints share: how their writes are billed and shown."""

from typing import NamedTuple

from cachewright.app.cache.outcome import Effect, PlacedBreakpoint, Refusal
from cachewright.app.core.prefix import Content, Lifetime, Prefix


class Marker(NamedTuple):
    segment: int
    lifetime: Lifetime
    automatic: bool = False


def explicit_markers(prefix: Prefix) -> list[Marker]:
    return [Marker(i, s.marker) for i, s in enumerate(prefix.segments) if s.marker]


def misplaced(prefix: Prefix, markers: list[Marker]) -> Refusal | None:
    for marker in markers:
        segment = prefix.segments[marker.segment]
        if not segment.markable:
            names = {Content.TEXT: "empty or unmarkable text", Content.TOOL: "this tool definition"}
            what = names.get(segment.content, f"a {segment.content.replace('_', ' ')} block")
            message = f"The provider refuses a breakpoint on {what}."
            return Refusal("unmarkable-block", message, marker.segment)
    return None


def writes(markers: list[Marker], sizes: list[int], read: int) -> tuple[int, int]:
    """Long and short writes: each token is billed once, at the longest lifetime covering it."""
    long_end = end = read
    for marker in markers:
        if (size := sizes[marker.segment]) > read:
            end = size
            if marker.lifetime is Lifetime.LONG:
                long_end = size
    return long_end - read, end - long_end


def placed(
    markers: list[Marker], written: list[Marker], sizes: list[int], hit: int, minimum: int
) -> tuple[PlacedBreakpoint, ...]:
    shown = []
    for marker in markers:
        size = sizes[marker.segment]
        if size < minimum:
            effect = Effect.BELOW_MINIMUM
        elif marker.segment == hit:
            effect = Effect.READ
        elif marker not in written:
            effect = Effect.IGNORED
        else:
            effect = Effect.READ if marker.segment < hit else Effect.WRITTEN
        shown.append(
            PlacedBreakpoint(marker.segment, size, marker.lifetime, marker.automatic, effect)
        )
    return tuple(shown)
