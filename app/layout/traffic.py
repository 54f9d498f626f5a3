"""Who calls and when."""

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from itertools import pairwise
from typing import Self

DAY = 86_400
DAYS_PER_MONTH = 30
MOST_RECORDED_CALLS = 200_000

_NOT_PACKED = re.compile(r"[^0-9+ ]|\+(?![0-9])|(?<![0-9])\+|[0-9]{14}")


class Spacing(StrEnum):
    RANDOM = "random"  # people: starts are Poisson, and gaps vary about their mean
    EVEN = "even"  # a schedule: starts and gaps are exactly regular


@dataclass(frozen=True, slots=True)
class Arrivals:
    """Real call times."""

    name: str
    # A word per conversation: milliseconds since the one before began, then +gap for each turn.
    milliseconds: str
    has_starts: bool = True  # False where each conversation has a clock of its own

    def __post_init__(self) -> None:
        if _NOT_PACKED.search(self.milliseconds) or not self.milliseconds.strip():
            raise ValueError("milliseconds must be whole numbers joined by spaces and plus signs")
        if self.calls > MOST_RECORDED_CALLS:
            raise ValueError(f"arrivals hold at most {MOST_RECORDED_CALLS:,} calls")

    @classmethod
    def of(
        cls, name: str, conversations: Iterable[Sequence[float]], *, has_starts: bool = True
    ) -> Self:
        """From the times of each conversation's calls, in seconds."""
        words, before = [], None
        for times in sorted(sorted(round(t * 1_000) for t in each) for each in conversations):
            wait = times[0] - before if has_starts and before is not None else 0
            words.append("+".join(map(str, (wait, *(b - a for a, b in pairwise(times))))))
            before = times[0]
        return cls(name, " ".join(words), has_starts)

    @property
    def conversations(self) -> int:
        return len(self.milliseconds.split())

    @property
    def calls(self) -> int:
        return self.conversations + self.milliseconds.count("+")

    @property
    def calls_per_day(self) -> float | None:
        """If the recording went on round the clock."""
        starts = [int(word.partition("+")[0]) for word in self.milliseconds.split()]
        if not (self.has_starts and (span := sum(starts[1:]) / 1_000)):
            return None
        return self.calls * DAY / (span * len(starts) / (len(starts) - 1))


@dataclass(frozen=True, slots=True)
class Measured:
    """A hit rate seen on one target, which then replaces the simulated one."""

    target: str
    hit_rate: float  # the share of all input tokens that were read from the cache
    prompt: str | None = None  # a fingerprint of what it was measured on

    def __post_init__(self) -> None:
        if not 0 <= self.hit_rate <= 1:
            raise ValueError("hit_rate must be from 0 to 1")


# The least and the most that each control takes.
LIMITS: dict[str, tuple[float, float]] = {
    "calls_per_day": (0.01, 1e10),
    "users": (1, 1e9),
    "turns": (1, 1_000),
    "gap_seconds": (0, 7 * DAY),
    "hours_per_day": (0.01, 24),
    "days_per_week": (1, 7),
    "burst": (1, 1e6),
    "output_tokens": (0, 1e6),
    "workspaces": (1, 10_000),
    "seed": (0, math.inf),
}


@dataclass(frozen=True, slots=True)
class Traffic:
    """How history is trimmed belongs to the conversation block."""

    calls_per_day: float = 10_000  # on a day that has calls
    users: int = 1_000
    turns: int = 1  # calls in a conversation
    gap_seconds: float = 45  # the mean between a conversation's calls
    hours_per_day: float = 24
    days_per_week: int = 7
    burst: int = 1  # conversations that one user starts at the same moment
    spacing: Spacing = Spacing.RANDOM  # even spacing makes a burst a scheduled one
    output_tokens: int = 300
    workspaces: int = 1  # users are split between them, and they share no cache
    batch: bool = False
    measured: tuple[Measured, ...] = ()
    volume_known: bool = True  # False where a short log showed only the pattern
    seed: int = 0
    arrivals: Arrivals | None = None  # replace turns and gaps, and starts if they have them

    def __post_init__(self) -> None:
        for name, (least, most) in LIMITS.items():
            if not least <= getattr(self, name) <= most:
                raise ValueError(f"{name} must be from {least:,.12g} to {most:,.12g}")

    @property
    def calls_per_month(self) -> float:
        return self.calls_per_day * DAYS_PER_MONTH * self.days_per_week / 7

    def measured_on(self, target_id: str) -> float | None:
        return next((m.hit_rate for m in self.measured if m.target == target_id), None)

    def with_measured(
        self, target_id: str, hit_rate: float | None, prompt: str | None = None
    ) -> Self:
        others = tuple(m for m in self.measured if m.target != target_id)
        added = () if hit_rate is None else (Measured(target_id, hit_rate, prompt),)
        return replace(self, measured=others + added)

    def with_arrivals(self, arrivals: Arrivals) -> Self:
        """With the recording's own volume, where it has one."""
        turns = min(round(arrivals.calls / arrivals.conversations), int(LIMITS["turns"][1]))
        traffic = replace(self, arrivals=arrivals, turns=turns, burst=1)
        if (volume := arrivals.calls_per_day) is None:
            return traffic
        least, most = LIMITS["calls_per_day"]
        volume = min(max(float(f"{volume:.6g}"), least), most)
        return replace(
            traffic, calls_per_day=volume, volume_known=True, hours_per_day=24, days_per_week=7
        )


PRESETS = {
    "support-chat": Traffic(20_000, 5_000, turns=5, gap_seconds=60, hours_per_day=12),
    "agent-loop": Traffic(
        12_000, 60, turns=20, gap_seconds=20, hours_per_day=10, days_per_week=5, output_tokens=500
    ),
    "document-qa": Traffic(
        3_000, 400, turns=4, gap_seconds=120, hours_per_day=10, days_per_week=5, output_tokens=400
    ),
    "nightly-batch": Traffic(
        50_000, 1, hours_per_day=1, burst=500, spacing=Spacing.EVEN, output_tokens=20
    ),
    "trickle": Traffic(50, 20),
}
PRESET_NAMES = {
    "support-chat": "Support chat",
    "agent-loop": "Agent loop",
    "document-qa": "Document Q&A",
    "nightly-batch": "Nightly batch",
    "trickle": "Trickle",
}
