"""The window as a terminal starts it."""

import signal
import subprocess
import sys
from contextlib import suppress

import psutil
import pytest

from cachewright.app.core.preferences import read_preferences

WINDOW = [sys.executable, "-m", "cachewright.app"]


def is_working(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


def test_bad_standard_input_opens_no_window():
    done = subprocess.run(
        [*WINDOW, "-"], input="cachewright: 7", capture_output=True, text=True, timeout=60
    )
    assert done.returncode == 2
    assert "standard input, line 1" in done.stderr


@pytest.mark.skipif(sys.platform == "win32", reason="it has no such signal to send")
def test_an_interrupt_ends_the_window_and_its_workers(qtbot):
    with subprocess.Popen([*WINDOW, "example:document-qa"]) as process:
        try:
            qtbot.waitUntil(lambda: bool(read_preferences().last), timeout=60_000)
            workers = psutil.Process(process.pid).children()
            process.send_signal(signal.SIGINT)
            assert process.wait(60) == -signal.SIGINT
        finally:
            process.kill()
    assert len(workers) >= 2
    qtbot.waitUntil(lambda: not any(map(is_working, workers)), timeout=60_000)
