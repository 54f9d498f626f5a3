"""What the Responses and Chat Completions bodies spell alike."""

from cachewright.app.catalog.model import Mechanism, Model
from cachewright.app.core.prefix import Content, Lifetime
from cachewright.app.core.request import BodyPath, Json
from cachewright.app.wire.pieces import (
    MARKER_FIELDS,
    Declaration,
    Media,
    Piece,
    Prompt,
    cache_control_of,
    lifetime_of,
    media_piece,
    opaque_piece,
    tool_piece,
)
from cachewright.app.wire.shapes import (
    as_object,
    items_at,
    json_text,
    misshapen,
    object_at,
    one_or_more_at,
    other_fields,
    text_at,
)

_TEXT = MARKER_FIELDS | {"type", "text", "annotations", "logprobs"}
_ROLES = {"developer": "system", "function": "tool"}


class OpenAIReader:
    def __init__(self, body: Json, model: Model) -> None:
        caching = object_at(body, "prompt_cache_options")
        if caching.get("mode") not in (None, "implicit", "explicit"):
            raise misshapen(("prompt_cache_options", "mode"), "“implicit” or “explicit”")
        self.for_claude = model.mechanism is Mechanism.ANTHROPIC  # through a gateway
        self.lifetime = lifetime_of(caching.get("ttl"), ("prompt_cache_options",), "30m", "12h")
        self.prompt = Prompt(options=_options(body))
        if self.for_claude:
            self.prompt.automatic = cache_control_of(body, ())
        elif model.mechanism is Mechanism.OPENAI_AUTOMATIC:
            in_memory = body.get("prompt_cache_retention") == "in_memory"
            self.prompt.automatic = Lifetime.SHORT if in_memory else Lifetime.LONG
        elif caching.get("mode") != "explicit":
            self.prompt.automatic = self.lifetime

    def marker(self, owner: Json, path: BodyPath) -> Lifetime | None:
        if self.for_claude:
            return cache_control_of(owner, path)
        if owner.get("prompt_cache_breakpoint") is None:
            return None
        ttl = object_at(owner, "prompt_cache_breakpoint", path).get("ttl")
        place = (*path, "prompt_cache_breakpoint")
        return lifetime_of(ttl, place, "30m", "12h") if ttl else self.lifetime

    def mark(self, pieces: list[Piece], owner: Json, path: BodyPath) -> list[Piece]:
        """Gives the last piece the marker of the part or message that holds it."""
        if pieces and (marker := self.marker(owner, path)):
            pieces[-1].marker = marker
        return pieces

    def tools(self, owner: Json, key: str, path: BodyPath = ()) -> list[Piece]:
        pieces = []
        for item, place in items_at(owner, key, path):
            tool = as_object(item, place)
            kind = text_at(tool, "type", place) or "function"
            if tool.get("defer_loading"):
                continue
            if kind == "namespace":
                members = self.tools(tool, "tools", place)
                for member in members:
                    member.hidden += other_fields(tool, frozenset({"tools"}))
                pieces += members
                continue
            inner = object_at(tool, kind, place) or tool  # Chat nests what Responses does not
            declaration = None
            if kind in ("function", "custom"):
                declaration = Declaration(
                    text_at(inner, "name", place, required=True),
                    text_at(inner, "description", place),
                    object_at(inner, "parameters", place),
                )
            piece = tool_piece(tool, place, declaration)
            if inner.get("format"):
                piece.uncountable = "the grammar of a custom tool"
            piece.marker = self.marker(tool, place) or self.marker(inner, place)
            piece.markable = self.for_claude
            pieces.append(piece)
        return pieces

    def parts(self, owner: Json, key: str, path: BodyPath) -> list[Piece]:
        pieces = []
        for item, place in one_or_more_at(owner, key, path):
            if isinstance(item, str):
                piece = Piece(Content.TEXT, place, item)
            else:
                piece = _part(as_object(item, place), place)
                piece.marker = self.marker(item, place)
            if self.for_claude and piece.content is Content.TEXT:
                piece.markable = bool(piece.text)
            pieces.append(piece)
        return pieces


def role_of(message: Json, path: BodyPath) -> str:
    role = text_at(message, "role", path, required=True)
    role = _ROLES.get(role, role)
    if role not in ("system", "user", "assistant", "tool"):
        raise misshapen((*path, "role"), "system, developer, user, assistant or tool")
    return role


def _options(body: Json) -> Json:
    choice, forced = body.get("tool_choice"), ""
    if isinstance(choice, dict):
        forced = text_at(object_at(choice, "function", ("tool_choice",)) or choice, "name")
        choice = "tool" if forced else choice.get("mode")
    return {
        "tool_choice": "any" if choice == "required" else choice,
        "forced_tool": forced,
        "parallel_tool_calls": body.get("parallel_tool_calls") is not False,
        "thinking": object_at(body, "thinking"),
        "effort": body.get("reasoning_effort") or object_at(body, "reasoning").get("effort"),
        "prompt_cache_key": body.get("prompt_cache_key"),
        "service_tier": None if body.get("service_tier") == "auto" else body.get("service_tier"),
    }


def _part(part: Json, path: BodyPath) -> Piece:
    match part.get("type"):
        case "text" | "input_text" | "output_text":
            text = text_at(part, "text", path, required=True)
            return Piece(Content.TEXT, path, text, other_fields(part, _TEXT))
        case "refusal":
            return Piece(Content.TEXT, path, text_at(part, "refusal", path))
        case "image_url" | "input_image" | "computer_screenshot":
            image = part.get("image_url")
            if isinstance(image, dict):
                return _file("image", image, "url", path)
            return _file("image", part, "image_url", path)
        case "file" | "input_file":
            return _file("application", object_at(part, "file", path) or part, "file_data", path)
        case "input_audio" | "input_video" | "video_url":
            kind = "audio" if part["type"] == "input_audio" else "video"
            return media_piece(kind, path, Media(""), json_text(part.get(part["type"], part)))
    return opaque_piece(part, path)


def _file(kind: str, owner: Json, key: str, path: BodyPath) -> Piece:
    address, detail = text_at(owner, key, path), text_at(owner, "detail", path)
    hidden = other_fields(owner, MARKER_FIELDS | {"type", "detail", key})
    if address.startswith("data:"):
        address = address.partition(",")[2]
    elif "://" in address[:16]:
        address, hidden = "", hidden + address
    return media_piece(
        kind, path, Media(address, None if detail in ("", "auto") else detail), hidden
    )
