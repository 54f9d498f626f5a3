"""A run as it stands. Every change is saved, then shown."""

import asyncio
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from typing import Any

from cachewright.app.calls import history
from cachewright.app.calls.runs import Plan, Run
from cachewright.app.core.errors import UserError
from cachewright.app.core.request import Request


class Recorder:
    """It saves on a thread of its own, or a wait for the disk would be timed as a first token."""

    def __init__(self, plan: Plan, show: Callable[[Run], object]) -> None:
        self._run = replace(plan.run, started=time.time())
        self.requests = plan.requests
        self._layout_text = plan.layout_text
        self._show = show
        self._warnings: list[str] = []  # apart from the run, since both threads add to them
        self._writer = ThreadPoolExecutor(1)
        self._saves: list[Future[None]] = []

    @property
    def run(self) -> Run:
        return self._warned(self._run)

    def begin(self) -> None:
        plan = Plan(self._run, self.requests, self._layout_text)
        try:
            history.save_start(plan)
        except history.HistorySetAside as notice:
            history.save_start(plan)
            self.warn(str(notice))
        self._show(self.run)

    def change_call(self, number: int, sent: Request | None = None, **fields: Any) -> None:
        self.change(self._run.with_call(number, **fields), number, sent)

    def warn(self, message: str) -> None:
        """It is saved and shown with the next change."""
        if message not in self._warnings:
            self._warnings.append(message)

    def change(self, run: Run, number: int | None = None, sent: Request | None = None) -> None:
        self._run = run
        self._saves.append(self._writer.submit(self._save, run, number, sent))

    async def saved(self) -> None:
        """Waits for every change, also later ones, so that a wave's calls go on together."""
        while not self._saves[-1].done():
            await asyncio.wrap_future(self._writer.submit(lambda: None))

    def close(self) -> None:
        self._writer.shutdown()
        for save in self._saves:
            save.result()

    def _warned(self, run: Run) -> Run:
        return replace(run, warnings=tuple(self._warnings))

    def _save(self, run: Run, number: int | None, sent: Request | None) -> None:
        try:
            history.save_change(self._warned(run), number, sent)
        except UserError as error:  # the calls are paid for, so their results are still shown
            self.warn(f"This run is no longer being saved. {error}")
        self._show(self._warned(run))
