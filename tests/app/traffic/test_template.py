from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cachewright.app.cache.mechanisms import open_cache
from cachewright.app.core.target import CacheMode, Target
from cachewright.app.layout.document import Block, Breakpoint, Kind, Role, Settings, Trim
from cachewright.app.layout.traffic import Traffic
from cachewright.app.layout.values import Moment
from cachewright.app.layout.variables import Changes, Rate, Variable
from cachewright.app.traffic.replay import moments
from cachewright.app.traffic.template import MarkableTemplate, template_of
from cachewright.app.wire.compile import compile_prefix
from tests.app.traffic.layouts import (
    LONG,
    SHORT,
    SONNET,
    Words,
    history,
    layout_of,
    question,
    route_of,
    text,
)

TOOLS = """[{"name": "find", "description": "Looks things up", "input_schema": {"type": "object"}},
{"name": "mail", "description": "Writes to {{team}}", "input_schema": {"type": "object"}}]"""
lifetimes = st.sampled_from([None, None, SHORT])
variables = st.sampled_from([None, None, "hour", "minute", "team", "user", "topic", "question"])


@st.composite
def layouts(draw, targets):
    blocks = [Block("tools", "tools", Kind.TOOLS, text=TOOLS)] if draw(st.booleans()) else []
    for name in "ab":
        block = text(name, 4200, None, draw(lifetimes))
        if variable := draw(variables):
            block = replace(block, text=f"{block.text}{{{{{variable}}}}} " + "more " * 300)
        blocks.append(replace(block, rate=draw(st.sampled_from([None, None, Rate(Changes.USER)]))))
    if draw(st.booleans()):
        blocks.append(history(draw(lifetimes), trim=draw(st.sampled_from(Trim)), window=3))
    blocks.append(question(lifetime=draw(lifetimes)))
    if draw(st.booleans()):
        once = draw(st.booleans())
        blocks.append(text("note", 30, draw(variables), role=Role.USER, this_turn_only=once))
    key = draw(st.sampled_from([None, "{{user}}"]))
    return layout_of(draw(st.sampled_from(targets)), *blocks, settings=Settings(cache_key=key))


def both_ways(layout, turns):
    route, counter = route_of(layout), Words()
    template = template_of(layout, route, counter)
    simulated, rendered = open_cache(route), open_cache(route)
    traffic = Traffic(1500, users=2, turns=turns, gap_seconds=30)
    for (moment,) in moments(traffic, 16, 1):
        yield (
            simulated.call(template.prefix(moment), moment.at),
            rendered.call(compile_prefix(layout, route, counter, moment), moment.at),
        )


WITH_BREAKPOINTS = [
    Target(model, mode=mode)
    for model in (SONNET, "gpt-6.2-sol")
    for mode in (CacheMode.AUTOMATIC, CacheMode.EXPLICIT)
]


@given(
    layouts([*WITH_BREAKPOINTS, Target("gemini-3.8-flash", mode=CacheMode.EXPLICIT)]),
    st.sampled_from([2, 14]),
)
def test_a_template_predicts_as_the_rendered_bodies_do(layout, turns):
    for simulated, rendered in both_ways(layout, turns):
        assert simulated.usage() == rendered.usage()


@given(layouts([Target("gemini-3.8-flash"), Target("my-own-model")]), st.sampled_from([2, 14]))
def test_without_breakpoints_it_differs_only_by_framing_and_the_start_of_a_value(layout, turns):
    for simulated, rendered in both_ways(layout, turns):
        assert simulated.input_tokens == rendered.input_tokens
        assert simulated.read == pytest.approx(rendered.read, abs=25)


def test_a_long_history_is_as_long_as_when_rendered():
    layout = layout_of(Target(SONNET), text("rules", 2000), history(), question(lifetime=SHORT))
    route, counter = route_of(layout), Words()
    template, cache = template_of(layout, route, counter), open_cache(route)
    before = 0
    for turn in range(40):
        outcome = cache.call(template.prefix(Moment(turn=turn)), turn)
        assert (
            outcome.input_tokens == compile_prefix(layout, route, counter, Moment(turn=turn)).tokens
        )
        assert outcome.read == before
        before += outcome.write_short


def test_samples_of_different_lengths_count_at_their_mean():
    layout = layout_of(Target(SONNET), text("file", 1, "file", role=Role.USER))
    sizes = []
    for samples in (["word " * 100, "word " * 900], ["word " * 500]):
        varied = replace(layout, variables=(Variable("file", samples=tuple(samples)),))
        sizes.append(template_of(varied, route_of(layout), Words()).prefix(Moment()).tokens)
    assert sizes[0] == sizes[1]


@given(layouts(WITH_BREAKPOINTS), st.data())
def test_moving_breakpoints_on_a_template_equals_compiling_again(layout, data):
    ids = st.sampled_from([block.id for block in layout.blocks])
    chosen = data.draw(st.dictionaries(ids, st.sampled_from([SHORT, LONG]), max_size=3))
    blocks = tuple(replace(b, breakpoint=Breakpoint(chosen.get(b.id))) for b in layout.blocks)
    route, counter = route_of(layout), Words()
    compiled = template_of(replace(layout, blocks=blocks), route, counter)
    moved = MarkableTemplate(layout, route, counter).marked(chosen)
    caches = {template: open_cache(route) for template in (compiled, moved)}
    for turn in range(11):
        one, other = (cache.call(t.prefix(Moment(turn=turn)), turn) for t, cache in caches.items())
        assert one.usage() == other.usage()
