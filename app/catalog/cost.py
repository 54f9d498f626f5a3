"""What a call costs, in USD."""

from typing import NamedTuple

from cachewright.app.catalog.model import Rates
from cachewright.app.core.usage import Usage

_UNKNOWN = Rates()


class Cost(NamedTuple):
    """None is unknown: there were tokens of that kind, and no price for them."""

    plain: float | None = 0.0
    read: float | None = 0.0
    write: float | None = 0.0
    storage: float | None = 0.0
    output: float | None = 0.0

    @property
    def input(self) -> float | None:
        return sum_if_known(self.plain, self.read, self.write, self.storage)

    @property
    def total(self) -> float | None:
        return sum_if_known(*self)


def rates_for(rates: Rates, input_tokens: float, *, batch: bool = False) -> Rates:
    """The tier that applies to the whole of one request."""
    if batch:
        rates = rates.batch or _UNKNOWN
    if rates.long_context and input_tokens > (rates.long_context_above or 0):
        return rates.long_context
    return rates


def cost_of(usage: Usage, rates: Rates, *, batch: bool = False) -> Cost:
    """For one call, since its size picks the tier. What is not reported is not charged."""
    tier = rates_for(rates, usage.input_tokens, batch=batch)
    return Cost(
        _charge(usage.plain, tier.input),
        _charge(usage.read, tier.read),
        sum_if_known(
            _charge((usage.write_short or 0) + usage.created, tier.write_short),
            _charge(usage.write_long, tier.write_long),
        ),
        _charge(usage.stored_token_hours, tier.storage_per_hour),
        _charge(usage.output, tier.output),
    )


def uncached_cost(usage: Usage, rates: Rates, *, batch: bool = False) -> Cost:
    """The same call with no cache at all."""
    tier = rates_for(rates, usage.input_tokens, batch=batch)
    return Cost(_charge(usage.input_tokens, tier.input), output=_charge(usage.output, tier.output))


def _charge(tokens: float | None, price: float | None) -> float | None:
    if not tokens:
        return 0.0
    return None if price is None else tokens * price / 1e6


def sum_if_known(*amounts: float | None) -> float | None:
    total = 0.0
    for amount in amounts:
        if amount is None:
            return None
        total += amount
    return total
