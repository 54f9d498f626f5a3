"""Through the real SDKs, against a loopback server."""

import base64
import hmac
import json
import re
import struct
import zlib
from dataclasses import replace
from hashlib import sha256
from urllib.parse import quote

import pytest

from cachewright.app.analysis.experiment_setup import our_counts, try_connection, verify_count
from cachewright.app.calls.addresses import address_of
from cachewright.app.calls.keys import Grants
from cachewright.app.calls.runs import Status
from cachewright.app.catalog.endpoints import PRESETS
from cachewright.app.core.errors import UserError
from cachewright.app.core.request import Api, Request
from cachewright.app.core.target import Target
from cachewright.app.wire.adopt import layout_from_request
from tests.app.calls.sample import carry, layout_for, plan_for, run_of, target_at
from tests.replies import STREAM, Answer, Raw, as_json, as_stream, refusal

FLAGS = {
    Api.MESSAGES: {"stream": True},
    Api.RESPONSES: {"stream": True, "store": False},
    Api.CHAT: {"stream": True, "stream_options": {"include_usage": True}, "store": False},
    Api.GENERATE_CONTENT: {"store": False},
    Api.INTERACTIONS: {"stream": True, "store": False},
}


def one_call(server, api, **settings):
    return run_of(layout_for(target_at(server, api), rules=5), calls=1, **settings).calls[0]


@pytest.mark.parametrize("api", Api)
def test_the_rendered_body_is_sent_exactly_and_the_usage_comes_back(server, api):
    server.default = Answer(1500, read=1024, output=4, text="Grüß dich 👋")
    plan = plan_for(layout_for(target_at(server, api), rules=5), calls=1)
    (call,) = carry(plan).calls
    (request,) = server.received
    assert json.dumps(request.body) == json.dumps(plan.requests[0].body | FLAGS[api])
    assert (call.reported.input_tokens, call.reported.read, call.reported.output) == (1500, 1024, 4)
    assert call.reply == "Grüß dich 👋"
    assert call.first_token_seconds > 0
    assert 0 < call.cost < call.uncached_cost


@pytest.mark.parametrize("api", Api)
def test_plain_json_in_place_of_a_stream_gives_usage_but_no_first_token(server, api):
    server.default = Answer(1500, read=1024, streamed=False)
    call = one_call(server, api)
    assert (call.reported.read, call.reply, call.first_token_seconds) == (1024, "Hello there", None)


def test_unknown_fields_and_key_order_reach_the_server(server):
    body = {
        "zeta": {"b": 1, "a": 2},
        "contents": [{"parts": [{"text": "Hi", "novel": True}], "role": "user"}],
    }
    layout = layout_from_request(Request(Api.GENERATE_CONTENT, "gemini-3.8-flash", body))
    layout = replace(layout, targets=(target_at(server, Api.GENERATE_CONTENT),))
    run_of(layout, calls=1, start_cold=False)
    sent = server.received[0].body
    assert json.dumps({name: sent[name] for name in sent if name in body}) == json.dumps(body)


@pytest.mark.parametrize("api", Api)
def test_a_server_without_cache_fields_is_not_taken_to_report_zero(server, api):
    server.default = Answer(read=None)
    call = one_call(server, api)
    assert (call.reported.read, call.reported.written) == (None, None)
    assert "no count of cache reads" in call.explanation


def test_googles_own_reply_leaves_a_zero_out_even_through_a_proxy(server):
    call = one_call(server, Api.GENERATE_CONTENT)
    assert "cachedContentTokenCount" not in call.raw_usage
    assert call.reported.read == 0


@pytest.mark.parametrize(
    ("api", "path"),
    [
        (Api.MESSAGES, "/v1/messages"),
        (Api.RESPONSES, "/v1/responses"),
        (Api.CHAT, "/v1/chat/completions"),
        (Api.INTERACTIONS, "/v1beta/interactions"),
        (Api.GENERATE_CONTENT, "/v1beta/models/gemini-3.8-flash:streamGenerateContent?alt=sse"),
    ],
)
def test_a_base_url_is_taken_however_much_of_the_address_it_has(server, api, path):
    for ending in ("", "/", "/v1", "/v1/", path):
        url = server.url + ending
        layout = layout_for(replace(target_at(server, api), base_url=url), rules=1)
        run_of(layout, Grants({server.url: "a-made-up-token"}), calls=1)
    assert [request.path for request in server.received] == [path] * 5
    assert all("a-made-up-token" in str(request.headers) for request in server.received)


