"""Gemini 2: a Python stub for each tool, with a dataclass for each nested object."""

from cachewright.app.core.request import Json
from cachewright.app.wire.framing.styles.schema import (
    Style,
    alternatives,
    arguments_of,
    inlined,
    listed,
    mapping,
    properties,
    spaced_json,
)
from cachewright.app.wire.pieces import Call, Declaration

_TYPES = {
    "string": "str",
    "integer": "int",
    "number": "float",
    "boolean": "bool",
    "object": "dict",
    "null": "None",
}


def _tool(tool: Declaration) -> str:
    classes: list[str] = []
    fields, docs = _fields(inlined(tool.schema), _camel(tool.name), classes)
    parameters = "".join(f"    {field},\n" for field in fields)
    docstring = f'  """{tool.description}\n\n  Args:\n{docs}  """\n'
    return f"{''.join(classes)}def {tool.name}(\n{parameters}) -> dict:\n{docstring}"


def _camel(name: str) -> str:
    return name.title().replace("_", "")


def _fields(schema: Json, owner: str, classes: list[str]) -> tuple[list[str], str]:
    fields, docs = [], ""
    for name, field in properties(schema).items():
        default = "" if name in listed(schema, "required") else " | None = None"
        fields.append(f"{name}: {_type(field, owner + _camel(name), classes)}{default}")
        docs += f"    {name}: {field.get('description', '')}\n"
    return fields, docs


def _type(schema: Json, name: str, classes: list[str]) -> str:
    if choices := listed(schema, "enum"):
        return f"Literal[{', '.join(map(repr, choices))}]"
    if choices := alternatives(schema):
        return " | ".join(_type(choice, name, classes) for choice in choices)
    if properties(schema):
        fields, docs = _fields(schema, name, classes)
        docstring = f'  """{schema.get("description", "")}\n\n  Attributes:\n{docs}  """\n'
        body = "".join(f"  {field}\n" for field in fields)
        classes.append(
            f"@dataclasses.dataclass(kw_only=True)\nclass {name}:\n{docstring}{body}\n\n"
        )
        return name
    kind = str(schema.get("type", "any")).lower()
    if kind == "array":
        return f"list[{_type(mapping(schema, 'items'), name, classes)}]"
    return _TYPES.get(kind, "Any")


def _call(call: Call) -> str:
    arguments = (f"{name}={spaced_json(value)}" for name, value in arguments_of(call).items())
    return f"{call.name}({', '.join(arguments)})"


def _result(result: Call) -> str:
    return spaced_json({f"{result.name}_response": arguments_of(result)})


STYLE = Style(_tool, _call, _result, lambda _: "")
