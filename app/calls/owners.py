"""Telling a run that is still going, in any process, from one whose process has died."""

import secrets
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from cachewright.app.core.errors import UserError
from cachewright.app.core.folders import data_folder


def new_id() -> str:
    return secrets.token_hex(6)


def _lock_file(run_id: str) -> Path:
    return data_folder() / "running" / f"{run_id}.lock"


@contextmanager
def running(run_id: str) -> Iterator[None]:
    """SQLite's file lock works on every platform, and the system frees it when a process dies."""
    path = _lock_file(run_id)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        lock = sqlite3.connect(path, isolation_level=None)
    except (OSError, sqlite3.Error) as error:
        raise UserError(f"Cannot write in {path.parent}, so nothing was sent: {error}.") from error
    try:
        lock.execute("PRAGMA journal_mode = OFF")
        lock.execute("BEGIN EXCLUSIVE")
        yield
    finally:
        lock.close()
        with suppress(OSError):
            path.unlink()


def is_running(run_id: str) -> bool:
    path = _lock_file(run_id)
    try:
        read_only = f"{path.absolute().as_uri()}?mode=ro"
        with closing(sqlite3.connect(read_only, timeout=0, uri=True)) as lock:
            lock.execute("PRAGMA schema_version")
    except sqlite3.Error as error:
        return error.sqlite_errorcode == sqlite3.SQLITE_BUSY
    return False
