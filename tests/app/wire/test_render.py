import json
from dataclasses import replace

import pytest

from cachewright.app.core.errors import UserError
from cachewright.app.core.prefix import Lifetime
from cachewright.app.core.request import Api
from cachewright.app.core.target import CacheMode, Target
from cachewright.app.layout.document import Block, Kind, Native, Role, Settings, Turn
from tests.app.wire.layouts import (
    CHAT,
    CLAUDE,
    GEMINI,
    GEMINI_CACHE,
    INTERACTIONS,
    LONG,
    RESPONSES,
    SCHEMA,
    SHORT,
    TARGETS,
    assistant,
    body,
    call,
    every_kind,
    of,
    rendered,
    result,
    system,
    tools,
    user,
)

each_target = pytest.mark.parametrize("target", TARGETS, ids=lambda target: target.id)
ABOUT = {"name": "weather", "description": "Forecast"}
DEFINITIONS = {
    Api.MESSAGES: {**ABOUT, "input_schema": SCHEMA},
    Api.RESPONSES: {"type": "function", **ABOUT, "parameters": SCHEMA, "strict": False},
    Api.CHAT: {"type": "function", "function": {**ABOUT, "parameters": SCHEMA}},
    Api.GENERATE_CONTENT: {"functionDeclarations": [{**ABOUT, "parametersJsonSchema": SCHEMA}]},
    Api.INTERACTIONS: {"type": "function", **ABOUT, "parameters": SCHEMA},
}


def idle(layout, target):
    return dict(rendered(layout, target).idle_breakpoints)


def markers(value):
    return json.dumps(value).count("prompt_cache_breakpoint") + json.dumps(value).count("ephemeral")


def test_messages():
    sent = body(every_kind(), CLAUDE)
    assert sent["system"] == [
        {"type": "text", "text": "Be brief.", "cache_control": {"type": "ephemeral", "ttl": "1h"}}
    ]
    assert [[part["type"] for part in message["content"]] for message in sent["messages"]] == [
        ["document", "image", "document"],
        ["text", "tool_use"],
        ["tool_result", "text"],
    ]
    assert sent["messages"][1]["content"][1]["input"] == {"zip": "97201"}
    assert sent["messages"][2]["content"][0] == {
        "type": "tool_result",
        "tool_use_id": sent["messages"][1]["content"][1]["id"],
        "content": "Rain",
        "cache_control": {"type": "ephemeral"},
    }


def test_responses():
    sent = body(every_kind(), RESPONSES)
    developer, asked, _, called, answered, _ = sent["input"]
    assert developer["role"] == "developer"
    assert developer["content"][0]["prompt_cache_breakpoint"] == {"mode": "explicit", "ttl": "12h"}
    assert [part["type"] for part in asked["content"]] == [
        "input_text",
        "input_image",
        "input_file",
    ]
    assert called["arguments"] == '{"zip": "97201"}'
    assert answered["call_id"] == called["call_id"]
    assert answered["output"][0]["prompt_cache_breakpoint"]["ttl"] == "30m"


def test_chat_has_no_twelve_hours():
    made = rendered(every_kind(), CHAT)
    messages = made.request.body["messages"]
    assert [message["role"] for message in messages] == [
        "system",
        "user",
        "assistant",
        "tool",
        "user",
    ]
    assert messages[2]["content"] == "Let me look."
    assert messages[2]["tool_calls"][0]["id"] == messages[3]["tool_call_id"]
    assert "12h" not in json.dumps(messages)
    assert "12-hour" in made.dropped[0]


def test_geminis_own_types_take_the_bodies():
    from google.genai import types
    from google.genai._gaos.types.interactions.createmodelinteraction import CreateModelInteraction

    sent = body(every_kind(), GEMINI)
    contents = [types.Content.model_validate(content) for content in sent["contents"]]
    assert contents[2].parts[0].function_response.name == "weather"
    assert contents[2].parts[0].function_response.response == {"output": "Rain"}
    assert types.Tool.model_validate(sent["tools"][0]).function_declarations[0].name == "weather"
    steps = CreateModelInteraction.model_validate(body(every_kind(), INTERACTIONS)).input
    kinds = ["user_input", "model_output", "function_call", "function_result", "user_input"]
    assert [step.type for step in steps] == kinds


