"""The catalog and the counter, made once in each process and kept warm."""

from functools import cache

from cachewright.app.catalog.model import Route
from cachewright.app.catalog.registry import load_catalog
from cachewright.app.layout.document import Layout
from cachewright.app.tokens.counter import Counter


@cache
def shared_counter() -> Counter:
    return Counter()


def routes_of(layout: Layout) -> list[Route]:
    return load_catalog().routes(layout.targets)
