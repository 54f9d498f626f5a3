"""The reader of each API's body."""

from collections.abc import Callable

from cachewright.app.catalog.model import Model
from cachewright.app.core.request import Api, Request
from cachewright.app.wire.chat import prefix as chat
from cachewright.app.wire.generate_content import prefix as generate_content
from cachewright.app.wire.interactions import prefix as interactions
from cachewright.app.wire.messages import prefix as messages
from cachewright.app.wire.pieces import Prompt
from cachewright.app.wire.responses import prefix as responses

READERS: dict[Api, Callable[[Request, Model], Prompt]] = {
    Api.MESSAGES: messages.read_prompt,
    Api.RESPONSES: responses.read_prompt,
    Api.CHAT: chat.read_prompt,
    Api.GENERATE_CONTENT: generate_content.read_prompt,
    Api.INTERACTIONS: interactions.read_prompt,
}