@each_target
@pytest.mark.parametrize(
    "given",
    [
        *([definition] for definition in DEFINITIONS.values()),
        {"result": {"tools": [{**ABOUT, "inputSchema": SCHEMA}]}},
        {**ABOUT, "parameters": SCHEMA},
    ],
)
def test_tools_in_any_shape_reach_any_api_with_their_key_order(target, given):
    request = rendered(of(tools(given), user("Hi")), target).request
    (sent,), wanted = request.body["tools"], DEFINITIONS[request.api]
    if given == [DEFINITIONS[Api.INTERACTIONS]] and request.api is Api.RESPONSES:
        wanted = given[0]  # already a Responses tool
    assert json.dumps(sent) == json.dumps(wanted)


def test_geminis_capitals_and_built_in_tools():
    schema = {"type": "OBJECT", "properties": {"type": {"type": "STRING", "enum": ["A"]}}}
    given = [{"function_declarations": [{"name": "f", "parameters": schema}], "googleSearch": {}}]
    made = rendered(of(tools(given), user("Hi")), CLAUDE)
    lower = {"type": "object", "properties": {"type": {"type": "string", "enum": ["A"]}}}
    assert made.request.body["tools"] == [{"name": "f", "input_schema": lower}]
    assert made.dropped == ("The tool “googleSearch” is left out: Messages does not have it.",)


@each_target
@pytest.mark.parametrize("text", ["[{", "[1]", '[{"type": "function", "function": {}, "x": 1}, 2]'])
def test_bad_tools_name_their_block(target, text):
    with pytest.raises(UserError, match="“My tools”"):
        body(of(Block("t", "My tools", Kind.TOOLS, text=text)), target)


def test_a_damaged_native_is_refused_in_words():
    for shape in (
        "{",
        "[]",
        '{"part": {"~among": 1, "~for": 1, "~is": 1}, "message": {"~from": {}}',
    ):
        with pytest.raises(UserError, match="damaged"):
            body(of(user("Hi", native=Native(Api.MESSAGES, shape))), CLAUDE)


@pytest.mark.parametrize(
    ("target", "mode", "fields", "count"),
    [
        (CLAUDE, CacheMode.OFF, {"cache_control": None}, 0),
        (CLAUDE, CacheMode.AUTOMATIC, {"cache_control": {"type": "ephemeral", "ttl": "1h"}}, 3),
        (RESPONSES, CacheMode.OFF, {"prompt_cache_options": {"mode": "explicit"}}, 0),
        (RESPONSES, CacheMode.EXPLICIT, {"prompt_cache_options": {"mode": "explicit"}}, 2),
        (
            RESPONSES,
            CacheMode.AUTOMATIC,
            {"prompt_cache_options": {"mode": "implicit", "ttl": "12h"}},
            2,
        ),
        (CHAT, CacheMode.AUTOMATIC, {"prompt_cache_options": None}, 2),
        (Target("gpt-5.5"), CacheMode.AUTOMATIC, {"prompt_cache_options": None}, 0),
        (GEMINI, CacheMode.OFF, {"cacheControl": {"mode": "OFF"}}, 0),
        (INTERACTIONS, CacheMode.OFF, {"cache_control": {"mode": "off"}}, 0),
    ],
)
def test_cache_modes(target, mode, fields, count):
    made = rendered(every_kind(), replace(target, mode=mode, lifetime=Lifetime.LONG))
    assert {key: made.request.body.get(key) for key in fields} == fields
    assert markers(made.request.body) == count
    assert len(made.idle_breakpoints) == (0 if count else 2)


