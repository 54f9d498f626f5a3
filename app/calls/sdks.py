"""Each provider's SDK, set up to send one request exactly as given and hand back the response.

The SDKs supply addresses, headers, signing and cloud credentials. Their typed methods are passed
over because they rebuild a body, dropping unknown fields and reordering keys, and because Gemini's
retry and continue by themselves. A cache notices the first; the bill notices the second.
"""

import os
import threading
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import Any

import httpx2

from cachewright.app.calls.addresses import Address
from cachewright.app.catalog.hosts import SDKS
from cachewright.app.core.request import Api, Json

# Method, path, body, and whether to return before the response's body has arrived.
Requester = Callable[[str, str, Json | None, bool], Awaitable[Any]]

_SDK_VARIABLES = (
    "ANTHROPIC_",
    "OPENAI_",
    "GOOGLE_GENAI_",
    "GOOGLE_API_KEY",
    "GEMINI_",
    "AWS_BEARER",
)
_environment_lock = threading.Lock()


def load_sdk(api: Api) -> None:
    """Takes seconds the first time."""
    import_module(SDKS[api].module)


def requester(address: Address, key: str | None, http: httpx2.AsyncClient) -> Requester:
    """With no key, a cloud's client finds its own credentials."""
    load_sdk(address.api)
    billing = {
        name: os.environ.get(variable) if address.own_host else None
        for name, variable in (("organization", "OPENAI_ORG_ID"), ("project", "OPENAI_PROJECT_ID"))
    }
    with _environment_lock, _without_sdk_variables():
        if address.api is Api.MESSAGES:
            return _anthropic(address, key, http)
        if address.api in (Api.RESPONSES, Api.CHAT):
            return _openai(address, key, http, billing)
        return _gemini(address, key, http)


@contextmanager
def _without_sdk_variables() -> Iterator[None]:
    """They could add headers, change the host, swap the key or log the traffic."""
    hidden = {n: os.environ.pop(n) for n in list(os.environ) if n.startswith(_SDK_VARIABLES)}
    try:
        yield
    finally:
        os.environ.update(hidden)


def _anthropic(address: Address, key: str | None, http: httpx2.AsyncClient) -> Requester:
    import anthropic

    options: Json = {"base_url": address.base_url, "max_retries": 0, "http_client": http}
    client: Any
    if address.platform == "bedrock":
        for module in ("eventstream", "loaders", "parsers"):  # else timed as the first token
            import_module(f"botocore.{module}")
        # With any middleware, the client turns AWS's binary frames into ordinary events.
        client = anthropic.AsyncAnthropicBedrock(
            api_key=key, aws_region=address.region, middleware=[_pass_on], **options
        )
    elif address.platform == "vertex":
        client = anthropic.AsyncAnthropicVertex(
            access_token=key,
            region=address.region or "",
            project_id=address.project or "",
            **options,
        )
    else:
        client = anthropic.AsyncAnthropic(api_key=key, **options)
    return _through(client, anthropic.AsyncStream[object])


async def _pass_on(request: Any, call_next: Any) -> Any:
    return await call_next(request)


def _openai(
    address: Address, key: str | None, http: httpx2.AsyncClient, billing: Json
) -> Requester:
    import openai

    version = address.endpoint.api_version
    client = openai.AsyncOpenAI(
        api_key=key,
        base_url=address.base_url,
        max_retries=0,
        http_client=http,
        default_query={"api-version": version} if version else None,
        **billing,
    )
    return _through(client, openai.AsyncStream[object])


def _through(client: Any, stream_type: Any) -> Requester:
    async def request(method: str, path: str, body: Json | None, stream: bool) -> Any:
        if method == "GET":
            return await client.get(path, cast_to=httpx2.Response)
        if not stream:
            return await client.post(path, cast_to=httpx2.Response, body=body)
        opened = client.post(path, cast_to=object, body=body, stream=True, stream_cls=stream_type)
        return (await opened).response

    return request


def _gemini(address: Address, key: str | None, http: httpx2.AsyncClient) -> Requester:
    from google import genai
    from google.oauth2.credentials import Credentials

    vertex = address.platform == "vertex"
    options = genai.types.HttpOptions(
        base_url=address.base_url,
        api_version="v1beta1" if vertex else "v1beta",  # cache objects and aliases are not in v1
        httpx_async_client=http,
        retry_options=genai.types.HttpRetryOptions(attempts=1),
    )
    identity: Json = {"api_key": key}
    if vertex:
        token = key and Credentials(key)  # type: ignore[no-untyped-call]
        identity = {"credentials": token, "project": address.project, "location": address.region}
    client = genai.Client(vertexai=vertex, http_options=options, **identity)

    async def request(method: str, path: str, body: Json | None, stream: bool) -> Any:
        built = client._api_client._build_request(method.lower(), path, dict(body or {}))
        return (await client._api_client._async_request(built, stream=True)).response_stream

    return request
