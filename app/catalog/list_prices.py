"""Price histories from genai-prices, kept on disk because importing it takes half a second."""

from contextlib import suppress
from datetime import UTC, date, datetime, time
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

import orjson

from cachewright.app.catalog.model import Rates
from cachewright.app.core.errors import UserError
from cachewright.app.core.files import write_atomically
from cachewright.app.core.request import Json

# The day that the lowest genai-prices release we accept was compared with a second catalog.
CHECKED = date(2027, 1, 2)

_PRICE_KEYS = {
    "input": "input_mtok",
    "output": "output_mtok",
    "read": "cache_read_mtok",
    "write_short": "cache_write_mtok",
    "write_long": "cache_write_1h_mtok",
}
_MOST_KEPT = 2_000  # logs can name any number of models


class Listing(NamedTuple):
    rates: Rates
    context_window: int | None


class ListPrices:
    def __init__(self, folder: Path) -> None:
        self._source = f"genai-prices {version('genai-prices')}"
        self._path = folder / f"{self._source.replace(' ', '-')}.json"
        self._histories = self._read()
        self._unsaved = False

    def find(self, seller: str, model_id: str, day: date) -> Listing | None:
        """What a seller, as genai-prices names it, charged on one day."""
        key = f"{seller} {model_id}"
        with suppress(LookupError, TypeError, AttributeError):  # not looked up yet, or damaged
            return self._on(self._histories[key], day)
        self._histories[key] = _look_up(seller, model_id)
        self._unsaved = True
        return self._on(self._histories[key], day)

    def save(self) -> None:
        if self._unsaved:
            self._unsaved = False
            merged = list((self._read() | self._histories).items())[-_MOST_KEPT:]
            with suppress(UserError, orjson.JSONEncodeError):  # it only saves time
                write_atomically(self._path, orjson.dumps(dict(merged)))

    def _read(self) -> dict[str, Json | None]:
        try:
            return dict(orjson.loads(self._path.read_bytes()))
        except OSError, ValueError, TypeError:
            return {}

    def _on(self, history: Json | None, day: date) -> Listing | None:
        if history is None:
            return None
        period = [p for p in history["periods"] if p["from"] <= day.isoformat()][-1]
        batch = period["batch"] and _rates(period["batch"])
        variants = {option: _rates(card) for option, card in period["variants"].items()}
        rates = _rates(
            period["standard"], batch=batch, variants=variants, source=self._source, checked=CHECKED
        )
        return Listing(rates, history["context_window"])


def _rates(card: Json, **more: Any) -> Rates:
    long_context = Rates(**card["long"]) if card["above"] else None
    return Rates(
        **card["base"], long_context_above=card["above"], long_context=long_context, **more
    )


def _look_up(seller: str, model_id: str) -> Json | None:
    from genai_prices.data import providers

    provider = next(p for p in providers if p.id == seller)
    model = provider.find_model(model_id, all_providers=providers)
    if model is None or not model.prices:
        return None
    changes = [
        *(model.prices if isinstance(model.prices, list) else ()),
        *(model.price_variants or ()),
    ]
    starts = {date.min, *(getattr(change.constraint, "start_date", date.min) for change in changes)}
    options = {item for variant in model.price_variants or () for item in variant.when.items()}
    periods = []
    for start in sorted(starts):
        moment = datetime.combine(start, time(12), UTC)
        standard = _card(model.get_prices(moment))
        cards = {f"{k}: {v}": _card(model.get_prices(moment, {k: v})) for k, v in sorted(options)}
        variants = {option: card for option, card in cards.items() if card != standard}
        periods.append(
            {
                "from": start.isoformat(),
                "standard": standard,
                "batch": variants.pop("processing: batch", None),
                "variants": variants,
            }
        )
    return {"context_window": model.context_window, "periods": periods}


def _card(prices: object) -> Json:
    card: Json = {"base": {}, "long": {}, "above": None}
    for name, key in _PRICE_KEYS.items():
        if (price := getattr(prices, key)) is None:
            continue
        card["base"][name] = card["long"][name] = float(getattr(price, "base", price))
        if tiers := getattr(price, "tiers", None):
            card["above"], card["long"][name] = tiers[0].start, float(tiers[0].price)
    return card
