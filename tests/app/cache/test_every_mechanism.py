import tracemalloc
from itertools import takewhile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cachewright.app.cache import entries, shared_start
from cachewright.app.cache.mechanisms import Caches, minimum_of, open_cache
from cachewright.app.cache.outcome import Case
from cachewright.app.core.prefix import Lifetime
from cachewright.app.core.request import Api
from cachewright.app.core.target import CacheMode
from tests.app.cache.prefixes import cache_of, part, prompt, route_to

MODELS = [
    ("claude-sonnet-4-6", None),
    ("gpt-6.2-sol", None),
    ("gpt-5.4", None),
    ("gemini-4-carbon", None),
    ("gemini-3.8-flash", CacheMode.EXPLICIT),
    ("my-own-model", None),
]
markers = st.sampled_from([None, None, *Lifetime])
parts = st.builds(part, st.sampled_from([10, 1500, 4500]), st.just(0), markers).map(
    lambda segment: segment._replace(tokens=segment.key)
)
prompts = st.builds(
    lambda segments, automatic: prompt(*segments, automatic=automatic, uncached_tokens=3),
    st.lists(parts, max_size=5),
    markers,
)


def common(one, other):
    return [a for a, _ in takewhile(lambda pair: pair[0] == pair[1], zip(one, other, strict=False))]


@pytest.mark.parametrize(("model", "mode"), MODELS)
@given(calls=st.lists(st.tuples(prompts, st.sampled_from([0, 60, 2000, 90_000])), max_size=8))
def test_usage_adds_up_and_only_what_was_sent_before_is_read(model, mode, calls):
    route = route_to(model, mode=mode)
    cache, now, sent = open_cache(route), 0, []
    for request, gap in calls:
        now += gap
        outcome = cache.call(request, now, now + 1)
        usages = [outcome.usage(case) for case in Case]
        assert usages[0].read <= usages[1].read <= usages[2].read
        for usage in usages:
            assert usage.input_tokens == request.tokens
            assert min(usage.plain, usage.write_short, usage.write_long) >= 0
        sizes = [segment.tokens for segment in request.segments]
        seen = max((sum(common(sizes, other)) for other in sent), default=0)
        assert outcome.created or outcome.read <= seen
        assert not outcome.read or outcome.created or seen >= minimum_of(route)
        sent.append(sizes)


@pytest.mark.parametrize(("model", "mode"), MODELS)
@given(request=prompts)
def test_a_repeat_writes_nothing_and_a_long_wait_forgets(model, mode, request):
    cache = cache_of(model, mode=mode)
    cold, repeat, late = (cache.call(request, at) for at in (0, 1, 1e6))
    assert (repeat.write_short, repeat.write_long, repeat.created) == (0, 0, 0)
    assert repeat.read >= cold.write_short + cold.write_long
    assert late.usage() == cold.usage()


def test_a_log_keeps_one_cache_per_model():
    caches, request = Caches(), prompt(part("rules", 2000, Lifetime.SHORT))
    routes = [route_to(model) for model in ("claude-opus-5-5", "claude-sonnet-4-6")]
    assert [caches.call(route, request, 0).read for route in routes * 2] == [0, 0, 2000, 2000]


def test_an_earlier_chat_call_does_not_shorten_a_12_hour_entry():
    caches, request = Caches(), prompt(part("rules", 2000, Lifetime.LONG))
    caches.call(route_to("gpt-6.2-sol", api=Api.CHAT), prompt(part("other", 10)), 0)
    route = route_to("gpt-6.2-sol", api=Api.RESPONSES)
    assert caches.call(route, request, 1).write_long == 2000
    assert caches.call(route, request, 7200).read == 2000


def test_a_long_log_takes_bounded_memory_and_still_hits(monkeypatch):
    monkeypatch.setattr(entries, "MOST_ENTRIES", 200)
    monkeypatch.setattr(shared_start, "MOST_CHARACTERS", 100_000)
    cache = cache_of("my-own-model")
    tracemalloc.start()
    for at in range(3000):
        text = "same " * 1000 + f"|{at}"
        outcome = cache.call(prompt(part(text, 6000, text=text), count=len), at)
    held, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert outcome.read > 5000
    assert held < 1_000_000  # of 15 MB sent
