import csv
import json
import re
from dataclasses import replace

import pytest
from pypdf import PdfReader
from PySide6.QtCore import QAbstractAnimation, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QCheckBox, QLineEdit, QSlider

from cachewright.app.analysis.compare import compare
from cachewright.app.core.target import Target
from cachewright.app.core.wording import Dollars
from cachewright.app.layout.document import Layout
from cachewright.app.layout.file import write_layout
from cachewright.app.main import main
from cachewright.widgets.launch import settle
from cachewright.widgets.parts.pictures import write_picture
from tests.app.analysis.stories import MARKUP, SECRET, crowded, fixed, tiny, wasteful
from tests.app.traffic.layouts import text
from tests.replies import Answer
from tests.servers import Server
from tests.widgets.driving import choose, click, find, load, on_dialog, pick_file

Key = Qt.Key
money = Dollars(0)


def present(window, layout):
    load(window, layout)
    choose(window, "Present")
    settle(window)
    return window.page("present").stage


def screen(page):
    """Every word that the step paints, once it has come to rest."""
    page.animation.setCurrentTime(page.animation.duration())
    page.grab()
    return page.accessibleDescription()


def press(page, key):
    QTest.keyClick(page.focusWidget(), key)
    return screen(page)


def all_steps(page):
    return [press(page, Key.Key_Home), *(press(page, Key.Key_Right) for _ in range(5))]


def run(capsys, *arguments):
    with pytest.raises(SystemExit) as stopped:
        main([str(argument) for argument in arguments])
    assert stopped.value.code == 0
    return capsys.readouterr().out


def test_the_steps_have_the_figures_of_compare_and_of_the_report(shell, tmp_path, capsys):
    def compared(layout, name):
        write_layout(layout, path := tmp_path / f"{name}.cachewright.yaml")
        return [json.loads(line) for line in run(capsys, "compare", path, "--json").splitlines()]

    today, rows = compared(wasteful(), "today")[0]["monthly_cost"], compared(fixed(), "after")
    after, uncached = rows[0]["monthly_cost"], rows[0]["monthly_uncached_cost"]
    savings = [
        money(n * (round(bill) - round(after))) for bill in (today, uncached) for n in (1, 12)
    ]
    page = present(shell, fixed())

    assert f"Today this prompt costs {money(today)} a month" in screen(page)
    assert "paid for once" in press(page, Key.Key_Right)
    change = press(page, Key.Key_PageDown)
    assert f"The change saves {savings[0]} a month" in change
    assert all(figure in change for figure in [*savings, money(after), money(uncached)])
    assert "Moves “clock” to after “rules”." in change
    proof = press(page, Key.Key_Space)
    assert "Prediction only" in proof and "Not measured" in proof and " ms" not in proof
    providers = press(page, Key.Key_Right)
    assert all(money(row["monthly_cost"]) in providers for row in rows)
    what_if = press(page, Key.Key_Right)
    assert all(figure in what_if for figure in savings) and "low case" in what_if
    assert press(page, Key.Key_Right) == what_if
    assert press(page, Key.Key_PageUp) == providers

    for form in ("csv", "html", "pdf"):
        run(capsys, "report", tmp_path / "after.cachewright.yaml", "-o", tmp_path / f"r.{form}")
    lines = csv.DictReader((tmp_path / "r.csv").read_text("utf-8-sig").splitlines())
    table = {line["model"]: line for line in lines}
    for row in rows:
        assert float(table[row["model"]]["monthly_cost_after"]) == row["monthly_cost"]
    assert float(table[rows[0]["model"]]["monthly_cost_before"]) == today
    first_page = PdfReader(tmp_path / "r.pdf").pages[0].extract_text()
    for said in (first_page, (tmp_path / "r.html").read_text("utf-8")):
        assert all(figure in said for figure in [*savings, money(today), money(after)])


