"""How far a count may be from the provider's. docs/accuracy.md has the measurements."""

from cachewright.app.catalog.model import Model
from cachewright.app.core.prefix import Content, Segment
from cachewright.app.wire.framing.constants import Framing

_STRAY_TOKENS = 3  # where parts meet
_UNKNOWN_PART = 0.5  # assumed: such a part is counted as its JSON


def error_band(segments: list[Segment], model: Model, framing: Framing, *, exact: bool) -> float:
    """The relative error that nine counts in ten stay within, from each kind of content's share."""
    text = framing.text_error if exact else framing.estimate_error
    if not model.tokenizer_is_own:
        text = max(text, framing.stand_in_error)
    tools = max(text, framing.tools_error)
    errors = {
        Content.TEXT: text,
        Content.TOOL_RESULT: tools,
        Content.TOOL: tools,
        Content.TOOL_CALL: tools,
        Content.FRAMING: framing.tools_error,
        Content.IMAGE: framing.image_error,
        Content.DOCUMENT: framing.document_error,
        Content.THINKING: _UNKNOWN_PART,
        Content.OPAQUE: _UNKNOWN_PART,
    }
    total, spread = framing.reply, float(_STRAY_TOKENS)
    for segment in segments:
        total += segment.tokens
        spread += segment.tokens * errors[segment.content]
    return min(spread / max(total, 1), 1.0)
