import pytest

from cachewright.app.analysis.log_summary import summarize_log
from tests.app.importers.samples import HANDBOOK, body, iso, log, prose, timed


def usage(read):
    return {"input_tokens": 1_000 - read, "cache_read_input_tokens": read, "output_tokens": 5}


def test_reported_usage_stands_beside_the_prediction():
    records = [
        {"at": iso(60), "user": "ada", "request": body(), "usage": usage(900)},
        {"at": iso(0), "user": "ada", "request": body(), "usage": usage(0)},
        {"at": iso(120), "user": "bob", "request": body("Write a title.")},
    ]
    summary = summarize_log(log(records) + b"oops", "log")
    assert (summary.whole.requests, summary.whole.reported.calls) == (3, 2)
    assert summary.whole.reported.hit_rate == 0.45
    assert [period.reported.hit_rate for period in summary.periods] == [0, 0.9, None]
    assert [period.predicted.hit_rate for period in summary.periods] == pytest.approx(
        [0, 1, 0], abs=0.02
    )
    assert [(part.name, part.requests) for part in summary.users] == [("ada", 2), ("bob", 1)]
    assert [part.requests for part in summary.prompts] == [2, 1]
    assert (summary.cache_keys, summary.one_off_share) == ((), 0)
    assert [problem.line for problem in summary.problems] == [4]


def test_cache_keys_in_a_log_without_times():
    requests = [
        {"model": "gpt-5.5", "instructions": HANDBOOK * 2, "input": "Hi", "prompt_cache_key": key}
        for key in "aab"
    ]
    summary = summarize_log(log(requests), "log")
    assert [(part.name, part.predicted.read > 0) for part in summary.cache_keys] == [
        ("a", True),
        ("b", False),
    ]
    assert (summary.timed, [period.start for period in summary.periods]) == (False, [1, 2, 3])


def test_one_off_text_in_a_large_log_is_estimated():
    summary = summarize_log(log(timed(body(HANDBOOK, prose(n, 1_800)) for n in range(60))), "log")
    assert 0.3 < summary.one_off_share < 0.6
