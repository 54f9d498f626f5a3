from hypothesis import given
from hypothesis import strategies as st

from cachewright.app.advice.text_changes import finest_changes
from cachewright.app.core.drift import squeezed
from cachewright.app.importers.inference.respelling import respelling_of

BLANKS = st.sampled_from(["", " ", "  ", "\n", "\r\n", "\u200b", "\u00a0"])
SPELLINGS = st.lists(
    st.lists(BLANKS, min_size=5, max_size=5).map(lambda blanks: "{}ab{}c{}ab{}d{}".format(*blanks)),
    min_size=2,
    max_size=5,
    unique=True,
)


@given(SPELLINGS)
def test_one_variable_keeps_the_first_text_and_tells_all_of_them_apart(texts):
    _, ((head, tail), (values,)) = respelling_of(texts)
    assert head + values[0] + tail == texts[0]
    assert len(set(values)) == len(texts)
    assert {squeezed(head + value + tail) for value in values} == {"abcabd"}


@given(SPELLINGS)
def test_the_finest_changes_are_blanks_that_turn_one_text_into_the_other(texts):
    old, new = texts[:2]
    for start, end, old_start, old_end in reversed(finest_changes(old, new)):
        assert not squeezed(new[start:end])
        old = old[:old_start] + new[start:end] + old[old_end:]
    assert old == new
