"""The part of a body that a conversation's earlier turns take up."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from cachewright.app.catalog.model import Route
from cachewright.app.core.request import Json
from cachewright.app.layout.document import Layout
from cachewright.app.layout.parts import conversation_of, designed_moment
from cachewright.app.wire.draft import marker_key
from cachewright.app.wire.render import Rendered

_TURN_LISTS = ("messages", "input", "contents")


class Mark(NamedTuple):
    """A breakpoint that the code puts on the last part of one of the messages it is given."""

    back: int  # 1 is the last message
    role: str | None
    holder: str  # the message's list of parts
    marker: Json


@dataclass(frozen=True, slots=True)
class History:
    """Stands in the body's list of messages for any number of earlier ones."""

    key: str
    start: int
    sample: list[Any]
    marks: tuple[Mark, ...]


def find_history(layout: Layout, route: Route, rendered: Rendered) -> History | None:
    body, conversation = rendered.request.body, conversation_of(layout)
    key = next((key for key in _TURN_LISTS if isinstance(body.get(key), list)), None)
    if conversation is None or key is None:
        return None
    turn = designed_moment(layout).turn
    before = {block.id for block in layout.blocks[: layout.index(conversation.id)]}
    start, end = 0, 0
    for path, part in rendered.parts.items():
        if path[0] == key and len(path) > 1 and isinstance(index := path[1], int):
            if part.owner in before:
                start = max(start, index + 1)
            elif part.turn < turn:
                end = max(end, index + 1)
    sample = body[key][start:end]
    marks, marker = [], marker_key(route)
    for at, message in enumerate(sample):
        holder = "output" if "output" in message else "content"
        if marker and isinstance(parts := message.get(holder), list) and marker in parts[-1]:
            marks.append(
                Mark(len(sample) - at, message.get("role"), holder, {marker: parts[-1][marker]})
            )
            last = {name: value for name, value in parts[-1].items() if name != marker}
            sample[at] = {**message, holder: [*parts[:-1], last]}
    return History(key, start, sample, tuple(marks))
