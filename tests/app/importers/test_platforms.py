"""Requests as clouds, gateways and spreadsheets keep them."""

import csv
import io
import json

import pytest

from cachewright.app.analysis.exporting import export
from cachewright.app.analysis.importing import import_source
from cachewright.app.core.errors import UserError
from cachewright.app.core.request import Api
from cachewright.app.core.usage import Basis, Usage
from cachewright.app.exporters.formats import Format
from cachewright.app.layout.file import dump_layout
from cachewright.app.wire.usage import read_usage
from tests.app.importers.samples import MARKER, MODEL, START, bodies, body, iso, log, read

ON_BEDROCK = f"us.anthropic.{MODEL}"
POINT = {"cachePoint": {"type": "default"}}
HELLO = {"role": "user", "content": "Hi"}
RULES = {"role": "system", "content": "Be brief."}
SCHEMA = {"type": "object", "properties": {"api_key": {"type": "string"}}}
CONVERSE = {
    "modelId": ON_BEDROCK,
    "inferenceConfig": {"maxTokens": 9},
    "toolConfig": {"tools": [{"toolSpec": {"name": "f", "inputSchema": {"json": SCHEMA}}}, POINT]},
    "system": [{"text": "Be brief."}],
    "messages": [
        {"role": "user", "content": [POINT, {"text": "Hi"}]},
        {
            "role": "assistant",
            "content": [{"toolUse": {"toolUseId": "c", "name": "f", "input": {}}}],
        },
        {
            "role": "user",
            "content": [{"toolResult": {"toolUseId": "c", "content": [{"json": [1]}]}}],
        },
    ],
}


def layout_of(source):
    return import_source(source, "input").candidates[0].layout


def exported(source, form):
    layout = layout_of(source)
    return export(layout, layout.targets[0], form).text


@pytest.mark.parametrize(
    "source",
    [
        json.dumps(CONVERSE),
        f"client.converse(**{CONVERSE!r})",
        json.dumps(
            {"modelId": ON_BEDROCK, "operation": "Converse", "input": {"inputBodyJson": CONVERSE}}
        ),
    ],
    ids=["body", "code", "invocation log"],
)
def test_converse_becomes_messages_with_markers(source):
    [request], problems = read(source)
    sent = request.body
    assert (request.api, request.model, problems) == (Api.MESSAGES, ON_BEDROCK, [])
    assert sent["tools"] == [{"name": "f", "input_schema": SCHEMA, **MARKER}]
    assert (sent["max_tokens"], sent["system"]) == (
        9,
        [{"type": "text", "text": "Be brief.", **MARKER}],
    )
    assert [m["content"][0]["type"] for m in sent["messages"]] == [
        "text",
        "tool_use",
        "tool_result",
    ]


def test_a_malformed_converse_body_is_a_bad_line():
    _, [problem] = read(log([CONVERSE | {"system": [3]}, body()]))
    assert "Converse" in problem.message


def test_a_cloud_body_exports_to_its_cloud():
    sent = {"anthropic_version": "vertex-2023-10-16", "max_tokens": 9, "messages": [HELLO]}
    path = f"publishers/anthropic/models/{MODEL}:rawPredict"
    command = f"curl https://vertex.example/v1/projects/p/{path} -d '{json.dumps(sent)}'".encode()
    assert f"locations/$region/{path}" in exported(command, Format.CURL)
    line = {"recordId": "1", "modelInput": sent | {"anthropic_version": "bedrock-2023-05-31"}}
    assert read(log([line]))[0][0].batch
    assert "AnthropicBedrock" in exported(log([line]), Format.PYTHON)


@pytest.mark.parametrize(
    ("turns", "api", "fields"),
    [
        ([{"role": "user", "parts": [{"text": "Hi"}]}], Api.GENERATE_CONTENT, {"contents"}),
        ([HELLO, {"type": "function_call", "name": "f"}], Api.RESPONSES, {"input"}),
        (
            [RULES, {"role": "user", "content": [{"type": "tool_result"}]}],
            Api.MESSAGES,
            {"system", "messages"},
        ),
        (
            [RULES, {"role": "tool", "content": {"type": "function", "function": {"name": "f"}}}],
            Api.CHAT,
            {"tools", "messages"},
        ),
    ],
)
def test_langfuse_turns_are_read_in_their_own_api(turns, api, fields):
    [request], _ = read(log([{"type": "GENERATION", "model": "some-model", "input": turns}]))
    assert (request.api, request.body.keys() - {"model"}) == (api, fields)


def test_litellm_follows_the_call_type_and_skips_what_ran_no_prompt():
    record = {"startTime": START, "model": MODEL, "messages": [RULES, HELLO]}
    kinds = ("anthropic_messages", "aresponses", "aembedding")
    failed = record | {"call_type": "acompletion", "status": "failure"}
    requests, problems = read(log([*(record | {"call_type": kind} for kind in kinds), failed]))
    assert ([r.api for r in requests], problems) == ([Api.MESSAGES, Api.RESPONSES], [])
    assert requests[0].body == {"model": MODEL, "messages": [HELLO], "system": "Be brief."}