def test_breakpoints_that_openai_cannot_carry_are_reported():
    blocks = tools(), user("Hi"), assistant("Well"), call(), result()
    layout = of(*(replace(block, breakpoint=SHORT) for block in blocks))
    assert idle(layout, RESPONSES).keys() == {"tools", "answer", "call"}
    assert idle(layout, CHAT).keys() == {"tools", "call"}
    assert not idle(layout, CLAUDE)
    assert markers(body(layout, CLAUDE)) == 5  # refused, which the cache model will say


def test_on_openai_a_moving_breakpoint_keeps_the_last_turns_place():
    talk = Block("talk", "talk", Kind.CONVERSATION, turns=(Turn("", "A"),) * 3, breakpoint=SHORT)
    layout = of(talk, user("Q"))
    marked = [markers(item) for item in body(layout, RESPONSES)["input"]]
    assert marked == [0, 0, 1, 0, 1, 0, 0]  # on the user's side, since replies take none
    assert [markers(m) for m in body(layout, CHAT)["messages"]] == [0, 0, 0, 1, 0, 1, 0]
    assert [markers(m) for m in body(layout, CLAUDE)["messages"]] == [0, 0, 0, 0, 0, 1, 0]


def test_a_gemini_cache_holds_all_that_may_not_be_sent_beside_it():
    layout = of(
        tools(breakpoint=SHORT),
        system("Rules", breakpoint=LONG),
        system("It is {{now}}", "clock", breakpoint=SHORT),
        user("Hi"),
        settings=Settings(tool_choice="required"),
    )
    made = rendered(layout, replace(GEMINI_CACHE, cache_seconds=90))
    cache, sent = made.request.cache_object, made.request.body
    assert list(cache) == ["model", "ttl", "toolConfig", "tools", "systemInstruction"]
    assert (cache["ttl"], cache["systemInstruction"]) == ("90s", {"parts": [{"text": "Rules"}]})
    assert list(sent) == ["generationConfig", "cachedContent", "contents"]
    assert sent["contents"] == [{"role": "user", "parts": [{"text": "It is now"}, {"text": "Hi"}]}]
    assert dict(made.idle_breakpoints).keys() == {"tools", "clock"}
    assert "“clock” is sent as user text" in made.dropped[0]


def test_a_gemini_cache_leaves_something_to_send():
    made = rendered(of(user("Hi", breakpoint=SHORT)), GEMINI_CACHE)
    assert made.request.cache_object is None
    assert "whole request" in made.idle_breakpoints[0].reason


@pytest.mark.parametrize(
    ("target", "key", "kinds"),
    [
        (CLAUDE, "messages", ["user", "system"]),
        (Target("claude-haiku-4-5"), "messages", ["user"]),
        (RESPONSES, "input", ["user", "developer"]),
        (GEMINI, "contents", ["user"]),
        (INTERACTIONS, "input", ["user_input", "system_input"]),
    ],
)
def test_system_text_after_a_message(target, key, kinds):
    made = rendered(of(user("Hi"), system("Be brief")), target)
    assert [item.get("role") or item["type"] for item in made.request.body[key]] == kinds
    assert len(made.dropped) == 2 - len(kinds)


def test_blocks_share_a_message_unless_one_starts_another():
    layout = of(user("a", "a"), user("", "blank"), user("b", "b"), user("c", starts_message=True))
    first, second = body(layout, CLAUDE)["messages"]
    assert ([part["text"] for part in first["content"]], second["content"]) == (["a", "b"], "c")


@each_target
def test_half_a_tool_exchange_goes_as_text(target):
    made = rendered(of(user("Hi"), result()), target)
    assert "Rain" in json.dumps(made.request.body)
    assert made.dropped == ("“result” is sent as text: it has no matching tool call.",)


def test_nothing_comes_between_a_call_and_its_result():
    layout = of(user("Hi", "hi"), call(), user("Note"), result())
    assert [m["role"] for m in body(layout, CHAT)["messages"]] == [
        "user",
        "assistant",
        "tool",
        "user",
    ]
    made = rendered(layout, CLAUDE)
    assert [p["type"] for p in made.request.body["messages"][2]["content"]] == [
        "tool_result",
        "text",
    ]
    assert "“question” is sent after the tool result" in made.dropped[0]


