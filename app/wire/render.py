"""A layout at one moment as the request that one route is sent."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from cachewright.app.catalog.model import Route
from cachewright.app.core.request import Api, BodyPath, Json, Request
from cachewright.app.layout.document import Layout
from cachewright.app.layout.parts import Part, designed_moment, parts_at
from cachewright.app.layout.values import Moment
from cachewright.app.wire.arrange import Sections, arrange
from cachewright.app.wire.chat import body as chat
from cachewright.app.wire.draft import Draft, IdleBreakpoint
from cachewright.app.wire.generate_content import body as generate_content
from cachewright.app.wire.interactions import body as interactions
from cachewright.app.wire.messages import body as messages
from cachewright.app.wire.responses import body as responses

_WRITERS: dict[Api, Callable[[Draft, Sections], Json]] = {
    Api.MESSAGES: messages.write_body,
    Api.RESPONSES: responses.write_body,
    Api.CHAT: chat.write_body,
    Api.GENERATE_CONTENT: generate_content.write_body,
    Api.INTERACTIONS: interactions.write_body,
}


@dataclass(frozen=True, slots=True)
class Rendered:
    """Values inside the body are shared with other renderings: copy before changing them."""

    request: Request
    parts: dict[BodyPath, Part]
    dropped: tuple[str, ...] = ()  # what was left out or changed to suit the API, as sentences
    idle_breakpoints: tuple[IdleBreakpoint, ...] = ()  # those that the body cannot carry
    joined: dict[BodyPath, tuple[Part, ...]] = field(default_factory=dict)  # into one string

    def part_at(self, path: BodyPath) -> Part | None:
        """The part at this path, or the one that holds it, or else the first one under it."""
        for end in range(len(path), 0, -1):
            if part := self.parts.get(path[:end]):
                return part
        under = (part for at, part in self.parts.items() if at[: len(path)] == path)
        return next(under, None) if path else None


def render(
    layout: Layout,
    route: Route,
    moment: Moment | None = None,
    given: Mapping[str, str] | None = None,
) -> Rendered:
    """`given` values stand in for the variables' generated ones."""
    moment = moment or designed_moment(layout)
    draft = Draft(layout, route, moment, given)
    body = write(draft, parts_at(layout, moment, route.target.id, given))
    if draft.cache_key and route.api not in (Api.RESPONSES, Api.CHAT):
        draft.drop(f"The cache key is left out: {draft.api_name} has none.")
    request = Request(route.api, route.model.id, body, cache_object=draft.cache_object)
    idle = tuple(IdleBreakpoint(*entry) for entry in draft.idle.items())
    return Rendered(request, draft.placed, tuple(draft.dropped), idle, draft.joined)


def write(draft: Draft, parts: list[Part]) -> Json:
    return _WRITERS[draft.route.api](draft, arrange(draft, parts))
