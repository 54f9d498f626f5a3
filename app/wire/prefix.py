"""A request of any API as a cache sees it."""

from cachewright.app.catalog.model import Model
from cachewright.app.core.errors import UserError
from cachewright.app.core.prefix import Prefix
from cachewright.app.core.request import Request
from cachewright.app.tokens.counter import Counter
from cachewright.app.wire.framing.error_band import error_band
from cachewright.app.wire.framing.settings import settings_of
from cachewright.app.wire.readers import framer_for
from cachewright.app.wire.reported import with_reported_count


def read_prefix(request: Request, model: Model, counter: Counter) -> Prefix:
    try:
        framer = framer_for(request, model, counter)
        segments = framer.segments()
    except RecursionError:
        raise UserError("The request is nested too deeply.") from None
    prompt, framing = framer.prompt, framer.framing
    exact = counter.is_exact(model.tokenizer)
    prefix = Prefix(
        tuple(segments),
        settings_of(prompt.options, framer.has_images, model, framing),
        uncached_tokens=framing.reply,
        automatic=prompt.automatic,
        cache_name=prompt.cache_name,
        cache_seconds=prompt.cache_seconds,
        refused=prompt.refused,
        estimated=not (exact and model.tokenizer_is_own),
        error=error_band(segments, model, framing, exact=exact),
        missing=tuple(dict.fromkeys([*prompt.missing, *framer.uncounted.values()])),
        count=framer.count,
    )
    # A line of a log is predicted from its body alone, whatever was tested on this machine.
    return prefix if request.line else with_reported_count(prefix, request, framer)
