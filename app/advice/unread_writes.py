"""Writes that were paid for at a premium, and whose content never came again."""

from dataclasses import dataclass

from cachewright.app.advice.earlier import Call, forget_oldest
from cachewright.app.advice.findings import Code
from cachewright.app.advice.losses import LEAST_TOKENS, Loss
from cachewright.app.cache.outcome import Effect
from cachewright.app.catalog.cost import rates_for
from cachewright.app.core.prefix import Lifetime

_REPAYING_SHARE = 0.2  # of writes that must be read once for a premium of a quarter to pay


@dataclass(slots=True)
class Writes:
    """Those at one breakpoint of one prompt. All but `written` count only the unread ones."""

    example: tuple[Call, Loss] | None = None
    written: int = 0
    calls: int = 0
    tokens: int = 0
    input_tokens: int = 0
    premium: float | None = 0.0


class UnreadWrites:
    def __init__(self) -> None:
        self._places: dict[tuple[object, ...], Writes] = {}
        self._waiting: dict[int, tuple[Writes, int, int, int, float]] = {}
        self._examples = 0

    def excuse(self, keys: list[int]) -> None:
        """These starts came again, or went unread for a cause that is reported by itself."""
        for key in self._waiting.keys() & keys if self._waiting else ():
            writes, calls, tokens, input_tokens, premium = self._waiting.pop(key)
            writes.calls -= calls
            writes.tokens -= tokens
            writes.input_tokens -= input_tokens
            if writes.premium is not None:
                writes.premium -= premium

    def add(self, call: Call) -> None:
        outcome = call.outcome
        if not (outcome.write_short or outcome.write_long or outcome.created):
            return
        rates = rates_for(call.route.model.rates, outcome.input_tokens)
        start = 0 if outcome.created else outcome.read
        for point in outcome.breakpoints:
            if point.effect is not Effect.WRITTEN:
                continue
            tokens, start = point.tokens - start, point.tokens
            if tokens < LEAST_TOKENS:
                continue
            opening = call.keys[0] if 2 * call.sizes[0] < point.tokens or outcome.read else 0
            place = opening, point.automatic, call.prefix.segments[point.segment].section
            writes = self._places.setdefault(place, Writes())
            if writes.calls and not writes.example and self._examples < 200:
                writes.example = call, Loss(Code.WRITE_NEVER_READ, point.segment, tokens)
                self._examples += 1
            price = rates.write_long if point.lifetime is Lifetime.LONG else rates.write_short
            premium, tokens = 0.0, tokens * call.weight
            input_tokens = outcome.input_tokens * call.weight
            if price is None or rates.input is None or writes.premium is None:
                writes.premium = None
            else:
                premium = tokens * (price - rates.input) / 1e6
                writes.premium += premium
            writes.written += tokens
            writes.calls += call.weight
            writes.tokens += tokens
            writes.input_tokens += input_tokens
            waiting = writes, call.weight, tokens, input_tokens, premium
            self._waiting[call.keys[point.segment]] = waiting
        forget_oldest(self._waiting)
        forget_oldest(self._places)

    def wasted(self) -> list[Writes]:
        return [
            writes
            for writes in self._places.values()
            if writes.calls > 1 and writes.tokens > (1 - _REPAYING_SHARE) * writes.written
        ]
