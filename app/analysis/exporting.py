"""The export job, for the window and the command."""

from dataclasses import dataclass

from cachewright.app.analysis.engine import try_routes
from cachewright.app.catalog.model import Route
from cachewright.app.catalog.registry import load_catalog
from cachewright.app.core.target import Target
from cachewright.app.exporters.code import as_code, as_json
from cachewright.app.exporters.destination import OWN_KEY
from cachewright.app.exporters.formats import Format
from cachewright.app.layout.document import Layout
from cachewright.app.wire.render import render


@dataclass(frozen=True, slots=True)
class Exported:
    text: str
    notes: tuple[str, ...]  # what this target is not sent as the layout has it
    labels: tuple[str, ...] = ()  # of all the layout's targets, to choose among


def export(layout: Layout, target: Target, form: Format) -> Exported:
    catalog = load_catalog()
    route = catalog.route(target)
    rendered = render(layout, route)
    choices = try_routes(layout.targets).items()
    labels = tuple(each.label if isinstance(each, Route) else id_ for id_, each in choices)
    notes = list(rendered.dropped)
    idle: dict[str, list[str]] = {}
    for block, reason in rendered.idle_breakpoints:
        idle.setdefault(reason, []).append(f"“{layout.block(block).name}”")
    notes += (f"No breakpoint after {', '.join(names)}. {why}" for why, names in idle.items())
    if form is Format.JSON:
        if rendered.request.cache_object:
            notes.append("The first body creates the cache. Put the name it gets into the second.")
        return Exported(as_json(rendered), tuple(notes), labels)
    if target.base_url:
        notes.append(
            f"The code calls {target.base_url}, with the key in {OWN_KEY} and never a provider's."
        )
    return Exported(
        as_code(layout, route, catalog.endpoint(route), rendered, form), tuple(notes), labels
    )
