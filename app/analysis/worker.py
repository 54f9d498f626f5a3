"""A process that runs jobs one at a time. Counting holds the GIL, so a thread would not do."""

import gc
import multiprocessing
import os
import pickle
import signal
import sys
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from ctypes import CDLL, c_bool
from importlib import import_module
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from typing import Any

from cachewright.app.core.collector import collection_paused
from cachewright.app.core.errors import UserError
from cachewright.app.core.progress import Cancelled, Listener, listening

_PROGRESS_SECONDS = 0.1
_TIDY_AFTER_SECONDS = 0.5  # of work
_IDLE_SECONDS = 0.2
_NICENESS = 10  # the window comes first when cores are few
_SPAWN = multiprocessing.get_context("spawn")


class WorkerDied(UserError):
    pass


class JobCrashed(Exception):
    """A bug in a job. The message is the worker's traceback."""


def _serve(connection: Connection, cancelled: c_bool, preload: str | None) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # NumPy's spare threads would only spin
    gc.set_threshold(50_000)  # jobs make many objects and few cycles
    if preload:
        gc.disable()
        import_module(preload)
        gc.freeze()
        gc.enable()
    told, worked, tidied = 0.0, 0.0, False

    def listen(fraction: float, doing: str) -> None:
        nonlocal told
        if cancelled.value:
            raise Cancelled
        if (now := time.monotonic()) - told > _PROGRESS_SECONDS:
            told = now
            connection.send(("progress", (fraction, doing)))

    with suppress(EOFError, OSError), listening(listen):  # until the window goes away
        while request := connection.recv_bytes():
            told = started = time.monotonic()
            with collection_paused():  # until the reply has gone
                connection.send_bytes(_reply_to(request))
            worked += time.monotonic() - started
            if worked > _TIDY_AFTER_SECONDS and not connection.poll(_IDLE_SECONDS):
                _return_freed_memory()
                if not tidied:  # the vocabularies, mostly, which make a collection slow
                    gc.freeze()
                worked, tidied = 0.0, True


def _reply_to(request: bytes) -> bytes:
    try:
        function, arguments = pickle.loads(request)
        return pickle.dumps(("result", function(*arguments)))
    except Cancelled:
        return pickle.dumps(("error", Cancelled()))
    except UserError as error:
        return pickle.dumps(("error", UserError(str(error))))
    except Exception:
        return pickle.dumps(("error", JobCrashed(traceback.format_exc())))


def _return_freed_memory() -> None:
    """glibc would keep what loading a vocabulary or a log needed for a moment."""
    gc.collect()
    if sys.platform == "linux" and (trim := getattr(CDLL(None), "malloc_trim", None)):
        trim(0)


class Worker:
    """`run` blocks its thread; `cancel` and `stop` may be called from another."""

    def __init__(self, preload: str | None = None) -> None:
        self._preload = preload
        self._cancelled = _SPAWN.RawValue(c_bool)
        self._process: BaseProcess | None = None

    def start(self, *, early: bool = False) -> None:
        """`early` promises that this process has no thread and no Qt yet, so it may be forked."""
        if self._process and self._process.is_alive():
            return
        self._connection, theirs = _SPAWN.Pipe()
        arguments = theirs, self._cancelled, self._preload
        context: Any = _SPAWN
        if sys.platform == "linux" and early:  # spares an interpreter's start
            context = multiprocessing.get_context("fork")
            os.register_at_fork(after_in_child=self._connection.close)  # or it never sees us go
        process = context.Process(target=_serve, args=arguments, daemon=True)
        process.start()
        theirs.close()
        if sys.platform != "win32" and process.pid:
            with suppress(OSError):
                os.setpriority(os.PRIO_PROCESS, process.pid, os.nice(0) + _NICENESS)
        self._process = process

    def run(
        self, function: Callable[..., Any], arguments: tuple[Any, ...], listen: Listener
    ) -> Any:
        self.start()
        try:
            self._connection.send((function, arguments))
            while (reply := self._connection.recv())[0] == "progress":
                listen(*reply[1])
        except EOFError, OSError:
            self.stop()
            raise WorkerDied(
                "The background process stopped and has been restarted. Your work is unaffected."
            ) from None
        if reply[0] == "error":
            raise reply[1]
        return reply[1]

    def cancel(self, cancelled: bool = True) -> None:
        """Takes effect when the job next reports progress, and holds until it is withdrawn."""
        self._cancelled.value = cancelled

    def stop(self) -> None:
        if process := self._process:
            process.kill()
            process.join()
