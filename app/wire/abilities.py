"""Which request options a model takes. A model we cannot place is sent what the user asks for.

The limits are those of LiteLLM 1.115's model list, and of the providers' pages where they give one.
"""

from functools import cache
from typing import NamedTuple

from cachewright.app.catalog.spelling import line_of, version_of

_CLAUDE_EFFORTS = ("low", "medium", "high", "xhigh", "max")
_EFFORTS = ("none", "minimal", *_CLAUDE_EFFORTS)


class Abilities(NamedTuple):
    efforts: tuple[str, ...] = _EFFORTS
    adaptive_thinking: bool = True
    thinking_budget: bool = True
    thinking_off: bool = True
    forced_tools: bool = True
    system_turns: bool = False  # Messages: a system entry among the messages
    signed_calls: bool = False  # Gemini: a function call needs a thought signature


@cache
def abilities_of(family: str) -> Abilities:
    version = version_of(family)
    if family.startswith("gemini"):
        return _gemini(family, version)
    if version is not None and family.startswith("gpt") and "oss" not in family:
        return Abilities(_gpt_efforts(family, version) if version >= 5 else ())
    if version is not None and family.startswith("claude"):
        return _claude(line_of(family).removeprefix("claude-"), version)
    return Abilities()


def _efforts(**taken: bool) -> tuple[str, ...]:
    return tuple(effort for effort in _EFFORTS if taken.get(effort, True))


def _gemini(family: str, version: float | None) -> Abilities:
    if version is None:
        return Abilities(_efforts(none=False, max=False), signed_calls=True)
    if version < 3:
        return Abilities((), thinking_off="pro" not in family)
    minimal = "lite" in family or ("flash" in family and version <= 3.6)
    xhigh = version >= 4 and not family.endswith(("argon", "carbon"))
    efforts = _efforts(none=False, minimal=minimal, xhigh=xhigh, max=False)
    return Abilities(efforts, thinking_off=minimal, signed_calls=True)


def _gpt_efforts(family: str, version: float) -> tuple[str, ...]:
    pro = family.endswith("-pro")
    always = pro or "astra" in family or "rosalind" in family or ("sol" in family and version > 6)
    return _efforts(
        none=version > 5 and not always,
        minimal=version == 5 and not pro,
        low=not pro,
        xhigh=version >= 5.2,
        max=version >= 5.6,
    )


def _claude(line: str, version: float) -> Abilities:
    efforts: tuple[str, ...] = _CLAUDE_EFFORTS
    if version < 4.6:
        efforts = efforts[:3] if (line, version) == ("opus", 4.5) else ()
    elif version == 4.6:
        efforts = (*efforts[:3], "max")
    frontier = line in ("fable", "mythos")
    return Abilities(
        efforts,
        adaptive_thinking=version >= 4.6,
        thinking_budget=version <= 4.6,
        thinking_off=line == "haiku" or (version < 5.5 and not frontier),
        forced_tools=line == "haiku" or version < (5.1 if frontier else 5.5),
        system_turns=version >= 4.8 and (line, version) != ("sonnet", 5),
    )
