import json
import re
import threading
from dataclasses import replace
from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cachewright.app.calls.runs import Call, Experiment, Forecast, Run, Status, Trial
from cachewright.app.calls.summary import chance_of_luck, summarize
from cachewright.app.catalog.model import Mechanism
from cachewright.app.catalog.registry import load_catalog
from cachewright.app.core.errors import UserError
from cachewright.app.core.prefix import Lifetime
from cachewright.app.core.request import Api, Request
from cachewright.app.core.target import Target
from cachewright.app.core.usage import Basis, Usage
from cachewright.app.layout.document import Block, Kind, Role, Settings
from cachewright.app.layout.edits import add_block, set_breakpoint, set_variable
from cachewright.app.layout.variables import Changes, Rate
from cachewright.app.wire.adopt import layout_from_request
from tests.app.calls.sample import MODELS, carry, improved, layout_for, plan_for, run_of, target_at
from tests.replies import Answer, as_stream

CLAUDE = Target(MODELS[Api.MESSAGES])  # only planned for, never sent to


def hits(plan):
    return [(plan.run.name_of(c), c.forecast.usage.read > 1000) for c in plan.run.calls]


def test_each_round_starts_cold():
    plan = plan_for(layout_for(CLAUDE), calls=2, rounds=2)
    assert [hit for _, hit in hits(plan)] == [False, True, False, True]


def test_before_and_after_are_interleaved_and_the_miss_is_named():
    plan = plan_for(improved(CLAUDE), trial=Trial.BEFORE_AFTER, calls=2)
    assert hits(plan) == [
        ("Before · First call", False),
        ("After · First call", False),
        ("Before · Repeat 1", False),
        ("After · Repeat 1", True),
    ]
    assert "“Handbook”, after ≈0 tokens" in plan.run.calls[2].forecast.reason
    with pytest.raises(UserError, match="needs a baseline"):
        plan_for(layout_for(CLAUDE), trial=Trial.BEFORE_AFTER)


def test_a_conversation_grows_even_where_the_layout_has_none():
    plan = plan_for(layout_for(CLAUDE), trial=Trial.CONVERSATION)
    assert [len(request.body["messages"]) for request in plan.requests] == [1, 3, 5]


def test_users_share_only_what_is_not_theirs():
    layout = layout_for(CLAUDE, opening="{{ticket}}")
    ticket = replace(layout.variable("ticket"), rate=Rate(Changes.USER))
    layout = set_variable(layout, ticket)
    assert not any(hit for _, hit in hits(plan_for(layout, trial=Trial.USERS)))
    assert hits(plan_for(layout))[1] == ("Repeat 1", True)


def test_a_fan_out_really_goes_at_once(server):
    together = threading.Barrier(2, timeout=30)

    def when_both_arrive(request):
        together.wait()
        return Answer()

    server.script += [when_both_arrive] * 2 + [Answer()] + [when_both_arrive] * 2
    plan = plan_for(layout_for(target_at(server)), trial=Trial.FAN_OUT, calls=2)
    assert [hit for _, hit in hits(plan)] == [False, False, False, True, True]
    assert {call.status for call in carry(plan).calls} == {Status.DONE}


def test_a_lifetime_probe_waits_and_predicts_the_expiry(server):
    for wait, alive in ((200, True), (400, False)):
        plan = plan_for(layout_for(CLAUDE), trial=Trial.LIFETIME, wait_seconds=wait)
        assert [hit for _, hit in hits(plan)] == [False, True, alive]
    shown = []
    plan = plan_for(layout_for(target_at(server)), trial=Trial.LIFETIME, wait_seconds=0.1)
    run = carry(plan, show=lambda run: shown.append(run.calls[2].status))
    assert Status.WAITING in shown
    assert "did not last the wait" in run.calls[2].explanation


