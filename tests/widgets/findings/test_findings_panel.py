import json

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QSpinBox, QTextEdit, QTreeWidget

from cachewright.app.core.target import CacheMode, Target
from cachewright.app.layout.document import Layout
from cachewright.app.layout.edits import add_target, update_block
from cachewright.app.layout.examples import read_example
from cachewright.widgets.findings.cards import FindingCard
from cachewright.widgets.findings.panel import FindingsPanel
from cachewright.widgets.launch import settle
from tests.app.advice.faults import FAULTS, asked
from tests.app.advice.logs import CLAUDE, Marked, body, log, prose
from tests.widgets.driving import choose, click, find, load, on_dialog, shown_text

MOVE = "Move it into the question"
RULES = prose("rules", 900)


@pytest.fixture
def panel(window):
    load(window, read_example("support-bot"))
    return find(window, FindingsPanel)


def cards(panel):
    return [card.finding.code for card in panel.findChildren(FindingCard) if card.isVisible()]


def paste(window, text):
    QApplication.clipboard().setText(text)
    click(window, "Paste a request")
    settle(window)


def test_a_click_on_a_card_selects_the_block_and_its_characters(window, panel, qtbot):
    window.session.select("handbook")
    assert "“Current time” strands" in shown_text(panel)
    assert "a month" in shown_text(panel)
    with qtbot.waitSignal(window.session.highlighted) as signal:
        QTest.mouseClick(find(panel, FindingCard), Qt.MouseButton.LeftButton)
    _, start, end = signal.args
    assert window.session.selected_block.text[start:end] == "{{now}}"


def test_a_fix_is_one_undo_step_and_pins_the_baseline(window, panel):
    before = window.session.layout
    click(panel, MOVE)
    settle(window)
    assert window.session.layout.baseline == before
    assert "variable-in-prefix" not in cards(panel)
    window.session.undo()
    settle(window)
    assert (window.session.layout, cards(panel)[0]) == (before, "variable-in-prefix")


def test_a_fix_clicked_before_the_panel_caught_up_keeps_the_latest_edit(window, panel):
    window.session.edit("Type", update_block, "role", text="You are Robin.")
    click(panel, MOVE)
    settle(window)
    layout = window.session.layout
    assert layout.block("role").text == "You are Robin."
    assert layout.index("time") > layout.index("handbook")


def test_the_preview_changes_nothing_until_applied_and_offers_the_other_fix(window, panel):
    before = window.session.layout

    def look(dialog):
        assert {"BEFORE", "AFTER"} <= set(shown_text(dialog).splitlines())
        assert "can change answers" in shown_text(dialog)
        click(dialog, "Cancel")

    def coarsen(dialog):
        click(dialog, "Send only the date")
        click(dialog, "Apply")

    on_dialog(look)
    click(panel, "Preview")
    assert window.session.layout is before
    on_dialog(coarsen)
    click(panel, "Preview")
    assert window.session.layout.variable("now").samples == ("2026-12-01",)


def test_each_state_without_cards_says_why(window, panel):
    bot = window.session.layout
    for layout, said in (
        (read_example("coding-agent"), "No findings"),
        (Layout(), "Add a block and a target"),
        (update_block(bot, "tools", text="[{"), "6 order tools"),
    ):
        load(window, layout)
        assert (said in shown_text(panel), cards(panel)) == (True, [])


def test_one_wrongly_set_up_target_does_not_stop_the_others(window, panel):
    window.session.edit("Add", add_target, Target("gpt-5.5", mode=CacheMode.EXPLICIT))
    settle(window)
    assert cards(panel)[0] == "variable-in-prefix"


def test_the_two_minute_job(window):
    times = "2026-12-01T09:00:00Z", "2026-12-01T09:00:41Z"
    calls = [asked(Marked(f"Current time: {t}\n{RULES}"), n) for n, t in enumerate(times)]
    paste(window, "\n".join(json.dumps(body(CLAUDE, call), indent=2) for call in calls))
    panel = find(window, FindingsPanel)
    assert "{{current_time}} changes" in shown_text(panel)
    assert cards(panel) == ["variable-in-prefix"]
    assert times[1] in find(panel, QTextEdit).toPlainText()
    assert find(panel, name="Compare the requests")

    click(panel, "Move it further down")
    settle(window)
    assert "No findings" in shown_text(panel)
    assert "Fixed in this layout" in shown_text(panel)

    def copy(dialog):
        click(dialog, "Python")
        settle(window)
        click(dialog, "Copy")
        dialog.reject()

    on_dialog(copy)
    click(panel, "Get the code")
    code = QApplication.clipboard().text()
    assert code.index(RULES[-30:]) < code.index("cache_control") < code.rindex("Current time")


def test_what_only_the_log_shows_is_listed_and_opens_its_two_requests(window):
    paste(window, log(CLAUDE, map(FAULTS["tools rotated"][2], range(3))).decode())
    panel = find(window, FindingsPanel)
    assert cards(panel) == ["tool-order"]
    assert "No findings in this layout" in shown_text(panel)
    assert "already sends one order" in shown_text(panel)
    on_dialog(lambda dialog: (find(dialog, name="Python"), dialog.reject()))
    click(panel, "Get the code")

    def look(dialog):
        settle(window)
        assert find(dialog, QTreeWidget).topLevelItem(0).text(1) == "tools[0]"
        assert "search" in find(dialog, QTextEdit, "First text").toPlainText()
        assert "refund" in find(dialog, QTextEdit, "Second text").toPlainText()
        find(dialog, QSpinBox, "Second request").setValue(9)
        settle(window)
        assert "no request after number 3" in shown_text(dialog)
        click(dialog, "Close")

    on_dialog(look)
    click(panel, "Compare the requests")
    load(window, read_example("coding-agent"))
    assert cards(panel) == []


def test_the_diff_shows_where_each_target_breaks(window, panel):
    def look(dialog):
        settle(window)
        table = find(dialog, QTreeWidget)
        rows = [table.topLevelItem(n) for n in range(table.topLevelItemCount())]
        assert [row.text(1) for row in rows] == ["“Current time”"] * 4
        assert [row.text(3) != "0" for row in rows] == [True, False, True, False]
        click(dialog, "Close")

    on_dialog(look)
    choose(window, "Compare two requests…")
