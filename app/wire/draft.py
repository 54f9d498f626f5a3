"""A request body being written: what the five APIs' writers share."""

import base64
import json
import mimetypes
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from cachewright.app.catalog.model import Mechanism, Route
from cachewright.app.catalog.routing import API_NAMES
from cachewright.app.core.errors import UserError
from cachewright.app.core.prefix import Lifetime
from cachewright.app.core.request import Api, BodyPath, Json
from cachewright.app.core.target import CacheMode
from cachewright.app.layout.document import PDF, Block, Kind, Layout, Native
from cachewright.app.layout.parts import Part, conversation_of, value_source
from cachewright.app.layout.values import Moment
from cachewright.app.layout.variables import fill
from cachewright.app.wire.abilities import Abilities, abilities_of
from cachewright.app.wire.spelling import ABSENT, path_within, plain_key, shaped

ANTHROPIC_MARKER = "cache_control"
OPENAI_MARKER = "prompt_cache_breakpoint"
_TEXT_TYPES = ("text", "input_text", "output_text")
_NOTHING: Json = {}


class IdleBreakpoint(NamedTuple):
    block: str  # the id of the block that it follows
    reason: str  # a sentence


class Draft:
    """Collects where each part went and what was left out, and restores imported spelling.

    A Native holds an object. Its shapes are `part` and `message` on a block, `body` and `cache`
    on the settings. Its flags are named where they are read.
    """

    def __init__(
        self, layout: Layout, route: Route, moment: Moment, given: Mapping[str, str] | None = None
    ) -> None:
        self.layout, self.route, self.settings = layout, route, layout.settings
        key = layout.settings.cache_key
        self.cache_key = key and fill(key, value_source(layout, moment, given))
        self.can = abilities_of(route.model.family)
        # A request that we would have corrected was really sent to this model, so it stands.
        self.as_sent = self.imported(layout.settings.native).get("sent_to") == route.model.family
        if self.as_sent:
            self.can = Abilities(signed_calls=self.can.signed_calls)
        self.plain = route.platform == "self_hosted"
        self.marker_key = marker_key(route)
        self.placed: dict[BodyPath, Part] = {}
        self.joined: dict[BodyPath, tuple[Part, ...]] = {}
        self.dropped: dict[str, None] = {}
        self.idle: dict[str, str] = {}
        self.called: dict[str | None, str] = {}  # tools' names by call id
        self.cache_object: Json | None = None

    def drop(self, sentence: str) -> None:
        self.dropped[sentence] = None

    def ignore_marker(self, part: Part, reason: str) -> None:
        if part.marker:
            own = self.layout.block(part.owner).breakpoint
            passed_on = not (own and own.lifetime_on(self.route.target.id))
            conversation = conversation_of(self.layout) if passed_on else None
            self.idle[conversation.id if conversation else part.owner] = reason

    def imported(self, native: Native | None) -> Json:
        return native_fields(native) if native and native.api is self.route.api else _NOTHING

    def flag(self, part: Part, name: str) -> bool:
        return bool(part.block.native and self.imported(part.block.native).get(name))

    def spell(self, part: Part | None, slot: str, ours: Json) -> Json:
        """Ours, as the request that this part (or, for None, the layout) came from spelled it."""
        native = part.block.native if part else self.settings.native
        if not native or (part and slot == "part" and part.kind is not part.block.kind):
            return ours
        try:
            spelled = shaped(self.imported(native).get(slot, "~"), ours)
        except TypeError, LookupError:
            spelled = ABSENT
        if not isinstance(spelled, dict):
            raise _damaged()
        return spelled

    def mark(self, part: Part, content: Json) -> Json:
        if not (part.marker and self.marker_key):
            return content
        return {**content, self.marker_key: self.marker(part.marker)}

    def marker(self, lifetime: Lifetime) -> Json:
        if self.marker_key == OPENAI_MARKER:
            return {"mode": "explicit", "ttl": self.openai_ttl(lifetime)}
        return {"type": "ephemeral"} | ({"ttl": "1h"} if lifetime is Lifetime.LONG else {})

    def openai_ttl(self, lifetime: Lifetime) -> str:
        if lifetime is Lifetime.SHORT:
            return "30m"
        if self.route.model.long_seconds:
            return "12h"
        self.drop("The 12-hour lifetime is not offered here, so entries last 30 minutes.")
        return "30m"

    def cache_options(self) -> Json:
        """The top-level fields that set the cache mode on Messages, Responses and Chat."""
        mode, lifetime = self.route.mode, self.route.target.lifetime
        if self.marker_key == ANTHROPIC_MARKER:
            automatic = mode is CacheMode.AUTOMATIC
            return {ANTHROPIC_MARKER: self.marker(lifetime)} if automatic else {}
        options: Json = {}
        if self.cache_key and self.route.api is not Api.MESSAGES and not self.plain:
            options["prompt_cache_key"] = self.cache_key
        if self.marker_key and mode is not CacheMode.AUTOMATIC:
            options["prompt_cache_options"] = {"mode": "explicit"}
        elif self.marker_key and self.openai_ttl(lifetime) == "12h":
            options["prompt_cache_options"] = {"mode": "implicit", "ttl": "12h"}
        return options

    def gemini_cache_control(self, spelling: str) -> Json | None:
        """It stops writes, though not reads. Vertex does not have it."""
        off = self.route.mode is CacheMode.OFF and self.route.platform == "first_party"
        return {"mode": spelling} if off else None

    def effort(self) -> str | None:
        effort = self.settings.effort
        if effort and effort not in self.can.efforts:
            self.drop(f"Effort “{effort}” is left out: {self.route.model.name} does not take it.")
            return None
        return effort

    def budget(self) -> int | None:
        thinking = self.settings.thinking
        if not thinking or thinking in ("adaptive", "off"):
            return None
        if not thinking.isdecimal():
            raise UserError(f"Thinking is “{thinking}”. Use adaptive, off or a number of tokens.")
        return int(thinking)

    def effort_for_thinking(self, least: str) -> str | None:
        """On an API that has no thinking setting but effort."""
        if self.budget() is not None:
            self.drop(f"The thinking budget is left out: {self.api_name} takes only an effort.")
        if (effort := self.effort()) or self.settings.thinking != "off" or self.plain:
            return effort
        efforts = self.can.efforts
        return least if efforts and self.may_stop_thinking(least in efforts) else None

    def may_stop_thinking(self, able: bool) -> bool:
        if not able:
            self.drop(f"Thinking stays on: {self.route.model.name} cannot turn it off.")
        return able

    @property
    def api_name(self) -> str:
        return API_NAMES[self.route.api]

    def content(
        self, parts: Sequence[Part], path: BodyPath, write: Callable[[Draft, Part], Json]
    ) -> list[Json]:
        for index, part in enumerate(parts):
            self.placed[(*path, index)] = part
        return [self.spell(part, "part", write(self, part)) for part in parts]

    def bare(self, first: Part, content: list[Json], path: BodyPath = ()) -> str | list[Json]:
        """A lone unmarked text as a string, unless it was imported `listed`."""
        only = content[0]
        plain = len(content) == 1 and len(only) == 2 and only.get("type") in _TEXT_TYPES
        if not plain or not isinstance(only.get("text"), str) or self.flag(first, "listed"):
            return content
        if path:
            self.placed[path] = self.placed.pop((*path, 0))
        return str(only["text"])

    def whole_item(self, part: Part, path: BodyPath) -> Json:
        """An imported `item`: an entry of the list of messages that we do not take apart."""
        self.placed[path] = part
        self.ignore_marker(part, f"{self.api_name} takes no breakpoint on such an item.")
        return object_of(part)

    def tool_name(self, part: Part) -> str:
        if name := part.block.tool_name or self.called.get(part.call_id):
            return name
        return re.sub(r"[^\w-]+", "_", part.block.name, flags=re.ASCII)[:64] or "tool"

    def finish(self, ours: Json, slot: str = "body", root: BodyPath = ()) -> Json:
        """The body in its imported spelling, with the parts' paths following."""
        ours = {key: value for key, value in ours.items() if value is not None}
        body = self.spell(None, slot, ours)
        if body is ours:
            return body
        spellings = {plain_key(key): key for key in body}
        for key, value in ours.items():
            new = spellings.get(plain_key(key), key)
            if new in body and (new != key or body[new] is not value):
                self.move((*root, key, *(path_within(value, body[new]) or ())), (*root, new))
        return body

    def move(self, old: BodyPath, new: BodyPath) -> None:
        def moved(path: BodyPath) -> BodyPath:
            return (*new, *path[len(old) :]) if path[: len(old)] == old else path

        self.placed = {moved(path): part for path, part in self.placed.items()}
        self.joined = {moved(path): parts for path, parts in self.joined.items()}


