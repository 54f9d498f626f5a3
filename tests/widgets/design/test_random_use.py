import random

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QComboBox

from cachewright.app.analysis.cache_map import cache_map
from cachewright.app.layout.examples import read_example
from cachewright.widgets.design.prompt_editor import PromptEditor
from cachewright.widgets.launch import settle
from tests.widgets.driving import load

TYPED = ("a", "{{x}}", " ", "}", "word word ")


def test_random_use_ends_with_the_map_and_the_editor_true_to_the_layout(window, seed=1, steps=250):
    load(window, read_example("support-bot"))
    chance, page, session = random.Random(seed), window.page("design"), window.session
    commands = [
        item
        for action, item in session.actions.entries
        if action.menu.startswith(("Block", "Edit", "View/Cache")) and "…" not in action.title
    ]

    def any_visible(kind, parent=page.editor):
        found = [w for w in parent.findChildren(kind) if w.isVisible() and w.isEnabled()]
        return [chance.choice(found)] if found else []

    def type_text():
        for editor in any_visible(PromptEditor):
            editor.select(*sorted(chance.randint(0, min(len(editor.text), 60)) for _ in "ab"))
            QTest.keyClicks(editor, chance.choice(TYPED))

    def press_button():
        for button in any_visible(QAbstractButton):
            if "…" not in button.text():
                button.click()

    def choose_in_box():
        for box in any_visible(QComboBox):
            box.setCurrentIndex(chance.randrange(box.count()))
            box.activated.emit(box.currentIndex())

    def walk():
        keys = Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_Left, Qt.Key.Key_Right
        QTest.keyClick(chance.choice((page.blocks, page.map_card.view)), chance.choice(keys))

    def command():
        chance.choice(commands).trigger()

    moves = type_text, press_button, choose_in_box, walk, walk, command, command, session.undo
    for _ in range(steps):
        chance.choice(moves)()
        QApplication.processEvents()
        if page.editor.text.isVisible():
            assert page.editor.text.text == session.selected_block.text
    settle(window)
    assert page.live.map == cache_map(session.layout, page.live.view)
    assert list(page.blocks.blocks.blocks.values()) == list(session.layout.blocks)
