import pickle
from dataclasses import replace
from decimal import Decimal

import pytest

from cachewright.app.analysis import compare as comparing
from cachewright.app.analysis import compare_charts
from cachewright.app.analysis.compare import compare
from cachewright.app.analysis.compare_arithmetic import Figure, explain
from cachewright.app.analysis.compare_charts import Event, cost_by_rate, rank_lifetimes, timeline
from cachewright.app.analysis.compare_table import Column, cell
from cachewright.app.core.request import Api
from cachewright.app.core.target import CacheMode, Target
from cachewright.app.layout.document import Native
from cachewright.app.layout.edits import pin_baseline
from cachewright.app.layout.traffic import Spacing, Traffic
from tests.app.traffic.layouts import LONG, SHORT, SONNET, Words, layout_of, question, text

FLASH = "gemini-3.8-flash"


@pytest.fixture(autouse=True)
def words(monkeypatch):
    counter = Words()
    for module in (comparing, compare_charts):
        monkeypatch.setattr(module, "shared_counter", lambda: counter)


def on(*targets, size=8000, lifetime=SHORT, traffic=None):
    layout = layout_of(None, text("rules", size, None, lifetime), question())
    targets = tuple(Target(each) if isinstance(each, str) else each for each in targets)
    return replace(layout, targets=targets, traffic=traffic or Traffic())


def test_rows_are_ranked_and_overlapping_ranges_are_too_close_to_call():
    comparison = compare(on("claude-opus-4-8", FLASH, SONNET, "claude-haiku-5-5"))
    costs = [row.cost for row in comparison.rows]
    assert costs == sorted(costs)
    assert [row.rank for row in comparison.rows] == [1, 2, 3, 4]
    assert comparison.row("claude-haiku-5-5").too_close_to == ()
    assert comparison.row(SONNET).too_close_to == ("Gemini 3.8 Flash",)
    assert pickle.loads(pickle.dumps(comparison)) == comparison


@pytest.mark.parametrize(
    ("target", "size", "words"),
    [
        (Target("my-own-model"), 8000, "No price is known"),
        (Target(FLASH, mode=CacheMode.EXPLICIT), 500, "short of the minimum"),
        (Target("gemini-4-carbon", mode=CacheMode.EXPLICIT), 8000, "no explicit caching"),
        (Target("gpt-4o"), 130_000, "context window"),
    ],
)
def test_a_target_with_no_cost_says_why_and_comes_last(target, size, words):
    layout = on(target, SONNET, size=size)
    comparison = compare(layout)
    priced, row = comparison.rows
    assert (priced.rank, row.rank, row.cost, row.cost_range, row.saving) == (1, *[None] * 4)
    assert words in row.problem
    for figure in (Figure.COST, Figure.LOW, Figure.HIGH):
        arithmetic = explain(comparison, row, figure, layout.assumptions)
        assert row.problem in arithmetic.notes
        assert "$" not in arithmetic.lines[-1].result


@pytest.mark.parametrize(
    ("model", "lifetime", "reads"),
    [(SONNET, SHORT, 1), (SONNET, LONG, 2), ("gpt-6.2-sol", LONG, 2), ("gpt-5.4", SHORT, 0)],
)
def test_reads_needed_to_repay_a_write(model, lifetime, reads):
    assert compare(on(model, lifetime=lifetime)).rows[0].repayment.reads == reads


def test_each_model_has_its_own_minimum():
    comparison = compare(on(SONNET, "claude-haiku-4-5", size=2000))
    assert comparison.row(SONNET).clears_minimum
    short = comparison.row("claude-haiku-4-5")
    assert (short.clears_minimum, short.hit_rate, short.saving) == (False, 0, pytest.approx(0))


def test_an_edit_shows_as_money_gained_against_the_baseline():
    before = pin_baseline(on(SONNET, lifetime=None))
    assert compare(before).rows[0].gain == 0
    measured = Traffic(500).with_measured(SONNET, 0.8)
    (row,) = compare(replace(before, blocks=on(SONNET).blocks, traffic=measured)).rows
    assert row.gain == pytest.approx(row.saving, rel=0.01)
    assert row.gain > 0


def test_a_missing_volume_is_said_to_be_assumed():
    assert compare(on(SONNET)).assumed is None
    assert "preset is assumed" in compare(replace(on(SONNET), traffic=None)).assumed
    assert "not known" in compare(on(SONNET, traffic=Traffic(volume_known=False))).assumed


