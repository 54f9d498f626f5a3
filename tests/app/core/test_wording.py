from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cachewright.app.core.wording import Dollars, percent


@pytest.mark.parametrize(
    ("bills", "shown"),
    [
        ((1562.68, 227.36, None), ["$1,563", "$227", "unknown"]),
        ((1562.68, 7.261), ["$1,562.68", "$7.26"]),
        ((0.38, 4.166), ["$0.38", "$4.17"]),
        ((0.0123, 0.09), ["$0.0123", "$0.0900"]),
    ],
)
def test_bills_seen_together_have_one_precision(bills, shown):
    assert list(map(Dollars.for_bills(bills), bills)) == shown


def test_an_estimate_is_marked_and_nothing_is_never_negative():
    rough = Dollars(0, estimated=True)
    assert [rough(-3.2), rough(-0.2), rough(None)] == ["≈−$3", "≈$0", "unknown"]


def test_nearly_all_is_not_all():
    assert [percent(0.998), percent(1.0), percent(1.25)] == ["99%", "100%", "125%"]


@given(st.lists(st.floats(0, 1e7), min_size=1, max_size=7), st.sampled_from([0, 2, 4]))
def test_parts_add_up_as_shown_and_stay_within_a_unit(amounts, places):
    dollars = Dollars(places)
    shown = *dollars.parts(amounts, sum(amounts)), dollars(sum(amounts))
    *parts, total = (Decimal(text[1:].replace(",", "")) for text in shown)
    assert sum(parts) == total
    assert [float(part) for part in parts] == pytest.approx(amounts, abs=1.001 * 10**-places)
