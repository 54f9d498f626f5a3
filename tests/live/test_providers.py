"""The predictions against the real providers. It spends a few cents, so it runs only on request:

    CACHEWRIGHT_LIVE=1 pytest tests/live

A provider whose key is not in the environment is skipped.
"""

import os

import pytest

from cachewright.app.analysis.experiment import plan_experiment
from cachewright.app.analysis.experiment_setup import our_counts, verify_count
from cachewright.app.calls.keys import Grants
from cachewright.app.calls.ledger import recorded
from cachewright.app.calls.runs import Experiment, Status
from cachewright.app.core.request import Api
from cachewright.app.core.target import CacheMode, Target
from tests.app.calls.sample import MODELS, carry, layout_for

pytestmark = pytest.mark.skipif(
    os.environ.get("CACHEWRIGHT_LIVE") != "1", reason="set CACHEWRIGHT_LIVE=1 to make paid calls"
)

# Read now, because every test starts with these variables removed.
KEYS = {
    "claude": ("ANTHROPIC_API_KEY", os.environ.get("ANTHROPIC_API_KEY")),
    "gpt": ("OPENAI_API_KEY", os.environ.get("OPENAI_API_KEY")),
    "gemini": ("GEMINI_API_KEY", os.environ.get("GEMINI_API_KEY")),
}
TARGETS = [
    *(Target(model, api) for api, model in MODELS.items()),
    Target(MODELS[Api.GENERATE_CONTENT], Api.GENERATE_CONTENT, CacheMode.EXPLICIT),
]
CAP = 0.05  # USD for each target


@pytest.fixture(params=TARGETS, ids=lambda target: f"{target.api}-{target.mode or 'usual'}")
def layout(request, monkeypatch):
    maker = request.param.model.partition("-")[0]
    variable, key = KEYS[maker]
    if not key:
        pytest.skip(f"{variable} is not set")
    monkeypatch.setenv(variable, key)
    return layout_for(request.param, rules=450 if maker == "gemini" else 120)


def test_a_cold_and_a_warm_call_report_what_was_predicted(layout):
    run = carry(plan_experiment(layout, Experiment(calls=2, max_cost=CAP)))
    for call in run.calls:
        assert call.status is Status.DONE, call.error
        forecast, reported = call.forecast, call.reported
        slack = reported.input_tokens * max(forecast.error, 0.2 if forecast.estimated else 0.03)
        assert reported.input_tokens == pytest.approx(forecast.usage.input_tokens, abs=slack)
        assert forecast.read_low - slack <= reported.read <= forecast.read_high + slack
        if reported.written is not None:
            assert reported.written == pytest.approx(forecast.usage.written, abs=slack)
        assert call.cost <= forecast.worst_cost
    assert not recorded()


def test_the_count_endpoint_agrees(layout):
    (count,) = our_counts(layout)
    if count.route.api in (Api.CHAT, Api.INTERACTIONS):
        pytest.skip("this API has no count endpoint")
    verified = verify_count(count, Grants())
    assert not verified.problem
    assert count.ours == pytest.approx(verified.theirs, rel=0.2 if count.estimated else 0.03)
