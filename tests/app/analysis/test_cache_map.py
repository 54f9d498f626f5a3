import json
import pickle
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cachewright.app.analysis.cache_map import cache_map, request_body
from cachewright.app.analysis.engine import routes_of
from cachewright.app.analysis.map_rows import Row, State, View
from cachewright.app.catalog.model import Tokenizer
from cachewright.app.core.prefix import Lifetime
from cachewright.app.core.request import Api, Request
from cachewright.app.core.target import CacheMode, Target
from cachewright.app.layout import edits
from cachewright.app.layout.document import (
    Block,
    Breakpoint,
    Kind,
    Layout,
    Role,
    Settings,
    Trim,
    Turn,
)
from cachewright.app.layout.examples import example_names, read_example
from cachewright.app.layout.variables import Changes, Rate, Variable
from cachewright.app.wire.adopt import layout_from_request
from cachewright.app.wire.render import render
from cachewright.app.wire.reported import remember_count

SONNET, HAIKU = Target("claude-sonnet-5-5"), Target("claude-haiku-4-5")
MARKED = Breakpoint(Lifetime.SHORT)
RULES = "".join(f"Rule {n}: refund any order that arrives late.\n" for n in range(150))
HANDBOOK = Block("handbook", "Handbook", text=RULES, breakpoint=MARKED)
CLOCK = Block("clock", "Clock", text="It is {{now}}.")
QUESTION = Block("question", "Question", role=Role.USER, text="{{question}}")


def row_of(*blocks, target=SONNET, view=View.REPEAT, **fields):
    layout = Layout(targets=(target,), blocks=(*blocks, QUESTION), **fields)
    return cache_map(layout, view).rows[0]


def fate(row, block_id):
    span = row.block_spans()[block_id]
    return span.state, span.stranded


def test_stable_text_is_written_once_and_then_read():
    first, repeat = row_of(HANDBOOK, view=View.FIRST), row_of(HANDBOOK)
    assert fate(first, "handbook") == (State.WRITTEN, False)
    assert fate(repeat, "handbook") == (State.READ, False)
    assert fate(repeat, "question") == (State.PLAIN, False)
    assert first.saving == pytest.approx(-0.25, abs=0.01)
    assert repeat.saving > 0.85


@pytest.mark.parametrize(("seconds", "notes"), [(60, 1), (86_400, 0)])
def test_a_read_that_a_fast_clock_will_end_says_so(seconds, notes):
    variables = (Variable("now", Rate(Changes.CLOCK, seconds)),)
    row = row_of(CLOCK, HANDBOOK, variables=variables)
    assert fate(row, "handbook") == (State.READ, False)
    assert [note.split(",")[0] for note in row.notes] == ["{{now}} changes every minute"] * notes
    assert row_of(HANDBOOK, CLOCK, variables=variables).notes == ()


def test_a_timestamp_strands_what_follows_and_is_named():
    row = row_of(CLOCK, HANDBOOK)
    assert fate(row, "handbook") == (State.WRITTEN, True)
    assert "{{now}} in “Clock” changes on every request" in row.block_spans()["handbook"].why
    assert row.culprit == "clock"
    assert row.verdict.endswith("more than uncached")


def test_a_variable_inside_a_block_strands_only_the_text_after_it():
    row = row_of(replace(HANDBOOK, text=f"{RULES}{{{{now}}}}\n{RULES}"))
    stranded = sum(span.tokens for span in row.spans if span.stranded)
    assert stranded == pytest.approx(row.counts["handbook"] / 2, rel=0.02)


@pytest.mark.parametrize("rate", [Rate(Changes.USER), Rate(Changes.ONE_OF, count=2)])
def test_another_user_does_not_share_this_users_values(rate):
    variables = (Variable("now", rate, ("Ann", "Bo")),)
    assert fate(row_of(CLOCK, HANDBOOK, variables=variables), "handbook") == (State.READ, False)
    other = row_of(CLOCK, HANDBOOK, variables=variables, view=View.OTHER_USER)
    assert fate(other, "handbook") == (State.WRITTEN, True)


