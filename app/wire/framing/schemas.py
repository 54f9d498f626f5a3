"""Tool definitions, calls and output schemas as each provider writes them for its model."""

import json
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

import orjson

from cachewright.app.core.request import Json
from cachewright.app.wire.framing.constants import ToolStyle
from cachewright.app.wire.pieces import Call, Declaration
from cachewright.app.wire.shapes import json_text


class Written(NamedTuple):
    text: str
    units: int = 0  # schema nodes or arguments, each of which has framing of its own


def write_tool(tool: Declaration, style: ToolStyle) -> Written:
    if style == "json":
        whole = {"description": tool.description, "name": tool.name, "parameters": tool.schema}
        return Written(_spaced(whole))
    if style == "typescript":
        fields = _typescript_object(tool.schema, tool.schema, ())
        signature = f"(_: {fields})" if tool.schema.get("properties") else "()"
        return Written(f"{_comment(tool.description)}type {tool.name} = {signature} => any;\n\n")
    words, nodes = _fields(tool.schema)
    return Written("\n".join([tool.name, tool.description, words]), nodes)


def write_call(call: Call, style: ToolStyle) -> Written:
    if style == "typescript":
        return Written(call.name + call.arguments)
    arguments: Any = call.arguments
    with suppress(orjson.JSONDecodeError):
        arguments = orjson.loads(arguments)
    named = arguments if isinstance(arguments, dict) else {"": arguments}
    words = [call.name]
    for name, value in named.items():
        words += [name, value if isinstance(value, str) else _spaced(value)]
    return Written("\n".join(words), len(named))


def write_output_schema(schema: Json, style: ToolStyle) -> Written:
    if style == "json":
        return Written(_spaced(schema))
    if style == "typescript":
        return Written(json_text(_without_constraints(schema)))
    return Written(*_fields(schema))


def _spaced(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def _properties(schema: Json, key: str = "properties") -> Json:
    return found if isinstance(found := schema.get(key), dict) else {}


def _listed(schema: Json, key: str) -> list[Any]:
    return found if isinstance(found := schema.get(key), list) else []


def _without_constraints(value: Any) -> Any:
    if isinstance(value, list):
        return [_without_constraints(item) for item in value]
    if not isinstance(value, dict):
        return value
    dropped = ("required", "additionalProperties")
    return {key: _without_constraints(item) for key, item in value.items() if key not in dropped}


def _comment(text: object) -> str:
    return "".join(f"// {line}\n" for line in str(text).strip().split("\n")) if text else ""


def _typescript_object(schema: Json, root: Json, seen: tuple[str, ...]) -> str:
    lines = []
    for name, field in _properties(schema).items():
        field = field if isinstance(field, dict) else {}
        optional = "" if name in _listed(schema, "required") else "?"
        default = f" // default: {_spaced(field['default'])}" if "default" in field else ""
        comments = _comment(field.get("description"))
        lines.append(f"{comments}{name}{optional}: {_typescript(field, root, seen)},{default}\n")
    return "{\n" + "".join(lines) + "}"


def _typescript(schema: Any, root: Json, seen: tuple[str, ...]) -> str:
    if not isinstance(schema, dict):
        return "any"
    if choices := _listed(schema, "enum"):
        return " | ".join(map(_spaced, choices))
    if choices := _listed(schema, "anyOf") or _listed(schema, "oneOf"):
        return " | ".join(_typescript(choice, root, seen) for choice in choices)
    if kinds := _listed(schema, "type"):
        return " | ".join(_typescript(schema | {"type": kind}, root, seen) for kind in kinds)
    kind = schema.get("type", "any")
    if kind == "array":
        return _typescript(schema.get("items"), root, seen) + "[]"
    if _properties(schema):
        return _typescript_object(schema, root, seen)
    return "number" if kind == "integer" else str(kind)


def _fields(schema: Json) -> tuple[str, int]:
    nodes = list(_nodes(schema))
    words = []
    for node in nodes:
        words += [*_properties(node), *_listed(node, "required"), *_listed(node, "enum")]
        words += [node[key] for key in ("description", "format", "title") if node.get(key)]
    return "\n".join(map(str, words)), len(nodes)


def _nodes(schema: Any) -> Iterator[Json]:
    if isinstance(schema, dict) and schema:
        yield schema
        nested = [*_properties(schema).values(), *_properties(schema, "$defs").values()]
        for child in (*nested, schema.get("items"), *_listed(schema, "anyOf")):
            yield from _nodes(child)
