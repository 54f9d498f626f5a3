"""Token counts on disk, by content hash. It only saves time, so it never raises."""

import sqlite3
import weakref
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from xxhash import xxh3_64_intdigest

MOST_ROWS = 400_000  # about 14 MB
_WAIT_SECONDS = 0.05


def content_key(method: str, text: str) -> int:
    seed = xxh3_64_intdigest(method.encode())
    return xxh3_64_intdigest(text.encode("utf-8", "surrogatepass"), seed) >> 1


class CountStore:
    def __init__(self, folder: Path) -> None:
        self._path = folder / "counts-1.sqlite"
        self._stopped = False

    def stop(self) -> None:
        """From now on it finds nothing and keeps nothing."""
        self._stopped = True

    def get(self, key: int) -> float | None:
        rows = self._run("SELECT tokens FROM counts WHERE key = ?", key)
        return rows[0][0] if rows else None

    def put(self, counts: dict[int, float]) -> None:
        """Written through at once, since a worker process may be ended at any moment."""
        items = list(counts.items())
        for start in range(0, len(items), 400):
            batch = items[start : start + 400]
            slots = ", ".join(["(?, ?)"] * len(batch))
            self._run(
                f"INSERT OR REPLACE INTO counts VALUES {slots}", *(n for row in batch for n in row)
            )
        if items:
            self._run(
                "DELETE FROM counts WHERE rowid <= (SELECT max(rowid) FROM counts) - ?", MOST_ROWS
            )

    def _run(self, statement: str, *values: float) -> list[tuple[float]]:
        if self._stopped:
            return []
        try:
            return self._database.execute(statement, values).fetchall()
        except sqlite3.OperationalError, sqlite3.InterfaceError, OSError:
            return []  # busy, full or read-only
        except sqlite3.DatabaseError:
            self._discard()
            return []

    @cached_property
    def _database(self) -> sqlite3.Connection:
        self._path.parent.mkdir(parents=True, exist_ok=True)
        database = sqlite3.connect(
            self._path, timeout=_WAIT_SECONDS, isolation_level=None, check_same_thread=False
        )
        try:
            database.executescript(
                "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;"
                "CREATE TABLE IF NOT EXISTS counts (key INTEGER UNIQUE, tokens REAL)"
            )
        except sqlite3.Error:
            database.close()
            raise
        weakref.finalize(self, database.close)
        return database

    def _discard(self) -> None:
        if database := vars(self).pop("_database", None):
            database.close()
        for suffix in ("", "-wal", "-shm"):
            with suppress(OSError):
                Path(f"{self._path}{suffix}").unlink()
