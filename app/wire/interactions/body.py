"""A layout as a Gemini Interactions request."""

from itertools import pairwise, takewhile

from cachewright.app.core.request import BodyPath, Json
from cachewright.app.layout.document import Kind, Role
from cachewright.app.layout.parts import Part
from cachewright.app.wire.arrange import Sections
from cachewright.app.wire.draft import (
    Draft,
    encoded,
    media_type,
    messages_of,
    object_of,
    present,
)
from cachewright.app.wire.tools import PLAIN_CHOICES, write_tools

STEP_TYPES = {Role.SYSTEM: "system_input", Role.USER: "user_input", Role.ASSISTANT: "model_output"}


def write_body(draft: Draft, sections: Sections) -> Json:
    def alone(part: Part) -> bool:
        return part.kind in (Kind.TOOL_CALL, Kind.TOOL_RESULT) or draft.flag(part, "item")

    def is_instruction(part: Part) -> bool:
        return part.kind is Kind.TEXT and not draft.flag(part, "system_turn")

    tools = write_tools(draft, sections.tools, markable=False)
    system = list(takewhile(is_instruction, sections.system))
    runs = messages_of(sections.system[len(system) :] + sections.turns, alone)
    config = present(
        max_output_tokens=draft.settings.max_output,
        thinking_level=draft.effort_for_thinking("minimal"),
        tool_choice=_tool_choice(draft.settings.tool_choice) if tools else None,
    )
    return draft.finish(
        {
            "model": draft.route.model.id,
            "generation_config": config or None,
            "cache_control": draft.gemini_cache_control("off"),
            "tools": tools,
            "system_instruction": _instruction(draft, system) if system else None,
            "input": [_step(draft, run, ("input", index)) for index, run in enumerate(runs)],
        }
    )


def _instruction(draft: Draft, parts: list[Part]) -> str:
    """One string. Blocks are parted by a blank line, unless they bring their own white space."""
    pieces = [parts[0]]
    for before, part in pairwise(parts):
        spaced = before.block.text[-1:].isspace() or part.block.text[:1].isspace()
        pieces.append(part if spaced else part._replace(text=f"\n\n{part.text}"))
    draft.placed["system_instruction",] = parts[0]
    if len(pieces) > 1:
        draft.joined["system_instruction",] = tuple(pieces)
    return "".join(piece.text for piece in pieces)


def _step(draft: Draft, run: list[Part], path: BodyPath) -> Json:
    first = run[0]
    if draft.flag(first, "item"):
        return draft.whole_item(first, path)
    if first.kind not in (Kind.TOOL_CALL, Kind.TOOL_RESULT):
        content = draft.content(run, (*path, "content"), _content)
        return draft.spell(first, "message", {"type": STEP_TYPES[first.role], "content": content})
    draft.placed[path] = first
    step: Json = {"name": draft.tool_name(first)}
    if first.kind is Kind.TOOL_CALL:
        step = {"type": "function_call", "id": first.call_id, **step, "arguments": object_of(first)}
    else:
        result = draft.bare(first, [{"type": "text", "text": first.text}])
        step = {"type": "function_result", "call_id": first.call_id, **step, "result": result}
    return draft.spell(first, "part", step)


def _content(draft: Draft, part: Part) -> Json:
    if part.kind is Kind.TEXT:
        return {"type": "text", "text": part.text}
    if part.kind is Kind.OTHER:
        return object_of(part)
    mime = media_type(part)
    kind = family if (family := mime.partition("/")[0]) in ("audio", "video") else str(part.kind)
    source = {"uri": part.block.url} if part.data is None else {"data": encoded(part.data)}
    return {"type": kind, "mime_type": mime, **source}


def _tool_choice(choice: str | None) -> str | Json | None:
    if choice and choice not in PLAIN_CHOICES:
        return {"allowed_tools": {"mode": "any", "tools": [choice]}}
    return "any" if choice == "required" else choice
