"""A layout as an OpenAI Responses request."""

from cachewright.app.core.request import BodyPath, Json
from cachewright.app.layout.document import Kind, Role
from cachewright.app.layout.parts import Part
from cachewright.app.wire.arrange import Sections
from cachewright.app.wire.draft import (
    Draft,
    arguments_of,
    file_name,
    messages_of,
    object_of,
    url_of,
)
from cachewright.app.wire.tools import PLAIN_CHOICES, write_tools

_LEAST_OUTPUT = 16  # the API refuses a lower limit


def write_body(draft: Draft, sections: Sections) -> Json:
    def alone(part: Part) -> bool:
        return part.kind in (Kind.TOOL_CALL, Kind.TOOL_RESULT) or draft.flag(part, "item")

    tools = write_tools(draft, sections.tools, markable=False)
    runs = list(messages_of(sections.system + sections.turns, alone))
    instructions = None
    if runs and _is_instructions(draft, runs[0]):
        draft.placed["instructions",] = part = runs.pop(0)[0]
        instructions = part.text
    items = [_item(draft, run, ("input", index)) for index, run in enumerate(runs)]
    limit, choice = draft.settings.max_output, draft.settings.tool_choice if tools else None
    effort = draft.effort_for_thinking("none")
    named = choice and choice not in PLAIN_CHOICES
    return draft.finish(
        {
            "model": draft.route.model.id,
            "max_output_tokens": limit if limit is None else max(limit, _LEAST_OUTPUT),
            "reasoning": {"effort": effort} if effort else None,
            **draft.cache_options(),
            "tool_choice": {"type": "function", "name": choice} if named else choice,
            "tools": tools,
            "instructions": instructions,
            "input": items,
        }
    )


def _is_instructions(draft: Draft, run: list[Part]) -> bool:
    """Imported `instructions` stay so until they need a marker or a second part."""
    first = run[0]
    plain = len(run) == 1 and first.role is Role.SYSTEM and not first.marker
    return plain and draft.flag(first, "instructions")


def _item(draft: Draft, run: list[Part], path: BodyPath) -> Json:
    first = run[0]
    if draft.flag(first, "item"):
        return draft.whole_item(first, path)
    if first.kind is Kind.TOOL_CALL:
        draft.placed[path] = first
        draft.ignore_marker(first, "OpenAI takes no breakpoint on a tool call.")
        call = {"name": draft.tool_name(first), "arguments": arguments_of(first)}
        return draft.spell(
            first, "part", {"type": "function_call", "call_id": first.call_id, **call}
        )
    if first.kind is Kind.TOOL_RESULT:
        draft.placed[path] = first
        output = draft.bare(first, [draft.mark(first, {"type": "input_text", "text": first.text})])
        result = {"type": "function_call_output", "call_id": first.call_id, "output": output}
        return draft.spell(first, "part", result)
    content = draft.bare(
        first, draft.content(run, (*path, "content"), _content), (*path, "content")
    )
    role = "developer" if first.role is Role.SYSTEM and not draft.plain else str(first.role)
    message = {"role": role, "content": content}
    # llama-server takes an assistant's parts only in an item that names its type.
    typed = first.role is Role.ASSISTANT and draft.plain
    return draft.spell(first, "message", {"type": "message", **message} if typed else message)


def _content(draft: Draft, part: Part) -> Json:
    if part.role is Role.ASSISTANT:
        draft.ignore_marker(part, "Responses takes no breakpoint on the assistant’s text.")
        is_text = part.kind is Kind.TEXT
        return {"type": "output_text", "text": part.text} if is_text else object_of(part)
    content: Json
    match part.kind:
        case Kind.TEXT:
            content = {"type": "input_text", "text": part.text}
        case Kind.IMAGE:
            content = {"type": "input_image", "image_url": url_of(part), "detail": "auto"}
        case Kind.DOCUMENT if part.data is None:
            content = {"type": "input_file", "file_url": url_of(part)}
        case Kind.DOCUMENT:
            content = {"type": "input_file", "filename": file_name(part), "file_data": url_of(part)}
        case _:
            content = object_of(part)
    return draft.mark(part, content)
