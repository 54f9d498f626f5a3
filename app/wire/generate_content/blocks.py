"""A Gemini generateContent body, or the body that creates a cache, as blocks and settings."""

from functools import partial
from itertools import groupby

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
from cachewright.app.wire.generate_content.body import OPENS_OBJECT
from cachewright.app.wire.spelling import field


def find_blocks(finder: Finder, body: Json) -> Settings:
    read = partial(_part, finder)
    finder.tools(body.get("tools"))
    system = field(body, "systemInstruction")
    if field(system, "parts") is None:
        finder.message(finder.parts(system or None, Role.SYSTEM, read))
    else:
        finder.message(finder.parts(system["parts"], Role.SYSTEM, read), system)
    for whole, group in groupby(entries(body.get("contents")), _is_content):
        run = list(group)
        if not whole:  # the SDKs take loose strings and parts as one user turn
            finder.message(finder.parts(run, Role.USER, read))
            continue
        for content in run:
            model = ROLES.get(str(content.get("role"))) is Role.ASSISTANT
            role = Role.ASSISTANT if model else Role.USER
            if blocks := finder.parts(content.get("parts"), role, read):
                finder.message(blocks, content)
            else:
                finder.item(content, role)
    thinking = field(body, "generationConfig", "thinkingConfig")
    budget = field(thinking, "thinkingBudget")
    return settings_of(
        limit=field(body, "generationConfig", "maxOutputTokens"),
        effort=field(thinking, "thinkingLevel"),
        thinking={"-1": "adaptive", "0": "off"}.get(str(budget), budget_of(budget)),
        choice=_tool_choice(field(body, "toolConfig", "functionCallingConfig")),
    )


def _is_content(item: object) -> bool:
    return isinstance(item, dict) and ("parts" in item or "role" in item)


def _tool_choice(config: Json | None) -> object:
    mode = str(field(config, "mode") or "").lower()
    names = entries(field(config, "allowedFunctionNames"))
    if mode == "any" and len(names) == 1:
        return names[0]
    return mode if mode in ("auto", "any", "none") else None


def _part(finder: Finder, part: Json, role: Role) -> Found | None:
    if part.get("thought"):
        return None
    if (call := field(part, "functionCall")) and role is Role.ASSISTANT:
        return call_of(field(call, "name"), field(call, "id"), field(call, "args"), dict)
    result = field(part, "functionResponse")
    if isinstance(response := field(result, "response"), dict) and role is Role.USER:
        output = string(response.get("output")) if len(response) == 1 else None
        plain = output if output and not OPENS_OBJECT.match(output) else response
        return finder.result(plain, result.get("id"), result.get("name"))
    if file := field(part, "inlineData") or field(part, "fileData"):
        mime = field(file, "mimeType")
        kind = Kind.IMAGE if str(mime).startswith("image/") else Kind.DOCUMENT
        return finder.media(kind, role, mime, field(file, "data"), field(file, "fileUri"))
    return text_of(part, role)
