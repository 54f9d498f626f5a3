"""Runs jobs in a worker process, and hands their results to the UI thread."""

import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from cachewright.app.analysis.worker import Worker, WorkerDied
from cachewright.app.core.errors import UserError
from cachewright.app.core.progress import Cancelled


@dataclass(slots=True)
class _Job:
    channel: str
    function: Callable[..., Any]
    arguments: tuple[Any, ...]
    on_result: Callable[[Any], object]
    on_error: Callable[[str], object] | None
    due: float
    patient: bool
    wanted: bool = True
    retried: bool = False


class Jobs(QObject):
    """A newer job on a channel supersedes the older one, whose late result is dropped."""

    started = Signal()
    progress = Signal(float, str)
    idle = Signal()
    failed = Signal(str)  # a message that no job's own handler took
    _finished = Signal(object, object)

    def __init__(self, worker: Worker, parent: QObject) -> None:
        super().__init__(parent)
        self._worker = worker
        self._thread = ThreadPoolExecutor(1)
        self._waiting: dict[str, _Job] = {}
        self._running: _Job | None = None
        self._closed = False
        self._timer = QTimer(self, singleShot=True, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self.dispatch)
        self._finished.connect(self._finish, Qt.ConnectionType.QueuedConnection)

    @property
    def busy(self) -> bool:
        return bool(self._running or self._waiting)

    def has(self, channel: str) -> bool:
        return channel in self._waiting or bool(self._running and self._running.channel == channel)

    def warm_up(self) -> None:
        self._thread.submit(self._worker.start)

    def run(
        self,
        channel: str,
        function: Callable[..., Any],
        *arguments: Any,
        on_result: Callable[[Any], object],
        on_error: Callable[[str], object] | None = None,
        delay_ms: int = 0,
        patient: bool = False,
    ) -> None:
        """`on_error` gets a sentence for the user, also on Cancel. `delay_ms` debounces.

        A `patient` job is one that nobody asked for. Any other interrupts it, and it starts again.
        """
        if self._closed:
            return
        self._drop(channel)
        due = time.monotonic() + delay_ms / 1000
        job = _Job(channel, function, arguments, on_result, on_error, due, patient)
        self._waiting[channel] = job
        if self._running and self._running.patient and not patient:
            self._worker.cancel()
        self._timer.start(0)

    def cancel(self, channel: str) -> None:
        """Forget a job silently, as a dialog must before it closes."""
        self._drop(channel)
        self._timer.start(0)

    def cancel_running(self) -> None:
        """The user's Cancel, which does not wait for the job to notice."""
        if (job := self._running) and job.wanted:
            job.wanted = False
            self._worker.stop()
            self._fail(job, "Cancelled.")

    def close(self) -> None:
        self._closed = True
        self._waiting.clear()
        if self._running:
            self._drop(self._running.channel)
        self._worker.stop()
        self._thread.shutdown()
        self._worker.stop()  # one that was still starting

    def _drop(self, channel: str) -> None:
        self._waiting.pop(channel, None)
        if self._running and self._running.channel == channel:
            self._running.wanted = False
            self._worker.cancel()

    def dispatch(self) -> None:
        """Starts the next job that is due. The event loop does this by itself."""
        if self._running or self._closed:
            return
        if not self._waiting:
            self.idle.emit()
            return
        job = min(self._waiting.values(), key=lambda waiting: (waiting.patient, waiting.due))
        if (wait := job.due - time.monotonic()) > 0:
            self._timer.start(int(wait * 1000) + 1)
            return
        self._running = self._waiting.pop(job.channel)
        self._worker.cancel(False)
        self._thread.submit(self._work, job)
        self.started.emit()

    def _work(self, job: _Job) -> None:
        try:
            if not job.wanted:
                raise Cancelled
            result = self._worker.run(job.function, job.arguments, self.progress.emit)
        except (Exception, Cancelled) as error:
            self._finished.emit(None, error)
        else:
            self._finished.emit((result,), None)  # wrapped, so Qt converts no dict or list

    def _finish(self, result: tuple[Any] | None, error: BaseException | None) -> None:
        job, self._running = self._running, None
        self._timer.start(0)
        if job is None or not job.wanted or self._closed:
            return
        if result is not None:
            job.on_result(result[0])
        elif isinstance(error, Cancelled):
            self._waiting[job.channel] = job
        elif isinstance(error, WorkerDied) and not job.retried:
            job.retried = True
            self._waiting[job.channel] = job
            self.failed.emit(str(error))
        elif isinstance(error, WorkerDied):
            self._fail(job, "The background process stopped twice on this, perhaps out of memory.")
        elif isinstance(error, UserError):
            self._fail(job, str(error))
        elif isinstance(error, Exception):
            self._fail(job, "Something went wrong in Cachewright while working this out.")
            raise error

    def _fail(self, job: _Job, message: str) -> None:
        (job.on_error or self.failed.emit)(message)
