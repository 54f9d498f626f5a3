"""A Gemini Interactions body as blocks and settings."""

from functools import partial
from itertools import groupby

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
from cachewright.app.wire.interactions.body import STEP_TYPES
from cachewright.app.wire.spelling import field

_STEP_ROLES = {step: role for role, step in STEP_TYPES.items()}
_MEDIA = ("image", "document", "audio", "video")


def find_blocks(finder: Finder, body: Json) -> Settings:
    finder.tools(body.get("tools"))
    if system := string(body.get("system_instruction")):
        finder.message([Found(Kind.TEXT, Role.SYSTEM, system)])
    for loose, group in groupby(entries(body.get("input")), _is_content):
        run = list(group)
        if loose:  # content outside any step is one user turn
            finder.message(finder.parts(run, Role.USER, partial(_part, finder)))
            continue
        for step in run:
            _find_step(finder, step)
    config = body.get("generation_config")
    choice = field(config, "tool_choice")
    names = entries(field(choice, "allowed_tools", "tools"))
    forced = len(names) == 1 and field(choice, "allowed_tools", "mode") == "any"
    return settings_of(
        limit=field(config, "max_output_tokens"),
        effort=field(config, "thinking_level"),
        choice=names[0] if forced else choice if choice in ("auto", "any", "none") else None,
    )


def _is_content(item: object) -> bool:
    return not isinstance(item, dict) or item.get("type") in ("text", *_MEDIA)


def _find_step(finder: Finder, step: Json) -> None:
    kind = str(step.get("type"))
    role = _STEP_ROLES.get(kind) or ROLES.get(str(step.get("role")))
    call = call_of(step.get("name"), step.get("id"), step.get("arguments"), dict)
    if role and (blocks := finder.parts(step.get("content"), role, partial(_part, finder))):
        for block in blocks if role is Role.SYSTEM else ():
            block.flags.add("system_turn")
        finder.message(blocks, step)
    elif kind == "function_call" and call:
        finder.alone(call, step)
    elif kind == "function_result":
        finder.alone(finder.result(step.get("result"), step.get("call_id"), step.get("name")), step)
    else:
        finder.item(step, role or (Role.USER if kind.endswith("_result") else Role.ASSISTANT))


def _part(finder: Finder, part: Json, role: Role) -> Found | None:
    if part.get("type") in _MEDIA:
        kind = Kind.IMAGE if part["type"] == "image" else Kind.DOCUMENT
        return finder.media(kind, role, part.get("mime_type"), part.get("data"), part.get("uri"))
    return text_of(part, role) if part.get("type") == "text" else None
