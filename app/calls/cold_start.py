"""Making an arm start cold, however often it has been run before."""

from copy import deepcopy
from dataclasses import replace
from typing import Any

from xxhash import xxh3_64_hexdigest

from cachewright.app.catalog.model import Mechanism, Route
from cachewright.app.core.request import Json, Request
from cachewright.app.layout.document import Kind, Layout, Role
from cachewright.app.layout.edits import add_block, new_block, update_block
from cachewright.app.layout.values import Moment
from cachewright.app.wire.render import Rendered, render

_WRAPPERS = ("functionDeclarations", "function_declarations", "function", "custom")


def _key_partitions(route: Route) -> bool:
    """On earlier OpenAI models a key only steers, and another server may ignore it."""
    own = route.platform == "first_party" and not route.base_url
    return route.mechanism is Mechanism.OPENAI_BREAKPOINTS and own


def disclosure(route: Route) -> str:
    if _key_partitions(route):
        return "To start cold, it gets a fresh cache key. The prompt is unchanged."
    return (
        "To start cold, a salt (a random tag like [3f9a1c07]) is put at the start of the prompt"
        " and of the first tool's description."
    )


def render_cold(layout: Layout, route: Route, moment: Moment, salt: str) -> Rendered:
    """Requests share a cache only if they share a salt."""
    if _key_partitions(route):
        rendered = render(layout, route, moment)
        own = rendered.request.body.get("prompt_cache_key")
        # Hashed, so that keys which differ still do, within the limit on a key's length.
        key = f"{salt}-{xxh3_64_hexdigest(str(own).encode())}" if own else salt
        body = {**rendered.request.body, "prompt_cache_key": key}
        return replace(rendered, request=replace(rendered.request, body=body))
    # Both get the tag, since a server's chat template may put either first.
    rendered = render(_with_tagged_text(layout, f"[{salt}] "), route, moment)
    return replace(rendered, request=_with_tagged_tool(rendered.request, f"[{salt}] "))


def _with_tagged_text(layout: Layout, tag: str) -> Layout:
    first = next((b for b in layout.blocks if b.enabled and b.kind is not Kind.TOOLS), None)
    if first is None:
        return layout
    if first.kind is Kind.TEXT and first.text:
        return update_block(layout, first.id, text=tag + first.text)
    tagged = new_block(layout, Kind.TEXT, "Cold-start tag", role=Role.SYSTEM, text=tag.strip())
    return add_block(layout, tagged, layout.index(first.id))


def _with_tagged_tool(request: Request, tag: str) -> Request:
    holder = request.cache_object or request.body
    name = "tools" if holder.get("tools") else "functions"  # Chat's older spelling
    tools = deepcopy(holder.get(name) or [])
    if (first := next(filter(_has_description, _declarations(tools)), None)) is None:
        return request
    first["description"] = tag + (first.get("description") or "")
    if request.cache_object:
        return replace(request, cache_object=holder | {name: tools})
    return replace(request, body=holder | {name: tools})


def _declarations(tools: Any) -> list[Json]:
    """Out of whatever an API wraps them in. Gemini takes one object in place of a list."""
    if isinstance(tools, list):
        return [declaration for tool in tools for declaration in _declarations(tool)]
    if not isinstance(tools, dict):
        return []
    wrapper = next((name for name in _WRAPPERS if name in tools), None)
    return _declarations(tools[wrapper]) if wrapper else [tools]


def _has_description(tool: Json) -> bool:
    """A provider's own tools take none, and a deferred one is not in the prefix."""
    own = tool.get("type") in (None, "function", "custom", "namespace")
    return own and "name" in tool and not tool.get("defer_loading")
