from dataclasses import replace

import pytest

from cachewright.app.advice.findings import Severity
from cachewright.app.analysis.check import check_layout
from cachewright.app.analysis.compare import compare
from cachewright.app.analysis.optimizing import best_settings, optimize, ranked_at_best
from cachewright.app.core.progress import Cancelled, listening
from cachewright.app.core.target import CacheMode, Target
from cachewright.app.layout.document import Block, Kind, Role
from cachewright.app.layout.edits import update_block
from cachewright.app.layout.examples import read_example
from cachewright.app.layout.file import dump_layout, parse_layout
from cachewright.app.layout.measured import fingerprint
from cachewright.app.layout.traffic import Spacing, Traffic
from tests.app.advice.exhaustive import (
    bill,
    cheapest,
    cost,
    played_cost,
    random_case,
    usual_advice,
)
from tests.app.traffic.layouts import LONG, SHORT, SONNET, history, layout_of, question, text

CLAUDE, BUSY = Target(SONNET), Traffic(5_000, 50, output_tokens=20)
QUICK_SEEDS = (4, 7, 10, 12, 13, 15, 16, 19, 22, 23, 24, 25)  # the benchmark runs 200
CHATS = replace(BUSY, turns=6)
RULES, CLOCK = text("rules", 3_000), text("clock", 10, "question")


def optimized(*blocks, target=CLAUDE, traffic=BUSY):
    return optimize(layout_of(target, *blocks, traffic=traffic))


def order(result):
    return [block.id for block in result.layout.blocks]


def said(result):
    return " ".join(map(str, result.changes))


@pytest.mark.parametrize("seed", QUICK_SEEDS)
def test_it_is_within_a_percent_of_exhaustive_search(seed):
    layout, cuts = random_case(seed)
    result = optimize(layout)
    ours = cost(result.layout)
    assert ours == pytest.approx(result.targets[0].after)
    assert ours <= 1.01 * cost(cheapest(layout, cuts))
    rivals = cost(layout), cost(usual_advice(layout)), bill(layout).uncached.cost.total
    assert ours <= min(rivals) * (1 + 1e-9)


@pytest.mark.parametrize("name", ["support-bot", "batch-classifier"])
def test_an_example_gets_cheaper_on_every_target_and_passes_the_check(name):
    layout = read_example(name)
    result = optimize(layout)
    comparison = compare(parse_layout(dump_layout(result.layout), name))
    for tuned in result.targets:
        row = comparison.row(tuned.target_id)
        assert (row.baseline_cost, row.cost) == pytest.approx((tuned.before, tuned.after))
        assert sum(change.saving for change in tuned.changes) == pytest.approx(
            tuned.before - tuned.after
        )
        assert tuned.after < tuned.before / 3
    assert {finding.severity for finding in check_layout(result.layout).findings} <= {Severity.NOTE}
    assert optimize(result.layout).layout is result.layout


def test_the_winner_costs_the_same_when_every_call_is_played():
    blocks = CLOCK, text("profile", 800, "user"), RULES, history(), question()
    result = optimized(*blocks, traffic=Traffic(200, 20, turns=3, gap_seconds=200))
    assert played_cost(result.layout, 4_000) == pytest.approx(result.targets[0].after, rel=0.03)


def test_a_split_keeps_every_line_and_says_what_it_did():
    lines = ["You help.\n", "It is {{question}} now.\n", "word " * 3_000 + "\n"]
    result = optimized(Block("all", "All", text="".join(lines), link="all.md"), question())
    assert [b.text for b in result.layout.blocks[:2]] == [lines[0] + lines[2], lines[1]]
    assert "Splits the text around {{question}} off “All”" in said(result)
    assert "no longer follows its file" in said(result)
    assert "role" not in said(result)


@pytest.mark.parametrize("pinned", ["clock", "rules"])
def test_nothing_crosses_a_pinned_block(pinned):
    blocks = (replace(block, pinned=block.id == pinned) for block in (CLOCK, RULES, question()))
    assert order(optimized(*blocks)) == ["clock", "rules", "question"]


def test_turns_keep_their_order_and_a_new_role_is_announced():
    ask, reply = text("ask", 2_000, role=Role.USER), text("reply", 2_000, role=Role.ASSISTANT)
    prefill = text("prefill", 2, role=Role.ASSISTANT)
    result = optimized(CLOCK, RULES, ask, reply, question(), prefill)
    assert order(result) == ["rules", "ask", "reply", "clock", "question", "prefill"]
    assert result.layout.block("clock").role is Role.USER
    assert "role of “clock” changes from system to user" in said(result)


def test_nothing_comes_between_a_tool_call_and_its_result():
    call = Block("call", "call", Kind.TOOL_CALL, Role.ASSISTANT, tool_name="read", text="{}")
    answer = replace(text("answer", 500, "question", role=Role.USER), kind=Kind.TOOL_RESULT)
    task = text("task", 30, "topic", role=Role.USER)
    result = optimized(CLOCK, RULES, task, history(), call, answer, traffic=CHATS)
    assert order(result) == ["rules", "task", "chat", "call", "answer", "clock"]


