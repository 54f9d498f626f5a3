"""Who calls and when."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Traffic:
    calls_per_day: float = 10_000
    users: int = 1_000
    turns: int = 1  # calls in a conversation
    gap_seconds: float = 45  # between a conversation's calls
    hours_per_day: float = 24
    days_per_week: int = 7
    burst: int = 1  # conversations that start at the same moment
    output_tokens: int = 300
    batch: bool = False
    measured_hit_rate: float | None = None
