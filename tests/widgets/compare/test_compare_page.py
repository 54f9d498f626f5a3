import csv
import io
import re
from dataclasses import replace

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QImage
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QComboBox, QDoubleSpinBox, QLineEdit, QSlider

from cachewright.app.analysis.compare import compare
from cachewright.app.analysis.compare_table import Column
from cachewright.app.core.target import Target
from cachewright.app.core.wording import Dollars
from cachewright.app.layout.document import Layout, Trim
from cachewright.app.layout.edits import update_block
from cachewright.app.layout.traffic import PRESETS, Traffic
from cachewright.widgets.launch import settle
from tests.app.traffic.layouts import SHORT, SONNET, history, layout_of, question, text
from tests.widgets.driving import choose, click, find, load, on_dialog, pick_file, shown_text

money = Dollars(0)
GPT = Target("gpt-5.4", name="=1+1 <b>")
RULES = text("rules", 3_000, None, SHORT)
GOOD = replace(
    layout_of(Target(SONNET), RULES, question(), traffic=Traffic(2_000, output_tokens=20)),
    targets=(Target(SONNET), GPT),
)
FLAWED = replace(GOOD, blocks=(text("clock", 10, "question"), *GOOD.blocks))


@pytest.fixture
def open_page(shell):
    def opened(layout):
        shell.show_page("compare")
        load(shell, layout)
        return shell.page("compare").board

    return opened


def item(board, column, target_id=SONNET):
    settle(board.window())
    row = [row.target.id for row in board.ranking.rows].index(target_id)
    return board.ranking.item(row, list(Column).index(column))


def click_cell(board, column, target_id=SONNET):
    place = board.ranking.visualItemRect(item(board, column, target_id)).center()
    QTest.mouseClick(board.ranking.viewport(), Qt.MouseButton.LeftButton, pos=place)


def enter(parent, name, value):
    box = find(parent, QDoubleSpinBox, name)
    box.selectAll()
    QTest.keyClicks(box, value)
    QTest.keyClick(box, Qt.Key.Key_Return)


def test_controls_reprice_the_table_and_undo(shell, open_page):
    board = open_page(GOOD)
    before = item(board, Column.COST).text()
    assert before.lstrip("≈") == money(compare(GOOD).row(SONNET).cost)
    enter(board, "Calls a day", "50000")
    enter(board, "Hours a day", "7.5")
    click(board, "Batch prices")
    layout = shell.session.layout
    assert layout.traffic == replace(GOOD.traffic, calls_per_day=5e4, hours_per_day=7.5, batch=True)
    assert (
        item(board, Column.COST)
        .text()
        .lstrip("≈")
        .startswith(money(compare(layout).row(SONNET).cost))
    )
    for _ in range(3):
        shell.session.undo()
    assert item(board, Column.COST).text() == before
    assert find(board, QDoubleSpinBox, "Calls a day").text() == "2,000"


def test_an_assumed_volume_is_announced_until_the_user_sets_one(shell, open_page):
    board = open_page(replace(GOOD, traffic=None))
    assert "“Document Q&A” preset is assumed" in shown_text(board)
    enter(board, "Users", "7")
    settle(shell)
    assert "calls a day is assumed" in shown_text(board)
    QTest.keyClick(find(board, QSlider, "Volume"), Qt.Key.Key_Right)
    settle(shell)
    assert "assumed" not in shown_text(board)
    choose(shell, "Trickle")
    assert shell.session.layout.traffic == PRESETS["trickle"]
    assert find(board, QComboBox, "Traffic preset").currentText() == "Trickle"


def test_history_trimming_edits_the_conversation(shell, open_page):
    board = open_page(replace(GOOD, blocks=(RULES, history(), question())))
    QTest.keyClick(find(board, QComboBox, "History"), Qt.Key.Key_Down)
    enter(board, "Turns kept", "3")
    chat = shell.session.layout.block("chat")
    assert (chat.trim, chat.window) == (Trim.SLIDING, 3)


def test_the_optimizer_applies_as_one_step_and_shows_the_gain(shell, open_page):
    board = open_page(FLAWED)
    assert "Moves “clock” to after “rules”." in shown_text(board)
    tuned = board.optimizer.result.targets[0]
    click(board, "Apply changes")
    assert item(board, Column.COST).text().lstrip("≈") == money(tuned.after)
    assert (
        item(board, Column.BASELINE)
        .text()
        .replace("≈", "")
        .endswith(f"gained {money(tuned.saving)}")
    )
    assert "Nothing to change" in shown_text(board)
    shell.session.undo()
    assert shell.session.layout == FLAWED


def test_an_outdated_result_is_never_applied_and_a_hidden_page_rests(shell, open_page):
    board = open_page(FLAWED)
    shell.show_page("test")
    settle(shell)
    shown, edited = board.comparison, update_block(FLAWED, "rules", text="Be brief.")
    shell.session.apply("Edit", edited)
    choose(shell, "Apply the optimizer’s changes")
    settle(shell)
    assert (shell.session.layout, board.comparison) == (edited, shown)
    shell.show_page("compare")
    assert item(board, Column.MINIMUM).text().startswith("Short")


def test_every_figure_opens_to_its_arithmetic(open_page):
    board = open_page(GOOD)
    click(board, "Pin baseline")
    for column in list(Column)[1:]:
        sheets = []
        on_dialog(lambda dialog, to=sheets: (to.append(shown_text(dialog)), dialog.reject()))
        click_cell(board, column)
        assert "Claude Sonnet 4.6" in sheets[0]
        if (figure := item(board, column).text().split()[0])[0] == "$":
            amounts = re.findall(r"^\$([\d.]+)$", sheets[0], re.MULTILINE)
            assert figure in [money(float(usd)) for usd in amounts]
        elif "%" in figure:
            assert figure in sheets[0].splitlines()


