"""A model's facts as the picker and the `models` command both write them."""

from datetime import date

from cachewright.app.catalog.model import FRESH_DAYS, Mechanism, Model
from cachewright.app.catalog.spelling import display_name
from cachewright.app.core.wording import tokens

PROVIDER_NAMES = {
    "anthropic": "Anthropic",
    "openai": "OpenAI",
    "google": "Google",
    "other": "Other",
}
COLUMNS = (
    "Minimum",
    "Lifetimes",
    "Input",
    "Read",
    "Write",
    "Long write",
    "Output",
    "Checked",
    "Status",
)


def cells(model: Model, today: date) -> tuple[str, ...]:
    """One for each of COLUMNS."""
    rates = model.rates
    checked = min(filter(None, (rates.checked, model.rules_checked)), default=None)
    return (
        _minimum(model),
        _lifetimes(model),
        price(rates.input),
        price(rates.read),
        price(rates.write_short),
        price(rates.write_long) if model.mechanism.takes_markers else "–",
        price(rates.output),
        checked.isoformat() if checked else "–",
        ", ".join(_warnings(model, today)),
    )


def price(usd: float | None) -> str:
    """A rate keeps all its digits: $0.125, $4.00."""
    if usd is None:
        return "unknown"
    whole, _, cents = f"{usd:,.6f}".partition(".")
    return f"${whole}.{cents.rstrip('0'):0<2}"


def lifetime(seconds: int) -> str:
    return f"{seconds // 3600}h" if seconds % 3600 == 0 else f"{seconds // 60}m"


def details(model: Model, today: date) -> list[str]:
    """Sentences for what does not fit a table."""
    rates = model.rates
    said = [model.note]
    if model.minimum_assumed_from:
        said.append(f"Its minimum is not published; {model.minimum_assumed_from}'s is assumed.")
    if model.context_window:
        most = f", of which {tokens(model.max_input)} may be input" if model.max_input else ""
        said.append(f"Takes {tokens(model.context_window)} tokens{most}.")
    if long := rates.long_context:
        said.append(
            f"Above {tokens(rates.long_context_above)} tokens the whole request costs "
            f"{price(long.input)} in and {price(long.output)} out."
        )
    if rates.batch:
        said.append(
            f"Batches cost {price(rates.batch.input)} in and {price(rates.batch.output)} out."
        )
    if model.object_minimum:
        said.append(f"A cache object needs only {tokens(model.object_minimum)} tokens.")
    if model.explicit_objects:
        said.append(f"Storage for a cache object, per hour: {price(rates.storage_per_hour)}.")
    if not model.tokenizer_is_own:
        said.append("Its tokenizer is not known, so counts are estimates.")
    if stale := model.stale(today):
        said.append(f"Its {' and '.join(stale)} were last checked over {FRESH_DAYS} days ago.")
    return [sentence for sentence in said if sentence]


def fate(model: Model, today: date) -> str:
    """As a phrase, if it is rerouted or has a last day: "shuts down 2027-01-14"."""
    if model.served_by:
        return f"served by {display_name(model.served_by).removeprefix('Gemini ')}"
    if not model.shutdown:
        return ""
    return f"{'shuts' if model.shutdown > today else 'shut'} down {model.shutdown}"


def sources(model: Model) -> list[str]:
    both = (
        ("Prices", model.rates.source, model.rates.checked),
        ("Cache rules", model.rules_source, model.rules_checked),
    )
    return [f"{what}: {source}{f', {day}' if day else ''}" for what, source, day in both if source]


def _minimum(model: Model) -> str:
    if model.minimum == 0:
        return "none"
    return f"{tokens(model.minimum)}{' assumed' if model.minimum_assumed_from else ''}"


def _lifetimes(model: Model) -> str:
    if model.mechanism is Mechanism.GEMINI_IMPLICIT:
        return "you set it" if model.explicit_objects else "not stated"
    both = dict.fromkeys(filter(None, (model.short_seconds, model.long_seconds)))
    promise = "" if model.mechanism.takes_markers else "≈"
    return ", ".join(promise + lifetime(seconds) for seconds in both) or "–"


def _warnings(model: Model, today: date) -> list[str]:
    said = [ending[0].upper() + ending[1:]] if (ending := fate(model, today)) else []
    if stale := model.stale(today):
        said.append(f"Old {' and '.join(stale)}")
    return said
