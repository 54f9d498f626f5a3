"""Every feature through the window and the command line, on a small prompt and on large ones."""

import subprocess
import sys
import tempfile
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QAbstractButton, QDoubleSpinBox

from cachewright.app.analysis.worker import Worker
from cachewright.app.layout.examples import read_example
from cachewright.app.layout.file import write_layout
from cachewright.app.layout.traffic import PRESETS
from cachewright.widgets.launch import application
from cachewright.widgets.testing.caller import caller_of
from cachewright.widgets.window import Window
from tests.benchmarks.keystrokes import KINDS, layout_of, sample_text
from tests.benchmarks.timing import PROGRAM, seconds_for, timed
from tests.servers import Server
from tests.widgets.driving import choose, click, find, on_dialog, pick_file

# The least that a command could do: start, and count the text once with tiktoken.
COUNT_ONCE = """
import sys
from cachewright.app.tokens.vocabularies import Tokenizer, method_for
method_for(Tokenizer.O200K).count(open(sys.argv[1], encoding="utf-8").read())
"""


def inputs():
    yield "example", read_example("support-bot")
    for kind in KINDS:
        layout = layout_of(sample_text(kind, 200_000, seed=3), 500 if kind == KINDS[-1] else 1)
        yield kind, replace(layout, traffic=PRESETS["document-qa"])


def run(*command):
    done = subprocess.run(command, capture_output=True, check=False)
    assert done.returncode < 2, done.stderr


def in_the_window(path, request):
    """By feature: seconds until its results are shown, and the longest stall on the way."""
    window = Window(Worker(), Worker(), "light")
    session = window.session
    session.may_replace = lambda: True
    window.show_page("design")
    window.show()

    def idle():
        return not (session.busy or caller_of(session).jobs.busy or caller_of(session).running)

    def when(condition, then):
        then() if condition() else QTimer.singleShot(5, partial(when, condition, then))

    def menu(title, *steps):
        if steps:
            on_dialog(*steps)
        choose(window, title)

    def agree(dialog):
        when(find(dialog, QAbstractButton, "Send").isEnabled, lambda: click(dialog, "Send"))

    def send():
        find(window, QDoubleSpinBox, "Spending cap").setValue(1_000)
        menu("Send test calls…", agree)

    features = {
        "Open, count and check": lambda: window.documents.open(str(path)),
        "Save": lambda: menu("Save"),
        "Export": lambda: menu("Export code…", lambda dialog: when(idle, dialog.reject)),
        "Compare and optimize": lambda: menu("Compare"),
        "Present": lambda: menu("Present"),
        "Report": lambda: menu("Save report…", "Save…", pick_file(path.with_name("window.pdf"))),
        "Plan test calls": lambda: menu("Test"),
        "Send test calls": send,
        "Paste a request": lambda: session.import_requested.emit(request(), "Pasted text"),
    }
    try:
        return {name: timed(action, idle) for name, action in features.items()}
    finally:
        window.shut_down()


def measure():
    """By input: seconds by feature, the first being the baseline; and the window's worst stall."""
    application(offscreen=True)
    results = {}
    for kind, layout in inputs():
        with tempfile.TemporaryDirectory() as name, Server() as server:
            path, text, body = (Path(name, file) for file in ("a.yaml", "a.txt", "a.json"))
            routed = (replace(target, base_url=server.url) for target in layout.targets)
            write_layout(replace(layout, targets=tuple(routed)), path)
            text.write_text("".join(block.text for block in layout.blocks), encoding="utf-8")
            exported = [PROGRAM, "export", path, "--as", "json", "-o", body]
            run(*exported)
            seconds = {
                "Baseline": seconds_for(partial(run, sys.executable, "-c", COUNT_ONCE, text))
            }
            shown = in_the_window(path, body.read_bytes)
            seconds |= {feature: taken for feature, (taken, _) in shown.items()}
            for command in (
                ["predict", path],
                ["check", path],
                ["import", body, "-o", path.with_name("b.yaml")],
                ["export", path, "--as", "python"],
                ["compare", path],
                ["optimize", path],
                ["send", path, "--yes", "--max-cost", "1000"],
                ["report", path, "-o", path.with_name("a.pdf")],
                ["models"],
            ):
                seconds[f"`{command[0]}`"] = seconds_for(partial(run, PROGRAM, *command))
        results[kind] = seconds, max((stall, feature) for feature, (_, stall) in shown.items())
    return results
