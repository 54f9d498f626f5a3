from dataclasses import replace

import pytest

from cachewright.app.catalog.registry import load_catalog
from cachewright.app.core.request import Api, Request
from cachewright.app.tokens.counter import Counter
from cachewright.app.wire.prefix import read_prefix
from cachewright.app.wire.reported import remember_count
from tests.app.wire.bodies import CLAUDE, MARK, MODELS, RULES, body_for, read, text, user


@pytest.mark.parametrize("api", list(Api))
@pytest.mark.parametrize("total", [20, 5_001])
def test_a_reported_count_replaces_the_estimate(api, total):
    assert not read(api, body_for(api)).reported
    remember_count(Request(api, MODELS[api], body_for(api)), total)
    prefix = read(api, body_for(api, stream=True, prompt_cache_key="fresh"))
    assert (prefix.tokens, prefix.reported, prefix.estimated, prefix.error) == (
        total,
        True,
        False,
        0,
    )
    assert min(segment.tokens for segment in prefix.segments) >= 0


def test_it_holds_only_while_the_counted_content_stands():
    request = Request(Api.MESSAGES, CLAUDE, body_for(Api.MESSAGES))
    remember_count(request, 999)

    def reported(model=CLAUDE, **fields):
        return read(Api.MESSAGES, body_for(Api.MESSAGES, **fields), model).reported

    assert reported(system=[text(RULES, **MARK)], max_tokens=5)
    assert not reported(system=RULES + " ")
    assert not reported(tool_choice={"type": "any"})
    assert not reported("claude-sonnet-5")
    logged = replace(request, line=3)
    assert not read_prefix(logged, load_catalog().model(CLAUDE), Counter(estimate=True)).reported


def test_the_surplus_goes_to_what_could_not_be_counted():
    body = {"messages": [user(text("Look:"), {"type": "image", "source": {"url": "u"}})]}
    before = read(Api.MESSAGES, body)
    remember_count(Request(Api.MESSAGES, CLAUDE, body), before.tokens + 1_500)
    after = read(Api.MESSAGES, body)
    assert [s.tokens for s in after.segments] == [before.segments[0].tokens, 1_500]
    assert before.missing and not after.missing
