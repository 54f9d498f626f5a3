"""Clocks that the benchmarks share."""

import sys
import time
from itertools import pairwise
from pathlib import Path

from PySide6.QtCore import QEventLoop, QTimer

PROGRAM = Path(sys.executable).with_name("cachewright")


def seconds_for(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def timed(action, done):
    """Seconds until it is done, and the longest that the window went without a turn."""
    loop, beats, quiet = QEventLoop(), [time.perf_counter()], []

    def beat():
        beats.append(time.perf_counter())
        quiet.append(loop.isRunning() and bool(done()))
        if all(quiet[-3:]) and len(quiet) > 2:  # one job's result may start the next
            loop.quit()

    timer = QTimer(interval=1)
    timer.timeout.connect(beat)
    timer.start()
    action()
    loop.exec()
    timer.stop()
    return beats[-1] - beats[0], max(b - a for a, b in pairwise(beats))
