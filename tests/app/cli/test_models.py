import json

from cachewright.app.cli.models import command


def test_the_table_shows_rules_prices_and_sources(capsys):
    command()
    output = capsys.readouterr().out
    (line,) = [line for line in output.splitlines() if line.startswith("claude-opus-5-6 ")]
    assert " ".join(line.split()[1:10]) == "512 assumed 5m, 1h $4.00 $0.20 $5.00 $8.00 $20.00"
    assert "down 2027-01-22" in output
    assert "Prices: genai-prices" in output


def test_json_has_a_line_a_model_and_null_for_unknown(capsys):
    command(["us.anthropic.claude-opus-5-5", "mystery"], as_json=True)
    opus, mystery = map(json.loads, capsys.readouterr().out.splitlines())
    assert (opus["family"], opus["input"], opus["minimum"]) == ("claude-opus-5-5", 4.4, 512)
    assert opus["prices_checked"] and opus["rules_source"]
    assert (mystery["model"], mystery["input"]) == ("mystery", None)
