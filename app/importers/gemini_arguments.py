"""The body that google-genai makes of its looser arguments, in code or logged as JSON."""

import re
from typing import Any

from cachewright.app.core.request import Json
from cachewright.app.importers.python_values import Unknown
from cachewright.app.wire.spelling import snake_case

# Config fields that the SDK sends beside `contents`; the rest go in generationConfig.
_TOP_LEVEL = (
    *("system_instruction", "tools", "tool_config", "safety_settings", "cached_content"),
    *("cache_control", "service_tier", "store", "labels"),
)
_CLIENT_SIDE = ("http_options", "automatic_function_calling")


def are_gemini_arguments(body: Json) -> bool:
    contents = body.get("contents")
    return contents is not None and (
        isinstance(body.get("config"), dict)
        or isinstance(contents, str)
        or (isinstance(contents, list) and any(isinstance(item, str) for item in contents))
    )


def from_gemini_arguments(arguments: Json) -> Json:
    others = {name: value for name, value in arguments.items() if name not in ("model", "config")}
    return others | gemini_body(arguments["contents"], arguments.get("config"))


def gemini_body(contents: Any, config: Any) -> Json:
    body: Json = {"contents": gemini_contents(contents)}
    if isinstance(config, Unknown):
        body["config"] = config
    for spelled, value in config.items() if isinstance(config, dict) else ():
        if (name := snake_case(spelled)) == "system_instruction":
            value = next(iter(gemini_contents(value)), None)
        if name not in _CLIENT_SIDE and value is not None:
            place = body if name in _TOP_LEVEL else body.setdefault("generationConfig", {})
            if not isinstance(value, Unknown) or place is body:
                place[re.sub(r"_(.)", lambda m: m[1].upper(), name)] = value
    return body


def gemini_contents(given: Any) -> list[Json]:
    contents: list[Json] = []
    loose_parts: list[Any] | None = None
    for item in given if isinstance(given, list) else [] if given is None else [given]:
        if isinstance(item, dict) and "parts" in item:
            contents.append(item)
            loose_parts = None
            continue
        if loose_parts is None:
            contents.append({"parts": (loose_parts := []), "role": "user"})
        loose_parts.append(item if isinstance(item, dict) else {"text": str(item)})
    return contents
