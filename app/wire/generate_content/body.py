"""A layout as a Gemini generateContent request, with its cache object in explicit mode."""

import re
from contextlib import suppress

from cachewright.app.core.errors import UserError
from cachewright.app.core.prefix import Lifetime
from cachewright.app.core.request import BodyPath, Json
from cachewright.app.layout.document import Kind, Role
from cachewright.app.layout.parts import Part
from cachewright.app.layout.variables import Changes
from cachewright.app.wire.arrange import Sections, as_user_text
from cachewright.app.wire.draft import (
    Draft,
    encoded,
    media_type,
    messages_of,
    object_of,
    present,
)
from cachewright.app.wire.tools import DECLARATIONS, definitions

CACHE_NAME = "cachedContents/NAME"  # stands in for the name that creating the cache returns
COUNT_WRAPPER = "generateContentRequest"
_DEFAULT_SECONDS = {Lifetime.SHORT: 300, Lifetime.LONG: 3600}
_MODES = {"auto": "AUTO", "none": "NONE"}
OPENS_OBJECT = re.compile(r'\s*\{\s*["}]')
# Google's documented value for a call that its model did not make.
_NO_SIGNATURE = "skip_thought_signature_validator"


def write_body(draft: Draft, sections: Sections) -> Json:
    end = _cache_end(draft, sections)
    if end is None:
        prompt = _prompt(draft, sections, ())
    else:
        inside, rest = _split(draft, sections, end)
        _write_cache(draft, inside, end)
        prompt = {"cachedContent": CACHE_NAME, "contents": _contents(draft, rest, ())}
    config = present(maxOutputTokens=draft.settings.max_output, thinkingConfig=_thinking(draft))
    # An empty config is sent, as Google's SDKs send it.
    options = {
        "generationConfig": config,
        "cacheControl": draft.gemini_cache_control("OFF"),
    }
    body = draft.finish(options | prompt)
    if draft.imported(draft.settings.native).get("count_request"):
        draft.move((), (COUNT_WRAPPER,))
        return {COUNT_WRAPPER: body}
    return body


def _cache_end(draft: Draft, sections: Sections) -> Part | None:
    """A request names one object: the longest that a later call could use again."""
    parts = [*sections.tools, *sections.system, *sections.turns]
    marked = [index for index, part in enumerate(parts) if part.marker]
    if sections.turns and parts[-1].marker:
        draft.ignore_marker(parts[marked.pop()], "A Gemini cache cannot hold the whole request.")
    if not marked:
        return None
    chosen = marked[0]
    for index in range(marked[-1] + 1 if len(marked) > 1 else 0):
        block = parts[index].block
        if parts[index].owner != block.id or draft.layout.rate_of(block).changes is Changes.REQUEST:
            break
        if parts[index].marker:
            chosen = index
    for index in set(marked) - {chosen}:
        reason = f"A Gemini request uses one cache, which ends after “{parts[chosen].block.name}”."
        draft.ignore_marker(parts[index], reason)
    return parts[chosen]


def _split(draft: Draft, sections: Sections, end: Part) -> tuple[Sections, list[Part]]:
    """Beside a cache's name a request may have no tools or system text."""
    parts = sections.system + sections.turns
    cut = next((index + 1 for index, part in enumerate(parts) if part is end), 0)
    system = len(sections.system)
    reason = "with a Gemini cache, system text must be inside the cache"
    late = [as_user_text(draft, part, reason) for part in parts[cut:system]]
    inside = Sections(sections.tools, parts[: min(cut, system)], parts[system:cut])
    return inside, late + parts[max(cut, system) :]


def _write_cache(draft: Draft, inside: Sections, end: Part) -> None:
    model, lifetime = draft.route.model, end.marker or Lifetime.SHORT
    usual = model.long_seconds if lifetime is Lifetime.LONG else model.short_seconds
    seconds = draft.route.target.cache_seconds or usual or _DEFAULT_SECONDS[lifetime]
    prompt = _prompt(draft, inside, ("cache_object",))
    head = {"model": f"models/{model.id.removeprefix('models/')}", "ttl": f"{seconds}s"}
    cache = head | prompt | {"contents": prompt["contents"] or None}
    draft.cache_object = draft.finish(cache, "cache", ("cache_object",))


