"""Each provider's markers and settings."""

import pytest

from cachewright.app.core.prefix import Content, Lifetime, Section
from cachewright.app.core.request import Api
from tests.app.wire.bodies import (
    BREAK,
    CLAUDE,
    MARK,
    RULES,
    body_for,
    keys,
    png,
    read,
    sent,
    text,
    user,
)

SHORT, LONG = Lifetime.SHORT, Lifetime.LONG
THOUGHT = {"type": "thinking", "thinking": "Let me see.", "signature": "s"}
IMAGE = {"type": "image", "source": {"type": "base64", "data": png(8, 8)}}
CITED = {
    "type": "document",
    "source": {"type": "text", "data": "d"},
    "citations": {"enabled": True},
}
FORMAT = {"type": "json_schema", "schema": {"type": "object"}}


def markers(prefix):
    return [(s.path, s.marker, s.markable) for s in prefix.segments if s.marker]


@pytest.mark.parametrize(
    ("api", "fields", "loses"),
    [
        (Api.MESSAGES, {"tool_choice": {"type": "none"}}, Section.MESSAGES),
        (Api.MESSAGES, {"tool_choice": {"type": "auto"}}, None),
        (Api.MESSAGES, {"tool_choice": {"disable_parallel_tool_use": True}}, Section.MESSAGES),
        (Api.MESSAGES, {"thinking": {"type": "disabled"}}, Section.MESSAGES),
        (Api.MESSAGES, {"thinking": {"type": "adaptive", "display": "omitted"}}, None),
        (Api.MESSAGES, {"output_config": {"effort": "max"}}, Section.MESSAGES),
        (Api.MESSAGES, {"output_config": {"effort": "medium"}}, None),
        (Api.MESSAGES, {"output_config": {"format": FORMAT}}, Section.MESSAGES),
        (Api.MESSAGES, {"messages": [user(IMAGE)]}, Section.MESSAGES),
        (Api.MESSAGES, {"messages": [user(CITED)]}, Section.SYSTEM),
        (Api.MESSAGES, {"tools": [{"type": "web_search_20250305"}]}, Section.SYSTEM),
        (Api.MESSAGES, {"speed": "fast"}, Section.SYSTEM),
        (Api.MESSAGES, {"speed": "standard", "max_tokens": 9, "metadata": {"user_id": "u"}}, None),
        (Api.RESPONSES, {"prompt_cache_key": "k"}, Section.TOOLS),
        (Api.RESPONSES, {"reasoning": {"effort": "high"}}, Section.TOOLS),
        (Api.RESPONSES, {"text": {"verbosity": "low"}}, Section.TOOLS),
        (Api.RESPONSES, {"text": {"format": FORMAT}}, Section.TOOLS),
        (Api.RESPONSES, {"text": {"format": {"type": "text"}, "verbosity": "medium"}}, None),
        (Api.RESPONSES, {"parallel_tool_calls": False}, Section.TOOLS),
        (Api.RESPONSES, {"service_tier": "flex"}, Section.TOOLS),
        (Api.RESPONSES, {"image": {"context_compression": "enabled"}}, Section.TOOLS),
        (Api.RESPONSES, {"tool_choice": "none", "service_tier": "auto"}, None),
        (Api.RESPONSES, {"tool_choice": {"type": "allowed_tools", "mode": "auto"}}, None),
        (Api.CHAT, {"reasoning_effort": "low"}, Section.TOOLS),
        (Api.CHAT, {"response_format": {"type": "json_object"}}, Section.TOOLS),
        (Api.GENERATE_CONTENT, {"generationConfig": {"temperature": 1}}, None),
    ],
)
def test_what_a_setting_invalidates(api, fields, loses):
    usual = read(api, body_for(api)).settings
    changed = set(read(api, body_for(api, **fields)).settings) ^ set(usual)
    assert [setting.invalidates for setting in changed] == [loses] * (loses is not None)


def test_a_dated_or_cloud_id_is_the_same_model():
    ids = "claude-haiku-4-5", "claude-haiku-4-5-20251001", "claude-haiku-4-5@20251001", CLAUDE
    assert len({read(Api.MESSAGES, body_for(Api.MESSAGES), name).settings for name in ids}) == 2


def test_claudes_markers_change_no_key():
    plain, body = read(Api.MESSAGES, body_for(Api.MESSAGES)), body_for(Api.MESSAGES, **MARK)
    body["tools"][0]["cache_control"] = {"type": "ephemeral", "ttl": "1h"}
    body["system"] = [text(RULES, **MARK)]
    body["messages"][2]["content"][0].update(MARK)
    prefix = read(Api.MESSAGES, body)
    assert markers(prefix) == [
        (("tools", 0), LONG, True),
        (("system", 0), SHORT, True),
        (("messages", 2, "content", 0), SHORT, True),
    ]
    assert (keys(prefix), prefix.automatic, plain.automatic) == (keys(plain), SHORT, None)


