"""What a provider reported, from the usage object of any of the five APIs."""

import math
from typing import Any

from cachewright.app.core.request import Api, Json
from cachewright.app.core.usage import Basis, Usage
from cachewright.app.wire.spelling import snake_case


def read_usage(api: Api, raw: Json, *, third_party: bool = False) -> Usage | None:
    """None if it holds no prompt size, or figures that cannot all be true.

    The fields choose the reading, since gateways log one API's usage beside another's request.
    `api` settles only a bare `input_tokens`, which leaves cached tokens out on Messages alone.
    `third_party` is for a server that may only imitate the API.
    """
    fields = _fields(raw)
    if "prompt_token_count" in fields:
        usage = _generate_content(fields, third_party)
    elif "total_input_tokens" in fields:
        usage = _interactions(fields)
    elif "prompt_tokens" in fields:
        usage = _openai(fields, "prompt_tokens", "completion_tokens")
    elif "input_tokens_details" not in fields and (
        api is Api.MESSAGES or "cache_read_input_tokens" in fields
    ):
        usage = _messages(fields)
    else:
        usage = _openai(fields, "input_tokens", "output_tokens")
    return usage if usage and usage.plain >= 0 else None


def _fields(raw: Any) -> Json:
    if not isinstance(raw, dict):
        return {}
    return {
        snake_case(key): value
        for key, value in raw.items()
        if value is not None and isinstance(key, str)
    }


def _count(fields: Json, *names: str) -> int | None:
    """The sum of those that are counts; None if none is."""
    found = [v for name in names if type(v := fields.get(name)) in (int, float) and v is not None]
    counts = [int(value) for value in found if 0 <= value < math.inf]
    return sum(counts) if counts else None


def _split(written: int | None, long: int | None) -> tuple[int | None, int | None]:
    """Short and long writes. Without a split, all of it went to the default lifetime."""
    if written is None:
        return None, None
    long = min(long or 0, written)
    return written - long, long


def _messages(fields: Json) -> Usage | None:
    if (plain := _count(fields, "input_tokens")) is None:
        return None
    read, written = (_count(fields, f"cache_{kind}_input_tokens") for kind in ("read", "creation"))
    long = _count(_fields(fields.get("cache_creation")), "ephemeral_1h_input_tokens")
    total = plain + (read or 0) + (written or 0)
    output = _count(fields, "output_tokens")
    return Usage(Basis.REPORTED, total, read, *_split(written, long), output)


def _openai(fields: Json, prompt: str, output: str) -> Usage | None:
    if (total := _count(fields, prompt)) is None:
        return None
    details = _fields(fields.get(f"{prompt}_details"))
    read, written = _count(details, "cached_tokens"), _count(details, "cache_write_tokens")
    long = _count(_fields(details.get("cache_write_tokens_details")), "ttl_12h_tokens")
    # Gateways to Claude add its own fields to this shape.
    read = _count(fields, "cache_read_input_tokens") if read is None else read
    written = _count(fields, "cache_creation_input_tokens") if written is None else written
    return Usage(Basis.REPORTED, total, read, *_split(written, long), _count(fields, output))


def _generate_content(fields: Json, third_party: bool) -> Usage | None:
    if (total := _count(fields, "prompt_token_count", "tool_use_prompt_token_count")) is None:
        return None
    read = _count(fields, "cached_content_token_count")
    # Google leaves every zero out of its JSON. Behind a proxy, its breakdown gives it away.
    if not third_party or "prompt_tokens_details" in fields:
        read = read or 0
    output = _count(fields, "candidates_token_count", "thoughts_token_count") or 0
    return Usage(Basis.REPORTED, total, read, output=output)


def _interactions(fields: Json) -> Usage | None:
    if (total := _count(fields, "total_input_tokens", "total_tool_use_tokens")) is None:
        return None
    output = _count(fields, "total_output_tokens", "total_thought_tokens")
    return Usage(Basis.REPORTED, total, _count(fields, "total_cached_tokens"), output=output)
