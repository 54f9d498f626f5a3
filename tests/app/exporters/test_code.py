import json
import os
import runpy
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path

import pytest

from cachewright.app.analysis.exporting import export
from cachewright.app.core.request import Api, Request
from cachewright.app.core.target import Target
from cachewright.app.exporters.formats import Format
from cachewright.app.importers.requests import read_requests
from cachewright.app.layout.document import Block, Kind, Settings, Turn
from cachewright.app.layout.examples import example_names, read_example
from cachewright.app.layout.variables import Variable
from cachewright.app.wire.adopt import layout_from_request
from tests.app.wire import layouts as make
from tests.app.wire.layouts import CLAUDE, GEMINI_CACHE, SHORT, TARGETS
from tests.replies import Answer, refusal
from tests.servers import Server

AWKWARD = (
    'He said "no" \'twice\' """ \\ \\\\ \\n \\N{x} {a} {{ }} `id` $(touch made) ${HOME} $1 %s\r\n'
    'JSON\nline end \n\ttab\u00a0\u2028\u202e\b\x1b\x7f\x01 日本語 🙂 """"\\'
)
NAMES = ("class", "user.name", "user-name", "json", "history", "名前", "PATH", "_1", "Größe")
CREATED = "cachedContents/c1"
NODE_MODULES = os.environ.get("CACHEWRIGHT_TEST_NODE_MODULES")


def run_python(code, folder, name="__main__"):
    """In this process, so that the SDKs are imported once."""
    (path := folder / "exported.py").write_bytes(code.encode())
    names = runpy.run_path(str(path), run_name=name)
    if client := names.get("client"):
        client.close()
    return names


def run_shell(code, folder, shell="sh"):
    (folder / "exported.sh").write_bytes(code.encode())
    done = subprocess.run([shell, "exported.sh"], cwd=folder, capture_output=True, check=True)
    print(done.stdout.decode())


def run_node(code, folder):
    if not (folder / "node_modules").exists():
        (folder / "node_modules").symlink_to(Path(NODE_MODULES).resolve())
    (folder / "exported.mts").write_bytes(code.encode())
    done = subprocess.run(["node", "exported.mts"], cwd=folder, stdout=subprocess.PIPE, check=True)
    print(done.stdout.decode())


needs_node = pytest.mark.skipif(
    not NODE_MODULES, reason="CACHEWRIGHT_TEST_NODE_MODULES names no folder with the npm SDKs"
)
needs_curl = pytest.mark.skipif(not shutil.which("curl"), reason="curl is not installed")
RUNNERS = [
    pytest.param(Format.PYTHON, run_python, id="python"),
    pytest.param(Format.CURL, run_shell, id="curl", marks=needs_curl),
    pytest.param(Format.TYPESCRIPT, run_node, id="typescript", marks=needs_node),
]
each_language = pytest.mark.parametrize(("form", "run"), RUNNERS)
each_target = pytest.mark.parametrize("target", TARGETS, ids=lambda target: target.id)


@pytest.fixture(autouse=True)
def server(monkeypatch):
    """No SDK can fall back on its own host."""
    with Server(default=Answer(tokens=4321)) as server:
        for name in ("ANTHROPIC", "OPENAI", "GOOGLE_GEMINI"):
            monkeypatch.setenv(f"{name}_BASE_URL", server.url)
        for name in ("ANTHROPIC_API_KEY", "OPENAI_API_KEY", "GEMINI_API_KEY"):
            monkeypatch.setenv(name, "first-party-key")
        yield server


def awkward_layout():
    turns = (Turn(AWKWARD, "Sure."), Turn("Again {{class}}", AWKWARD), Turn("Last " + AWKWARD))
    return make.of(
        make.tools([{"name": "weather", "inputSchema": {"properties": {AWKWARD: {"x": 1.5}}}}]),
        make.system(AWKWARD + ' "' + "".join(f"{{{{{n}}}}}\\ " for n in NAMES), breakpoint=SHORT),
        make.user("Look it up."),
        make.call('{"zip": "{{class}}", "day": {{day}}, "on": true, "off": null}'),
        make.result("{{json}}"),
        Block("talk", "talk", Kind.CONVERSATION, turns=turns),
        title=f"coding: rot13\nraise SystemExit */ {AWKWARD}",
        variables=(
            *(Variable(name, samples=(f"{AWKWARD}{name}\n",)) for name in NAMES),
            Variable("day", samples=("3",)),
        ),
        settings=Settings(max_output=50, effort="low", tool_choice="auto", cache_key="k-{{day}}"),
    )


