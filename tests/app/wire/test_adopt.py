import json
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cachewright.app.core.prefix import Lifetime
from cachewright.app.core.request import Api, Request
from cachewright.app.core.target import CacheMode
from cachewright.app.layout import edits
from cachewright.app.layout.document import Kind
from cachewright.app.layout.file import dump_layout, parse_layout
from cachewright.app.wire.adopt import layout_from_request
from cachewright.app.wire.spelling import shape_of, shaped
from tests.app.wire import layouts as make
from tests.app.wire.layouts import body, rendered

MODELS = {
    Api.MESSAGES: "claude-opus-5-5",
    Api.RESPONSES: "gpt-6.1-sol",
    Api.CHAT: "gpt-6.1-sol",
    Api.GENERATE_CONTENT: "gemini-3.8-flash",
    Api.INTERACTIONS: "gemini-3.8-flash",
}
EDIT = " (edited)"


def adopted(api, sent, model=None):
    layout = layout_from_request(Request(api, model or MODELS[api], sent))
    assert json.dumps(body(layout)) == json.dumps(sent)
    return layout


def both_bodies(request):
    return json.dumps([request.cache_object, request.body])


@pytest.fixture(scope="module")
def recorded(shared):
    requests = []
    for name in ("counts", "sequences"):
        for line in (shared / "recorded" / f"{name}.jsonl").read_bytes().splitlines():
            row, cache = json.loads(line), None
            for call in row.get("calls") or [row]:
                sent = call["request"]
                if call["api"] == "cached_contents":
                    cache = sent
                else:
                    named = cache if sent.get("cachedContent") else None
                    requests.append(
                        Request(Api(call["api"]), call["model"], sent, cache_object=named)
                    )
    return requests


def test_every_recorded_request_comes_back_equal_from_its_file(recorded):
    for request in recorded:
        layout = parse_layout(dump_layout(layout_from_request(request)), "saved")
        assert both_bodies(rendered(layout).request) == both_bodies(request)


def test_after_an_edit_only_that_text_differs(recorded):
    for request in recorded:
        layout = layout_from_request(request)
        texts = [b for b in layout.blocks if b.kind not in (Kind.OTHER, Kind.IMAGE) and b.text]
        for block in texts[:4] + texts[4:][-2:]:
            if block.kind is Kind.TEXT or not block.text.lstrip().startswith(("{", "[")):
                text = block.text + EDIT
            elif '": "' in block.text and '"description": "' in block.text:
                text = block.text.replace('"description": "', f'"description": "{EDIT}', 1)
            else:
                text = block.text.replace('": "', f'": "{EDIT}', block.kind is not Kind.TOOLS)
            after = both_bodies(rendered(edits.update_block(layout, block.id, text=text)).request)
            assert after.count(EDIT) == (text != block.text)
            assert after.replace(EDIT, "") == both_bodies(request)


def test_recorded_requests_go_to_every_other_api(recorded):
    for request in recorded[::7]:
        layout = layout_from_request(request)
        for target in make.TARGETS:
            sent = both_bodies(rendered(layout, target).request)
            for block in layout.blocks:
                assert block.kind is not Kind.TEXT or json.dumps(block.text)[1:-1] in sent


@pytest.mark.parametrize("target", make.TARGETS[:3], ids=lambda target: target.id)
def test_nothing_is_kept_that_we_would_write_anyway(target):
    layout = layout_from_request(rendered(make.every_kind(), target).request)
    assert not any(owner.native for owner in (layout.settings, *layout.blocks))
    assert sum(block.breakpoint is not None for block in layout.blocks) == 2


@pytest.mark.parametrize(
    ("api", "sent"),
    [
        (Api.MESSAGES, {"messages": []}),
        (Api.MESSAGES, {"system": "", "tools": [], "messages": [{"role": "user", "content": ""}]}),
        (Api.MESSAGES, {"messages": [{"role": "system", "content": "x"}, 7, {"role": "robot"}]}),
        (
            Api.MESSAGES,
            {"messages": [{"role": "user", "content": [{"type": "image", "source": 1}]}]},
        ),
        (Api.MESSAGES, {"~x": "~", "max_tokens": "many", "thinking": {"type": "between_tools"}}),
        (
            Api.CHAT,
            {"messages": [{"role": "function", "name": "f", "content": "1"}], "tools": None},
        ),
        (Api.CHAT, {"messages": [{"role": "tool", "content": None}], "tools": [{"function": {}}]}),
        (Api.RESPONSES, {"instructions": "only"}),
        (
            Api.RESPONSES,
            {"input": [{"type": "function_call_output", "call_id": "c", "output": {}}]},
        ),
        (Api.GENERATE_CONTENT, {"contents": ["a", {"text": "b"}], "system_instruction": "s"}),
        (Api.GENERATE_CONTENT, {"contents": {"parts": {"text": "b"}}, "cached_content": "c/1"}),
        (Api.INTERACTIONS, {"input": [{"role": "model", "content": "a"}, {"type": "thought"}]}),
    ],
)
def test_unusual_bodies(api, sent):
    adopted(api, sent)


