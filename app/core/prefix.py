"""A request as a cache sees it."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum, StrEnum
from typing import NamedTuple

from cachewright.app.core.request import BodyPath


class Lifetime(StrEnum):
    """Each target turns these into its own: 5m or 1h, 30m or 12h, a Gemini cache object's."""

    SHORT = "short"
    LONG = "long"


class Section(IntEnum):
    TOOLS = 0
    SYSTEM = 1
    MESSAGES = 2


class Content(StrEnum):
    TOOL = "tool"
    TEXT = "text"
    TOOL_CALL = "tool_call"
    TOOL_RESULT = "tool_result"
    THINKING = "thinking"
    IMAGE = "image"
    DOCUMENT = "document"
    OPAQUE = "opaque"  # a type we do not know, compared as its JSON
    FRAMING = "framing"  # text that the provider adds; never a position for a marker


class Segment(NamedTuple):
    """One tool definition or one content part."""

    key: int  # equal for equal role, type and content, in any process; markers play no part
    tokens: int  # with its share of the framing
    section: Section
    content: Content
    role: str  # system, user, assistant or tool, whatever the API calls them
    text: str = ""  # what is compared: the text, or JSON in its key order; empty for media
    path: BodyPath = ()
    marker: Lifetime | None = None
    markable: bool = True
    ends_message: bool = False
    continues: bool = False  # a later slice of the part before it, so no position of its own
    block: str | None = None  # the id of the layout block it came from


class Setting(NamedTuple):
    """A request option that is part of the cache key from one section onward."""

    name: str
    value: str
    invalidates: Section


@dataclass(frozen=True, slots=True)
class Prefix:
    segments: tuple[Segment, ...]
    settings: tuple[Setting, ...] = ()  # the model among them; defaults are left out
    uncached_tokens: int = 0  # framing that is billed but never cached, such as the reply's opening
    automatic: Lifetime | None = None  # the provider places a breakpoint itself, for this long
    cache_name: str | None = None  # a Gemini cache object; a marker ends it if its content is known
    refused: str = ""  # why the provider would not take the body, whatever its cache holds
    estimated: bool = False  # not counted with the model's own tokenizer
    error: float = 0.0  # measured relative error of the total, at the 90th percentile
    missing: tuple[str, ...] = ()  # what is sent but cannot be counted, in the user's words
    count: Callable[[str], int] | None = None  # for the shared start of two segments' texts
    cache_seconds: float | None = None  # the life of its Gemini cache object, where known
    reported: bool = False  # the total is the provider's own count of this very content

    @property
    def tokens(self) -> int:
        return sum(segment.tokens for segment in self.segments) + self.uncached_tokens
