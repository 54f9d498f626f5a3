"""What predictions assume where a provider promises nothing. Users can edit each."""

from dataclasses import dataclass, fields
from typing import NamedTuple


class Assumed(NamedTuple):
    label: str
    least: float
    most: float  # 1 for a share


ASSUMED = {
    "openai_automatic_hit_chance": Assumed("Chance of a warm hit on OpenAI before GPT-5.6", 0, 1),
    "gemini_implicit_hit_chance": Assumed("Chance of a warm hit on Gemini's implicit cache", 0, 1),
    "gemini_implicit_seconds": Assumed("Seconds that Gemini's implicit entries last", 30, 86_400),
    "openai_calls_per_minute_per_machine": Assumed(
        "Calls a minute that one OpenAI machine takes per cache key", 1, 1e9
    ),
    "openai_spill_chance": Assumed("Share of calls above that which meet a cold machine", 0, 1),
    "first_token_seconds": Assumed("Seconds until a reply starts and its write is readable", 0, 20),
}


@dataclass(frozen=True, slots=True)
class Assumptions:
    openai_automatic_hit_chance: float = 0.85
    gemini_implicit_hit_chance: float = 0.5
    gemini_implicit_seconds: float = 300.0
    openai_calls_per_minute_per_machine: float = 15.0
    openai_spill_chance: float = 0.05
    first_token_seconds: float = 1.0

    def __post_init__(self) -> None:
        for field in fields(self):
            _, least, most = ASSUMED[field.name]
            if not least <= getattr(self, field.name) <= most:
                raise ValueError(f"{field.name} must be from {least:,.12g} to {most:,.12g}")
