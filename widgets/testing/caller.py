"""The window's link to the process that makes calls, which starts only when it is needed."""

import sys
from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QObject, Signal

from cachewright.app.analysis import experiment
from cachewright.app.analysis.worker import Worker
from cachewright.app.calls.keys import Grants
from cachewright.app.calls.leftovers import Tidied, has_records
from cachewright.app.calls.runs import Plan, Run
from cachewright.widgets.jobs import Jobs
from cachewright.widgets.session import Session


class Caller(QObject):
    updated = Signal(object)  # the run under way; the last time, it has an ending
    stopped = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.grants = Grants()
        self.jobs = Jobs(Worker(), self)
        self.running: str | None = None  # the id of the run under way
        self.cancelling = False
        self.skipped: dict[str, dict[int, str]] = {}  # by run: targets left out when it was agreed
        self._session = session
        self._sending = self._has_run = False
        self.jobs.failed.connect(session.warn)
        session.closing.connect(self._close)

    def start(self, plan: Plan) -> None:
        plan = plan.skipping(self.skipped.pop(plan.run.id, {}))
        self.running, self.cancelling, self._sending = plan.run.id, False, False

        def send(_: None) -> None:
            self._sending = self._has_run = True
            self._ask(experiment.start_run, plan, self.grants)

        apis = {column.route.api for column in plan.run.columns if not column.problem}
        self.jobs.run("run", experiment.load_sdks, apis, on_result=send, on_error=self._stop)

    def cancel(self) -> None:
        self.cancelling = True
        if not self._sending:
            self.jobs.cancel("run")
            self._stop()

    def clean_up(self) -> None:
        if has_records():
            self.jobs.run("clean up", experiment.clean_up, self.grants, on_result=self._tell)

    def _tell(self, tidied: Tidied) -> None:
        for message in (*tidied.news, *tidied.problems):
            self._session.notify(message, error=message in tidied.problems)

    def _ask(self, function: Callable[..., Any], *arguments: Any) -> None:
        self.jobs.run("run", function, *arguments, on_result=self._take, on_error=self._stop)

    def _take(self, run: Run | None) -> None:
        if run:
            self.updated.emit(run)
        if run and run.ending:
            self._stop(*run.warnings)
        else:
            self._ask(experiment.watch_run, self.running, self.cancelling)

    def _stop(self, *problems: str) -> None:
        self.running = None
        for problem in problems:
            self._session.warn(problem)
        self.stopped.emit()
        self.clean_up()  # after a process that died, or a creation that was cut short

    def _close(self) -> None:
        self.jobs.close()
        if self._has_run:
            for message in experiment.clean_up(self.grants).problems:
                print(message, file=sys.stderr)


def caller_of(session: Session) -> Caller:
    return session.findChild(Caller) or Caller(session)