def shown(layout, target):
    request = make.rendered(layout, target).request
    if request.cache_object:
        return [request.cache_object, {**request.body, "cachedContent": CREATED}]
    return [request.body]


def posted(server):
    return [call.body for call in server.received if call.method == "POST"]


def in_order(bodies):
    """SDKs order the top level as they like. Below it, order is part of the prompt."""
    return [{key: json.dumps(value) for key, value in body.items()} for body in bodies]


@each_language
@each_target
def test_code_sends_the_body_that_the_app_shows(server, tmp_path, capsys, form, run, target):
    layout = awkward_layout()
    run(export(layout, target, form).text, tmp_path)
    assert in_order(posted(server)) == in_order(shown(layout, target))
    assert "first-party-key" in str(server.received[0].headers)
    assert "4321" in capsys.readouterr().out
    assert not (tmp_path / "made").exists()


@each_language
@each_target
def test_files_and_a_very_long_prompt_arrive(server, tmp_path, form, run, target):
    layout = make.every_kind()
    long = make.system("A line of the handbook, with $5 and “quotes”.\n" * 60_000, "long")
    layout = replace(layout, blocks=(layout.blocks[0], long, *layout.blocks[1:]))
    run(export(layout, target, form).text, tmp_path)
    assert posted(server) == shown(layout, target)


@each_language
@pytest.mark.parametrize("name", example_names())
def test_examples_export(server, tmp_path, form, run, name):
    layout = read_example(name)
    run(export(layout, layout.targets[0], form).text, tmp_path)
    assert posted(server) == shown(layout, layout.targets[0])


@each_language
@pytest.mark.parametrize(
    ("api", "model", "rest"),
    [
        (Api.MESSAGES, "claude-haiku-4-5", {"max_tokens": 9, "temperature": 0.5}),
        (Api.CHAT, "gpt-5.5", {"our-own": {"a": None}}),
        (Api.RESPONSES, "gpt-5.5", {"input": "Hi", "store": False}),
        (Api.INTERACTIONS, "gemini-3.8-flash", {"input": "Hi"}),
        (Api.GENERATE_CONTENT, "gemini-3.8-flash", {"generation_config": {"top_k": 1}}),
    ],
)
def test_an_imported_request_is_sent_as_it_was(
    server, tmp_path, capsys, form, run, api, model, rest
):
    if api is Api.GENERATE_CONTENT:
        body = {"contents": [{"parts": [{"text": "Hi"}]}], **rest}
    else:
        said = {} if "input" in rest else {"messages": [{"content": "Hi", "role": "user"}]}
        body = {"model": model, "stream": True, **said, **rest}
    layout = layout_from_request(Request(api, model, body))
    run(export(layout, layout.targets[0], form).text, tmp_path)
    assert posted(server) == [body]
    assert "4321" in capsys.readouterr().out


@each_language
def test_a_gemini_cache_is_deleted_even_if_the_call_fails(server, tmp_path, form, run):
    from google.genai.errors import ClientError

    server.script.append(refusal(400))
    with pytest.raises((ClientError, subprocess.CalledProcessError)):
        run(export(make.every_kind(), GEMINI_CACHE, form).text, tmp_path)
    assert [(call.method, call.path) for call in server.received] == [
        ("POST", "/v1beta/cachedContents"),
        ("POST", "/v1beta/models/gemini-3.8-flash:generateContent"),
        ("DELETE", f"/v1beta/{CREATED}"),
    ]