def test_every_recorded_reply_gives_its_usage_or_a_clear_error(server, shared):
    folder = shared / "recorded/wire"
    rows = [json.loads(line) for line in (folder / "index.jsonl").read_text().splitlines()]
    assert len(rows) > 20
    for row in rows:
        data, expected = (folder / row["file"]).read_bytes(), row["expected"]
        kind = STREAM if row["file"].endswith(".sse") else "application/json"
        api = Api.GENERATE_CONTENT if row["api"] == "cached_contents" else Api(row["api"])
        reply = Raw(data, kind, row["status"])
        if "count_tokens" in row["file"]:
            server.others.append(reply)
            (count,) = our_counts(layout_for(target_at(server, api), rules=1))
            assert verify_count(count, Grants()).theirs == expected["total_input"]
        server.script.append(reply)
        call = one_call(server, api)
        if expected is None:
            assert " ".join(json.loads(data)["error"]["message"].split())[:15] in call.error
            assert f"HTTP {row['status']}" in call.error
        elif "count_tokens" in row["file"] or row["api"] == "cached_contents":
            assert "not with a reply" in call.error
        else:
            usage, names = call.reported, ("total_input", "cache_read", "cache_write")
            found = usage.input_tokens, usage.read, usage.written
            assert found == tuple(expected[name] for name in names), row["file"]
            assert (usage.write_long or 0) == (expected.get("cache_write_1h") or 0)


def aws_event(event):
    """One frame of the binary event stream that Bedrock answers in."""
    names = {":event-type": "chunk", ":message-type": "event", ":content-type": "application/json"}
    headers = b"".join(
        bytes([len(name)]) + name.encode() + struct.pack(">BH", 7, len(value)) + value.encode()
        for name, value in names.items()
    )
    payload = json.dumps({"bytes": base64.b64encode(json.dumps(event).encode()).decode()}).encode()
    lengths = struct.pack(">II", 16 + len(headers) + len(payload), len(headers))
    frame = lengths + struct.pack(">I", zlib.crc32(lengths)) + headers + payload
    return frame + struct.pack(">I", zlib.crc32(frame))


def on_cloud(server, model, endpoint):
    target = Target(model, endpoint=endpoint, base_url=server.url)
    return layout_for(target, rules=5), Grants({server.url: "a-made-up-token"})


def test_claude_on_bedrock(server, monkeypatch):
    monkeypatch.setenv("AWS_REGION", "eu-west-1")
    frames = b"".join(map(aws_event, Answer(read=900).events("messages")))
    server.default = Raw(frames, "application/vnd.amazon.eventstream")
    layout, grants = on_cloud(server, "eu.anthropic.claude-sonnet-5-5", "Bedrock")
    (call,) = run_of(layout, grants, calls=1, diagnose=True).calls
    (request,) = server.received
    assert (call.error, call.reported and call.reported.read) == ("", 900)
    assert request.path == "/model/eu.anthropic.claude-sonnet-5-5/invoke-with-response-stream"
    assert request.headers["authorization"] == "Bearer a-made-up-token"
    assert not {"model", "stream", "diagnostics"} & request.body.keys()
    assert verify_count(our_counts(layout)[0], grants).theirs == server.counted


def aws_signature(request, secret):
    """Signature Version 4, worked out afresh from what the server received."""
    fields = dict(re.findall(r"(\w+)=([^,]+)", request.headers["authorization"]))
    scope, signed = fields["Credential"].partition("/")[2], fields["SignedHeaders"]
    headers = "".join(f"{name}:{request.headers[name]}\n" for name in signed.split(";"))
    parts = request.method, quote(request.path), "", headers, signed
    canonical = "\n".join((*parts, sha256(request.data).hexdigest())).encode()
    text = "AWS4-HMAC-SHA256", request.headers["x-amz-date"], scope, sha256(canonical).hexdigest()
    key = f"AWS4{secret}".encode()
    for part in (*scope.split("/"), "\n".join(text)):
        key = hmac.digest(key, part.encode(), "sha256")
    return f"/{scope}, SignedHeaders={signed}, Signature={key.hex()}"


def test_bedrock_signs_with_an_aws_profile_and_its_token_is_never_repeated(
    server, monkeypatch, tmp_path
):
    secret, token = "made0up0secret", "made0up0session0token"
    (profile := tmp_path / "credentials").write_text(
        "[default]\naws_access_key_id = MADEUP\n"
        f"aws_secret_access_key = {secret}\naws_session_token = {token}\n"
    )
    monkeypatch.setenv("AWS_SHARED_CREDENTIALS_FILE", str(profile))
    monkeypatch.setenv("AWS_CONFIG_FILE", str(tmp_path / "absent"))
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    monkeypatch.setenv("AWS_REGION", "eu-north-1")
    # As for Bedrock's own host: a server on this computer is not given the cloud's sign-in.
    monkeypatch.setattr("cachewright.app.calls.connection.key_for", lambda *_: None)
    frames = b"".join(map(aws_event, Answer(read=900).events("messages")))
    server.script += [
        Raw(frames, "application/vnd.amazon.eventstream"),
        as_json({"message": f"The string should be x-amz-security-token:{token}"}, status=403),
    ]
    layout, _ = on_cloud(server, "eu.anthropic.claude-haiku-4-5-20251001-v1:0", "Bedrock")
    answered, refused = run_of(layout, calls=2).calls
    request = server.received[0]
    assert request.headers["authorization"].endswith(aws_signature(request, secret))
    assert "/eu-north-1/bedrock/" in request.headers["authorization"]
    assert answered.reported.read == 900
    assert "x-amz-security-token:" in refused.error
    assert token not in refused.error


