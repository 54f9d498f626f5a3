import pytest
from hypothesis import given
from hypothesis import strategies as st

from cachewright.app.importers.inference.alignment import shared_runs
from cachewright.app.importers.inference.spans import template_of
from tests.app.importers.samples import HANDBOOK, prose

WORDS = st.lists(st.sampled_from(["a", "bb", " ", "\n", "12:30", ".", "漢", "x: ", prose(1)])).map(
    "".join
)


@pytest.mark.parametrize(
    "values",
    [
        ("2026-11-02T09:00:01Z", "2026-11-02T09:00:21Z"),
        ("Monday, November 2, 2026 at 9:05 AM", "Monday, November 2, 2026 at 9:06 AM"),
        ("3f2b8c1e-55aa-4c0d-9e21-7b6d0c9a1f44", "3f2b8c1e-55aa-4c0d-9e21-7b6d0c9a1f45"),
        ("ann.lee@example.com", "ann.law@example.com"),
        ("Johann", "Johanna", "Jo"),
        (prose("one", 2_000)[:-1] + " one", prose("two", 2_000)[:-1] + " two"),
    ],
    ids=range(6),
)
@pytest.mark.parametrize(
    "fixed", [HANDBOOK, "Be kind. " * 800, "Be kind.\n" * 800, "请保持礼貌。" * 800], ids=range(4)
)
def test_whole_values_are_found_inside_long_text(values, fixed):
    texts = [f"[{n}] {fixed} <{value}> {fixed}" for n, value in enumerate(values)]
    pieces, spans = template_of(texts)
    assert spans[1:] == [values]
    assert pieces == ["[", f"] {fixed} <", f"> {fixed}"]


def test_a_line_that_only_some_have():
    pieces, spans = template_of(
        [f"{HANDBOOK}\n{extra}Sign off." for extra in ("", "Be formal.\n", "")]
    )
    assert (pieces, spans) == ([f"{HANDBOOK}\n", "Sign off."], [("", "Be formal.\n", "")])


def test_labels_between_long_values_are_kept():
    texts = [
        f"Context:\n{prose(n, 300)}!{n}\n\nQuestion: q{n} {prose(-n, 30)}" for n in range(1, 7)
    ]
    assert template_of(texts).pieces == ["Context:\n", "\n\nQuestion: ", ""]


@given(st.lists(WORDS, min_size=1, max_size=5))
def test_every_text_is_rebuilt_exactly(texts):
    pieces, spans = template_of(texts)
    for number, text in enumerate(texts):
        values = [span[number] for span in spans]
        assert "".join(p + v for p, v in zip(pieces, [*values, ""], strict=True)) == text


@given(WORDS, WORDS)
def test_runs_are_equal_and_in_order(left, right):
    i = j = 0
    for run in shared_runs(left, right):
        assert run.left >= i and run.right >= j
        i, j = run.left + run.size, run.right + run.size
        assert left[run.left : i] == right[run.right : j]
