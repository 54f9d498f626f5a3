"""What predictions assume where a provider promises nothing. Users can edit each."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Assumptions:
    openai_automatic_hit_chance: float = 0.85
    gemini_implicit_hit_chance: float = 0.5
    gemini_implicit_seconds: float = 300.0
    openai_calls_per_minute_per_machine: float = 15.0
