"""The catalog: every model id resolves to a Model, and every target to a Route."""

from collections.abc import Iterable
from dataclasses import replace
from datetime import UTC, date, datetime, timedelta
from functools import lru_cache
from pathlib import Path

from cachewright.app.catalog.endpoints import (
    ANY_SERVER,
    FIRST_PARTIES,
    PRESETS,
    Endpoint,
    check_base_url,
)
from cachewright.app.catalog.list_prices import ListPrices
from cachewright.app.catalog.model import Model, Route
from cachewright.app.catalog.own import OwnCatalog, own_path, read_own
from cachewright.app.catalog.resolve import resolve
from cachewright.app.catalog.routing import checked_route, mode_of_request, settled_route
from cachewright.app.catalog.rules import rule_book_for, rule_books
from cachewright.app.catalog.spelling import read_spelling
from cachewright.app.core.errors import UserError
from cachewright.app.core.folders import cache_folder
from cachewright.app.core.request import Api, Request
from cachewright.app.core.target import CacheMode, Target

_EPOCH = date(1970, 1, 1)
# Cloud bodies leave the model to the URL. Their API still tells whose cache rules hold.
_UNNAMED = {Api.MESSAGES: "claude-unnamed", Api.GENERATE_CONTENT: "gemini-unnamed"}
_SMALLEST_OBJECT = 1_024  # the lowest minimum reported for a Gemini cache object
_LAST_DAY = (date.max - _EPOCH).days


def today() -> date:
    """Prices change at midnight UTC."""
    return datetime.now(UTC).date()


class Catalog:
    def __init__(self, own: OwnCatalog, prices: ListPrices) -> None:
        self.own = own
        self._prices = prices
        self._resolved = lru_cache(4096)(self._resolve)
        self._routed = lru_cache(4096)(self._route)
        self._routed_request = lru_cache(4096)(self._route_request)

    def model(self, model_id: str, on: date | None = None) -> Model:
        """Never fails: an id that no provider claims is a server with unknown prices."""
        model = self._resolved(model_id, None, on or today())
        self._prices.save()
        return model

    def models(self) -> list[Model]:
        """The user's own first, then each provider's, the latest first."""
        ids = [m.id for m in self.own.models] + [i for book in rule_books() for i in book.listed]
        models = [self._resolved(model_id, None, today()) for model_id in dict.fromkeys(ids)]
        self._prices.save()
        return models

    def endpoints(self) -> list[Endpoint]:
        return [*PRESETS, *self.own.endpoints]

    def endpoint(self, route: Route) -> Endpoint:
        return replace(self._named(route.endpoint), base_url=route.base_url)

    def route(self, target: Target, on: date | None = None) -> Route:
        return self._routed(target, on or today())

    def routes(self, targets: Iterable[Target]) -> list[Route]:
        """Labelled so that two spellings of one model can be told apart."""
        routes = [self.route(target) for target in targets]
        labels = [route.label for route in routes]
        return [r if labels.count(r.label) == 1 else replace(r, label=r.target.id) for r in routes]

    def route_for_request(self, request: Request) -> Route:
        """Priced on the day of the request. Never fails."""
        day = None if request.at is None else int(request.at // 86_400)
        return self._routed_request(request.model, request.api, mode_of_request(request), day)

    def _route(self, target: Target, day: date) -> Route:
        if target.base_url:
            check_base_url(target.base_url)
        endpoint = self._named(target.endpoint) if target.endpoint else self._usual(target.model)
        model = self._resolved(target.model, endpoint, day)
        self._prices.save()
        return checked_route(target, model, endpoint)

    def _route_request(
        self, model_id: str, api: Api, mode: CacheMode | None, day: int | None
    ) -> Route:
        on = _EPOCH + timedelta(day) if day is not None and 0 < day < _LAST_DAY else None
        known_as = model_id or _UNNAMED.get(api, "")
        model = replace(self.model(known_as, on), id=model_id)
        if mode is CacheMode.EXPLICIT and not (model.minimum or model.object_minimum):
            # Only an accepted object has a name, so a cautious guess would refuse it wrongly.
            model = replace(model, object_minimum=_SMALLEST_OBJECT)
        return settled_route(Target(model_id, api, mode), model, self._usual(known_as), api)

    def _resolve(self, model_id: str, endpoint: Endpoint | None, day: date) -> Model:
        endpoint = endpoint or self._usual(model_id)
        regional = endpoint.region not in (None, "global")
        return resolve(model_id, endpoint.platform, day, self._prices, self.own, regional=regional)

    def _usual(self, model_id: str) -> Endpoint:
        """Where the user put the model, where its spelling points, or with its maker."""
        entry = next((model for model in self.own.models if model.id == model_id), None)
        if entry and entry.endpoint:
            return self._named(entry.endpoint)
        spelling = read_spelling((entry and entry.like) or model_id)
        book = rule_book_for(spelling.family)
        if spelling.platform and (book or model_id.startswith("openrouter/")):
            return next(preset for preset in PRESETS if preset.platform == spelling.platform)
        return FIRST_PARTIES[book.provider] if book else ANY_SERVER

    def _named(self, name: str) -> Endpoint:
        for endpoint in (*self.endpoints(), ANY_SERVER):
            if endpoint.name.casefold() == name.casefold():
                return endpoint
        known = ", ".join(endpoint.name for endpoint in self.endpoints())
        raise UserError(f"There is no endpoint named “{name}”. There are: {known}.")


def load_catalog() -> Catalog:
    """The same catalog until the user's models file, or the day, changes."""
    path = own_path()
    try:
        status = path.stat()
        stamp = (status.st_mtime_ns, status.st_size, status.st_ino)
    except OSError:
        stamp = None
    return _load(path, stamp, today())


@lru_cache(1)
def _load(_path: Path, _stamp: object, _day: date) -> Catalog:
    return Catalog(read_own(), ListPrices(cache_folder()))
