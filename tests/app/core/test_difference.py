from hypothesis import given
from hypothesis import strategies as st

from cachewright.app.core.difference import same_end, same_start, splice_between

texts = st.lists(st.sampled_from(["a", "b", "😀", "a" * 20_000]), max_size=6).map("".join)


@given(texts, texts)
def test_the_splice_is_the_smallest_that_gives_the_new_text(old, new):
    start, old_end, new_end = splice_between(old, new)
    assert old[:start] + new[start:new_end] + old[old_end:] == new
    assert start == min(len(old), len(new)) or old[start] != new[start]
    assert start in (old_end, new_end) or old[old_end - 1] != new[new_end - 1]


@given(st.integers(0, 200_000), st.integers(0, 9_000), st.sampled_from([0, 16]))
def test_what_two_texts_share_is_never_overstated(same, rest, slack):
    one, other = ("x" * same + letter + "y" * rest for letter in "ab")
    assert same - slack <= same_start(one, other, slack) <= same
    assert rest - slack <= same_end(one, other, slack) <= rest
