"""A layout's parts made fit for one route: roles it allows, calls paired, markers it can carry."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import takewhile
from typing import NamedTuple

from cachewright.app.catalog.model import Mechanism
from cachewright.app.catalog.routing import API_NAMES
from cachewright.app.core.files import decode
from cachewright.app.core.prefix import Lifetime
from cachewright.app.core.request import Api
from cachewright.app.core.target import CacheMode
from cachewright.app.layout.document import IMAGE_TYPES, PDF, Kind, Layout, Native, Role
from cachewright.app.layout.parts import Part, conversation_of
from cachewright.app.wire.draft import OPENAI_MARKER, Draft, media_type, native_fields
from cachewright.app.wire.spelling import added_fields

GEMINI_APIS = (Api.GENERATE_CONTENT, Api.INTERACTIONS)
_GOOGLE_FILES = "//generativelanguage.googleapis.com/"
_ANSWERS = (Kind.TOOL_RESULT, Kind.OTHER)
# Bookkeeping, which no other API would miss.
_UNREMARKABLE = {"type", "role", "id", "status", "mode", "ttl", "stream", "include_usage"}
_decoded = lru_cache(16)(decode)  # a layout is rendered on every edit


class Sections(NamedTuple):
    tools: list[Part]
    system: list[Part]  # what precedes the first message
    turns: list[Part]


def arrange(draft: Draft, parts: list[Part]) -> Sections:
    _note_foreign_fields(draft, draft.settings.native, "settings")
    kept = _pair_calls(draft, _sendable(draft, parts))
    _open_conversation(draft.layout, kept)
    if reason := _why_no_markers(draft):
        for index, part in enumerate(kept):
            if part.marker:
                draft.ignore_marker(part, reason)
                kept[index] = part._replace(marker=None)
    elif draft.marker_key == OPENAI_MARKER:
        _follow_conversation(draft, kept)
    tools = list(takewhile(lambda part: part.kind is Kind.TOOLS, kept))
    system = list(takewhile(lambda part: part.role is Role.SYSTEM, kept[len(tools) :]))
    return Sections(tools, system, kept[len(tools) + len(system) :])


def as_user_text(draft: Draft, part: Part, reason: str) -> Part:
    draft.drop(f"“{part.block.name}” is sent as user text: {reason}.")
    return part._replace(role=Role.USER)


def _open_conversation(layout: Layout, parts: list[Part]) -> None:
    """Its first turn starts a message, so that history is always a run of whole messages."""
    if conversation := conversation_of(layout):
        own = {block.id for block in layout.blocks[layout.index(conversation.id) :]}
        first = next((index for index, part in enumerate(parts) if part.owner in own), None)
        if first is not None:
            parts[first] = parts[first]._replace(starts_message=True)


def _follow_conversation(draft: Draft, parts: list[Part]) -> None:
    """Makes a breakpoint that moves on with each turn useful on OpenAI."""
    if not (conversation := conversation_of(draft.layout)):
        return
    history = [index for index, part in enumerate(parts) if part.owner == conversation.id]
    if history and draft.route.api is Api.RESPONSES and (last := parts[history[-1]]).marker:
        # The assistant's text takes no marker there, so it goes on what the user last sent.
        sent = [index for index in history if parts[index].role is not Role.ASSISTANT]
        if sent:
            parts[history[-1]] = last._replace(marker=None)
            parts[sent[-1]] = parts[sent[-1]]._replace(marker=last.marker)
    if draft.route.mode is CacheMode.EXPLICIT:
        # Only a request's own markers are looked up, so the last turn's must be there again.
        moving = {(p.block.id, p.role, p.turn - 1): p.marker for p in parts if p.marker}
        for index in history:
            part = parts[index]
            if marker := moving.get((part.block.id, part.role, part.turn)):
                parts[index] = part._replace(marker=marker)


def _why_no_markers(draft: Draft) -> str | None:
    route = draft.route
    if route.mode is CacheMode.OFF:
        return "Caching is off for this target."
    if draft.marker_key:
        return None
    if route.mechanism is Mechanism.GEMINI_EXPLICIT and route.api is Api.GENERATE_CONTENT:
        return None
    if route.mechanism is Mechanism.GEMINI_IMPLICIT:
        return "Gemini’s implicit cache takes no breakpoints."
    return f"{route.model.name} takes no breakpoints here: it places its own cache entries."


def _sendable(draft: Draft, parts: list[Part]) -> list[Part]:
    kept: list[Part] = []
    for part in parts:
        if fitted := _fitted(draft, part):
            kept.append(fitted)
            if part.block.native:
                _note_foreign_fields(draft, part.block.native, "messages")
        elif part.marker and kept and kept[-1].marker is not Lifetime.LONG:
            kept[-1] = kept[-1]._replace(marker=part.marker)  # the same prefix ends there
        elif not kept:
            draft.ignore_marker(part, "Nothing is sent before it.")
    return kept


def _fitted(draft: Draft, part: Part) -> Part | None:
    block, api = part.block, draft.route.api
    match part.kind:
        case Kind.TOOL_CALL:
            return part._replace(role=Role.ASSISTANT)
        case Kind.TOOL_RESULT:
            return part._replace(role=Role.USER)
        case Kind.OTHER if block.native and block.native.api is not api:
            draft.drop(f"“{block.name}” is left out: only {API_NAMES[block.native.api]} takes it.")
            return None
        case Kind.IMAGE | Kind.DOCUMENT if part.data is not None or block.url:
            return _fitted_media(draft, part)
        case Kind.IMAGE:
            draft.drop(f"“{block.name}” is left out: it has no image yet.")
            return None
    # Providers refuse empty text. With a marker it stays, so that the refusal is predicted.
    if not part.text and not block.text and not part.marker and not draft.flag(part, "empty"):
        return None
    if part.kind is Kind.DOCUMENT:
        wrapped = api is Api.MESSAGES and part.role is Role.USER and not draft.plain
        return part if wrapped else part._replace(kind=Kind.TEXT)
    return part


def refusal_of_media(api: Api, kind: Kind, mime: str, url: str | None) -> str | None:
    """What this API does not take, if the file is such."""
    if api in GEMINI_APIS:
        return None
    if url and (not url.startswith("http") or _GOOGLE_FILES in url):
        return "a file kept by another provider"
    if kind is Kind.IMAGE:
        taken = mime in IMAGE_TYPES
    elif url and api is Api.CHAT:
        return "a link to a document"
    else:
        taken = mime == PDF or (api is Api.RESPONSES and not mime.startswith(("audio/", "video/")))
    return None if taken else f"{mime} files"


def takes_files_from(api: Api, role: Role) -> bool:
    return role is Role.USER or (role is Role.ASSISTANT and api in GEMINI_APIS)


def _fitted_media(draft: Draft, part: Part) -> Part | None:
    api, mime, name = draft.route.api, media_type(part), part.block.name
    if what := refusal_of_media(api, part.kind, mime, None if part.data else part.block.url):
        if part.data and mime.startswith("text/"):
            return part._replace(kind=Kind.TEXT, text=_decoded(part.data, name), data=None)
        draft.drop(f"“{name}” is left out: {draft.api_name} does not take {what}.")
        return None
    if takes_files_from(api, part.role):
        return part
    draft.drop(f"“{name}” is sent by the user: no {part.role} message can hold a file.")
    return part._replace(role=Role.USER)


def pairs(parts: list[Part]) -> Iterator[tuple[int, int]]:
    """The positions of each tool call and its result: by id, or else by name and order."""
    waiting: list[int] = []
    for index, part in enumerate(parts):
        if part.kind is Kind.TOOL_CALL:
            waiting.append(index)
        elif part.kind is Kind.TOOL_RESULT:
            call = next((at for at in waiting if _answers(part, parts[at])), None)
            if call is not None:
                waiting.remove(call)
                yield call, index


def _answers(result: Part, call: Part) -> bool:
    if result.call_id and call.call_id:
        return result.call_id == call.call_id
    return result.block.tool_name in (None, call.block.tool_name)


def _pair_calls(draft: Draft, parts: list[Part]) -> list[Part]:
    """Providers refuse half a pair, so that half goes as text, unless it was imported `alone`."""
    paired: set[int] = set()
    waits_for: dict[int, int] = {}  # a part between a call and its result, and that result
    for number, (call, result) in enumerate(pairs(parts), 1):
        call_id = parts[call].call_id or parts[result].call_id or f"call_{number}"
        for index in (call, result):
            parts[index] = parts[index]._replace(call_id=call_id)
        draft.called[call_id] = draft.tool_name(parts[call])
        paired.update((call, result))
        waits_for |= dict.fromkeys(range(call + 1, result), result)
    for index, part in enumerate(parts):
        half = part.kind in (Kind.TOOL_CALL, Kind.TOOL_RESULT) and index not in paired
        if half and not draft.flag(part, "alone"):
            other = "result" if part.kind is Kind.TOOL_CALL else "call"
            draft.drop(f"“{part.block.name}” is sent as text: it has no matching tool {other}.")
            parts[index] = part._replace(kind=Kind.TEXT, text=part.text or "{}")
    if draft.route.api not in (Api.MESSAGES, Api.CHAT) or draft.as_sent:
        return parts
    return _results_first(draft, parts, waits_for)


def _results_first(draft: Draft, parts: list[Part], waits_for: dict[int, int]) -> list[Part]:
    late = {
        index: result
        for index, result in waits_for.items()
        if parts[index].role is not Role.ASSISTANT and parts[index].kind not in _ANSWERS
    }
    for index in late:
        name = parts[index].block.name
        draft.drop(f"“{name}” is sent after the tool result, which must follow its call at once.")
    order = sorted(range(len(parts)), key=lambda i: (late.get(i, i), i in late)) if late else None
    return [parts[index] for index in order] if order else parts


def _note_foreign_fields(draft: Draft, native: Native | None, where: str) -> None:
    if native and native.api is not draft.route.api:
        shapes = (value for value in native_fields(native).values() if isinstance(value, dict))
        names = dict.fromkeys(name for shape in shapes for name in added_fields(shape))
        if listed := ", ".join(name for name in names if name not in _UNREMARKABLE):
            draft.drop(f"Left out of the imported {API_NAMES[native.api]} {where}: {listed}.")
