"""An Anthropic Messages body as blocks and settings."""

from functools import partial

from cachewright.app.core.request import Json
from cachewright.app.layout.document import Kind, Role, Settings
from cachewright.app.wire.finder import (
    ROLES,
    Finder,
    Found,
    budget_of,
    call_of,
    entries,
    settings_of,
    string,
    text_of,
)
from cachewright.app.wire.spelling import field


def find_blocks(finder: Finder, body: Json) -> Settings:
    read = partial(_part, finder)
    finder.tools(body.get("tools"))
    finder.message(finder.parts(body.get("system") or None, Role.SYSTEM, read))
    for index, message in enumerate(entries(body.get("messages"))):
        role = ROLES.get(str(field(message, "role")))
        blocks = finder.parts(field(message, "content"), role, read) if role else []
        if not blocks or (role is Role.SYSTEM and index == 0):
            finder.item(message, Role.ASSISTANT if role is Role.ASSISTANT else Role.USER)
            continue
        for block in blocks if role is Role.SYSTEM else ():
            block.flags.add("system_turn")
        finder.message(blocks, message)
    thinking, choice = field(body, "thinking", "type"), field(body, "tool_choice", "type")
    budget = field(body, "thinking", "budget_tokens") if thinking == "enabled" else None
    return settings_of(
        limit=body.get("max_tokens"),
        effort=field(body, "output_config", "effort"),
        thinking={"adaptive": "adaptive", "disabled": "off"}.get(str(thinking), budget_of(budget)),
        choice=field(body, "tool_choice", "name") if choice == "tool" else choice,
    )


def _part(finder: Finder, part: Json, role: Role) -> Found | None:
    match part.get("type"):
        case "text":
            return text_of(part, role)
        case "tool_use" if role is Role.ASSISTANT:
            return call_of(part.get("name"), part.get("id"), part.get("input"), dict)
        case "tool_result" if role is Role.USER:
            return finder.result(part.get("content"), part.get("tool_use_id"))
        case "image" | "document" if isinstance(source := part.get("source"), dict):
            kind, data = Kind(part["type"]), source.get("data")
            block = None
            if source.get("type") in ("base64", "url"):
                block = finder.media(kind, role, source.get("media_type"), data, source.get("url"))
            elif (kind, role, source.get("type")) == (Kind.DOCUMENT, Role.USER, "text"):
                block = Found(kind, role, data) if isinstance(data, str) else None
            if block:
                block.title = string(part.get("title"))
            return block
    return None
