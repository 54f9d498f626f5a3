"""Reads an OpenAI Responses body."""

from cachewright.app.catalog.model import Model
from cachewright.app.core.prefix import Content
from cachewright.app.core.request import BodyPath, Json, Request
from cachewright.app.wire.openai_parts import OpenAIReader, role_of
from cachewright.app.wire.pieces import (
    MARKER_FIELDS,
    Piece,
    Prompt,
    as_result,
    call_piece,
    opaque_piece,
    thinking_piece,
)
from cachewright.app.wire.shapes import (
    as_object,
    json_text,
    object_at,
    one_or_more_at,
    other_fields,
    refuse_null,
    text_at,
)

_BOOKKEEPING = MARKER_FIELDS | {"type", "id", "status"}
_MESSAGE = _BOOKKEEPING | {"role", "content"}
_CALL = _BOOKKEEPING | {"name", "arguments", "input"}
_RESULT = _BOOKKEEPING | {"output"}
_STORED = {
    "previous_response_id": "earlier turns that the provider holds (previous_response_id)",
    "conversation": "earlier turns that the provider holds (conversation)",
    "prompt": "a prompt that the provider holds",
}


def read_prompt(request: Request, model: Model) -> Prompt:
    body = request.body
    reader = OpenAIReader(body, model)
    prompt = reader.prompt
    text = object_at(body, "text")
    prompt.options["output_format"] = object_at(text, "format", ("text",))
    prompt.options["verbosity"] = text.get("verbosity")
    prompt.options["image_compression"] = object_at(body, "image").get("context_compression")
    prompt.add_tools(reader.tools(body, "tools"))
    if instructions := text_at(body, "instructions"):
        prompt.add("system", [Piece(Content.TEXT, ("instructions",), instructions, markable=False)])
    for key, why in _STORED.items():
        if body.get(key):
            held = Piece(Content.OPAQUE, (key,), "", json_text(body[key]), uncountable=why)
            held.markable = False
            prompt.add("assistant", [held])
    refuse_null(body, "input")
    called: dict[str, str] = {}
    for item, path in one_or_more_at(body, "input"):
        if isinstance(item, str):
            prompt.add("user", [Piece(Content.TEXT, path, item)])
        else:
            _add_item(reader, as_object(item, path), path, called)
    return prompt


def _add_item(reader: OpenAIReader, item: Json, path: BodyPath, called: dict[str, str]) -> None:
    role, hidden, name = "assistant", "", ""
    match kind := text_at(item, "type", path):
        case "" | "message":
            role, hidden = role_of(item, path), other_fields(item, _MESSAGE)
            pieces = reader.parts(item, "content", path)
        case "function_call" | "custom_tool_call":
            tool = called[text_at(item, "call_id", path)] = text_at(item, "name", path)
            arguments = item.get("arguments", item.get("input"))
            pieces = [call_piece(path, tool, arguments, other_fields(item, _CALL))]
        case "function_call_output" | "custom_tool_call_output" | "computer_call_output":
            role, name = "tool", called.get(text_at(item, "call_id", path), "")
            parts = reader.parts(item, "output", path)
            pieces = as_result(parts, path, other_fields(item, _RESULT))
        case "reasoning":
            pieces = [thinking_piece(path, "", json_text(item))]
        case "additional_tools":
            role, pieces = "system", reader.tools(item, "tools", path)
        case _:
            role = "tool" if kind.endswith("_output") else "assistant"
            pieces = [opaque_piece(item, path)]
            pieces[0].markable = False
    if role == "assistant" and not reader.for_claude:
        for piece in pieces:
            piece.markable = False
    reader.prompt.add(role, reader.mark(pieces, item, path), hidden, name)
