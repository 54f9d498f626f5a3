"""Reads a Gemini Interactions body."""

from cachewright.app.catalog.model import Model
from cachewright.app.core.prefix import Content, Lifetime
from cachewright.app.core.request import BodyPath, Json, Request
from cachewright.app.wire.pieces import (
    Declaration,
    Media,
    Piece,
    Prompt,
    as_result,
    call_piece,
    media_piece,
    opaque_piece,
    thinking_piece,
    tool_piece,
)
from cachewright.app.wire.shapes import (
    as_object,
    items_at,
    json_text,
    object_at,
    one_or_more_at,
    other_fields,
    refuse_null,
    text_at,
)

_STEP_ROLES = {"user_input": "user", "model_output": "assistant", "system_input": "system"}
_STEP = frozenset({"type", "role", "content"})
_TEXT = frozenset({"type", "text", "annotations"})
_CALL = frozenset({"type", "name", "arguments"})
_RESULT = frozenset({"type", "result"})
_MEDIA = frozenset({"type", "data", "resolution"})


def read_prompt(request: Request, model: Model) -> Prompt:
    body = request.body
    writes_off = object_at(body, "cache_control").get("mode") == "off"
    prompt = Prompt(automatic=None if writes_off else Lifetime.SHORT)
    tools = [(as_object(tool, path), path) for tool, path in items_at(body, "tools")]
    prompt.add_tools([_tool(tool, path) for tool, path in tools if not tool.get("defer_loading")])
    if system := text_at(body, "system_instruction"):
        prompt.add("system", [Piece(Content.TEXT, ("system_instruction",), system)])
    if earlier := text_at(body, key := "previous_interaction_id"):
        why = f"earlier turns that the provider holds ({key})"
        prompt.add("assistant", [Piece(Content.OPAQUE, (key,), "", earlier, uncountable=why)])
    if body.get("cached_content"):
        prompt.missing.append("the contents of the named cache")
    refuse_null(body, "input")
    loose: list[Piece] = []  # content outside any step is one user turn
    for item, path in one_or_more_at(body, "input"):
        if isinstance(item, dict) and (role := _step_role(item, path)):
            prompt.add("user", loose)
            loose = []
            if "content" in item:
                prompt.add(role, _contents(item, "content", path), other_fields(item, _STEP))
            else:
                prompt.add(role, _content(item, path))
        else:
            loose += _content(item, path)
    prompt.add("user", loose)
    return prompt


def _tool(tool: Json, path: BodyPath) -> Piece:
    if tool.get("type", "function") != "function":
        return tool_piece(tool, path, None)
    name, description = text_at(tool, "name", path), text_at(tool, "description", path)
    schema = object_at(tool, "parameters", path)
    return tool_piece(tool, path, Declaration(name, description, schema))


def _step_role(item: Json, path: BodyPath) -> str | None:
    kind = text_at(item, "type", path)
    if role := text_at(item, "role", path):
        return "assistant" if role == "model" else "user"
    if kind.endswith("_result"):
        return "tool"
    return "assistant" if kind == "thought" or kind.endswith("_call") else _STEP_ROLES.get(kind)


def _contents(owner: Json, key: str, path: BodyPath) -> list[Piece]:
    return [piece for item, at in one_or_more_at(owner, key, path) for piece in _content(item, at)]


def _content(item: object, path: BodyPath) -> list[Piece]:
    if isinstance(item, str):
        return [Piece(Content.TEXT, path, item)]
    part = as_object(item, path)
    match part.get("type"):
        case "text":
            text = text_at(part, "text", path, required=True)
            return [Piece(Content.TEXT, path, text, other_fields(part, _TEXT))]
        case "image" | "document" | "audio" | "video":
            media = Media(text_at(part, "data", path), text_at(part, "resolution", path) or None)
            return [media_piece(part["type"], path, media, other_fields(part, _MEDIA))]
        case "function_call":
            name = text_at(part, "name", path)
            return [call_piece(path, name, part.get("arguments"), other_fields(part, _CALL))]
        case "function_result":
            if isinstance(part.get("result"), dict):
                parts = [Piece(Content.TEXT, path, json_text(part["result"]))]
            else:
                parts = _contents(part, "result", path)
            return as_result(parts, path, other_fields(part, _RESULT))
        case "thought":
            return [thinking_piece(path, "", json_text(part))]
    return [opaque_piece(part, path)]