def test_what_an_api_cannot_take_is_named_and_its_breakpoint_stays():
    sound = Block("s", "Voice", Kind.DOCUMENT, Role.USER, media_type="audio/wav", data=b"RIFF")
    made = rendered(of(user("Hi"), replace(sound, breakpoint=SHORT)), CLAUDE)
    assert made.dropped == ("“Voice” is left out: Messages does not take audio/wav files.",)
    assert markers(made.request.body) == 1
    assert body(of(sound), INTERACTIONS)["input"][0]["content"][0]["type"] == "audio"


@pytest.mark.parametrize(
    ("model", "settings", "fields", "dropped"),
    [
        ("claude-haiku-4-5", {"thinking": "2000"}, {"max_tokens": 3024}, 0),
        ("claude-haiku-4-5", {"thinking": "2000", "max_output": 5}, {"thinking": None}, 1),
        ("claude-haiku-4-5", {"thinking": "adaptive", "effort": "low"}, {"thinking": None}, 2),
        (
            "claude-haiku-4-5",
            {"tool_choice": "f"},
            {"tool_choice": {"type": "tool", "name": "f"}},
            0,
        ),
        ("claude-opus-5-5", {"thinking": "2000"}, {"thinking": {"type": "adaptive"}}, 1),
        ("claude-opus-5-5", {"effort": "max"}, {"output_config": {"effort": "max"}}, 0),
        (
            "claude-opus-5-5",
            {"tool_choice": "required", "cache_key": "k"},
            {"tool_choice": None},
            2,
        ),
        ("gpt-6-luna", {"thinking": "off"}, {"reasoning": {"effort": "none"}}, 0),
        ("gpt-6.1-sol", {"thinking": "off"}, {"reasoning": None}, 1),
        ("gpt-5.5", {"effort": "minimal"}, {"reasoning": None}, 1),
        ("claude-opus-5-5", {"thinking": "off"}, {"thinking": None}, 1),
        ("claude-haiku-5-5", {"thinking": "off"}, {"thinking": {"type": "disabled"}}, 0),
        ("claude-fable-5-2", {"tool_choice": "f"}, {"tool_choice": None}, 1),
        ("gemini-3.8-flash", {"effort": "minimal"}, {"generationConfig": {}}, 1),
        ("gpt-6.1-sol", {"cache_key": "k-{{user}}"}, {"prompt_cache_key": "k-user"}, 0),
        ("gpt-4.1", {"effort": "low", "max_output": 1}, {"max_output_tokens": 16}, 1),
        (
            "gemini-3.8-flash",
            {"effort": "low", "max_output": 9},
            {
                "generationConfig": {
                    "maxOutputTokens": 9,
                    "thinkingConfig": {"thinkingLevel": "LOW"},
                }
            },
            0,
        ),
    ],
)
def test_settings(model, settings, fields, dropped):
    made = rendered(of(tools(), user("Hi"), settings=Settings(**settings)), Target(model))
    assert {key: made.request.body.get(key) for key in fields} == fields
    assert len(made.dropped) == dropped


@pytest.mark.parametrize("api", [Api.MESSAGES, Api.RESPONSES, Api.CHAT])
def test_a_self_hosted_server_gets_a_plain_body(api):
    layout = replace(every_kind(), settings=Settings(cache_key="k"))
    text = json.dumps(body(layout, Target("tiny", api, endpoint="llama.cpp")))
    assert "cache" not in text
    assert "developer" not in text


def test_a_text_file_that_is_sent_as_text_keeps_its_accents():
    text = "Le café est fermé, à bientôt."
    menu = replace(user(""), kind=Kind.DOCUMENT, media_type="text/plain")
    layout = of(replace(menu, data=text.encode("cp1252")))
    assert rendered(layout, CLAUDE).request.body["messages"][0]["content"] == text
