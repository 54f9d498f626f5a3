"""Tool definitions in any provider's shape, or MCP's, as one API takes them."""

import re
from functools import lru_cache
from typing import Any, NamedTuple

from cachewright.app.catalog.routing import API_NAMES
from cachewright.app.core.errors import UserError
from cachewright.app.core.request import Api, Json
from cachewright.app.layout.parts import Part
from cachewright.app.layout.tool_lists import listed
from cachewright.app.wire.draft import ANTHROPIC_MARKER, Draft, json_of, parse_once
from cachewright.app.wire.spelling import field

DECLARATIONS = "functionDeclarations"
PLAIN_CHOICES = ("auto", "none", "required")  # any other tool choice is a tool's name
_SCHEMA_KEYS = (
    "input_schema",
    "inputSchema",
    "parameters",
    "parametersJsonSchema",
    "parameters_json_schema",
)
_SCHEMA_KEY = {Api.MESSAGES: "input_schema", Api.GENERATE_CONTENT: "parametersJsonSchema"}
_OPTIONS = {
    Api.MESSAGES: ("strict", "defer_loading"),
    Api.RESPONSES: ("strict", "defer_loading"),
    Api.CHAT: ("strict",),
}
_ANTHROPIC_BUILT_IN = re.compile(r".*_\d{8}|mcp_toolset")
_GOOGLE_BUILT_IN = ("google_search", "google_maps", "url_context", "code_execution", "mcp_server")


class Translation(NamedTuple):
    tools: tuple[Json, ...]  # for generateContent, a translated one is a bare declaration
    dropped: tuple[str, ...]


def definitions(draft: Draft, part: Part) -> tuple[Json, ...]:
    """Those already in this API's shape, or imported `verbatim`, pass untouched."""
    if not part.text.strip():
        return ()
    if not all(isinstance(tool, dict) for tool in listed(json_of(part.block, part.text))):
        raise UserError(f"“{part.block.name}” must be a JSON list of tool definitions.")
    if draft.flag(part, "verbatim"):
        return tuple(listed(parse_once(part.text)))
    try:
        translation = translate(part.text, draft.route.api)
    except ValueError as error:
        raise UserError(f"“{part.block.name}” has {error}.") from error
    for sentence in translation.dropped:
        draft.drop(sentence)
    return translation.tools


def write_tools(draft: Draft, parts: list[Part], *, markable: bool) -> list[Json] | None:
    tools: list[Json] = []
    for part in parts:
        own = definitions(draft, part)
        for tool in own:
            draft.placed["tools", len(tools)] = part
            tools.append(tool)
        if not tools:
            draft.ignore_marker(part, "No tool is sent before it.")
        elif part.marker and markable:
            tools[-1] = draft.spell(part, "part", draft.mark(part, tools[-1]))
        else:
            draft.ignore_marker(part, "OpenAI takes no breakpoint on tool definitions.")
    return tools or None


@lru_cache(maxsize=512)
def translate(text: str, api: Api) -> Translation:
    tools: list[Json] = []
    dropped: list[str] = []
    for tool in listed(parse_once(text)):
        if tool.get(ANTHROPIC_MARKER):
            tool = {key: value for key, value in tool.items() if key != ANTHROPIC_MARKER}
            dropped.append("A cache_control inside a tool is left out: use a breakpoint instead.")
        if api in _homes(tool):
            tools.append(tool)
            continue
        functions, built_in = _functions(tool)
        tools += (_definition(function, api, dropped) for function in functions)
        dropped += (
            f"The tool “{name}” is left out: {API_NAMES[api]} does not have it."
            for name in built_in
        )
    return Translation(tuple(tools), tuple(dict.fromkeys(dropped)))


def _homes(tool: Json) -> tuple[Api, ...]:
    kind = tool.get("type")
    if "input_schema" in tool or _ANTHROPIC_BUILT_IN.fullmatch(str(kind)):
        return (Api.MESSAGES,)
    if kind is None:
        return () if "name" in tool or "function" in tool else (Api.GENERATE_CONTENT,)
    if isinstance(tool.get(str(kind)), dict):
        return (Api.CHAT,)
    if kind == "function" and tool.keys() <= {"type", "name", "description", "parameters"}:
        return (Api.RESPONSES, Api.INTERACTIONS)
    return (Api.INTERACTIONS,) if kind in _GOOGLE_BUILT_IN else (Api.RESPONSES,)


def _functions(tool: Json) -> tuple[list[Any], list[str]]:
    """The functions that an entry defines, and the names of the provider's own tools in it."""
    kind = tool.get("type")
    if isinstance(tool.get("function"), dict):
        return [tool["function"]], []
    if kind == "function" or "input_schema" in tool or (kind is None and "name" in tool):
        return [tool], []
    if kind is not None:
        return [], [str(tool.get("name") or kind)]
    declared = field(tool, DECLARATIONS)
    others = [key for key, value in tool.items() if value is not None and value is not declared]
    return listed(declared or []), others


def _definition(function: Any, api: Api, dropped: list[str]) -> Json:
    if not isinstance(function, dict) or not isinstance(function.get("name"), str):
        raise ValueError("a tool without a name")
    schema_key = _SCHEMA_KEY.get(api, "parameters")
    made: Json = {}
    for key, value in function.items():
        if value is None or value is False or key == "type":
            continue
        if key in _SCHEMA_KEYS:
            made[schema_key] = _json_schema(value) if key == "parameters" else value
        elif key in ("name", "description", *_OPTIONS.get(api, ())):
            made[key] = value
        else:
            dropped.append(f"The tools’ “{key}” is left out: {API_NAMES[api]} does not take it.")
    if api is Api.GENERATE_CONTENT:
        return made
    made.setdefault(schema_key, {"type": "object", "properties": {}})
    if api is Api.RESPONSES:
        made.setdefault("strict", False)  # unlike the others, it is strict unless told
    if api is Api.CHAT:
        return {"type": "function", "function": made}
    return made if api is Api.MESSAGES else {"type": "function", **made}


def _json_schema(schema: Any) -> Any:
    """Gemini's own schemas spell types in capitals."""
    if isinstance(schema, list):
        return [_json_schema(item) for item in schema]
    if not isinstance(schema, dict):
        return schema
    made = dict(schema)
    if isinstance(kind := schema.get("type"), str):
        made["type"] = kind.lower()
    if isinstance(properties := schema.get("properties"), dict):
        made["properties"] = {name: _json_schema(value) for name, value in properties.items()}
    return made | {key: _json_schema(schema[key]) for key in ("items", "anyOf") if key in schema}