def test_braces_stay_literal_and_blocks_get_names():
    sent = {
        "system": [{"type": "text", "text": t} for t in ("Hi {{name}} \\{{x}}", "# Returns\nNo.")],
        "messages": [
            {"role": role, "content": "<order_notes>x" if n == 0 else "x"}
            for n, role in enumerate(["user", "assistant", "user", "assistant", "user"])
        ],
    }
    layout = adopted(Api.MESSAGES, sent)
    assert not any(block.variable_names for block in layout.blocks)
    assert [block.name for block in layout.blocks] == [
        *("System prompt", "Returns", "Order notes", "Assistant", "User", "Assistant 2", "Question")
    ]


def test_imported_markers_are_breakpoints_that_can_be_changed():
    marker = {"ttl": "5m", "type": "ephemeral"}
    part = {"cache_control": marker, "text": "Rules", "type": "text"}
    tool = {"cache_control": marker, "name": "a", "input_schema": {}}
    sent = {"tools": [tool, {"name": "b", "input_schema": {}}], "system": [part], "messages": []}
    layout = adopted(Api.MESSAGES, sent)
    assert [bool(block.breakpoint) for block in layout.blocks] == [True, False, True]
    longer = edits.set_breakpoint(layout, "system-prompt", Lifetime.LONG)
    assert body(longer)["system"][0]["cache_control"] == {"ttl": "1h", "type": "ephemeral"}
    off = replace(layout.targets[0], mode=CacheMode.OFF)
    assert "cache_control" not in json.dumps(body(layout, off))


def test_bare_strings_grow_into_parts_when_they_must():
    layout = adopted(Api.RESPONSES, {"input": "Hi there", "instructions": "Rules. More."})
    marked = edits.set_breakpoint(layout, "system-prompt", Lifetime.SHORT)
    sent = body(marked)
    assert "instructions" not in sent
    assert [item["role"] for item in sent["input"]] == ["developer", "user"]
    (message,) = body(edits.split_block(layout, "question", 3))["input"]
    assert [part["text"] for part in message["content"]] == ["Hi ", "there"]


def test_fields_of_one_role_do_not_follow_a_block_into_another():
    said = {"type": "output_text", "text": "Hello", "annotations": []}
    reply = {"id": "msg_1", "role": "assistant", "status": "completed", "content": [said]}
    layout = adopted(Api.RESPONSES, {"input": [{"role": "system", "content": "Rules"}, reply]})
    moved = edits.move_block(layout, "system-prompt", 1)
    assert body(moved)["input"] == [reply, {"role": "user", "content": "Rules"}]
    as_user = edits.update_block(layout, "assistant", role=moved.blocks[1].role)
    assert body(as_user)["input"][1] == {"role": "user", "content": "Hello"}


def test_settings_change_inside_their_imported_spelling():
    config = {"temperature": 0.0, "max_output_tokens": 5, "thinking_config": {"thinking_budget": 0}}
    layout = adopted(Api.GENERATE_CONTENT, {"contents": "Hi", "generation_config": config})
    assert (layout.settings.max_output, layout.settings.thinking) == (5, "off")
    changed = replace(layout, settings=replace(layout.settings, max_output=9, thinking=None))
    assert body(changed) == {
        "contents": "Hi",
        "generation_config": {"temperature": 0.0, "max_output_tokens": 9},
    }
    assert rendered(changed, make.CLAUDE).dropped == (
        "Left out of the imported Generate Content settings: temperature.",
    )


def test_another_api_is_told_what_it_does_not_get():
    thought = {"type": "thinking", "thinking": "Hm", "signature": "s"}
    sent = {
        "messages": [{"role": "assistant", "content": [thought, {"type": "text", "text": "A"}]}]
    }
    made = rendered(adopted(Api.MESSAGES, sent), make.CHAT)
    assert made.request.body["messages"] == [{"role": "assistant", "content": "A"}]
    assert made.dropped == ("“Thinking” is left out: only Messages takes it.",)


def test_claude_through_a_gateway_keeps_its_markers():
    message = {"role": "system", "content": "Rules", "cache_control": {"type": "ephemeral"}}
    layout = adopted(Api.CHAT, {"messages": [message]}, "claude-haiku-4-5")
    assert layout.blocks[0].breakpoint == make.SHORT


leaves = (
    st.none() | st.booleans() | st.integers(0, 2) | st.sampled_from(["", "~", "~str", "a+/", 1.0])
)
keys = st.sampled_from(["type", "role", "text", "a_b", "aB", "~for", "~"])
values = st.recursive(
    leaves, lambda inner: st.lists(inner, max_size=2) | st.dictionaries(keys, inner, max_size=3)
)


@given(values, values)
def test_a_shape_turns_ours_into_theirs(theirs, ours):
    shape = json.loads(json.dumps(shape_of(theirs, ours)))
    assert json.dumps(shaped(shape, ours)) == json.dumps(theirs)
