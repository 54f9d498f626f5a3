import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PySide6.QtCore import QMimeData, Qt
from PySide6.QtGui import QInputMethodEvent, QKeySequence
from PySide6.QtWidgets import QApplication

from cachewright.widgets.design import lines, text_view
from cachewright.widgets.design.text_view import TextView

AWKWARD = "\ufeffa\r\nb\rc\u00a0d\u2028e\u2029f  \t\n😀\u200b\ufdd0\x00日本\n\n"
PIECES = ["a", "word ", "\r\n", "\r", "\n", "\u00a0", "\u2028", "\u2029", "😀", "日", "x" * 40]
texts = st.lists(st.sampled_from([*PIECES, "\ufeff", "\ufdd1"]), max_size=20).map("".join)


@pytest.fixture
def view(qtbot):
    view = TextView()
    qtbot.addWidget(view)
    view.show()
    yield view
    QApplication.clipboard().clear()


def press(qtbot, view, name):
    qtbot.keySequence(view, QKeySequence(getattr(QKeySequence.StandardKey, name)))


def test_typing_leaves_the_rest_of_the_text_as_it_is(qtbot, view):
    view.load(AWKWARD)
    at = AWKWARD.index("😀") + 1
    view.select(at, at)
    qtbot.keyClicks(view, "hi")
    assert view.text == f"{AWKWARD[:at]}hi{AWKWARD[at:]}"
    for _ in range(3):
        qtbot.keyClick(view, Qt.Key.Key_Backspace)
    assert view.text == AWKWARD.replace("😀", "")


def test_cut_and_paste_keep_every_character(qtbot, view):
    view.load(AWKWARD)
    press(qtbot, view, "SelectAll")
    press(qtbot, view, "Cut")
    assert view.text == ""
    press(qtbot, view, "Paste")
    press(qtbot, view, "Paste")
    assert view.text == AWKWARD * 2


def test_enter_and_backspace_treat_crlf_as_one_line_end(qtbot, view):
    view.load("one\r\ntwo")
    view.select(8, 8)
    qtbot.keyClick(view, Qt.Key.Key_Return)
    assert view.text == "one\r\ntwo\r\n"
    qtbot.keyClick(view, Qt.Key.Key_Backspace)
    assert view.text == "one\r\ntwo"


def test_an_input_method_adds_only_what_it_commits(view):
    view.load("a\r\nb")
    view.select(4, 4)
    QApplication.sendEvent(view, QInputMethodEvent("にほ", []))
    assert view.text == "a\r\nb"
    commit = QInputMethodEvent()
    commit.setCommitString("日本")
    QApplication.sendEvent(view, commit)
    assert (view.text, view.toPlainText()) == ("a\r\nb日本", "a\nb日本")


def test_a_long_line_is_cut_only_for_show(qtbot, view):
    view.load(line := "x" * 10_000)
    assert view.blockCount() > 3
    cut = view.document().firstBlock().length() - 1
    view.select(cut, cut)
    qtbot.keyClick(view, Qt.Key.Key_Backspace)
    assert view.text == line[1:]


def test_a_huge_text_can_be_edited_while_it_is_still_being_drawn(qtbot, view):
    huge = "A line of text.\r\n" * 20_000
    data = QMimeData()
    data.setText(huge)
    view.insertFromMimeData(data)
    assert not view.fully_drawn
    qtbot.keyClicks(view, "end")
    assert view.text == f"{huge}end"
    qtbot.waitUntil(lambda: view.fully_drawn, timeout=20_000)
    assert view.selection() == (len(huge) + 3,) * 2
    assert view.toPlainText() == view.text.replace("\r", "")


def test_any_edits_keep_the_text_and_its_picture_in_step(qtbot, view, monkeypatch):
    monkeypatch.setattr(lines, "LONGEST_LINE", 250)
    monkeypatch.setattr(text_view, "_SLICE", 150)
    places = st.floats(0, 1)

    @given(texts, st.lists(st.tuples(places, places, texts, st.booleans()), max_size=12))
    def check(text, edits):
        view.load(text)
        for here, there, typed, by_user in edits:
            size = view.document().characterCount() - 1
            cursor = view.textCursor()
            cursor.setPosition(int(here * size))
            cursor.setPosition(int(there * size), cursor.MoveMode.KeepAnchor)
            view.setTextCursor(cursor)
            start, end = view.selection()
            text = text[:start] + typed + text[end:]
            view.replace(start, end, typed) if by_user else view.follow(text)
            assert view.text == text
        while not view.fully_drawn:
            QApplication.processEvents()
        picture = view.document().toRawText()
        visible = re.sub("[\ufeff\ufdd1]", "¤", re.sub("[\r\n\u2028\u2029]", "", text))
        assert picture.replace("\u2029", "") == visible
        if len(text) < 100 and all(len(typed) < 40 for _, _, typed, _ in edits):
            assert view.blockCount() >= len(re.split("\r\n|[\r\n\u2028\u2029]", text))
        view.selectAll()
        assert view.selection() == (0, len(text))

    check()
