"""What a body says, in no API's spelling, before a model's framing and tokenizer are applied."""

import re
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from cachewright.app.core.prefix import Content, Lifetime, Section
from cachewright.app.core.request import BodyPath, Json
from cachewright.app.wire.shapes import json_text, misshapen, object_at

MARKER_FIELDS = frozenset({"cache_control", "prompt_cache_breakpoint"})
_ENCODED = re.compile(r'"(?:data:[^",]*,)?[A-Za-z0-9+/=_-]{256,}"')  # a file, or encrypted text


class Declaration(NamedTuple):
    name: str
    description: str
    schema: Json
    returns: Json | None = None  # the schema of its result


class Call(NamedTuple):
    name: str
    arguments: str  # JSON, or free text for a custom tool


class Media(NamedTuple):
    encoded: str  # base64; empty for a file that the provider fetches
    detail: str | None = None


@dataclass(slots=True)
class Piece:
    """One tool definition or content part. Without a `source`, its text is what is counted."""

    content: Content
    path: BodyPath
    text: str = ""
    hidden: str = ""  # compared, but neither shown nor counted: ids and unknown fields
    source: Declaration | Call | Media | None = None
    marker: Lifetime | None = None
    markable: bool = True
    continues: bool = False
    uncountable: str = ""  # why its tokens are not all known


@dataclass(slots=True)
class Message:
    role: str
    section: Section
    pieces: list[Piece] = field(default_factory=list)
    name: str = ""  # of the speaker, or of the tool that answers


@dataclass(slots=True)
class Prompt:
    messages: list[Message] = field(default_factory=list)  # the tools are one of them
    options: dict[str, Any] = field(default_factory=dict)  # by the names in framing/settings.py
    automatic: Lifetime | None = None
    cache_name: str | None = None
    cache_seconds: float | None = None
    refused: str = ""
    deferred: dict[str, Piece] = field(default_factory=dict)  # tools loaded on demand, by name
    missing: list[str] = field(default_factory=list)

    def add(self, role: str, pieces: list[Piece], hidden: str = "", name: str = "") -> None:
        """System text belongs to the system section only until the conversation starts."""
        if not pieces:
            return
        started = bool(self.messages) and self.messages[-1].section is Section.MESSAGES
        section = Section.SYSTEM if role == "system" and not started else Section.MESSAGES
        pieces[0].hidden += hidden + name
        self.messages.append(Message(role, section, pieces, name))

    def add_tools(self, pieces: list[Piece]) -> None:
        if pieces:
            self.messages.append(Message("system", Section.TOOLS, pieces))


def unmarked_json(part: Json) -> str:
    if not MARKER_FIELDS.isdisjoint(part):
        part = {key: value for key, value in part.items() if key not in MARKER_FIELDS}
    return json_text(part)


def opaque_piece(part: Json, path: BodyPath) -> Piece:
    kind = part.get("type") or next(iter(part), "empty")
    whole = unmarked_json(part)
    text, encoded = _ENCODED.subn('""', whole)
    if encoded:
        why = f"the encoded data in a “{kind}” part"
        return Piece(Content.OPAQUE, path, text, whole, uncountable=why)
    why = f"the exact size of a “{kind}” part (counted as its JSON)"
    return Piece(Content.OPAQUE, path, text, uncountable=why)


def tool_piece(tool: Json, path: BodyPath, declaration: Declaration | None) -> Piece:
    """A tool without a declaration is the provider's own, described by text we cannot see."""
    piece = Piece(Content.TOOL, path, unmarked_json(tool), source=declaration)
    if declaration is None:
        name = tool.get("name") or tool.get("type") or next(iter(tool), "unnamed")
        piece.uncountable = f"the provider's own text for the {name} tool"
    return piece


def call_piece(path: BodyPath, name: str, arguments: object, hidden: str) -> Piece:
    spelled = arguments if isinstance(arguments, str) else json_text(arguments or {})
    text = f'{{"name":{json_text(name)},"arguments":{spelled}}}'
    return Piece(Content.TOOL_CALL, path, text, hidden, Call(name, spelled))


def media_piece(media_type: str, path: BodyPath, media: Media, hidden: str = "") -> Piece:
    """`media_type` is a MIME type, or as much of its start as the body tells."""
    kind = media_type.partition("/")[0]
    if kind in ("audio", "video"):
        return Piece(Content.OPAQUE, path, "", hidden + media.encoded, uncountable=kind)
    content = Content.IMAGE if kind == "image" else Content.DOCUMENT
    return Piece(content, path, "", hidden + (media.detail or ""), media)


def thinking_piece(path: BodyPath, text: str, sealed: str) -> Piece:
    why = "earlier reasoning, which is sent encrypted"
    return Piece(Content.THINKING, path, text, sealed, markable=False, uncountable=why)


def as_result(parts: list[Piece], path: BodyPath, hidden: str) -> list[Piece]:
    """A tool's answer: its first part stands at the result's own path, and the rest continue it."""
    if not parts or parts[0].content is not Content.TEXT:
        parts = [Piece(Content.TEXT, path), *parts]
    first = parts[0]
    first.content, first.path, first.markable = Content.TOOL_RESULT, path, True
    first.hidden += hidden
    for part in parts[1:]:
        part.continues = True
    return parts


def lifetime_of(ttl: object, path: BodyPath, short: str, long: str) -> Lifetime:
    if ttl is None or ttl == short:
        return Lifetime.SHORT
    if ttl == long:
        return Lifetime.LONG
    raise misshapen((*path, "ttl"), f"“{short}” or “{long}”")


def cache_control_of(owner: Json, path: BodyPath) -> Lifetime | None:
    """Anthropic's marker, which gateways also take on OpenAI-shaped bodies."""
    if owner.get("cache_control") is None:
        return None
    marker = object_at(owner, "cache_control", path)
    if marker.get("type", "ephemeral") != "ephemeral":
        raise misshapen((*path, "cache_control", "type"), "“ephemeral”")
    return lifetime_of(marker.get("ttl"), (*path, "cache_control"), "5m", "1h")
