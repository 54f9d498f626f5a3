"""A request body with holes where the layout's variables and its history go.

The layout is rendered twice, once with a numbered stand-in for each variable. A hole is made only
where filling it with the sample gives the real body, so the code cannot send anything else.
"""

import json
import keyword
import re
import unicodedata
from contextlib import suppress
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any

from cachewright.app.catalog.model import Route
from cachewright.app.core.errors import UserError
from cachewright.app.core.readable_json import json_escaped
from cachewright.app.core.request import BodyPath, Json
from cachewright.app.exporters.history import History, find_history
from cachewright.app.layout.document import Kind, Layout
from cachewright.app.layout.edits import unused_name
from cachewright.app.layout.parts import designed_moment, value_source
from cachewright.app.layout.variables import mentions
from cachewright.app.wire.generate_content.body import COUNT_WRAPPER
from cachewright.app.wire.render import Rendered, render
from cachewright.app.wire.spelling import plain_key, same, snake_case

CACHE_NAME, HISTORY = "cache_name", "history"
# Digits, so that a stand-in is valid JSON inside a string and outside one.
_STAND_IN = re.compile(r"(738291046517\d{6})")
_FIRST_STAND_IN = 738291046517_000000
_TYPESCRIPT_WORDS = """arguments case catch const debugger default delete do enum eval export
    extends false function implements instanceof interface let new null package private protected
    public static super switch this throw true typeof var void"""
_RESERVED = {*keyword.kwlist, *_TYPESCRIPT_WORDS.split(), "json", "with_breakpoints"}
_RESERVED |= {CACHE_NAME, HISTORY}


class Form(Enum):
    TEXT = auto()
    ESCAPED = auto()  # inside JSON that is itself sent as text


@dataclass(frozen=True, slots=True)
class Hole:
    name: str
    form: Form = Form.TEXT


@dataclass(frozen=True, slots=True)
class Text:
    pieces: tuple[str | Hole, ...]


@dataclass(frozen=True, slots=True)
class Parsed:
    """A parameter that holds JSON, such as a number."""

    name: str


@dataclass(slots=True)
class Body:
    tree: Json
    parameters: list[str] = field(default_factory=list)  # without the history


@dataclass(frozen=True, slots=True)
class Template:
    request: Body
    cache: Body | None
    history: History | None
    samples: dict[str, str]  # by parameter
    notes: dict[str, str]  # how often each parameter changes


def template_of(layout: Layout, route: Route, rendered: Rendered) -> Template:
    moment, key = designed_moment(layout), layout.settings.cache_key or ""
    names = [name for block in layout.blocks for name in block.variable_names]
    names = list(dict.fromkeys([*names, *(mention.name for mention in mentions(key))]))
    stand_ins = {name: str(_FIRST_STAND_IN + index) for index, name in enumerate(names)}
    numbered = rendered
    with suppress(UserError):  # a variable that is part of the JSON's structure stays as it is
        numbered = render(layout, route, moment, stand_ins)
    maker, value_of = _Maker(), value_source(layout, moment)
    for name, stand_in in stand_ins.items():
        rate = layout.variable(name).rate
        maker.by_stand_in[stand_in] = maker.add(name, value_of(name), f"changes: {rate}")
    for path, part in rendered.parts.items():
        asked = part.block.kind is Kind.CONVERSATION and part.turn == moment.turn
        if asked and not _STAND_IN.search(numbered.parts.get(path, part).text):
            maker.by_path[path] = maker.add("message", part.text, "what the user says this turn")
    cache = None
    if real := rendered.request.cache_object:
        cache = maker.body(real, numbered.request.cache_object, ("cache_object",))
    history = find_history(layout, route, rendered)
    if history:
        maker.skipped = {(history.key, history.start + n) for n in range(len(history.sample))}
    request = maker.body(rendered.request.body, numbered.request.body, ())
    if history:
        request.tree[history.key][history.start : history.start + len(history.sample)] = [history]
    request.tree = request.tree.get(COUNT_WRAPPER) or request.tree
    if cache:
        named = next(key for key in request.tree if plain_key(key) == "cachedcontent")
        request.tree[named] = Text((Hole(CACHE_NAME),))
    used = [*(cache.parameters if cache else ()), *request.parameters]
    return Template(request, cache, history, {n: maker.samples[n] for n in used}, maker.notes)


class _Maker:
    def __init__(self) -> None:
        self.samples: dict[str, str] = {}
        self.notes: dict[str, str] = {}
        self.by_stand_in: dict[str, str] = {}
        self.by_path: dict[BodyPath, str] = {}
        self.skipped: set[BodyPath] = set()
        self._used: dict[str, None] = {}

    def add(self, wanted: str, sample: str, note: str) -> str:
        """A name that Python, TypeScript and the shell all take."""
        letters = unicodedata.normalize("NFKD", snake_case(wanted).casefold())
        plain = "".join(letter for letter in letters if not unicodedata.combining(letter))
        name = re.sub(r"[^a-z0-9]+", "_", plain).lstrip("_0123456789").rstrip("_")
        name = unused_name(name or "value", _RESERVED | self.samples.keys(), "_")
        self.samples[name], self.notes[name] = sample, note
        return name

    def body(self, real: Json, numbered: Any, root: BodyPath) -> Body:
        self._used = {}
        tree = self._tree(real, numbered, root, None)
        return Body(tree, list(self._used))

    def _tree(self, real: Any, numbered: Any, path: BodyPath, whole: str | None) -> Any:
        if isinstance(real, dict):
            others = numbered if isinstance(numbered, dict) else {}
            return {k: self._at(v, others.get(k), (*path, k), whole) for k, v in real.items()}
        if isinstance(real, list):
            items = numbered if isinstance(numbered, list) and len(numbered) == len(real) else real
            return [self._at(v, items[i], (*path, i), whole) for i, v in enumerate(real)]
        if whole and real == self.samples[whole] and path[-1] not in ("type", "role"):
            self._used[whole] = None
            return Text((Hole(whole),))
        if isinstance(real, str) and isinstance(numbered, str):
            return real if real == numbered else self._text(real, numbered, path)
        name = self.by_stand_in.get(str(numbered)) if isinstance(numbered, int) else None
        with suppress(ValueError):
            if name and same(json.loads(self.samples[name]), real):
                self._used[name] = None
                return Parsed(name)
        return real

    def _at(self, real: Any, numbered: Any, path: BodyPath, whole: str | None) -> Any:
        if path in self.skipped:
            return real
        return self._tree(real, numbered, path, whole or self.by_path.get(path))

    def _text(self, real: str, numbered: str, path: BodyPath) -> Text | str:
        form = Form.ESCAPED if path[-1] == "arguments" else Form.TEXT
        pieces = [
            Hole(self.by_stand_in[piece], form) if piece in self.by_stand_in else piece
            for piece in _STAND_IN.split(numbered)
            if piece
        ]
        if "".join(p if isinstance(p, str) else self._filled(p) for p in pieces) != real:
            return real
        self._used |= {piece.name: None for piece in pieces if isinstance(piece, Hole)}
        return Text(tuple(pieces))

    def _filled(self, hole: Hole) -> str:
        sample = self.samples[hole.name]
        return sample if hole.form is Form.TEXT else json_escaped(sample)
