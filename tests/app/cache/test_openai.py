from dataclasses import replace

import pytest

from cachewright.app.cache.outcome import Case, Effect, Miss
from cachewright.app.core.prefix import Lifetime, Section, Setting
from cachewright.app.core.request import Api
from tests.app.cache.prefixes import billed, cache_of, part, prompt

SOL = "gpt-6.2-sol"
SHORT, LONG = Lifetime


def two_parts(first, second, **fields):
    return prompt(part("rules", 2000, first, "system"), part("file", 3000, second), **fields)


@pytest.mark.parametrize(
    ("cached", "first", "second", "bill"),
    [
        (None, LONG, SHORT, (0, 3000, 2000)),
        (None, SHORT, LONG, (0, 0, 5000)),
        (SHORT, None, LONG, (0, 0, 5000)),
        (LONG, None, SHORT, (2000, 3000, 0)),
    ],
)
def test_the_guides_billing_rows(cached, first, second, bill):
    cache = cache_of(SOL)
    if cached:
        cache.call(prompt(part("rules", 2000, cached, "system")), 0)
    assert billed(cache.call(two_parts(first, second, automatic=SHORT), 1)) == bill


def test_unmarked_instructions_are_rewritten_and_read_only_at_best():
    cache = cache_of(SOL)
    for at, question in enumerate(("one", "two")):
        parts = part("rules", 2000, role="system"), part(question, 20)
        outcome = cache.call(prompt(*parts, automatic=SHORT), at)
    assert billed(outcome) == (0, 2020, 0)
    best = outcome.usage(Case.MOST_HITS)
    assert (best.read, best.write_short) == (2000, 20)


def test_implicit_mode_reads_earlier_message_ends_and_explicit_mode_does_not():
    first = prompt(part("rules", 2000, role="system"), part("one", 20), automatic=SHORT)
    grown = (*first.segments, part("reply", 50, role="assistant"), part("two", 20, SHORT))
    for automatic, read, miss in ((SHORT, 2020, None), (None, 0, Miss.OUT_OF_REACH)):
        cache = cache_of(SOL)
        cache.call(first, 0)
        outcome = cache.call(prompt(*grown, automatic=automatic), 1)
        assert (outcome.read, outcome.miss) == (read, miss)


def test_extending_a_message_buries_its_old_end():
    cache = cache_of(SOL)
    cache.call(prompt(part("file", 2000), automatic=SHORT), 0)
    longer = prompt(part("file", 2000, ends_message=False), part("more", 9), automatic=SHORT)
    assert cache.call(longer, 1).read == 0


def test_explicit_mode_with_no_markers_neither_reads_nor_writes():
    cache = cache_of(SOL)
    cache.call(two_parts(SHORT, SHORT), 0)
    assert billed(cache.call(two_parts(None, None), 1)) == (0, 0, 0)


@pytest.mark.parametrize(("automatic", "ignored"), [(None, 2), (SHORT, 3)])
def test_four_breakpoints_write(automatic, ignored):
    request = prompt(*(part(n, 1100, SHORT) for n in range(6)), part("q", 9), automatic=automatic)
    effects = [placed.effect for placed in cache_of(SOL).call(request, 0).breakpoints]
    assert effects == [Effect.IGNORED] * ignored + [Effect.WRITTEN] * 4


def test_a_read_extends_12_hours_by_30_minutes_at_most():
    cache, request = cache_of(SOL), two_parts(LONG, None)
    reads = [cache.call(request, hours * 3600).read for hours in (0, 11.9, 12.3, 12.9)]
    assert reads == [0, 2000, 2000, 0]


def test_chat_completions_has_no_12_hours():
    assert billed(cache_of(SOL, api=Api.CHAT).call(two_parts(LONG, None), 0)) == (0, 2000, 0)


def test_a_cache_key_partitions_the_cache():
    cache, request = cache_of(SOL), two_parts(SHORT, None)
    keyed = (replace(request, settings=(Setting("key", k, Section.TOOLS),)) for k in "aba")
    assert [cache.call(each, 0).read for each in keyed] == [0, 0, 2000]


def words(text):
    count = lambda text: len(text.split())  # noqa: E731
    return prompt(part(text, count(text), text=text), count=count, automatic=SHORT)


@pytest.mark.parametrize(
    ("model", "shared", "read", "best"),
    [("gpt-5.4", 1023, 0, 0), ("gpt-5.4", 1400, 1280, 0), ("gpt-5.5", 3000, 2048, 2944)],
)
def test_earlier_models_match_inside_a_part_and_round_down(model, shared, read, best):
    cache = cache_of(model)
    cache.call(words("same " * shared + "one " * 50), 0)
    outcome = cache.call(words("same " * shared + "two " * 50), 1)
    assert (billed(outcome), outcome.read_at_best) == ((read, 0, 0), best)
    assert [outcome.usage(case).read for case in Case] == [0, read * 0.85, best or read]


def test_the_best_of_many_earlier_texts_is_found():
    cache = cache_of("gpt-5.4")
    for at, tenant in enumerate([*range(50), 7]):
        outcome = cache.call(words("rules " * 100 + f"t{tenant} " * 1200 + f"time{at}"), at)
    assert outcome.read == 1280


def test_an_earlier_model_may_hold_its_own_reply():
    cache, first = cache_of("gpt-5.4"), part("question", 1100)
    cache.call(prompt(first), 0)
    outcome = cache.call(prompt(first, part("reply", 500, role="assistant"), part("next", 9)), 1)
    assert (outcome.read, outcome.read_at_best) == (1024, 1536)
