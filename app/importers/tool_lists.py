"""Lists of tool definitions, from any provider or an MCP server."""

from typing import Any

from cachewright.app.core.request import Json
from cachewright.app.layout.tool_lists import listed
from cachewright.app.wire.spelling import field

_SCHEMAS = ("input_schema", "inputSchema", "parameters", "parametersJsonSchema")
_MCP_ONLY = {
    "title",
    "output_schema",
    "icons",
    "annotations",
    "meta",
}  # as its Python SDK dumps them
_WRAPPERS = ("function", "functionDeclarations", "function_declarations")


def tools_in(values: list[Any]) -> list[Json]:
    """Empty unless all of the values are tools, or hold a list of them."""
    tools = [tool for value in values for tool in listed(value)]
    if not all(
        isinstance(tool, dict) and ("name" in tool or "type" in tool or _defines(tool))
        for tool in tools
    ):
        return []
    return [_portable(tool) for tool in tools] if any(map(_defines, tools)) else []


def _defines(tool: Json) -> bool:
    return any(isinstance(tool.get(name), dict | list) for name in _WRAPPERS) or (
        "name" in tool and any(isinstance(tool.get(name), dict) for name in _SCHEMAS)
    )


def _portable(tool: Json) -> Json:
    """MCP's titles, icons and output schemas are for the client, and reach no model."""
    if "inputSchema" not in tool and not ("input_schema" in tool and tool.keys() & _MCP_ONLY):
        return tool
    kept = {name: tool[name] for name in ("name", "description") if tool.get(name) is not None}
    return kept | {"input_schema": field(tool, "inputSchema")}
