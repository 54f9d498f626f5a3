from dataclasses import replace

import pytest

from cachewright.app.analysis.cache_map import cache_map
from cachewright.app.analysis.map_patch import edits_between, patched
from cachewright.app.layout import edits
from cachewright.app.layout.document import Block
from cachewright.app.layout.examples import read_example

LAYOUT = read_example("support-bot")
HANDBOOK = LAYOUT.block("handbook")


@pytest.mark.parametrize(
    "edited",
    [
        edits.update_block(LAYOUT, "handbook", text=HANDBOOK.text[:9_000]),
        edits.update_block(LAYOUT, "role", text=HANDBOOK.text[:3_000]),
        edits.add_block(LAYOUT, Block("new", "New", text=HANDBOOK.text[:9_000]), 2),
        edits.update_block(LAYOUT, "handbook", enabled=False),
        edits.remove_block(LAYOUT, "tools"),
    ],
    ids=["cut", "replaced", "added", "off", "removed"],
)
def test_the_patched_map_is_near_the_exact_one_and_says_it_is_an_estimate(edited):
    guess = patched(cache_map(LAYOUT), edited, edits_between(LAYOUT, edited))
    for guessed, exact in zip(guess.rows, cache_map(edited).rows, strict=True):
        assert guessed.tokens == pytest.approx(exact.tokens, rel=0.15)
        assert sum(span.tokens for span in guessed.spans) == guessed.tokens
        assert guessed.count(guessed.tokens).startswith("≈")
    assert guess.rows[0].block_count("profile") == cache_map(LAYOUT).rows[0].block_count("profile")


def test_only_breakpoints_after_the_edit_move():
    edited = edits.update_block(LAYOUT, "handbook", text=f"{HANDBOOK.text} And a few more words.")
    before = cache_map(LAYOUT)
    old, new = before.rows[0], patched(before, edited, edits_between(LAYOUT, edited)).rows[0]
    growth = new.tokens - old.tokens
    assert growth > 0
    assert [a.tokens - b.tokens for a, b in zip(new.flags, old.flags, strict=True)] == [0, growth]


def test_a_change_to_no_text_is_no_edit():
    renamed = edits.update_block(LAYOUT, "role", name="Other")
    assert edits_between(LAYOUT, replace(renamed, title="Other")) == {}