def _prompt(draft: Draft, sections: Sections, root: BodyPath) -> Json:
    tools, system = _tools(draft, sections.tools, root), None
    if sections.system:
        parts = draft.content(sections.system, (*root, "systemInstruction", "parts"), _part)
        system = draft.spell(sections.system[0], "message", {"parts": parts})
    return {
        "toolConfig": _tool_config(draft) if tools else None,
        "tools": tools or None,
        "systemInstruction": system,
        "contents": _contents(draft, sections.turns, root),
    }


def _tools(draft: Draft, parts: list[Part], root: BodyPath) -> list[Json]:
    tools: list[Json] = []
    gathered: list[Json] | None = None
    for part in parts:
        for tool in definitions(draft, part):
            if "name" not in tool or draft.flag(part, "verbatim"):
                draft.placed[(*root, "tools", len(tools))] = part
                tools.append(tool)
                gathered = None
                continue
            if gathered is None:
                tools.append({DECLARATIONS: (gathered := [])})
            draft.placed[(*root, "tools", len(tools) - 1, DECLARATIONS, len(gathered))] = part
            gathered.append(tool)
    return tools


def _contents(draft: Draft, parts: list[Part], root: BodyPath) -> list[Json]:
    reason = "generateContent takes system text only at the start"
    turns = (as_user_text(draft, p, reason) if p.role is Role.SYSTEM else p for p in parts)
    contents: list[Json] = []
    for run in messages_of(turns, lambda part: draft.flag(part, "item")):
        path = (*root, "contents", len(contents))
        if draft.flag(run[0], "item"):
            contents.append(draft.whole_item(run[0]._replace(marker=None), path))
            continue
        role = "model" if run[0].role is Role.ASSISTANT else "user"
        content = {"role": role, "parts": draft.content(run, (*path, "parts"), _part)}
        contents.append(draft.spell(run[0], "message", content))
    return contents


def _part(draft: Draft, part: Part) -> Json:
    match part.kind:
        case Kind.TEXT:
            return {"text": part.text}
        case Kind.TOOL_CALL:
            signature = _NO_SIGNATURE if draft.can.signed_calls else None
            call = _function(draft, part) | {"args": object_of(part)}
            return present(functionCall=call, thoughtSignature=signature)
        case Kind.TOOL_RESULT:
            return {"functionResponse": _function(draft, part) | {"response": _response(part)}}
        case Kind.IMAGE | Kind.DOCUMENT if part.data is not None:
            return {"inlineData": {"mimeType": media_type(part), "data": encoded(part.data)}}
        case Kind.IMAGE | Kind.DOCUMENT:
            return {"fileData": {"mimeType": media_type(part), "fileUri": part.block.url}}
    return object_of(part)


def _function(draft: Draft, part: Part) -> Json:
    return present(id=part.block.call_id and part.call_id, name=draft.tool_name(part))


def _response(part: Part) -> Json:
    """A result must be an object; other text goes under the key that Google suggests."""
    if OPENS_OBJECT.match(part.block.text):
        with suppress(UserError):
            return object_of(part)
    return {"output": part.text}


def _tool_config(draft: Draft) -> Json | None:
    if not (choice := draft.settings.tool_choice):
        return None
    names = None if choice in (*_MODES, "required") else [choice]
    config = present(mode=_MODES.get(choice, "ANY"), allowedFunctionNames=names)
    return {"functionCallingConfig": config}


def _thinking(draft: Draft) -> Json | None:
    setting, budget = draft.settings.thinking, draft.budget()
    if effort := draft.effort():
        if setting and setting != "adaptive":
            draft.drop("The thinking setting is left out: Gemini takes it or an effort, not both.")
        return {"thinkingLevel": effort.upper()}
    if not setting or (setting == "off" and not draft.may_stop_thinking(draft.can.thinking_off)):
        return None
    return {"thinkingBudget": {"adaptive": -1, "off": 0}.get(setting, budget)}
