import subprocess
import sys
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cachewright.app.catalog.model import Tokenizer
from cachewright.app.core.folders import cache_folder
from cachewright.app.core.progress import Cancelled, listening
from cachewright.app.tokens import log_counter, store, vocabularies
from cachewright.app.tokens.chunks import SHORTEST, UNBROKEN_LIMIT, Chunker, cut
from cachewright.app.tokens.claude import ClaudeVocabulary
from cachewright.app.tokens.counter import Counter
from cachewright.app.tokens.estimate import estimate
from cachewright.app.tokens.log_counter import LogCounter
from cachewright.app.tokens.memo import Memo
from cachewright.app.tokens.vocabularies import CTOK_VERSIONS
from tests.app.tokens.texts import KINDS, prose, whole_count

O200K = Tokenizer.O200K
AWKWARD = st.lists(
    st.sampled_from(
        [
            *" \n\r\t,.:\"'(){}<>/=_-aZé9²的の한ก。，’\u0301\u200d\ufe0f\xa0\0😀\ud83d",
            "'s",
            "<h1>",
            "\r\n",
            "HELLO",
            "  ",
        ]
    )
).map("".join)
EDITS = st.lists(
    st.tuples(st.floats(0, 1), st.sampled_from([0, 0, 1, 2, 700]), AWKWARD), max_size=6
)


def edited(text, place, removed, typed):
    at = int(place * len(text))
    return text[:at] + typed + text[at + removed :]


@pytest.fixture
def tokenized(monkeypatch):
    """Every text that reaches the o200k tokenizer."""
    texts, real = [], vocabularies._count_o200k
    monkeypatch.setattr(vocabularies, "_count_o200k", lambda text: texts.append(text) or real(text))
    return texts


@pytest.mark.parametrize("tokenizer", Tokenizer)
def test_counts_equal_a_whole_recount_through_edits(tokenizer):
    whole, counter = whole_count(tokenizer), Counter()

    @settings(max_examples=25)
    @given(st.sampled_from(KINDS), st.integers(0, 9), EDITS)
    def check(kind, seed, edits):
        text = kind(3_000, seed)
        assert len(cut(text)) > 2
        for edit in edits:
            counter.count(text, tokenizer)
            text = edited(text, *edit)
        assert counter.count(text, tokenizer) == whole(text)

    check()

    @settings(max_examples=150)
    @given(AWKWARD, st.sampled_from("hxP08п的のก"), AWKWARD)
    def check_a_cut_among_awkward_characters(before, word_end, after):
        text = ("- " * SHORTEST + before)[-SHORTEST - 1 :] + word_end + after + " end"
        assert counter.count(text, tokenizer) == whole(text)

    check_a_cut_among_awkward_characters()


@pytest.mark.parametrize(("tokenizer", "version"), CTOK_VERSIONS.items())
def test_claude_words_count_the_same_new_and_remembered(tokenizer, version):
    whole, vocabulary = whole_count(tokenizer), ClaudeVocabulary(version)

    @settings(max_examples=200)
    @given(st.lists(AWKWARD | st.sampled_from([" the", "We", " URGENT", "n't"])).map("".join))
    def check(text):
        assert [vocabulary.count(text) for _ in range(3)] == [whole(text)] * 3

    check()


@given(
    st.sampled_from(KINDS),
    st.lists(
        st.tuples(st.integers(0, 30), st.integers(-3, 2), st.integers(0, 2), AWKWARD), max_size=12
    ),
)
def test_edits_right_at_a_cut_never_keep_an_unsound_one(kind, edits):
    text, chunker, whole = kind(5_000), Chunker(), whole_count(O200K)
    for number, offset, removed, typed in edits:
        at = max(sum(len(chunk) - 1 for chunk in chunker.chunks(text)[:number]) + offset, 0)
        text = text[:at] + typed[:2] + text[at + removed :]
        chunks = chunker.chunks(text)
        assert text[0] + "".join(chunk[1:] for chunk in chunks) == text
        assert whole(text[0]) + sum(whole(c) - whole(c[0]) for c in chunks) == whole(text)


@pytest.mark.parametrize("kind", KINDS)
def test_a_keystroke_recounts_only_its_surroundings(kind, tokenized):
    text, counter = kind(300_000), Counter()
    counter.count(text, O200K)
    for place in (0, 0.5, 0.25, 1):
        tokenized.clear()
        counter.count(text := edited(text, place, 0, "q"), O200K)
        assert 0 < sum(map(len, tokenized)) < 3_000


@pytest.mark.parametrize("unit", ["a", " ", "\n", "9", "字", "😀", "\ud800"])
def test_a_megabyte_of_one_character_is_counted_in_bounded_pieces(unit, tokenized):
    assert Counter().count(unit * 2**20, O200K) > 1_000
    assert sum(map(len, tokenized)) < 4 * UNBROKEN_LIMIT


def test_special_tokens_are_plain_text_and_nothing_is_nothing():
    assert Counter().count("<|endoftext|>", O200K) > 1
    assert [Counter().count("", tokenizer) for tokenizer in Tokenizer] == [0] * 4


