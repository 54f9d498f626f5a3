"""An imported body being taken apart into blocks: what the five APIs' readers share."""

import mimetypes
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from cachewright.app.core.prefix import Lifetime
from cachewright.app.core.readable_json import pretty
from cachewright.app.core.request import Api, Json
from cachewright.app.layout.document import Kind, Role, Settings
from cachewright.app.wire.arrange import refusal_of_media, takes_files_from
from cachewright.app.wire.draft import ANTHROPIC_MARKER, default_media_type
from cachewright.app.wire.shapes import from_base64
from cachewright.app.wire.spelling import same
from cachewright.app.wire.tools import translate

ROLES = {
    "system": Role.SYSTEM,
    "developer": Role.SYSTEM,
    "user": Role.USER,
    "assistant": Role.ASSISTANT,
    "model": Role.ASSISTANT,
}


@dataclass(slots=True)
class Found:
    """A block to be, with the JSON that it has to render back to."""

    kind: Kind
    role: Role
    text: str = ""
    data: bytes | None = None
    media_type: str | None = None
    url: str | None = None
    tool_name: str | None = None
    call_id: str | None = None
    title: str | None = None
    marker: Lifetime | None = None
    starts_message: bool = False
    flags: set[str] = field(default_factory=set)
    theirs: dict[str, Json] = field(default_factory=dict)  # by slot: part, message


PartReader = Callable[[Json, Role], Found | None]


class Finder:
    def __init__(self, api: Api, marker_key: str | None, usual: Lifetime) -> None:
        self.api, self.marker_key = api, marker_key
        self.usual = usual  # of a marker that states no lifetime
        self.marks_any_block = marker_key == ANTHROPIC_MARKER  # OpenAI marks only content
        self.found: list[Found] = []
        self._open_role: Role | None = None  # whose message the next block would join

    def marker(self, owner: Any) -> Lifetime | None:
        marker = owner.get(self.marker_key) if isinstance(owner, dict) else None
        if not isinstance(marker, dict):
            return None
        ttl = marker.get("ttl")
        return self.usual if not ttl else Lifetime.LONG if ttl in ("1h", "12h") else Lifetime.SHORT

    def tools(self, tools: Any) -> None:
        """One block up to each marker."""
        run: list[Json] = []
        tools = [tools] if isinstance(tools, dict) else tools
        if not isinstance(tools, list) or not all(isinstance(tool, dict) for tool in tools):
            return
        for index, tool in enumerate(tools, 1):
            marker = self.marker(tool) if self.marks_any_block else None
            run.append(self._unmarked(tool) if marker else tool)
            if marker or index == len(tools):
                block = Found(Kind.TOOLS, Role.SYSTEM, pretty(run), marker=marker)
                if marker:
                    block.theirs["part"] = tool
                if not _passes_untouched(block.text, run, self.api):
                    block.flags.add("verbatim")
                self.found.append(block)
                run = []

    def parts(self, content: Any, role: Role, read: PartReader) -> list[Found]:
        """None at all if the content is not text or a list of parts."""
        items = content if isinstance(content, list) else [content]
        if not all(isinstance(item, str | dict) for item in items):
            return []
        found = [self._part(item, role, read) for item in items]
        if self.api in (Api.MESSAGES, Api.RESPONSES, Api.CHAT) and _is_lone_text(content):
            found[0].flags.add("listed")
        return found

    def message(self, blocks: list[Found], theirs: Json | None = None) -> None:
        if blocks:
            blocks[0].starts_message = blocks[0].role is self._open_role
            if theirs is not None:
                blocks[0].theirs["message"] = theirs
            self._open_role = blocks[0].role
            self.found += blocks

    def alone(self, block: Found, theirs: Json) -> None:
        """A call or result that this API sends as an entry of its own."""
        block.theirs["part"] = theirs
        self._open_role = None
        self.found.append(block)

    def item(self, theirs: Any, role: Role) -> None:
        if isinstance(theirs, dict):
            self.alone(_other(theirs, role), theirs)
            self.found[-1].flags.add("item")

    def result(self, content: Any, call_id: Any, name: Any = None) -> Found:
        """Its text is the last marked or else the longest of its parts; the rest stay native."""
        block = Found(Kind.TOOL_RESULT, Role.USER, call_id=string(call_id), tool_name=string(name))
        if isinstance(content, list):
            texts = [p for p in content if isinstance(p, dict) and string(p.get("text"))]
            if texts and texts[-1] is content[-1] and (marker := self.marker(texts[-1])):
                block.marker, texts = marker, texts[-1:]
                if self.api is Api.MESSAGES:
                    block.flags.add("marker_inside")
            block.text = max((part["text"] for part in texts), key=len, default="")
            if texts and (len(content) > 1 or not block.marker):
                block.flags.add("listed")
        elif content is not None:
            block.text = content if isinstance(content, str) else pretty(content)
        return block

    def media(
        self, kind: Kind, role: Role, mime: Any, data: Any = None, url: Any = None
    ) -> Found | None:
        """None for what we could not send again as an image or document."""
        block = Found(kind, role, media_type=string(mime), url=string(url))
        if block.url and block.url.startswith("data:"):
            head, _, data = block.url.partition(";base64,")
            block.media_type, block.url = head.removeprefix("data:"), None
        if block.url:
            block.media_type = block.media_type or mimetypes.guess_type(block.url)[0]
        else:
            try:
                block.data = from_base64(string(data) or "") or None
            except ValueError:
                return None
        mime = block.media_type or default_media_type(kind)
        sendable = (block.data or block.url) and takes_files_from(self.api, role)
        return block if sendable and not refusal_of_media(self.api, kind, mime, block.url) else None

    def file(self, file: Json, role: Role) -> Found | None:
        """OpenAI's, as a data URL or a link."""
        url = file.get("file_data") or file.get("file_url")
        if block := self.media(Kind.DOCUMENT, role, None, url=url):
            block.title = string(file.get("filename"))
        return block

    def _part(self, item: str | Json, role: Role, read: PartReader) -> Found:
        if isinstance(item, str):
            block = Found(Kind.TEXT, role, item)
        else:
            marker = self.marker(item)
            block = read(item, role) or _other(self._unmarked(item) if marker else item, role)
            block.theirs["part"] = item
            if marker:
                block.marker = marker
                block.flags.discard("marker_inside")
        if block.kind in (Kind.TEXT, Kind.DOCUMENT) and not (block.text or block.data or block.url):
            block.flags.add("empty")
        return block

    def _unmarked(self, part: Json) -> Json:
        return {key: value for key, value in part.items() if key != self.marker_key}


