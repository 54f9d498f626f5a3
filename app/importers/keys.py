"""Keeping credentials out of what is imported."""

import re
from typing import Any

from cachewright.app.core.key_shapes import KEY_SHAPED, REMOVED

_KEY_BY_PLACE = re.compile(
    r"""(?i)(\bBearer +|[?&](?:api[_-]?)?key="""
    r"""|(?:api[_-]?key|auth_token)["'”’]?\s{0,4}[:=]\s{0,4}["'“‘]?)"""
    r"(?=[A-Za-z_.~+/-]{0,200}+\d)[\w.~+/=-]{8,}"
)
_CALLS_AN_API = re.compile(r"(?i)\bcurl\s|anthropic|openai|genai|googleapis|x-api-key")
_CREDENTIALS = frozenset({"authorization", "authorization_token", "headers"})


def text_without_keys(text: str) -> str:
    """For text that becomes a block, such as code in a language that is not parsed."""
    if _CALLS_AN_API.search(text):
        text = _KEY_BY_PLACE.sub(rf"\1{REMOVED}", text)
    return KEY_SHAPED.sub(REMOVED, text)


def without_keys(value: Any) -> Any:
    """For what was read from code, where a key can reach any string through a name."""
    if isinstance(value, str):
        return KEY_SHAPED.sub(REMOVED, value)
    if isinstance(value, list):
        return [without_keys(item) for item in value]
    if isinstance(value, dict):
        return {name: without_keys(item) for name, item in value.items()}
    return value


def drop_server_credentials(body: dict[str, Any]) -> bool:
    """Remote MCP servers are the one place where a body itself carries a key."""
    dropped = False
    for listed in (body.get("mcp_servers"), body.get("tools")):
        for server in listed if isinstance(listed, list) else ():
            for name in _CREDENTIALS.intersection(server if isinstance(server, dict) else ()):
                if server[name]:
                    del server[name]
                    dropped = True
    return dropped
