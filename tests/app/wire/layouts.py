"""Layouts for the tests of rendering, adopting and exporting."""

import base64
import json

from cachewright.app.catalog.registry import load_catalog
from cachewright.app.core.prefix import Lifetime
from cachewright.app.core.request import Api
from cachewright.app.core.target import CacheMode, Target
from cachewright.app.layout.document import Block, Breakpoint, Kind, Layout, Role
from cachewright.app.wire.render import render

CLAUDE = Target("claude-opus-5-5")
RESPONSES = Target("gpt-6.1-sol")
CHAT = Target("gpt-6.1-sol", Api.CHAT, name="chat")
GEMINI = Target("gemini-3.8-flash")
INTERACTIONS = Target("gemini-3.8-flash", Api.INTERACTIONS, name="interactions")
GEMINI_CACHE = Target("gemini-3.8-flash", mode=CacheMode.EXPLICIT, name="cache")
TARGETS = (CLAUDE, RESPONSES, CHAT, GEMINI, INTERACTIONS, GEMINI_CACHE)

SHORT, LONG = Breakpoint(Lifetime.SHORT), Breakpoint(Lifetime.LONG)
SCHEMA = {"type": "object", "properties": {"zip": {"type": "string"}, "day": {"type": "integer"}}}
PNG = base64.b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg=="
)


def system(text, name="rules", **fields):
    return Block(name, name, text=text, **fields)


def user(text, name="question", **fields):
    return Block(name, name, role=Role.USER, text=text, **fields)


def assistant(text, name="answer", **fields):
    return Block(name, name, role=Role.ASSISTANT, text=text, **fields)


def tools(definitions=None, name="tools", **fields):
    default = [{"name": "weather", "description": "Forecast", "inputSchema": SCHEMA}]
    return Block(name, name, Kind.TOOLS, text=json.dumps(definitions or default), **fields)


def call(text='{"zip": "97201"}', name="call", **fields):
    return Block(
        name, name, Kind.TOOL_CALL, Role.ASSISTANT, tool_name="weather", text=text, **fields
    )


def result(text="Rain", name="result", **fields):
    return Block(name, name, Kind.TOOL_RESULT, Role.USER, text=text, **fields)


def of(*blocks, **fields):
    return Layout(blocks=blocks, **fields)


def every_kind():
    return of(
        tools(),
        system("Be brief.", breakpoint=LONG),
        Block("notes", "notes", Kind.DOCUMENT, Role.USER, text="Field notes"),
        Block("photo", "photo", Kind.IMAGE, Role.USER, media_type="image/png", data=PNG),
        Block("paper", "paper", Kind.DOCUMENT, Role.USER, data=b"%PDF-1.4"),
        assistant("Let me look."),
        call(),
        result(breakpoint=SHORT),
        user("And tomorrow?"),
    )


def rendered(layout, target=None):
    return render(layout, load_catalog().route(target or layout.targets[0]))


def body(layout, target=None):
    return rendered(layout, target).request.body
