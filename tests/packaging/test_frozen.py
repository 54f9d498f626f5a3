"""The PyInstaller build, in a real X server. `.ci/run` builds it and says where it is."""

import json
import os
import sqlite3
import subprocess
import time
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path

import pytest

from cachewright.app.core.request import Api
from cachewright.app.core.target import Target
from cachewright.app.layout.examples import read_example
from cachewright.app.layout.file import write_layout
from tests.replies import Answer
from tests.servers import Server

FOLDER = Path(os.environ.get("CACHEWRIGHT_TEST_FROZEN", ""))
PROGRAM = FOLDER / "cachewright"
MODELS = {
    Api.MESSAGES: "claude-sonnet-5-5",
    Api.RESPONSES: "gpt-6.2-sol",
    Api.CHAT: "gpt-5.5",
    Api.GENERATE_CONTENT: "gemini-3.8-flash",
    Api.INTERACTIONS: "gemini-4-neon",
}

pytestmark = pytest.mark.skipif(
    "CACHEWRIGHT_TEST_FROZEN" not in os.environ, reason="CACHEWRIGHT_TEST_FROZEN is not set"
)


@contextmanager
def running(*command, **options):
    with subprocess.Popen(command, **options) as process:
        try:
            yield process
        finally:
            process.terminate()


def output(*command):
    return subprocess.run(command, capture_output=True, text=True, timeout=120, check=True).stdout


def until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.3)


def press(window_title, *keys):
    search = ["xdotool", "search", "--onlyvisible", "--name", window_title]
    return not subprocess.run([*search, "windowfocus", "--sync", "key", *keys]).returncode


def send_by_keyboard(server):
    """Tab reaches Send only once the keys have been looked up, so this may take another try."""
    until(lambda: press("Cachewright$", "ctrl+Return"))
    until(lambda: press("^Send test calls", "shift"))
    time.sleep(4)
    press("^Send test calls", "Tab", "space")
    for _ in range(100):
        if server.calls:
            return True
        time.sleep(0.2)
    for dialog in ("^Keys", "^Send test calls"):
        press(dialog, "Escape")
    return False


def stored_counts(user_folder):
    for store in user_folder.glob("cache/counts*.sqlite"):
        with closing(sqlite3.connect(store)) as database:
            tables = database.execute("SELECT count(*) FROM sqlite_master").fetchone()[0]
            return tables and database.execute("SELECT count(*) FROM counts").fetchone()[0]
    return 0


@pytest.fixture
def display(monkeypatch):
    screen = ["-screen", "0", "1440x900x24", "-nolisten", "tcp"]
    with running("Xvfb", "-displayfd", "1", *screen, stdout=subprocess.PIPE, text=True) as server:
        monkeypatch.setenv("DISPLAY", f":{server.stdout.readline().strip()}")
        monkeypatch.setenv("QT_QPA_PLATFORM", "xcb")
        yield


def test_the_window_counts_in_its_worker_and_sends(display, tmp_path, user_folder):
    with Server(default=Answer(read=900)) as server:
        targets = tuple(Target(m, api, base_url=server.base_url(api)) for api, m in MODELS.items())
        path = tmp_path / "frozen.cachewright.yaml"
        write_layout(replace(read_example("support-bot"), targets=targets), path)
        with running(PROGRAM, path) as window:
            until(lambda: stored_counts(user_folder))  # the window itself loads no tokenizer
            until(lambda: send_by_keyboard(server))
            until(lambda: {call.api for call in server.calls} == set(MODELS))
            assert window.poll() is None
    assert not (user_folder / "errors.log").exists()


def test_the_commands_count_exactly_and_write_a_report(tmp_path):
    frozen = output(PROGRAM, "compare", "example:support-bot", "--json").splitlines()
    assert not any(json.loads(line)["estimated"] for line in frozen if "claude" in line[:20])
    output(PROGRAM, "report", "example:support-bot", "-o", report := tmp_path / "report.pdf")
    assert report.read_bytes().startswith(b"%PDF")


def test_it_opens_layouts_and_carries_its_licences(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    output(FOLDER / "install.sh")
    assert f'Exec="{PROGRAM}" %f' in (tmp_path / "applications/cachewright.desktop").read_text()
    assert "x-cachewright+yaml:*.cachewright.yaml" in (tmp_path / "mime/globs2").read_text()
    licences = (FOLDER / "THIRD-PARTY-LICENCES.txt").read_text()
    assert all(name in licences for name in ("LESSER GENERAL PUBLIC", "tiktoken", "Inter Project"))
    assert "\nlibxkbcommon0\n" in licences
    assert not list(FOLDER.rglob("lib*gtk*"))