def test_every_figure_opens_to_its_arithmetic():
    layout = pin_baseline(on(SONNET, Target(FLASH, mode=CacheMode.EXPLICIT), "gpt-5.4"))
    comparison = compare(layout)
    for row in comparison.rows:
        opened = {f: explain(comparison, row, f, layout.assumptions) for f in Figure}
        lines = opened[Figure.COST].lines
        *charges, whole = (Decimal(line.result[1:].replace(",", "")) for line in lines[1:])
        assert sum(charges) == whole == round(Decimal(row.cost), 2)
        assert opened[Figure.SAVING].lines[-1].result == row.dollars.bare(row.saving)
        assert all(each.lines[-1].result != "unknown" for each in opened.values())


def test_the_rate_chart_finds_where_caching_pays_and_the_ranking_flips():
    layout = on(SONNET, Target(SONNET, mode=CacheMode.OFF, name="Off"))
    chart = cost_by_rate(layout)
    # 3.75 (1 - h) + 0.30 h = 3 at h = 21.7%, which 70.6 calls a day give on five minutes.
    assert [curve.pays_from for curve in chart.curves] == [pytest.approx(70.6, rel=0.06), None]
    (flip,) = chart.flips
    assert (flip.cheaper_below, flip.leads) == ("Off", True)
    now = chart.curves[0].cached[chart.volumes.index(chart.current)]
    assert now * 300 == pytest.approx(compare(layout).row(SONNET).cost)


def test_the_timeline_shows_writes_hits_and_expiries():
    traffic = Traffic(200, turns=2, spacing=Spacing.EVEN)
    calls = timeline(on(SONNET, traffic=traffic), SONNET, 4)
    assert [call.event for call in calls] == [Event.WRITE, Event.HIT, Event.EXPIRED, Event.HIT]
    assert [round(call.at) for call in calls] == [0, 45, 864, 909]


@pytest.mark.parametrize(
    ("calls_per_day", "order"),
    [
        (3, ["No caching", "5 minutes", "1 hour"]),
        (144, ["1 hour", "No caching", "5 minutes"]),
    ],
)
def test_lifetimes_are_ranked_by_cost(calls_per_day, order):
    layout = on(SONNET, traffic=Traffic(calls_per_day, spacing=Spacing.EVEN))
    assert [each.label for each in rank_lifetimes(layout, SONNET)] == order


def test_a_model_with_unknown_rules_claims_no_minimum_and_no_prediction():
    (row,) = compare(on("mystery")).rows
    assert cell(row, Column.MINIMUM, None).text == "unknown"
    assert cell(row, Column.HIT_RATE, None).under == "assumed rules"


def test_a_prompt_inside_the_window_may_still_pass_the_input_limit():
    layout = on("gpt-5.4-mini", size=300_000)  # a window of 400,000, of which 272,000 is input
    comparison = compare(layout)
    (row,) = comparison.rows
    assert (row.fits_context, row.cost) == (False, None)
    assert "272,000" in row.problem
    assert explain(comparison, row, Figure.CONTEXT, layout.assumptions).lines[0].result == "272,000"


def test_a_model_that_is_withdrawn_or_rerouted_says_so():
    comparison = compare(on("gemini-4-argon", "gemini-2.5-pro", SONNET))
    argon = comparison.row("gemini-4-argon")
    assert argon.cautions == ["Gemini 4 Argon: shut down 2026-12-15."]
    assert cell(argon, Column.MODEL, None).under.endswith("shut down 2026-12-15")
    assert comparison.row("gemini-2.5-pro").fate == "served by 3.8 Flash"
    assert comparison.row(SONNET).cautions == []


def test_an_imported_region_is_paid_for_on_its_own_api_alone():
    usual = on(SONNET, FLASH)
    native = Native(Api.MESSAGES, '{"body": {"model": "~", "inference_geo": "us"}}')
    layout = replace(usual, settings=replace(usual.settings, native=native))
    before, after = compare(usual), compare(layout)
    row = after.row(SONNET)
    assert row.cost == pytest.approx(1.1 * before.row(SONNET).cost)
    assert after.row(FLASH).cost == before.row(FLASH).cost
    assert "inference_geo" in " ".join(explain(after, row, Figure.COST, layout.assumptions).notes)
