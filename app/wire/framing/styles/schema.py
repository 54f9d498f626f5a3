"""Walking a JSON Schema that may be malformed, and the parts that every style has."""

import json
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple

import orjson

from cachewright.app.core.request import Json
from cachewright.app.wire.pieces import Call, Declaration

_UNROLLED = 4  # times that a definition recurs inside itself; seen on Gemini alone
_MOST_INLINED = 500_000  # characters: definitions that use each other twice grow exponentially


class Style(NamedTuple):
    tool: Callable[[Declaration], str]
    call: Callable[[Call], str]
    result: Callable[[Call], str]
    output_schema: Callable[[Json], str]


def spaced_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def mapping(schema: Any, key: str) -> Json:
    found = schema.get(key) if isinstance(schema, dict) else None
    return found if isinstance(found, dict) else {}


def listed(schema: Json, key: str) -> list[Any]:
    return found if isinstance(found := schema.get(key), list) else []


def properties(schema: Json) -> dict[str, Json]:
    fields = mapping(schema, "properties")
    return {name: mapping(fields, name) for name in fields}


def alternatives(schema: Json) -> list[Json]:
    """Of a union, whether spelled with anyOf, oneOf or a list of types."""
    choices = listed(schema, "anyOf") or listed(schema, "oneOf")
    kinds = [{"type": str(kind)} for kind in listed(schema, "type")]
    if main := next((kind for kind in kinds if kind["type"] != "null"), None):
        main.update(schema | main)
    return [choice for choice in choices if isinstance(choice, dict)] or kinds


def arguments_of(call: Call) -> Json:
    """Free text is one argument with no name."""
    arguments: Any = call.arguments
    with suppress(orjson.JSONDecodeError):
        arguments = orjson.loads(arguments)
    return arguments if isinstance(arguments, dict) else {"": arguments}


def inlined(schema: Json) -> Json:
    """With each $ref replaced by its definition."""
    definitions = mapping(schema, "definitions") | mapping(schema, "$defs")
    room = _MOST_INLINED

    def expand(value: Any, inside: tuple[str, ...]) -> Any:
        nonlocal room
        if isinstance(value, list):
            return [expand(item, inside) for item in value]
        if not isinstance(value, dict):
            return value
        if isinstance(reference := value.get("$ref"), str):
            name = reference.rpartition("/")[2]
            if inside.count(name) <= _UNROLLED and room > 0:
                room -= len(str(definitions.get(name)))
                value, inside = mapping(definitions, name) | value, (*inside, name)
        dropped = ("$ref", "$defs", "definitions")
        return {key: expand(item, inside) for key, item in value.items() if key not in dropped}

    return dict(expand(schema, ()))


def without(value: Any, keywords: tuple[str, ...]) -> Any:
    if isinstance(value, list):
        return [without(item, keywords) for item in value]
    if isinstance(value, dict):
        return {key: without(item, keywords) for key, item in value.items() if key not in keywords}
    return value
