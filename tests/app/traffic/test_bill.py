import math
from dataclasses import replace

import pytest

from cachewright.app.catalog.cost import cost_of
from cachewright.app.core.assumptions import Assumptions
from cachewright.app.core.target import CacheMode, Target
from cachewright.app.layout.document import Settings, Trim
from cachewright.app.layout.traffic import DAY, PRESETS, Arrivals, Spacing, Traffic
from cachewright.app.traffic import warmth
from cachewright.app.traffic.bill import Item
from cachewright.app.traffic.replay import replay
from cachewright.app.traffic.template import template_of
from tests.app.traffic.layouts import (
    LONG,
    SHORT,
    SONNET,
    Words,
    bill,
    history,
    layout_of,
    question,
    route_of,
    text,
)

CLAUDE, SOL = Target(SONNET), Target("gpt-6.2-sol")
OBJECTS = Target("gemini-3.8-flash", mode=CacheMode.EXPLICIT)
NO_SPILL = Assumptions(openai_spill_chance=0)


def simple(target=CLAUDE, lifetime=SHORT, variable=None, changing=20, **fields):
    return layout_of(target, text("rules", 8000, variable, lifetime), question(changing), **fields)


def warm_share(month):
    return month.usage.read / (month.usage.read + month.usage.written)


def test_steady_traffic_falls_from_300_to_84_dollars_an_hour():
    month = bill(simple(changing=2000), Traffic(240_000))
    assert month.uncached.cost.input / 720 == pytest.approx(300, abs=0.4)
    assert month.expected.cost.input / 720 == pytest.approx(84, abs=0.4)


def test_separate_conversations_fall_from_15_30_to_7_26_a_day():
    traffic = Traffic(500, turns=5, spacing=Spacing.EVEN, output_tokens=400)
    month = bill(simple(changing=200), traffic)
    assert month.uncached.cost.total / 30 == pytest.approx(15.30, abs=0.02)
    assert month.total / 30 == pytest.approx(7.26, abs=0.02)


@pytest.mark.parametrize("calls_per_day", [5, 50, 200, 1000, 50_000])
@pytest.mark.parametrize(("lifetime", "seconds"), [(SHORT, 300), (LONG, 3600)])
def test_poisson_traffic_agrees_with_the_closed_form(calls_per_day, lifetime, seconds):
    month = bill(simple(lifetime=lifetime), Traffic(calls_per_day)).expected
    assert warm_share(month) == pytest.approx(
        1 - math.exp(-calls_per_day / DAY * seconds), abs=0.01
    )


def played_in_full(layout, traffic, calls, after=0):
    """The input cost of a real call, with the warming calls that come with it."""
    route = route_of(layout)
    played = replay(template_of(layout, route, Words()), traffic, layout.assumptions, calls)
    counted = [call for call in played if call.moment.at >= after]
    cost = sum(cost_of(call.outcome.usage(), route.model.rates).input for call in counted)
    return cost / sum(not call.warming for call in counted)


def sampled(layout, traffic):
    month = bill(layout, traffic)
    return month.expected.cost.input / month.calls


def test_5000_tenants_sharing_a_million_calls_hit_half_the_time():
    layout, traffic = simple(variable="tenant"), Traffic(1_000_000)
    assert warm_share(bill(layout, traffic).expected) == pytest.approx(0.5, abs=0.01)
    full = played_in_full(layout, traffic, 40_000, after=600)
    assert sampled(layout, traffic) == pytest.approx(full, rel=0.02)


def layered(target, shared=SHORT, own=SHORT, variable="user"):
    blocks = text("rules", 5000, None, shared), text("profile", 1500, variable, own), question()
    return layout_of(target, *blocks, assumptions=NO_SPILL)


def chat(target, on_history=None, on_question=SHORT, variable=None, **fields):
    rules = text("rules", 5000, variable, None if on_history else SHORT)
    blocks = rules, history(on_history, **fields), question(100, on_question)
    return layout_of(target, *blocks, assumptions=NO_SPILL)


