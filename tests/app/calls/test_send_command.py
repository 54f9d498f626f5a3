import io
import re
import subprocess
import sys

import pytest

from cachewright.app.analysis.experiment import saved_summaries
from cachewright.app.calls.history import load_runs
from cachewright.app.core.request import Api
from cachewright.app.core.target import Target
from cachewright.app.layout.file import write_layout
from tests.app.calls.sample import improved, layout_for, target_at
from tests.llama import llama_server
from tests.replies import Answer, refusal

USAGE_KEYS = {"input_tokens", "cache_read", "cache_write", "output_tokens"}


@pytest.fixture
def layout(server):
    return layout_for(target_at(server, Api.RESPONSES))


def test_a_line_for_each_call(server, send, layout):
    server.script += [Answer(5000, written=4900), Answer(5000, read=4900, written=0)]
    status, rows, said = send(layout, "--calls", 2, "--yes", "--json")
    assert status == 0
    assert [row["reported"]["cache_read"] for row in rows] == [0, 4900]
    assert [row["predicted"]["cache_read"] > 0 for row in rows] == [False, True]
    assert rows[0]["predicted"].keys() >= rows[0]["reported"].keys() == USAGE_KEYS
    assert rows[0]["model"] == "gpt-6.1-sol"
    assert rows[0]["cost"] > rows[1]["cost"] > 0 < rows[1]["first_token_seconds"]
    assert "2 calls, at most $" in said


def test_the_table_says_not_reported(server, send, layout):
    server.default = Answer(read=None)
    assert "hit rate not reported" in send(layout, "--yes")[1]


def test_without_a_terminal_it_shows_the_cost_and_sends_nothing(server, send, layout):
    status, _, said = send(layout)
    assert status == 2
    assert "at most $" in said
    assert "--yes" in said
    assert not server.received


@pytest.mark.parametrize(("answer", "calls"), [("y\n", 3), ("\n", 0), ("", 0)])
def test_on_a_terminal_it_asks(server, send, layout, monkeypatch, answer, calls):
    monkeypatch.setattr("sys.stdin", keyboard := io.StringIO(answer))
    keyboard.isatty = lambda: True
    assert send(layout)[0] == (0 if calls else 2)
    assert len(server.calls) == calls


def test_yes_is_said_to_cover_an_unknown_price(server, send, layout):
    status, rows, said = send(layout, "--model", "tiny", "--base-url", server.url, "-y", "--json")
    assert (status, rows[0]["cost"]) == (0, None)
    assert "go-ahead for an unknown price" in said


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (("--max-cost", "0.0001"), "over the cap"),
        (("--max-cost", "nan"), "spending cap must be"),
        (("--calls", "0"), "number of calls"),
        (("--base-url", "localhost:1"), "starts with http"),
        (("--experiment", "before-after"), "needs a baseline"),
    ],
)
def test_a_refusal_names_its_cause(server, send, layout, options, cause):
    status, _, said = send(layout, "--yes", *options)
    assert status == 2
    assert cause in said
    assert not server.received


def test_one_failing_target_exits_1_and_the_others_carry_on(server, send):
    server.default = lambda request: refusal(401) if request.api == "chat" else Answer()
    targets = (
        Target("nowhere"),
        target_at(server, Api.CHAT, name="chat"),
        target_at(server, Api.RESPONSES),
    )
    status, rows, _ = send(layout_for(*targets, rules=5), "--calls", 2, "--yes", "--json")
    errors = {row["target"]: row["error"] for row in rows if "error" in row}
    assert (status, len(rows)) == (1, 4)
    assert "“nowhere” is not a known model" in errors["nowhere"]
    assert "wants a key" in errors["chat"]


def test_the_cost_leaves_out_what_is_skipped_and_names_the_key(server, send, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "a-made-up-token")
    layout = layout_for(Target("nowhere"), Target("gpt-6.1-sol", base_url=server.url), rules=5)
    status, rows, said = send(layout, "--calls", 1, "--yes", "--json")
    assert (status, ["error" in row for row in rows]) == (1, [True, False])
    assert re.match(r"Cold, then warm: 1 call, at most \$[\d.]+\n", said)
    assert "nowhere: skipped" in said
    assert "No key is sent" in said
    options = "--model", "alias", "--endpoint", "OpenAI", "--base-url", server.url
    assert "Key from OPENAI_API_KEY" in send(layout, *options, "--calls", 1, "--yes")[2]
    assert ["made-up" in str(call.headers) for call in server.calls] == [False, True]


def test_with_nowhere_to_send_no_run_is_saved(send):
    layout = layout_for(Target("nowhere"), rules=1)
    assert [send(layout, *options)[0] for options in ((), ("--yes",))] == [2, 1]
    assert not saved_summaries()


@pytest.fixture(scope="module")
def llama():
    with llama_server() as url:
        yield "--model", "tiny", "--base-url", url, "--max-output", 2, "--yes"


@pytest.mark.parametrize("api", ["messages", "responses", "chat"])
def test_a_real_server_reads_the_cache_unless_a_variable_opens_the_prompt(send, llama, api):
    def shares(layout):
        status, rows, _ = send(layout, *llama, "--api", api, "--calls", 2, "--json")
        assert status == 0, rows
        return [row["reported"]["cache_read"] / row["reported"]["input_tokens"] for row in rows]

    cold, warm = shares(layout_for(rules=36))  # a rerun, for all but the first of these tests
    assert cold < 0.05
    assert warm > 0.9
    assert max(shares(layout_for(rules=36, opening="{{ticket}}"))) < 0.05


def test_before_and_after_on_a_real_server(send, llama):
    status, _, _ = send(improved(rules=36), *llama, "--experiment", "before-after", "--calls", 4)
    (target,) = saved_summaries()[0].targets
    assert status == 0
    assert target.reference.hit_rate < 0.05
    assert target.improved.hit_rate > 0.9
    assert target.improved.first_token.median < target.reference.first_token.median


def test_it_stops_spending_when_its_output_is_closed(server, tmp_path):
    server.script += [Answer()]
    server.default = Answer(fault="stall")
    write_layout(layout_for(target_at(server, Api.CHAT), rules=5), path := tmp_path / "a.yaml")
    command = [sys.executable, "-m", "cachewright.app", "send", path, "--yes", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as program:
        program.stdout.close()
        assert b"Traceback" not in program.stderr.read()
    assert [run.ending for run in load_runs()] == ["Cancelled"]
