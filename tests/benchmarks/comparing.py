"""The comparison and the optimizer: speed through the window, and savings against other advice.

python -m tests.benchmarks.comparing [--exhaustive]
"""

import os
import sys
import tempfile
from dataclasses import replace
from itertools import cycle
from statistics import median

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QDoubleSpinBox

from cachewright.app.advice.optimizer import OrderSearch
from cachewright.app.advice.optimizer_settings import NEGLIGIBLE
from cachewright.app.analysis.check import check_layout
from cachewright.app.analysis.engine import routes_of, shared_counter
from cachewright.app.analysis.optimizing import optimize
from cachewright.app.analysis.worker import Worker
from cachewright.app.cli.output import print_table
from cachewright.app.core.assumptions import Assumptions
from cachewright.app.core.target import Target
from cachewright.app.layout.examples import example_names, read_example
from cachewright.app.layout.traffic import PRESETS
from cachewright.widgets.launch import application, settle
from cachewright.widgets.window import Window
from tests.app.advice import exhaustive
from tests.app.traffic.layouts import history, layout_of, question, text
from tests.benchmarks.timing import timed
from tests.widgets.driving import find

TWELVE = (
    *("claude-opus-5-5", "claude-sonnet-5-5", "claude-sonnet-4-6", "claude-haiku-4-5"),
    *("gpt-6.2-sol", "gpt-6.1-sol", "gpt-5.4", "gpt-5-mini"),
    *("gemini-4-carbon", "gemini-3.8-flash", "gemini-2.5-pro", "gemini-2.5-flash"),
)
CASES = 200


def thirty_blocks(model):
    paces = cycle((None, "user", None, "hour", None, "question", None, "team", "topic"))
    blocks = (text(f"b{n}", 150 + 37 * n % 500, next(paces)) for n in range(28))
    traffic = PRESETS["support-chat"]
    return layout_of(Target(model), *blocks, history(), question(), traffic=traffic)


def speed_rows():
    """Name, seconds, and the seconds allowed."""
    application(offscreen=True)
    window = Window(Worker(), Worker(), "light")
    session, layout = window.session, read_example("support-bot")
    traffic = replace(layout.traffic, calls_per_day=1e6)
    layout = replace(layout, targets=tuple(map(Target, TWELVE)), traffic=traffic)
    try:
        session.replace_document(layout, saved=True)
        window.show()
        window.show_page("compare")
        settle(window)
        board, times = window.page("compare").board, []
        for name in ("Calls a day", "Users", "Turns", "Gap, seconds", "Hours a day") * 2:
            box, old = find(window, QDoubleSpinBox, name), board.comparison
            press = lambda box=box: QTest.keyClick(box, Qt.Key.Key_Up)  # noqa: E731
            times.append(timed(press, lambda old=old: board.comparison is not old))
            QTest.qWait(400)  # the next move interrupts the search for best settings
        rows = [
            ("Control to 12 models' costs, median", median(t for t, _ in times), 0.5),
            ("Control to 12 models' costs, slowest", max(t for t, _ in times), 0.5),
        ]
        for model in ("claude-sonnet-5-5", "gpt-6.1-sol", "gemini-3.8-flash"):
            change = lambda model=model: session.apply("Open", thirty_blocks(model))  # noqa: E731
            times.append(timed(change, lambda: board.optimizer.result))
            rows.append((f"30 blocks optimized and shown, {model}", times[-1][0], 2.0))
        return [*rows, ("Longest pause of the window", max(pause for _, pause in times), 0.1)]
    finally:
        window.shut_down()


def saving_rows():
    """Name, and USD a month: the optimizer's, and that of stable first with one breakpoint."""
    rows = []
    for name in example_names():
        layout = read_example(name)
        route = routes_of(layout)[0]
        usual = OrderSearch(layout, route, layout.traffic, shared_counter()).usual_advice()
        ours = optimize(layout, [route.target.id]).targets[0].after
        rows.append((f"{name}, USD a month", ours, usual.cost(usual.usual())))
    return rows


def exhaustive_rows():
    """Name, the worst over the random layouts, and what is allowed."""
    against, rivals, played, faults = [], [], [], 0
    for seed in range(CASES):
        layout, cuts = exhaustive.random_case(seed)
        best = optimize(layout).layout
        ours, usual = exhaustive.cost(best), exhaustive.cost(exhaustive.usual_advice(layout))
        against.append(ours / exhaustive.cost(exhaustive.cheapest(layout, cuts)))
        uncached = exhaustive.bill(layout).uncached.cost.total
        rivals.append(ours / min(exhaustive.cost(layout), usual, uncached))
        for found in check_layout(best).findings:
            cures = (exhaustive.cost(fix.layout) for fix in found.fixes if not fix.rewords)
            curable = any(cost < ours * (1 - NEGLIGIBLE) for cost in cures)
            faults += found.severity == "error" or (found.severity == "warning" and curable)
        if layout.traffic.calls_per_day <= 2_000:
            calm = replace(best, assumptions=Assumptions(openai_spill_chance=0))
            played.append(exhaustive.played_cost(calm, 20_000) / exhaustive.cost(calm))
    return [
        ("Cost over exhaustive search's", max(against), 1.01),
        ("Cost over the original, no caching or the usual advice", max(rivals), 1.0),
        (f"Cost with every call played, over the predicted ({len(played)})", max(played), 1.02),
        ("Errors left, and warnings whose fix would save over 0.4%", faults, 0),
    ]


def main():
    with tempfile.TemporaryDirectory() as home:
        os.environ["CACHEWRIGHT_HOME"] = home
        found = exhaustive_rows() if "--exhaustive" in sys.argv else saving_rows()
    print_table(
        ("Measure", "Ours", "Baseline"), [(n, f"{a:,.3f}", f"{b:,.3f}") for n, a, b in found]
    )


if __name__ == "__main__":
    main()
