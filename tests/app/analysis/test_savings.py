import json
import re
from dataclasses import replace

import pytest

from cachewright.app.analysis import savings_words as words
from cachewright.app.analysis.compare import compare
from cachewright.app.analysis.importing import import_source
from cachewright.app.analysis.optimizing import optimize
from cachewright.app.analysis.savings import savings_story, total, what_if
from cachewright.app.analysis.savings_changes import changes_between
from cachewright.app.analysis.savings_tables import appendix, as_csv
from cachewright.app.calls.runs import Trial
from cachewright.app.core.target import CacheMode, Target
from cachewright.app.layout.document import Block
from cachewright.app.layout.edits import pin_baseline
from cachewright.app.layout.traffic import PRESETS, Traffic
from tests.app.analysis.stories import SECRET, fixed, wasteful
from tests.app.traffic.layouts import LONG, SHORT, SONNET, text


@pytest.mark.parametrize("layout", [wasteful(), pin_baseline(wasteful())], ids=["none", "same"])
def test_with_no_other_baseline_before_is_the_layout_and_after_is_the_optimizers(layout):
    story = savings_story(layout)
    assert story.proposed and story.moved == {"clock": "clock"}
    for outlook in story.outlooks:
        target = outlook.row.target.id
        assert total(outlook.today) == compare(layout).row(target).cost
        assert total(outlook.after) == pytest.approx(optimize(layout).target(target).after)
    saving = story.outlook.gain
    assert sum(change.saving for change in story.changes) == pytest.approx(saving.expected, abs=1)
    assert 0 < saving.low < saving.expected


def test_a_measured_hit_rate_stays_with_the_layout_it_was_measured_on():
    layout = wasteful()
    layout = replace(layout, traffic=layout.traffic.with_measured(SONNET, 0.2))
    outlook = savings_story(layout).outlook
    assert total(outlook.today) == compare(layout).row(SONNET).cost
    assert outlook.row.hit_rate > 0.9


def test_where_hits_are_not_guaranteed_the_low_case_has_none():
    outlook = savings_story(fixed(), "gpt-4.1").outlook
    assert outlook.low.cost.total == pytest.approx(total(outlook.uncached))


def test_the_low_case_befalls_today_too():
    layout = pin_baseline(fixed())
    other = replace(layout.targets[1], mode=CacheMode.OFF)
    same = savings_story(replace(layout, targets=(layout.targets[0], other))).outlook
    assert same.low.cost.total > total(same.after)
    assert same.gain.low == pytest.approx(0)


def test_warming_ahead_of_a_burst_is_proved_with_a_burst():
    bursts = replace(fixed(), baseline=None, traffic=PRESETS["nightly-batch"])
    warmed = replace(pin_baseline(bursts), targets=(Target(SONNET, prewarm=True),))
    assert savings_story(warmed).proofs[-1].run.experiment.trial is Trial.FAN_OUT


def test_a_change_for_the_worse_says_so():
    worse = replace(wasteful(), baseline=replace(fixed(), baseline=None))
    outlook = savings_story(worse).outlook
    assert words.headline(outlook).replace("≈", "").startswith("The change adds $")
    assert "does not pay" in words.verdict(outlook)
    assert all(tile.caption.startswith("Extra cost") for tile in words.saving_tiles(outlook))


def test_a_saving_from_switching_caching_off_is_not_credited_to_caching():
    rare = replace(fixed(), baseline=None, traffic=Traffic(0.5, 1))
    outlook = savings_story(rare).outlook
    assert words.headline(outlook).startswith("The change saves")
    assert "does not pay" in words.verdict(outlook)


def test_a_baseline_that_is_refused_has_no_bill():
    marked = tuple(text(f"part{n}", 1_200, lifetime=SHORT) for n in range(5))
    story = savings_story(
        replace(fixed(), baseline=replace(wasteful(), blocks=(*marked, fixed().blocks[-1])))
    )
    assert story.outlook.today is None
    assert words.headline(story.outlook).startswith("With this layout, caching saves")
    assert "cannot be priced" in words.cautions(story)[0]


