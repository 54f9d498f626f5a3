"""Why a provider's report differs from the prediction, where that can be known."""

from cachewright.app.calls.runs import Call, Experiment
from cachewright.app.core.request import Json
from cachewright.app.core.usage import Usage
from cachewright.app.core.wording import duration, percent, tokens

_SHARE_SLACK = 0.08  # of the prompt; counts are compared as shares, since one may be an estimate
_SIZE_SLACK = 0.02
_DIAGNOSES = {
    "previous_message_not_found": "it could not find the earlier request to compare with",
    "comparison_response_not_found": "it could not find the earlier request to compare with",
    "unavailable": "it has no diagnosis, which a changed setting can cause",
    "context_compacted": "the context was compacted",
}


def explain(
    call: Call, reported: Usage | None, diagnostics: Json | None, experiment: Experiment
) -> str:
    """Empty when they agree and the provider has nothing to add."""
    if reported is None:
        return "This server reports no usage."
    sentences = (_cache_use(call, reported, experiment), _diagnosis(diagnostics))
    return " ".join(filter(None, (*sentences, _size(call, reported))))


def _cache_use(call: Call, reported: Usage, experiment: Experiment) -> str:
    forecast = call.forecast
    if reported.read is None:
        return "The server gave no count of cache reads, so any cost takes none as read."
    size, real_size = forecast.usage.input_tokens or 1, reported.input_tokens or 1
    share = reported.read / real_size
    if share > forecast.read_high / size + _SHARE_SLACK:
        if call.wait:
            return f"The entry outlived a wait of {duration(call.wait)}: lifetimes are a floor."
        if call.opens and not experiment.start_cold:
            return "More was read than predicted: cold start is off, so it was warm already."
        if call.opens:
            return "This call was not cold: the server already had part of it cached."
        return f"More was read than the provider's rules promise. {forecast.reason}".strip()
    if share < forecast.read_low / size - _SHARE_SLACK or (forecast.read_low and not share):
        if call.wait:
            return f"The entry did not last the wait of {duration(call.wait)}."
        return (
            f"Less was read than predicted. {forecast.reason} The prediction allows for that, so"
            " the entry was dropped, not ready, on another machine, or under a higher minimum."
        )
    if share < (forecast.usage.read or 0) / size - _SHARE_SLACK:
        return "A miss, within the predicted range: this provider does not guarantee a hit."
    if reported.written == 0 and (forecast.usage.written or 0) / size > _SHARE_SLACK + share:
        return "Nothing was written: the model's minimum may be higher than we know of."
    return ""


def _diagnosis(diagnostics: Json | None) -> str:
    found = diagnostics.get("cache_miss_reason", diagnostics) if diagnostics else None
    if not isinstance(found, dict):
        return ""
    reason = found.get("reason") or found.get("type")
    if not isinstance(reason, str) or reason == "cache_hit":
        return ""
    words = _DIAGNOSES.get(reason) or f"the {reason.replace('_', ' ')}"
    lost = found.get("cache_missed_input_tokens") or found.get("cache_missed_tokens")
    cost = f", costing {tokens(lost, estimated=True)} tokens" if isinstance(lost, int) else ""
    return f"The provider says {words}{cost}."


def _size(call: Call, reported: Usage) -> str:
    forecast = call.forecast
    off = reported.input_tokens / (forecast.usage.input_tokens or 1) - 1
    if not call.opens or abs(off) <= max(forecast.error, _SIZE_SLACK):
        return ""
    cause = ", which was estimated with another tokenizer" if forecast.estimated else ""
    direction = "more" if off > 0 else "fewer"
    return f"The server counted {percent(abs(off))} {direction} tokens than our count{cause}."