def test_a_best_setting_is_used_from_its_arithmetic(shell, open_page):
    board = open_page(replace(GOOD, blocks=(text("rules", 3_000), question())))
    assert board.ranking.rows[0].target == GPT
    click(board, "Ranked at best setting")
    assert board.ranking.rows[0].target.id == SONNET
    best = item(board, Column.BEST).text().split()[0]
    board.ranking.setCurrentItem(item(board, Column.BEST))
    on_dialog("Use this setting")
    QTest.keyClick(board.ranking, Qt.Key.Key_Return)
    assert item(board, Column.COST).text() == best


def test_the_table_copies_as_numbers_and_names_stay_text(shell, open_page):
    board = open_page(GOOD)
    QTest.keyClick(board.ranking, Qt.Key.Key_C, Qt.KeyboardModifier.ControlModifier)
    copied = csv.DictReader(io.StringIO(QApplication.clipboard().text()), dialect="excel-tab")
    costs = {row["Model"]: float(row["As designed, USD a month"]) for row in copied}
    assert costs[f"'{GPT.name}"] == pytest.approx(compare(GOOD).row(GPT.id).cost, abs=1e-4)


def test_a_measured_hit_rate_and_assumptions_change_the_figures(shell, open_page):
    board = open_page(GOOD)
    on_dialog(lambda dialog: enter(dialog, "Hit rate", "40"))
    choose(shell, "Enter a measured hit rate…")
    assert item(board, Column.HIT_RATE).text() == "40%\nmeasured"
    on_dialog(lambda dialog: enter(dialog, "Chance of a warm hit on OpenAI before GPT-5.6", "0"))
    click(board, "Assumptions…")
    assert item(board, Column.HIT_RATE, GPT.id).text() == "0%\npredicted"
    shell.session.edit("Edit", update_block, "rules", text=f"{RULES.text} More.")
    assert item(board, Column.HIT_RATE).text().endswith("predicted")
    assert "no longer used" in shown_text(board)


def test_arrival_times_load_and_rank_the_lifetimes(shell, open_page, tmp_path):
    board, file = open_page(GOOD), tmp_path / "calls.csv"
    file.write_text("name\nnothing\n")
    on_dialog(pick_file(file))
    click(board, "Arrival times…")
    settle(shell)
    assert "calls.csv" in shell.notices.messages[0]
    file.write_text("seconds\n" + "\n".join(str(600 * n) for n in range(50)))
    on_dialog(pick_file(file))
    click(board, "Arrival times…")
    click(board, "Lifetimes")
    settle(shell)
    assert "50 calls from calls.csv" in shown_text(board)
    ranked = [name for _, name in board.charts.chart.getAxis("left")._tickLevels[0]]
    assert ranked == ["1 hour", "No caching", "5 minutes"]
    click(board, "Remove the arrival times")
    assert shell.session.layout.traffic.arrivals is None


@pytest.mark.parametrize(
    ("chart", "says"),
    [
        ("Cost breakdown", "of the bill goes on"),
        ("Cost by call rate", "caching pays from about"),
        ("Timeline", "from a cold cache"),
        ("Lifetimes", "at each lifetime"),
    ],
)
def test_each_chart_is_drawn_and_saved(shell, open_page, tmp_path, chart, says):
    board = open_page(GOOD)
    click(board, chart)
    settle(shell)
    assert says in shown_text(board.charts)
    assert board.charts.chart.plotItem.geometry().right() <= board.charts.chart.width()
    for kind in ("png", "svg"):
        on_dialog(pick_file(tmp_path / f"chart.{kind}"))
        choose(shell, f"Save as {kind.upper()}…")
    assert QImage(str(tmp_path / "chart.png")).size() == board.charts.chart.size() * 2
    vectors = (tmp_path / "chart.svg").read_text(encoding="utf-8")
    assert "<text" in vectors
    assert "<image" not in vectors


def test_models_are_added_and_removed_and_empty_states_say_what_to_do(shell, open_page):
    board = open_page(Layout())
    assert "Add blocks on the Design page" in shown_text(board)
    load(shell, replace(GOOD, targets=()))
    assert "Add models to see" in shown_text(board)

    def pick(dialog):
        settle(shell)
        QTest.keyClicks(find(dialog, QLineEdit, "Search models"), "my-own-llama")
        QTest.keyClick(find(dialog, QLineEdit, "Search models"), Qt.Key.Key_Return)

    on_dialog(pick)
    click(board, "Add models…")
    assert item(board, Column.COST, "my-own-llama").text() == "unknown\nno price"
    for chart in ("Cost by call rate", "Timeline", "Lifetimes"):
        click(board, chart)
        settle(shell)
    assert "No price is known" in shown_text(board.charts)
    choose(shell, "Remove it")
    assert shell.session.layout.targets == ()


def test_a_command_works_before_the_page_was_ever_shown(shell):
    load(shell, GOOD)
    assert shell.page("compare").board is None
    choose(shell, "Trickle")
    settle(shell)
    assert shell.session.layout.traffic == PRESETS["trickle"]
    assert find(shell, QComboBox, "Traffic preset").currentText() == "Trickle"


def test_the_breakdown_follows_the_ranking(shell, open_page):
    board = open_page(replace(GOOD, blocks=(text("rules", 3_000), question())))
    assert "goes on plain input" in board.charts.chart.accessibleDescription()
    click(board, "Ranked at best setting")
    said = board.charts.chart.accessibleDescription()
    assert said.startswith("At best settings") and "goes on reads" in said
