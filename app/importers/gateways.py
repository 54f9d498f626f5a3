"""LiteLLM and Langfuse records, rewritten as lines of the native log."""

from contextlib import suppress
from typing import Any

import orjson

from cachewright.app.core.request import Api, Json
from cachewright.app.importers.loose_json import strict

_LANGFUSE_TYPES = (
    *("GENERATION", "SPAN", "EVENT", "AGENT", "TOOL", "CHAIN"),
    *("RETRIEVER", "EVALUATOR", "EMBEDDING", "GUARDRAIL"),
)
_LANGFUSE_READS = ("input_cached_tokens", "input_cache_read", "cache_read_input_tokens")
_LANGFUSE_WRITES = (
    "input_cache_creation",
    "cache_creation_input_tokens",
    "input_cache_write_tokens",
)
# Logged parameters that reach the provider and bear on its cache or the bill.
_PARAMETERS = (
    *("tools", "tool_choice", "parallel_tool_calls", "response_format", "reasoning_effort"),
    *("thinking", "max_tokens", "max_completion_tokens", "cache_control", "prompt_cache_key"),
    *("prompt_cache_options", "prompt_cache_retention", "service_tier", "verbosity"),
)
CLIPPED = "litellm_truncated"


def unpacked(value: Any) -> Any:
    """Databases and gateways often keep JSON inside a string."""
    if isinstance(value, str) and value.startswith(("{", "[")):
        with suppress(ValueError):
            return strict(value)
    return value


def is_litellm(record: Json) -> bool:
    return (
        "startTime" in record
        and "messages" in record
        and ("call_type" in record or "cache_hit" in record or "prompt_tokens" in record)
    )


def is_langfuse(record: Json) -> bool:
    return record.get("type") in _LANGFUSE_TYPES


def _first(record: Json, *names: str) -> Any:
    return next((unpacked(record[name]) for name in names if record.get(name)), None)


def _mapping(record: Json, *names: str) -> Json:
    return value if isinstance(value := _first(record, *names), dict) else {}


def _parameters(record: Json, *names: str) -> Json:
    logged = _mapping(record, *names)
    return {name: unpacked(logged[name]) for name in _PARAMETERS if logged.get(name) is not None}


def _messages(value: Any) -> list[Any]:
    if isinstance(value, str) and value:
        return [{"role": "user", "content": value}]
    if not isinstance(value, list) or not value:
        raise ValueError("Its prompt was not logged.")
    return value


def from_litellm(record: Json) -> Json:
    messages = _messages(_first(record, "messages"))
    usage = _mapping(_mapping(record, "response"), "usage") or {
        name: record[name] for name in ("prompt_tokens", "completion_tokens") if name in record
    }
    body = {"model": record.get("model"), "messages": messages}
    return {
        "at": record["startTime"],
        "first_token_at": record.get("completionStartTime"),
        "api": Api.CHAT,  # whatever the provider
        "request": body | _parameters(record, "model_parameters"),
        "usage": usage or None,
        "user": _first(record, "end_user", "user", "session_id"),
    }


def from_langfuse(record: Json) -> Json:
    model = str(_first(record, "provided_model_name", "providedModelName", "model") or "")
    prompt = _first(record, "input")
    whole = isinstance(prompt, dict) and not {"messages", "contents", "input"}.isdisjoint(prompt)
    if not whole:
        prompt = {
            "messages": _messages(
                orjson.dumps(prompt).decode() if isinstance(prompt, dict) else prompt
            )
        }
    body = {"model": model, **_parameters(record, "model_parameters", "modelParameters"), **prompt}
    if tools := _langfuse_tools(_first(record, "tool_definitions", "toolDefinitions")):
        body.setdefault("tools", tools)
    counts = _mapping(record, "usage_details", "usageDetails")
    return {
        "at": _first(record, "start_time", "startTime"),
        "first_token_at": _first(record, "completion_start_time", "completionStartTime"),
        "request": body,
        "usage": _langfuse_usage(counts),
        "user": _first(record, "user_id", "userId", "session_id", "sessionId"),
    }


def _langfuse_tools(definitions: Any) -> list[Any]:
    """Exports map each tool's name to its description and parameters, as JSON in strings."""
    if not isinstance(definitions, dict):
        return definitions if isinstance(definitions, list) else []
    return [
        {
            "type": "function",
            "function": {"name": name, **{k: unpacked(v) for k, v in tool.items()}},
        }
        for name, packed in definitions.items()
        if isinstance(tool := unpacked(packed), dict)
    ]


def _langfuse_usage(details: Json) -> Json | None:
    """Langfuse's counts are disjoint: `input` leaves out what was read or written."""
    counts = {name: count for name, count in details.items() if isinstance(count, int | float)}
    plain = counts.get("input", counts.get("input_tokens"))
    if plain is None:
        return None
    read = next((counts[name] for name in _LANGFUSE_READS if name in counts), None)
    written = next((counts[name] for name in _LANGFUSE_WRITES if name in counts), None)
    outputs = [count for name, count in counts.items() if name.startswith("output")]
    whole, output = plain + (read or 0) + (written or 0), sum(outputs) if outputs else None
    cached = {"cached_tokens": read, "cache_write_tokens": written}
    return {"prompt_tokens": whole, "prompt_tokens_details": cached, "completion_tokens": output}
