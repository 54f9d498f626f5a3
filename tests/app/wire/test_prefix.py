"""What holds for a body of any API."""

from functools import reduce
from operator import getitem

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cachewright.app.core.errors import UserError
from cachewright.app.core.prefix import Content, Section
from cachewright.app.core.request import Api
from cachewright.app.wire.detect import detect_api
from tests.app.wire.bodies import (
    ANSWER,
    CLAUDE,
    GEMINI,
    GPT,
    MODELS,
    QUESTION,
    RULES,
    body_for,
    keys,
    png,
    read,
    sent,
    text,
    user,
)

every_api = pytest.mark.parametrize("api", list(Api))
WORDS = st.sampled_from(
    ["type", "text", "role", "content", "parts", "properties", "items", "anyOf", "$ref", "image"]
)
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=5) | WORDS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner, max_size=3),
    max_leaves=6,
)
OPTIONS = [
    *("tool_choice", "thinking", "output_config", "cache_control", "response_format", "text"),
    *("reasoning", "prompt_cache_options", "generationConfig", "cachedContent", "service_tier"),
]


def turns(body):
    return body.get("messages") or body.get("input") or body["contents"]


def first_part(body):
    turn = next(t for t in turns(body) if t.get("role") != "developer")
    return (turn.get("content") or turn["parts"])[0]


def places(value, path=()):
    items = value.items() if isinstance(value, dict) else ()
    for key, item in enumerate(value) if isinstance(value, list) else items:
        yield (*path, key)
        yield from places(item, (*path, key))


@every_api
def test_a_conversation_reads_the_same_in_every_spelling(api):
    body = body_for(api)
    segments = sent(read(api, body))
    assert [(s.section, s.content, s.role) for s in segments] == [
        (Section.TOOLS, Content.TOOL, "system"),
        (Section.SYSTEM, Content.TEXT, "system"),
        (Section.MESSAGES, Content.TEXT, "user"),
        (Section.MESSAGES, Content.TOOL_CALL, "assistant"),
        (Section.MESSAGES, Content.TOOL_RESULT, "tool"),
    ]
    assert [segments[i].text for i in (1, 2, 4)] == [RULES, QUESTION, ANSWER]
    assert [s.ends_message for s in segments] == [False, True, True, True, True]
    assert all(s.tokens > 0 and reduce(getitem, s.path, body) for s in segments)


@every_api
@pytest.mark.parametrize("model", ["", CLAUDE, GPT, GEMINI])
def test_the_spelling_gives_the_api_away_whatever_the_model(api, model):
    assert detect_api(body_for(api), model) is api


@pytest.mark.parametrize(
    ("body", "model", "api"),
    [
        ({"messages": [user("Hi")]}, "us.anthropic.claude-opus-5-5-v1:0", Api.MESSAGES),
        ({"messages": [user("Hi")]}, GPT, Api.CHAT),
        ({"messages": [user("Hi")], "max_completion_tokens": 9}, CLAUDE, Api.CHAT),
        ({"messages": [user("Hi"), {"role": "system", "content": "x"}]}, CLAUDE, Api.MESSAGES),
        ({"input": "Hi"}, GEMINI, Api.INTERACTIONS),
        ({"input": "Hi"}, GPT, Api.RESPONSES),
        ({"prompt": "Hi"}, GPT, None),
    ],
)
def test_the_model_decides_between_apis_that_spell_a_body_alike(body, model, api):
    assert detect_api(body, model) is api


@every_api
@given(words=st.text(min_size=1))
@settings(max_examples=15)
def test_only_the_part_that_changed_changes_its_key(api, words):
    body = body_for(api)
    before = sent(read(api, body))
    first_part(body)["text"] += words
    changed = [a.key != b.key for a, b in zip(before, sent(read(api, body)), strict=True)]
    assert changed == [False, False, True, False, False]


@every_api
def test_a_string_is_a_list_of_one_text_part(api):
    body = body_for(api)
    listed = read(api, body)
    turn = next(t for t in turns(body) if t.get("role") != "developer")
    turn["content" if "content" in turn else "parts"] = QUESTION
    assert (keys(read(api, body)), read(api, body).tokens) == (keys(listed), listed.tokens)


@every_api
def test_the_order_of_a_schemas_keys_matters_and_that_of_a_parts_does_not(api):
    body = body_for(api)
    before = keys(read(api, body))
    first_part(body)["text"] = first_part(body).pop("text")
    assert keys(read(api, body)) == before
    schema = reduce(getitem, next(p for p in places(body) if p[-1] == "required")[:-1], body)
    schema["type"] = schema.pop("type")
    assert keys(read(api, body)) != before


