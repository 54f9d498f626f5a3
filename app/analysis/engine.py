"""The catalog and the counter, made once in each process and kept warm."""

from collections.abc import Sequence
from functools import cache

from cachewright.app.catalog.model import Route
from cachewright.app.catalog.registry import load_catalog
from cachewright.app.core.errors import UserError
from cachewright.app.core.target import Target
from cachewright.app.layout.document import Layout
from cachewright.app.tokens.counter import Counter


@cache
def shared_counter() -> Counter:
    return Counter()


def routes_of(layout: Layout) -> list[Route]:
    return load_catalog().routes(layout.targets)


def try_routes(targets: Sequence[Target]) -> dict[str, Route | UserError]:
    """By target id. One that is set up wrongly does not stop the others."""
    catalog, broken = load_catalog(), {}
    for target in targets:
        try:
            catalog.route(target)
        except UserError as error:
            broken[target.id] = error
    routes = iter(catalog.routes(target for target in targets if target.id not in broken))
    return {target.id: broken.get(target.id) or next(routes) for target in targets}


def usable_routes(targets: Sequence[Target]) -> list[Route]:
    """Raises only if there are targets and none works. The cache map says what is wrong."""
    routes = [route for route in try_routes(targets).values() if isinstance(route, Route)]
    return routes or load_catalog().routes(targets)


def route_of(layout: Layout, target_id: str) -> Route:
    return load_catalog().route(next(t for t in layout.targets if t.id == target_id))
