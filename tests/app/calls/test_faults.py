import pytest

from cachewright.app.calls.history import load_run
from cachewright.app.calls.runs import Status
from cachewright.app.core.request import Api
from cachewright.app.core.target import Target
from tests.app.calls.sample import carry, layout_for, plan_for, run_of, target_at
from tests.llama import free_port
from tests.replies import STREAM, Answer, Raw, as_json, refusal
from tests.servers import Server

# The reply, what the user is told, and whether it may have been billed.
FAULTS = {
    "400": (refusal(400, "Bad field"), "refused the request (HTTP 400): Bad field.", False),
    "401": (
        refusal(401),
        "wants a key (HTTP 401): The scripted server says no. None was sent",
        False,
    ),
    "429": (refusal(429, retry_after="7"), "retry after 7 seconds", False),
    "500": (refusal(500), "had an error (HTTP 500)", True),
    "529": (refusal(529), "is overloaded (HTTP 529)", False),
    "html": (Raw(b"<html>Bad gateway</html>", "text/html", 502), "(HTTP 502).", True),
    "stall": (Answer(fault="stall"), "timed out", True),
    "cut": (Answer(fault="cut"), "cut off before it gave its usage", True),
    "broken": (Raw(b"data: {", STREAM, headers={"content-length": "99"}), "broke before", True),
    "malformed": (Answer(fault="malformed"), "malformed reply", True),
    "misshapen": (Raw(b"data: [1, 2]\n\n", STREAM), "malformed reply", True),
    "error event": (Answer(fault="error"), "Overloaded in mid-stream", True),
    "other JSON": (as_json({"hello": "world"}), "not with a reply", True),
}


@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.parametrize("api", Api)
def test_a_fault_gets_a_plain_message_and_no_retry(server, api, fault):
    reply, message, billed = FAULTS[fault]
    server.script += [Answer(), reply]
    layout = layout_for(target_at(server, api), rules=5)
    run = run_of(layout, calls=3, timeout=1 if fault == "stall" else 30)
    assert [call.status for call in run.calls] == [Status.DONE, Status.FAILED, Status.PLANNED]
    assert message in run.calls[1].error
    assert run.calls[1].possibly_billed is billed
    assert len(server.received) == 2
    assert load_run(run.id) == run


@pytest.mark.parametrize("api", Api)
def test_cancel_ends_a_stalled_call_long_before_its_timeout(server, api):
    server.script += [Answer(), Answer(fault="stall")]
    plan = plan_for(layout_for(target_at(server, api), rules=5), calls=3, timeout=3600)
    run = carry(plan, cancelled=lambda: len(server.received) == 2)
    assert [call.status for call in run.calls] == [Status.DONE, Status.CANCELLED, Status.PLANNED]
    assert (run.ending, run.calls[1].possibly_billed) == ("Cancelled", True)


@pytest.mark.parametrize("api", Api)
def test_a_redirect_is_not_followed(server, api):
    with Server() as elsewhere:
        server.default = refusal(307, location=elsewhere.url + "/v1/messages")
        (call,) = run_of(layout_for(target_at(server, api), rules=5), calls=1).calls
    assert "Redirects are not followed" in call.error
    assert not elsewhere.received


def test_a_dead_server_does_not_stop_the_other_targets(server):
    dead = Target("tiny", base_url=f"http://127.0.0.1:{free_port()}")
    run = run_of(layout_for(dead, target_at(server), rules=5), calls=2)
    assert "Is the server running?" in run.calls[0].error
    assert not run.calls[0].possibly_billed
    assert [call.status for call in run.calls_in(1)] == [Status.DONE] * 2