@pytest.mark.parametrize(
    ("model", "path"),
    [
        ("claude-sonnet-5-5", "/v1/{}/anthropic/models/claude-sonnet-5-5:streamRawPredict"),
        ("gemini-3.8-flash", "/v1beta1/{}/google/models/gemini-3.8-flash:streamGenerateContent"),
    ],
)
def test_vertex(server, monkeypatch, model, path):
    monkeypatch.setenv("GOOGLE_CLOUD_PROJECT", "shop")
    server.default = Answer(read=900)
    layout, grants = on_cloud(server, model, "Vertex")
    (call,) = run_of(layout, grants, calls=1).calls
    assert (call.error, call.reported and call.reported.read) == ("", 900)
    (request,) = server.received
    assert request.path.startswith(path.format("projects/shop/locations/global/publishers"))
    assert request.headers["authorization"] == "Bearer a-made-up-token"
    assert "store" not in request.body
    assert verify_count(our_counts(layout)[0], grants).theirs == server.counted


def test_azure_uses_its_versionless_api(server):
    layout, grants = on_cloud(server, "gpt-6.1-sol", "Azure OpenAI")
    assert run_of(layout, grants, calls=1).calls[0].status is Status.DONE
    assert server.received[0].path == "/openai/v1/responses"


@pytest.mark.parametrize("preset", PRESETS, ids=lambda preset: preset.name)
def test_each_preset_can_test_its_connection_for_nothing(server, preset):
    endpoint = replace(preset, base_url=server.url, region="us-east-1", project="shop")
    grants = Grants({server.url: "a-made-up-token"})
    address = address_of(endpoint, endpoint.apis[0])
    assert try_connection(address, "claude-sonnet-5-5", grants).startswith("Connected")
    server.others.append(refusal(401))
    with pytest.raises(UserError, match="did not accept the key"):
        try_connection(address, "claude-sonnet-5-5", grants)
    assert len(server.received) == 2
    assert not server.calls


def test_a_verified_count_replaces_ours(server):
    layout = layout_for(Target("tiny", Api.MESSAGES, base_url=server.url), rules=5)
    verify_count(our_counts(layout)[0], Grants())
    (count,) = our_counts(layout)
    assert (count.ours, count.estimated) == (server.counted, False)
    assert server.received[0].body.keys() == {"model", "system", "messages"}


def test_a_test_calls_count_replaces_ours_less_its_salt(server):
    layout = layout_for(Target("tiny", Api.CHAT, base_url=server.url), rules=5)
    run_of(layout, calls=1)
    (count,) = our_counts(layout)
    assert 1180 < count.ours < 1200
    assert not count.estimated


def test_a_stand_in_servers_count_is_not_taken_for_the_models(server):
    layout = layout_for(target_at(server, Api.RESPONSES), rules=5)
    run_of(layout, calls=1)
    assert our_counts(layout)[0].ours < 200


def test_a_count_that_cannot_be_had_says_why(server):
    server.others.append(as_json({}))
    targets = target_at(server, Api.RESPONSES), target_at(server, Api.CHAT, name="chat")
    problems = [
        verify_count(c, Grants()).problem for c in our_counts(layout_for(*targets, rules=1))
    ]
    assert "without a token count" in problems[0]
    assert "no count endpoint" in problems[1]


@pytest.mark.parametrize(
    ("api", "event"),
    [
        (Api.CHAT, {"choices": [{"delta": {}, "finish_reason": "length"}], "usage": {"a": 1}}),
        (Api.GENERATE_CONTENT, {"candidates": [{"finishReason": "MAX_TOKENS"}]}),
    ],
)
def test_a_reply_spent_on_hidden_reasoning_still_has_a_first_token(server, api, event):
    server.default = as_stream([event])
    (call,) = run_of(layout_for(target_at(server, api), rules=5), calls=1).calls
    assert (call.error, call.reply) == ("", "")
    assert call.first_token_seconds > 0
