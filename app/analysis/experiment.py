"""Test calls as jobs. The window runs them in a process of their own, where the SDKs load."""

import asyncio
import threading
from collections.abc import Iterable
from pathlib import Path

from cachewright.app.calls import exports, history
from cachewright.app.calls.keys import Grants
from cachewright.app.calls.leftovers import Tidied, has_records
from cachewright.app.calls.runs import Experiment, Plan, Run
from cachewright.app.calls.summary import RunSummary, summarize
from cachewright.app.core.files import write_atomically
from cachewright.app.core.request import Api
from cachewright.app.layout.document import Layout

_WATCH_SECONDS = 0.1


def plan_experiment(layout: Layout, experiment: Experiment) -> Plan:
    from cachewright.app.analysis.engine import shared_counter
    from cachewright.app.calls.planning import plan_run

    return plan_run(layout, experiment, shared_counter())


def preview_experiment(layout: Layout, experiment: Experiment) -> Run:
    return plan_experiment(layout, experiment).run


def load_sdks(apis: Iterable[Api]) -> None:
    """Ahead of a run, which can then be cancelled at once."""
    from cachewright.app.calls import running, sdks  # noqa: F401

    for api in apis:
        sdks.load_sdk(api)


class _Background(threading.Thread):
    """A run on its own thread, so that this process can do other jobs meanwhile."""

    def __init__(self, plan: Plan, grants: Grants) -> None:
        super().__init__(daemon=True)  # if the window dies, the spending stops with it
        self.plan, self.grants = plan, grants
        self.latest = plan.run
        self.failure: Exception | None = None
        self.changed, self.cancelled = threading.Event(), threading.Event()

    def run(self) -> None:
        from cachewright.app.calls.running import carry_out

        try:
            asyncio.run(carry_out(self.plan, self.grants, self._show, self.cancelled.is_set))
        except Exception as error:
            self.failure = error

    def _show(self, run: Run) -> None:
        self.latest = run
        self.changed.set()


_runs: dict[str, _Background] = {}


def start_run(plan: Plan, grants: Grants) -> None:
    _runs[plan.run.id] = background = _Background(plan, grants)
    background.start()


def watch_run(run_id: str, cancel: bool) -> Run | None:
    """The run, if it changes within a moment. Ask again until it has an ending."""
    if (background := _runs.get(run_id)) is None:
        return history.load_run(run_id)  # this process replaces one that died
    if cancel:
        background.cancelled.set()
    changed = background.changed.wait(_WATCH_SECONDS)
    background.changed.clear()
    if background.is_alive() and not background.latest.ending:
        return background.latest if changed else None
    _runs.pop(run_id).join()
    if background.failure:
        raise background.failure
    return background.latest


def clean_up(grants: Grants) -> Tidied:
    """At start and exit: delete the Gemini cache objects of runs that are over. Usually instant."""
    if not has_records():
        return Tidied()
    from cachewright.app.calls.cache_objects import delete_abandoned

    return asyncio.run(delete_abandoned(grants))


def saved_summaries() -> list[RunSummary]:
    """Newest first."""
    return [summarize(run) for run in history.load_runs()]


def export_run(run_id: str, path: Path) -> None:
    """CSV by the name's ending, and otherwise a native log."""
    plan = history.load_plan(run_id)
    as_csv = path.suffix.lower() == ".csv"
    write_atomically(path, exports.as_csv(plan.run) if as_csv else exports.as_native_log(plan))


def saved_layout(run_id: str) -> Layout:
    from cachewright.app.layout.file import parse_layout

    return parse_layout(history.load_plan(run_id).layout_text, "The saved layout")
