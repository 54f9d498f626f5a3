import pytest

from cachewright.app.core.assumptions import Assumptions
from cachewright.app.layout.document import Layout
from cachewright.app.layout.file import dump_layout, parse_layout
from cachewright.app.layout.traffic import Arrivals, Measured, Traffic


@pytest.mark.parametrize(
    "make",
    [
        lambda: Traffic(calls_per_day=0),
        lambda: Traffic(calls_per_day=float("nan")),
        lambda: Traffic(hours_per_day=25),
        lambda: Measured("model", 1.1),
        lambda: Arrivals("calls.csv", "0 +5"),
        lambda: Arrivals("calls.csv", "soon"),
        lambda: Assumptions(gemini_implicit_hit_chance=2),
    ],
)
def test_impossible_values_are_refused(make):
    with pytest.raises(ValueError, match="must be"):
        make()


@pytest.mark.parametrize("conversations", [[[0, 2.5], [9]], [[3]], [[0, 1]]])
def test_arrivals_and_measured_rates_are_saved_with_the_layout(conversations):
    traffic = Traffic().with_arrivals(Arrivals.of("calls.csv", conversations))
    layout = Layout(traffic=traffic.with_measured("a", 0.1).with_measured("a", 0.5))
    assert parse_layout(dump_layout(layout), "saved") == layout
    assert layout.traffic.measured == (Measured("a", 0.5),)
