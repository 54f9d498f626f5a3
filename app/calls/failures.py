"""Why a request failed, in a plain sentence with no key in it."""

from contextlib import suppress
from typing import Any

import orjson

from cachewright.app.calls.redaction import redact
from cachewright.app.core.errors import UserError

_LONGEST_QUOTE = 400
_MEANINGS = {
    400: "refused the request",
    401: "did not accept the key",
    402: "wants payment first",
    403: "does not allow this with your key",
    404: "does not know this model or address",
    413: "found the request too large",
    429: "says a rate limit or quota is used up",
    503: "is overloaded",
    529: "is overloaded",
}


class CallFailed(UserError):
    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(redact(message))
        self.status = status


def refused(host: str, status: int, body: Any, retry_after: str | None) -> CallFailed:
    if 300 <= status < 400:
        return CallFailed(
            f"{host} redirected the request (HTTP {status}). Redirects are not followed, since one"
            " could take your key elsewhere. Give the final address as the base URL.",
            status,
        )
    meaning = _MEANINGS.get(status, "had an error" if status >= 500 else _MEANINGS[400])
    unit = " seconds" if retry_after and retry_after.isdigit() else ""
    advice = f" It asks you to retry after {retry_after[:40]}{unit}." if retry_after else ""
    return CallFailed(f"{host} {meaning} (HTTP {status}){quoted(body)}{advice}", status)


def quoted(error: Any) -> str:
    """The end of a sentence: the server's own message, from any provider's error body."""
    if isinstance(error, str):
        with suppress(orjson.JSONDecodeError):
            error = orjson.loads(error)
    while isinstance(error, dict | list) and error:
        if isinstance(error, list):
            error = error[0]
        else:
            error = error.get("error") or error.get("message") or error.get("detail")
    # Keys go first: cutting the text short could leave half of one behind.
    words = " ".join(redact(str(error or "")).split())
    if not words or words.startswith("<"):
        return "."
    return f": {words[:_LONGEST_QUOTE]}…" if words[_LONGEST_QUOTE:] else f": {words.rstrip('.')}."
