import json

import pytest

from cachewright.app.layout.edits import update_block
from cachewright.app.layout.examples import read_example
from cachewright.app.layout.file import write_layout
from cachewright.app.main import main
from tests.app.advice.faults import asked, clock
from tests.app.advice.logs import CLAUDE, GEMINI, MANUAL, Marked, log, prose

RULES = prose("rules", 800)
FAULTY = log(CLAUDE, [asked(Marked(f"{clock(n)}\n{RULES}"), n) for n in range(3)])
HEALTHY = log(CLAUDE, [asked(Marked(RULES), n) for n in range(4)])


@pytest.fixture
def run(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "faulty.jsonl").write_bytes(FAULTY)
    (tmp_path / "healthy.jsonl").write_bytes(HEALTHY)

    def run(*arguments):
        with pytest.raises(SystemExit) as ended:
            main(["check", *arguments])
        out, err = capsys.readouterr()
        rows = [json.loads(line) for line in out.splitlines()] if "--json" in arguments else out
        return ended.value.code, rows, err

    return run


def test_a_line_for_each_file_and_status_1_on_a_warning(run):
    status, (faulty, healthy), _ = run("--json", "faulty.jsonl", "healthy.jsonl")
    assert (status, faulty["file"], faulty["requests"]) == (1, "faulty.jsonl", 3)
    (finding,) = faulty["findings"]
    assert {"code", "severity", "message", "where", "requests", "cost"} <= finding.keys()
    assert (healthy["findings"], run("healthy.jsonl")[0]) == ([], 0)


def test_code_is_checked_for_the_requests_that_it_would_make(run, tmp_path):
    (tmp_path / "app.py").write_text(
        f"RULES = {RULES!r}\n"
        "system = [{'type': 'text', 'text': f'It is {datetime.now()}.\\n' + RULES,\n"
        "           'cache_control': {'type': 'ephemeral'}}]\n"
        "client.messages.create(model='claude-sonnet-5-5', max_tokens=9, system=system,\n"
        "                       messages=[{'role': 'user', 'content': question}])\n"
    )
    status, (row,), _ = run("--json", "app.py")
    assert (status, row["findings"][0]["code"]) == (1, "variable-in-prefix")


def test_the_text_shows_both_values_and_the_fix(run):
    _, out, _ = run("faulty.jsonl")
    assert "warning variable-in-prefix" in out
    assert "[9:00]" in out and "[9:01]" in out
    assert "per 1,000 calls" in out and "a month" not in out


def test_the_hit_rate_gate(run):
    assert run("healthy.jsonl", "--min-hit-rate", "0.6")[0] == 0
    status, out, _ = run("healthy.jsonl", "--min-hit-rate", "0.9")
    assert (status, "below the required 90%" in out) == (1, True)
    assert run("healthy.jsonl", "--min-hit-rate", "90")[0] == 2


def test_a_bad_file_is_named_and_the_others_are_still_checked(run):
    status, (bad, good), err = run("--json", "missing.jsonl", "faulty.jsonl")
    assert (status, good["requests"]) == (2, 3)
    assert "missing.jsonl" in bad["error"] and "missing.jsonl" in err


def test_a_bad_line_is_reported_by_number_and_the_rest_is_used(run, tmp_path):
    (tmp_path / "cut.jsonl").write_bytes(HEALTHY + b'{"request": {"mod')
    status, (row,), err = run("--json", "cut.jsonl")
    assert (status, row["requests"], row["problems"][0]["line"]) == (0, 4, 5)
    assert "Line 5" in err


def test_a_prompt_cannot_drive_the_terminal(run, tmp_path):
    calls = [asked(Marked(f"\x1b[2J{n}\n{RULES}"), n) for n in range(3)]
    (tmp_path / "escape.jsonl").write_bytes(log(CLAUDE, calls))
    _, out, _ = run("escape.jsonl")
    assert "\x1b" not in out and "‹U+001B›" in out


def test_a_log_can_be_checked_for_another_model(run, tmp_path):
    (tmp_path / "gemini.jsonl").write_bytes(log(GEMINI, [asked(MANUAL, n) for n in range(3)]))
    assert run("gemini.jsonl")[0] == 0
    _, (row,), _ = run("--json", "gemini.jsonl", "--model", "claude-sonnet-5-5")
    assert [finding["code"] for finding in row["findings"]] == ["no-breakpoint"]


def test_against_says_what_an_edit_invalidates_and_what_warming_costs(run, tmp_path):
    old = read_example("document-qa")
    contract = f"The contract:\n{old.block('contract').text}"
    write_layout(update_block(old, "contract", text=contract), tmp_path / "new.cachewright.yaml")
    sonnet = "--json", "--model", "claude-sonnet-5-5", "--against", "example:document-qa"
    status, (row,), _ = run("new.cachewright.yaml", *sonnet)
    (edit,) = row["against"]
    assert (status, edit["where"]) == (0, "“Contract”")
    assert edit["kept"] > 5_000 > edit["invalidated"] > 1_000
    assert edit["rewarm_cost"] == pytest.approx(edit["invalidated"] * 2.4e-6, rel=0.01)
    (same,) = run("example:document-qa", *sonnet)[1][0]["against"]
    assert (same["invalidated"], same["rewarm_cost"]) == (0, 0)
