import json

import pytest

from cachewright.app.layout.file import read_layout
from cachewright.app.main import main
from tests.app.importers.samples import HANDBOOK, body, iso, log, timed


@pytest.fixture
def run(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    records = timed(
        [*(body(f"Time: {iso(n * 20)}\n{HANDBOOK}") for n in range(3)), body("Write a title.")]
    )
    (tmp_path / "log.jsonl").write_bytes(log(records) + b'{"request": {')

    def run(*arguments):
        with pytest.raises(SystemExit) as stopped:
            main(["import", "log.jsonl", "-o", "out.cachewright.yaml", *arguments])
        return stopped.value.code, *capsys.readouterr()

    return run


def test_it_writes_the_layout_and_says_what_it_found(run, tmp_path):
    status, out, err = run()
    assert status == 0
    assert read_layout(tmp_path / "out.cachewright.yaml").variable("time").guessed
    assert "from 3 requests" in out and "--pick" in out and "Write a title" in out
    assert "Line 5: It is cut short" in err


def test_another_file_is_replaced_only_on_request(run, tmp_path):
    assert run()[0] == run()[0] == 0
    status, _, err = run("--pick", "2")
    assert status == 2 and "--force" in err
    status, out, _ = run("--pick", "2", "--force", "--json")
    assert (status, json.loads(out)["requests"]) == (0, 1)
    assert read_layout(tmp_path / "out.cachewright.yaml").title == "Write a title"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [(("--pick", "3"), "no prompt 3"), (("-o", "log.jsonl"), "End its name")],
)
def test_refusals(run, arguments, cause):
    status, _, err = run(*arguments)
    assert status == 2 and cause in err
