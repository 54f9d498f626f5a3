"""An experiment, and the record of one run of it. Plain data, light enough for the window."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any, Self

from cachewright.app.catalog.model import Route
from cachewright.app.core.errors import UserError
from cachewright.app.core.request import Json, Request
from cachewright.app.core.usage import Usage
from cachewright.app.core.wording import money, plural

MOST_CALLS = 50
MOST_ROUNDS = 20
LONGEST_WAIT = 86_400


def _rounded_up(usd: float) -> str:
    """A promised limit is never shown lower than it is."""
    step = 1 if usd >= 1_000 else min(10 ** (math.floor(math.log10(usd or 1)) - 2), 0.01)
    step = max(step, 0.01) if usd >= 0.1 else step
    return money(math.ceil(round(usd / step, 6)) * step)


class Trial(StrEnum):
    REPEAT = "repeat"
    BEFORE_AFTER = "before-after"
    CONVERSATION = "conversation"
    USERS = "users"
    FAN_OUT = "fan-out"
    LIFETIME = "lifetime"


# Each kind's name, and the question it answers.
TRIALS = {
    Trial.REPEAT: ("Cold, then warm", "Does a repeat call read the cache?"),
    Trial.BEFORE_AFTER: ("Before and after", "Is this layout better than the baseline?"),
    Trial.CONVERSATION: ("Growing conversation", "Is the history read again on each turn?"),
    Trial.USERS: ("Different users", "How much of the prompt do users share?"),
    Trial.FAN_OUT: ("Parallel fan-out", "Does warming first pay for calls sent at once?"),
    Trial.LIFETIME: ("Lifetime probe", "Is the cache still there after a wait?"),
}


@dataclass(frozen=True, slots=True)
class Experiment:
    trial: Trial = Trial.REPEAT
    calls: int = 3  # in each arm
    rounds: int = 1  # each starts cold again
    wait_seconds: float = 330  # of the lifetime probe
    max_cost: float = 1.0
    max_output: int = 32
    timeout: float = 120
    start_cold: bool = True
    diagnose: bool = False

    def __post_init__(self) -> None:
        for name, value, least, most in (
            ("number of calls", self.calls, 1, MOST_CALLS),
            ("number of rounds", self.rounds, 1, MOST_ROUNDS),
            ("wait", self.wait_seconds, 0, LONGEST_WAIT),
            ("spending cap", self.max_cost, 0, 10_000),
            ("output limit", self.max_output, 1, 128_000),
            ("timeout", self.timeout, 0.1, 3_600),
        ):
            if not least <= value <= most:
                raise UserError(f"The {name} must be from {least:,} to {most:,}.")


class Status(StrEnum):
    PLANNED = "planned"
    WAITING = "waiting"  # until `Call.at`
    SENDING = "sending"
    DONE = "done"
    FAILED = "failed"
    CANCELLED = "cancelled"
    REFUSED = "refused"  # by us, before it left: no key, or over the cap


@dataclass(frozen=True, slots=True)
class Forecast:
    usage: Usage
    read_low: float
    read_high: float
    cost: float | None  # of the input
    worst_cost: float | None  # nothing read, everything written, the whole output limit used
    estimated: bool = False
    incomplete: bool = False  # something that is billed is in neither cost
    error: float = 0.0
    reason: str = ""  # why no more than this can be read, from our own comparison


@dataclass(frozen=True, slots=True)
class Call:
    column: int
    arm: str  # empty where the experiment has one
    round: int
    label: str
    wave: int  # a column's calls of one wave go at once
    opens: bool  # nothing came before it in its arm, or it only warms the cache
    wait: float
    forecast: Forecast
    status: Status = Status.PLANNED
    at: float | None = None
    first_token_seconds: float | None = None
    reported: Usage | None = None
    raw_usage: Json | None = None
    reply: str = ""
    answered_by: str | None = None
    cost: float | None = None
    uncached_cost: float | None = None
    possibly_billed: bool = False
    error: str = ""
    explanation: str = ""  # why the report differs from the forecast

    @property
    def ended(self) -> bool:
        return self.status not in (Status.PLANNED, Status.WAITING, Status.SENDING)


@dataclass(frozen=True, slots=True)
class Column:
    route: Route  # with the prices that were used
    notes: tuple[str, ...] = ()  # what the test changes in the request, and what it cannot know
    problem: str = ""  # why it has no calls
    storage_cost: float | None = 0.0  # of its Gemini cache objects, once they are deleted
    prompt: str = ""  # the fingerprint of what was measured


@dataclass(frozen=True, slots=True)
class Run:
    id: str
    title: str
    experiment: Experiment
    columns: tuple[Column, ...]
    calls: tuple[Call, ...]
    started: float | None = None
    ending: str = ""  # Finished, Cancelled or Interrupted; empty until then
    warnings: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        return TRIALS[self.experiment.trial][0]

    def name_of(self, call: Call) -> str:
        round_ = f"Round {call.round + 1}" * (self.experiment.rounds > 1)
        return " · ".join(filter(None, (round_, call.arm, call.label)))

    def calls_in(self, column: int) -> list[Call]:
        return [call for call in self.calls if call.column == column]

    def worst_cost(self, column: int | None = None) -> float:
        """Of the calls that have a price."""
        calls = self.calls if column is None else self.calls_in(column)
        return sum(call.forecast.worst_cost or 0 for call in calls)

    def worst_case(self, column: int | None = None) -> str:
        priced = not self.unpriced if column is None else self.is_priced(column)
        worst = self.worst_cost(column)
        if priced:
            return f"at most {_rounded_up(worst)}"
        return f"at most {_rounded_up(worst)} plus an unknown amount" if worst else "price unknown"

    def extent(self, column: int | None = None) -> str:
        calls = self.calls if column is None else self.calls_in(column)
        return f"{plural(len(calls), 'call')}, {self.worst_case(column)}"

    def is_priced(self, column: int) -> bool:
        return all(
            c.forecast.worst_cost is not None and not c.forecast.incomplete
            for c in self.calls_in(column)
        )

    @property
    def unpriced(self) -> list[str]:
        return [c.route.label for index, c in enumerate(self.columns) if not self.is_priced(index)]

    @property
    def notes(self) -> list[str]:
        """Each once, with the targets it concerns unless that is all of them."""
        labels: dict[str, list[str]] = {}
        for column in self.columns:
            for note in column.notes:
                labels.setdefault(note, []).append(column.route.label)
        everyone = sum(not column.problem for column in self.columns)
        return [
            n if len(who) == everyone else f"{', '.join(who)}: {n}" for n, who in labels.items()
        ]

    @property
    def over_cap(self) -> str:
        """Why not even one call can be sent, if that is so."""
        firsts = [0.0 for _ in self.columns]
        for call in self.calls:
            firsts[call.column] += (call.forecast.worst_cost or 0) * (call.wave == 0)
        least = min((firsts[call.column] for call in self.calls), default=0)
        if least <= (cap := self.experiment.max_cost):
            return ""
        return f"The first call could cost {money(least)}, which is over the cap of {money(cap)}."

    @property
    def cost_warnings(self) -> list[str]:
        """What the user must know before agreeing, beside the worst case."""
        warnings = []
        if self.worst_cost() > (cap := self.experiment.max_cost):
            warnings.append(f"The run stops early if going on could pass the cap of {money(cap)}.")
        if self.unpriced:
            warnings.append(
                f"The price is unknown for {', '.join(self.unpriced)},"
                " so the cap cannot be promised there."
            )
        return warnings

    def with_call(self, index: int, **fields: Any) -> Self:
        changed = replace(self.calls[index], **fields)
        return replace(self, calls=(*self.calls[:index], changed, *self.calls[index + 1 :]))

    def with_column(self, index: int, **fields: Any) -> Self:
        changed = replace(self.columns[index], **fields)
        return replace(self, columns=(*self.columns[:index], changed, *self.columns[index + 1 :]))

    def skipping(self, problems: Mapping[int, str]) -> Self:
        """Without the calls of these columns, which say why."""
        run = replace(self, calls=tuple(c for c in self.calls if c.column not in problems))
        for index, problem in problems.items():
            run = run.with_column(index, problem=problem, notes=())
        return run

    def interrupted(self) -> Self:
        """As it must be read once its process has died."""
        run = replace(self, ending="Interrupted")
        for index, call in enumerate(self.calls):
            if call.status is Status.SENDING:
                error = "Cachewright stopped while this call was under way."
                run = run.with_call(index, status=Status.FAILED, possibly_billed=True, error=error)
            elif call.status is Status.WAITING:
                run = run.with_call(index, status=Status.PLANNED, at=None)
        return run


@dataclass(frozen=True, slots=True)
class Plan:
    """A run that has not started, with all that it will send. Its salts are good for one use."""

    run: Run
    requests: tuple[Request, ...]  # one for each of the run's calls
    layout_text: str
    # By call: the layout's own request, and the tokens that the cold-start tag adds to it.
    untagged: dict[int, tuple[Request, int]] = field(default_factory=dict)

    def skipping(self, problems: Mapping[int, str]) -> Self:
        """So that what is sent is what was agreed to, should a key turn up in between."""
        kept = [n for n, call in enumerate(self.run.calls) if call.column not in problems]
        return replace(
            self,
            run=self.run.skipping(problems),
            requests=tuple(self.requests[n] for n in kept),
            untagged={new: self.untagged[n] for new, n in enumerate(kept) if n in self.untagged},
        )
