"""Reads a Gemini generate_content body, in camelCase or snake_case."""

import re

from cachewright.app.catalog.model import Model
from cachewright.app.core.prefix import Content, Lifetime
from cachewright.app.core.request import BodyPath, Json, Request
from cachewright.app.core.times import parse_time
from cachewright.app.wire.pieces import (
    Call,
    Declaration,
    Media,
    Piece,
    Prompt,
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
    misshapen,
    object_at,
    one_or_more_at,
    other_fields,
    refuse_null,
    text_at,
)
from cachewright.app.wire.spelling import snake_case

_DURATION = re.compile(r"(\d+(?:\.\d+)?)s")
_DEFAULT_TTL = "3600s"
_SHORT_SECONDS = 300
_PART = frozenset(
    {"text", "thought", "inlineData", "inline_data", "fileData", "file_data"}
    | {"functionCall", "function_call", "functionResponse", "function_response"}
)


def read_prompt(request: Request, model: Model) -> Prompt:
    body, path = request.body, BodyPath()
    if (wrapper := _key(body, "generateContentRequest")) in body:  # as sent to be counted
        body, path = object_at(body, wrapper), (wrapper,)
    prompt = Prompt(cache_name=text_at(body, _key(body, "cachedContent"), path) or None)
    detail = _resolution(_object(body, "generationConfig", path))
    if prompt.cache_name is None:
        writes_off = str(_object(body, "cacheControl", path).get("mode")).lower() == "off"
        prompt.automatic = None if writes_off else Lifetime.SHORT
    else:
        if model.refuses_objects:
            prompt.refused = f"{model.name} takes no cache objects, so cachedContent is refused."
        if request.cache_object is None:
            prompt.missing.append("the contents of the named cache")
        else:
            _add_cache_object(prompt, request.cache_object, detail, request.at)
        if body.get(key := _key(body, "toolConfig")):  # kept so that the cache model can refuse it
            prompt.add_tools([Piece(Content.OPAQUE, (*path, key), "", json_text(body[key]))])
    refuse_null(body, "contents", path)
    _add_contents(prompt, body, path, detail)
    return prompt


def _key(owner: Json, name: str) -> str:
    return name if name in owner else snake_case(name)


def _object(owner: Json, name: str, path: BodyPath) -> Json:
    return object_at(owner, _key(owner, name), path)


def _resolution(owner: Json) -> str | None:
    value = owner.get(_key(owner, "mediaResolution"))
    level = value.get("level") if isinstance(value, dict) else value
    return str(level).lower().removeprefix("media_resolution_") if level else None


def _add_cache_object(prompt: Prompt, body: Json, detail: str | None, at: float | None) -> None:
    path = ("cache_object",)
    _add_contents(prompt, body, path, detail)
    ttl = _DURATION.fullmatch(text_at(body, "ttl", path) or _DEFAULT_TTL)
    if not ttl:
        raise misshapen((*path, "ttl"), "a number of seconds, such as “3600s”")
    prompt.cache_seconds = float(ttl[1])
    if at and (expiry := text_at(body, key := _key(body, "expireTime"), path)):
        if (expires := parse_time(expiry)) is None:
            raise misshapen((*path, key), "an ISO 8601 time")
        prompt.cache_seconds = max(expires - at, 1)
    if prompt.messages:
        short = prompt.cache_seconds <= _SHORT_SECONDS
        prompt.messages[-1].pieces[-1].marker = Lifetime.SHORT if short else Lifetime.LONG


def _add_contents(prompt: Prompt, body: Json, path: BodyPath, detail: str | None) -> None:
    tools = one_or_more_at(body, "tools", path)
    prompt.add_tools([piece for tool, at in tools for piece in _tools(as_object(tool, at), at)])
    system = one_or_more_at(body, _key(body, "systemInstruction"), path)
    prompt.add("system", [piece for item, at in system for piece in _parts(item, at, detail)])
    for item, place in one_or_more_at(body, "contents", path):
        from_model = isinstance(item, dict) and item.get("role") in ("model", "assistant")
        prompt.add("assistant" if from_model else "user", _parts(item, place, detail))


def _tools(tool: Json, path: BodyPath) -> list[Piece]:
    key, pieces = _key(tool, "functionDeclarations"), []
    for item, place in items_at(tool, key, path):
        function = as_object(item, place)
        declaration = Declaration(
            text_at(function, "name", place, required=True),
            text_at(function, "description", place),
            _object(function, "parameters", place)
            or _object(function, "parametersJsonSchema", place),
            _object(function, "response", place) or _object(function, "responseJsonSchema", place),
        )
        pieces.append(tool_piece(function, place, declaration))
    own = {name: value for name, value in tool.items() if name != key and value is not None}
    return [*pieces, tool_piece(own, path, None)] if own else pieces


def _parts(content: object, path: BodyPath, detail: str | None) -> list[Piece]:
    """The SDKs take a string or a bare part wherever a list of parts may stand."""
    if isinstance(content, str):
        return [Piece(Content.TEXT, path, content)]
    owner = as_object(content, path)
    if "parts" not in owner and "role" not in owner:
        return [_part(owner, path, detail)]
    parts = one_or_more_at(owner, "parts", path)
    return [piece for part, place in parts for piece in _parts(part, place, detail)]


def _part(part: Json, path: BodyPath, detail: str | None) -> Piece:
    hidden = other_fields(part, _PART)
    if part.get("text") is not None:
        text = text_at(part, "text", path)
        if part.get("thought"):
            return thinking_piece(path, text, hidden)
        return Piece(Content.TEXT, path, text, hidden)
    if call := _object(part, "functionCall", path):
        return call_piece(path, text_at(call, "name", path), call.get("args"), hidden)
    if result := _object(part, "functionResponse", path):
        answer = Call(text_at(result, "name", path), json_text(result.get("response")))
        hidden += other_fields(result, frozenset({"response"}))
        return Piece(Content.TOOL_RESULT, path, answer.arguments, hidden, answer)
    if file := _object(part, "inlineData", path) or _object(part, "fileData", path):
        media = Media(text_at(file, "data", path), _resolution(part) or detail)
        hidden += text_at(file, _key(file, "fileUri"), path)
        return media_piece(text_at(file, _key(file, "mimeType"), path), path, media, hidden)
    return opaque_piece(part, path)
