"""Reads a Chat Completions body, whichever provider's model it is for."""

from cachewright.app.catalog.model import Model
from cachewright.app.core.request import BodyPath, Json, Request
from cachewright.app.wire.openai_parts import OpenAIReader, role_of
from cachewright.app.wire.pieces import (
    MARKER_FIELDS,
    Piece,
    Prompt,
    as_result,
    call_piece,
    opaque_piece,
)
from cachewright.app.wire.shapes import (
    as_object,
    items_at,
    object_at,
    other_fields,
    refuse_null,
    text_at,
)

_MESSAGE = MARKER_FIELDS | {"role", "content", "name", "tool_calls", "function_call", "annotations"}


def read_prompt(request: Request, model: Model) -> Prompt:
    body = request.body
    reader = OpenAIReader(body, model)
    prompt = reader.prompt
    output = object_at(body, "response_format")
    prompt.options["output_format"] = output | object_at(output, "json_schema")
    prompt.options["verbosity"] = body.get("verbosity")
    prompt.add_tools(reader.tools(body, "tools") + reader.tools(body, "functions"))
    refuse_null(body, "messages")
    called: dict[str, str] = {}
    for item, path in items_at(body, "messages"):
        message = as_object(item, path)
        role, name = role_of(message, path), text_at(message, "name", path)
        pieces = reader.parts(message, "content", path)
        if role == "tool":
            pieces = as_result(pieces, path, "")
            name = called.get(text_at(message, "tool_call_id", path), name)
        elif calls := _calls(reader, message, path, called):
            pieces = [piece for piece in pieces if piece.text or piece.marker] + calls
        hidden = other_fields(message, _MESSAGE)
        if hidden and "content" not in message and not pieces:
            pieces = [opaque_piece(message, path)]
        prompt.add(role, reader.mark(pieces, message, path), hidden, name)
    if body.get("web_search_options") is not None:
        prompt.missing.append("the provider's own text for web search")
    return prompt


def _calls(
    reader: OpenAIReader, message: Json, path: BodyPath, called: dict[str, str]
) -> list[Piece]:
    found = items_at(message, "tool_calls", path)
    if message.get("function_call") is not None:
        found.append((message["function_call"], (*path, "function_call")))
    pieces = []
    for item, place in found:
        call = as_object(item, place)
        inner = object_at(call, "function", place) or object_at(call, "custom", place) or call
        call_id, name = text_at(call, "id", place), text_at(inner, "name", place)
        called[call_id] = name
        piece = call_piece(place, name, inner.get("arguments", inner.get("input")), call_id)
        piece.marker, piece.markable = reader.marker(call, place), reader.for_claude
        pieces.append(piece)
    return pieces
