import pytest

from cachewright.app.cache.outcome import Case, Miss
from cachewright.app.catalog.cost import cost_of
from cachewright.app.core.prefix import Lifetime
from cachewright.app.core.target import CacheMode
from tests.app.cache.prefixes import cache_of, part, prompt, route_to

FLASH = "gemini-3.8-flash"
SHORT = Lifetime.SHORT


def test_implicit_hits_are_a_range_and_last_five_minutes():
    cache = cache_of(FLASH)
    calls = [
        cache.call(prompt(part("book", 5000), part(at, 9), automatic=SHORT), at)
        for at in (0, 200, 600)
    ]
    assert [calls[1].usage(case).read for case in Case] == [0, 2500, 5000]
    assert (calls[2].read, calls[2].miss) == (0, Miss.EXPIRED)


@pytest.mark.parametrize(("added", "read"), [(2049, 10_000 - 2050), (2050, 10_000)])
def test_gemini_4_rebills_the_tail_unless_enough_is_added(added, read):
    cache, start = cache_of("gemini-4-carbon"), part("start", 10_000)
    cache.call(prompt(start, automatic=SHORT), 0)
    assert cache.call(prompt(start, part("more", added), automatic=SHORT), 1).read == read


def test_switching_the_cache_off_stops_writes_but_not_reads():
    cache, book = cache_of(FLASH), part("book", 5000)
    modes = None, None, SHORT, None
    assert [cache.call(prompt(book, automatic=mode), 0).read for mode in modes] == [0, 0, 0, 5000]


def test_an_object_is_paid_for_once_and_reads_do_not_extend_it():
    cache = cache_of(FLASH, mode=CacheMode.EXPLICIT)
    request = prompt(part("book", 10_000, SHORT), part("question", 1000), cache_seconds=1800)
    calls = [cache.call(request, at) for at in (0, 1799, 1800)]
    assert [(call.read, call.created) for call in calls] == [
        (10_000, 10_000),
        (10_000, 0),
        (10_000, 10_000),
    ]
    cost = cost_of(calls[0].usage(), route_to(FLASH).model.rates)
    assert cost[:4] == pytest.approx((0.0015, 0.0015, 0.015, 0.005))


@pytest.mark.parametrize(
    ("parts", "code"),
    [
        ([part("book", 100, SHORT)], "below-minimum"),
        ([part("book", 9000, SHORT), part("rules", 9, role="system")], "cache-conflict"),
        ([part("rules", 9, role="system")], "cache-conflict"),
    ],
)
def test_refused_objects(parts, code):
    cache = cache_of(FLASH, mode=CacheMode.EXPLICIT)
    assert cache.call(prompt(*parts, cache_name="cachedContents/a"), 0).refusal.code == code