def test_it_fills_the_screen_and_rests_when_done_or_left(shell, qtbot):
    page = present(shell, fixed())
    assert shell.isFullScreen()
    qtbot.waitUntil(lambda: page.animation.state() is QAbstractAnimation.State.Stopped)
    assert page.scene.progress == 1
    QTest.keyClick(page, Key.Key_3)
    page.animation.setCurrentTime(page.animation.duration() * 4 // 5)
    page.grab()
    assert 0 < page.scene.progress < 1
    QTest.keyClick(page, Key.Key_Escape)
    assert shell.page_name == "design" and not shell.isFullScreen()
    assert page.animation.state() is QAbstractAnimation.State.Stopped


def test_the_sliders_price_another_volume_and_hit_rate(shell):
    layout = fixed()
    page = present(shell, layout)
    press(page, Key.Key_End)
    volume, hits = find(page, QSlider, "Volume"), find(page, QSlider, "Hit rate")
    for _ in range(2):
        QTest.keyClick(volume, Key.Key_Right)
    settle(shell)
    busier = replace(layout.traffic, calls_per_day=2 * layout.traffic.calls_per_day)
    target = layout.targets[0].id
    row = compare(replace(layout, traffic=busier)).row(target)
    assert f"from {money(row.baseline_cost)} to {money(row.cost)}" in screen(page)

    hits.setValue(40)
    settle(shell)
    cooler = compare(replace(layout, traffic=busier.with_measured(target, 0.4))).row(target)
    coldest = compare(replace(layout, traffic=busier.with_measured(target, 0.3))).row(target)
    assert f"from {money(row.baseline_cost)} to {money(cooler.cost)}" in screen(page)
    assert f"After, low case\n{money(coldest.cost)}" in screen(page)
    QTest.keyClick(hits, Key.Key_PageUp)
    assert page.step == 4 and shell.session.layout is layout


def test_hiding_the_prompt_leaves_the_names_and_is_remembered(shell):
    page = present(shell, fixed())
    assert SECRET in press(page, Key.Key_2)
    assert "rules" in press(page, Key.Key_H)
    assert SECRET not in "".join(all_steps(page))
    assert shell.session.preferences.hide_prompt_text


@pytest.mark.parametrize(
    ("layout", "words"),
    [
        (Layout(), "There is no prompt to price yet"),
        (replace(wasteful(), targets=()), "Add a target first"),
        (tiny(), "Caching does not pay"),
        (replace(fixed(), traffic=None), "is assumed"),
        (replace(fixed(), targets=(Target("mystery"),)), "The cost on mystery is unknown"),
        (crowded(), "too close to call"),
    ],
    ids=["empty", "no target", "no saving", "no traffic", "no price", "crowded"],
)
def test_any_layout_can_be_presented(shell, layout, words):
    assert words in "".join(all_steps(present(shell, layout)))


def test_markup_stays_text_on_a_step_and_in_its_picture(shell, tmp_path):
    page = present(shell, replace(fixed(), title=MARKUP))
    assert MARKUP in press(page, Key.Key_3)
    write_picture(page, tmp_path / "step.svg")
    picture = (tmp_path / "step.svg").read_text("utf-8")
    assert "The change saves" in picture and "<script" not in picture and "<image" not in picture


def test_a_live_run_is_agreed_to_and_later_replayed_for_that_prompt_alone(shell, qtbot):
    def send(dialog):
        assert not server.calls
        qtbot.waitUntil(dialog._send.isEnabled, timeout=60_000)
        click(dialog, "Send")

    with Server(default=Answer(read=900)) as server:
        targets = (replace(wasteful().targets[0], base_url=server.base_url("messages")),)
        layout = replace(fixed(), targets=targets, baseline=replace(wasteful(), targets=targets))
        page = present(shell, layout)
        press(page, Key.Key_4)
        on_dialog("Cancel")
        click(page, "Run it live…")
        settle(shell)
        assert "Prediction only" in screen(page)
        on_dialog(send)
        click(page, "Run it live…")
        qtbot.waitUntil(lambda: bool(page.scene.proof.run.ending), timeout=60_000)
    assert len(server.calls) == 8
    assert "Live run" in screen(page) and "Measured;" in screen(page)

    press(page, Key.Key_Escape)
    choose(shell, "Present")
    settle(shell)
    assert "Saved run of " in screen(page) and "Live run" not in screen(page)
    click(page, "Other evidence")
    (menu := QApplication.activePopupWidget()).actions()[-1].trigger()
    menu.close()
    assert "Prediction only" in screen(page)

    edited = replace(layout.blocks[0], text=layout.blocks[0].text + " More.")
    load(shell, replace(layout, blocks=(edited, *layout.blocks[1:])))
    assert "Prediction only" in press(page, Key.Key_4)


def test_the_window_saves_a_report_in_the_background(shell, tmp_path):
    def fill(dialog):
        find(dialog, QLineEdit, "Title").setText("For the board")
        click(dialog, "Web page")
        find(dialog, QCheckBox).setChecked(True)
        click(dialog, "Save…")

    load(shell, fixed())
    on_dialog(fill, pick_file(tmp_path / "board"))
    choose(shell, "Save report…")
    assert shell.session.busy
    settle(shell)
    text = (tmp_path / "board.html").read_text("utf-8")
    assert "<title>For the board</title>" in text and SECRET in text
    assert "Saved the report" in shell.notices.messages[0]


def test_estimates_are_marked_and_no_two_steps_share_a_headline(shell):
    steps = all_steps(present(shell, replace(fixed(), targets=(Target("gemini-3.8-flash"),))))
    assert len({step.splitlines()[1] for step in steps}) == len(steps)
    assert all("≈$" in steps[at].splitlines()[1] for at in (0, 4))


def test_names_that_do_not_fit_are_counted_and_not_cut(shell):
    layout = fixed()
    extra = tuple(text(f"A rather long name {n}", 50) for n in range(5))
    page = present(shell, replace(layout, blocks=(*extra, *layout.blocks)))
    assert re.search(r"^rules, .* and \d more$", press(page, Key.Key_2), re.MULTILINE)


def test_hiding_the_prompt_hides_a_title_that_quotes_it(shell):
    page = present(shell, replace(fixed(), title=f"{SECRET} rules…"))
    assert SECRET in screen(page)
    press(page, Key.Key_H)
    assert SECRET not in "".join(all_steps(page))