def test_a_second_launch_loads_no_tokenizer():
    text = prose(5_000)
    expected = [Counter().count(text, tokenizer) for tokenizer in Tokenizer]
    code = (
        "import sys; from cachewright.app.tokens.counter import Counter, Tokenizer;"
        "text = sys.stdin.buffer.read().decode();"
        "counts = [Counter().count(text, t) for t in Tokenizer];"
        "print(counts, {'tiktoken', 'ctok'} & set(sys.modules))"
    )
    output = subprocess.check_output([sys.executable, "-c", code], input=text.encode())
    assert output.decode().strip() == f"{expected} set()"


def test_estimating_uses_what_is_known_and_never_tokenizes(tokenized):
    known, new = prose(900), prose(900, seed=1)
    exact = Counter().count(known, O200K)
    tokenized.clear()
    quick = Counter(estimate=True)
    assert (quick.count(known, O200K), quick.count(new, O200K)) == (exact, estimate(new, O200K))
    assert not tokenized and not quick.is_exact(O200K)


@pytest.mark.parametrize("tokenizer", Tokenizer)
def test_estimates_are_near_on_every_kind_of_text(tokenizer):
    whole = whole_count(tokenizer)
    for kind in KINDS:
        text = kind(6_000)
        assert estimate(text, tokenizer) == pytest.approx(whole(text), rel=0.3), kind
        assert estimate(text, tokenizer, 2_048) == pytest.approx(estimate(text, tokenizer), rel=0.1)


def test_a_cancelled_count_keeps_what_it_did(tokenized):
    def cancel_halfway(fraction, _doing):
        if fraction > 0.5:
            raise Cancelled

    text = prose(100_000)
    with suppress(Cancelled), listening(cancel_halfway):
        Counter().count(text, O200K)
    tokenized.clear()
    Counter().count(text, O200K)
    assert 30_000 < sum(map(len, tokenized)) < 60_000


def test_a_corrupt_store_is_replaced(tokenized):
    cache_folder().mkdir()
    (cache_folder() / "counts-1.sqlite").write_bytes(b"not a database" * 100)
    assert [Counter().count("one two", O200K) for _ in range(2)] == [2, 2]
    assert tokenized == ["one two"]


def test_an_unwritable_store_changes_nothing():
    cache_folder().write_text("a file where the folder should be")
    assert Counter().count(prose(900), O200K) == whole_count(O200K)(prose(900))


def test_two_processes_share_a_bounded_store(monkeypatch):
    code = (
        "import sys; from cachewright.app.tokens.store import CountStore; from pathlib import Path;"
        "store = CountStore(Path(sys.argv[1])); [store.put({n: n}) for n in range(600)]"
    )
    writers = [subprocess.Popen([sys.executable, "-c", code, cache_folder()]) for _ in range(2)]
    assert [writer.wait() for writer in writers] == [0, 0]
    counts = store.CountStore(cache_folder())
    assert counts.get(599) == 599
    assert all(counts.get(n) in (n, None) for n in range(600))
    monkeypatch.setattr(store, "MOST_ROWS", 10)
    counts.put({1_000: 1})
    assert sum(counts.get(n) is not None for n in range(1_001)) <= 10


def test_a_memo_stays_within_its_budget_and_keeps_the_latest():
    memo = Memo(50_000)
    for n in range(10_000):
        memo.keep(f"{n:01000}", n)
    assert 20 < len(memo) <= 50
    assert memo[f"{9_999:01000}"] == 9_999


def test_a_small_log_is_counted_exactly():
    counter, text = LogCounter(), prose(20_000)
    assert counter.count(text, O200K) == whole_count(O200K)(text)
    assert counter.estimated_share == 0


def test_a_large_log_counts_what_is_reused_and_estimates_the_rest(tokenized):
    counter, handbook = LogCounter(allowance=0), prose(20_000)
    requests = [f"Request {n}\n{handbook}\n{prose(20_000, seed=n + 1)}" for n in range(20)]
    counts = [counter.count(text, O200K) for text in requests]
    assert 15_000 < sum(map(len, tokenized)) < 25_000
    assert 0.5 < counter.estimated_share < 0.6
    assert counts[-1] == pytest.approx(whole_count(O200K)(requests[-1]), rel=0.1)
    assert counter.counted_tokens == sum(counts)


def test_past_a_step_of_effort_only_much_reused_text_is_counted(tokenized, monkeypatch):
    monkeypatch.setattr(log_counter, "_USUAL_EFFORT_STEP", 10_000)
    counter, handbook = LogCounter(allowance=0), prose(3_000, seed=99)
    for n in range(40):
        counter.count(prose(5_000, seed=n // 2), O200K)
    assert sum(map(len, tokenized)) < 12_000
    counts = [counter.count(handbook, O200K) for _ in range(4)]
    assert counts[-1] == whole_count(O200K)(handbook)


@given(st.sampled_from(KINDS), st.sampled_from([0, 0.5]), st.lists(AWKWARD, min_size=3, max_size=6))
def test_versions_of_a_prompt_in_a_log_equal_a_whole_recount(kind, place, details):
    counter, whole = LogCounter(), whole_count(O200K)
    for detail in details:
        text = edited(kind(3_000), place, 0, detail)
        assert counter.count(text, O200K) == whole(text)
