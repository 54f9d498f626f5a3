"""Which request options are part of the cache key, and how much a change to each one loses."""

from typing import Any

from cachewright.app.catalog.model import Model
from cachewright.app.core.prefix import Section, Setting
from cachewright.app.core.request import Json
from cachewright.app.wire.framing.constants import Framing
from cachewright.app.wire.shapes import json_text

# Anthropic does not say which models also lose tools and system text to a change of thinking,
# effort or output format, so those lose what is certain. Google documents none at all.
_INVALIDATES = {
    "anthropic": {
        "web_tools": Section.SYSTEM,
        "citations": Section.SYSTEM,
        "speed": Section.SYSTEM,
        "tool_choice": Section.MESSAGES,
        "parallel_tool_calls": Section.MESSAGES,
        "images": Section.MESSAGES,
        "thinking": Section.MESSAGES,
        "effort": Section.MESSAGES,
        "output_format": Section.MESSAGES,
    },
    "openai": {
        "prompt_cache_key": Section.TOOLS,
        "service_tier": Section.TOOLS,
        "effort": Section.TOOLS,
        "verbosity": Section.TOOLS,
        "output_format": Section.TOOLS,
        "parallel_tool_calls": Section.TOOLS,
        "image_compression": Section.TOOLS,
    },
}
_DEFAULTS: Json = {
    "speed": "standard",
    "images": False,
    "tool_choice": "auto",
    "parallel_tool_calls": True,
    "service_tier": "default",
    "verbosity": "medium",
    "output_format": {"type": "text"},
    "image_compression": "auto",
}


def settings_of(
    options: Json, has_images: bool, model: Model, framing: Framing
) -> tuple[Setting, ...]:
    settings = [Setting("model", f"{model.family} {model.copy}".rstrip(), Section.TOOLS)]
    for name, section in _INVALIDATES.get(model.provider, {}).items():
        value: Any = has_images if name == "images" else options.get(name)
        if not value and value is not False:
            continue
        default = _DEFAULTS.get(name)
        if name == "effort":
            default = framing.default_effort
        elif name == "thinking":  # how thinking is displayed changes only the reply
            value = " ".join(str(value[key]) for key in ("type", "budget_tokens") if key in value)
            default = framing.default_thinking
        elif name == "tool_choice":
            value = f"{value} {options['forced_tool']}".strip()
        if value != default:
            spelled = value if isinstance(value, str) else json_text(value)
            settings.append(Setting(name, spelled, section))
    return tuple(settings)
