"""A layout as an Anthropic Messages request."""

from cachewright.app.core.request import Json
from cachewright.app.layout.document import Kind, Role
from cachewright.app.layout.parts import Part
from cachewright.app.wire.arrange import Sections, as_user_text
from cachewright.app.wire.draft import (
    Draft,
    encoded,
    media_type,
    messages_of,
    object_of,
    present,
)
from cachewright.app.wire.tools import write_tools

_DEFAULT_MAX_TOKENS = 1024  # the API requires a limit
_CHOICES = {"auto": "auto", "none": "none", "required": "any"}


def write_body(draft: Draft, sections: Sections) -> Json:
    tools = write_tools(draft, sections.tools, markable=True)
    system = None
    if sections.system:
        content = draft.content(sections.system, ("system",), _content)
        system = draft.bare(sections.system[0], content, ("system",))
    messages: list[Json] = []
    for run in messages_of(_turns(draft, sections.turns), lambda part: draft.flag(part, "item")):
        path = ("messages", len(messages))
        if draft.flag(run[0], "item"):
            messages.append(draft.whole_item(run[0], path))
            continue
        content = draft.content(run, (*path, "content"), _content)
        bare = draft.bare(run[0], content, (*path, "content"))
        messages.append(draft.spell(run[0], "message", {"role": str(run[0].role), "content": bare}))
    limit, thinking, effort = draft.settings.max_output, _thinking(draft), draft.effort()
    if limit is None:
        limit = _DEFAULT_MAX_TOKENS + (thinking or {}).get("budget_tokens", 0)
    return draft.finish(
        {
            "model": draft.route.model.id,
            "max_tokens": limit,
            "thinking": thinking,
            "output_config": {"effort": effort} if effort else None,
            **draft.cache_options(),
            "tool_choice": _tool_choice(draft, thinking) if tools else None,
            "tools": tools,
            "system": system,
            "messages": messages,
        }
    )


def _turns(draft: Draft, parts: list[Part]) -> list[Part]:
    turns = list(parts)
    for index, part in enumerate(parts):
        if part.role is Role.SYSTEM and not _may_be_system(draft, parts, index):
            reason = f"{draft.route.model.name} takes no system message at that point"
            turns[index] = as_user_text(draft, part, reason)
    return turns


def _may_be_system(draft: Draft, parts: list[Part], index: int) -> bool:
    """It must follow a user turn, and be last or precede an assistant turn."""
    before = next(p.role for p in reversed(parts[:index]) if p.role is not Role.SYSTEM)
    after = next((p.role for p in parts[index:] if p.role is not Role.SYSTEM), None)
    taken = (draft.can.system_turns and not draft.plain) or draft.flag(parts[index], "system_turn")
    return taken and before is Role.USER and after is not Role.USER


def _content(draft: Draft, part: Part) -> Json:
    content: Json
    match part.kind:
        case Kind.TEXT:
            content = {"type": "text", "text": part.text}
        case Kind.TOOL_CALL:
            call = {"id": part.call_id, "name": draft.tool_name(part), "input": object_of(part)}
            content = {"type": "tool_use", **call}
        case Kind.TOOL_RESULT:
            inside, text = draft.flag(part, "marker_inside"), {"type": "text", "text": part.text}
            result = draft.bare(part, [draft.mark(part, text) if inside else text])
            content = {"type": "tool_result", "tool_use_id": part.call_id, "content": result}
            if inside:
                return content
        case Kind.IMAGE | Kind.DOCUMENT:
            content = {"type": str(part.kind), "source": _source(part)}
        case _:
            content = object_of(part)
    return draft.mark(part, content)


def _source(part: Part) -> Json:
    if part.data is not None:
        return {"type": "base64", "media_type": media_type(part), "data": encoded(part.data)}
    if part.block.url:
        return {"type": "url", "url": part.block.url}
    return {"type": "text", "media_type": "text/plain", "data": part.text}


def _thinking(draft: Draft) -> Json | None:
    setting, budget, name = draft.settings.thinking, draft.budget(), draft.route.model.name
    if not setting:
        return None
    if setting == "off" or budget == 0:
        return {"type": "disabled"} if draft.may_stop_thinking(draft.can.thinking_off) else None
    if budget is None or not draft.can.thinking_budget:
        if not draft.can.adaptive_thinking:
            draft.drop(f"Adaptive thinking is left out: {name} takes only a budget.")
            return None
        if budget:
            draft.drop(f"Thinking is adaptive: {name} takes no budget.")
        return {"type": "adaptive"}
    limit = draft.settings.max_output
    if budget < 1024 or (limit is not None and limit <= budget):
        draft.drop("Thinking is left out: its budget must be from 1,024 to below the output limit.")
        return None
    return {"type": "enabled", "budget_tokens": budget}


def _tool_choice(draft: Draft, thinking: Json | None) -> Json | None:
    if not (choice := draft.settings.tool_choice):
        return None
    budgeted = thinking is not None and thinking["type"] == "enabled"
    if choice not in ("auto", "none") and (budgeted or not draft.can.forced_tools):
        when = " while thinking" if budgeted else ""
        draft.drop(
            f"The forced tool choice is left out: {draft.route.model.name} refuses it{when}."
        )
        return None
    return present(type=_CHOICES.get(choice, "tool"), name=None if choice in _CHOICES else choice)
