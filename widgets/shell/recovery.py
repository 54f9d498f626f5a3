"""A copy of unsaved work that outlives a crash, and is offered at the next start."""

import json
import secrets
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from PySide6.QtCore import QLockFile, QObject, QTimer, Signal
from PySide6.QtWidgets import QWidget

from cachewright.app.analysis.worker import Worker
from cachewright.app.core.errors import UserError
from cachewright.app.core.files import write_atomically
from cachewright.app.core.folders import data_folder
from cachewright.app.layout.document import Layout
from cachewright.app.layout.file import SUFFIX, dump_layout, read_layout
from cachewright.widgets.parts.dialogs import ask
from cachewright.widgets.session import Session
from cachewright.widgets.shell.watching import stamp

_INTERVAL_MS = 1_000
_ORIGIN = "# unsaved changes to "


def _lock(copy: Path) -> QLockFile:
    lock = QLockFile(f"{copy}.lock")
    lock.setStaleLockTime(0)  # stale only once its process is gone
    return lock


class Recovery(QObject):
    _failed = Signal(str)

    def __init__(self, window: QWidget, session: Session) -> None:
        super().__init__(window)
        self._window, self._session = window, session
        self._copy = data_folder() / "recovered" / f"{secrets.token_hex(6)}{SUFFIX}"
        with suppress(OSError):  # said when the first copy cannot be written
            self._copy.parent.mkdir(parents=True, exist_ok=True)
        self._lock = _lock(self._copy)
        self._lock.tryLock(0)
        self._writer = ThreadPoolExecutor(1)
        self._dumper = Worker()  # YAML holds the GIL, for several frames on a long prompt
        self._problem = ""
        self._timer = QTimer(self, singleShot=True, interval=_INTERVAL_MS)
        self._timer.timeout.connect(self._keep)
        self._failed.connect(session.warn)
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
                if copy.exists() and not session.modified:
                    self._offer(copy)
            except UserError as error:
                session.warn(f"Unsaved work in {copy} could not be read. {error}")
            finally:
                lock.unlock()

    def _offer(self, copy: Path) -> None:
        layout = read_layout(copy)
        when = datetime.fromtimestamp(copy.stat().st_mtime)
        choice = ask(
            self._window,
            "Restore unsaved work?",
            f"Cachewright stopped before “{layout.title[:80]}” was saved. "
            f"A copy was kept on {when:%d %B at %H:%M}.",
            ("Restore", "Discard", "Not now"),
        )
        if choice == "Restore":
            with copy.open(encoding="utf-8") as file:
                origin = json.loads(file.readline().removeprefix(_ORIGIN))
            path = Path(origin) if origin else None
            if (changed := stamp(path)) and changed[0] > copy.stat().st_mtime_ns:
                path = None  # the file is newer, so Save must ask where
            self._session.jobs.cancel("open")
            self._session.replace_document(layout, path=path)
            self._writer.submit(copy.replace, self._copy)
        elif choice == "Discard":
            copy.unlink()

    def close(self) -> None:
        """The user has saved or discarded their work."""
        self._timer.stop()
        self._writer.submit(self._write, None, None)
        self._writer.shutdown()
        self._dumper.stop()
        self._lock.unlock()

    def _schedule(self) -> None:
        if not self._timer.isActive():
            self._timer.start()

    def _keep(self) -> None:
        session = self._session
        self._writer.submit(self._write, session.layout if session.modified else None, session.path)

    def _write(self, layout: Layout | None, origin: Path | None) -> None:
        try:
            if layout is None:
                self._copy.unlink(missing_ok=True)
            else:
                comment = f"{_ORIGIN}{json.dumps(origin and str(origin))}\n"
                text = self._dumper.run(dump_layout, (layout,), lambda *_: None)
                write_atomically(self._copy, (comment + text).encode())
        except (UserError, OSError) as error:
            if layout and str(error) != self._problem:
                self._problem = str(error)
                self._failed.emit(f"No safety copy of your unsaved work is being kept. {error}")
