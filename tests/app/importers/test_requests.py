import gzip
import json
import pprint
import tracemalloc
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cachewright.app.core.errors import UserError
from cachewright.app.core.progress import listening
from cachewright.app.core.request import Api
from cachewright.app.core.times import parse_time
from cachewright.app.importers import requests as reader
from cachewright.app.importers import sources
from cachewright.app.wire.usage import read_usage
from tests.app.importers.samples import START, bodies, body, iso, log, read, timed

A = body('It’s “fine”, {really}, ]\u00a0😀 it\'s \\ "so"', "One?", stream=False, metadata=None)
B = body("Second", "Two?")
PRETTY = json.dumps(A, indent=2, ensure_ascii=False), json.dumps(B, indent=2)
CHAT = [{"role": "system", "content": "Be brief."}, {"role": "user", "content": "Hi"}]


@pytest.mark.parametrize(
    "text",
    [
        "\n".join(PRETTY),
        "".join(PRETTY),
        ",\n".join(PRETTY),
        json.dumps(A) + "\n" + PRETTY[1],
        json.dumps([A, B]),
        json.dumps([A, B], indent=0),
        f"{A!r}\n{B!r}",
        pprint.pformat([A, B], sort_dicts=False, width=200),
        "First:\n```json\n{}\n```\nand then\n```\n{}\n```\n".format(*PRETTY),
        "\n".join(PRETTY).replace("\n  ]", ",\n  ]").replace("\n}", ", // done\n}"),
        f"DEBUG options: { ({'json_data': A})!r}\nDEBUG options: { ({'json_data': B})!r}",
        json.dumps(
            {"requests": [{"custom_id": "a", "params": A}, {"custom_id": "b", "params": B}]}
        ),
    ],
    ids=range(12),
)
def test_requests_as_people_paste_them(text):
    assert json.dumps(bodies(text)) == json.dumps([A, B])


@pytest.mark.parametrize("text", [log([A, B]).decode(), "\n".join(PRETTY)], ids=["log", "pretty"])
@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: ("\ufeff" + text).encode("utf-16-be"),
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.replace("\n", "\r").encode(),
        lambda text: ("\n \n" + text.replace("\n", "\n\n")).encode(),
        lambda text: gzip.compress(text.encode("utf-16")),
    ],
)
def test_files_as_people_save_them(text, save):
    assert bodies(save(text)) == [A, B]


@pytest.mark.parametrize("good", [1, 20])
def test_bad_lines_are_numbered_and_the_rest_used(good):
    line = json.dumps(B)
    lines = ["oops", line[:40], *[line] * good, '{"level": "info"}', "", line, line[:-9]]
    requests, problems = read("\n".join(lines))
    assert [request.line for request in requests] == [*range(3, 3 + good), good + 5]
    assert [problem.line for problem in problems] == [1, 2, good + 3, good + 6]


