import json

import pytest

from cachewright.app.core.target import Target
from cachewright.app.layout.file import read_layout, write_layout
from cachewright.app.main import main
from tests.app.traffic.layouts import SONNET, layout_of, question, text

SOL = "gpt-6.1-sol"


@pytest.fixture
def run(tmp_path, capsys):
    path = tmp_path / "bot.cachewright.yaml"
    blocks = text("clock", 10, "question"), text("rules", 5000), question()
    write_layout(layout_of(Target(SONNET), *blocks), path)

    def run(command, *arguments, file=path):
        with pytest.raises(SystemExit) as stop:
            main([command, str(file), *map(str, arguments)])
        assert stop.value.code == 0
        return capsys.readouterr()

    return run


def test_the_saved_layout_costs_what_was_promised_and_keeps_its_other_targets(run, tmp_path):
    saved = tmp_path / "new.cachewright.yaml"
    line = json.loads(run("optimize", "--model", SOL, "-o", saved, "--json").out)
    assert line["monthly_cost_after"] < line["monthly_cost_before"] / 2
    assert "Moves “clock” to after “rules”." in line["changes"][0]
    assert [target.id for target in read_layout(saved).targets] == [SOL, SONNET]
    compared = json.loads(run("compare", "--model", SOL, "--json", file=saved).out)
    assert compared["monthly_cost"] == compared["monthly_best_cost"] == line["monthly_cost_after"]


def test_the_table_gives_each_change_and_says_that_the_traffic_is_assumed(run):
    out, err = run("optimize")
    assert "Adds a breakpoint after “rules”" in out
    assert "Monthly saving: $" in out
    assert "preset is assumed" in err
