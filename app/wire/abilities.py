"""Which request options a model takes. A model we cannot place is sent what the user asks for."""

from functools import cache
from typing import NamedTuple

from cachewright.app.catalog.spelling import line_of, version_of

_CLAUDE_EFFORTS = ("low", "medium", "high", "xhigh", "max")
_EFFORTS = ("none", "minimal", *_CLAUDE_EFFORTS)
_FOUR_EFFORTS = ("minimal", "low", "medium", "high")


class Abilities(NamedTuple):
    efforts: tuple[str, ...] = _EFFORTS
    adaptive_thinking: bool = True
    thinking_budget: bool = True
    forced_tools: bool = True
    system_turns: bool = False  # Messages: a system entry among the messages
    signed_calls: bool = False  # Gemini: a function call needs a thought signature


@cache
def abilities_of(family: str) -> Abilities:
    version = version_of(family)
    if family.startswith("gemini"):
        levels = version is None or version >= 3
        return Abilities(_FOUR_EFFORTS if levels else (), signed_calls=levels)
    if version is not None and family.startswith("gpt") and "oss" not in family:
        efforts = _EFFORTS if version >= 5.1 else _FOUR_EFFORTS
        return Abilities(efforts if version >= 5 else ())
    if version is not None and family.startswith("claude"):
        return _claude(line_of(family).removeprefix("claude-"), version)
    return Abilities()


def _claude(line: str, version: float) -> Abilities:
    efforts: tuple[str, ...] = _CLAUDE_EFFORTS
    if version < 4.6:
        efforts = efforts[:3] if (line, version) == ("opus", 4.5) else ()
    elif version == 4.6:
        efforts = (*efforts[:3], "max")
    return Abilities(
        efforts,
        adaptive_thinking=version >= 4.6,
        thinking_budget=version <= 4.6,
        forced_tools=version < 5.5 or line == "haiku",
        system_turns=version >= 4.8 and (line, version) != ("sonnet", 5),
    )
