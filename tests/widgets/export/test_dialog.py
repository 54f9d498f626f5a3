import json
from dataclasses import replace

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QComboBox, QPlainTextEdit, QPushButton

from cachewright.app.layout.document import Block, Kind
from cachewright.widgets.launch import settle
from tests.app.wire import layouts as make
from tests.widgets.driving import choose, click, find, load, on_dialog, pick_file, shown_text


def export(window, layout, step):
    load(window, replace(layout, targets=(make.CLAUDE, make.GEMINI)))

    def when_written(dialog):
        settle(window)
        step(dialog)
        click(dialog, "Close")

    on_dialog(when_written)
    choose(window, "Export code…")


def test_switch_target_and_format_then_copy_and_save(shell, tmp_path):
    layout = make.of(make.system("No\u00a0break\r\n", breakpoint=make.SHORT), make.user("{{ask}}"))

    def step(dialog):
        click(dialog, "Copy")
        assert "def build_request(*, ask):" in QApplication.clipboard().text()
        assert "Copied" in shown_text(dialog)
        targets = find(dialog, QComboBox, "Target")
        QTest.keyClick(targets, Qt.Key.Key_Down)
        click(dialog, "JSON")
        assert not find(dialog, QPushButton, "Copy").isEnabled()  # never the last target's code
        settle(shell)
        assert targets.currentText() == "Gemini 3.8 Flash"
        assert "No breakpoint after “rules”" in shown_text(dialog)
        assert "systemInstruction" in find(dialog, QPlainTextEdit, "Code").toPlainText()
        on_dialog(pick_file(tmp_path / "body"))
        click(dialog, "Save…")

    export(shell, layout, step)
    assert json.loads((tmp_path / "body.json").read_bytes()) == make.body(layout, make.GEMINI)


def test_a_long_prompt_is_copied_whole(shell):
    def step(dialog):
        click(dialog, "Copy")

    export(shell, make.of(make.user("A line of text.\n" * 100_000)), step)
    assert QApplication.clipboard().text().count("A line of text.") == 100_000


def test_a_layout_that_cannot_be_sent_says_why(shell):
    def step(dialog):
        assert "“<b>Tools</b>” is not valid JSON" in shown_text(dialog)
        assert not find(dialog, QPushButton, "Save…").isEnabled()

    export(shell, make.of(Block("t", "<b>Tools</b>", Kind.TOOLS, text="[")), step)
