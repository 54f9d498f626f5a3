"""Jobs around test calls: keys, connections, the providers' own counts and Gemini's caches."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING

from cachewright.app.calls import ledger
from cachewright.app.calls.addresses import Address, address_for, address_of
from cachewright.app.calls.keys import Grants, KeyState, Source, find_key, is_approved
from cachewright.app.calls.ledger import CacheObject
from cachewright.app.calls.runs import Run
from cachewright.app.catalog.model import Route
from cachewright.app.catalog.registry import load_catalog
from cachewright.app.core.errors import UserError
from cachewright.app.core.request import Api, Request
from cachewright.app.core.target import Target
from cachewright.app.layout.document import Layout

if TYPE_CHECKING:
    from cachewright.app.calls.connection import Connection


@dataclass(frozen=True, slots=True)
class Reach:
    """Whether an endpoint can be called. It never holds the key."""

    name: str
    address: Address | None
    state: KeyState
    model: str = ""  # one that the layout calls there
    approved: bool = False

    @property
    def way(self) -> str:
        """Where a call goes and with which key."""
        return f"{self.address.place} · {self.state.says}" if self.address else self.state.says


def _reach(name: str, find: Callable[[], Address], grants: Grants, model: str = "") -> Reach:
    try:
        address = find()
    except UserError as error:
        return Reach(name, None, KeyState(Source.MISSING, str(error)))
    state = replace(find_key(address, grants), key=None)
    return Reach(name, address, state, model, is_approved(address))


def reach_of_routes(routes: list[Route], grants: Grants) -> list[Reach]:
    return [_reach(r.endpoint, partial(address_for, r), grants, r.model.id) for r in routes]


def unreachable(run: Run, reaches: list[Reach]) -> dict[int, str]:
    """Why, for each column that has calls and no way to send them."""
    return {
        n: r.state.says for n, r in enumerate(reaches) if run.calls_in(n) and not r.state.usable
    }


def reach_of_endpoints(targets: tuple[Target, ...], grants: Grants) -> list[Reach]:
    """Those that the layout uses, then the other presets and the user's own."""
    from cachewright.app.analysis.engine import try_routes

    routes = [route for route in try_routes(targets).values() if isinstance(route, Route)]
    found = reach_of_routes(routes, grants)
    for endpoint in load_catalog().endpoints():
        found.append(_reach(endpoint.name, partial(address_of, endpoint, endpoint.apis[0]), grants))
    distinct: dict[tuple[str, str | None], Reach] = {}
    for reach in found:
        distinct.setdefault((reach.name, reach.address.place if reach.address else None), reach)
    return list(distinct.values())


def _connected[T](
    address: Address, grants: Grants, work: Callable[[Connection], Awaitable[T]]
) -> T:
    from cachewright.app.calls.connection import Connection

    async def connect() -> T:
        async with Connection(address, grants) as connection:
            return await work(connection)

    return asyncio.run(connect())


def try_connection(address: Address, model: str, grants: Grants) -> str:
    from cachewright.app.calls.sending import check_connection

    if address.cloud and not model:
        raise UserError(f"Add a target on {address.endpoint.name} first: the test needs a model.")
    _connected(address, grants, lambda connection: check_connection(connection, model))
    return f"Connected to {address.host}."


@dataclass(frozen=True, slots=True)
class Count:
    route: Route
    request: Request | None = None
    ours: int | None = None
    estimated: bool = False
    theirs: int | None = None
    problem: str = ""


def our_counts(layout: Layout) -> list[Count]:
    from cachewright.app.analysis.engine import shared_counter, usable_routes
    from cachewright.app.wire.compile import prefix_of
    from cachewright.app.wire.render import render

    counts = []
    for route in usable_routes(layout.targets):
        try:
            rendered = render(layout, route)
            prefix = prefix_of(rendered, route, shared_counter())
            counts.append(Count(route, rendered.request, prefix.tokens, prefix.estimated))
        except UserError as error:
            counts.append(Count(route, problem=str(error)))
    return counts


def verify_count(count: Count, grants: Grants) -> Count:
    """Asks the provider. Its answer replaces ours for as long as the content is unchanged."""
    from cachewright.app.calls.results import counts_for_model
    from cachewright.app.calls.sending import count_tokens
    from cachewright.app.wire.reported import remember_count

    if (request := count.request) is None:
        return count
    try:
        theirs = _connected(address_for(count.route), grants, lambda c: count_tokens(c, request))
    except UserError as error:
        return replace(count, problem=str(error))
    if counts_for_model(count.route):
        remember_count(request, theirs)
    return replace(count, theirs=theirs, problem="")


def all_cache_objects(targets: tuple[Target, ...], grants: Grants) -> list[CacheObject]:
    """Ours, and every other one at the Gemini endpoints of these targets."""
    from cachewright.app.analysis.engine import usable_routes
    from cachewright.app.calls.cache_objects import listed

    routes = [r for r in usable_routes(targets) if r.api is Api.GENERATE_CONTENT]
    if not routes:
        raise UserError("Add a Gemini target first, to say which account to look in.")
    addresses = {address.place: address for address in map(address_for, routes)}
    found = [held for at in addresses.values() for held in _connected(at, grants, listed)]
    return [*ledger.recorded(), *(held for held in found if not held.run)]


def extend_cache_object(held: CacheObject, seconds: int, grants: Grants) -> None:
    from cachewright.app.calls.cache_objects import extend

    _connected(held.address, grants, lambda connection: extend(connection, held, seconds))


def delete_cache_object(held: CacheObject, grants: Grants) -> None:
    from cachewright.app.calls.cache_objects import delete

    if not _connected(held.address, grants, lambda connection: delete(connection, held)):
        raise UserError("Gemini does not list that cache object yet. Try again in a minute.")