def test_the_story_is_about_the_first_model_with_a_price():
    layout = replace(fixed(), targets=(Target("mystery"), Target(SONNET)))
    assert savings_story(layout).target_id == SONNET


def test_what_if_starts_from_the_storys_figures():
    story = savings_story(fixed())
    same = what_if(story.focused, story.traffic.calls_per_day, None)
    assert (same.today, same.after, same.low) == (
        story.outlook.today,
        story.outlook.after,
        story.outlook.low,
    )


def test_changes_name_blocks_and_quote_none():
    today = pin_baseline(wasteful())
    asked = today.blocks[-1]
    piece = Block("piece", "opening", text=SECRET)
    rest = text("rules", 3_000, lifetime=LONG)
    after = replace(
        today,
        blocks=(rest, piece, text("new", 5, "user"), replace(asked, text="{{question}}?")),
        targets=(Target(SONNET, mode=CacheMode.AUTOMATIC, keep_warm=True),),
    )
    assert [change.words for change in changes_between(today, after)] == [
        "Splits “opening” off “rules”, and puts it after “rules”.",
        "Adds “new” after “opening”.",
        "Edits “question”.",
        "Removes “clock”.",
        "Changes the breakpoint after “rules” to a long lifetime.",
        "Sets caching to automatic.",
        "Starts keep-warm calls.",
    ]


def test_the_saving_adds_up_as_shown_and_is_exact_in_the_spreadsheet():
    story = savings_story(wasteful())
    today, after = total(story.outlook.today), total(story.outlook.after)
    saved = round(today) - round(after)
    shown = [figure.lstrip("≈") for figure in words.saving_tiles(story.outlook)[0][1:3]]
    assert shown == [f"${saved:,} a month", f"${12 * saved:,} a year"]
    assert story.outlook.unrounded.gain.expected == pytest.approx(today - after)


def test_the_low_case_never_saves_more_than_the_expected_one():
    """Today's hits are a matter of luck, so fewer of them would flatter the change."""
    blocks = text("rules", 9_000, lifetime=SHORT), fixed().blocks[-1]
    layout = replace(wasteful(), blocks=blocks, targets=(Target("gemini-3.8-flash"),))
    outlook = savings_story(layout).outlook
    today, after = (month.cost.total for month in outlook.low_case)
    assert outlook.gain.low == outlook.dollars.less(today, after) < outlook.gain.expected
    assert "the most" in words.low_case(outlook)


def test_a_measured_today_against_a_predicted_after_is_cautioned():
    layout = replace(wasteful(), traffic=wasteful().traffic.with_measured(SONNET, 0.2))
    assert "measured hit rate of 20%" in words.cautions(savings_story(layout))[0]


def test_a_fault_that_the_import_smoothed_away_is_a_caution():
    log = b"\n".join(
        json.dumps(
            {
                "model": SONNET,
                "tool_choice": {"type": choice},
                "tools": [{"name": "search", "input_schema": {"type": "object"}}],
                "system": "Answer from the handbook. " * 300,
                "messages": [{"role": "user", "content": f"Where is order {number}?"}],
            }
        ).encode()
        for number, choice in enumerate(("auto", "none", "auto"))
    )
    story = savings_story(import_source(log, "log").candidates[0].layout)
    assert any("may cost more than shown" in caution for caution in words.cautions(story))


def test_a_story_of_another_model_spells_out_the_moves_and_prices_them():
    story = savings_story(wasteful(), "gpt-4.1")
    assert story.changes[0].words.startswith("Moves “clock”")
    saved = sum(change.saving for change in story.changes)
    assert saved == pytest.approx(story.outlook.gain.expected, abs=1)
    (others,) = appendix(story)["Changes made"][1:]
    assert others.notes[0].startswith("Claude Sonnet 4.6: Moves “clock”")


def test_a_years_saving_on_a_model_that_shuts_down_has_a_caution():
    assert "down 2027-01-14" in " ".join(words.cautions(savings_story(fixed(), "gpt-4.1")))


def test_the_csv_has_no_floating_point_dust():
    assert not re.search(rb"\de-\d|-0\.0\b", as_csv(savings_story(wasteful())))
