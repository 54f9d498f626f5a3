"""Reads an Anthropic Messages body."""

from dataclasses import replace
from itertools import dropwhile, islice

from cachewright.app.catalog.model import Model
from cachewright.app.core.prefix import Content, Section
from cachewright.app.core.request import BodyPath, Json, Request, spell_path
from cachewright.app.wire.pieces import (
    MARKER_FIELDS,
    Declaration,
    Media,
    Piece,
    Prompt,
    as_result,
    cache_control_of,
    call_piece,
    media_piece,
    opaque_piece,
    thinking_piece,
    tool_piece,
    unmarked_json,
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

_MESSAGE = frozenset({"role", "content"})
_TEXT = MARKER_FIELDS | {"type", "text"}
_CALL = MARKER_FIELDS | {"type", "name", "input", "caller"}
_RESULT = MARKER_FIELDS | {"type", "content", "is_error"}
_SOURCED = MARKER_FIELDS | {"type", "source", "citations"}
_SEARCH_RESULT = MARKER_FIELDS | {"type", "content", "citations"}
_WEB_TOOLS = ("web_search", "web_fetch")


def read_prompt(request: Request, model: Model) -> Prompt:
    body = request.body
    prompt = Prompt(options=_options(body), automatic=cache_control_of(body, ()))
    if body.get("max_tokens") == 0 and (obstacle := _against_prewarming(request, prompt.options)):
        prompt.refused = f"Claude refuses max_tokens 0 {obstacle}."
    _add_tools(prompt, body)
    prompt.add("system", _blocks(prompt, body, "system", ()))
    refuse_null(body, "messages")
    messages = items_at(body, "messages")
    for index, (item, path) in enumerate(messages):
        message = as_object(item, path)
        refuse_null(message, "content", path)
        role = text_at(message, "role", path, required=True)
        if role not in ("user", "assistant", "system"):
            raise misshapen((*path, "role"), "user, assistant or system")
        pieces, hidden = _blocks(prompt, message, "content", path), other_fields(message, _MESSAGE)
        if hidden and not pieces:  # a system entry that only changes settings
            pieces = [Piece(Content.OPAQUE, path, markable=False)]
        if message.get("cache_control"):
            where = spell_path(path)
            prompt.refused = f"Claude refuses cache_control on {where}: put it on a content block."
        if message.get("clear_at") == "next_user_message":
            if any(
                as_object(*later).get("role") == "user" for later in islice(messages, index, None)
            ):
                continue  # still sent, but no longer shown or billed
            for piece in pieces:
                piece.markable = False
        if "compaction" in prompt.options:
            pieces = _from_compaction(prompt, pieces)
        prompt.add(role, pieces, hidden)
    if body.get("mcp_servers"):
        prompt.missing.append("the tools of MCP servers")
    return prompt


def _from_compaction(prompt: Prompt, pieces: list[Piece]) -> list[Piece]:
    """Claude ignores the conversation before a summary, whether or not it is still sent."""
    summary = prompt.options.pop("compaction")
    prompt.messages[:] = [each for each in prompt.messages if each.section is not Section.MESSAGES]
    return list(dropwhile(lambda piece: piece is not summary, pieces))


def _against_prewarming(request: Request, options: Json) -> str | None:
    obstacles = {
        "in a batch": request.batch,
        "with streaming": request.body.get("stream"),
        "with a thinking budget": options["thinking"].get("type") == "enabled",
        "with an output format": options["output_format"],
        "with a forced tool": options["tool_choice"] in ("any", "tool"),
    }
    return next((words for words, present in obstacles.items() if present), None)


def _options(body: Json) -> Json:
    choice, output = object_at(body, "tool_choice"), object_at(body, "output_config")
    mode = text_at(choice, "type", ("tool_choice",))
    return {
        "tool_choice": mode,
        "forced_tool": text_at(choice, "name", ("tool_choice",)),
        "parallel_tool_calls": not choice.get("disable_parallel_tool_use"),
        "thinking": object_at(body, "thinking"),
        "effort": output.get("effort"),
        "output_format": object_at(output, "format", ("output_config",))
        or object_at(body, "output_format"),
        "speed": body.get("speed"),
    }


def _add_tools(prompt: Prompt, body: Json) -> None:
    pieces = []
    for item, path in items_at(body, "tools"):
        tool = as_object(item, path)
        kind, marker = text_at(tool, "type", path), cache_control_of(tool, path)
        declaration = None
        if kind in ("", "custom"):
            declaration = Declaration(
                text_at(tool, "name", path, required=True),
                text_at(tool, "description", path),
                object_at(tool, "input_schema", path),
            )
        piece = tool_piece(tool, path, declaration)
        piece.marker = marker
        if tool.get("defer_loading"):
            if declaration:
                prompt.deferred[declaration.name] = piece
            if marker:  # kept only so that the cache model can refuse it
                pieces.append(Piece(Content.TOOL, path, marker=marker, markable=False))
        elif kind.startswith(_WEB_TOOLS) and not marker:  # these change the system text instead
            prompt.options["web_tools"] = prompt.options.get("web_tools", "") + piece.text
            prompt.missing.append(piece.uncountable)
        else:
            pieces.append(piece)
            if tool.get("allowed_callers", ["direct"]) != ["direct"]:
                prompt.missing.append("the provider's own text for programmatic tool calls")
    prompt.add_tools(pieces)


def _blocks(prompt: Prompt, owner: Json, key: str, path: BodyPath) -> list[Piece]:
    pieces = []
    for item, place in one_or_more_at(owner, key, path):
        if isinstance(item, str):
            if item or key != "system":
                pieces.append(Piece(Content.TEXT, place, item, markable=bool(item)))
            continue
        block = as_object(item, place)
        pieces += _block(prompt, block, place)
        if marker := cache_control_of(block, place):
            pieces[-1].marker = marker
    return pieces


def _block(prompt: Prompt, block: Json, path: BodyPath) -> list[Piece]:
    match block.get("type"):
        case "text":
            text = text_at(block, "text", path, required=True)
            hidden = other_fields(block, _TEXT)
            return [Piece(Content.TEXT, path, text, hidden, markable=bool(text))]
        case "tool_use":
            name, arguments = text_at(block, "name", path), block.get("input")
            return [call_piece(path, name, arguments, other_fields(block, _CALL))]
        case "tool_result":
            hidden = other_fields(block, _RESULT) + ("error" if block.get("is_error") else "")
            return as_result(_blocks(prompt, block, "content", path), path, hidden)
        case "thinking" | "redacted_thinking":
            return [thinking_piece(path, text_at(block, "thinking", path), unmarked_json(block))]
        case "tool_reference" if tool := prompt.deferred.get(text_at(block, "tool_name", path)):
            return [Piece(Content.OPAQUE, path, tool.text, source=tool.source)]
        case "tool_search_tool_result":
            found = items_at(object_at(block, "content", path), "tool_references", path)
            names = [text_at(as_object(item, at), "tool_name", at) for item, at in found]
            return [opaque_piece(block, path), *_loaded(prompt, names, path)]
        case "tool_addition":
            name = text_at(object_at(block, "tool", path), "name", (*path, "tool"))
            return [opaque_piece(block, path), *_loaded(prompt, [name], path)]
        case "compaction" if block.get("content") and path[0] == "messages":  # null: it failed
            summary = prompt.options["compaction"] = opaque_piece(block, path)
            return [summary]
        case "image" | "document" | "search_result":
            if object_at(block, "citations", path).get("enabled"):
                prompt.options["citations"] = True
            return _sourced(prompt, block, path)
    return [opaque_piece(block, path)]


def _loaded(prompt: Prompt, names: list[str], path: BodyPath) -> list[Piece]:
    """The definitions of deferred tools, which are billed from where they are named."""
    tools = [prompt.deferred[name] for name in names if name in prompt.deferred]
    return [Piece(Content.OPAQUE, path, t.text, source=t.source, continues=True) for t in tools]


def _sourced(prompt: Prompt, block: Json, path: BodyPath) -> list[Piece]:
    if block["type"] == "search_result":
        source, place, hidden = block, path, other_fields(block, _SEARCH_RESULT)
    else:
        source, place = object_at(block, "source", path), (*path, "source")
        hidden = other_fields(block, _SOURCED)
    match source.get("type"):
        case "text":
            return [Piece(Content.DOCUMENT, path, text_at(source, "data", place), hidden)]
        case "content" | "search_result":
            return _document(_blocks(prompt, source, "content", place), path, hidden)
        case "base64":
            media = Media(text_at(source, "data", place))
            return [media_piece(block["type"], path, media, hidden)]
    return [media_piece(block["type"], path, Media(""), hidden + json_text(source))]


def _document(parts: list[Piece], path: BodyPath, hidden: str) -> list[Piece]:
    """Its text is one piece, which any marker within it ends. Its images follow."""
    texts = [part for part in parts if part.content is Content.TEXT]
    marker = next((part.marker for part in reversed(texts) if part.marker), None)
    whole = Piece(Content.DOCUMENT, path, "\n".join(p.text for p in texts), hidden, marker=marker)
    return [whole, *(replace(p, continues=True) for p in parts if p.content is not Content.TEXT)]
