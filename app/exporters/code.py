"""A rendered request as JSON, or as a program that sends it."""

import re
import shlex
from dataclasses import replace
from functools import cache
from importlib.resources import files
from typing import TYPE_CHECKING, Any

from cachewright.app.catalog.endpoints import Endpoint
from cachewright.app.catalog.model import Route
from cachewright.app.core.readable_json import json_escaped
from cachewright.app.core.request import Api, Json
from cachewright.app.exporters.destination import OWN_KEY, OWN_URL, Destination, destination_of
from cachewright.app.exporters.formats import Format
from cachewright.app.exporters.literals import HereDocument, Literals, Python, TypeScript
from cachewright.app.exporters.template import Template, template_of
from cachewright.app.layout.document import Layout
from cachewright.app.wire.render import Rendered

if TYPE_CHECKING:
    import jinja2


_LITERALS = {Format.PYTHON: Python(), Format.TYPESCRIPT: TypeScript(), Format.CURL: HereDocument()}
_CACHE_FIELDS = {
    Api.MESSAGES: "cache_read_input_tokens were read, cache_creation_input_tokens written",
    Api.RESPONSES: "input_tokens_details has cached_tokens (read) and cache_write_tokens",
    Api.CHAT: "prompt_tokens_details has cached_tokens (read) and cache_write_tokens",
    Api.GENERATE_CONTENT: "the cached content token count was read",
    Api.INTERACTIONS: "total_cached_tokens were read",
}
_ANTHROPIC_VERSION = "2026-10-21"
_SAMPLING_VERSION = "2023-06-01"  # the later one refuses these, which an import may have
_SAMPLING = {"temperature", "top_p", "top_k"}
# The Python SDKs refuse an argument that they do not know. Any other goes in `extra_body`.
_ARGUMENTS = {"model", "tools", "tool_choice", "stream"}
_OPENAI_ARGUMENTS = _ARGUMENTS | {"prompt_cache_key", "prompt_cache_options"}
_KNOWN_ARGUMENTS = {
    Api.MESSAGES: _ARGUMENTS
    | {"max_tokens", "messages", "system", "thinking", "output_config", "cache_control"},
    Api.RESPONSES: _OPENAI_ARGUMENTS | {"input", "instructions", "max_output_tokens", "reasoning"},
    Api.CHAT: _OPENAI_ARGUMENTS
    | {"messages", "max_tokens", "max_completion_tokens", "reasoning_effort"},
}
_REQUIRED_ARGUMENTS = {
    Api.MESSAGES: ("model", "max_tokens", "messages"),
    Api.CHAT: ("model", "messages"),
}


def as_json(rendered: Rendered) -> str:
    """With a Gemini cache object there are two bodies, the one that creates it first."""
    bodies = (rendered.request.cache_object, rendered.request.body)
    return "".join(f"{Literals().write(body)}\n" for body in bodies if body is not None)


def as_code(
    layout: Layout, route: Route, endpoint: Endpoint, rendered: Rendered, language: Format
) -> str:
    to = destination_of(route, endpoint)
    template = _for_client(template_of(layout, route, rendered), to, language)
    literals, body = _LITERALS[language], template.request.tree
    request = literals.write(body, language is not Format.CURL)
    cache_body = template.cache and literals.write(template.cache.tree, language is not Format.CURL)
    required = _REQUIRED_ARGUMENTS.get(route.api, ())
    sampled = route.api is Api.MESSAGES and not to.cloud and not _SAMPLING.isdisjoint(body)
    return _program(language).render(
        heading=_comment(f"{layout.title}, for {route.label}"),
        to=to,
        own_key=OWN_KEY,
        own_url=OWN_URL,
        template=template,
        history=template.history,
        sent_history=_sent_history(rendered, template),
        request=request,
        cache=cache_body,
        body=body,
        plain_call=set(required) <= body.keys() <= _KNOWN_ARGUMENTS.get(route.api, set()),
        required=required,
        # Given a call's own options, Google's SDKs add an empty generationConfig to the body.
        on_client=route.api is Api.GENERATE_CONTENT
        and not isinstance(body.get("generationConfig"), dict),
        anthropic_version=_SAMPLING_VERSION if sampled else _ANTHROPIC_VERSION,
        older_version=sampled,
        cache_fields=_CACHE_FIELDS[route.api],
        literal=literals.write,
        plain_json=Literals().write,
        json_escaped=json_escaped,
        shell=shlex.quote,
    )


def _for_client(template: Template, to: Destination, language: Format) -> Template:
    """The clouds take the model in the address. An SDK sees to that, and curl does not."""
    request, cache_body = template.request, template.cache
    if cache_body and (to.cloud or language is not Format.CURL):
        cache_body = replace(cache_body, tree=_without_model(cache_body.tree))
    if to.cloud and to.sdk == "anthropic":
        if language is Format.CURL:
            tree = {"anthropic_version": _ANTHROPIC_VERSION, **_without_model(request.tree)}
        else:
            tree = {"model": to.model, **request.tree}
        request = replace(request, tree=tree)
    return replace(template, request=request, cache=cache_body)


def _without_model(body: Json) -> Json:
    return {key: value for key, value in body.items() if key != "model"}


def _sent_history(rendered: Rendered, template: Template) -> list[Any]:
    """With its marker on, for the shell, which cannot add one."""
    if not (history := template.history):
        return []
    return list(rendered.request.body[history.key][history.start :][: len(history.sample)])


def _comment(text: str) -> str:
    """One line that cannot end the comment, nor declare the file's encoding."""
    line = " ".join("".join(c if c.isprintable() else " " for c in text[:200]).split())
    return re.sub(r"coding(?=[:=])", "coding ", line)


@cache
def _program(language: Format) -> jinja2.Template:
    import jinja2

    source = files("cachewright.resources").joinpath("export", f"{language}.jinja")
    environment = jinja2.Environment(
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        undefined=jinja2.StrictUndefined,
    )
    return environment.from_string(source.read_text(encoding="utf-8"))