def test_a_changing_cache_key_is_blamed():
    row = row_of(HANDBOOK, target=Target("gpt-6.2-sol"), settings=Settings(cache_key="{{id}}"))
    assert "setting" in row.block_spans()["handbook"].why
    assert row.culprit is None


def test_a_sliding_window_strands_the_history():
    turns = tuple(Turn("", f"Reply {n}. {RULES}") for n in range(4))
    talk = Block("talk", "Talk", Kind.CONVERSATION, Role.USER, turns=turns, breakpoint=MARKED)
    assert not any(span.stranded for span in row_of(HANDBOOK, talk).spans)
    sliding = row_of(HANDBOOK, replace(talk, trim=Trim.SLIDING, window=3))
    assert "drops its oldest turns" in next(s.why for s in sliding.spans if s.stranded)


def test_a_breakpoint_under_the_minimum_says_how_far():
    row = row_of(HANDBOOK, target=HAIKU)
    (flag,) = row.flags
    assert not flag.works
    assert (
        f"{4_096 - flag.tokens:,} tokens short of the minimum" in row.block_spans()["handbook"].why
    )
    assert row.verdict == "no saving"


def test_the_minimum_is_worded_for_what_is_known():
    row = Row("id", "Model", Tokenizer.O200K, minimum=1_024, error=0.05, estimated=True)
    assert row.against_minimum(1_000).startswith("too close to call")
    assert row.against_minimum(500) == "≈524 tokens short of the minimum of 1,024"
    assert "assumed" in replace(row, minimum_assumed_from="Older").against_minimum(2_000)
    assert replace(row, minimum=None).against_minimum(2_000) == "the minimum is unknown"


def test_an_implicit_cache_ignores_breakpoints_and_promises_nothing():
    row = row_of(replace(HANDBOOK, text=RULES * 3), target=Target("gemini-3.8-flash"))
    assert not row.flag_after("handbook").works
    assert any(flag.automatic for flag in row.flags)
    assert row.hit_chance == 0.5
    assert "not guaranteed" in row.block_spans()["handbook"].why


def test_one_refused_target_leaves_the_others():
    explicit = Target("gemini-3.8-flash", mode=CacheMode.EXPLICIT)
    refused, fine = cache_map(Layout(targets=(explicit, SONNET), blocks=(HANDBOOK, QUESTION))).rows
    assert "refuses" in refused.problem
    assert (refused.cost, refused.verdict) == (None, "refused")
    assert (fine.problem, fine.cost > 0) == (None, True)


def test_a_target_that_is_set_up_wrongly_leaves_the_others():
    wrong = Target("gpt-5.5", mode=CacheMode.EXPLICIT)
    broken, fine = cache_map(Layout(targets=(wrong, SONNET), blocks=(HANDBOOK, QUESTION))).rows
    assert "no explicit caching" in broken.problem
    assert fine.spans


def test_invalid_tool_json_is_a_message_in_the_row():
    row = row_of(Block("tools", "Order tools", Kind.TOOLS, text="[{"), HANDBOOK)
    assert "Order tools" in row.problem
    assert row.spans == ()


def test_an_unknown_price_is_not_zero():
    row = row_of(HANDBOOK, target=Target("my-own-model"))
    assert (row.cost, row.verdict) == (None, "price unknown")


def test_a_count_that_the_provider_reported_replaces_the_estimate():
    layout = Layout(targets=(Target("gpt-6.2-sol"),), blocks=(CLOCK, QUESTION))
    assert cache_map(layout).rows[0].estimated
    remember_count(render(layout, routes_of(layout)[0]).request, 31)
    row = cache_map(layout).rows[0]
    assert (row.reported, row.count(row.tokens)) == (True, "31")


def test_the_baseline_is_priced_beside_the_edit():
    flawed = Layout(targets=(SONNET,), blocks=(CLOCK, HANDBOOK, QUESTION))
    row = cache_map(edits.move_block(edits.pin_baseline(flawed), "clock", 1)).rows[0]
    assert row.baseline_cost == cache_map(flawed).rows[0].cost
    assert row.cost < row.baseline_cost / 5


