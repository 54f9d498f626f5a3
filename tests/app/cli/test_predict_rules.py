"""Small logs whose reads, writes and refusals follow from the providers' documented rules."""

import json

import pytest

from cachewright.app.analysis.predict import predict_log
from cachewright.app.cache.outcome import Case
from tests.app.wire.bodies import MARK, png, text, user

HANDBOOK = "".join(f"Rule {n}: refunds take {n % 9} working days.\n" for n in range(400))
START = 1_799_000_000  # January 2027
HI = user(text("Hi"))
SYSTEM_TURN = {"role": "system", "content": "Be brief."}
DEFERRED = {"name": "refund", "description": HANDBOOK, "defer_loading": True}


def play(*calls, gap=10, start=START):
    lines = [
        {"at": start + gap * number} | (call if "request" in call else {"request": call})
        for number, call in enumerate(calls)
    ]
    return list(predict_log("\n".join(map(json.dumps, lines)).encode(), "log.jsonl"))


def size(body):
    return play(body)[0].outcome.input_tokens


def claude(*messages, **fields):
    system = [text(HANDBOOK, **MARK)]
    return {"model": "claude-opus-5-5", "system": system, "messages": messages or [HI]} | fields


def assistant(*blocks):
    return {"role": "assistant", "content": list(blocks)}


def responses(*items, **fields):
    return {"model": "gpt-6.2-sol", "input": items or "Hi"} | fields


def chat(model, **fields):
    return {"model": model, "messages": [user(text(HANDBOOK, **MARK))], "n": 1} | fields


def with_object(model, words, **fields):
    made = {"contents": "word " * words, "ttl": "600s"}
    body = {"cachedContent": "cachedContents/a", "contents": "Hi"} | fields
    return {"model": model, "cache_object": made, "request": body}


def test_claude_ignores_the_conversation_before_a_compaction():
    old, summary = user(text(HANDBOOK)), {"type": "compaction", "content": "So far: refunds."}
    kept, dropped = claude(old, assistant(text("Hm"), summary), HI), claude(assistant(summary), HI)
    assert size(kept) == size(dropped)
    assert size(claude(old, assistant(summary | {"content": None}), HI)) > size(kept) + 4_000


def test_a_marker_within_a_search_result_ends_it_and_is_no_change():
    def result(part, **marker):
        block = {"type": "search_result", "source": "s", "title": "t", "content": [part], **marker}
        return claude(user(block), system=[])

    first, second = play(result(text(HANDBOOK, **MARK)), result(text(HANDBOOK), **MARK))
    assert second.outcome.read == first.outcome.write_short > 4_000


def test_an_image_within_a_document_is_counted():
    def document(*parts):
        return claude(user({"type": "document", "source": {"type": "content", "content": parts}}))

    image = {"type": "image", "source": {"type": "base64", "data": png(280, 280)}}
    assert size(document(text("a"), image)) - size(document(text("a"))) == pytest.approx(100, abs=5)


@pytest.mark.parametrize(
    "loading",
    [
        assistant(
            {
                "type": "tool_search_tool_result",
                "content": {"tool_references": [{"type": "tool_reference", "tool_name": "refund"}]},
            }
        ),
        {"role": "system", "content": [{"type": "tool_addition", "tool": {"name": "refund"}}]},
    ],
)
def test_a_deferred_tool_is_billed_once_it_is_loaded_and_keeps_the_cache(loading):
    before, after = play(claude(tools=[DEFERRED]), claude(HI, loading, tools=[DEFERRED]))
    assert after.outcome.input_tokens > before.outcome.input_tokens + 4_000
    assert after.outcome.read == before.outcome.write_short


def test_a_screenshot_is_counted_as_an_image():
    shot = {"type": "computer_screenshot", "image_url": f"data:image/png;base64,{png(1024, 768)}"}
    (row,) = play(responses({"type": "computer_call_output", "call_id": "c", "output": shot}))
    assert row.outcome.input_tokens == pytest.approx(32 * 24 * 1.2, abs=20)
    assert not row.missing


def test_encoded_data_is_compared_and_named_but_not_counted_as_text():
    def after(sealed):
        item = {"type": "compaction", "encrypted_content": sealed * 5_000}
        return responses(item, {"role": "user", "content": HANDBOOK})

    rows = play(after("Ab3/"), after("Ab3/"), after("Zz9+"))
    assert [row.outcome.read > 0 for row in rows] == [False, True, False]
    assert rows[0].outcome.input_tokens < size(responses(input=HANDBOOK)) + 30
    assert rows[0].missing == ("the encoded data in a “compaction” part",)


