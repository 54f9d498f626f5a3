"""LiteLLM and Langfuse records, rewritten as lines of the native log."""

import re
from contextlib import suppress
from typing import Any

from cachewright.app.core.request import Api, Json
from cachewright.app.importers.loose_json import strict
from cachewright.app.wire.detect import detect_api
from cachewright.app.wire.shapes import json_text
from cachewright.app.wire.spelling import field

_LANGFUSE_TYPES = (
    *("GENERATION", "SPAN", "EVENT", "AGENT", "TOOL", "CHAIN"),
    *("RETRIEVER", "EVALUATOR", "EMBEDDING", "GUARDRAIL"),
)
# Integrations name a count in different ways, and one record may use several. The names that a
# pattern matches are parts of one count, split by lifetime or modality.
_LANGFUSE_PLAIN = ("input(_tokens|_modality_.*|_audio(_tokens)?)?",)
_LANGFUSE_READS = (
    *("input_cached_tokens", "input_cache_read", "cache_read_input_tokens"),
    "cached_modality_.*",
)
_LANGFUSE_WRITES = (
    *("input_cache_creation", "input_cache_write_tokens", "input_ephemeral_(5m|1h)_input_tokens"),
    "input_cache_creation_(5m|1h)|cache_creation_input_tokens",
)
_LANGFUSE_LONG_WRITES = ("input_cache_creation_1h", "input_ephemeral_1h_input_tokens")
# Logged parameters that reach the provider and bear on its cache or the bill.
_PARAMETERS = (
    *("tools", "tool_choice", "parallel_tool_calls", "response_format", "reasoning_effort"),
    *("thinking", "max_tokens", "max_completion_tokens", "cache_control", "prompt_cache_key"),
    *("prompt_cache_options", "prompt_cache_retention", "service_tier", "verbosity"),
    *("instructions", "reasoning", "text", "previous_response_id", "output_config", "speed"),
)
_NO_PROMPT_CACHE = re.compile("embed|image|speech|transcription|rerank|moderation")
CLIPPED = "litellm_truncated"
CLIPPED_NOTE = "LiteLLM clipped long text in this log, so counts and costs are low."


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
    unset = (None, "Infinity")  # Langfuse's word for no limit
    return {name: unpacked(logged[name]) for name in _PARAMETERS if logged.get(name) not in unset}


def _prompt(logged: Any) -> Json:
    """Both log the turns of any API as one list, with the system text first."""
    if isinstance(logged, str) and logged:
        return {"messages": [{"role": "user", "content": logged}]}
    if not isinstance(logged, list) or not logged or not all(isinstance(t, dict) for t in logged):
        raise ValueError("Its prompt was not logged.")
    if any("parts" in turn for turn in logged):
        return {"contents": logged}
    if any(_is_responses_item(turn) for turn in logged):
        return {"input": logged}
    # Langfuse's LangChain callback lists tool definitions as turns.
    tools = [turn for turn in logged if field(turn, "content", "type") == "function"]
    prompt = {"messages": [turn for turn in logged if turn not in tools]}
    return prompt | {"tools": [turn["content"] for turn in tools]} if tools else prompt


def _part_types(turn: Json) -> set[str]:
    parts = turn.get("content")
    return {str(field(part, "type")) for part in parts} if isinstance(parts, list) else set()


def _is_responses_item(turn: Json) -> bool:
    return ("type" in turn and "role" not in turn) or "input_text" in _part_types(turn)


def _with_system_apart(body: Json, *, known: bool = False) -> Json:
    """A Messages body gets its system text back, or it would be read as Chat Completions."""
    turns = body.get("messages")
    if "system" in body or not isinstance(turns, list) or not turns:
        return body
    if field(turns[0], "role") == "system" and (
        known or detect_api(body | {"messages": turns[1:]}, "") is Api.MESSAGES
    ):
        return body | {"system": turns[0].get("content"), "messages": turns[1:]}
    return body


def from_litellm(record: Json) -> Json | None:
    """None where no provider ran the prompt: a failure, an embedding, or LiteLLM's own cache."""
    call = str(record.get("call_type"))
    unsent = record.get("cache_hit") in (True, "True") or record.get("status") == "failure"
    if unsent or _NO_PROMPT_CACHE.search(call):
        return None
    usage = _mapping(_mapping(record, "response"), "usage") or {
        name: record[name] for name in ("prompt_tokens", "completion_tokens") if name in record
    }
    prompt = _prompt(_first(record, "messages"))
    if "responses" in call and "messages" in prompt:
        prompt = {"input": prompt["messages"]}
    body = {"model": record.get("model"), **prompt, **_parameters(record, "model_parameters")}
    api = Api.CHAT if "messages" in body else None  # whatever the provider
    if "anthropic_messages" in call:
        api, body = Api.MESSAGES, _with_system_apart(body, known=True)
    return {
        "at": record["startTime"],
        "first_token_at": record.get("completionStartTime"),
        "api": api,
        "request": body,
        "usage": usage or None,
        "user": _first(record, "end_user", "user", "session_id"),
    }


def from_langfuse(record: Json) -> Json | None:
    if record["type"] != "GENERATION":
        return None
    model = str(_first(record, "provided_model_name", "providedModelName", "model") or "")
    prompt = _first(record, "input")
    whole = isinstance(prompt, dict) and not {"messages", "contents", "input"}.isdisjoint(prompt)
    if not whole:
        prompt = _prompt(json_text(prompt) if isinstance(prompt, dict) else prompt)
    body = {"model": model, **_parameters(record, "model_parameters", "modelParameters"), **prompt}
    if tools := _langfuse_tools(_first(record, "tool_definitions", "toolDefinitions")):
        body.setdefault("tools", tools)
    counts = _mapping(record, "usage_details", "usageDetails")
    return {
        "at": _first(record, "start_time", "startTime"),
        "first_token_at": _first(record, "completion_start_time", "completionStartTime"),
        "request": _with_system_apart(body),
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

    def total(patterns: tuple[str, ...]) -> float | None:
        ways = ([n for name, n in counts.items() if re.fullmatch(p, name)] for p in patterns)
        return max((sum(parts) for parts in ways if parts), default=None)

    if (plain := total(_LANGFUSE_PLAIN)) is None:
        return None
    read, written = total(_LANGFUSE_READS), total(_LANGFUSE_WRITES)
    long = {"ttl_12h_tokens": total(_LANGFUSE_LONG_WRITES)}  # this shape's name for a long write
    cached = {
        "cached_tokens": read,
        "cache_write_tokens": written,
        "cache_write_tokens_details": long,
    }
    return {
        "prompt_tokens": plain + (read or 0) + (written or 0),
        "prompt_tokens_details": cached,
        "completion_tokens": total(("output.*",)),
    }
