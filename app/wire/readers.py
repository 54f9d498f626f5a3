"""The reader of each API's body."""

from collections.abc import Callable
from dataclasses import replace

from cachewright.app.catalog.model import Model
from cachewright.app.core.request import Api, Request
from cachewright.app.tokens.counter import Counter
from cachewright.app.wire.chat import prefix as chat
from cachewright.app.wire.framing.constants import framing_of
from cachewright.app.wire.framing.segments import Framer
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


def framer_for(request: Request, model: Model, counter: Counter) -> Framer:
    """The API decides how the body is read; the model that answers, how it is framed."""
    # An undated line of a log may be from before its model's id was rerouted.
    if model.served_by and (request.at or not request.line):
        model = replace(model, family=model.served_by)
    prompt = _READERS[request.api](request, model)
    return Framer(prompt, model, framing_of(model, request.api), counter)
