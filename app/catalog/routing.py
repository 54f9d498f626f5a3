"""Which APIs and cache modes a model has at an endpoint, and what follows from choosing one."""

from dataclasses import replace

from cachewright.app.catalog.endpoints import Endpoint
from cachewright.app.catalog.model import Mechanism, Model, Route
from cachewright.app.core.errors import UserError
from cachewright.app.core.request import Api, Request
from cachewright.app.core.target import CacheMode, Target

API_NAMES = {
    Api.MESSAGES: "Messages",
    Api.RESPONSES: "Responses",
    Api.CHAT: "Chat Completions",
    Api.GENERATE_CONTENT: "Generate Content",
    Api.INTERACTIONS: "Interactions",
}


def checked_route(target: Target, model: Model, endpoint: Endpoint) -> Route:
    apis = _apis(target, model, endpoint)
    if not apis:
        raise UserError(f"{model.name} is not available through {endpoint.name}.")
    api = target.api or apis[0]
    if api not in apis:
        raise UserError(
            f"{model.name} has no {API_NAMES[api]} API at {endpoint.name}. "
            f"Use {' or '.join(API_NAMES[choice] for choice in apis)}."
        )
    route = settled_route(target, model, endpoint, api)
    if route.mode not in route.modes:
        raise UserError(
            f"{model.name} has no {route.mode} caching through {API_NAMES[api]} at "
            f"{endpoint.name}. Set its cache mode to {' or '.join(reversed(route.modes))}."
        )
    return route


def settled_route(target: Target, model: Model, endpoint: Endpoint, api: Api) -> Route:
    """Without asking whether the provider would accept it: a log holds what it holds."""
    marked = model.mechanism.takes_markers
    mode = target.mode or (CacheMode.EXPLICIT if marked else CacheMode.AUTOMATIC)
    mechanism = model.mechanism
    if mechanism is Mechanism.GEMINI_IMPLICIT:
        model = replace(
            model, explicit_objects=model.explicit_objects and api is Api.GENERATE_CONTENT
        )
        if mode is CacheMode.EXPLICIT:
            mechanism = Mechanism.GEMINI_EXPLICIT
            model = replace(model, minimum=model.object_minimum or model.minimum)
    elif mechanism is Mechanism.OPENAI_BREAKPOINTS and api is not Api.RESPONSES:
        model = replace(model, long_seconds=None)
    modes = [CacheMode.OFF]
    if model.automatic_caching or not marked:
        modes.append(CacheMode.AUTOMATIC)
    if marked or model.explicit_objects:
        modes.append(CacheMode.EXPLICIT)
    return Route(
        target,
        model,
        api,
        mode,
        mechanism,
        label=target.name or model.name,
        platform=endpoint.platform,
        base_url=target.base_url or endpoint.base_url,
        endpoint=endpoint.name,
        apis=_apis(target, model, endpoint),
        modes=tuple(modes),
    )


def mode_of_request(request: Request) -> CacheMode | None:
    """What the body says, where that is not its model's usual mode."""
    body = request.body
    if request.api is Api.GENERATE_CONTENT:
        config = body.get("config")
        holders = (body, config) if isinstance(config, dict) else (body,)
        named = any(h.get("cachedContent") or h.get("cached_content") for h in holders)
        return CacheMode.EXPLICIT if named else None
    if request.api is Api.MESSAGES:
        return CacheMode.AUTOMATIC if body.get("cache_control") else None
    options = body.get("prompt_cache_options")
    explicit = isinstance(options, dict) and options.get("mode") == "explicit"
    return None if explicit else CacheMode.AUTOMATIC


def _apis(target: Target, model: Model, endpoint: Endpoint) -> tuple[Api, ...]:
    """The usual one first. A gateway may translate, so there the model's own are not a limit."""
    if endpoint.platform == "self_hosted":
        return endpoint.apis
    offered = tuple(Api) if target.base_url and not target.endpoint else endpoint.apis
    own = tuple(api for api in model.apis if api in offered)
    if endpoint.platform == "openrouter" or target.base_url or endpoint.base_url:
        return (*own, *(api for api in offered if api not in own))
    return own
