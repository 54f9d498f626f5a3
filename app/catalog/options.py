"""The options of a request that take it off the standard rates."""

from dataclasses import replace
from functools import lru_cache

from cachewright.app.catalog.model import Route
from cachewright.app.catalog.pricing import scaled
from cachewright.app.core.request import Json

_SPELLINGS = {"service_tier": "service_tier", "serviceTier": "service_tier", "speed": "speed"}
_STANDARD = ("auto", "default", "standard", "standard_only", "unspecified")
_US_ONLY, _US_ONLY_FACTOR = "inference_geo: us", 1.1


def priced_for(route: Route, body: Json) -> Route:
    """At the rates of the body's service tier, speed and region, where those are listed."""
    options = [
        f"{name}: {value.lower()[:40]}"
        for key, name in _SPELLINGS.items()
        if isinstance(value := body.get(key), str) and value.lower() not in _STANDARD
    ]
    options += [_US_ONLY] * (body.get("inference_geo") == "us")
    if not options or route.priced_options or route.unpriced_options:
        return route
    return _priced(route, tuple(options))


@lru_cache(256)
def _priced(route: Route, options: tuple[str, ...]) -> Route:
    rates = route.model.rates
    priced = [option for option in options if option in rates.variants][:1]
    if priced:  # a batch has no other tier, so it keeps its rates
        rates = replace(
            rates.variants[priced[0]], batch=rates.batch, source=rates.source, checked=rates.checked
        )
    if _US_ONLY in options and route.model.provider == "anthropic":
        rates = scaled(rates, _US_ONLY_FACTOR)
        priced.append(_US_ONLY)
    return replace(
        route,
        model=replace(route.model, rates=rates),
        priced_options=tuple(priced),
        unpriced_options=tuple(option for option in options if option not in priced),
    )


def option_notes(route: Route, *, batch: bool = False) -> list[str]:
    """Which of the request's options the prices allow for."""
    priced = [option for option in route.priced_options if option == _US_ONLY or not batch]
    said = [f"Priced at the rates for “{option}”." for option in priced]
    unpriced = () if batch else route.unpriced_options
    return said + [f"No price is listed for “{o}”, so standard rates are used." for o in unpriced]
