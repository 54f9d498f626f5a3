"""One provider's wire body at a point in time."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Any

Json = dict[str, Any]
BodyPath = tuple[str | int, ...]


class Api(StrEnum):
    MESSAGES = "messages"
    RESPONSES = "responses"
    CHAT = "chat"
    GENERATE_CONTENT = "generate_content"
    INTERACTIONS = "interactions"


@dataclass(slots=True)
class Request:
    api: Api
    model: str
    body: Json
    at: float | None = None  # seconds since the epoch
    first_token_at: float | None = None
    usage: Json | None = None  # as the provider returned it
    cache_object: Json | None = None  # the body that creates the Gemini cache this one names
    user: str | None = None  # who called, where a log says
    line: int = 0
    batch: bool = False  # a line of a batch file, billed at batch rates


def spell_path(path: BodyPath) -> str:
    """As a programmer would write it: messages[2].content[0]."""
    return "".join(f"[{s}]" if isinstance(s, int) else f".{s}" for s in path).lstrip(".")