def test_claude_takes_no_marker_on_a_deferred_tool_thinking_or_empty_text():
    reply = {"role": "assistant", "content": [THOUGHT | MARK, text("", **MARK)]}
    body = {"tools": [{"name": "late", "defer_loading": True, **MARK}], "messages": [reply]}
    assert [markable for *_, markable in markers(read(Api.MESSAGES, body))] == [False] * 3


def test_a_deferred_tool_is_counted_only_where_it_is_loaded():
    body = body_for(Api.MESSAGES)
    before = read(Api.MESSAGES, body)
    body["tools"].append({"name": "late", "description": "word " * 300, "defer_loading": True})
    assert read(Api.MESSAGES, body).segments == before.segments
    result = body["messages"][2]["content"][0]
    result["content"] = [{"type": "tool_reference", "tool_name": "late"}]
    assert read(Api.MESSAGES, body).segments[-1].tokens > 250


@pytest.mark.parametrize(("model", "kept"), [("claude-haiku-4-5", 0), ("claude-opus-4-5", 1)])
def test_older_models_drop_thinking_at_the_next_ordinary_turn(model, kept):
    def thoughts():
        return sum(s.content is Content.THINKING for s in read(Api.MESSAGES, body, model).segments)

    body = body_for(Api.MESSAGES)
    body["messages"][1]["content"].insert(0, THOUGHT)
    assert thoughts() == 1
    body["messages"] += [{"role": "assistant", "content": "Sent."}, user(text("Thanks"))]
    assert thoughts() == kept


def test_a_later_system_entry_leaves_what_precedes_it_alone():
    body = body_for(Api.MESSAGES)
    before = read(Api.MESSAGES, body)
    body["messages"].append({"role": "system", "content": "Be brief."})
    *same, added = read(Api.MESSAGES, body).segments
    assert (tuple(same), added.section, added.role) == (before.segments, Section.MESSAGES, "system")


def test_claude_behind_a_gateway_keeps_its_own_markers_framing_and_settings():
    body = body_for(Api.CHAT, tool_choice="none")
    body["messages"][0]["content"] = [text(RULES, **MARK)]
    body["messages"][3].update(MARK)
    prefix = read(Api.CHAT, body, "anthropic/claude-opus-5.5")
    native = read(Api.MESSAGES, body_for(Api.MESSAGES, tool_choice={"type": "none"}))
    assert [path for path, *_ in markers(prefix)] == [
        ("messages", 0, "content", 0),
        ("messages", 3),
    ]
    assert (prefix.tokens, prefix.settings, prefix.automatic) == (
        native.tokens,
        native.settings,
        None,
    )
    assert not markers(read(Api.CHAT, body))


def test_an_openai_breakpoint_inherits_the_requests_lifetime():
    options = {"mode": "explicit", "ttl": "12h", "prewarm": True}
    body = body_for(Api.RESPONSES, prompt_cache_options=options)
    body["tools"][0].update(BREAK)
    body["input"][0]["content"][0]["prompt_cache_breakpoint"] = {"mode": "explicit", "ttl": "30m"}
    body["input"][2]["output"] = [text("a"), text("b", **BREAK), text("c")]
    prefix = read(Api.RESPONSES, body)
    assert markers(prefix) == [
        (("tools", 0), LONG, False),
        (("input", 0, "content", 0), SHORT, True),
        (("input", 2, "output", 1), LONG, True),
    ]
    assert prefix.automatic is None
    assert not sent(prefix)[1].markable, "instructions take no breakpoint"


@pytest.mark.parametrize(
    ("api", "model", "fields", "automatic"),
    [
        (Api.RESPONSES, None, {}, SHORT),
        (Api.RESPONSES, None, {"prompt_cache_options": {"ttl": "12h"}}, LONG),
        (Api.CHAT, "gpt-5.4", {}, LONG),
        (Api.CHAT, "gpt-5.4", {"prompt_cache_retention": "in_memory"}, SHORT),
        (Api.GENERATE_CONTENT, None, {}, SHORT),
        (Api.GENERATE_CONTENT, None, {"cacheControl": {"mode": "OFF"}}, None),
        (Api.INTERACTIONS, None, {"cache_control": {"mode": "off"}}, None),
    ],
)
def test_when_the_provider_writes_unasked(api, model, fields, automatic):
    assert read(api, body_for(api, **fields), model).automatic is automatic


def test_a_gemini_cache_object_comes_first_and_what_conflicts_keeps_its_path():
    stored = body_for(Api.GENERATE_CONTENT, ttl="900s")
    body = {"cached_content": "c/1", "tool_config": {"a": 1}, "system_instruction": "x"}
    prefix = read(Api.GENERATE_CONTENT, body | {"contents": "Why?"}, cache_object=stored)
    assert markers(prefix) == [(("cache_object", "contents", 2, "parts", 0), LONG, True)]
    assert [(s.path, s.section) for s in prefix.segments[5:]] == [
        (("tool_config",), Section.TOOLS),
        (("system_instruction",), Section.SYSTEM),
        (("contents",), Section.MESSAGES),
    ]
    assert (prefix.cache_name, prefix.cache_seconds, prefix.automatic) == ("c/1", 900, None)
    assert "named cache" in read(Api.GENERATE_CONTENT, body).missing[0]