CHATS = Traffic(800, 50, turns=6, gap_seconds=150)
BURSTS = Traffic(600, 5, turns=2, burst=4)
RECORDED = Arrivals.of("day.csv", [[t * t / 7, t * t / 7 + 40 * t] for t in range(1, 200)])
SCENES = {
    "12 hours a user": (layered(SOL, LONG, LONG), Traffic(600, 200)),
    "12 hours for all": (layered(SOL, LONG, SHORT), Traffic(12, 20)),
    "1 hour and 5 minutes": (layered(CLAUDE, LONG), Traffic(300, 4, hours_per_day=8)),
    "workspaces": (layered(CLAUDE, variable="team"), Traffic(3000, workspaces=5)),
    "an hourly clock": (chat(CLAUDE, variable="hour"), CHATS),
    "a breakpoint on the history": (chat(CLAUDE, SHORT, None), CHATS),
    "a sliding window": (chat(CLAUDE, trim=Trim.SLIDING, window=4), replace(CHATS, turns=15)),
    "chunks": (chat(Target("gpt-5.4"), trim=Trim.CHUNKS, window=6), replace(CHATS, turns=15)),
    "a long loop": (chat(replace(SOL, mode=CacheMode.AUTOMATIC)), replace(CHATS, turns=30)),
    "Gemini 4": (chat(Target("gemini-4-carbon")), CHATS),
    "cache objects": (layered(OBJECTS, LONG, LONG, "team"), Traffic(300, turns=3)),
    "an object a conversation": (simple(OBJECTS, variable="topic"), CHATS),
    "bursts": (layered(CLAUDE), BURSTS),
    "pre-warmed bursts": (layered(replace(CLAUDE, prewarm=True)), BURSTS),
    "pre-warmed with no markers": (layered(Target("gpt-5.4", prewarm=True)), BURSTS),
    "kept warm": (layered(replace(CLAUDE, keep_warm=True)), Traffic(200, 5)),
    "a recording": (chat(CLAUDE), replace(CHATS.with_arrivals(RECORDED), calls_per_day=700)),
}


@pytest.mark.parametrize("scene", SCENES)
def test_the_sample_agrees_with_every_call_played(scene):
    layout, traffic = SCENES[scene]
    full = played_in_full(layout, traffic, 20_000, after=DAY)
    assert sampled(layout, traffic) == pytest.approx(full, rel=0.02)


@pytest.mark.parametrize(
    ("layout", "traffic"),
    [
        (layered(SOL, LONG, LONG), Traffic(16_000, 6000)),
        (simple(variable="minute"), Traffic(16_000)),
        (layered(OBJECTS, LONG, None), Traffic(16_000, hours_per_day=6)),
    ],
)
def test_a_start_too_busy_to_sample_is_as_warm_as_at_full_volume(layout, traffic):
    assert traffic.calls_per_day * 7 > warmth.BUSY_ROWS
    full = played_in_full(layout, traffic, 48_000, after=DAY)
    assert sampled(layout, traffic) == pytest.approx(full, rel=0.02)


def test_an_object_in_constant_use_is_stored_round_the_clock():
    usage = bill(simple(OBJECTS, LONG), Traffic(1_000_000)).expected.usage
    assert usage.stored_token_hours == pytest.approx(8000 * 720, rel=0.01)
    assert usage.created == pytest.approx(8000 * 720, rel=0.01)


def test_a_cold_burst_all_writes_unless_it_is_warmed_first():
    traffic = Traffic(100, 1, burst=100, spacing=Spacing.EVEN)
    cold, warmed = (bill(simple(replace(CLAUDE, prewarm=on)), traffic) for on in (False, True))
    assert (cold.hit_rate, warmed.warming_calls) == (0, pytest.approx(30))
    assert warmed.hit_rate > 0.99