@pytest.mark.parametrize("api", Api)
def test_no_two_arms_rounds_or_runs_share_a_start(server, api):
    tools = json.dumps([{"name": "look_up", "input_schema": {"type": "object"}}])
    layout = improved(target_at(server, api), rules=5)
    layout = add_block(layout, Block("tools", "Tools", Kind.TOOLS, text=tools), 0)
    layout = replace(layout, baseline=layout)
    plans = [plan_for(layout, trial=Trial.BEFORE_AFTER, calls=2, rounds=2) for _ in range(2)]
    starts = {json.dumps(request.body["tools"]) for plan in plans for request in plan.requests}
    assert len(starts) == 2 * 2 * 2
    assert "salt" in plans[0].run.notes[0]
    unsalted = plan_for(layout, start_cold=False).requests[0].body
    assert "description" not in json.dumps(unsalted["tools"])


def test_where_a_cache_key_partitions_the_prompt_is_left_alone():
    layout = layout_for(Target("gpt-6.1-sol"), rules=5)
    cold, plain = (plan_for(layout, start_cold=on).requests[0].body for on in (True, False))
    assert cold.pop("prompt_cache_key")
    assert cold == plain


def test_output_is_short_but_a_thinking_budget_is_kept():
    layout = replace(layout_for(Target("claude-haiku-4-5")), settings=Settings(8000))
    assert plan_for(layout).requests[0].body["max_tokens"] == 32
    body = plan_for(replace(layout, settings=Settings(8000, thinking="2000"))).requests[0].body
    assert (body["max_tokens"], body["thinking"]["budget_tokens"]) == (2032, 2000)


def dearest(plan):
    """A reply that writes the whole prompt and uses all its output."""
    size = int(plan.run.calls[0].forecast.usage.input_tokens)
    return Answer(size, written=size, output=32)


def test_targets_together_stop_before_the_cap(server):
    layout = layout_for(target_at(server), target_at(server, name="twin"))
    server.default = dearest(plan := plan_for(layout))
    cap = 3.2 * plan.run.calls[0].forecast.worst_cost
    run = run_of(layout, calls=5, max_cost=cap)
    costs = [call.cost for call in run.calls if call.status is Status.DONE]
    assert len(server.calls) == len(costs) >= 3
    assert sum(costs) <= cap
    assert sum("before passing the cap" in call.error for call in run.calls) == 2


def test_cheap_calls_go_on_though_their_worst_case_would_pass_the_cap(server):
    layout = layout_for(target_at(server))
    server.default = Answer(1000, read=990)
    cap = 1.5 * plan_for(layout).run.calls[0].forecast.worst_cost
    assert {call.status for call in run_of(layout, calls=4, max_cost=cap).calls} == {Status.DONE}


def test_a_prompt_far_larger_than_counted_raises_the_worst_case(server):
    server.default = Answer(300_000)
    run = run_of(layout_for(target_at(server)), calls=3)
    assert [call.status for call in run.calls][:2] == [Status.DONE, Status.REFUSED]


@pytest.mark.parametrize(
    ("api", "extra", "asked", "told"),
    [
        (
            Api.MESSAGES,
            {"diagnostics": {"cache_miss_reason": {"type": "tools_changed"}}},
            ("diagnostics", "previous_message_id", "msg_1"),
            "the tools changed",
        ),
        (
            Api.RESPONSES,
            {"prompt_cache_diagnostics": {"type": "cache_miss", "reason": "input_changed"}},
            ("prompt_cache_options", "comparison_response_id", "resp_1"),
            "the input changed",
        ),
    ],
)
def test_a_miss_is_explained_by_our_diff_and_the_provider(server, api, extra, asked, told):
    server.script += [Answer(), Answer(extra=extra)]
    call = run_of(layout_for(target_at(server, api)), calls=2, diagnose=True).calls[1]
    holder, name, value = asked
    assert server.calls[1].body[holder][name] == value
    assert "first differs from the call before in “Question”" in call.explanation
    assert f"The provider says {told}" in call.explanation


def test_a_whole_miss_is_explained_however_little_was_to_be_read(server):
    layout = layout_for(target_at(server), rules=60)
    report = Block("report", "Report", role=Role.USER, text="{{ticket}}" + "Figures. " * 9000)
    call = run_of(add_block(layout, report), calls=2).calls[1]
    assert 0 < call.forecast.read_low < 0.08 * call.forecast.usage.input_tokens
    assert "Less was read" in call.explanation


