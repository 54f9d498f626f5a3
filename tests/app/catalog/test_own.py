from datetime import date

import pytest

from cachewright.app.catalog.endpoints import Endpoint
from cachewright.app.catalog.model import Mechanism
from cachewright.app.catalog.own import (
    OwnModel,
    PriceOverride,
    Prices,
    change_own,
    own_path,
    read_own,
)
from cachewright.app.catalog.registry import load_catalog
from cachewright.app.core.errors import UserError
from cachewright.app.core.request import Api
from cachewright.app.core.target import Target

LAB = Endpoint("Lab", base_url="http://127.0.0.1:1/v1")


def add(*entries):
    for entry in entries:
        change_own(None, entry)
    return load_catalog()


def test_a_deployment_behaves_like_its_model():
    azure = Endpoint("Work", "azure", "https://example.test", (Api.RESPONSES,))
    load_catalog()
    catalog = add(
        azure, OwnModel("prod", "Production", like="gpt-6-sol", endpoint="Work", minimum=2048)
    )
    route = catalog.route(Target("prod"))
    assert (route.label, route.mechanism) == ("Production", Mechanism.OPENAI_BREAKPOINTS)
    assert (route.model.minimum, route.model.rates.input) == (2048, 2)
    assert catalog.endpoint(route) == azure
    assert catalog.models()[0].id == "prod"


def test_a_discount_carries_to_cache_prices_tiers_and_spellings():
    catalog = add(PriceOverride("claude-haiku-5-5", Prices(input=0.05), date(2026, 1, 1)))
    model = catalog.model("claude-haiku-5-5-20261001")
    rates = model.rates
    assert (rates.input, rates.read, rates.write_long, rates.output) == (0.05, 0.005, 0.1, 0.5)
    assert (rates.long_context.input, rates.batch.input) == (0.25, 0.025)
    assert (rates.source, model.stale(date(2027, 1, 2))) == ("your prices", ("prices",))


def test_prices_for_an_unpriced_model_imply_writes_but_not_reads():
    rates = add(PriceOverride("claude-opus-9", Prices(10, 50))).model("claude-opus-9").rates
    assert (rates.write_short, rates.write_long, rates.read) == (12.5, 20, None)


def test_a_free_model_is_not_an_unknown_one():
    rates = add(PriceOverride("local", Prices(0, 0, 0))).model("local").rates
    assert (rates.input, rates.read, rates.write_short, rates.output) == (0, 0, 0, 0)


def test_regional_vertex_costs_a_tenth_more():
    catalog = add(Endpoint("EU", "vertex", apis=(Api.MESSAGES,), region="europe-west1"))
    assert catalog.route(Target("claude-opus-5-5", endpoint="EU")).model.rates.input == 4.4


def test_an_endpoint_in_use_cannot_go_and_names_cannot_repeat():
    add(LAB, OwnModel("a", endpoint="Lab"))
    with pytest.raises(UserError, match="needs the endpoint"):
        change_own(LAB, None)
    with pytest.raises(UserError, match="Two endpoints"):
        add(Endpoint("openai"))
    assert read_own().endpoints == (LAB,)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_from_a_windows_editor_reads(encoding):
    own_path().write_bytes("version: 1\r\nmodels:\r\n- id: café\r\n".encode(encoding))
    assert read_own().models == (OwnModel("café"),)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("version: 1\nmodels: [\n  }", "Line 3"),
        ("", "no version"),
        ("version: 2", "newer Cachewright"),
        ("version: 1\nmodels: [{id: a, minimun: 5}]", r"models\[0\].minimun"),
        ("version: 1\nprices: [{model: a, prices: {input: -1}}]", "zero or more"),
        ("version: 1\nendpoints: [{name: a, base_url: 'file:///x'}]", "starts with http"),
    ],
)
def test_a_damaged_file_is_named_and_left_alone(text, said):
    own_path().write_text(text)
    for attempt in (load_catalog, lambda: add(LAB)):
        with pytest.raises(UserError, match=f"models.yaml.*{said}"):
            attempt()
    assert own_path().read_text() == text
