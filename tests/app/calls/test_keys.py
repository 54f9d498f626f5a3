from dataclasses import replace

import keyring
import pytest
from keyring.backend import KeyringBackend
from keyring.backends import fail
from keyring.errors import KeyringLocked

from cachewright.app.analysis.experiment import export_run
from cachewright.app.analysis.experiment_setup import reach_of_endpoints
from cachewright.app.calls.addresses import address_for
from cachewright.app.calls.history import load_runs
from cachewright.app.calls.keys import (
    Grants,
    Source,
    find_key,
    forget_key,
    key_for,
    set_approved,
    store_key,
)
from cachewright.app.calls.redaction import redact
from cachewright.app.catalog.registry import load_catalog
from cachewright.app.core.errors import UserError
from cachewright.app.core.request import Api
from cachewright.app.core.target import Target
from tests.app.calls.sample import chosen, gemini_objects_at, layout_for, run_of, target_at
from tests.replies import Answer, refusal
from tests.servers import Server

KEY = "planted0key0that0looks0like0nothing"
VARIABLES = ("ANTHROPIC_API_KEY", "OPENAI_API_KEY", "GEMINI_API_KEY")


class Keychain(KeyringBackend):
    priority = 1

    def __init__(self):
        self.saved, self.locked, self.prompts = {}, False, 0

    def get_password(self, service, name):
        if self.locked:
            self.prompts += 1
            raise KeyringLocked
        return self.saved.get(name)

    def set_password(self, service, name, key):
        self.get_password(service, name)
        self.saved[name] = key

    def delete_password(self, service, name):
        del self.saved[name]


@pytest.fixture
def keychain():
    usual = keyring.get_keyring()
    keyring.set_keyring(backend := Keychain())
    yield backend
    keyring.set_keyring(usual)


def address(model="claude-sonnet-5-5", **fields):
    """Only ever looked at: no test connects to one of these."""
    return address_for(load_catalog().route(Target(model, **fields)))


def test_a_missing_key_names_its_variable():
    with pytest.raises(UserError, match="Set ANTHROPIC_API_KEY"):
        key_for(address(), Grants())


def test_a_stored_key_is_bound_to_its_address(keychain):
    other = address(base_url="https://gateway.invalid/team")
    assert store_key(address().place, KEY)
    set_approved(other, True)
    assert key_for(address(), Grants()) == KEY
    assert key_for(other, Grants()) != KEY
    forget_key(address().place)
    assert find_key(address(), Grants()).source is Source.MISSING


def test_a_locked_or_plain_file_keychain_stores_nothing(keychain):
    keychain.locked = True
    assert not store_key("https://a.invalid", KEY)
    keychain.locked, keychain.priority = False, 0.5
    assert not store_key("https://a.invalid", KEY)
    assert not keychain.saved


def test_a_locked_keychain_is_asked_only_for_what_it_holds_and_no_other_key_stands_in(
    keychain, monkeypatch
):
    store_key(address().place, KEY)
    keychain.locked = True
    for name in VARIABLES:
        monkeypatch.setenv(name, "another0accounts0key")
    sources = {reach.name: reach.state.source for reach in reach_of_endpoints((), Grants())}
    assert (sources["Anthropic"], sources["OpenAI"]) == (Source.LOCKED, Source.ENVIRONMENT)
    assert keychain.prompts == 1
    with pytest.raises(UserError, match="locked"):
        key_for(address(), Grants())
    with pytest.raises(UserError, match="would not delete"):
        forget_key(address().place)
    keychain.locked = False
    assert key_for(address(), Grants()) == KEY
    keyring.set_keyring(fail.Keyring())
    assert find_key(address(), Grants()).source is Source.ENVIRONMENT


def test_a_key_in_a_base_url_is_neither_sent_nor_shown(server, send):
    url = f"{server.url}/v1beta/models/gemini-3.8-flash:generateContent?key={KEY}"
    layout = layout_for(target_at(server, Api.GENERATE_CONTENT), rules=5)
    status, out, err = send(layout, "--base-url", url, "--yes")
    assert (status, server.received) == (2, [])
    assert "ends before any" in err
    assert KEY not in out + err


