"""The speed benchmarks, as Markdown tables: python -m tests.benchmarks [PART]..."""

import os
import shutil
import sys
import tempfile

from cachewright.app.tokens.vocabularies import gemma_path
from tests.benchmarks import comparing, features, keystrokes, logs, starting


def table(headers, rows):
    for cells in (headers, ["---", *["--:"] * (len(headers) - 1)], *rows):
        print("|", " | ".join(cells), "|")
    print(flush=True)


def ratios(baseline, rows, spell=lambda seconds: f"{seconds * 1000:,.1f} ms"):
    table(
        ("What", "Cachewright", baseline, "Ratio"),
        [
            (name, spell(ours), *((spell(other), f"{ours / other:.2f}") if other else ("", "")))
            for name, ours, other in rows
        ],
    )


def start():
    ratios("Bare PySide6 window", starting.start_rows())


def memory():
    megabytes, idle = starting.memory()
    edits = (0, starting.EDITS // 10, starting.EDITS // 10 + starting.EDITS)
    rows = [(f"After {n:,} edits", f"{mb:.0f} MB") for n, mb in zip(edits, megabytes, strict=True)]
    table(("All processes", "Use"), [*rows, ("CPU when idle", f"{idle:.1%}")])


def typing():
    if gemma := os.environ.get("CACHEWRIGHT_TEST_GEMMA"):
        shutil.copy(gemma, gemma_path())
    ratios("tiktoken recount", keystrokes.measure())


def every_feature():
    timings, stalls = zip(*(results := features.measure()).values(), strict=True)
    rows = [(name, *(f"{seconds[name]:.2f}" for seconds in timings)) for name in timings[0]]
    worst = ("Longest stall", *(f"{stall:.2f} ({feature})" for stall, feature in stalls))
    table(("Seconds", *results), [*rows, worst])


PARTS = {
    "start": start,
    "memory": memory,
    "typing": typing,
    "compare": lambda: ratios("Limit", comparing.speed_rows()),
    "logs": lambda: ratios("Baseline", logs.rows(), "{:,.2f}".format),
    "features": every_feature,
}

if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - PARTS.keys():
        sys.exit(f"No part is called {', '.join(unknown)}. There are: {', '.join(PARTS)}.")
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed program has its bytecode
    os.environ["PYTHON_KEYRING_BACKEND"] = "keyring.backends.fail.Keyring"
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    for part in sys.argv[1:] or PARTS:
        with tempfile.TemporaryDirectory() as home:
            os.environ["CACHEWRIGHT_HOME"] = home
            PARTS[part]()
