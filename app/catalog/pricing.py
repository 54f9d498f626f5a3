"""From list prices to a model's full rates: what the rules add, and what the user overrides."""

from collections.abc import Callable
from dataclasses import replace
from datetime import date

from cachewright.app.catalog.model import Rates
from cachewright.app.catalog.own import Prices
from cachewright.app.catalog.rules import Facts

_CACHE_PRICES = ("read", "write_short", "write_long")
_TOKEN_PRICES = ("input", "output", *_CACHE_PRICES)


def rates_from_rules(facts: Facts) -> Rates:
    """For the few models that genai-prices lacks."""
    if "prices" not in facts:
        return Rates()
    rates = Rates(**facts["prices"], source=facts["prices_source"], checked=facts["checked"])
    if tier := facts.get("long_context"):
        long_context = _with(
            scaled(rates, tier["input"]), output=facts["prices"]["output"] * tier["output"]
        )
        return replace(rates, long_context_above=tier["above"], long_context=long_context)
    return rates


def completed(rates: Rates, facts: Facts, *, regional: bool) -> Rates:
    """With the writes, storage and batch rates that the list leaves out."""
    if rates.input is None:
        return rates

    def fill(tier: Rates) -> Rates:
        if tier.write_short and tier.write_short < (tier.input or 0):
            tier = replace(tier, write_short=None)  # a dearer tier that kept the standard write
        implied = {
            name: _times(tier.input, facts.get(f"{name}_factor"))
            for name in _CACHE_PRICES
            if getattr(tier, name) is None
        }
        return _with(tier, storage_per_hour=facts.get("storage_per_hour"), **implied)

    if rates.batch is None and "batch_factor" in facts:
        rates = replace(rates, batch=scaled(replace(rates, variants={}), facts["batch_factor"]))
    rates = _each_tier(rates, fill)
    if rates.batch and not facts.get("batch_caching", True):
        rates = replace(rates, batch=_each_tier(rates.batch, _without_caching))
    return scaled(rates, facts.get("regional_factor", 1)) if regional else rates


def overridden(rates: Rates, prices: Prices, entered: date | None) -> Rates:
    """Cache prices that are not given, and every other tier, keep their ratio to those given."""
    given = {name: getattr(prices, name) for name in _TOKEN_PRICES}

    def adjust(tier: Rates) -> Rates:
        changes = {}
        for name in _TOKEN_PRICES:
            follows = "input" if name in _CACHE_PRICES and given[name] is None else name
            if (price := given[follows]) is None:
                continue
            if listed := getattr(rates, follows):
                changes[name] = _times(getattr(tier, name), price / listed)
            elif follows == name:
                changes[name] = _times(price, (tier.input or 1) / (rates.input or 1))
        if prices.storage_per_hour is not None:
            changes["storage_per_hour"] = prices.storage_per_hour
        return _with(tier, **changes)

    return replace(_each_tier(rates, adjust), source="your prices", checked=entered)


def _each_tier(rates: Rates, change: Callable[[Rates], Rates]) -> Rates:
    return replace(
        change(rates),
        long_context=rates.long_context and change(rates.long_context),
        batch=rates.batch and _each_tier(rates.batch, change),
        variants={option: _each_tier(each, change) for option, each in rates.variants.items()},
    )


def scaled(rates: Rates, factor: float) -> Rates:
    def scale(tier: Rates) -> Rates:
        return _with(tier, **{name: _times(getattr(tier, name), factor) for name in _TOKEN_PRICES})

    return _each_tier(rates, scale)


def _without_caching(tier: Rates) -> Rates:
    return _with(tier, **dict.fromkeys(_CACHE_PRICES, tier.input))


def _with(rates: Rates, **prices: float | None) -> Rates:
    return replace(rates, **prices)  # type: ignore[arg-type]


def _times(price: float | None, factor: float | None) -> float | None:
    return None if price is None or factor is None else round(price * factor, 10)
