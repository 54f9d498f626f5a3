import json
import subprocess
import sys
import time
from dataclasses import replace

from cachewright.app.analysis.experiment import clean_up
from cachewright.app.analysis.experiment_setup import all_cache_objects, extend_cache_object
from cachewright.app.calls.history import load_runs
from cachewright.app.calls.keys import Grants
from cachewright.app.calls.ledger import recorded
from cachewright.app.calls.runs import Status
from cachewright.app.layout.file import write_layout
from tests.app.calls.sample import carry, gemini_objects_at, layout_for, plan_for, run_of
from tests.replies import Answer, Raw, refusal

FOREIGN = {
    "name": "cachedContents/theirs",
    "model": "models/gemini-3.8-flash",
    "displayName": "cachewright-on-another-computer",
    "createTime": "2027-01-01T00:00:00Z",
    "expireTime": "2099-01-01T00:00:00Z",
    "usageMetadata": {"totalTokenCount": 1_000_000},
}


def big(server):
    return layout_for(gemini_objects_at(server), rules=600)


def test_an_object_is_recorded_made_once_used_and_deleted(server):
    ledger_at_creation = []

    def create(request):
        ledger_at_creation.extend(recorded())
        return server.housekeeping(request)

    server.others.append(create)
    server.default = Answer(1300, read=1234)
    run = run_of(big(server), calls=2)
    made, first, second, deleted = server.received
    assert [held.label for held in ledger_at_creation] == [made.body["displayName"]]
    assert (made.path, made.body["ttl"]) == ("/v1beta/cachedContents", "300s")
    assert first.body["cachedContent"] == second.body["cachedContent"] == "cachedContents/c1"
    assert (deleted.method, server.caches, recorded()) == ("DELETE", {}, [])
    assert run.calls[0].cost > run.calls[1].cost
    assert run.columns[0].storage_cost > 0


def test_recorded_replies_to_a_creation(server, shared):
    folder = shared / "recorded/wire"
    server.others.append(Raw((folder / "gemini_cache_create.json").read_bytes()))
    assert run_of(big(server), calls=1).calls[0].reported.created == 9602
    too_small = (folder / "error_gemini_400_cache_too_small.json").read_bytes()
    server.others.append(Raw(too_small, status=400))
    assert "min_total_token_count=1024" in run_of(big(server), calls=1).calls[0].error
    assert not recorded()


def test_cancel_during_creation_finds_the_object_by_its_label(server):
    def create_but_never_answer(request):
        server.housekeeping(request)
        return Raw(b"", stall=True)

    server.caches[FOREIGN["name"]] = FOREIGN
    server.others.append(create_but_never_answer)
    run = carry(plan_for(big(server)), cancelled=lambda: len(server.caches) == 2)
    assert run.calls[0].possibly_billed
    assert (list(server.caches), recorded()) == ([FOREIGN["name"]], [])


def test_an_object_that_will_not_delete_is_told_of_listed_and_tried_again(server):
    server.caches[FOREIGN["name"]] = FOREIGN
    server.others += [server.housekeeping, refusal(403)]
    run = run_of(big(server), calls=1)
    assert "could not be deleted" in run.warnings[0]
    ours, theirs = all_cache_objects(big(server).targets, Grants())
    assert (ours.run, theirs.run, theirs.cost(3600)) == (run.id, None, 1.0)
    extend_cache_object(ours, 600, Grants())
    assert 800 < int(server.received[-1].body["ttl"].removesuffix("s")) <= 900
    assert recorded()[0].expires > ours.expires + 590
    assert clean_up(Grants()) == (1, ())
    assert list(server.caches) == [FOREIGN["name"]]


def test_a_killed_run_keeps_its_calls_and_the_next_start_deletes_its_cache(server, send, tmp_path):
    server.script += [Answer(read=1000), Answer(fault="stall")]
    write_layout(big(server), path := tmp_path / "killed.cachewright.yaml")
    command = [sys.executable, "-m", "cachewright.app", "send", path, "--yes", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        try:
            assert json.loads(process.stdout.readline())["reported"]["cache_read"] == 1000
            while len(server.calls) < 2 and process.poll() is None:
                time.sleep(0.01)
            assert not clean_up(
                Grants()
            ).deleted  # another instance leaves a live run's cache alone
            assert (len(server.caches), load_runs()[0].ending) == (1, "")
        finally:
            process.kill()
    (run,) = load_runs()
    assert [call.status for call in run.calls] == [Status.DONE, Status.FAILED, Status.PLANNED]
    assert (run.ending, run.calls[1].possibly_billed) == ("Interrupted", True)
    assert "Deleted 1 Gemini cache object" in send(big(server))[2]
    assert (server.caches, recorded()) == ({}, [])


def test_an_object_that_the_layout_lets_expire_is_made_again(server):
    layout = layout_for(replace(gemini_objects_at(server), cache_seconds=1), rules=600)
    run_of(layout, calls=2)
    assert len({call.body["cachedContent"] for call in server.calls}) == 2
    assert not server.caches
