import json

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QPlainTextEdit, QTableWidget

from cachewright.app.core.target import Target
from cachewright.app.layout.document import Block, Layout, Role
from cachewright.widgets.launch import settle
from tests.app.importers.samples import HANDBOOK, MODEL, body, iso, log, timed
from tests.widgets.driving import choose, click, find, load, on_dialog, shown_text

OPEN = Layout("Mine", (Target(MODEL),), blocks=(Block("ask", "Ask", role=Role.USER, text="{{q}}"),))
STAMPED = [body(f"Time: {iso(n * 20)}\n{HANDBOOK}") for n in range(3)]


@pytest.fixture
def paste(window):
    load(window, OPEN)

    def paste(text):
        QApplication.clipboard().setText(text)
        window.paste()
        settle(window)
        return window.session.layout

    return paste


def test_two_pasted_requests_open_as_a_template(window, paste):
    layout = paste("\n".join(json.dumps(request, indent=2) for request in STAMPED[:2]))
    assert layout.blocks[0].text.startswith("Time: {{time}}\n")
    assert window.session.modified and window.session.log
    assert "Imported 2 requests" in shown_text(window)


def test_the_user_picks_a_prompt_and_sees_the_bad_lines(paste):
    def pick(dialog):
        assert "2 different prompts" in shown_text(dialog)
        assert find(dialog, QPlainTextEdit).toPlainText() == "Line 5: It is not JSON."
        QTest.keyClick(find(dialog, QTableWidget), Qt.Key.Key_Down)
        click(dialog, "Import")

    text = log([*STAMPED, body("<b>Write</b> a title.")]).decode() + "oops"
    on_dialog("Cancel")
    assert paste(text) == OPEN
    on_dialog(pick)
    assert paste(text).title == "<b>Write</b> a title"


def test_text_joins_the_open_layout_as_one_undo_step(window, paste):
    def convert(dialog):
        click(dialog, "Split into a block at each heading")
        click(dialog, "Turn placeholders into variables")
        click(dialog, "Add")

    on_dialog(convert)
    layout = paste("# Tone\nGreet {name}.\n# Fares\nHalf price.")
    assert [block.name for block in layout.blocks] == ["Tone", "Fares", "Ask"]
    assert window.session.selected_block.variable_names == ("name",)
    window.session.undo()
    assert window.session.layout == OPEN


def test_files_dropped_together_all_arrive(window, paste, tmp_path):
    for name, text in (
        ("rules.txt", "Be brief."),
        ("tools.json", '[{"name": "a", "parameters": {}}]'),
    ):
        (tmp_path / name).write_text(text)
        window.documents.open(str(tmp_path / name))
    settle(window)
    assert [block.name for block in window.session.layout.blocks] == ["Tools", "rules", "Ask"]


def test_arrival_times_set_the_traffic(paste):
    layout = paste("time\n" + "\n".join(iso(n * 600) for n in range(12)))
    assert (layout.blocks, layout.traffic.calls_per_day) == (OPEN.blocks, 144)


def test_bad_input_leaves_the_layout_and_says_why(window, paste):
    assert paste('{"messages": [') == OPEN
    assert "Line 1: It is cut short" in shown_text(window)


def test_the_log_view_shows_reported_beside_predicted(window, paste, qtbot):
    usage = {"input_tokens": 750, "cache_read_input_tokens": 250}
    paste(log(timed(STAMPED, usage=usage, user="<i>ada</i>")).decode())

    def look(dialog):
        qtbot.waitUntil(lambda: bool(dialog.findChildren(QTableWidget)), timeout=30_000)
        qtbot.waitUntil(lambda: "25%\nreported\n0%\npredicted" in shown_text(dialog))
        click(dialog, "User")
        table = find(dialog, QTableWidget)
        assert [table.item(0, n).text() for n in range(4)] == ["<i>ada</i>", "3", "25%", "0%"]
        click(dialog, "Close")

    on_dialog(look)
    choose(window, "Usage in the imported log…")
