"""A layout as a Chat Completions request."""

from cachewright.app.core.request import BodyPath, Json
from cachewright.app.layout.document import Kind
from cachewright.app.layout.parts import Part
from cachewright.app.wire.arrange import Sections
from cachewright.app.wire.draft import (
    ANTHROPIC_MARKER,
    Draft,
    arguments_of,
    file_name,
    messages_of,
    object_of,
    url_of,
)
from cachewright.app.wire.tools import PLAIN_CHOICES, write_tools


def write_body(draft: Draft, sections: Sections) -> Json:
    def alone(part: Part) -> bool:
        return part.kind is Kind.TOOL_RESULT or draft.flag(part, "item")

    tools = write_tools(draft, sections.tools, markable=draft.marker_key == ANTHROPIC_MARKER)
    runs = messages_of(sections.system + sections.turns, alone)
    messages = [_message(draft, run, ("messages", index)) for index, run in enumerate(runs)]
    choice = draft.settings.tool_choice if tools else None
    named = choice and choice not in PLAIN_CHOICES
    openai = draft.route.model.provider == "openai" and not draft.plain
    return draft.finish(
        {
            "model": draft.route.model.id,
            "max_completion_tokens" if openai else "max_tokens": draft.settings.max_output,
            "reasoning_effort": draft.effort_for_thinking("none"),
            **draft.cache_options(),
            "tool_choice": {"type": "function", "function": {"name": choice}} if named else choice,
            "tools": tools,
            "messages": messages,
        }
    )


def _message(draft: Draft, run: list[Part], path: BodyPath) -> Json:
    if draft.flag(run[0], "item"):
        return draft.whole_item(run[0], path)
    if (last := run[-1]).marker and draft.flag(last, "marker_outside"):
        run = [*run[:-1], last._replace(marker=None)]
    else:
        last = last._replace(marker=None)
    first = run[0]
    if first.kind is Kind.TOOL_RESULT:
        draft.placed[path] = first
        result = draft.bare(first, [draft.mark(first, {"type": "text", "text": first.text})])
        tool = {"role": "tool", "tool_call_id": first.call_id, "content": result}
        return draft.spell(first, "part", draft.mark(last, tool))
    message: Json = {"role": str(first.role)}
    calls = [part for part in run if part.kind is Kind.TOOL_CALL]
    if said := [part for part in run if part.kind is not Kind.TOOL_CALL]:
        content = draft.content(said, (*path, "content"), _content)
        message["content"] = draft.bare(said[0], content, (*path, "content"))
    if calls:
        message["tool_calls"] = draft.content(calls, (*path, "tool_calls"), _call)
    return draft.spell(first, "message", draft.mark(last, message))


def _call(draft: Draft, part: Part) -> Json:
    function = {"name": draft.tool_name(part), "arguments": arguments_of(part)}
    call = {"id": part.call_id, "type": "function", "function": function}
    if draft.marker_key == ANTHROPIC_MARKER:
        return draft.mark(part, call)
    draft.ignore_marker(part, "OpenAI takes no breakpoint on a tool call.")
    return call


def _content(draft: Draft, part: Part) -> Json:
    content: Json
    match part.kind:
        case Kind.TEXT:
            content = {"type": "text", "text": part.text}
        case Kind.IMAGE:
            content = {"type": "image_url", "image_url": {"url": url_of(part)}}
        case Kind.DOCUMENT:
            file = {"filename": file_name(part), "file_data": url_of(part)}
            content = {"type": "file", "file": file}
        case _:
            content = object_of(part)
    return draft.mark(part, content)
