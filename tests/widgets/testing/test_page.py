import os
import time
from dataclasses import replace

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QComboBox,
    QLineEdit,
    QPlainTextEdit,
    QSpinBox,
    QTableWidget,
)

from cachewright.app.analysis.compare import traffic_of
from cachewright.app.analysis.experiment_setup import reach_of_endpoints
from cachewright.app.calls.history import load_runs
from cachewright.app.calls.ledger import recorded
from cachewright.app.calls.runs import Status
from cachewright.app.core.request import Api
from cachewright.app.core.target import Target
from cachewright.app.layout.edits import update_block
from cachewright.widgets.launch import settle
from cachewright.widgets.testing.caller import caller_of
from cachewright.widgets.testing.start_up import clean_up_at_start
from cachewright.widgets.testing.verify import verify_counts
from tests.app.calls.sample import gemini_objects_at, layout_for, run_of, target_at
from tests.llama import llama_server
from tests.replies import Answer, refusal
from tests.widgets.driving import click, find, load, on_dialog, pick_file, shown_text

KEY = "typed0key0for0this0test0only"


def until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        QApplication.processEvents()
        time.sleep(0.002)


def idle(window):
    until(lambda: not (window.session.busy or caller_of(window.session).jobs.busy))


def agree(dialog):
    until(find(dialog, QAbstractButton, "Send").isEnabled)
    click(dialog, "Send")


def start(page, step=agree):
    on_dialog(step)
    click(page.window(), "Send test calls")
    until(lambda: page.caller.running)


def send(page, step=agree):
    start(page, step)
    until(lambda: not page.caller.running)
    return page.run


def cells(parent, name):
    table = find(parent, QTableWidget, name)
    columns = range(table.columnCount())
    return [[table.item(row, n).text() for n in columns] for row in range(table.rowCount())]


def test_the_page_predicts_before_anything_is_sent_and_asks_first(shell, page, server):
    load(shell, layout_for(target_at(server, Api.CHAT)))
    assert "nothing has been sent. 3 calls, at most $" in shown_text(page)
    asked = []
    on_dialog(lambda dialog: (asked.append(shown_text(dialog)), click(dialog, "Cancel")))
    click(page, "Review cost and send…")
    until(lambda: asked)
    idle(shell)
    assert "At most $" in asked[0]
    assert not server.received


def test_many_targets_wrap_into_rows_and_none_is_off_to_the_side(shell, page, server):
    load(shell, layout_for(*(target_at(server, name=f"t{n}") for n in range(8)), rules=5))
    cards = page.results.columns
    until(lambda: len({card.y() for card in cards}) == 2)
    assert all(card.geometry().right() < page.results.width() for card in cards)
    shell.resize(2560, 720)
    until(lambda: len({card.y() for card in cards}) == 1)


def test_a_run_shows_each_target_and_each_call(shell, page, server):
    answers = iter([Answer(5000), *[Answer(5000, read=4500, text="<b>Hi</b>")] * 2])
    server.default = lambda request: refusal(429) if request.api == "responses" else next(answers)
    targets = target_at(server, Api.CHAT, name="chat"), target_at(server, Api.RESPONSES)
    load(shell, layout_for(*targets))
    send(page)
    good, bad = page.results.columns
    assert "90%" in shown_text(good)
    assert "rate limit" in bad.calls.item(0).text()
    assert "3 of 6 calls answered" in shown_text(page)

    def read(dialog):
        assert cells(dialog, "Tokens")[1][:3] == ["Reported", "5,000", "4,500"]
        assert find(dialog, QPlainTextEdit, "Reply").toPlainText() == "<b>Hi</b>"
        assert '"cached_tokens": 4500' in find(dialog, QPlainTextEdit, "Raw usage").toPlainText()
        click(dialog, "Close")

    on_dialog(read)
    place = good.calls.visualItemRect(good.calls.item(1)).center()
    QTest.mouseClick(good.calls.viewport(), Qt.MouseButton.LeftButton, pos=place)
    on_dialog(read)
    QTest.keyClick(good.calls, Qt.Key.Key_Return)

    shell.session.page_requested.disconnect()
    on_dialog("With cold calls: 60%")
    click(good, "Use in Compare…")
    assert shell.session.layout.traffic.measured_on("chat") == pytest.approx(0.6)
    shell.session.edit("Edit", update_block, "handbook", text="Something else")
    assert not traffic_of(shell.session.layout)[0].measured
    click(good, "Use in Compare…")
    assert "measured on another prompt" in shell.notices.messages[-1]


