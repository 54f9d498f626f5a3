"""Start-up beside a bare PySide6 window, and the memory and idle CPU of all our processes."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import psutil

from tests.benchmarks.timing import PROGRAM, seconds_for

ROUNDS = 9
EDITS = 10_000
BARE_WINDOW = """
import os
from PySide6.QtWidgets import QApplication, QMainWindow
class Bare(QMainWindow):
    def paintEvent(self, event): os._exit(0)
app = QApplication([]); window = Bare(); window.resize(1440, 900); window.show(); app.exec()
"""
# The Design page is imported as soon as the window has been painted.
FIRST_PAINT = """
import os, sys
PAGE = "cachewright.widgets.design.block_files"
sys.addaudithook(lambda event, about: event == "import" and about[0] == PAGE and os._exit(0))
from cachewright.app.main import main
main([])
"""
# Prints a line and waits for one at each point where it is to be measured.
TYPING = f"""
import sys
from PySide6.QtCore import QEventLoop, QSocketNotifier, Qt
from PySide6.QtTest import QTest
from cachewright.app.analysis.worker import Worker
from cachewright.widgets.launch import application, settle
from cachewright.widgets.window import Window

def pause():
    settle(window)
    print(flush=True)
    loop, told = QEventLoop(), QSocketNotifier(0, QSocketNotifier.Type.Read)
    told.activated.connect(loop.quit)
    loop.exec()
    input()

def type_on(edits):
    for edit in range(edits):
        key = "the order is late "[edit % 18] if edit % 72 < 36 else Qt.Key.Key_Backspace
        QTest.keyClick(page.editor.text, key)
        app.processEvents()
        if edit % 25 == 0:
            settle(window)

app = application(offscreen=True)
window = Window(Worker(), Worker())
window.show_page("design")
window.show()
window.documents.open("example:support-bot")
page = window.page("design")
pause()
type_on({EDITS // 10})
pause()
type_on({EDITS})
pause()
window.shut_down()
"""


def seconds(*command):
    time.sleep(0.5)  # until the workers of the run before have gone
    return seconds_for(lambda: subprocess.run(command, check=True, stdout=subprocess.DEVNULL))


def start_rows():
    with tempfile.TemporaryDirectory() as folder:
        picture = (PROGRAM, "example:support-bot", "--screenshot", Path(folder, "start.png"))
        commands = {
            "bare": (sys.executable, "-c", BARE_WINDOW),
            "Start to first paint": (sys.executable, "-c", FIRST_PAINT),
            "Start to the example's full map, second launch": picture,
            "cachewright --help": (PROGRAM, "--help"),
        }
        seconds(*picture)
        rounds = [[seconds(*command) for command in commands.values()] for _ in range(ROUNDS)]
    bare, *ours = map(median, zip(*rounds, strict=True))
    return [(name, taken, bare) for name, taken in zip(list(commands)[1:], ours, strict=True)]


def memory():
    """Megabytes when opened, after a tenth of the edits and after them all; and CPU when idle."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with psutil.Popen([sys.executable, "-c", TYPING], **pipes, bufsize=0) as window:
        megabytes, idle = [], []
        for _ in range(3):
            window.stdout.readline()
            family = [window, *window.children(recursive=True)]
            time.sleep(2)
            before = sum(sum(process.cpu_times()[:2]) for process in family)
            time.sleep(3)
            idle.append((sum(sum(process.cpu_times()[:2]) for process in family) - before) / 3)
            megabytes.append(sum(process.memory_info().rss for process in family) / 1e6)
            window.stdin.write(b"\n")
    return megabytes, max(idle)