@each_language
@each_target
def test_an_address_in_the_layout_gets_no_provider_key(
    server, tmp_path, monkeypatch, form, run, target
):
    monkeypatch.setenv("ANTHROPIC_AUTH_TOKEN", "first-party-key")
    target = replace(target, base_url=f"{server.url}/a'b$(id)/v1")
    exported = export(make.every_kind(), target, form)
    run(exported.text, tmp_path)
    assert "ENDPOINT_API_KEY" in exported.notes[-1]
    assert all(call.path.startswith("/a'b$(id)/v1") for call in server.received)
    assert not any("first-party-key" in str(call.headers) for call in server.received)
    monkeypatch.setenv("ENDPOINT_API_KEY", "its-own-key")
    run(exported.text, tmp_path)
    assert "its-own-key" in str(server.received[-1].headers)


@each_language
@pytest.mark.parametrize("api", [Api.CHAT, Api.INTERACTIONS])
def test_a_model_id_stays_text(server, tmp_path, form, run, api):
    target = Target("my\"model'$(touch made)`id`", api, base_url=server.url)
    layout = make.of(make.user("Hi"))
    run(export(layout, target, form).text, tmp_path)
    assert posted(server) == shown(layout, target)
    assert not (tmp_path / "made").exists()


@pytest.mark.parametrize(
    ("endpoint", "model", "ending"),
    [
        ("Bedrock", "anthropic.claude-haiku-4-5-20251001-v1:0", "-v1:0/invoke"),
        ("Vertex", "claude-haiku-4-5", "/anthropic/models/claude-haiku-4-5:rawPredict"),
        ("Vertex", "gemini-3.8-flash", "/google/models/gemini-3.8-flash:generateContent"),
    ],
)
@pytest.mark.parametrize(("form", "run"), RUNNERS[1:])
def test_on_a_cloud_each_language_sends_what_python_sends(
    server, tmp_path, monkeypatch, form, run, endpoint, model, ending
):
    monkeypatch.setenv("AWS_REGION", "us-east-1")
    monkeypatch.setenv("GOOGLE_CLOUD_PROJECT", "ours")
    target = Target(model, endpoint=endpoint, base_url=server.url)
    run_python(export(make.every_kind(), target, Format.PYTHON).text, tmp_path)
    run(export(make.every_kind(), target, form).text, tmp_path)
    by_python, other = server.received
    assert by_python.path.endswith(ending)
    assert (other.path, other.body) == (by_python.path, by_python.body)


def conversation():
    talk = Block("talk", "talk", Kind.CONVERSATION, turns=(Turn("", "Hello"),), breakpoint=SHORT)
    return make.of(make.user("I am {{name}}", "who"), talk, make.user("{{question}}"))


def test_python_takes_new_values_and_marks_the_history_it_is_given(tmp_path):
    code = export(conversation(), CLAUDE, Format.PYTHON).text
    build = run_python(code, tmp_path, "imported")["build_request"]
    history = [{"role": "user", "content": "A"}, {"role": "assistant", "content": "B"}]
    marked = [{"type": "text", "text": "B", "cache_control": {"type": "ephemeral"}}]
    assert build(name="{x}", question="Why?", history=history)["messages"] == [
        {"role": "user", "content": "I am {x}"},
        {"role": "user", "content": "A"},
        {"role": "assistant", "content": marked},
        {"role": "user", "content": "Why?"},
    ]
    assert history[1]["content"] == "B"
    assert len(build(name="", question="Why?", history=[])["messages"]) == 2


@each_target
def test_every_variable_is_a_parameter(target):
    code = export(awkward_layout(), target, Format.PYTHON).text
    for name in (
        "class_2",
        "user_name",
        "user_name_2",
        "json_2",
        "path",
        "grosse",
        "day",
        "message",
    ):
        assert f" {name}=" in code


@needs_curl
@pytest.mark.parametrize("shell", [name for name in ("sh", "bash") if shutil.which(name)])
def test_curl_takes_new_values_from_the_environment(server, tmp_path, monkeypatch, shell):
    monkeypatch.setenv("PROMPT_QUESTION", AWKWARD + "\n\n")
    monkeypatch.setenv("PROMPT_NAME", "")
    monkeypatch.setenv("PROMPT_HISTORY", "")
    run_shell(export(conversation(), CLAUDE, Format.CURL).text, tmp_path, shell)
    assert [m["content"] for m in posted(server)[0]["messages"]] == ["I am ", AWKWARD + "\n\n"]


