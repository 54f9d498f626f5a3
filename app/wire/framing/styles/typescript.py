"""OpenAI: a TypeScript function type for each tool, with descriptions as comments."""

from cachewright.app.core.request import Json
from cachewright.app.wire.framing.styles.schema import (
    Style,
    alternatives,
    inlined,
    listed,
    mapping,
    properties,
    spaced_json,
    without,
)
from cachewright.app.wire.pieces import Declaration
from cachewright.app.wire.shapes import json_text

_ENFORCED_UNSEEN = ("required", "additionalProperties", "$schema")


def _tool(tool: Declaration) -> str:
    parameters = f"_: {_object(inlined(tool.schema))}" if properties(tool.schema) else ""
    return f"{_comment(tool.description)}type {tool.name} = ({parameters}) => any;\n\n"


def _comment(text: object) -> str:
    return f"// {text}\n" if text else ""


def _object(schema: Json) -> str:
    lines = []
    for name, field in properties(schema).items():
        comments = _comment(field.get("description"))
        if comments and field.get("title"):
            comments = f"{_comment(field['title'])}//\n{comments}"
        optional = "" if name in listed(schema, "required") else "?"
        default = f" // default: {field['default']}" if "default" in field else ""
        lines.append(f"{comments}{name}{optional}: {_type(field)},{default}\n")
    return _comment(schema.get("description")) + "{\n" + "".join(lines) + "}"


def _type(schema: Json) -> str:
    if choices := listed(schema, "enum"):
        return " | ".join(map(spaced_json, choices))
    if choices := alternatives(schema):
        return " | ".join(map(_type, choices))
    if properties(schema):
        return _object(schema)
    kind = schema.get("type", "any")
    if kind == "array":
        return _type(mapping(schema, "items")) + "[]"
    return "number" if kind == "integer" else str(kind)


def _output_schema(output: Json) -> str:
    schema = json_text(without(output["schema"], _ENFORCED_UNSEEN))
    return f"{output.get('name', '')}\n\n{_comment(output.get('description'))}{schema}"


STYLE = Style(
    _tool, lambda call: call.name + call.arguments, lambda result: result.arguments, _output_schema
)
