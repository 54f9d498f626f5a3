import io
import json
import subprocess
import sys

import pytest

from cachewright.app.analysis import predict
from cachewright.app.main import main
from cachewright.app.tokens.log_counter import LogCounter
from tests.app.wire.bodies import MARK, text, user

HANDBOOK = "".join(f"Rule {n}: refunds take {n % 9} working days.\n" for n in range(400))
KEYS = {
    *("file", "line", "model", "input_tokens", "cache_read", "cache_read_low", "cache_read_high"),
    *("cache_write", "input_cost", "uncached_input_cost"),
}


def call(at=None, model="claude-opus-5-5", **beside):
    body = {"model": model, "system": [text(HANDBOOK, **MARK)], "messages": [user(text("Hi"))]}
    return {"request": body, **beside} | ({} if at is None else {"at": 1_796_000_000 + at})


@pytest.fixture
def run(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(*logs, as_json=True):
        names = [log if isinstance(log, str) else f"{n}.jsonl" for n, log in enumerate(logs)]
        for name, log in zip(names, logs, strict=True):
            if name is not log:
                lines = (line if isinstance(line, str) else json.dumps(line) for line in log)
                (tmp_path / name).write_text("\n".join(lines) + "\n")
        with pytest.raises(SystemExit) as stopped:
            main(["predict", *names, *["--json"] * as_json])
        out, err = capsys.readouterr()
        return stopped.value.code, list(map(json.loads, out.splitlines())) if as_json else out, err

    return run


def hits(rows):
    return [row["cache_read"] > 0 for row in rows]


def test_a_write_then_a_read_each_at_its_price(run):
    status, (first, second), _ = run([call(usage={"input_tokens": 1}), call()])
    size, total = first["cache_write"], first["input_tokens"]
    assert (status, second["cache_read"], second["cache_write"]) == (0, size, 0)
    assert first.keys() >= KEYS and size > 4_000
    assert first["input_cost"] == pytest.approx((size * 5 + (total - size) * 4) / 1e6)
    assert second["input_cost"] == pytest.approx((size * 0.2 + (total - size) * 4) / 1e6)
    assert second["uncached_input_cost"] == pytest.approx(total * 4 / 1e6)


def test_each_file_starts_cold(run):
    assert hits(run([call(), call()], [call()])[1]) == [False, True, False]


@pytest.mark.parametrize("held_bytes", [0, 2**30])
def test_calls_are_played_in_time_order_and_printed_in_file_order(run, monkeypatch, held_bytes):
    monkeypatch.setattr(predict, "LARGE_LOG", held_bytes)
    _, rows, _ = run([call(60), call(5_000), call(), call(0)])
    assert [row["line"] for row in rows] == [1, 2, 3, 4]
    assert hits(rows) == [True, False, True, False]


def test_a_write_is_unreadable_until_its_reply_starts(run):
    log = [call(0, first_token_at=1_796_000_003), call(1), call(4)]
    assert hits(run(log)[1]) == [False, False, True]


def test_bad_lines_and_refusals_get_error_rows_and_the_rest_is_used(run):
    refused, malformed = call(), call()
    refused["request"]["system"] *= 5
    malformed["request"]["messages"] = 7
    status, rows, _ = run([call(), "{not json}", malformed, refused, call()])
    assert (status, [row["line"] for row in rows]) == (1, [1, 2, 3, 4, 5])
    assert ["error" in row for row in rows] == [False, True, True, True, False]
    assert rows[2]["error"] == "In the request, messages must be a list."
    assert (rows[3]["code"], rows[3]["input_cost"]) == ("too-many-breakpoints", None)
    assert rows[4]["cache_read"]


def test_a_missing_file_does_not_stop_the_others(run):
    status, rows, err = run("absent.jsonl", [call()])
    assert (status, [row["line"] for row in rows]) == (2, [None, 1])
    assert "absent.jsonl" in err


def test_a_hit_that_is_not_promised_is_a_range(run):
    body = {"model": "gpt-5.4", "input": HANDBOOK}
    row = run([body, body])[1][1]
    assert 0 == row["cache_read_low"] < row["cache_read"] < row["cache_read_high"]
    assert row["cache_read_high"] % 128 == 0


def test_a_body_that_names_no_model_says_which_one_stands_in(run, monkeypatch):
    body = json.dumps({"contents": [{"parts": [{"text": HANDBOOK}]}]})
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(body.encode())))
    (row,) = run("-")[1]
    assert row["input_tokens"] > 4_000 and row["model_assumed"] and "gemini" in row["model"]


def test_a_batch_is_half_price_and_does_not_cache_on_bedrock(run):
    def batch(model):
        return [{"custom_id": n, "params": call(model=model)["request"]} for n in "ab"]

    _, rows, _ = run([call()], batch("claude-opus-5-5"), batch("anthropic.claude-opus-5-5"))
    assert rows[1]["input_cost"] == pytest.approx(rows[0]["input_cost"] / 2)
    assert hits(rows[1:]) == [False, True, False, False]


