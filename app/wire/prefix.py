"""A request of any API as a cache sees it."""

from collections.abc import Callable

from cachewright.app.catalog.model import Model
from cachewright.app.core.errors import UserError
from cachewright.app.core.prefix import Content, Prefix
from cachewright.app.core.request import Api, Request
from cachewright.app.tokens.counter import Counter
from cachewright.app.wire.chat import prefix as chat
from cachewright.app.wire.framing.constants import framing_of
from cachewright.app.wire.framing.segments import Framer
from cachewright.app.wire.framing.settings import settings_of
from cachewright.app.wire.generate_content import prefix as generate_content
from cachewright.app.wire.interactions import prefix as interactions
from cachewright.app.wire.messages import prefix as messages
from cachewright.app.wire.pieces import Prompt
from cachewright.app.wire.responses import prefix as responses

_READERS: dict[Api, Callable[[Request, Model], Prompt]] = {
    Api.MESSAGES: messages.read_prompt,
    Api.RESPONSES: responses.read_prompt,
    Api.CHAT: chat.read_prompt,
    Api.GENERATE_CONTENT: generate_content.read_prompt,
    Api.INTERACTIONS: interactions.read_prompt,
}


def read_prefix(request: Request, model: Model, counter: Counter) -> Prefix:
    """The API decides how the body is read; the model, how it is framed and counted."""
    framing = framing_of(model.provider, model.family, request.api)
    try:
        prompt = _READERS[request.api](request, model)
        framer = Framer(prompt, model, framing, counter)
        segments = framer.segments()
    except RecursionError:
        raise UserError("The request is nested too deeply.") from None
    prompt.options["images"] = framer.has_images or None
    has_tools = any(segment.content is Content.TOOL for segment in segments)
    return Prefix(
        request.api,
        model.id,
        tuple(segments),
        settings_of(prompt.options, model, framing),
        uncached_tokens=framing.reply,
        automatic=prompt.automatic,
        cache_name=prompt.cache_name,
        prewarm=prompt.prewarm,
        estimated=not (model.tokenizer_is_own and counter.is_exact(model.tokenizer)),
        error=framing.tools_error if has_tools else framing.text_error,
        missing=tuple(dict.fromkeys([*prompt.missing, *framer.uncounted.values()])),
        count=framer.count,
    )