@every_api
def test_unknown_fields_and_types_are_compared(api):
    body = body_for(api)
    seen, part = [keys(read(api, body))], first_part(body)
    part["tone"] = "dry"
    seen.append(keys(read(api, body)))
    for shape in ("cube", "ball"):
        part.clear()
        part.update(type="hologram", shape=shape)
        seen.append(keys(prefix := read(api, body)))
    assert len(set(map(tuple, seen))) == 4
    assert sent(prefix)[2].content is Content.OPAQUE
    assert "hologram" in prefix.missing[0]


@pytest.mark.parametrize(
    ("api", "part", "tokens"),
    [
        (Api.MESSAGES, {"type": "image", "source": {"type": "base64", "data": "{}"}}, 200),
        (Api.RESPONSES, {"type": "input_image", "image_url": "data:image/png;base64,{}"}, 195),
        (Api.CHAT, {"type": "image_url", "image_url": {"url": "data:image/png;base64,{}"}}, 195),
        (Api.GENERATE_CONTENT, {"inline_data": {"mime_type": "image/png", "data": "{}"}}, 1100),
        (Api.INTERACTIONS, {"type": "image", "data": "{}"}, 1100),
    ],
)
def test_an_image_counts_by_its_size_or_is_said_to_be_missing(api, part, tokens):
    place = next(p for p in places(part) if "{}" in str(reduce(getitem, p, part))[-2:])
    holder = reduce(getitem, place[:-1], part)
    template, body = holder[place[-1]], body_for(api)
    first_part(body).clear()
    holder[place[-1]] = template.format(png(560, 280))
    first_part(body).update(part)
    prefix = read(api, body)
    assert sent(prefix)[2].content is Content.IMAGE
    assert sent(prefix)[2].tokens == pytest.approx(tokens, rel=0.06)
    assert not prefix.missing
    holder[place[-1]] = template.format("bm8gaW1hZ2U")
    first_part(body).update(part)
    assert read(api, body).missing == ("an image that cannot be read",)


@pytest.mark.parametrize(
    ("api", "fields", "missing"),
    [
        (Api.MESSAGES, {"tools": [{"type": "bash_20250124", "name": "bash"}]}, "bash tool"),
        (Api.MESSAGES, {"messages": [user({"type": "image", "source": {"url": "u"}})]}, "address"),
        (Api.RESPONSES, {"previous_response_id": "r1"}, "earlier turns"),
        (Api.RESPONSES, {"input": [{"type": "reasoning", "id": "r"}]}, "earlier reasoning"),
        (Api.RESPONSES, {"input": [user({"type": "input_file", "file_id": "f"})]}, "a document"),
        (Api.CHAT, {"messages": [user({"type": "input_audio", "input_audio": {}})]}, "audio"),
        (Api.GENERATE_CONTENT, {"tools": [{"googleSearch": {}}]}, "googleSearch"),
        (Api.GENERATE_CONTENT, {"contents": [{"fileData": {"mimeType": "video/mp4"}}]}, "video"),
        (Api.INTERACTIONS, {"previous_interaction_id": "i1"}, "earlier turns"),
    ],
)
def test_what_cannot_be_counted_is_named(api, fields, missing):
    (said,) = read(api, body_for(api, **fields)).missing
    assert missing in said


@pytest.mark.parametrize(
    ("api", "fields", "message"),
    [
        (Api.MESSAGES, {"messages": None}, "messages must be filled in"),
        (Api.MESSAGES, {"messages": [user(text(5))]}, "messages[0].content[0].text must be text"),
        (Api.MESSAGES, {"cache_control": {"ttl": "9h"}}, "cache_control.ttl must be “5m” or “1h”"),
        (Api.CHAT, {"messages": [{"role": "robot"}]}, "messages[0].role must be system"),
        (Api.RESPONSES, {"tools": "all"}, "tools must be a list"),
        (Api.GENERATE_CONTENT, {"contents": [7]}, "contents[0] must be an object"),
    ],
)
def test_a_malformed_body_is_refused_by_its_place(api, fields, message):
    with pytest.raises(UserError) as refusal:
        read(api, body_for(api, **fields))
    assert message in str(refusal.value)


@every_api
@given(
    data=st.data(), value=JSON, model=st.sampled_from([*MODELS.values(), "gemini-2.5-flash-lite"])
)
@settings(max_examples=120)
def test_any_damage_gives_a_sound_prefix_or_a_plain_refusal(api, data, value, model):
    body = body_for(api)
    place = data.draw(st.sampled_from([*places(body), *zip(OPTIONS)]))
    reduce(getitem, place[:-1], body)[place[-1]] = value
    assert detect_api(body, model) is not None
    try:
        prefix = read(api, body, model)
    except UserError as refusal:
        assert "request" in str(refusal)
    else:
        assert all(segment.tokens >= 0 for segment in prefix.segments)
        assert 0 < prefix.error <= 1
