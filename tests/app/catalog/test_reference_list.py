"""The catalog against a list that was compiled separately, on the day of that list."""

import csv
from datetime import date

import pytest

from cachewright.app.catalog.model import Mechanism, Tokenizer
from cachewright.app.catalog.registry import load_catalog

DAY = date(2027, 1, 2)
PRICES = {
    "input": "input",
    "output": "output",
    "cache_read": "read",
    "cache_write_short": "write_short",
    "cache_write_long": "write_long",
    "storage_per_mtok_hour": "storage_per_hour",
}


@pytest.fixture
def pairs(shared):
    with (shared / "reference" / "models.csv").open(encoding="utf-8") as file:
        return [(row, load_catalog().model(row["model_id"], DAY)) for row in csv.DictReader(file)]


def number(text):
    return float(text) if text[:1].isdigit() else None


def test_every_model_is_listed(pairs):
    assert {model.id for model in load_catalog().models()} == {row["model_id"] for row, _ in pairs}


def test_prices(pairs):
    wrong = []
    for row, model in pairs:
        for column, name in PRICES.items():
            text = row["input"] if row[column] == "no discount listed" else row[column]
            if text != "n/a" and getattr(model.rates, name) != number(text):
                wrong.append((model.id, name, getattr(model.rates, name), text))
    assert not wrong


def test_long_context_tiers(pairs):
    for row, model in pairs:
        rates, long = model.rates, model.rates.long_context
        assert rates.long_context_above == number(row["long_context_above"]), model.id
        if long:
            for name in ("input", "read", "write_short", "write_long", "output"):
                factor = row["long_output_x" if name == "output" else "long_input_and_cache_x"]
                base = getattr(rates, name)
                assert getattr(long, name) == pytest.approx(base and base * float(factor)), model.id


def test_batch_rates(pairs):
    for row, model in pairs:
        rates = model.rates
        if factor := number(row["batch_x"]):
            assert rates.batch.input == pytest.approx(rates.input * factor), model.id
            assert rates.batch.output == pytest.approx(rates.output * factor), model.id
        else:
            assert rates.batch is None, model.id
        if factor := number(row["batch_cache_read_x"]):
            assert rates.batch.read == pytest.approx(rates.read * factor, rel=0.002), model.id


def test_minimums_are_documented_assumed_or_unknown(pairs):
    for row, model in pairs:
        text = row["min_cacheable_tokens"]
        if text == "unknown":
            assert model.minimum is None or model.minimum_assumed_from, model.id
        elif text == "varies":
            assert "minimum shifts" in model.note, model.id
        else:
            assert (model.minimum, model.minimum_assumed_from) == (int(text), None), model.id


def test_dates_windows_mechanisms_and_tokenizers(pairs):
    for row, model in pairs:
        modes, tokenizer = row["cache_modes"], row["tokenizer"]
        assert str(model.shutdown or "") == row["shutdown_date"], model.id
        assert bool(model.served_by) == (row["status"] == "rerouted"), model.id
        assert number(row["context_window"]) in (None, model.context_window), model.id
        assert model.provider == row["provider"]
        assert (model.mechanism is Mechanism.OPENAI_BREAKPOINTS) == ("breakpoints" in modes)
        assert model.explicit_objects == ("generate_content" in modes), model.id
        assert (model.tokenizer is Tokenizer.CLAUDE_OLD) == (tokenizer == "claude-old")
        if model.provider == "openai":
            assert model.tokenizer_is_own == (tokenizer == "o200k_base"), model.id
