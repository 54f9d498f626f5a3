"""One log record, batch line or bare body, as a Request."""

import re
from collections.abc import Iterable
from typing import Any
from urllib.parse import unquote

from cachewright.app.core.request import Api, Json, Request
from cachewright.app.core.times import parse_time
from cachewright.app.importers.bedrock import (
    from_converse,
    from_invocation,
    is_converse,
    is_invocation,
)
from cachewright.app.importers.gateways import (
    from_langfuse,
    from_litellm,
    is_langfuse,
    is_litellm,
    unpacked,
)
from cachewright.app.importers.gemini_arguments import are_gemini_arguments, from_gemini_arguments
from cachewright.app.wire.detect import detect_api
from cachewright.app.wire.spelling import field

PROMPT_FIELDS = frozenset(
    {"messages", "contents", "input", "generateContentRequest", "systemInstruction"}
)
BODIES = (
    *("request", "request_body", "requestBody", "body", "params", "kwargs", "json_data"),
    "modelInput",
)
USUAL_MODELS = {
    Api.MESSAGES: "claude-sonnet-5-5",
    Api.RESPONSES: "gpt-6.2-sol",
    Api.CHAT: "gpt-6.2-sol",
    Api.GENERATE_CONTENT: "gemini-3.8-flash",
    Api.INTERACTIONS: "gemini-3.8-flash",
}
CACHE_EXPIRY = frozenset({"ttl", "expireTime", "expire_time"})
_BATCH_IDS = frozenset({"custom_id", "key", "recordId"})
_LISTS = ("requests", "data")  # an Anthropic batch; a page of Langfuse's API
TIMES = (
    *("at", "timestamp", "startTime", "start_time", "created_at", "createdAt", "time"),
    *("ts", "@timestamp", "request_time"),
)
_REPLY_TIMES = ("created", "created_at", "createTime")
FIRST_TOKENS = ("first_token_at", "completionStartTime", "completion_start_time")
_USAGES = ("usage", "usageMetadata", "usage_metadata")
_USERS = ("user", "user_id", "userId", "end_user", "safety_identifier", "session_id", "sessionId")
_MODELS = ("model", "modelId", "model_id", "modelVersion")
_ABOUT_THE_CALL = frozenset({*TIMES, *FIRST_TOKENS, *_USAGES, "response", "session_id", "user_id"})
# SDK arguments that say how to send a body. Keys travel in these.
_TRANSPORT = frozenset(
    {"api_key", "apiKey", "api_base", "base_url", "headers", "extra_headers", "extra_query"}
    | {"url", "timeout", "http_options", "aws_access_key_id", "aws_secret_access_key"}
    | {"aws_session_token", "azure_ad_token", "vertex_credentials", "authorization"}
)
# Vertex's publisher stays in the id, since it tells the platform.
_MODEL_IN_URL = re.compile(
    r"/(?:(?=publishers/)|(?:models?|deployments)/)"
    r"((?:publishers/\w+/models/)?[^/?#]+?)(?::[A-Za-z]+|/|\?|$)"
)
_API_IN_URL = re.compile(r"(?i)(chat/completions|responses|messages|interactions)/?(?:\?|$)")


def records_in(value: Any) -> list[Any]:
    if isinstance(value, list):
        return value
    if isinstance(value, dict) and PROMPT_FIELDS.isdisjoint(value):
        inline = field(value, "batch", "inputConfig", "requests", "requests")  # Gemini's REST batch
        if isinstance(inline, list):
            return [{"key": "", **each} if isinstance(each, dict) else each for each in inline]
        for name in _LISTS:
            if isinstance(listed := value.get(name), list):
                return listed
    return [value]


