"""A layout's findings, and what an edit to it does to a warm cache."""

from typing import NamedTuple

from cachewright.app.advice.divergence import changed_settings
from cachewright.app.advice.layout_findings import bill_for, layout_findings
from cachewright.app.analysis.cache_map import moments
from cachewright.app.analysis.check_jobs import Checked
from cachewright.app.analysis.engine import routes_of, shared_counter
from cachewright.app.analysis.map_rows import View
from cachewright.app.cache.entries import chain
from cachewright.app.cache.mechanisms import open_cache
from cachewright.app.cache.outcome import Outcome
from cachewright.app.catalog.cost import cost_of
from cachewright.app.catalog.model import Route
from cachewright.app.core.prefix import Prefix
from cachewright.app.layout.document import Layout
from cachewright.app.layout.values import TURN_GAP_SECONDS
from cachewright.app.wire.compile import compile_prefix


class Invalidation(NamedTuple):
    """For one target, and one cached copy of the prompt."""

    model: str
    where: str | None  # the first block or setting that differs, if anything is lost
    kept: int  # tokens that the first call after the edit still reads
    invalidated: int  # tokens that it would have read without the edit
    rewarm_cost: float | None  # what it costs above a warm call of the new layout


def check_layout(layout: Layout, routes: list[Route] | None = None) -> Checked:
    routes, counter = routes or routes_of(layout), shared_counter()
    findings = layout_findings(layout, routes, counter)
    if not routes or not any(block.enabled for block in layout.blocks):
        return Checked(findings)
    return Checked(findings, hit_rate=bill_for(layout, routes[0].target.id, counter).hit_rate)


def invalidations(old: Layout, new: Layout) -> list[Invalidation]:
    """A target that the old layout lacks is compared with its primary one."""
    before = routes_of(old) or routes_of(new)
    by_id = {route.target.id: route for route in before}
    return [
        _invalidation(old, by_id.get(route.target.id, before[0]), new, route)
        for route in routes_of(new)
    ]


def _invalidation(old: Layout, old_route: Route, new: Layout, route: Route) -> Invalidation:
    def second_call(on: Route, first: Prefix, second: Prefix) -> Outcome:
        cache = open_cache(on, new.assumptions)
        cache.call(first, 0.0)
        return cache.call(second, TURN_GAP_SECONDS)

    times, counter = moments(new, View.REPEAT), shared_counter()
    was = [compile_prefix(old, old_route, counter, moment) for moment in times]
    now = [compile_prefix(new, route, counter, moment) for moment in times]
    unedited = second_call(old_route, *was)
    first, warm = second_call(route, was[0], now[1]), second_call(route, *now)
    cold_cost, warm_cost = (cost_of(o.usage(), route.model.rates).input for o in (first, warm))
    kept = first.read - first.created
    lost = max(unedited.read - kept, 0)
    return Invalidation(
        route.label,
        _first_difference(was[1], now[1], new) if lost else None,
        kept,
        lost,
        None if cold_cost is None or warm_cost is None else max(cold_cost - warm_cost, 0.0),
    )


def _first_difference(old: Prefix, new: Prefix, layout: Layout) -> str:
    pairs = zip(chain(old)[0], chain(new)[0], strict=False)
    at = next((index for index, (was, now) in enumerate(pairs) if was != now), None)
    if at is None:
        return "the breakpoints"
    if settings := changed_settings(old, new, new.segments[at].section):
        return f"the {settings[0].replace('_', ' ')} setting"
    block = next((segment.block for segment in new.segments[at:] if segment.block), None)
    return f"“{layout.block(block).name}”" if block else "the prompt"