def test_calls_spill_above_fifteen_a_minute_on_one_cache_key():
    month = bill(simple(SOL), Traffic(60 * 1440))
    assert month.overflow == pytest.approx(0.75)
    assert warm_share(month.expected) == pytest.approx(1 - 0.75 * 0.05, abs=0.001)
    assert month.low.cost.total < month.total
    keyed = bill(simple(SOL, settings=Settings(cache_key="{{tenant}}")), Traffic(60 * 1440))
    assert keyed.overflow == 0
    assert warm_share(keyed.expected) == pytest.approx(1 - math.exp(-60 * 30 / 5000), abs=0.01)


def test_a_range_runs_from_no_hits_to_all_where_none_is_promised():
    month = bill(simple(Target("gemini-3.8-flash")), Traffic())
    assert month.high.cost == pytest.approx(month.uncached.cost)
    assert month.expected.usage.read == pytest.approx(month.low.usage.read / 2)


@pytest.mark.parametrize("rate", [0, 0.2, 0.9, 1])
def test_a_measured_hit_rate_replaces_the_simulated_one(rate):
    month = bill(simple(), Traffic(200).with_measured(SONNET, rate))
    assert month.hit_rate == pytest.approx(rate)
    assert month.low == month.high
    assert month.expected.usage.written == pytest.approx(
        max(8000 - rate * 8020, 0) * month.calls, rel=0.02, abs=1
    )


def test_batches_halve_the_price_and_do_not_cache_on_bedrock():
    usual, batch = (bill(simple(), Traffic(batch=on)) for on in (False, True))
    assert batch.total == pytest.approx(usual.total / 2)
    bedrock = bill(simple(Target(f"us.anthropic.{SONNET}")), Traffic(batch=True))
    assert bedrock.hit_rate == 0


def test_each_call_is_priced_in_its_own_tier():
    layout = layout_of(
        Target("claude-haiku-5-5"), text("book", 99_700, None, SHORT), history(), question()
    )
    month = bill(layout, Traffic(turns=4))
    outputs = {c.long_context: c for c in month.expected.charges if c.item is Item.OUTPUT}
    assert outputs[True].rate == 5 * outputs[False].rate
    assert outputs[True].quantity == pytest.approx(outputs[False].quantity)
    assert sum(charge.amount for charge in month.expected.charges) == pytest.approx(month.total)


@pytest.mark.parametrize(
    "traffic",
    [
        *PRESETS.values(),
        Traffic(0.01, 1, turns=1000, gap_seconds=7 * DAY, days_per_week=1, burst=1_000_000),
        Traffic(1e10, 10**9, turns=2, gap_seconds=0, hours_per_day=0.01, spacing=Spacing.EVEN),
        Traffic(1e10, workspaces=10_000, arrivals=RECORDED),
        Traffic(0.01, arrivals=Arrivals("one.csv", "0")),
    ],
)
def test_presets_and_extremes_give_a_repeatable_bill(traffic):
    layout = chat(replace(CLAUDE, keep_warm=True, prewarm=True), variable="user")
    month = bill(layout, traffic)
    assert 0 <= month.hit_rate <= 1
    assert month.expected.usage.output == pytest.approx(month.calls * traffic.output_tokens)
    assert bill(layout, replace(traffic, volume_known=False)) == month


def test_a_batch_does_not_make_a_cache_object_for_every_call():
    layout = simple(Target("gemini-3.8-flash", mode=CacheMode.EXPLICIT))
    month = bill(layout, Traffic(10_000, batch=True))
    assert month.high.cost.total == pytest.approx(month.total)
    assert month.total < month.uncached.cost.total


@pytest.mark.parametrize("model", ["gpt-5.4", "gemini-3.8-flash", "gemini-4-neon"])
def test_one_ordinary_call_warms_a_cache_that_takes_no_markers(model):
    nightly = Traffic(500, 1, burst=500, spacing=Spacing.EVEN)
    cold, warmed = (bill(simple(Target(model, prewarm=on)), nightly) for on in (False, True))
    assert (cold.hit_rate, warmed.warming_calls) == (0, pytest.approx(30))
    assert warmed.total < 0.8 * cold.total
