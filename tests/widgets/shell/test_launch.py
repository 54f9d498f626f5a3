"""The window as a terminal starts it."""

import signal
import subprocess
import sys

import pytest

from cachewright.app.core.preferences import read_preferences

WINDOW = [sys.executable, "-m", "cachewright.app"]


def test_bad_standard_input_opens_no_window():
    done = subprocess.run(
        [*WINDOW, "-"], input="cachewright: 7", capture_output=True, text=True, timeout=60
    )
    assert done.returncode == 2
    assert "standard input, line 1" in done.stderr


@pytest.mark.skipif(sys.platform == "win32", reason="it has no such signal to send")
def test_an_interrupt_ends_the_window(qtbot):
    with subprocess.Popen([*WINDOW, "example:document-qa"]) as process:
        try:
            qtbot.waitUntil(lambda: bool(read_preferences().last), timeout=60_000)
            process.send_signal(signal.SIGINT)
            assert process.wait(60) == -signal.SIGINT
        finally:
            process.kill()
