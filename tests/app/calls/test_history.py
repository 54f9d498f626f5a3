import csv
import sqlite3
import threading
from contextlib import closing

import pytest

from cachewright.app.analysis.experiment import export_run, saved_layout, saved_summaries
from cachewright.app.calls import history, target_run
from cachewright.app.calls.runs import Status
from cachewright.app.calls.sending import send
from cachewright.app.core.errors import UserError
from cachewright.app.core.request import Api
from cachewright.app.importers.requests import read_requests
from tests.app.calls.sample import carry, layout_for, plan_for, run_of, target_at
from tests.replies import Answer, refusal


@pytest.fixture
def layout(server):
    return layout_for(target_at(server), rules=5, opening="Line\r\nends and\u00a0spaces. ")


def test_a_run_reopens_with_its_layout_requests_and_prices(server, layout):
    run = run_of(layout, calls=2)
    plan = history.load_plan(run.id)
    assert plan.run == run
    assert plan.run.columns[0].route.model.rates.input > 0
    assert [request.body for request in plan.requests] == [call.body for call in server.calls]
    assert saved_layout(run.id) == layout


def test_a_plan_is_sent_only_once(server, layout):
    carry(plan := plan_for(layout, calls=1))
    with pytest.raises(UserError, match="sent already"):
        carry(plan)
    assert len(server.calls) == 1


@pytest.mark.parametrize("api", Api)
def test_the_exported_log_reads_back_as_what_was_sent(server, tmp_path, api):
    server.script += [Answer(), Answer(read=1000), refusal(500)]
    run = run_of(layout_for(target_at(server, api), rules=5))
    export_run(run.id, path := tmp_path / "run.jsonl")
    requests = list(read_requests(path, path.name, problems := []))
    assert not problems
    assert [(r.api, r.body) for r in requests] == [(api, call.body) for call in server.calls[:2]]
    assert [r.usage for r in requests] == [call.raw_usage for call in run.calls[:2]]
    assert requests[0].at < requests[0].first_token_at


def test_the_csv_runs_no_formula(server, tmp_path):
    server.default = Answer(read=None, text="=cmd()")
    run = run_of(layout_for(target_at(server, name="@target"), rules=5), calls=1)
    export_run(run.id, path := tmp_path / "run.csv")
    (row,) = csv.DictReader(path.read_text("utf-8-sig").splitlines())
    assert (row["target"], row["reply"]) == ("'@target", "'=cmd()")
    assert (row["reported_input_tokens"], row["reported_cache_read"]) == ("1200", "")


def test_deleting_a_run_erases_its_prompt(layout, user_folder):
    history.delete_run(run_of(layout, calls=1).id)
    assert saved_summaries() == []
    assert all(b"a refund takes" not in path.read_bytes() for path in user_folder.glob("history*"))


def test_a_damaged_file_is_set_aside_and_the_run_goes_on(layout, user_folder):
    history.history_path().write_bytes(damaged := b"not a database" * 100)
    run = run_of(layout, calls=1)
    (kept,) = user_folder.glob("history-damaged-*.sqlite3")
    assert kept.read_bytes() == damaged
    assert str(kept) in run.warnings[0]
    assert history.load_runs() == [run]


def test_a_newer_file_is_left_alone_and_nothing_is_sent(server, layout):
    with closing(sqlite3.connect(history.history_path())) as database:
        database.execute(f"PRAGMA user_version = {history.SCHEMA_VERSION + 1}")
    before = history.history_path().read_bytes()
    with pytest.raises(UserError, match="newer Cachewright"):
        run_of(layout)
    assert history.history_path().read_bytes() == before
    assert not server.received


def test_results_are_still_given_when_saving_fails_midway(server, layout):
    def lose_the_file(request):
        history.history_path().unlink()
        history.history_path().mkdir()
        return Answer()

    server.script.append(lose_the_file)
    run = run_of(layout, calls=2)
    assert [call.status for call in run.calls] == [Status.DONE] * 2
    assert "no longer being saved" in run.warnings[0]


def test_a_slow_save_does_not_hold_up_another_targets_reply(server, monkeypatch):
    """The first result's save lasts until the second reply has been read."""
    saving, read = threading.Event(), threading.Event()
    save, outcomes = history.save_change, []

    def slow_save(run, number, sent):
        if run.calls[0].ended and not saving.is_set():
            saving.set()
            outcomes.append(read.wait(60))
        save(run, number, sent)

    async def watched_send(connection, request, exchange):
        await send(connection, request, exchange)
        if request.api is Api.CHAT:
            read.set()

    monkeypatch.setattr(history, "save_change", slow_save)
    monkeypatch.setattr(target_run, "send", watched_send)
    server.default = lambda request: (request.api == "chat" and saving.wait(60), Answer())[1]
    run = run_of(layout_for(target_at(server), target_at(server, Api.CHAT), rules=5), calls=1)
    assert outcomes == [True]
    assert history.load_run(run.id) == run