def to_request(record: Any, line: int) -> Request | None:
    """None for a record that is rightly no request. Raises ValueError with the user's sentence."""
    if not isinstance(record, dict):
        raise ValueError("It is not a JSON object.")
    if "request" not in record:
        if is_langfuse(record):
            record = from_langfuse(record)
        elif is_litellm(record):
            record = from_litellm(record)
        elif is_invocation(record):
            record = from_invocation(record)
        if record is None:
            return None
    holder, body = _body_in(record)
    response = unpacked(record.get("response"))
    response = response if isinstance(response, dict) else {}
    url = _text((holder, record), ("url",)) or ""
    in_url = _MODEL_IN_URL.search(url) if url else None
    model = (
        _text((record, body), _MODELS)
        or (unquote(in_url[1]) if in_url else _text((response,), _MODELS))
        or ""
    )
    batch = body is not record and not _BATCH_IDS.isdisjoint(record)
    if url.endswith(("/embeddings", "/moderations")):
        raise ValueError("It is a call to an API that has no prompt cache.")
    if url.endswith("/cachedContents") and CACHE_EXPIRY.isdisjoint(body):
        body = body | {"ttl": "3600s"}  # Google's default, and the sign of a cache object
    elif is_converse(body):
        body = from_converse(body)
    elif are_gemini_arguments(body):
        body = from_gemini_arguments(body)
    at = _time(record, TIMES)
    api = _named_api(record, url) or detect_api(body, model)
    if api is None:
        raise ValueError("It is not a request to an API that Cachewright knows.")
    return Request(
        api,
        model,
        body,
        parse_time(_text((response,), _REPLY_TIMES)) if at is None else at,
        _time(record, FIRST_TOKENS),
        _object((record, response, response.get("body")), _USAGES),
        _object((record,), ("cache_object",)),
        _text((record, body, body.get("metadata")), _USERS),
        line,
        batch,
    )


def stand_in_for(request: Request) -> str:
    """A model for a request that names none, on the cloud that its body is written for."""
    cloud = str(request.body.get("anthropic_version")).partition("-")[0]
    spelling = {"bedrock": "global.anthropic.", "vertex": "publishers/anthropic/models/"}
    return spelling.get(cloud, "") + USUAL_MODELS[request.api]


def _body_in(record: Json) -> tuple[Json, Json]:
    """The body and what holds it, as in {"request": {"url": ..., "body": {...}}}."""
    holder = record
    for _ in range(3):
        held = (unpacked(holder[name]) for name in BODIES if name in holder)
        inner = next((value for value in held if isinstance(value, dict)), None)
        if inner is None:
            break
        if not PROMPT_FIELDS.isdisjoint(inner):
            return holder, _without(inner, _TRANSPORT)
        holder = inner
    if PROMPT_FIELDS.isdisjoint(record):
        raise ValueError("It holds no request: there is no messages, input or contents field.")
    # Some gateways take `usage` or `session_id` in a body, so alone they do not make a log line.
    counted = "token" in str(_object((record,), _USAGES)).lower()
    logged = counted or not record.keys().isdisjoint((*TIMES, "response"))
    return record, _without(record, _TRANSPORT | _ABOUT_THE_CALL if logged else _TRANSPORT)


def _without(body: Json, names: frozenset[str]) -> Json:
    return body if names.isdisjoint(body) else {k: v for k, v in body.items() if k not in names}


def _named_api(record: Json, url: str) -> Api | None:
    if isinstance(named := record.get("api"), str) and named.upper() in Api.__members__:
        return Api[named.upper()]
    found = _API_IN_URL.search(url) if url else None
    return Api(found[1].lower().partition("/")[0]) if found else None


def _time(record: Json, names: Iterable[str]) -> float | None:
    for name in names:
        if name in record and (value := record[name]) not in (None, ""):
            if (time := parse_time(value)) is None:
                raise ValueError(f"Its {name} is neither an ISO 8601 time nor an epoch number.")
            return time
    return None


def _text(places: Iterable[Any], names: Iterable[str]) -> str | None:
    for place in places:
        if place and isinstance(place, dict):
            for name in names:
                if name in place and (value := place[name]) and isinstance(value, str | int):
                    return str(value)
    return None


def _object(places: Iterable[Any], names: Iterable[str]) -> Json | None:
    for place in places:
        if place and isinstance(place, dict):
            for name in names:
                if isinstance(value := place.get(name), dict):
                    return value
    return None
