import pytest

from cachewright.app.cache.outcome import Effect, Miss
from cachewright.app.catalog.cost import cost_of, uncached_cost
from cachewright.app.core.prefix import Content, Lifetime, Section, Setting
from tests.app.cache.prefixes import billed, cache_of, part, prompt, route_to

OPUS = "claude-opus-5-5"
SHORT, LONG = Lifetime


@pytest.mark.parametrize(
    ("calls", "gap", "lifetime", "uncached", "cached"),
    [
        (10, 60, SHORT, 2.00, 0.34),
        (2, 60, SHORT, 0.40, 0.26),
        (6, 600, SHORT, 1.20, 1.50),
        (6, 600, LONG, 1.20, 0.45),
    ],
)
def test_cost_of_a_50_000_token_prefix(calls, gap, lifetime, uncached, cached):
    cache, rates = cache_of(OPUS), route_to(OPUS).model.rates
    request = prompt(part("handbook", 50_000, lifetime))
    usages = [cache.call(request, call * gap).usage() for call in range(calls)]
    assert sum(uncached_cost(usage, rates).total for usage in usages) == pytest.approx(uncached)
    assert sum(cost_of(usage, rates).total for usage in usages) == pytest.approx(cached)


def blocks(count, **later):
    parts = [part(n, 100, **(later if n > 15 else {})) for n in range(1, count + 1)]
    return prompt(*parts[:-1], parts[-1]._replace(marker=SHORT))


@pytest.mark.parametrize(("marker", "read", "miss"), [(34, 1500, None), (35, 0, Miss.OUT_OF_REACH)])
def test_a_marker_looks_back_twenty_positions(marker, read, miss):
    cache = cache_of(OPUS)
    cache.call(blocks(15), 0)
    outcome = cache.call(blocks(marker), 1)
    assert (outcome.read, outcome.miss) == (read, miss)


@pytest.mark.parametrize(("model", "read"), [(OPUS, 1500), (f"us.anthropic.{OPUS}-v1:0", 0)])
def test_adjacent_tool_results_share_a_position_on_the_claude_api(model, read):
    cache = cache_of(model)
    cache.call(blocks(15), 0)
    assert cache.call(blocks(60, content=Content.TOOL_RESULT), 1).read == read


def test_only_marked_places_are_entries():
    cache = cache_of(OPUS)
    cache.call(prompt(part("rules", 2000), part("one", 10, SHORT)), 0)
    assert billed(cache.call(prompt(part("rules", 2000), part("two", 10, SHORT)), 1)) == (
        0,
        2010,
        0,
    )


def test_mixed_lifetimes_are_billed_from_the_longest_hit():
    cache = cache_of(OPUS)
    start = part("tools", 1000, LONG)
    cache.call(prompt(start), 0)
    request = prompt(start, part("b", 2000, LONG), part("c", 400, SHORT), part("d", 30))
    assert billed(cache.call(request, 1)) == (1000, 400, 2000)
    later = cache.call(request, 1000)
    assert billed(later) == (3000, 400, 0)
    assert (later.miss, later.missed_tokens) == (Miss.EXPIRED, 3400)
    assert [p.effect for p in later.breakpoints] == [Effect.READ, Effect.READ, Effect.WRITTEN]


def test_a_write_is_readable_once_the_first_reply_begins():
    cache, request = cache_of(OPUS), prompt(part("rules", 2000, SHORT))
    cache.call(request, 0, 2)
    early = cache.call(request, 1, 3)
    assert (billed(early), early.miss) == ((0, 2000, 0), Miss.NOT_READY)
    assert cache.call(request, 2, 4).read == 2000


def test_a_marker_under_the_minimum_does_nothing():
    cache, request = cache_of(OPUS), prompt(part("rules", 511, SHORT))
    cache.call(request, 0)
    outcome = cache.call(request, 1)
    assert (billed(outcome), outcome.breakpoints[0].effect) == ((0, 0, 0), Effect.BELOW_MINIMUM)


def test_the_automatic_marker_lands_on_the_last_block_that_takes_one():
    request = prompt(part("a", 900), part("thought", 50, markable=False), automatic=LONG)
    (placed,) = cache_of(OPUS).call(request, 0).breakpoints
    assert placed == (0, 900, LONG, True, Effect.WRITTEN)


@pytest.mark.parametrize(
    ("section", "read"), [(Section.TOOLS, 0), (Section.SYSTEM, 600), (Section.MESSAGES, 1300)]
)
def test_a_setting_loses_its_section_and_what_follows(section, read):
    cache = cache_of(OPUS)
    tools = part("tools", 600, SHORT, section=Section.TOOLS)
    parts = tools, part("rules", 700, SHORT, "system"), part("question", 50, SHORT)
    cache.call(prompt(*parts), 0)
    assert cache.call(prompt(*parts, settings=(Setting("x", "y", section),)), 1).read == read


@pytest.mark.parametrize(
    ("markers", "automatic", "code"),
    [
        ([SHORT] * 5, None, "too-many-breakpoints"),
        ([SHORT] * 4 + [None], SHORT, "too-many-breakpoints"),
        ([SHORT, LONG], None, "ttl-order"),
        ([SHORT, None], LONG, "ttl-order"),
        ([LONG], SHORT, "ttl-order"),
        ([LONG, SHORT, SHORT], SHORT, None),
    ],
)
def test_refusals(markers, automatic, code):
    request = prompt(*(part(n, 900, m) for n, m in enumerate(markers)), automatic=automatic)
    outcome = cache_of(OPUS).call(request, 0)
    assert (outcome.refusal and outcome.refusal.code) == code
    assert any(billed(outcome)) == (code is None)


def test_a_marker_on_empty_text_and_an_automatic_one_on_bedrock_are_refused():
    empty = prompt(part("rules", 900), part("", 0, SHORT, markable=False))
    assert cache_of(OPUS).call(empty, 0).refusal[::2] == ("unmarkable-block", 1)
    automatic = prompt(part("rules", 900), automatic=SHORT)
    assert "Bedrock" in cache_of(f"us.anthropic.{OPUS}-v1:0").call(automatic, 0).refusal.message