@pytest.mark.parametrize("stored", ["previous_response_id", "conversation"])
def test_going_on_from_stored_turns_reads_the_instructions(stored):
    first = responses(instructions=HANDBOOK)
    later = first | {stored: "id", "input": "And then?"}
    cold, warm, changed = play(first, later, later | {"instructions": HANDBOOK + "!"})
    assert warm.outcome.read == pytest.approx(cold.outcome.write_short, abs=10)
    assert 0 < warm.outcome.write_short < 20
    assert changed.outcome.read == play(first, later, gap=1_800)[1].outcome.read == 0


@pytest.mark.parametrize(
    ("first", "second", "shared"),
    [
        ("gpt-4o", "gpt-4o-2024-08-06", True),
        ("gpt-4o", "gpt-4o-2024-11-20", False),
        ("gpt-4o-mini", "ft:gpt-4o-mini-2024-07-18:org::a", False),
        ("claude-3-5-sonnet-20240620", "claude-3-5-sonnet-20241022", False),
        ("claude-haiku-4-5", "claude-haiku-4-5-20251001", True),
        ("us.anthropic.claude-opus-5-5", "eu.anthropic.claude-opus-5-5", False),
        ("us.anthropic.claude-opus-5-5", "bedrock/us.anthropic.claude-opus-5-5", True),
    ],
)
def test_which_ids_share_a_cache(first, second, shared):
    assert bool(play(chat(first), chat(second))[1].outcome.usage(Case.MOST_HITS).read) == shared


def test_a_fine_tune_is_never_priced_as_its_base_model():
    listed, unlisted = play(chat("ft:gpt-4o-mini-2024-07-18:o::a"), chat("ft:gpt-6-sol:o::a"))
    assert listed.cost == pytest.approx(listed.outcome.input_tokens * 0.3 / 1e6)
    assert unlisted.cost is None


def test_an_old_claude_at_a_gateway_has_a_read_price():
    _, row = play(*[chat("anthropic/claude-3.7-sonnet")] * 2)
    assert row.cost == pytest.approx(row.uncached / 10, rel=0.02)


@pytest.mark.parametrize(
    ("model", "words", "refused"),
    [
        ("gemini-2.5-flash", 1_100, False),
        ("gemini-2.5-flash", 900, True),
        ("gemini-2.5-flash-lite", 2_100, False),
        ("gemini-2.5-flash-lite", 1_100, True),
        ("gemini-3.5-flash-lite", 1_100, False),  # its minimum is unknown
        ("gemini-3.6-flash", 3_000, True),
    ],
)
def test_the_minimum_of_a_cache_object(model, words, refused):
    (row,) = play(with_object(model, words), start=1_787_000_000)  # before 2.5 was rerouted
    assert bool(row.outcome.refusal) == refused


def test_system_text_beside_an_object_that_holds_contents_is_refused():
    (row,) = play(with_object("gemini-3.8-flash", 5_000, systemInstruction="Be brief."))
    assert row.outcome.refusal.code == "cache-conflict"


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (with_object("gemini-4-neon", 5_000), "takes no cache objects"),
        (responses(prompt_cache_options={"mode": "off"}), "prompt_cache_options.mode must be"),
    ],
)
def test_bad_lines(call, words):
    assert words in play(call)[0].message


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (claude(tool_choice={"type": "any"}), "refuse a forced tool_choice"),
        (claude(tool_choice={"type": "any"}, model="claude-opus-5"), ""),
        (claude(HI, SYSTEM_TURN), ""),
        (claude(HI, SYSTEM_TURN, model="claude-sonnet-4-6"), "not documented to take a system"),
        (claude(HI, SYSTEM_TURN, HI), "only after a user turn"),
        (claude(context_management={"edits": [{}]}), "still counted"),
        (chat("gpt-6.2-sol", prompt_cache_options={"ttl": "12h"}), "30 minutes are predicted"),
    ],
)
def test_notes_on_a_body(call, words):
    (row,) = play(call)
    assert [words in note for note in row.notes] == [True] * bool(words)


@pytest.mark.parametrize(("model", "bound"), [("claude-opus-5-5", True), ("claude-opus-5", False)])
def test_thinking_that_is_sent_back_after_an_edit_is_noted(model, bound):
    thought = assistant({"type": "thinking", "thinking": "Hm.", "signature": "s"}, text("Yes"))
    call = claude(HI, thought, HI, model=model)
    rows = play(call, call | {"output_config": {"effort": "low"}}, call | {"system": "Other."})
    assert [bool(row.notes) for row in rows] == [False, False, bound]


def test_a_read_that_races_its_write_is_noted_unless_the_log_settles_it():
    assert [bool(row.notes) for row in play(*[claude()] * 3, gap=0.6)] == [False, True, False]
    timed = {"request": claude(), "first_token_at": START + 0.3}
    assert not play(timed, claude(), gap=0.6)[1].notes


def test_an_object_that_is_named_after_its_expiry_is_noted():
    rows = play(*[with_object("gemini-3.8-flash", 5_000)] * 3, gap=400)
    assert ["expired" in " ".join(row.notes) for row in rows] == [False, False, True]
