"""From a model id, however a platform spells it, to its family."""

import re
from typing import NamedTuple

_PLATFORM_SIGNS = (
    ("openrouter", re.compile(r"^openrouter/")),
    ("bedrock", re.compile(r"^bedrock|^arn:aws|^([a-z-]+\.)?(anthropic|openai)\.")),
    ("vertex", re.compile(r"^vertex|publishers/|@(\d{8}|default|latest)$")),
    ("azure", re.compile(r"^azure")),
    ("openrouter", re.compile(r"^~?(anthropic|openai|google)/")),
)
_VENDOR = re.compile(r"^([a-z-]+\.)?(anthropic|openai)\.|^ft:|^(anthropic|openai|google-\w+):")
_COPY = re.compile(r"(?<![a-z-])[a-z-]+(?=\.(?:anthropic|openai)\.)|\bft:.*")
_DATE = re.compile(r"-(\d{8}|\d{4}-\d\d-\d\d)$")
_CLAUDE_NUMBER_FIRST = re.compile(r"^claude-(\d(?:-\d)?)-([a-z]+)")
_VERSION = re.compile(r"-(\d{1,2})(?:[.-](\d)(?!\d))?(?=$|-|o)")


class Spelling(NamedTuple):
    bare: str  # without the platform's additions, but with its date
    family: str
    platform: str | None  # where the spelling gives one away


def read_spelling(model_id: str) -> Spelling:
    text = model_id.strip().lower()
    platform = next((name for name, sign in _PLATFORM_SIGNS if sign.search(text)), None)
    bare = re.split(r"[:@\[]", _VENDOR.sub("", text.rpartition("/")[2]))[0]
    family = _DATE.sub("", bare)
    if bare.startswith("claude-"):
        bare = re.sub(r"-v\d$", "", bare)
        family = re.sub(r"(-v\d|-latest|-0)$", "", _DATE.sub("", bare).replace(".", "-"))
        family = _CLAUDE_NUMBER_FIRST.sub(r"claude-\2-\1", family)
    elif bare.startswith("gemini-"):
        family = re.sub(r"(-preview|-exp)?-\d\d-(\d\d|\d{4})$|-00\d$|-exp$", "", family)
    elif bare.startswith("gpt-"):
        family = re.sub(r"-latest$|-\d{4}$", "", family).replace("gpt-35", "gpt-3.5")
        family = re.sub(r"^gpt-(\d)-(\d)(?=-|$)", r"gpt-\1.\2", family)
    return Spelling(bare, family, platform)


def is_fine_tuned(model_id: str) -> bool:
    return model_id.rpartition("/")[2].startswith("ft:")


def marks_of_copy(model_id: str) -> list[str]:
    """A Bedrock geography or a fine-tune, each of which has a cache of its own."""
    return _COPY.findall(model_id.lower())


def version_of(family: str) -> float | None:
    """4.5 for claude-sonnet-4-5, 6.2 for gpt-6.2-sol, and None for gemini-helium."""
    found = _VERSION.search(family)
    return float(f"{found[1]}.{found[2] or 0}") if found else None


def line_of(family: str) -> str:
    """What a family shares with its predecessors: claude-sonnet, gemini-flash."""
    return _VERSION.sub("", family, count=1)


def display_name(family: str) -> str:
    dotted = re.sub(r"(?<=-\d)-(?=\d(?!\d))", ".", family)
    words = [word if word[1:2].isdigit() else word.capitalize() for word in dotted.split("-")]
    return " ".join(words).replace("Gpt ", "GPT-").replace("Flash Lite", "Flash-Lite")
