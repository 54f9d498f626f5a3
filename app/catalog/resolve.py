"""Putting one model together from its rules, its list prices and the user's entries."""

from dataclasses import replace
from datetime import date

from cachewright.app.catalog.list_prices import Listing, ListPrices
from cachewright.app.catalog.model import Mechanism, Model, Rates, Tokenizer
from cachewright.app.catalog.own import OwnCatalog, OwnModel, PriceOverride
from cachewright.app.catalog.pricing import completed, overridden, rates_from_rules
from cachewright.app.catalog.rules import SELF_HOSTED, Facts, RuleBook, rule_book_for
from cachewright.app.catalog.spelling import (
    display_name,
    is_fine_tuned,
    marks_of_copy,
    read_spelling,
)
from cachewright.app.core.request import Api

_SELLERS = {"bedrock": "aws", "vertex": "google", "azure": "azure", "openrouter": "openrouter"}
_SAME_NAME_IN_RULES = (
    "minimum",
    "minimum_assumed_from",
    "object_minimum",
    "max_input",
    "short_seconds",
    "long_seconds",
    "explicit_objects",
    "refuses_objects",
    "entry_interval",
    "reuse_needs_growth",
    "shutdown",
    "note",
    "automatic_caching",
    "served_by",
)


def resolve(
    model_id: str, platform: str, day: date, prices: ListPrices, own: OwnCatalog, *, regional: bool
) -> Model:
    entry = next((model for model in own.models if model.id == model_id), OwnModel("-"))
    known_as = entry.like or model_id
    spelling = read_spelling(known_as)
    family = spelling.family
    book = rule_book_for(family)
    facts = _facts(book, family, platform, day) if book else SELF_HOSTED
    if is_fine_tuned(known_as):  # its reads are discounted, by an amount that is not listed
        facts = facts | {"read_factor": None}
    snapshots = [day for day in facts.get("other_snapshots", ()) if day in spelling.bare]
    listing = None
    if platform == "self_hosted":
        facts = SELF_HOSTED | {"tokenizer": facts["tokenizer"]}
    elif facts.get("priced", True):
        priced_on = min(day, facts.get("prices_until", day))
        listing = _listing(prices, facts.get("served_by", known_as), book, platform, priced_on)
    rates = completed(
        listing.rates if listing else rates_from_rules(facts), facts, regional=regional
    )
    for name in (model_id, family):
        if override := next((o for o in own.prices if o.model == name), None):
            rates = _priced_by_user(rates, facts, override)
            break
    if entry.minimum is not None:
        facts = facts | {"minimum": entry.minimum, "minimum_assumed_from": None}
        facts.pop("object_minimum", None)
    if entry.context_window:
        facts = facts | {"max_input": None}
    apis = tuple(Api(name) for name in facts["apis"])
    window = listing and listing.context_window
    return Model(
        id=model_id,
        family=family,
        name=entry.name or (display_name(family) if book and not entry.like else model_id),
        provider=book.provider if book else "other",
        api=apis[0],
        apis=apis,
        mechanism=Mechanism(facts["mechanism"]),
        tokenizer=Tokenizer(facts["tokenizer"]),
        tokenizer_is_own=facts["tokenizer_is_own"],
        rates=rates,
        context_window=entry.context_window or facts.get("context_window") or window,
        rules_source=facts.get("source", ""),
        rules_checked=facts.get("checked"),
        copy=" ".join([*snapshots, *marks_of_copy(known_as)]),
        **{name: facts[name] for name in _SAME_NAME_IN_RULES if name in facts},
    )


def _priced_by_user(rates: Rates, facts: Facts, override: PriceOverride) -> Rates:
    given = overridden(rates, override.prices, override.entered)
    if rates.input is not None:
        return given
    storage = {"storage_per_hour": given.storage_per_hour or facts.get("storage_per_hour")}
    return completed(given, facts | storage, regional=False)


def _facts(book: RuleBook, family: str, platform: str, day: date) -> Facts:
    facts = book.facts(family, platform, day)
    if server := facts.get("served_by"):
        kept = {
            name: facts[name]
            for name in ("served_by", "shutdown", "tokenizer_is_own")
            if name in facts
        }
        note = f"Requests are answered and billed by {display_name(server)}."
        return _facts(book, server, platform, day) | kept | {"note": note}
    if "minimum" not in facts:
        named = [facts["predecessor"]] if "predecessor" in facts else book.predecessors(family)
        for earlier in named:
            if minimum := book.facts(earlier, platform, day).get("minimum"):
                return facts | {"minimum": minimum, "minimum_assumed_from": display_name(earlier)}
    return facts


def _listing(
    prices: ListPrices, model_id: str, book: RuleBook | None, platform: str, day: date
) -> Listing | None:
    """The platform's own price if it lists one, or else the maker's, which then says so."""
    seller = _SELLERS.get(platform)
    # An ARN ends in the id of the model or inference profile, which carries the region.
    sold_as = model_id.rpartition("/")[2] if model_id.startswith("arn:") else model_id
    if seller and (listing := prices.find(seller, sold_as.removeprefix("openrouter/"), day)):
        return listing
    if book is None:
        return None
    spelling = read_spelling(model_id)
    tuned = is_fine_tuned(model_id)  # dearer than the model it was made from
    for name in (model_id.rpartition("/")[2],) if tuned else (spelling.bare, spelling.family):
        if listing := prices.find(book.provider, name, day):
            if seller is None:
                return listing
            source = f"{listing.rates.source}, the maker's own price"
            return listing._replace(rates=replace(listing.rates, source=source))
    return None
