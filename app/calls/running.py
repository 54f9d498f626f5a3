"""Carrying out a plan: the targets side by side, each call saved before and after it is sent."""

import asyncio
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import replace

from cachewright.app.calls.budget import Budget
from cachewright.app.calls.keys import Grants
from cachewright.app.calls.owners import running
from cachewright.app.calls.recorder import Recorder
from cachewright.app.calls.results import remember_counts
from cachewright.app.calls.runs import Plan, Run
from cachewright.app.calls.target_run import TargetRun

_LOOK_SECONDS = 0.05


async def carry_out(
    plan: Plan, grants: Grants, show: Callable[[Run], object], cancelled: Callable[[], bool]
) -> Run:
    """The user has agreed to the plan's cost. `show` gets the run after every change."""
    recorder, budget = Recorder(plan, show), Budget(plan.run.experiment.max_cost)
    with running(plan.run.id), closing(recorder):
        # All connect first, so that loading one SDK does not delay another target's first token.
        targets = [TargetRun(recorder, i, grants, budget) for i in range(len(plan.run.columns))]
        try:
            recorder.begin()
            stopped = cancelled() or await _until_cancelled(targets, cancelled)
            ending = "Cancelled" if stopped else "Finished"
        finally:
            await asyncio.gather(*(target.close() for target in targets))
        remember_counts(recorder.run, plan.untagged)
        recorder.change(replace(recorder.run, ending=ending))
    return recorder.run


async def _until_cancelled(targets: list[TargetRun], cancelled: Callable[[], bool]) -> bool:
    tasks = [asyncio.create_task(target.send_all()) for target in targets]
    try:
        while (await asyncio.wait(tasks, timeout=_LOOK_SECONDS))[1]:
            if cancelled():
                return True
        return False
    finally:
        for task in tasks:
            task.cancel()
        for task in tasks:
            with suppress(asyncio.CancelledError):
                await task
