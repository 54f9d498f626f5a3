"""A copy of unsaved work that outlives a crash, and is offered at the next start."""

import json
import secrets
from contextlib import suppress
from datetime import datetime
from functools import partial
from pathlib import Path

from PySide6.QtCore import QLockFile, QObject, QTimer
from PySide6.QtWidgets import QWidget

from cachewright.app.core.folders import data_folder
from cachewright.app.layout.document import Layout
from cachewright.app.layout.file import SUFFIX, read_layout, write_layout
from cachewright.widgets.parts.dialogs import ask
from cachewright.widgets.session import Session
from cachewright.widgets.shell.documents import Documents

_INTERVAL_MS = 1_000
_ORIGIN = "# unsaved changes to "


def _lock(copy: Path) -> QLockFile:
    lock = QLockFile(f"{copy}.lock")
    lock.setStaleLockTime(0)  # stale only once its process is gone
    return lock


class Recovery(QObject):
    def __init__(self, window: QWidget, session: Session, documents: Documents) -> None:
        super().__init__(window)
        self._window, self._session, self._documents = window, session, documents
        self._copy = data_folder() / "recovered" / f"{secrets.token_hex(6)}{SUFFIX}"
        with suppress(OSError):  # said when the first copy cannot be written
            self._copy.parent.mkdir(parents=True, exist_ok=True)
        self._lock = _lock(self._copy)
        self._lock.tryLock(0)
        self._kept = False
        self._problem = ""
        self._timer = QTimer(self, singleShot=True, interval=_INTERVAL_MS)
        self._timer.timeout.connect(self._keep)
        session.changed.connect(self._schedule)
        session.saved_changed.connect(self._keep)

    def offer(self) -> None:
        """Copies left by windows that are gone. A running window holds the lock on its own."""
        session = self._session
        locks = self._copy.parent.glob(f"*{SUFFIX}.lock")
        copies = {*self._copy.parent.glob(f"*{SUFFIX}"), *(lock.with_suffix("") for lock in locks)}
        for copy in sorted(copies - {self._copy}):
            if not (lock := _lock(copy)).tryLock(0):
                session.notify(
                    "Cachewright is also open in another window. Each keeps its own unsaved work, "
                    "and asks before it overwrites the other's."
                )
                continue
            try:
                if copy.exists() and not session.modified and self._offer(copy):
                    return
            except OSError, ValueError, TypeError:
                session.warn(f"The unsaved work in {copy} is damaged. Try it with File ▸ Open.")
            finally:
                lock.unlock()

    def _offer(self, copy: Path) -> bool:
        session = self._session
        with copy.open(encoding="utf-8") as file:
            title, origin, stamp = json.loads(file.readline().removeprefix(_ORIGIN))

        def restore(layout: Layout) -> None:
            if session.replace_document(layout, path=origin and Path(origin)):
                # So that Save asks first if the file has changed since these edits began.
                self._documents.stamp = stamp and tuple(stamp)
                copy.replace(self._copy)
                self._kept = True

        def fail(message: str) -> None:
            session.warn(f"The unsaved work in {copy} was not restored. {message}")
            if not session.layout.blocks:
                self._documents.new()

        when = datetime.fromtimestamp(copy.stat().st_mtime)
        choice = ask(
            self._window,
            "Restore unsaved work?",
            f"Cachewright stopped before “{title[:80]}” was saved. "
            f"A copy was kept on {when:%d %B at %H:%M}.",
            ("Restore", "Discard", "Not now"),
        )
        if choice == "Restore":
            session.jobs.run("open", read_layout, copy, on_result=restore, on_error=fail)
        elif choice == "Discard":
            copy.unlink()
        return choice == "Restore"

    def close(self) -> None:
        """The user has saved or discarded their work, and the writing has stopped."""
        self._timer.stop()
        with suppress(OSError):
            for draft in self._copy.parent.glob(f".{self._copy.name}.*"):
                draft.unlink()
            self._copy.unlink()
        self._lock.unlock()

    def _schedule(self) -> None:
        if not self._timer.isActive():
            self._timer.start()

    def _keep(self) -> None:
        session = self._session
        run = partial(session.writing.run, "copy", on_result=lambda _: None, on_error=self._fail)
        if session.modified:
            origin = session.layout.title, session.path and str(session.path), self._documents.stamp
            run(write_layout, session.layout, self._copy, f"{_ORIGIN}{json.dumps(origin)}\n")
        elif self._kept:  # else a window that only reads would start the writer's process
            run(partial(self._copy.unlink, missing_ok=True))
        self._kept = session.modified

    def _fail(self, message: str) -> None:
        if message != self._problem:
            self._problem = message
            self._session.warn(f"No safety copy of your unsaved work is being kept. {message}")
