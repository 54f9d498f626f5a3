"""A Chat Completions body as blocks and settings."""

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
    text_of,
)
from cachewright.app.wire.spelling import field


def find_blocks(finder: Finder, body: Json) -> Settings:
    finder.tools(body.get("tools"))
    for message in entries(body.get("messages")):
        if isinstance(message, dict):
            _find_message(finder, message)
    choice = body.get("tool_choice")
    return settings_of(
        limit=field(body, "max_completion_tokens"),
        effort=body.get("reasoning_effort"),
        choice=field(choice, "function", "name") or choice,
        cache_key=body.get("prompt_cache_key"),
    )


def _find_message(finder: Finder, message: Json) -> None:
    role, content = ROLES.get(str(message.get("role"))), message.get("content")
    calls = [_call(finder, call) for call in entries(message.get("tool_calls"))]
    blocks = []
    if message.get("role") == "tool":
        blocks = [finder.result(content, message.get("tool_call_id"))]
        finder.alone(blocks[0], message)
    elif role and all(calls) and (role is Role.ASSISTANT or not calls):
        said = finder.parts(content, role, partial(_part, finder)) if content or not calls else []
        blocks = said + [call for call in calls if call]
        finder.message(blocks, message)
    if not blocks:
        finder.item(message, role or Role.USER)
    elif not blocks[-1].marker and (marker := finder.marker(message)):  # as gateways take it
        blocks[-1].marker = marker
        blocks[-1].flags.add("marker_outside")


def _call(finder: Finder, call: Json) -> Found | None:
    name, arguments = field(call, "function", "name"), field(call, "function", "arguments")
    if block := call_of(name, field(call, "id"), arguments, str):
        block.theirs["part"] = call
        block.marker = finder.marker(call) if finder.marks_any_block else None
    return block


def _part(finder: Finder, part: Json, role: Role) -> Found | None:
    match part.get("type"):
        case "text":
            return text_of(part, role)
        case "image_url":
            return finder.media(Kind.IMAGE, role, None, url=field(part, "image_url", "url"))
        case "file" if isinstance(file := part.get("file"), dict):
            return finder.file(file, role)
    return None
