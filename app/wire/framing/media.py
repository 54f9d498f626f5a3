"""Tokens of the images and documents that a body carries, remembered by their content."""

from cachewright.app.catalog.model import Model
from cachewright.app.core.prefix import Content
from cachewright.app.tokens.counter import Counter
from cachewright.app.tokens.media import image_size, image_tokens, pdf_tokens
from cachewright.app.wire.pieces import Media
from cachewright.app.wire.shapes import from_base64

_REMEMBERED = 1024
_known: dict[tuple[int, str, str, bool], int | None] = {}


def media_tokens(
    key: int, content: Content, media: Media, model: Model, counter: Counter
) -> int | None:
    """None for a file that is elsewhere or cannot be read. `key` is the segment's."""
    tokenizer = model.tokenizer
    identity = (key, model.family, counter.method(tokenizer), counter.is_exact(tokenizer))
    if identity not in _known:
        if len(_known) >= _REMEMBERED:
            _known.clear()
        _known[identity] = _measure(content, media, model, counter)
    return _known[identity]


def _measure(content: Content, media: Media, model: Model, counter: Counter) -> int | None:
    try:
        data = from_base64(media.encoded + "==")
    except ValueError:
        return None
    if content is Content.IMAGE:
        size = image_size(data) if data else None
        return image_tokens(model, *size, media.detail) if size else None
    if b"%PDF" in data[:1024]:
        return pdf_tokens(model, data, counter, media.detail)
    try:
        return counter.count(data.decode(), model.tokenizer) or None
    except UnicodeDecodeError:
        return None
