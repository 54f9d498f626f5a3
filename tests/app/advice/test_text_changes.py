from hypothesis import given
from hypothesis import strategies as st

from cachewright.app.advice.moves import passage_around
from cachewright.app.advice.text_changes import changes_between, drift_of, marked_runs
from tests.app.advice.logs import prose

TEXT = prose("text", 400)
EDITS = st.lists(st.tuples(st.integers(0, len(TEXT)), st.integers(0, 300), st.text(max_size=20)))


@given(EDITS)
def test_the_changes_turn_one_text_into_the_other(edits):
    new = TEXT
    for at, removed, added in edits:
        new = new[:at] + added + new[at + removed :]
    rebuilt = TEXT
    for start, end, old_start, old_end in reversed(changes_between(TEXT, new)):
        rebuilt = rebuilt[:old_start] + new[start:end] + rebuilt[old_end:]
    assert rebuilt == new


def test_two_changes_far_apart_are_each_marked_as_whole_words():
    first, second, _ = marked_runs(f"At 09:14. {TEXT} id=a17", f"At 09:15. {TEXT} id=a27")
    assert [run.text for run in first if run.changed] == ["09:14", "a17"]
    assert [run.text for run in second if run.changed] == ["09:15", "a27"]


def test_drift_is_told_from_a_real_change():
    assert drift_of(["a b\n", "a\u00a0b\r\n"]) == "whitespace-drift"
    assert drift_of(["café", "cafe\u0301"]) == "whitespace-drift"
    assert drift_of(['{"a": 1, "b": 2}', '{"b": 2, "a": 1}']) == "key-order"
    assert drift_of(['{"at": "01:20"}', '{"at": "02:10"}']) is None
    assert drift_of(["same", "same"]) is None


def passage(text):
    start = text.index("{{")
    return text[slice(*passage_around(text, start, text.index("}}") + 2))]


def test_a_variable_moves_with_its_line_sentence_label_or_tags():
    line = prose("line", 100, " ")
    assert passage("Hello.\nIt is {{now}}.\nBye.") == "It is {{now}}.\n"
    assert passage(f"{line} It is {{{{now}}}}. {line}") == "It is {{now}}. "
    assert passage("Hello.\nCustomer:\n{{who}}\nBye.") == "Customer:\n{{who}}\n"
    assert passage("Hello.\n<user>\n{{who}}\n</user>\nBye.") == "<user>\n{{who}}\n</user>\n"
