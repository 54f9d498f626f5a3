"""An OpenAI Responses body as blocks and settings."""

from functools import partial

from cachewright.app.core.request import Json
from cachewright.app.layout.document import Kind, Role, Settings
from cachewright.app.wire.finder import (
    ROLES,
    Finder,
    Found,
    call_of,
    entries,
    settings_of,
    string,
    text_of,
)
from cachewright.app.wire.spelling import field


def find_blocks(finder: Finder, body: Json) -> Settings:
    finder.tools(body.get("tools"))
    if instructions := string(body.get("instructions")):
        finder.message([Found(Kind.TEXT, Role.SYSTEM, instructions, flags={"instructions"})])
    for item in entries(body.get("input")):
        if isinstance(item, dict):
            _find_item(finder, item)
        else:
            finder.message(finder.parts(item, Role.USER, text_of))
    choice = body.get("tool_choice")
    return settings_of(
        limit=body.get("max_output_tokens"),
        effort=field(body, "reasoning", "effort"),
        choice=field(choice, "name") if field(choice, "type") == "function" else choice,
        cache_key=body.get("prompt_cache_key"),
    )


def _find_item(finder: Finder, item: Json) -> None:
    kind, role = str(item.get("type") or "message"), ROLES.get(str(item.get("role")))
    blocks = finder.parts(item.get("content"), role, partial(_part, finder)) if role else []
    call = call_of(item.get("name"), item.get("call_id"), item.get("arguments"), str)
    if kind == "message" and blocks:
        finder.message(blocks, item)
    elif kind == "function_call" and call:
        finder.alone(call, item)
    elif kind == "function_call_output":
        finder.alone(finder.result(item.get("output"), item.get("call_id")), item)
    else:
        finder.item(item, role or (Role.USER if kind.endswith("_output") else Role.ASSISTANT))


def _part(finder: Finder, part: Json, role: Role) -> Found | None:
    match part.get("type"):
        case "input_text" | "output_text" | "text":
            return text_of(part, role)
        case "input_image":
            return finder.media(Kind.IMAGE, role, None, url=part.get("image_url"))
        case "input_file":
            return finder.file(part, role)
    return None
