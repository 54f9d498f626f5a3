"""Amazon Bedrock's invocation logs and Converse bodies, rewritten as Messages requests."""

from typing import Any

from cachewright.app.core.request import Json
from cachewright.app.wire.shapes import json_text
from cachewright.app.wire.spelling import field

_OPTIONS = {"maxTokens": "max_tokens", "topP": "top_p", "stopSequences": "stop_sequences"}
_CONVERSE_FIELDS = frozenset({"inferenceConfig", "toolConfig", "additionalModelRequestFields"})


def is_invocation(record: Json) -> bool:
    return "modelId" in record and "operation" in record and "input" in record


def from_invocation(record: Json) -> Json:
    if not isinstance(body := field(record, "input", "inputBodyJson"), dict):
        raise ValueError("Its prompt was not logged, or is in a file of its own.")
    usage = field(record, "output", "outputBodyJson", "usage")
    if written := field(usage, "cacheWriteInputTokens"):
        usage = usage | {"cache_creation_input_tokens": written}
    at, model = record.get("timestamp"), record["modelId"]
    return {"at": at, "model": model, "request": body, "usage": usage}


def is_converse(body: Json) -> bool:
    """Its parts are told apart by their one key, and have no type."""
    if not isinstance(messages := body.get("messages"), list) or not messages:
        return False
    parts = messages[0].get("content") if isinstance(messages[0], dict) else None
    if not isinstance(parts, list) or not parts or not isinstance(parts[0], dict):
        return False
    named = "modelId" in body or not _CONVERSE_FIELDS.isdisjoint(body)
    return "type" not in parts[0] and (named or "model" not in body)


def from_converse(body: Json) -> Json:
    """The body that InvokeModel takes for the same prompt. A cache point marks the part before."""
    try:
        return _from_converse(body)
    except (AttributeError, TypeError, KeyError) as error:
        raise ValueError("It is not a well-formed Converse request.") from error


def _from_converse(body: Json) -> Json:
    written: list[Json] = []

    def parts(given: list[Json]) -> list[Json]:
        own = []
        for part in given:
            if "cachePoint" not in part:
                own.append(_part(part))
                written.append(own[-1])
            elif written:
                written[-1]["cache_control"] = part["cachePoint"] | {"type": "ephemeral"}
        return own

    config = body.get("toolConfig") or {}
    choice = (config.get("toolChoice") or {}).items()
    fields = {
        **{_OPTIONS.get(k, k): v for k, v in (body.get("inferenceConfig") or {}).items()},
        **(body.get("additionalModelRequestFields") or {}),
        "tool_choice": next(({"type": kind, **named} for kind, named in choice), None),
        "tools": parts(config.get("tools") or []),
        "system": parts(body.get("system") or []),
        "messages": [{"role": m["role"], "content": parts(m["content"])} for m in body["messages"]],
    }
    kept = {name: value for name, value in fields.items() if value not in (None, [])}
    return {"anthropic_version": "bedrock-2023-05-31", **kept}


def _part(part: Json) -> Any:
    match part:
        case {"text": text}:
            return {"type": "text", "text": text}
        case {"json": value}:
            return {"type": "text", "text": json_text(value)}
        case {"toolSpec": {"inputSchema": {"json": schema}, **named}}:
            return {**named, "input_schema": schema}
        case {"toolUse": {"toolUseId": call_id, **call}}:
            return {"type": "tool_use", "id": call_id, **call}
        case {"toolResult": {"toolUseId": call_id, "content": content, **rest}}:
            result = {"tool_use_id": call_id, "content": list(map(_part, content))}
            failed = {"is_error": True} if rest.get("status") == "error" else {}
            return {"type": "tool_result", **result, **failed}
        case {"reasoningContent": {"reasoningText": {"text": text, **signed}}}:
            return {"type": "thinking", "thinking": text, **signed}
        case {"image": {"format": form, "source": {"bytes": data}}}:
            return _file("image", f"image/{form}", data)
        case {"document": {"format": "pdf", "source": {"bytes": data}}}:
            return _file("document", "application/pdf", data)
    return dict(part)


def _file(kind: str, media_type: str, data: Any) -> Json:
    return {"type": kind, "source": {"type": "base64", "media_type": media_type, "data": data}}