def test_a_host_from_a_file_gets_no_key_until_it_is_approved(monkeypatch):
    for name in VARIABLES:
        monkeypatch.setenv(name, KEY)
    url = "https://gateway.invalid/team"
    with pytest.raises(UserError, match="until you approve"):
        key_for(address(base_url=url), Grants())
    set_approved(address(base_url=url), True)
    assert key_for(address(base_url=url + "/v1/"), Grants()) == KEY
    for other in (address("gpt-6.1-sol", base_url=url), address(base_url=url + "-two")):
        assert find_key(other, Grants()).source is Source.UNAPPROVED


def test_cloud_sign_in_needs_approval_too(monkeypatch):
    monkeypatch.setenv("GOOGLE_CLOUD_PROJECT", "shop")
    named = address(endpoint="Vertex", base_url="https://gateway.invalid")
    assert find_key(named, Grants()).source is Source.UNAPPROVED
    assert find_key(address(endpoint="Vertex"), Grants()).source is Source.CLOUD


def test_a_key_that_may_be_a_gateways_is_not_sent_to_the_provider(monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", KEY)
    monkeypatch.setenv("ANTHROPIC_BASE_URL", "https://gateway.invalid")
    with pytest.raises(UserError, match="ANTHROPIC_BASE_URL is set"):
        key_for(address(), Grants())


@pytest.mark.parametrize("api", Api)
def test_sdk_variables_change_nothing(server, monkeypatch, api):
    with Server() as elsewhere:
        for name in VARIABLES:
            monkeypatch.setenv(name, KEY)
        for name in ("ANTHROPIC_BASE_URL", "OPENAI_BASE_URL", "GOOGLE_GEMINI_BASE_URL"):
            monkeypatch.setenv(name, elsewhere.url)
        for name in ("ANTHROPIC_CUSTOM_HEADERS", "OPENAI_CUSTOM_HEADERS"):
            monkeypatch.setenv(name, f"X-Extra: {KEY}")
        monkeypatch.setenv("OPENAI_ORG_ID", KEY)
        monkeypatch.setenv("HTTP_PROXY", elsewhere.url)
        layout = layout_for(target_at(server, api), rules=5)
        run_of(layout, calls=1)
        run_of(layout, chosen(server), calls=1)
    from_file, from_user = (str(request.headers) for request in server.received)
    assert (from_file.count(KEY), from_user.count(KEY)) == (0, 1)
    assert not elsewhere.received


def test_a_planted_key_ends_up_nowhere(server, send, monkeypatch, user_folder, tmp_path):
    for name in VARIABLES:
        monkeypatch.setenv(name, KEY)
    echoes = [
        Answer(text=f"<{KEY}>", extra={"model": KEY, "modelVersion": KEY}),
        refusal(401, f"{'Wrong key. ' * 35}{KEY}"),
    ]
    said = ""
    for target in (*(target_at(server, api) for api in Api), gemini_objects_at(server)):
        for options in ((), ("--json",)):
            server.script += echoes
            layout = layout_for(target, rules=5, opening=f"My key is {KEY}. ")
            said += str(send(replace(layout, title=KEY), "--base-url", server.url, "-y", *options))
    assert all(KEY in str(request.headers) for request in server.received)
    (exports := tmp_path / "exports").mkdir()
    for run in load_runs():
        for suffix in ("csv", "jsonl"):
            export_run(run.id, exports / f"{run.id}.{suffix}")
    files = [path for top in (user_folder, exports) for path in top.rglob("*") if path.is_file()]
    everything = said.encode() + b"".join(path.read_bytes() for path in files)
    assert b"[key removed]" in everything
    assert KEY[:10].encode() not in everything


def test_keys_are_recognised_by_their_shape_too():
    assert (
        redact("used sk-ant-api03-" + "a1" * 20 + " on a task-list")
        == "used [key removed] on a task-list"
    )
