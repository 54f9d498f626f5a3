import json

import pytest

from cachewright.app.core.target import Target
from cachewright.app.layout.file import write_layout
from cachewright.app.main import main
from tests.app.traffic.layouts import SHORT, history, layout_of, question, text

SOL = "gpt-6.2-sol"


@pytest.fixture
def run(tmp_path, capsys):
    path = tmp_path / "bot.cachewright.yaml"
    blocks = text("rules", 5000, None, SHORT), history(), question(lifetime=SHORT)
    write_layout(layout_of(Target(SOL), *blocks), path)

    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            main(["compare", str(path), *map(str, arguments)])
        return stop.value.code, *capsys.readouterr()

    return run


def test_json_has_a_line_per_model_and_null_for_what_is_unknown(run):
    status, out, err = run("-m", "my-own-model", "-m", SOL, "--json")
    unknown, priced = map(json.loads, out.splitlines())
    assert (status, unknown["monthly_cost"], priced["model"]) == (0, None, SOL)
    assert priced["monthly_cost_low"] <= priced["monthly_cost"] <= priced["monthly_cost_high"]
    assert priced["monthly_cost"] < priced["monthly_uncached_cost"]
    assert priced["traffic_assumed"]
    assert "preset is assumed" in err


def test_the_table_names_the_traffic_and_explains_the_cost(run):
    status, out, err = run("--preset", "trickle", "--calls-per-day", 80, "--explain")
    assert (status, err) == (0, "")
    assert "80 calls a day from 20 users" in out
    assert "80 a day × 30 days" in out


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (("--preset", "rush"), "no preset"),
        (("--calls-per-day", 0), "--calls-per-day must be"),
        (("--arrivals", "absent.csv"), "Cannot read"),
    ],
)
def test_bad_options_exit_2(run, arguments, words):
    status, _, err = run(*arguments)
    assert status == 2
    assert words in err


@pytest.mark.parametrize("trace", ["azure-code.csv", "coding-agent.csv"])
def test_real_traces_give_a_ranking_of_lifetimes(run, shared, trace):
    _, out, _ = run("--arrivals", shared / "traces" / trace, "--json")
    ranking = json.loads(out)["lifetimes"]
    assert {each["label"] for each in ranking} == {"30 minutes", "12 hours", "No caching"}
    assert [each["cost"] for each in ranking] == sorted(each["cost"] for each in ranking)
