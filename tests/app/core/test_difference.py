from hypothesis import given
from hypothesis import strategies as st

from cachewright.app.core.difference import splice_between

texts = st.lists(st.sampled_from(["a", "b", "😀", "a" * 20_000]), max_size=6).map("".join)


@given(texts, texts)
def test_the_splice_is_the_smallest_that_gives_the_new_text(old, new):
    start, old_end, new_end = splice_between(old, new)
    assert old[:start] + new[start:new_end] + old[old_end:] == new
    assert start == min(len(old), len(new)) or old[start] != new[start]
    assert start in (old_end, new_end) or old[old_end - 1] != new[new_end - 1]
