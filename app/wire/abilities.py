"""Which request options a model takes. A model we cannot place is sent what the user asks for."""

import re
from functools import cache
from typing import NamedTuple

_VERSION = re.compile(r"(claude|gpt|gemini)-(?:([a-z]+)-)?(\d)(?:[.-](\d)(?!\d))?")
_CLAUDE_EFFORTS = ("low", "medium", "high", "xhigh", "max")
_EFFORTS = ("none", "minimal", *_CLAUDE_EFFORTS)
_GEMINI_EFFORTS = ("minimal", "low", "medium", "high")


class Abilities(NamedTuple):
    efforts: tuple[str, ...] = _EFFORTS
    adaptive_thinking: bool = True
    thinking_budget: bool = True
    forced_tools: bool = True
    system_turns: bool = False  # Messages: a system entry among the messages
    signed_calls: bool = False  # Gemini: a function call needs a thought signature


@cache
def abilities_of(family: str) -> Abilities:
    if not (found := _VERSION.match(family)):
        gemini = family.startswith("gemini")
        return Abilities(_GEMINI_EFFORTS, signed_calls=True) if gemini else Abilities()
    maker, line, version = found[1], found[2], (int(found[3]), int(found[4] or 0))
    efforts: tuple[str, ...]
    if maker == "gpt":
        efforts = _EFFORTS if version >= (5, 1) else _EFFORTS[1:5]
        return Abilities(efforts if version >= (5, 0) else ())
    if maker == "gemini":
        levels = version >= (3, 0)
        return Abilities(_GEMINI_EFFORTS if levels else (), signed_calls=levels)
    efforts = _CLAUDE_EFFORTS
    if version < (4, 6):
        efforts = efforts[:3] if (line, version) == ("opus", (4, 5)) else ()
    elif version == (4, 6):
        efforts = (*efforts[:3], "max")
    return Abilities(
        efforts,
        adaptive_thinking=version >= (4, 6),
        thinking_budget=version <= (4, 6),
        forced_tools=version < (5, 5) or line == "haiku",
        system_turns=version >= (4, 8) and (line, version) != ("sonnet", (5, 0)),
    )
