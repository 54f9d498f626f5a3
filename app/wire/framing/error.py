"""How far a count may be from the provider's. docs/accuracy.md has the measurements."""

from cachewright.app.catalog.model import Model
from cachewright.app.core.prefix import Content, Segment
from cachewright.app.wire.framing.constants import Framing


def error_band(segments: list[Segment], model: Model, framing: Framing, *, exact: bool) -> float:
    return framing.text_error
