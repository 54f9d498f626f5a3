from datetime import date

import pytest

from cachewright.app.catalog.cost import Cost, cost_of, uncached_cost
from cachewright.app.catalog.model import Rates
from cachewright.app.catalog.registry import load_catalog
from cachewright.app.core.usage import Basis, Usage


def rates(model_id):
    return load_catalog().model(model_id, date(2027, 1, 2)).rates


def usage(tokens, **fields):
    return Usage(Basis.PREDICTED, tokens, **fields)


def test_each_kind_of_token_has_its_own_price():
    call = usage(100_000, read=50_000, write_short=20_000, write_long=10_000, output=1_000)
    cost = cost_of(call, rates("claude-opus-5-5"))
    assert cost == pytest.approx(Cost(0.08, 0.01, 0.1 + 0.08, 0, 0.02))
    assert (cost.input, cost.total) == pytest.approx((0.27, 0.29))
    assert uncached_cost(call, rates("claude-opus-5-5")).total == pytest.approx(0.42)


def test_a_long_request_pays_the_higher_tier_on_all_of_it():
    haiku = rates("claude-haiku-5-5")
    assert cost_of(usage(100_000, read=100_000), haiku).total == pytest.approx(0.001)
    assert cost_of(usage(100_001, read=100_001), haiku).total == pytest.approx(0.005, rel=1e-4)
    assert cost_of(usage(200_000), haiku, batch=True).total == pytest.approx(0.05)


def test_a_cache_object_is_billed_for_creation_and_storage():
    call = usage(10_000, read=10_000, created=10_000, stored_token_hours=20_000)
    assert cost_of(call, rates("gemini-3.8-flash")) == pytest.approx(
        Cost(0, 0.0015, 0.015, 0.02, 0)
    )
    assert uncached_cost(call, rates("gemini-3.8-flash")).total == pytest.approx(0.015)


def test_unknown_is_never_zero():
    assert cost_of(usage(10), Rates()).total is None
    assert cost_of(usage(10), rates("gpt-6-cyber"), batch=True).total is None
    partly = cost_of(usage(10, write_long=5), Rates(input=1))
    assert (partly.plain, partly.write, partly.input) == (5e-6, None, None)
    assert cost_of(usage(10), Rates(input=1)).total == 1e-5
