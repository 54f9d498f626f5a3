"""A dialog whose jobs run in the process that makes calls."""

from collections.abc import Callable
from itertools import count
from typing import Any

from PySide6.QtWidgets import QWidget

from cachewright.widgets.models.forms import JobDialog
from cachewright.widgets.session import Session
from cachewright.widgets.testing.caller import caller_of

_CHANGES = count()


class CallDialog(JobDialog):
    def __init__(self, parent: QWidget, session: Session, title: str) -> None:
        super().__init__(parent, session, title)
        self.caller = caller_of(session)
        self._channels: set[str] = set()
        self._open = True

    def call(
        self,
        function: Callable[..., Any],
        *arguments: Any,
        then: Callable[[Any], object],
        otherwise: Callable[[str], object] | None = None,
    ) -> None:
        self._channels.add(channel := function.__name__)
        self.show_problem(None)
        on_error = otherwise or self.show_problem
        self.caller.jobs.run(channel, function, *arguments, on_result=then, on_error=on_error)

    def change(
        self, function: Callable[..., Any], *arguments: Any, then: Callable[[Any], object]
    ) -> None:
        """As `call`, for a save or a deletion, which closing the dialog must not drop."""
        self.show_problem(None)
        self.caller.jobs.run(
            f"change {next(_CHANGES)}",
            function,
            *arguments,
            on_result=lambda result: self._open and then(result),
            on_error=lambda said: (self.show_problem if self._open else self.session.warn)(said),
        )

    def done(self, result: int) -> None:
        self._open = False
        for channel in self._channels:
            self.caller.jobs.cancel(channel)
        super().done(result)