@pytest.mark.parametrize(
    "beside",
    [
        {"ts": START},
        {"@timestamp": iso(0)},
        {"time": "Mon, 02 Nov 2026 09:00:00 GMT"},
        {"response": {"created": int(START)}},
    ],
)
def test_other_places_for_the_time(beside):
    assert read(log([{"request": body(), **beside}]))[0][0].at == START


@pytest.mark.parametrize("delimiter", ",;\t")
def test_a_log_saved_from_a_spreadsheet(delimiter):
    long, table = body("word " * 40_000), io.StringIO()
    rows = [(iso(0), json.dumps(long)), (), (iso(1), "{cut"), (iso(2), json.dumps(body()))]
    csv.writer(table, delimiter=delimiter).writerows([("timestamp", "request"), *rows])
    requests, problems = read(table.getvalue().encode("utf-8-sig"))
    assert [(r.line, r.at, r.body) for r in requests] == [(2, START, long), (5, START + 2, body())]
    assert [problem.line for problem in problems] == [4]


def test_a_gemini_cache_is_joined_to_the_calls_that_name_it():
    made = {"model": "models/gemini-3.8-flash", "systemInstruction": {"parts": [{"text": "Hm"}]}}
    use = '{"contents": [{"parts": [{"text": "Hi"}]}], "cachedContent": "\'$NAME\'"}'
    calls = f"curl https://g.example/v1beta/cachedContents -d '{json.dumps(made)}'\n"
    requests, _ = read(calls + f"curl https://g.example/generate -d '{use}'\n" * 2)
    expected = ("gemini-3.8-flash", made | {"ttl": "3600s"})
    assert [(r.model, r.cache_object) for r in requests] == [expected] * 2
    assert len(read(calls * 2)[0]) == 2


@pytest.mark.parametrize(
    "code",
    [
        'm = genai.GenerativeModel("gemini-x", system_instruction="Hm")\nm.generate_content("Hi")',
        'c = client.chats.create(model=os.getenv("MODEL", "gemini-x"), config=config)\n'
        'c.send_message("Hi")',
        'def ask(model="gemini-x"):\n c.generate_content(model=model, contents="", config=config)',
    ],
)
def test_code_that_names_its_model_elsewhere(code):
    [request], _ = read('config = {"system_instruction": "Hm"}\n' + code)
    assert request.model == "gemini-x"
    assert request.body["systemInstruction"]["parts"] == [{"text": "Hm"}]


def test_typescript_around_a_literal_request_is_no_bad_line():
    code = 'const c = new OpenAI();\nc.responses.create({\n model: "m", input: "Hi",\n});'
    assert bodies(code) == [{"model": "m", "input": "Hi"}]


@pytest.mark.parametrize("copies", [1, 3])
def test_no_key_outside_the_prompt_reaches_a_layout(copies):
    shaped, plain = "sk-ant-api03-" + "A1b2" * 8, "0123456789abcdef"
    server = {
        "url": f"https://me:{plain}@mcp.example/?api_key={plain}",
        "authorization_token": plain,
    }
    sent = body(
        tools=[{"name": "f", "input_schema": SCHEMA}],
        mcp_servers=[server],
        key=shaped,
        default_headers={"x-token": plain},
        litellm_params={"api_key": plain, "aws_secret_access_key": plain},
        metadata={"note": shaped, "team": "ferries"},
        **{"x-api-key": plain, "Authorization": f"Bearer {plain}"},
    )
    source = log([sent] * copies)
    saved = dump_layout(layout_of(source))
    assert shaped not in saved
    assert plain not in saved
    kept = json.loads(exported(source, Format.JSON))
    assert (kept["tools"], kept["metadata"]["team"]) == (sent["tools"], "ferries")


@pytest.mark.parametrize(
    "sent", [body(), {"contents": [{"role": "user", "parts": [{"text": "Hi"}]}]}]
)
def test_exported_python_reads_back_as_its_request(sent):
    assert bodies(exported(log([sent]), Format.PYTHON)) == [sent]


@pytest.mark.parametrize(
    ("counts", "split"),
    [
        ({"input_cache_creation_5m": 30, "input_cache_creation_1h": 20}, (30, 20)),
        ({"input_cache_creation_1h": 20, "cache_creation_input_tokens": 30}, (30, 20)),
        ({"input_cache_creation": 0, "input_ephemeral_5m_input_tokens": 50}, (50, 0)),
        ({"input_cache_creation": 50, "input_ephemeral_1h_input_tokens": 50}, (0, 50)),
    ],
)
def test_langfuse_counts_each_token_once(counts, split):
    counts = counts | {"input": 100, "input_cached_tokens": 800, "cache_read_input_tokens": 800}
    record = {"type": "GENERATION", "model": MODEL, "input": [HELLO], "usageDetails": counts}
    [request], _ = read(log([record]))
    assert read_usage(request.api, request.usage) == Usage(Basis.REPORTED, 950, 800, *split, None)


