"""The fields of a call's record, from what came back."""

from dataclasses import replace

from cachewright.app.calls.addresses import Address
from cachewright.app.calls.explaining import explain
from cachewright.app.calls.redaction import redact, redact_json
from cachewright.app.calls.runs import Call, Experiment, Run, Status
from cachewright.app.calls.sending import Exchange
from cachewright.app.catalog.cost import cost_of, uncached_cost
from cachewright.app.catalog.model import Route
from cachewright.app.catalog.options import option_notes, priced_for
from cachewright.app.core.errors import UserError
from cachewright.app.core.request import Json, Request
from cachewright.app.wire.reported import remember_count
from cachewright.app.wire.usage import read_usage

# Usage that includes these is more than the size of the request.
_EXTRA_INPUT = ("server_tool_use", "toolUsePromptTokenCount", "total_tool_use_tokens")
# Any other 5xx may come from a gateway, after the model behind it has done the work.
_GAVE_UP, _OVERLOADED = (408, 499), (503, 529)


def _received(exchange: Exchange) -> Json:
    reply = exchange.reply
    return {
        "first_token_seconds": exchange.first_token_seconds,
        "raw_usage": redact_json(reply.usage),
        "reply": redact("".join(map(str, reply.pieces))),
        "answered_by": reply.model and redact(str(reply.model)),
    }


def finished(
    call: Call,
    route: Route,
    request: Request,
    address: Address,
    exchange: Exchange,
    created: float,
    experiment: Experiment,
) -> Json:
    usage = read_usage(route.api, exchange.reply.usage or {}, third_party=not address.at_google)
    billed = priced_for(route, request.body | exchange.reply.billed_as)
    agreed = option_notes(priced_for(route, request.body))
    said = [explain(call, usage, exchange.reply.diagnostics, experiment)]
    said += [note for note in option_notes(billed) if note not in agreed]
    explanation = redact(" ".join(filter(None, said)))
    fields = _received(exchange) | {"status": Status.DONE, "explanation": explanation}
    if usage is None:
        return fields
    usage = replace(usage, created=created)
    rates = billed.model.rates
    costs = {
        "cost": cost_of(usage, rates).total,
        "uncached_cost": uncached_cost(usage, rates).total,
    }
    return fields | costs | {"reported": usage}


def remember_counts(run: Run, untagged: dict[int, tuple[Request, int]]) -> None:
    """From now on the layout shows the providers' counts, until its content changes."""
    for number, (request, tag) in untagged.items():
        call = run.calls[number]
        inflated = any((call.raw_usage or {}).get(name) for name in _EXTRA_INPUT)
        if call.reported and not inflated and counts_for_model(run.columns[call.column].route):
            remember_count(request, int(call.reported.input_tokens) - tag)


def counts_for_model(route: Route) -> bool:
    """A stand-in server's count says nothing of the model whose name it was sent."""
    return not route.target.base_url or route.platform == "self_hosted"


def unfinished(exchange: Exchange, error: UserError | None, created: float) -> Json:
    """Cancelled, if there is no error. Only a refusal, or never leaving, is surely free."""
    status = getattr(error, "status", None)
    refused = status and status < 500 and status not in _GAVE_UP
    free = exchange.departure.clock is None or refused or status in _OVERLOADED
    return _received(exchange) | {
        "status": Status.FAILED if error else Status.CANCELLED,
        "error": redact(str(error or "Cancelled.")),
        "possibly_billed": bool(created) or not free,
    }
