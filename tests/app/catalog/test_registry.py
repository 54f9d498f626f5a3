import subprocess
import sys
from datetime import UTC, date, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cachewright.app.catalog.model import Mechanism, Tokenizer
from cachewright.app.catalog.registry import load_catalog
from cachewright.app.core.errors import UserError
from cachewright.app.core.folders import cache_folder
from cachewright.app.core.request import Api, Request
from cachewright.app.core.target import CacheMode, Target

DAY = date(2027, 1, 2)


def model(model_id, on=DAY):
    return load_catalog().model(model_id, on)


def route(model_id, on=DAY, **fields):
    return load_catalog().route(Target(model_id, **fields), on)


@pytest.mark.parametrize(
    ("spelling", "family", "platform", "price"),
    [
        ("claude-sonnet-4-5-20250929", "claude-sonnet-4-5", "first_party", 3),
        ("claude-sonnet-4-0", "claude-sonnet-4", "first_party", 3),
        ("claude-sonnet-4-20250514", "claude-sonnet-4", "first_party", 3),
        ("claude-3-5-haiku-latest", "claude-haiku-3-5", "first_party", 0.8),
        ("claude-3-haiku-20240307", "claude-haiku-3", "first_party", 0.25),
        ("claude-opus-5-5[1m]", "claude-opus-5-5", "first_party", 4),
        ("global.anthropic.claude-sonnet-5-5", "claude-sonnet-5-5", "bedrock", 2),
        ("us.anthropic.claude-haiku-4-5-20251001-v1:0", "claude-haiku-4-5", "bedrock", 1.1),
        (
            "arn:aws:bedrock:eu-west-1:1:inference-profile/eu.anthropic.claude-opus-4-6-v1",
            "claude-opus-4-6",
            "bedrock",
            5.5,
        ),
        ("claude-3-5-sonnet-v2@20241022", "claude-sonnet-3-5", "vertex", 3),
        (
            "projects/p/locations/l/publishers/google/models/gemini-4-neon",
            "gemini-4-neon",
            "vertex",
            3,
        ),
        ("models/gemini-2.0-flash-001", "gemini-2.0-flash", "first_party", 0.1),
        ("gemini-2.5-flash-lite-preview-06-17", "gemini-2.5-flash-lite", "first_party", 0.1),
        ("anthropic/claude-opus-4.8", "claude-opus-4-8", "openrouter", 5),
        ("openrouter/openai/gpt-6-sol:nitro", "gpt-6-sol", "openrouter", 2),
        ("azure/gpt-5.4-mini", "gpt-5.4-mini", "azure", 0.75),
        ("GPT-5-2025-08-07", "gpt-5", "first_party", 1.25),
        ("gpt-4o-2024-05-13", "gpt-4o", "first_party", 5),
        ("o4-mini-2025-04-16", "o4-mini", "first_party", 1.1),
    ],
)
def test_spellings(spelling, family, platform, price):
    found = route(spelling)
    assert (found.model.id, found.model.family) == (spelling, family)
    assert (found.platform, found.model.rates.input) == (platform, price)


def test_next_months_models_have_rules_but_no_price():
    claude, gpt, gemini = map(model, ("claude-opus-7-3", "gpt-9.1-sol", "gemini-7-flash"))
    assert (claude.name, claude.tokenizer) == ("Claude Opus 7.3", Tokenizer.CLAUDE_NEW)
    assert (claude.minimum, claude.minimum_assumed_from) == (512, "Claude Opus 5.5")
    assert (gpt.mechanism, gpt.tokenizer_is_own) == (Mechanism.OPENAI_BREAKPOINTS, False)
    assert (gemini.explicit_objects, gemini.reuse_needs_growth) == (False, 2050)
    assert [each.rates.input for each in (claude, gpt, gemini)] == [None] * 3


def test_models_from_before_caching_say_so():
    assert not any(model(i).automatic_caching for i in ("gpt-4-0613", "gemini-2.0-flash"))
    assert all(model(i).automatic_caching for i in ("gpt-4o", "o3", "gemini-2.5-flash"))


def test_an_unknown_model_is_a_plain_server():
    found = route("qwen4:32b", base_url="http://127.0.0.1:1/v1")
    assert (found.api, found.mechanism) == (Api.CHAT, Mechanism.LONGEST_PREFIX)
    assert (found.model.rates.input, found.model.minimum) == (None, 0)


@given(st.text(max_size=12), st.sampled_from(["", "claude-", "gpt-", "gemini-", "us.anthropic."]))
def test_any_id_resolves(rest, start):
    assert model(start + rest).id == start + rest


def test_a_log_is_priced_on_its_own_day():
    def price(*day):
        at = datetime(*day, tzinfo=UTC).timestamp()
        request = Request(Api.GENERATE_CONTENT, "gemini-3.8-flash", {}, at)
        return load_catalog().route_for_request(request).model.rates.input

    assert (price(2026, 12, 31, 23), price(2027, 1, 1)) == (0.75, 1.5)


def test_a_rerouted_id_follows_its_server_from_the_day_it_moved():
    before, after = model("gemini-2.5-pro", date(2026, 11, 30)), model("gemini-2.5-pro")
    assert (before.served_by, before.rates.input, before.rates.storage_per_hour) == (
        None,
        1.25,
        4.5,
    )
    assert (after.served_by, after.rates.input) == ("gemini-3.8-flash", 1.5)