def test_a_layout_gives_two_calls_for_each_target(run):
    status, rows, _ = run("example:coding-agent")
    assert (status, [row["line"] for row in rows]) == (0, [1, 2] * (len(rows) // 2))
    assert rows[0]["cache_read"] == 0 < rows[1]["cache_read"]


def test_the_table_marks_estimates_and_names_what_is_missing(run):
    body = {"model": "gpt-6.1-sol", "input": "Hi", "previous_response_id": "r1"}
    _, out, _ = run([body, "{not json}", body], as_json=False)
    header, first, bad, _ = out.splitlines()
    assert header.split()[:4] == ["File", "Line", "Model", "Input"]
    assert "≈" in first and "Not counted: earlier turns" in first
    assert bad.split()[1] == "2"


@pytest.mark.parametrize("mode", ["counts", "sequences"])
def test_predictions_agree_with_what_providers_reported(shared, mode):
    scorer = [sys.executable, shared / "tools" / "score.py", mode, shared / "recorded"]
    product = [sys.executable, "-m", "cachewright.app"]
    done = subprocess.run([*scorer, *product], capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr


def changed(**fields):
    return {"request": call()["request"] | fields}


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"speed": "fast"}, "speed: fast"),
        ({"tools": [{"type": "web_search_20250305", "name": "web_search"}]}, "5-minute writes"),
        ({"model": "my-deployment"}, "rules are unknown"),
        ({"model": "gpt-4o", "messages": [user(text("a " * 130_000))]}, "context window"),
        ({"system": "Some (litellm_truncated skipped 9 chars) rules"}, "clipped"),
    ],
)
def test_notes_say_what_limits_a_prediction(run, fields, words):
    _, [plain, row], _ = run([call(), changed(**fields)])
    assert plain["notes"] == []
    assert words in " ".join(row["notes"])


def test_code_says_which_values_it_does_not_show(run):
    _, [row], _ = run(['c.responses.create(model="gpt-5.5", instructions=rules, input="Hi")'])
    assert row["notes"] == ["The code does not show rules, so the real prompt is longer."]


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"max_tokens": 0, "stream": True}, "with streaming"),
        ({"messages": [user(text("Hi")) | MARK]}, "content block"),
        ({"cache_control": {"type": "permanent"}}, "ephemeral"),
    ],
)
def test_a_body_that_claude_refuses_warms_nothing(run, fields, words):
    status, [refused, after], _ = run([changed(**fields), call()])
    assert (status, after["cache_read"]) == (1, 0)
    assert words in refused["error"]


def test_us_only_inference_costs_a_tenth_more(run):
    _, [usual, us], _ = run([call()], [changed(inference_geo="us")])
    assert us["input_cost"] == pytest.approx(1.1 * usual["input_cost"])


def test_a_cleared_system_message_is_neither_cached_nor_billed(run):
    asked, later = [user(text("Hi"))], [{"role": "assistant", "content": "Yes?"}, user(text("Oh"))]
    reminder = [{"role": "system", "content": HANDBOOK, "clear_at": "next_user_message"}]
    histories = (asked + reminder, asked + reminder + later, asked + later)
    _, [shown, cleared, without], _ = run([changed(messages=m, **MARK) for m in histories])
    assert cleared["cache_read"] == shown["cache_write"] < shown["input_tokens"] * 0.6
    assert cleared["input_tokens"] == without["input_tokens"]


def test_each_named_gemini_cache_is_paid_for_once_until_it_expires(run):
    made = {"contents": HANDBOOK * 2, "expireTime": "2026-12-02T00:00:00Z"}
    lines = [
        {
            "at": f"2026-12-01T{hour}:00:00Z",
            "model": "gemini-3.8-flash",
            "request": {"cachedContent": name, "contents": "Hi"},
            "cache_object": made,
        }
        for hour, name in ((10, "a"), (15, "a"), (16, "b"))
    ]
    _, rows, _ = run(lines)
    assert [row["input_cost"] > row["uncached_input_cost"] for row in rows] == [True, False, True]


def test_a_large_log_estimates_one_off_text_and_says_so(run, monkeypatch):
    lines = [call(), changed(messages=[user(text("A question that is asked only once."))])]
    _, [_, exact], _ = run(lines)
    monkeypatch.setattr(predict, "LARGE_LOG", 0)
    monkeypatch.setattr(predict, "_COUNTED_WHOLE", 1)
    monkeypatch.setattr(LogCounter.__init__, "__defaults__", (len(HANDBOOK),))
    _, [_, guessed], _ = run(lines)
    assert (exact["estimated"], guessed["estimated"]) == (False, True)
    assert guessed["cache_read"] == exact["cache_read"]
    assert guessed["input_tokens"] == pytest.approx(exact["input_tokens"], abs=10)
