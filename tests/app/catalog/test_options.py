from dataclasses import replace

import pytest

from cachewright.app.catalog.model import Rates
from cachewright.app.catalog.options import option_notes, priced_for
from cachewright.app.catalog.pricing import completed
from cachewright.app.catalog.registry import load_catalog
from cachewright.app.core.target import CacheMode, Target


def opus():
    route = load_catalog().route(Target("claude-opus-5-5"))
    rates = Rates(4, 20, 0.2, 5, 8, batch=Rates(2, 10), variants={"speed: fast": Rates(8, 40)})
    return replace(route, model=replace(route.model, rates=rates))


@pytest.mark.parametrize(
    "body", [{}, {"service_tier": "auto"}, {"serviceTier": "STANDARD"}, {"speed": None}]
)
def test_standard_options_change_nothing(body):
    assert priced_for(route := opus(), body) is route


def test_the_us_surcharge_comes_once_on_top_of_the_tier():
    body = {"speed": "fast", "inference_geo": "us"}
    route = priced_for(priced_for(opus(), body), body)
    rates = route.model.rates
    assert (rates.input, rates.output, rates.batch.input) == (8.8, 44, 2.2)
    assert len(option_notes(route)) == 2
    assert option_notes(route, batch=True) == ["Priced at the rates for “inference_geo: us”."]


def test_a_tier_with_no_price_says_that_it_is_at_the_standard_one():
    route = priced_for(opus(), {"service_tier": "flex"})
    assert route.model.rates == opus().model.rates
    assert option_notes(route) == [
        "No price is listed for “service_tier: flex”, so standard rates are used."
    ]


def test_a_tiers_writes_follow_its_own_input_price():
    listed = Rates(8, 40, 0.4, 10, variants={"service_tier: fast": Rates(16, 80, 0.8, 10)})
    rules = {"write_short_factor": 1.25, "write_long_factor": 2.5}
    fast = completed(listed, rules, regional=False).variants["service_tier: fast"]
    assert (fast.write_short, fast.write_long) == (20, 40)


@pytest.mark.parametrize(
    ("model", "endpoint", "mode", "minimum"),
    [
        ("gemini-3.8-flash", "Vertex", CacheMode.AUTOMATIC, 6144),
        ("gemini-3.8-flash", "Vertex", CacheMode.EXPLICIT, 4096),
        ("gemini-3.8-flash", None, CacheMode.AUTOMATIC, 4096),
        ("gemini-3.6-flash", "Vertex", CacheMode.AUTOMATIC, 4096),
        ("gemini-2.5-pro", "Vertex", CacheMode.AUTOMATIC, 2048),
    ],
)
def test_vertex_has_minimums_of_its_own(model, endpoint, mode, minimum):
    route = load_catalog().route(Target(model, mode=mode, endpoint=endpoint))
    assert route.model.minimum == minimum