def test_misses_count_on_a_server_that_reports_only_hits(server):
    server.script += [Answer(1000, read=read) for read in (None, 900, None, None)]
    (target,) = summarize(run_of(layout_for(target_at(server, Api.CHAT), rules=5), calls=4)).targets
    assert (target.reference.hit_rate, target.improved.hit_rate) == (0, pytest.approx(0.3))


@given(st.floats(1e-6, 5000))
def test_the_worst_case_is_never_rounded_down(worst):
    forecast = Forecast(Usage(Basis.PREDICTED, 1), 0, 0, 0, worst)
    run = Run("", "", Experiment(), (), (Call(0, "", 0, "", 0, True, 0, forecast),))
    shown = float(run.worst_case().partition("$")[2].replace(",", ""))
    assert worst * (1 - 1e-6) <= shown <= worst * 1.1


def with_option(**option):
    body = {"max_tokens": 9, "messages": [{"role": "user", "content": "Hi"}], **option}
    return plan_for(
        layout_from_request(Request(Api.MESSAGES, CLAUDE.model, body)), start_cold=False
    ).run


def test_an_option_is_in_the_worst_case_if_it_has_a_price_and_needs_a_go_ahead_if_not():
    dearer, unknown = with_option(inference_geo="us"), with_option(service_tier="unheard-of")
    assert dearer.worst_cost() == pytest.approx(with_option().worst_cost() * 1.1)
    assert not dearer.unpriced
    assert unknown.unpriced
    assert "standard rates" in " ".join(unknown.notes)


def test_a_call_is_priced_as_the_provider_says_it_was_served(server):
    events = Answer().events("messages")
    events[0]["message"]["usage"]["inference_geo"] = "us"
    server.script += [Answer(), as_stream(events)]
    usual, dearer = run_of(layout_for(target_at(server), rules=5), calls=2).calls
    assert dearer.cost == pytest.approx(usual.cost * 1.1)
    assert "inference_geo: us" in dearer.explanation


def test_real_costs_count_against_the_cap_where_the_worst_case_is_unknown(server):
    layout = layout_for(target_at(server), rules=5)
    cost = run_of(layout, calls=1).calls[0].cost
    plan = plan_for(layout, calls=5, max_cost=cost * 2.5)
    calls = [replace(c, forecast=replace(c.forecast, worst_cost=None)) for c in plan.run.calls]
    run = carry(replace(plan, run=replace(plan.run, calls=tuple(calls))))
    assert [call.status for call in run.calls[:3]] == [Status.DONE, Status.DONE, Status.REFUSED]


def fanned_out(rounds):
    """The warmed calls all read, and are all faster."""
    run = plan_for(layout_for(CLAUDE, rules=5), trial=Trial.FAN_OUT, rounds=rounds).run
    for number, call in enumerate(run.calls):
        warm = call.arm == "Warmed first" and not call.opens
        usage = replace(call.forecast.usage, input_tokens=1200, read=1000 * warm)
        figures = {"first_token_seconds": 2 - warm, "cost": 1 if warm else 10}
        run = run.with_call(number, status=Status.DONE, reported=usage, **figures)
    return summarize(run).targets[0]


def test_a_burst_is_one_sample_of_latency_and_its_warming_call_is_in_its_cost():
    assert (fanned_out(1).faster_by, fanned_out(3).faster_by) == (None, 0.5)
    assert fanned_out(1).totals == (30, 13)


def timed(cold, warm, read=1000):
    run = plan_for(layout_for(CLAUDE, rules=5), calls=2, rounds=len(cold)).run
    for number, time in enumerate(t for pair in zip(cold, warm, strict=True) for t in pair):
        usage = replace(run.calls[0].forecast.usage, input_tokens=1200, read=read * (number % 2))
        run = run.with_call(number, status=Status.DONE, first_token_seconds=time, reported=usage)
    return summarize(run).targets[0]


def test_a_faster_first_token_is_claimed_only_when_the_calls_support_it():
    proven = timed([1.0, 1.2, 0.9], [0.3, 0.5, 0.25])
    assert proven.faster_by == pytest.approx(0.7)
    assert proven.improved.first_token == (0.3, 0.25, 0.5, 3)
    for unproven, why in (
        (timed([1.0], [0.1]), "Too few"),
        (timed([1.0, 1.2, 0.4], [0.3, 0.5, 0.25]), "do not show"),
        (timed([1.0, 1.2, 0.9], [0.3, 0.5, 0.25], read=0), "caching is not why"),
    ):
        assert unproven.faster_by is None
        assert why in unproven.latency