def text_of(part: Json, role: Role) -> Found | None:
    text = part.get("text")
    return Found(Kind.TEXT, role, text) if isinstance(text, str) else None


def call_of(name: Any, call_id: Any, arguments: Any, expected: type) -> Found | None:
    if not string(name) or not isinstance(arguments, expected | type(None)):
        return None
    text = arguments if isinstance(arguments, str) else pretty(arguments or {})
    return Found(Kind.TOOL_CALL, Role.ASSISTANT, text, tool_name=name, call_id=string(call_id))


def settings_of(
    *, limit: Any, effort: Any, choice: Any, thinking: str | None = None, cache_key: Any = None
) -> Settings:
    """A value of the wrong type is not a setting; it stays in the imported spelling."""
    return Settings(
        max_output=limit if type(limit) is int and limit >= 0 else None,
        effort=effort.lower() if string(effort) else None,
        thinking=thinking,
        tool_choice="required" if choice == "any" else string(choice),
        cache_key=string(cache_key),
    )


def budget_of(tokens: Any) -> str | None:
    return str(tokens) if type(tokens) is int and tokens > 0 else None


def entries(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def string(value: Any) -> str | None:
    return value if value and isinstance(value, str) else None


def _other(theirs: Json, role: Role) -> Found:
    title = "thinking" if theirs.get("thought") else theirs.get("type") or next(iter(theirs), None)
    return Found(Kind.OTHER, role, pretty(theirs), title=string(title))


def _is_lone_text(content: Any) -> bool:
    only = content[0] if isinstance(content, list) and len(content) == 1 else None
    return isinstance(only, dict) and only.keys() == {"type", "text"}


def _passes_untouched(text: str, tools: list[Json], api: Api) -> bool:
    try:
        return same(list(translate(text, api).tools), tools)
    except ValueError:
        return False