def test_only_the_targets_that_were_agreed_to_are_priced_and_called(shell, page, server):
    def read_then_agree(dialog):
        until(lambda: "skipped" in shown_text(dialog))
        assert "For 3 calls" in shown_text(dialog)
        assert "unknown" not in shown_text(dialog)
        assert dialog.height() < 680
        agree(dialog)

    homeless = (Target(f"nowhere-{n}") for n in range(12))
    load(shell, layout_for(*homeless, target_at(server, Api.CHAT), rules=5))
    assert [call.column for call in send(page, read_then_agree).calls] == [12] * 3
    assert "has no address" in shown_text(page.results.columns[0])


def test_closing_the_keys_dialog_at_once_drops_nothing(shell, page, server):
    def hurry(dialog):
        idle(shell)
        page.caller.jobs.run("busy", time.sleep, 0.3, on_result=lambda _: None)
        on_dialog("Approve")
        click(dialog, "Approve host…")
        QTest.keyClicks(find(dialog, QLineEdit, "Key"), KEY)
        click(dialog, "Done")

    load(shell, layout_for(target_at(server, Api.CHAT), rules=5))
    on_dialog(hurry)
    click(page, "Keys and endpoints…")
    idle(shell)
    (reach, *_) = reach_of_endpoints(shell.session.layout.targets, page.caller.grants)
    assert (reach.approved, page.caller.grants.typed) == (True, {server.url: KEY})


def test_an_unknown_price_needs_its_own_tick(shell, page, server):
    def tick_then_agree(dialog):
        until(lambda: server.url in shown_text(dialog))
        assert not find(dialog, QAbstractButton, "Send").isEnabled()
        find(dialog, QAbstractButton, "Send even though the price is unknown").click()
        agree(dialog)

    load(shell, layout_for(Target("tiny", base_url=server.url), target_at(server), rules=5))
    find(page, QAbstractButton, "Claude Sonnet 5.5").click()
    assert send(page, tick_then_agree).ending == "Finished"
    assert [call.api for call in server.calls] == ["chat"] * 3


def test_the_lifetime_probe_counts_down_and_can_be_cancelled(shell, page, server):
    load(shell, layout_for(target_at(server, Api.CHAT), rules=5))
    QTest.keyClicks(find(page, QComboBox, "Experiment"), "Lifetime")
    find(page, QSpinBox, "Wait").setValue(3000)
    start(page)
    until(lambda: "Next call in 49:5" in shown_text(page))
    click(page, "Cancel run")
    until(lambda: not page.caller.running)
    assert [call.status for call in page.run.calls] == [Status.DONE, Status.DONE, Status.PLANNED]
    assert "Cancelled" in shown_text(page)


def test_before_and_after_says_what_it_needs(shell, page, server):
    load(shell, layout_for(target_at(server), rules=5))
    QTest.keyClicks(find(page, QComboBox, "Experiment"), "Before")
    settle(shell)
    assert "needs a baseline" in shown_text(page)


def test_a_typed_key_lasts_until_exit_and_is_never_written(shell, page, server, user_folder):
    def type_key(dialog):
        idle(shell)
        QTest.keyClicks(find(dialog, QLineEdit, "Key"), KEY)
        click(dialog, "Save key")
        until(lambda: "kept until you quit, and not saved" in shown_text(dialog))
        click(dialog, "Test connection")
        until(lambda: "Connected to" in shown_text(dialog))
        click(dialog, "Done")

    load(shell, layout_for(target_at(server, Api.CHAT), rules=5))
    on_dialog(type_key)
    click(page, "Keys and endpoints…")
    server.default = refusal(401, f"Wrong key {KEY}")
    assert "[key removed]" in send(page).calls[0].error
    assert [r.headers["authorization"] for r in server.received] == [f"Bearer {KEY}"] * 2
    assert not any(KEY.encode() in p.read_bytes() for p in user_folder.rglob("*") if p.is_file())


def test_a_host_gets_the_environments_key_once_approved(shell, page, server, monkeypatch):
    def approve(dialog):
        idle(shell)
        on_dialog("Approve")
        click(dialog, "Approve host…")
        until(lambda: "Key from OPENAI_API_KEY" in shown_text(dialog))
        click(dialog, "Done")

    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    load(shell, layout_for(target_at(server, Api.CHAT), rules=5))
    send(page)
    on_dialog(approve)
    click(page, "Keys and endpoints…")
    send(page)
    assert [KEY in str(request.headers) for request in server.calls] == [False] * 3 + [True] * 3