def marker_key(route: Route) -> str | None:
    if route.mechanism is Mechanism.ANTHROPIC and route.api in (Api.MESSAGES, Api.CHAT):
        return ANTHROPIC_MARKER
    if route.mechanism is Mechanism.OPENAI_BREAKPOINTS and route.api in (Api.RESPONSES, Api.CHAT):
        return OPENAI_MARKER
    return None


def messages_of(parts: Iterable[Part], alone: Callable[[Part], bool]) -> Iterator[list[Part]]:
    """Runs of parts that share a message. One that is `alone` shares with none."""
    run: list[Part] = []
    closed = False
    for part in parts:
        single = alone(part)
        if run and (closed or single or part.starts_message or part.role is not run[0].role):
            yield run
            run = []
        run.append(part)
        closed = single
    if run:
        yield run


def present(**fields: Any) -> Json:
    return {key: value for key, value in fields.items() if value is not None}


@lru_cache(maxsize=1024)
def parse_once(text: str) -> Any:
    """Shared between calls, so it must not be changed."""
    return json.loads(text)


def json_of(block: Block, text: str) -> Any:
    try:
        return parse_once(text)
    except json.JSONDecodeError as error:
        where = f"line {error.lineno}, column {error.colno}"
        raise UserError(f"“{block.name}” is not valid JSON: {error.msg} ({where}).") from error
    except (RecursionError, ValueError) as error:
        raise UserError(f"The JSON of “{block.name}” is too deep or a number too long.") from error


