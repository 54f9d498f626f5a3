"""Keeping credentials out of what is imported."""

import re
from typing import Any

from cachewright.app.core.key_shapes import KEY_SHAPED, REMOVED

_KEY_BY_PLACE = re.compile(
    r"""(?i)(\bBearer +|[?&](?:api[_-]?)?key="""
    r"""|(?:api[_-]?key|auth_token)["'”’]?\s{0,4}[:=]\s{0,4}["'“‘]?)"""
    r"(?=[A-Za-z_.~+/-]{0,200}+\d)[\w.~+/=-]{8,}"
)
CALLS_AN_API = re.compile(r"(?i)\bcurl\s|anthropic|openai|genai|googleapis|x-api-key")
_KEY_IN_ADDRESS = re.compile(
    r"(?i)([?&][\w-]{0,40}(?:key|token|secret)=|(?<=://)(?=[^/@\s]*+@))[^&#@\s]+"
)
_CREDENTIAL = re.compile(
    r"(?i)(?:api.?key(?:.?string)?|authorization|(?:auth\w*|access|session|bearer|_ad).?token"
    r"|secret(?:.?access)?(?:.?key)?|access.?key(?:.?id)?|password|credentials|cookie|headers)$"
)
# What the model reads. A schema may well have a property called api_key.
_PROMPT = re.compile(
    r"(?i)messages|contents|input|system|instructions|system.?instruction|description"
    r"|parameters|input_examples|\w*schema"
)


def text_without_keys(text: str) -> str:
    """For text that becomes a block, such as code in a language that is not parsed."""
    if CALLS_AN_API.search(text):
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


def drop_credentials(owner: Any) -> bool:
    """From all of a body but its prompt: metadata, gateway options, MCP servers. True if any."""
    if isinstance(owner, list):
        return sum(map(drop_credentials, owner)) > 0
    dropped = False
    for name, value in list(owner.items()) if isinstance(owner, dict) else ():
        if not value or _PROMPT.fullmatch(name):
            continue
        if _CREDENTIAL.search(name[-40:]):
            del owner[name]
            dropped = True
        elif isinstance(value, str):
            bare = _KEY_IN_ADDRESS.sub(rf"\1{REMOVED}", value) if "://" in value[:16] else value
            owner[name] = KEY_SHAPED.sub(REMOVED, bare)
            dropped |= owner[name] != value
        else:
            dropped |= drop_credentials(value)
    return dropped