def test_a_gemini_batch_with_its_requests_inline():
    listed = [{"request": {"contents": [{"parts": [{"text": text}]}]}} for text in "AB"]
    requests, _ = read(json.dumps({"batch": {"input_config": {"requests": {"requests": listed}}}}))
    assert [(r.body, r.batch) for r in requests] == [(each["request"], True) for each in listed]


def test_an_sdks_debug_log_gives_its_requests_and_their_times():
    text = "".join(
        f"[2027-01-05 10:00:0{second},500 - anthropic._base_client - DEBUG] {message}\n"
        for second in (1, 9)
        for message in (
            "Request options: {'url': '/v1/messages', 'timeout': Timeout(connect=5.0), "
            f"'span_attributes': <function f at 0x7f>, 'json_data': {body()!r}}}",
            "Sending HTTP Request: POST",
            "HTTP Response: POST \"200 OK\" Headers({'server': 'x'})",
        )
    )
    (first, second), problems = read(text)
    assert (first.body, second.at - first.at, problems) == (body(), 8, [])


def test_an_http_message_and_line_breaks_typed_into_strings():
    text = 'POST /v1/responses HTTP/1.1\nHost: h\n\n{"model": "gpt-5.5", "input": "One\ntwo"}'
    [request], problems = read(text)
    assert (request.body["input"], problems) == ("One\ntwo", [])


def test_a_cache_object_given_once_holds_for_each_line_that_names_it():
    made = {"contents": [{"parts": [{"text": "Book"}]}], "ttl": "60s"}
    uses = [{"request": {"contents": "Hi", "cachedContent": name}} for name in "aab"]
    uses[0]["cache_object"] = made
    requests, _ = read("\n".join(map(json.dumps, uses)))
    assert [request.cache_object for request in requests] == [made, made, None]


def table(heading="timestamp,request", before="", time="2027-01-05 10:00:00", end="\n"):
    cell = json.dumps(body()).replace('"', '""')
    return f'{before}{heading}\n{time}," {cell} "\n'.replace("\n", end)


@pytest.mark.parametrize(
    ("text", "line"),
    [
        (table(end="\r"), 2),
        (table("Timestamp,Request Body"), 2),
        (table("TIMESTAMP,REQUEST"), 2),
        (table(time="5 Jan 2027 10:00:00"), 2),
        (table(time="2027/01/05 10:00:00 AM"), 2),
        (table(before="sep=,\n"), 3),
        (table(before="Calls in January,\n\n", end="\r\n"), 4),
    ],
    ids=range(7),
)
def test_a_csv_log_as_spreadsheets_save_it(text, line):
    [request], _ = read(text)
    assert (request.body, request.at, request.line) == (body(), 1_799_143_200, line)


def test_a_csv_log_with_unclear_dates_is_refused_and_not_taken_for_arrival_times():
    with pytest.raises(UserError, match=r"line 2: .* may be day or month first"):
        import_source(table(time="05/01/2027 10:00").encode(), "log.csv")


def test_a_shortened_body_is_refused_for_that():
    with pytest.raises(UserError, match="in place of some of its content"):
        read('{"model": "gpt-5.5", "messages": [{"role": "user", "content": "Hi..."}, ...]}')


def test_gemini_arguments_logged_as_json_become_its_body():
    config = {"system_instruction": "Be brief.", "max_output_tokens": 5, "tools": None}
    [request], _ = read(log([{"model": "gemini-3.8-flash", "contents": "Hi", "config": config}]))
    assert request.model == "gemini-3.8-flash"
    assert request.body == {
        "contents": [{"parts": [{"text": "Hi"}], "role": "user"}],
        "systemInstruction": {"parts": [{"text": "Be brief."}], "role": "user"},
        "generationConfig": {"maxOutputTokens": 5},
    }


def test_langfuses_word_for_no_limit_is_not_sent():
    record = {"type": "GENERATION", "model": "gpt-5.5", "input": [HELLO]}
    [request], _ = read(log([record | {"modelParameters": {"max_tokens": "Infinity"}}]))
    assert request.body == {"model": "gpt-5.5", "messages": [HELLO]}


@pytest.mark.parametrize(
    "text",
    [
        'event: message\ndata: {"result": {"tools": [{"name": "f", "inputSchema": {}}]}}\n\n',
        '{"tools": [{"name": "f", "description": null, "input_schema": {}, "icons": null}]}',
    ],
    ids=["event stream", "python sdk"],
)
def test_mcp_tools_as_they_are_met(text):
    [block] = import_source(text.encode(), "tools").content.blocks
    assert json.loads(block.text) == [{"name": "f", "input_schema": {}}]