def test_the_body_is_the_call_that_the_map_shows():
    now = Variable("now", samples=("noon",))
    layout = Layout(targets=(SONNET,), blocks=(CLOCK, HANDBOOK, QUESTION), variables=(now,))
    clock, handbook = json.loads(request_body(layout, SONNET.id, View.REPEAT)[0])["system"]
    assert clock["text"] == "It is noon."
    assert "cache_control" in handbook


def adds_up(shown):
    for row in shown.rows:
        assert sum(span.tokens for span in row.spans) == row.tokens
        assert all(span.tokens > 0 and span.why for span in row.spans)
        states = [list(State).index(span.state) for span in row.spans]
        assert states == sorted(states)
        for block_id, count in row.counts.items():
            assert sum(span.tokens for span in row.spans if span.block == block_id) == count


@pytest.mark.parametrize("name", example_names())
@pytest.mark.parametrize("view", View)
def test_every_example_adds_up_and_crosses_processes(name, view):
    shown = cache_map(read_example(name), view)
    adds_up(shown)
    assert not any(row.problem for row in shown.rows)
    assert pickle.loads(pickle.dumps(shown)) == shown


@given(
    st.lists(
        st.tuples(
            st.sampled_from(["", "Hi {{who}}", RULES, f"{RULES}{{{{now}}}}"]),
            st.sampled_from(Role),
            st.sampled_from([None, MARKED, Breakpoint(Lifetime.LONG)]),
        ),
        max_size=6,
    ),
    st.sampled_from([None, *CacheMode]),
    st.sampled_from(View),
)
def test_any_layout_adds_up(specs, mode, view):
    blocks = tuple(
        Block(f"b{n}", f"B{n}", text=text, role=role, breakpoint=point)
        for n, (text, role, point) in enumerate(specs)
    )
    models = "claude-haiku-4-5", "gpt-6.2-sol", "gpt-5.5", "gemini-3.8-flash", "local"
    targets = tuple(Target(model, mode=mode) for model in models)
    adds_up(cache_map(Layout(targets=targets, blocks=blocks), view))


@pytest.mark.parametrize("target", [HAIKU, Target("gpt-4"), replace(SONNET, mode=CacheMode.OFF)])
def test_text_that_could_not_be_cached_anyway_is_not_stranded(target):
    row = row_of(CLOCK, HANDBOOK, target=target)
    assert not any(span.stranded for span in row.spans)
    assert row.culprit is None


def test_stranded_text_after_the_last_breakpoint_says_that_it_needs_one():
    spans = row_of(CLOCK, HANDBOOK, Block("faq", "FAQ", text=RULES)).block_spans()
    assert "also needs a breakpoint" in spans["faq"].why
    assert "also needs a breakpoint" not in spans["handbook"].why


def test_a_cache_that_cannot_be_switched_off_says_so():
    row = row_of(replace(HANDBOOK, text=RULES * 3), target=Target("gpt-5.5", mode=CacheMode.OFF))
    assert fate(row, "handbook") == (State.READ, False)
    assert "even with caching switched off" in row.notes[0]
    assert not any("switched off" in span.why for span in row.spans)
    for model in ("claude-sonnet-5-5", "gpt-6.2-sol"):
        assert row_of(HANDBOOK, target=Target(model, mode=CacheMode.OFF)).notes == ()


@pytest.mark.parametrize(
    ("option", "factor", "note"),
    [({"inference_geo": "us"}, 1.1, "Priced at"), ({"speed": "warp"}, 1, "No price is listed")],
)
def test_an_imported_option_is_priced_and_noted(option, factor, note):
    body = {"model": SONNET.model, "max_tokens": 9, "messages": [{"role": "user", "content": "Hi"}]}
    plain, layout = (
        layout_from_request(Request(Api.MESSAGES, SONNET.model, body | extra))
        for extra in ({}, option)
    )
    row = cache_map(replace(layout, baseline=layout)).rows[0]
    assert row.cost == row.baseline_cost == pytest.approx(cache_map(plain).rows[0].cost * factor)
    assert row.notes[0].startswith(note)


def test_a_breakpoint_counts_its_blocks_and_what_the_provider_adds():
    row = cache_map(read_example("support-bot")).rows[0]
    ahead = sum(list(row.counts.values())[:2])
    assert row.added_before(row.flags[0].tokens) == row.flags[0].tokens - ahead > 0