@given(st.lists(st.integers(), min_size=2, max_size=9, unique=True), st.integers(1, 8))
def test_the_chance_of_luck_equals_counting_every_split(times, size):
    size = min(size, len(times) - 1)

    def upsets(fast):
        return sum(quick > other for quick in fast for other in times if other not in fast)

    splits = [upsets(fast) for fast in combinations(times, size)]
    expected = sum(count <= splits[0] for count in splits) / len(splits)
    assert chance_of_luck(times[size:], times[:size]) == pytest.approx(expected)


def test_what_cannot_be_counted_needs_a_go_ahead_but_the_rest_is_still_capped():
    remote = Block("photo", "Photo", Kind.IMAGE, Role.USER, url="https://photos.invalid/a.png")
    run = plan_for(add_block(layout_for(CLAUDE), remote), max_cost=0.001).run
    assert run.unpriced == ["Claude Sonnet 5.5"]
    assert "plus an unknown amount" in run.worst_case()
    assert run.over_cap


def test_every_priced_model_has_a_worst_case_above_its_prediction():
    models = [model for model in load_catalog().models() if model.rates.input]
    models = [
        m for m in models if m.rates.write_long or m.mechanism is not Mechanism.OPENAI_BREAKPOINTS
    ]
    targets = [
        Target(m.id, lifetime=life, name=f"{m.id} {life}") for m in models for life in Lifetime
    ]
    layout = set_breakpoint(layout_for(*targets), "handbook", Lifetime.LONG)
    run = plan_for(layout, calls=1).run
    assert (run.unpriced, len(run.calls)) == ([], len(targets))
    assert all(call.forecast.worst_cost > call.forecast.cost for call in run.calls)


def test_every_recorded_request_is_planned_cold_and_with_short_output(shared):
    limits = re.compile(r'"max_?(?:completion_|output_?)?tokens": (\d+)', re.IGNORECASE)
    for line in (shared / "recorded/counts.jsonl").read_text().splitlines()[::5]:
        row = json.loads(line)
        layout = layout_from_request(Request(Api(row["api"]), row["model"], row["request"]))
        first, second = (r.body for r in plan_for(layout, calls=1, rounds=2).requests)
        assert first != second
        options = {name: value for name, value in first.items() if not isinstance(value, list)}
        budget = (first.get("thinking") or {}).get("budget_tokens", 0)
        assert 0 <= max(map(int, limits.findall(json.dumps(options)))) <= 32 + budget


def planned(api, **body):
    return plan_for(layout_from_request(Request(api, "gpt-5.5", body)), calls=1)


def test_an_imported_request_with_two_output_limits_has_both_cut_short():
    messages = [{"role": "user", "content": "Hi"}]
    plan = planned(Api.CHAT, messages=messages, max_tokens=9000, max_completion_tokens=8000)
    body = plan.requests[0].body
    assert (body["max_tokens"], body["max_completion_tokens"]) == (32, 32)


def test_the_salt_reaches_a_namespace_and_an_older_function():
    tool = {"name": "find", "description": "Finds.", "parameters": {"type": "object"}}
    group = {"type": "namespace", "name": "crm", "description": "Clients.", "tools": [tool]}
    older = planned(Api.CHAT, messages=[{"role": "user", "content": "Hi"}], functions=[tool])
    newer = planned(Api.RESPONSES, input="Hi", tools=[group])
    for plan, name in ((older, "functions"), (newer, "tools")):
        assert re.match(r"\[\w{8}\] ", plan.requests[0].body[name][0]["description"])


def test_adding_to_a_stored_conversation_is_disclosed():
    plan = planned(Api.RESPONSES, input="Hi", conversation="conv_1")
    assert "adds these calls to the stored conversation" in " ".join(plan.run.notes)


def test_a_first_call_that_reads_is_said_not_to_have_been_cold(server):
    server.default = Answer(read=900)
    (call,) = run_of(layout_for(target_at(server), rules=5), calls=1).calls
    assert "was not cold" in call.explanation