@each_target
def test_json_is_the_body_with_its_key_order(target):
    layout = awkward_layout()
    text, request = export(layout, target, Format.JSON).text, make.rendered(layout, target).request
    first, end = json.JSONDecoder().raw_decode(text)
    assert json.dumps(first) == json.dumps(request.cache_object or request.body)
    assert json.loads(text[end:].strip() or text) == request.body


@each_target
@pytest.mark.parametrize("form", list(Format))
@pytest.mark.parametrize("name", ["awkward", "support-bot", "coding-agent"])
def test_an_export_imports_again(target, form, name):
    layout = awkward_layout() if name == "awkward" else read_example(name)
    problems = []
    text = export(layout, target, form).text
    [request] = read_requests(text.encode(), "exported", problems)
    sent = make.rendered(layout, target).request
    assert (request.api, problems) == (sent.api, [])
    assert request.model == sent.model or (form is Format.JSON and "model" not in sent.body)
    named = {"cachedContent": ""}
    assert in_order([request.body | named]) == in_order([sent.body | named])
    unnamed = {"model": ""}
    assert (request.cache_object or {}) | unnamed == (sent.cache_object or {}) | unnamed


def test_typescript_keeps_text_as_text():
    layout = make.of(
        make.tools([{"name": "t", "inputSchema": {"__proto__": 1}}]),
        make.user("`a` ${b} \\ {{who}} \r\nend \nx"),
    )
    code = export(layout, CLAUDE, Format.TYPESCRIPT).text
    assert "`\\`a\\` \\${b} \\\\ ${who} \\r\nend\\x20\nx`" in code
    assert '["__proto__"]: 1' in code


@needs_curl
def test_a_model_id_stays_text_in_a_path(server, tmp_path):
    target = Target('a"$(touch made)', Api.GENERATE_CONTENT, base_url=server.url)
    run_shell(export(make.of(make.user("Hi")), target, Format.CURL).text, tmp_path)
    assert server.received[0].path == "/v1beta/models/a%22%24%28touch%20made%29:generateContent"


@pytest.mark.parametrize("target", [make.RESPONSES, make.CHAT], ids=["responses", "chat"])
def test_an_agents_history_is_marked_for_openai(server, tmp_path, target):
    layout = read_example("coding-agent")
    code = export(layout, target, Format.PYTHON).text
    run_python(code, tmp_path)
    assert "prompt_cache_breakpoint" not in code.partition("history=[")[2]
    sent, wanted = posted(server)[0], make.body(layout, target)
    assert sent == wanted


@each_language
@pytest.mark.parametrize(
    ("api", "path"), [(Api.MESSAGES, "/v1/messages"), (Api.CHAT, "/v1/chat/completions")]
)
@pytest.mark.parametrize("whole", [False, True])
def test_a_base_url_is_read_as_a_test_call_reads_it(server, tmp_path, form, run, api, path, whole):
    target = Target("my-model", api, base_url=server.url + path * whole)
    run(export(make.of(make.user("Hello")), target, form).text, tmp_path)
    assert [call.path for call in server.received] == [path]


@needs_curl
@pytest.mark.parametrize(
    ("region", "host"),
    [("global", "aiplatform"), ("eu", "aiplatform.eu.rep"), ("us-east5", "us-east5-aiplatform")],
)
def test_curl_knows_each_kind_of_vertex_host(tmp_path, capsys, region, host):
    target = Target("claude-haiku-4-5", endpoint="Vertex")
    lines = export(make.of(make.user("Hello")), target, Format.CURL).text.splitlines()
    base = next(line for line in lines if line.startswith("base="))
    run_shell(f'region={region}\n{base}\necho "$base"', tmp_path)
    assert capsys.readouterr().out.strip() == f"https://{host}.googleapis.com/v1"
