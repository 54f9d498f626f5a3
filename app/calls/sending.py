"""What can be asked of an endpoint: a streamed call, a token count, a sign of life."""

import time
from dataclasses import dataclass, field, replace
from urllib.parse import quote

import httpx2
import orjson

from cachewright.app.calls.addresses import Address
from cachewright.app.calls.connection import Connection, Departure
from cachewright.app.calls.failures import CallFailed, quoted
from cachewright.app.calls.replies import Reply
from cachewright.app.catalog.hosts import PATHS
from cachewright.app.core.request import Api, Json, Request

_PATHS = PATHS | {Api.INTERACTIONS: "interactions"}
# The count endpoints refuse what only concerns the reply.
_COUNTED = {
    Api.MESSAGES: ("system", "tools", "tool_choice", "thinking", "output_config", "messages"),
    Api.RESPONSES: ("instructions", "tools", "tool_choice", "text", "reasoning", "input"),
}


@dataclass(slots=True)
class Exchange:
    """Filled in as it happens, so that a failed or cancelled call still tells what it got to."""

    departure: Departure = field(default_factory=Departure)
    reply: Reply = field(default_factory=Reply)
    first_token_seconds: float | None = None

    def elapsed(self) -> float | None:
        return None if self.departure.clock is None else time.perf_counter() - self.departure.clock


def as_sent(request: Request, address: Address) -> Json:
    """The body with the only flags that a test adds: stream it, and do not store it."""
    body = {name: value for name, value in request.body.items() if name != "background"}
    if request.api is not Api.GENERATE_CONTENT:
        body["stream"] = True
    if request.api is Api.CHAT:
        body["stream_options"] = {**(body.get("stream_options") or {}), "include_usage": True}
    # Vertex refuses the field on this API, and Gemini's imitation of Chat Completions does too.
    refuses = (request.api is Api.GENERATE_CONTENT and address.platform == "vertex") or (
        request.api is Api.CHAT and address.at_google
    )
    if request.api is not Api.MESSAGES and not refuses:
        body["store"] = False
    return body


def with_diagnosis(request: Request, previous: str | None) -> Request:
    """Asks the provider to compare this request with the one that got the reply `previous`."""
    body = dict(request.body)
    if request.api is Api.MESSAGES:
        body["diagnostics"] = {"previous_message_id": previous}
    else:
        body["store"] = True  # it is not documented to compare with a response it did not keep
        if previous:
            options = body.get("prompt_cache_options") or {}
            body["prompt_cache_options"] = options | {"comparison_response_id": previous}
    return replace(request, body=body)


def gemini_model(model: str, address: Address) -> str:
    """The model's resource name, as Gemini's paths and cache objects spell it."""
    name = "models/" + quote(model.rpartition("models/")[2], safe="@")
    if address.platform != "vertex":
        return name
    return f"projects/{address.project}/locations/{address.region}/publishers/google/{name}"


async def send(connection: Connection, request: Request, exchange: Exchange) -> None:
    """Sends `request.body` as it stands. Raises CallFailed unless a whole reply comes back."""
    address, reply = connection.address, exchange.reply
    path = _PATHS.get(request.api) or (
        f"{gemini_model(request.model, address)}:streamGenerateContent?alt=sse"
    )
    opening = connection.exchange("POST", path, request.body, exchange.departure, stream=True)
    async with opening as response:
        if streamed := "text/event-stream" in response.headers.get("content-type", ""):
            await _read_events(response, request.api, exchange)
        else:
            whole = orjson.loads(await response.aread())
            for chunk in whole if isinstance(whole, list) else [whole]:
                reply.take(request.api, chunk)
    if reply.error:
        raise CallFailed(f"{address.host} ended its reply with an error{quoted(reply.error)}")
    if not reply.complete and streamed:
        raise CallFailed(f"The stream from {address.host} was cut off before it gave its usage.")
    if not reply.complete:
        raise CallFailed(f"{address.host} answered, but not with a reply of the {request.api} API.")


async def _read_events(response: httpx2.Response, api: Api, exchange: Exchange) -> None:
    reply = exchange.reply
    # Responses repeats the whole of the instructions and tools in its events, so they can be large.
    async for event in httpx2.EventSource(response, max_event_size=2**28):
        if event.data.strip() == "[DONE]":
            reply.complete |= api is Api.CHAT  # from a server that reports no usage at all
        elif event.data and not reply.error:
            reply.take(api, orjson.loads(event.data))
        if reply.generating and exchange.first_token_seconds is None:
            exchange.first_token_seconds = exchange.elapsed()


async def count_tokens(connection: Connection, request: Request) -> int:
    """The provider's own count of the whole prompt. It is free and touches no cache."""
    address = connection.address
    if request.api in _COUNTED:
        method = "count_tokens" if request.api is Api.MESSAGES else "input_tokens"
        path = f"{PATHS[request.api]}/{method}"
        body = {k: v for k, v in request.body.items() if k in ("model", *_COUNTED[request.api])}
    elif request.api is Api.GENERATE_CONTENT:
        model = gemini_model(request.model, address)
        path, body = f"{model}:countTokens", _without_cache_object(request)
        if address.platform != "vertex":  # only this form counts system text and tools
            body = {"generateContentRequest": {"model": model, **body}}
    else:
        raise CallFailed(f"The {request.api} API has no count endpoint. A test call reports one.")
    answer = await connection.ask("POST", path, body)
    for name in ("input_tokens", "inputTokens", "totalTokens"):
        if isinstance(count := answer.get(name), int) and count > 0:
            return count
    raise CallFailed(f"{address.host} answered without a token count.")


def _without_cache_object(request: Request) -> Json:
    cached = request.cache_object or {}
    names = ("systemInstruction", "system_instruction", "tools")
    body = {k: v for k, v in (cached | request.body).items() if k in names}
    return body | {"contents": [*cached.get("contents", ()), *request.body.get("contents", ())]}


async def check_connection(connection: Connection, model: str) -> None:
    """Proves the address and the key with a request that costs nothing."""
    address = connection.address
    if address.cloud:  # neither lists models on this host
        hello: Json = {"model": model, "messages": [{"role": "user", "content": "Hello"}]}
        if address.api is Api.MESSAGES:
            await count_tokens(connection, Request(Api.MESSAGES, model, hello))
        else:
            hello = {"contents": [{"role": "user", "parts": [{"text": "Hello"}]}]}
            await count_tokens(connection, Request(Api.GENERATE_CONTENT, model, hello))
    elif address.platform == "openrouter":  # it lists its models to anyone
        await connection.ask("GET", "/v1/key" if address.api is Api.MESSAGES else "/key")
    else:
        paths = {Api.MESSAGES: "/v1/models", Api.RESPONSES: "/models", Api.CHAT: "/models"}
        await connection.ask("GET", paths.get(address.api, "models"))
