"""The definitions in a Tools block, however they are wrapped."""

from typing import Any


def listed(value: Any) -> list[Any]:
    """A list, a single definition, or a list inside an MCP reply or a request."""
    for key in ("result", "tools"):
        if isinstance(value, dict) and key in value and not {"name", "type"} & value.keys():
            value = value[key]
    return value if isinstance(value, list) else [value]
