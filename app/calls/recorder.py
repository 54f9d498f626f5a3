"""A run as it stands. Every change is saved, then shown."""

import time
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from cachewright.app.calls import history
from cachewright.app.calls.runs import Plan, Run
from cachewright.app.core.errors import UserError
from cachewright.app.core.request import Request


class Recorder:
    def __init__(self, plan: Plan, show: Callable[[Run], object]) -> None:
        self.run = replace(plan.run, started=time.time())
        self.requests = plan.requests
        self._layout_text = plan.layout_text
        self._show = show

    def begin(self) -> None:
        plan = Plan(self.run, self.requests, self._layout_text)
        try:
            history.save_start(plan)
        except history.HistorySetAside as notice:
            history.save_start(plan)
            self.warn(str(notice))
        self._show(self.run)

    def change_call(self, number: int, sent: Request | None = None, **fields: Any) -> None:
        self.change(self.run.with_call(number, **fields), number, sent)

    def warn(self, message: str) -> None:
        if message not in self.run.warnings:
            self.change(replace(self.run, warnings=(*self.run.warnings, message)))

    def change(self, run: Run, number: int | None = None, sent: Request | None = None) -> None:
        self.run = run
        try:
            history.save_change(run, number, sent)
        except UserError as error:  # the calls are paid for, so their results are still shown
            self.warn(f"This run is no longer being saved. {error}")
        self._show(self.run)
