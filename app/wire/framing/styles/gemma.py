"""Gemini 3 and later: JSON with bare keys and a control token for each quote, as Gemma has it."""

from typing import Any

from cachewright.app.wire.framing.styles.schema import (
    Style,
    arguments_of,
    inlined,
    spaced_json,
    without,
)
from cachewright.app.wire.pieces import Call, Declaration

_QUOTE = "0"  # like the control token, a digit is one token and never joins its neighbours


def _tool(tool: Declaration) -> str:
    fields = {
        "description": tool.description,
        "parameters": inlined(tool.schema),
        "response": tool.returns,
    }
    return f"declaration:{tool.name}{_write(without(fields, ('$schema', 'additionalProperties')))}"


def _write(value: Any, key: str = "") -> str:
    if isinstance(value, str):
        return _QUOTE + (value.upper() if key == "type" else value) + _QUOTE
    if isinstance(value, list):
        return f"[{','.join(map(_write, value))}]"
    if isinstance(value, dict):
        filled = sorted(name for name in value if value[name] not in (None, "", [], {}))
        return "{" + ",".join(f"{name}:{_write(value[name], name)}" for name in filled) + "}"
    return spaced_json(value)


def _call(call: Call) -> str:
    return f"call:{call.name}{_write(arguments_of(call))}"


def _result(result: Call) -> str:
    return f"response:{result.name}{_write(arguments_of(result))}"


STYLE = Style(_tool, _call, _result, lambda _: "")
