import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cachewright.app.core.request import Api
from cachewright.app.wire.usage import read_usage


def counts(api, raw):
    usage = read_usage(api, raw)
    return usage.input_tokens, usage.read, usage.write_short, usage.write_long, usage.output


def test_messages_adds_the_cached_tokens_to_the_prompt():
    raw = {
        "input_tokens": 5,
        "cache_read_input_tokens": 100,
        "cache_creation_input_tokens": 30,
        "cache_creation": {"ephemeral_5m_input_tokens": 10, "ephemeral_1h_input_tokens": 20},
        "output_tokens": 7,
    }
    assert counts(Api.MESSAGES, raw) == (135, 100, 10, 20, 7)


def test_responses_already_includes_them():
    details = {
        "cached_tokens": 100,
        "cache_write_tokens": 30,
        "cache_write_tokens_details": {"ttl_12h_tokens": 20, "ttl_30m_tokens": 10},
    }
    raw = {"input_tokens": 135, "input_tokens_details": details, "output_tokens": 7}
    assert counts(Api.RESPONSES, raw) == (135, 100, 10, 20, 7)


def test_gemini_bills_thoughts_as_output_and_tool_results_as_input():
    raw = {"promptTokenCount": 90, "toolUsePromptTokenCount": 10, "candidatesTokenCount": 2}
    raw["thoughtsTokenCount"] = 5
    assert counts(Api.GENERATE_CONTENT, raw) == (100, 0, None, None, 7)


def test_a_gateway_may_log_another_apis_shape():
    raw = {"promptTokens": 50, "completionTokens": 1, "cache_read_input_tokens": 40}
    assert counts(Api.MESSAGES, raw) == (50, 40, None, None, 1)


def test_absent_cache_fields_are_unknown_and_not_zero():
    raw = {"prompt_tokens": 9, "prompt_tokens_details": None}
    assert counts(Api.CHAT, raw) == (9, None, None, None, None)


@pytest.mark.parametrize(
    "raw",
    [
        {},
        {"input_tokens": "9"},
        {"prompt_tokens": 5, "prompt_tokens_details": {"cached_tokens": 6}},
    ],
)
def test_what_cannot_be_true_is_no_usage(raw):
    assert read_usage(Api.CHAT, raw) is None


def test_every_recorded_usage(shared):
    lines = (shared / "recorded/wire/index.jsonl").read_text().splitlines()
    rows = [r for r in map(json.loads, lines) if r["expected"] and "model" in r]
    rows = [r for r in rows if "count_tokens" not in r["file"] and r["api"] in tuple(Api)]
    assert len(rows) > 10
    for row in rows:
        usage, expected = read_usage(Api(row["api"]), row["usage"]), row["expected"]
        found = usage.input_tokens, usage.read, usage.written, usage.plain
        names = "total_input", "cache_read", "cache_write", "uncached_input"
        assert found == tuple(expected[name] for name in names), row["file"]


NAMES = st.sampled_from(
    """input_tokens prompt_tokens promptTokenCount total_input_tokens input_tokens_details
    prompt_tokens_details cached_tokens cache_write_tokens cache_creation cache_read_input_tokens
    cache_creation_input_tokens ephemeral_1h_input_tokens total_cached_tokens""".split()  # noqa: SIM905
)
VALUES = st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=2)


@given(st.sampled_from(Api), st.dictionaries(NAMES, VALUES | st.dictionaries(NAMES, VALUES)))
def test_any_json_gives_sound_counts_or_none(api, raw):
    if usage := read_usage(api, raw):
        assert min(usage.plain, usage.read or 0, usage.write_short or 0, usage.write_long or 0) >= 0
