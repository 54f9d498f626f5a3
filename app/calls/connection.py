"""One endpoint's connection: a request goes out once, and ends in a result or a plain message."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any, Self

import httpx2
import orjson

from cachewright.app.calls.addresses import Address
from cachewright.app.calls.failures import CallFailed, quoted, refused
from cachewright.app.calls.keys import NO_KEY, Grants, key_for
from cachewright.app.calls.redaction import remember_secret
from cachewright.app.calls.sdks import requester
from cachewright.app.core.request import Json
from cachewright.app.core.wording import duration

_CONNECT_SECONDS = 15
_WAYS = (
    "None was sent. Add one or approve the host under Keys and endpoints, or give --base-url"
    " with the --endpoint whose key it should get."
)


@dataclass(slots=True)
class Departure:
    """When a request left, on a connection that was ready: a handshake is not a model's time."""

    clock: float | None = None  # by time.perf_counter; None if it never left


_departure: ContextVar[Departure] = ContextVar("departure")


async def _watch(request: httpx2.Request) -> None:
    departure = _departure.get()
    # A cloud's sign-in never passes through key_for, and AWS repeats its token in some errors.
    remember_secret(request.headers.get("authorization", "").partition("Bearer ")[2])
    remember_secret(request.headers.get("x-amz-security-token", ""))

    async def trace(event: str, _: Json) -> None:
        if event.endswith("send_request_headers.started"):
            departure.clock = time.perf_counter()

    limits = httpx2.Timeout(None, connect=_CONNECT_SECONDS).as_dict()
    request.extensions = {**request.extensions, "trace": trace, "timeout": limits}


class Connection:
    def __init__(self, address: Address, grants: Grants, timeout: float = 30) -> None:
        key = key_for(address, grants)
        self.address, self._keyless = address, key == NO_KEY
        self.timeout = timeout  # for the whole of each exchange
        self._http = httpx2.AsyncClient(
            follow_redirects=False,
            trust_env=not address.loopback,  # a proxy cannot reach this machine's own servers
            event_hooks={"request": [_watch]},
        )
        try:
            self._request = requester(address, key, self._http)
        except Exception as error:
            raise CallFailed(f"Cannot set up calls to {address.host}{quoted(error)}") from None

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._http.aclose()

    async def ask(
        self, method: str, path: str, body: Json | None = None, departure: Departure | None = None
    ) -> Json:
        departure = departure or Departure()
        async with self.exchange(method, path, body, departure, stream=False) as response:
            answer = orjson.loads(await response.aread() or b"{}")
            return dict(answer.items())

    @asynccontextmanager
    async def exchange(
        self, method: str, path: str, body: Json | None, departure: Departure, *, stream: bool
    ) -> AsyncIterator[httpx2.Response]:
        """Whatever goes wrong, in the caller's reading too, is raised as CallFailed."""
        _departure.set(departure)
        try:
            async with asyncio.timeout(self.timeout):
                response = await self._request(method, path, body, stream)
                try:
                    yield response
                finally:
                    await response.aclose()
        except CallFailed:
            raise
        except Exception as error:
            # The cause is dropped, since an SDK's own message may repeat the key.
            raise self._explained(error, sent=departure.clock is not None) from None

    def _explained(self, error: Exception, *, sent: bool) -> CallFailed:
        host = self.address.host
        response: Any = getattr(error, "response", None)
        if isinstance(response, httpx2.Response) and not response.is_success:
            body = getattr(error, "body", None) or getattr(error, "details", None)
            if response.status_code == 401 and self._keyless:
                return CallFailed(f"{host} wants a key (HTTP 401){quoted(body)} {_WAYS}", 401)
            return refused(host, response.status_code, body, response.headers.get("retry-after"))
        if isinstance(error, TimeoutError):
            waited = duration(self.timeout)
            if sent:
                return CallFailed(f"{host} timed out: its reply did not finish within {waited}.")
            return CallFailed(f"Cannot reach {host}: the connection timed out after {waited}.")
        network = error if isinstance(error, httpx2.TransportError) else error.__cause__
        if isinstance(network, httpx2.TransportError):
            if sent:
                return CallFailed(f"The connection to {host} broke before the reply was complete.")
            advice = "Is the server running?" if self.address.loopback else "Check your network."
            return CallFailed(f"Cannot reach {host}{quoted(network)} {advice}")
        if sent:
            return CallFailed(f"{host} sent a malformed reply, which cannot be read.")
        return CallFailed(f"Nothing was sent to {host}{quoted(error)}")