def object_of(part: Part) -> Json:
    value = json_of(part.block, part.text if part.text.strip() else "{}")
    if not isinstance(value, dict):
        raise UserError(f"“{part.block.name}” must hold a JSON object, in braces.")
    return value


def arguments_of(part: Part) -> str:
    """OpenAI takes a call's arguments as text, so their spacing is part of the prompt."""
    return part.text or "{}"


def native_fields(native: Native) -> Json:
    try:
        fields = parse_once(native.shape)
    except (ValueError, RecursionError) as error:
        raise _damaged() from error
    if not isinstance(fields, dict):
        raise _damaged()
    return fields


def _damaged() -> UserError:
    return UserError("A “native” entry of this layout is damaged. Delete it from the file.")


def media_type(part: Part) -> str:
    return part.block.media_type or default_media_type(part.kind)


def default_media_type(kind: Kind) -> str:
    return "image/png" if kind is Kind.IMAGE else PDF


def file_name(part: Part) -> str:
    """Not the block's name: renaming a block must not change the prompt."""
    mime = media_type(part)
    return "document" + (".pdf" if mime == PDF else mimetypes.guess_extension(mime) or "")


@lru_cache(maxsize=64)
def encoded(data: bytes, lead: str = "") -> str:
    return lead + base64.b64encode(data).decode()


def url_of(part: Part) -> str:
    if part.data is None:
        return part.block.url or ""
    return encoded(part.data, f"data:{media_type(part)};base64,")