def test_a_request_picks_its_mechanism():
    def found(api, model_id, body):
        chosen = load_catalog().route_for_request(Request(api, model_id, body))
        return chosen.mechanism, chosen.mode

    named = found(Api.GENERATE_CONTENT, "gemini-3.8-flash", {"cachedContent": "cachedContents/a"})
    assert named == (Mechanism.GEMINI_EXPLICIT, CacheMode.EXPLICIT)
    assert found(Api.CHAT, "gpt-6-sol", {}) == (Mechanism.OPENAI_BREAKPOINTS, CacheMode.AUTOMATIC)
    assert found(Api.MESSAGES, "", {}) == (Mechanism.ANTHROPIC, CacheMode.EXPLICIT)


def test_default_modes():
    modes = [route(i).mode for i in ("claude-opus-5-5", "gpt-6-sol", "gpt-5.4", "gemini-4-neon")]
    assert modes == [CacheMode.EXPLICIT] * 2 + [CacheMode.AUTOMATIC] * 2


@pytest.mark.parametrize(
    ("model_id", "fields", "said"),
    [
        ("gemini-4-neon", {"mode": CacheMode.EXPLICIT}, "no explicit caching"),
        ("gemini-3.8-flash", {"mode": CacheMode.EXPLICIT, "api": Api.INTERACTIONS}, "Interactions"),
        ("gpt-5.4", {"mode": CacheMode.EXPLICIT}, "automatic or off"),
        ("claude-opus-5-5", {"mode": CacheMode.AUTOMATIC, "endpoint": "bedrock"}, "at Bedrock"),
        ("claude-opus-5-5", {"api": Api.RESPONSES}, "Use Messages"),
        ("gpt-6-sol", {"endpoint": "Vertex"}, "not available through Vertex"),
        ("gpt-6-sol", {"endpoint": "Moon"}, "no endpoint named"),
        ("gpt-6-sol", {"base_url": "localhost:8080"}, "starts with http"),
        ("gpt-6-sol", {"base_url": "https://me:secret@example.test"}, "cannot hold a password"),
    ],
)
def test_what_cannot_be_done_is_refused(model_id, fields, said):
    with pytest.raises(UserError, match=said):
        route(model_id, **fields)


def test_twelve_hours_are_for_responses_alone():
    assert route("gpt-6-sol").model.long_seconds == 12 * 3600
    assert route("gpt-6-sol", api=Api.CHAT).model.long_seconds is None


def test_bedrock_batches_do_not_cache():
    batch = route("global.anthropic.claude-opus-5-5").model.rates.batch
    assert (batch.input, batch.read, batch.write_short, batch.write_long) == (2, 2, 2, 2)


def test_vertex_charges_for_writes_from_its_date():
    def write(day, **fields):
        return route("gemini-4-neon", date(2027, 1, day), **fields).model.rates.write_short

    assert (write(11, endpoint="Vertex"), write(12, endpoint="Vertex"), write(12)) == (3, 3.75, 3)


def test_vertex_does_not_reroute():
    found = route("gemini-2.5-pro", endpoint="Vertex").model
    assert (found.served_by, found.rates.input) == (None, 1.25)


def test_a_gateway_keeps_the_mechanism_and_a_self_hosted_server_does_not():
    gateway = route("claude-opus-5-5", base_url="http://127.0.0.1:1")
    assert (gateway.mechanism, gateway.model.rates.input) == (Mechanism.ANTHROPIC, 4)
    assert load_catalog().endpoint(gateway).base_url == "http://127.0.0.1:1"
    local = route("claude-opus-5-5", endpoint="llama.cpp")
    assert (local.mechanism, local.model.rates.input) == (Mechanism.LONGEST_PREFIX, None)


def test_labels_are_unique():
    targets = [Target("claude-haiku-4-5"), Target("claude-haiku-4-5-20251001"), Target("gpt-6-sol")]
    labels = [each.label for each in load_catalog().routes(targets)]
    assert labels == ["claude-haiku-4-5", "claude-haiku-4-5-20251001", "GPT-6 Sol"]


def test_old_data_is_flagged_after_ninety_days():
    opus = model("claude-opus-5-5")
    assert opus.stale(date(2027, 4, 2)) == ()
    assert opus.stale(date(2027, 4, 3)) == ("prices", "rules")


def test_a_second_launch_does_not_import_genai_prices():
    load_catalog().models()
    code = (
        "import sys, datetime; from cachewright.app.catalog.registry import load_catalog as load;"
        "print(load().model('gemini-3.8-flash', datetime.date(2026, 12, 1)).rates.input,"
        "'genai_prices' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "0.75 False\n"


@pytest.mark.parametrize("damage", [b"\0\0", b"[1]", b'{"anthropic claude-opus-5-5": {"a": 1}}'])
def test_damaged_saved_prices_are_looked_up_again(damage, monkeypatch, tmp_path):
    model("claude-opus-5-5")
    (saved,) = cache_folder().glob("genai-prices*")
    monkeypatch.setenv("CACHEWRIGHT_HOME", str(tmp_path))
    cache_folder().mkdir()
    (cache_folder() / saved.name).write_bytes(damage)
    assert model("claude-opus-5-5").rates.input == 4
