import pytest

from cachewright.app.core.spreadsheet import text_cell


@pytest.mark.parametrize("text", ["=1+1", "+A1", "-A1", "@SUM(A1)", "  =A1", "\tA1", "＝A1"])
def test_a_formula_stays_text(text):
    assert text_cell(text) == f"'{text}"


def test_numbers_and_words_are_left_alone():
    assert [text_cell(value) for value in (-1.5, 0, "a=b", None)] == ["-1.5", "0", "a=b", ""]
