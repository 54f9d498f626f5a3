"""One request as a layout that renders back to the same body."""

import json
import re
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace

from cachewright.app.catalog.endpoints import ANY_SERVER
from cachewright.app.catalog.model import Mechanism, Route
from cachewright.app.catalog.registry import load_catalog
from cachewright.app.core.errors import UserError
from cachewright.app.core.prefix import Lifetime
from cachewright.app.core.request import Api, Json, Request
from cachewright.app.core.target import CacheMode, Target
from cachewright.app.layout.document import (
    PDF,
    Block,
    Breakpoint,
    Kind,
    Layout,
    Native,
    Role,
    Settings,
)
from cachewright.app.layout.parts import Part, parts_at
from cachewright.app.layout.values import Moment
from cachewright.app.layout.variables import escape
from cachewright.app.wire.arrange import pairs
from cachewright.app.wire.chat import blocks as chat
from cachewright.app.wire.draft import ANTHROPIC_MARKER, OPENAI_MARKER, Draft, marker_key
from cachewright.app.wire.finder import Finder, Found
from cachewright.app.wire.generate_content import blocks as generate_content
from cachewright.app.wire.generate_content.body import COUNT_WRAPPER
from cachewright.app.wire.interactions import blocks as interactions
from cachewright.app.wire.messages import blocks as messages
from cachewright.app.wire.render import write
from cachewright.app.wire.responses import blocks as responses
from cachewright.app.wire.spelling import OURS, field, shape_of, snake_case

_READERS: dict[Api, Callable[[Finder, Json], Settings]] = {
    Api.MESSAGES: messages.find_blocks,
    Api.RESPONSES: responses.find_blocks,
    Api.CHAT: chat.find_blocks,
    Api.GENERATE_CONTENT: generate_content.find_blocks,
    Api.INTERACTIONS: interactions.find_blocks,
}
_HEADING = re.compile(r"\s*(?:#{1,4} +(\w[\w ,&'’/-]{1,38}?) *$|<([A-Za-z][\w-]{1,30})>)", re.M)
_TEXT_NAMES = {Role.SYSTEM: "System prompt", Role.USER: "User", Role.ASSISTANT: "Assistant"}
_SETTINGS = ""  # where a block's id would stand


def layout_from_request(request: Request) -> Layout:
    """One target. What we would write differently is kept in the blocks' and settings' `native`."""
    try:
        return _adopt(request)
    except RecursionError as error:
        raise UserError("The request is nested too deeply to be made a layout.") from error


def _adopt(request: Request) -> Layout:
    body, own = request.body, dict[str, object]()
    if isinstance(body.get(COUNT_WRAPPER), dict) and len(body) == 1:
        body, own["count_request"] = body[COUNT_WRAPPER], True
    route = _route(request, body)
    target, key = route.target, marker_key(route)
    long = key == OPENAI_MARKER and field(body, "prompt_cache_options", "ttl") == "12h"
    finder = Finder(request.api, key, Lifetime.LONG if long else Lifetime.SHORT)
    theirs = {(_SETTINGS, "body"): body}
    choice = None
    # Tools or system text beside the name are a conflict, which only the body alone can keep.
    conflict = body.get("tools") or field(body, "systemInstruction")
    if request.cache_object and route.mechanism is Mechanism.GEMINI_EXPLICIT and not conflict:
        theirs[_SETTINGS, "cache"] = request.cache_object
        choice = _READERS[request.api](finder, request.cache_object).tool_choice
        if finder.found:
            finder.found[-1].marker = Lifetime.SHORT
    settings = _READERS[request.api](finder, body)
    settings = replace(
        settings,
        tool_choice=settings.tool_choice or choice,
        cache_key=settings.cache_key and escape(settings.cache_key),
    )
    layout = Layout(targets=(target,), settings=settings, blocks=tuple(_blocks(finder.found)))
    _flag_unpaired(layout, finder.found)
    kept: dict[str, Json] = {_SETTINGS: own}
    for block, found in zip(layout.blocks, finder.found, strict=True):
        kept[block.id] = dict.fromkeys(sorted(found.flags), True)
        theirs |= {(block.id, slot): value for slot, value in found.theirs.items()}
    learner = _Learner(layout, route, theirs, kept)
    if learner.learn().dropped:
        own["sent_to"] = route.model.family
        learner = _Learner(layout, route, theirs, kept).learn()
    return _with_natives(layout, request.api, learner.kept)