def test_a_gzip_that_is_cut_short_gives_what_it_has():
    packed = gzip.compress(log(body(f"System {n**7}") for n in range(400)))
    assert 100 < len(read(packed[: len(packed) // 2])[0]) < 400


@pytest.mark.parametrize("holder", ["request", "request_body", "body", "params", "kwargs"])
@pytest.mark.parametrize("time", ["at", "timestamp", "startTime", "start_time", "created_at"])
def test_log_fields(holder, time):
    usage = {"input_tokens": 5}
    record = {time: iso(0), holder: B | {"api_key": "secret"}, "response": {"usage": usage}}
    [request], _ = read(log([record]))
    assert (request.body, request.at, request.usage) == (B, START, usage)


@pytest.mark.parametrize(
    "value",
    [
        iso(0),
        "2026-11-02 09:00:00.000000",
        "2026-11-02T10:00+01:00",
        START,
        START * 1e3,
        str(int(START)),
    ],
)
def test_times(value):
    assert parse_time(value) == START


def test_a_time_that_cannot_be_read_is_not_taken_as_none():
    requests, [problem] = read(log([{"at": "01/02/2026", "request": B}, B]))
    assert (len(requests), problem.line) == (1, 1)
    assert "ISO 8601" in problem.message


def test_batch_files():
    gemini = {"contents": [{"parts": [{"text": "Hi"}]}]}
    requests, _ = read(
        log(
            [
                {
                    "custom_id": "1",
                    "url": "/v1/responses",
                    "body": {"model": "gpt-5.5", "input": "Hi"},
                },
                {"custom_id": "2", "params": B},
                {"key": "3", "request": gemini},
                {"request": B},
            ]
        )
    )
    assert [r.api for r in requests] == [
        Api.RESPONSES,
        Api.MESSAGES,
        Api.GENERATE_CONTENT,
        Api.MESSAGES,
    ]
    assert [r.batch for r in requests] == [True, True, True, False]


def test_litellm():
    usage = {"prompt_tokens": 900, "prompt_tokens_details": {"cached_tokens": 800}}
    record = {
        "startTime": START,
        "completionStartTime": START + 0.5,
        "model": "claude-sonnet-5-5",
        "messages": CHAT[1:],
        "response": {"usage": usage},
        "prompt_tokens": 900,
        "cache_hit": None,
        "end_user": "ada",
        "model_parameters": {"max_tokens": 9, "extra_headers": {"x-api-key": "secret"}},
    }
    [request], problems = read(log([record, record | {"cache_hit": True}]))
    assert (request.api, request.user, request.first_token_at) == (Api.CHAT, "ada", START + 0.5)
    assert request.body == {"model": "claude-sonnet-5-5", "messages": CHAT[1:], "max_tokens": 9}
    assert (request.usage, problems) == (usage, [])


@pytest.mark.parametrize(
    "reads", ["input_cached_tokens", "input_cache_read", "cache_read_input_tokens"]
)
def test_langfuse(reads):
    counts = {"input": 100, reads: 800, "output": 7, "total": 907}
    exported = {
        "type": "GENERATION",
        "start_time": "2026-11-02 09:00:00.000000",
        "provided_model_name": "gpt-5.5",
        "input": json.dumps(CHAT),
        "tool_definitions": {"find": json.dumps({"parameters": '{"type": "object"}'})},
        "usage_details": counts,
    }
    fetched = {
        "type": "GENERATION",
        "startTime": iso(0),
        "model": "gpt-5.5",
        "input": CHAT,
        "usageDetails": counts,
    }
    requests, problems = read(log([exported, {"type": "SPAN", "input": "x"}, {"data": [fetched]}]))
    assert not problems
    assert requests[0].body["tools"][0]["function"] == {
        "name": "find",
        "parameters": {"type": "object"},
    }
    assert len(requests) == 2
    for request in requests:
        usage = read_usage(request.api, request.usage)
        assert (request.at, request.body["messages"]) == (START, CHAT)
        assert (usage.input_tokens, usage.read, usage.output) == (900, 800, 7)


@pytest.mark.parametrize("depth", [300, 100_000])
@pytest.mark.parametrize("space", ["", "\n"])
def test_nesting_past_the_limit_is_refused(depth, space):
    with pytest.raises(UserError, match="limit of 254 levels"):
        read("{" + space + '"messages": ' + "[" * depth + "]" * depth + "}")


def test_sizes_past_the_limits_are_refused(monkeypatch):
    with pytest.raises(UserError, match="600 times its size"):
        read(gzip.compress(b"\n" * 30_000_000))
    monkeypatch.setattr(reader, "WHOLE_LIMIT", 100)
    with pytest.raises(UserError, match="Line 1 of input is larger than the limit"):
        read(log([A, B]))
    monkeypatch.setattr(sources, "LOG_LIMIT", 100)
    with pytest.raises(UserError, match=r"^input is larger than the limit"):
        read(log([A, B]))


def test_a_log_streams_with_progress(tmp_path):
    (path := tmp_path / "log.jsonl").write_bytes(log(timed([body()] * 3_000)))
    seen = []
    tracemalloc.start()
    with listening(lambda fraction, _: seen.append(fraction)):
        assert sum(1 for _ in reader.read_requests(path, "log", [])) == 3_000
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < path.stat().st_size / 5
    assert len(seen) > 10 and seen == sorted(seen) and seen[-1] == 1


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(UserError, match="Cannot read gone"):
        list(reader.read_requests(tmp_path / "gone", "gone", []))


@given(
    st.text(),
    st.sampled_from([json.dumps, repr, lambda v: json.dumps(v, indent=1, ensure_ascii=False)]),
)
def test_any_text_survives(text, write):
    assert bodies(write(body(text))) == [body(text)]


@given(st.binary(max_size=60), st.sampled_from([b"", b"\x1f\x8b\x08", b"\xff\xfe", b"{", b"```\n"]))
def test_any_bytes_are_read_or_refused(data, start):
    with suppress(UserError):
        assert read(start + data)[0]
