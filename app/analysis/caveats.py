"""What a user should know before trusting one request's prediction."""

from collections.abc import Iterator

from cachewright.app.analysis.playing import Played
from cachewright.app.catalog.model import Mechanism
from cachewright.app.catalog.options import option_notes
from cachewright.app.core.prefix import Prefix
from cachewright.app.core.request import Request
from cachewright.app.importers.gateways import CLIPPED, CLIPPED_NOTE
from cachewright.app.importers.pasted import Remarks

_SERVER_TOOLS = ("web_search", "web_fetch", "code_execution", "tool_search", "mcp_toolset")


def caveats(request: Request, played: Played) -> Iterator[str]:
    model, outcome = played.route.model, played.outcome
    if played.model_assumed:
        yield "No model is named, so this one stands in."
    if model.mechanism is Mechanism.LONGEST_PREFIX:
        yield "This model's cache rules are unknown, so a plain prefix cache is assumed."
    if model.context_window and outcome.input_tokens > model.context_window:
        yield f"It is longer than the model's context window of {model.context_window:,} tokens."
    yield from option_notes(played.route, batch=request.batch)
    if outcome.created:
        yield "The cost includes creating and storing its cache object."
    if request.batch and outcome.read:
        yield "A batch runs in any order, so it may read less."
    if (
        model.mechanism is Mechanism.ANTHROPIC
        and outcome.breakpoints
        and _has_server_tools(request)
    ):
        yield "A server tool that runs adds input and 5-minute writes, which are not predicted."
    if any(CLIPPED in segment.text for segment in played.prefix.segments):
        yield CLIPPED_NOTE


def unknown_in_code(prefix: Prefix, remarks: Remarks) -> Iterator[str]:
    """Code is never run, so some of what it sends is known only by name."""
    texts = [segment.text for segment in prefix.segments]
    if names := [n for n in remarks.variables if any("{{" + n + "}}" in text for text in texts)]:
        yield f"The code does not show {', '.join(names)}, so the real prompt is longer."
    yield from dict.fromkeys(remarks.notes)


def _has_server_tools(request: Request) -> bool:
    tools = request.body.get("tools") or ()
    return any(str(tool.get("type")).startswith(_SERVER_TOOLS) for tool in tools)
