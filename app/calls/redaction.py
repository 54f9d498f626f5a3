"""Taking keys out of anything that is shown, logged or stored."""

import os
import re
from typing import Any

from cachewright.app.core.key_shapes import KEY_SHAPED, REMOVED

_SHORTEST_KEY = 8  # replacing anything shorter would mangle ordinary words
_SECRET_VARIABLE = re.compile(r"(API_KEY|ADMIN_KEY|ACCESS_KEY|_TOKEN|TOKEN_BEDROCK)$")

_seen: set[str] = set()


def remember_secret(secret: str) -> None:
    """Every key passes through here on its way to a request."""
    _seen.add(secret)


def redact(text: str) -> str:
    """Without any key in use, in the environment, or shaped like a provider's."""
    return _without(_secrets(), text)


def redact_json(value: Any) -> Any:
    """The same for every string in a JSON value."""
    secrets = _secrets()

    def clean(item: Any) -> Any:
        if isinstance(item, dict):
            return {clean(key): clean(inner) for key, inner in item.items()}
        if isinstance(item, list):
            return [clean(inner) for inner in item]
        return _without(secrets, item) if isinstance(item, str) else item

    return clean(value)


def _secrets() -> list[str]:
    ambient = {value.strip() for name, value in os.environ.items() if _SECRET_VARIABLE.search(name)}
    return sorted((s for s in _seen | ambient if len(s) >= _SHORTEST_KEY), key=len, reverse=True)


def _without(secrets: list[str], text: str) -> str:
    for secret in secrets:
        text = text.replace(secret, REMOVED)
    return KEY_SHAPED.sub(REMOVED, text)