def test_history_reopens_compares_exports_and_deletes(shell, page, server, tmp_path):
    for title, read in (("First", 0), ("Second", 600)):
        server.default = Answer(read=read)
        run_of(replace(layout_for(target_at(server, Api.CHAT), rules=5), title=title), calls=2)
    click(page, "History")
    settle(shell)
    assert [(row[0], row[5]) for row in cells(page, "Saved runs")] == [
        ("Second", "50%"),
        ("First", "0%"),
    ]
    on_dialog(pick_file(tmp_path / "run.csv"))
    click(page, "Export CSV…")
    click(page, "Open")
    settle(shell)
    assert "Cold, then warm · Second" in shown_text(page)
    assert len((tmp_path / "run.csv").read_text().splitlines()) == 3

    def compare(dialog):
        assert [row[3] for row in cells(dialog, "Compared runs")] == ["0% → 0%", "50% → 50%"]
        click(dialog, "Close")

    click(page, "History")
    settle(shell)
    find(page, QTableWidget, "Saved runs").selectAll()
    on_dialog(compare)
    click(page, "Compare runs")
    on_dialog("Delete")
    click(page, "Delete…")
    settle(shell)
    assert (load_runs(), cells(page, "Saved runs")) == ([], [])


def test_verify_counts_asks_only_when_told_to(shell, page, server):
    def verify(dialog):
        idle(shell)
        assert not server.received
        click(dialog, "Ask the providers")
        idle(shell)
        assert [row[3] for row in cells(dialog, "Counts")] == ["1,234", "–"]
        assert "no count endpoint" in shown_text(dialog)
        click(dialog, "Close")

    targets = target_at(server, Api.RESPONSES), target_at(server, Api.CHAT, name="chat")
    load(shell, layout_for(*targets, rules=5))
    on_dialog(verify)
    verify_counts(shell, shell.session)


def leave_a_cache_behind(server):
    server.others += [server.housekeeping, refusal(500)]
    run_of(layout := layout_for(gemini_objects_at(server), rules=600), calls=1)
    assert len(server.caches) == 1
    return layout


def test_the_list_of_gemini_caches_extends_and_deletes(shell, page, server):
    def tidy(dialog):
        for command, answer in (("Extend…", "Extend"), ("Delete…", "Delete")):
            idle(shell)
            assert cells(dialog, "Gemini caches")[0][2:4] == ["Cachewright", "1,234"]
            find(dialog, QTableWidget).selectRow(0)
            on_dialog(answer)
            click(dialog, command)
        idle(shell)
        click(dialog, "Done")

    load(shell, leave_a_cache_behind(server))
    on_dialog(tidy)
    click(page, "Gemini caches…")
    assert [request.method for request in server.received[-2:]] == ["PATCH", "DELETE"]
    assert not server.caches


def test_the_next_start_deletes_a_cache_that_was_left(shell, page, server):
    leave_a_cache_behind(server)
    clean_up_at_start(shell.session)
    idle(shell)
    assert not server.caches
    assert "Deleted 1 Gemini cache" in shell.notices.messages[0]


@pytest.mark.parametrize("ending", ["quit", "dead process"])
def test_a_run_cut_short_keeps_its_calls_and_deletes_its_cache(shell, server, ending):
    server.script += [Answer(), Answer(fault="stall")]
    load(shell, layout_for(gemini_objects_at(server), rules=600))
    shell.show_page("test")
    start(page := shell.page("test"))
    until(lambda: len(server.calls) == 2)
    if ending == "quit":
        shell.shut_down()
    else:
        page.caller.jobs.run("die", os._exit, 1, on_result=print, on_error=lambda _: None)
        until(lambda: not page.caller.running)
        idle(shell)
        assert "Interrupted" in shown_text(page)
    assert (server.caches, recorded(), len(server.calls)) == ({}, [], 2)
    assert [call.status for call in load_runs()[0].calls[:2]] == [Status.DONE, Status.FAILED]


def test_a_real_server_reads_the_cache_through_three_apis(shell, page):
    def tick_then_agree(dialog):
        find(dialog, QAbstractButton, "Send even though the price is unknown").click()
        agree(dialog)

    find(page, QSpinBox, "Calls").setValue(2)
    find(page, QSpinBox, "Output tokens").setValue(2)
    with llama_server() as url:
        cases = [(api, "") for api in (Api.MESSAGES, Api.RESPONSES, Api.CHAT)]
        for api, opening in (*cases, (Api.CHAT, "{{ticket}}")):
            load(shell, layout_for(Target("tiny", api, base_url=url), rules=36, opening=opening))
            cold, warm = (call.reported for call in send(page, tick_then_agree).calls)
            share = warm.read / warm.input_tokens
            assert cold.read / cold.input_tokens < 0.05
            assert share < 0.05 if opening else share > 0.9
            assert f"{share:.0%}" in shown_text(page.results)