class _Learner(Draft):
    """Writes the body once, noting at each step how the imported one differs."""

    def __init__(
        self,
        layout: Layout,
        route: Route,
        theirs: dict[tuple[str, str], Json],
        kept: dict[str, Json],
    ) -> None:
        super().__init__(_with_natives(layout, route.api, kept), route, Moment())
        self._theirs = theirs
        self.kept = {owner: dict(flags) for owner, flags in kept.items()}

    def learn(self) -> _Learner:
        write(self, parts_at(self.layout, Moment(), self.route.target.id))
        return self

    def spell(self, part: Part | None, slot: str, ours: Json) -> Json:
        owner = part.block.id if part else _SETTINGS
        if (theirs := self._theirs.get((owner, slot))) is None:
            return ours
        if (shape := shape_of(theirs, ours)) != OURS:
            self.kept[owner][slot] = shape
        return theirs


def _route(request: Request, body: Json) -> Route:
    """An API that the model's maker does not offer for it must have gone through a gateway."""
    for endpoint in (None, "OpenRouter"):
        with suppress(UserError):
            return _in_its_mode(
                Target(request.model, request.api, endpoint=endpoint), request, body
            )
    return _in_its_mode(Target(request.model, request.api, endpoint=ANY_SERVER.name), request, body)


def _in_its_mode(target: Target, request: Request, body: Json) -> Route:
    usual = load_catalog().route(target)
    key = marker_key(usual)
    options = body.get(ANTHROPIC_MARKER if key == ANTHROPIC_MARKER else "prompt_cache_options")
    mode = CacheMode.AUTOMATIC
    if key == ANTHROPIC_MARKER:
        mode = mode if options else CacheMode.EXPLICIT
    elif (key and field(options, "mode") == "explicit") or field(body, "cachedContent"):
        mode = CacheMode.EXPLICIT
    elif str(field(body, "cacheControl", "mode")).lower() == "off":
        mode = CacheMode.OFF
    long = key and field(options, "ttl") in ("1h", "12h")
    ttl = re.fullmatch(r"(\d{1,9})(\.\d*)?s", str(field(request.cache_object, "ttl")))
    target = replace(
        target,
        mode=mode if mode in usual.modes else None,
        lifetime=Lifetime.LONG if long else Lifetime.SHORT,
        cache_seconds=int(ttl[1]) if ttl else None,
    )
    return load_catalog().route(target)


def _blocks(found: list[Found]) -> Iterator[Block]:
    called = {one.call_id: one.tool_name for one in found if one.kind is Kind.TOOL_CALL}
    asked = found[-1] if found and found[-1].role is Role.USER else None
    taken: set[str] = set()
    uses = Counter[str]()
    for one in found:
        name = stem = _name(one, one.tool_name or called.get(one.call_id), one is asked)
        while (slug := re.sub(r"\W+", "-", name.lower()).strip("-") or "block") in taken:
            uses[stem] += 1
            name = f"{stem} {uses[stem] + 1}"
        taken.add(slug)
        yield Block(
            slug,
            name,
            one.kind,
            one.role,
            starts_message=one.starts_message,
            tool_name=one.tool_name,
            call_id=one.call_id,
            media_type=one.media_type,
            url=one.url,
            text=escape(one.text),
            data=one.data,
            breakpoint=Breakpoint(one.marker) if one.marker else None,
        )


def _name(one: Found, tool: str | None, last: bool) -> str:
    match one.kind:
        case Kind.TOOLS:
            return "Tools"
        case Kind.TOOL_CALL:
            return f"Call {tool}"[:60]
        case Kind.TOOL_RESULT:
            return f"Result of {tool}"[:60] if tool else "Tool result"
        case Kind.OTHER:
            return _words(one.title or "other part")
        case Kind.IMAGE | Kind.DOCUMENT:
            family = (one.media_type or "").partition("/")[0]
            kind = family if family in ("audio", "video") else one.kind
            return (one.title or ("PDF" if one.media_type == PDF else kind.capitalize()))[:60]
    if one.role is not Role.ASSISTANT and (heading := _HEADING.match(one.text, 0, 200)):
        return heading[1] or _words(heading[2])
    return "Question" if last else _TEXT_NAMES[one.role]


def _words(identifier: str) -> str:
    return re.sub("[_-]", " ", snake_case(identifier[:60])).capitalize()


def _flag_unpaired(layout: Layout, found: list[Found]) -> None:
    parts = parts_at(layout, Moment(), layout.targets[0].id)
    paired = {parts[index].owner for pair in pairs(parts) for index in pair}
    for block, one in zip(layout.blocks, found, strict=True):
        if block.kind in (Kind.TOOL_CALL, Kind.TOOL_RESULT) and block.id not in paired:
            one.flags.add("alone")


def _with_natives(layout: Layout, api: Api, kept: dict[str, Json]) -> Layout:
    def native(owner: str, *, always: bool = False) -> Native | None:
        shape = json.dumps(kept[owner], ensure_ascii=False)
        return Native(api, shape) if kept[owner] or always else None

    blocks = (replace(b, native=native(b.id, always=b.kind is Kind.OTHER)) for b in layout.blocks)
    settings = replace(layout.settings, native=native(_SETTINGS))
    return replace(layout, blocks=tuple(blocks), settings=settings)