def test_stable_text_in_each_turn_goes_ahead_of_the_conversation():
    manual = text("manual", 3_000, role=Role.USER, this_turn_only=True)
    result = optimized(RULES, history(), manual, question(), traffic=CHATS)
    assert order(result) == ["rules", "manual", "chat", "question"]


def test_a_move_that_saves_next_to_nothing_is_not_made():
    result = optimized(RULES, CLOCK, text("name", 3, "user"), question(), traffic=Traffic())
    assert order(result) == ["rules", "clock", "name", "question"]


@pytest.mark.parametrize(
    ("model", "traffic", "setting"),
    [
        (SONNET, Traffic(0.2), "No caching"),
        (SONNET, Traffic(40, hours_per_day=4), "1 breakpoint, 1 hour"),
        (SONNET, Traffic(12), "1 breakpoint, 1 hour, kept warm"),
        (
            SONNET,
            Traffic(500, burst=500, spacing=Spacing.EVEN),
            "1 breakpoint, 5 minutes, pre-warmed",
        ),
        ("gemini-3.8-flash", Traffic(9_000, hours_per_day=8), "Cache object, 8 hours"),
        ("gpt-5.4", BUSY, "Automatic"),
    ],
)
def test_the_best_setting_follows_the_traffic(model, traffic, setting):
    blocks = text("rules", 9_000, None, SHORT), question()
    best = best_settings(layout_of(Target(model), *blocks, traffic=traffic))
    assert best.targets[0].setting == setting


def test_a_refused_layout_is_cured():
    result = optimized(text("a", 2_000, None, SHORT), text("b", 2_000, None, LONG), question())
    assert (result.targets[0].before, result.changes[0].saving) == (None, None)
    assert compare(result.layout).rows[0].cost == result.targets[0].after


def test_a_model_with_no_price_is_still_put_in_order():
    result = optimized(CLOCK, RULES, question(), target=Target("my-llama"))
    assert order(result) == ["rules", "clock", "question"]
    assert result.targets[0].after is None


def test_other_targets_keep_their_breakpoints_when_one_is_tuned():
    layout = layout_of(CLAUDE, text("rules", 5_000), question(lifetime=SHORT), traffic=BUSY)
    layout = replace(layout, targets=(CLAUDE, Target("gpt-6.1-sol", mode=CacheMode.EXPLICIT)))
    before, after = compare(layout), compare(best_settings(layout, [SONNET]).layout)
    assert after.row(SONNET).cost < before.row(SONNET).cost
    assert after.row("gpt-6.1-sol").cost == before.row("gpt-6.1-sol").cost
    best = best_settings(layout)
    ranks = [row.target.id for row in ranked_at_best(before, best)]
    assert ranks == sorted(ranks, key=lambda each: best.target(each).after)


def test_a_measured_hit_rate_is_not_carried_over():
    plain = optimized(CLOCK, RULES, question())
    result = optimized(CLOCK, RULES, question(), traffic=BUSY.with_measured(SONNET, 0.2))
    assert result.targets[0].after == plain.targets[0].after
    row = compare(result.layout).rows[0]
    assert (row.bill.measured, row.baseline.measured) == (False, True)


def test_a_measured_hit_rate_outlasts_a_rename_and_a_save_but_no_edit():
    layout = layout_of(CLAUDE, text("rules", 3_000, None, SHORT), question())
    layout = replace(layout, traffic=BUSY.with_measured(SONNET, 0.2, fingerprint(layout, SONNET)))
    renamed = parse_layout(dump_layout(update_block(layout, "rules", name="Policy")), "saved")
    assert compare(renamed).rows[0].hit_rate == pytest.approx(0.2)
    assert compare(update_block(layout, "rules", breakpoint=None)).rows[0].hit_rate == 0


def test_the_search_can_be_cancelled():
    def cancel(_, doing):
        if doing == "Trying orders of blocks":
            raise Cancelled

    with listening(cancel), pytest.raises(Cancelled):
        optimized(CLOCK, RULES, question())


def test_a_search_is_remembered_but_gives_back_the_callers_own_layout():
    layout = layout_of(Target(SONNET), text("rules", 10), question(), traffic=Traffic(500))
    first, again = optimize(layout), optimize(copy := replace(layout))
    assert again.targets is first.targets and again.layout is copy


def test_a_fast_clock_in_a_large_layout_goes_behind_the_conversation():
    paces = (None, "minute", "user", None, "team", "hour", "topic") * 4
    blocks = (text(f"b{n}", 300, pace) for n, pace in enumerate(paces))
    traffic = Traffic(3_000, 400, turns=4, gap_seconds=120)
    best = optimize(layout_of(Target(SONNET), *blocks, history(), question(), traffic=traffic))
    assert best.layout.index("b1") > best.layout.index("chat")
