"""Thousands of seeded edits, undos and page switches leave the window showing the truth."""

import random

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from cachewright.app.analysis.cache_map import cache_map
from cachewright.app.analysis.map_rows import View
from cachewright.app.layout.examples import read_example
from cachewright.app.layout.file import dump_layout, parse_layout
from cachewright.app.tokens.counter import Counter
from cachewright.widgets.launch import settle
from tests.widgets.driving import choose, load

STEPS = 1_500
COMMANDS = (
    *("Text", "Tools", "Conversation", "Document", "Image", "Tool call", "Tool result"),
    *("Duplicate", "Switch off", "Switch on", "Switch on", "Pin in place", "Unpin"),
    *("Delete", "Delete", "Delete", "Move up", "Move down", "Split at cursor", "Merge with next"),
    *("Add or remove breakpoint", "Switch short or long lifetime", "Pin as baseline"),
    *("Undo", "Undo", "Undo", "Undo", "Redo", "Redo"),
    *("Design", "Compare", "Test", "Present", "Request body", "Request settings"),
)
PASTED = ("{{now}}", "{{new}}", "a\r\nb", "\xa0", "😀", "返品", "\\", '"', "<b>", "\u2028", " \n")
KEYS = (Qt.Key.Key_Backspace, Qt.Key.Key_Delete, Qt.Key.Key_Return, Qt.Key.Key_Left, Qt.Key.Key_End)


def act(window, chance):
    page, session = window.page("design"), window.session
    editor, roll = page.editor.text, chance.random()
    if roll < 0.35:
        choose(window, chance.choice(COMMANDS))
    elif roll < 0.5 and session.layout.blocks:
        window.show_page("design")
        page.blocks.choose(chance.choice(session.layout.blocks).id)
        page.editor.focus_content()
    elif roll < 0.52:
        page.live.set_view(chance.choice(list(View)))
    elif roll < 0.53:
        settle(window)
    elif not editor.isVisible():
        window.show_page("design")
    elif roll < 0.6:
        start = chance.randint(0, len(editor.text))
        editor.select(start, min(start + chance.choice((0, 0, 5, 300)), len(editor.text)))
    elif roll < 0.7:
        QApplication.clipboard().setText(chance.choice(PASTED))
        QTest.keySequence(editor, QKeySequence(QKeySequence.StandardKey.Paste))
    elif roll < 0.8:
        QTest.keyClick(editor, chance.choice(KEYS))
    else:
        QTest.keyClicks(editor, chance.choice(("a", "the ", "12", "{", "}", ". ")))
    QApplication.processEvents()


@pytest.mark.parametrize(("seed", "example"), [(1, "support-bot"), (2, "coding-agent")])
def test_the_counts_end_equal_to_a_fresh_analysis(window, seed, example, tmp_path, monkeypatch):
    load(window, read_example(example))
    chance, page = random.Random(seed), window.page("design")
    for _ in range(STEPS):
        act(window, chance)
        if page.editor.text.isVisible() and (block := window.session.selected_block):
            assert block.turns or page.editor.text.text == block.text
    window.show_page("design")
    settle(window)

    reopened = parse_layout(dump_layout(window.session.layout), "saved")
    assert reopened == window.session.layout
    monkeypatch.setenv("CACHEWRIGHT_HOME", str(tmp_path))  # nothing that was remembered
    monkeypatch.setattr("cachewright.app.analysis.cache_map.shared_counter", Counter)
    assert page.live.map == cache_map(reopened, page.live.view)
