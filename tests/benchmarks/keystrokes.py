"""Typing, pasting and opening in the real window, beside recounting the text with tiktoken."""

import json
import random
import re
import time
from dataclasses import replace
from statistics import median

from PySide6.QtCore import QEventLoop
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from cachewright.app.analysis.worker import Worker
from cachewright.app.catalog.model import Tokenizer
from cachewright.app.core.folders import data_folder
from cachewright.app.core.prefix import Lifetime
from cachewright.app.core.target import Target
from cachewright.app.layout.document import Block, Breakpoint, Layout, Role
from cachewright.app.layout.examples import read_example
from cachewright.app.layout.file import write_layout
from cachewright.app.tokens.vocabularies import method_for
from cachewright.widgets.launch import application, settle
from cachewright.widgets.window import Window
from tests.benchmarks.timing import seconds_for, timed

MODELS = (
    "claude-sonnet-5-5",
    "claude-opus-5-5",
    "claude-haiku-4-5",
    "gpt-6.2-sol",
    "gpt-5.5",
    "gemini-3.8-flash",
)
TYPED = "the quick brown fox jumps over the lazy dog, then checks order 4417 again. "
KINDS = ("prose", "code", "minified JSON", "CJK", "one long line", "500 blocks")
recount = method_for(Tokenizer.O200K).count


def sample_text(kind, tokens, seed=1):
    """About this many o200k tokens, with no passage repeated."""
    chance = random.Random(seed)
    words = re.findall("[a-z]+", max((b.text for b in read_example("support-bot").blocks), key=len))

    def some(count, between=" "):
        return between.join(chance.choices(words, k=count))

    def passage():
        if kind == "code":
            head = f"def {some(2, '_')}({some(2, ', ')}):"
            return f"{head}\n    if {some(1)}:\n        return {some(2, '.')}()\n\n"
        if kind == "minified JSON":
            record = {"id": chance.randrange(10**6), some(1): some(3), "tags": [some(1), some(1)]}
            return json.dumps(record, separators=(",", ":")) + ","
        if kind == "CJK":
            return "".join(chr(0x4E00 + chance.randrange(2_000)) for _ in range(30)) + "。"
        return f"{some(14).capitalize()}." + chance.choice(
            " " if kind == "one long line" else " \n"
        )

    per_passage = recount("".join(passage() for _ in range(200))) / 200
    return "".join(passage() for _ in range(round(tokens / per_passage)))


def layout_of(text, blocks=1):
    size = -(-len(text) // blocks) or 1
    body = [
        Block(f"b{n}", f"Part {n}", text=text[n * size : (n + 1) * size]) for n in range(blocks)
    ]
    body[-1] = replace(body[-1], breakpoint=Breakpoint(Lifetime.SHORT))
    question = Block("question", "Question", role=Role.USER, text="{{question}}")
    return Layout(targets=tuple(map(Target, MODELS)), blocks=(*body, question))


def percentile_95(times):
    return sorted(times)[int(len(times) * 0.95)]


def until_exact(window):
    live, loop = window.page("design").live, QEventLoop()
    live.updated.connect(loop.quit)
    while window.session.live.busy:
        loop.exec()
    live.updated.disconnect(loop.quit)
    QApplication.sendPostedEvents()  # paints the exact counts now, not as part of the next key


def typing_times(window, layout):
    """For each key: seconds until the counts and map are repainted, and until they are exact."""
    session, editor = window.session, window.page("design").editor.text
    session.replace_document(layout, saved=True)
    session.select(layout.blocks[(len(layout.blocks) - 1) // 2].id)
    settle(window)
    while not editor.fully_drawn:
        QApplication.processEvents()
    editor.setFocus()
    editor.select(len(editor.text) // 2, len(editor.text) // 2)
    painted, exact = [], []
    for key in TYPED:
        start = time.perf_counter()
        QTest.keyClick(editor, key)
        QApplication.sendPostedEvents()
        painted.append(time.perf_counter() - start)
        until_exact(window)
        exact.append(time.perf_counter() - start)
    return painted, exact


def longest_stall(window, action):
    editor = window.page("design").editor.text
    return timed(action, lambda: editor.fully_drawn and not window.session.busy)[1]


def measure():
    """Rows of name, our seconds, and the seconds that tiktoken takes to recount the same text."""
    application(offscreen=True)
    window = Window(Worker(), Worker(), "light")
    window.show_page("design")
    window.show()
    session, rows = window.session, []
    session.may_replace = lambda: True
    try:
        for kind in KINDS:
            text = sample_text(kind, 200_000)
            baseline = median(seconds_for(lambda text=text: recount(text)) for _ in range(5))
            painted, exact = typing_times(window, layout_of(text, 500 if kind == KINDS[-1] else 1))
            rows.append((f"Key to repaint, {kind}", percentile_95(painted), baseline))
            rows.append((f"Key to exact counts, {kind}", percentile_95(exact), baseline))
        text = sample_text(KINDS[0], 1_000_000, seed=2)
        baseline = seconds_for(lambda: recount(text))
        session.replace_document(layout_of(""))
        editor = window.page("design").editor.text
        QApplication.clipboard().setText(text)
        paste = QKeySequence(QKeySequence.StandardKey.Paste)
        stall = longest_stall(window, lambda: QTest.keySequence(editor, paste))
        rows.append(("Longest stall, pasting a million tokens", stall, baseline))
        write_layout(layout_of(sample_text(KINDS[1], 1_000_000)), path := data_folder() / "a.yaml")
        stall = longest_stall(window, lambda: window.documents.open(str(path)))
        rows.append(("Longest stall, opening a million tokens", stall, baseline))
    finally:
        QApplication.clipboard().clear()
        window.shut_down()
    return rows
