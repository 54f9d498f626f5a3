"""Every run, saved as it happens, in one SQLite file in the user's data folder."""

import json
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any, cast

from cachewright.app.calls.owners import is_running
from cachewright.app.calls.redaction import redact, redact_json
from cachewright.app.calls.runs import Call, Plan, Run
from cachewright.app.core.errors import UserError
from cachewright.app.core.folders import data_folder
from cachewright.app.core.request import Request

SCHEMA_VERSION = 1
_SCHEMA = f"""
PRAGMA journal_mode = WAL;
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS runs (id TEXT PRIMARY KEY, started REAL NOT NULL, run TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS layouts (
    run TEXT PRIMARY KEY REFERENCES runs ON DELETE CASCADE, yaml TEXT
);
CREATE TABLE IF NOT EXISTS calls (
    run TEXT REFERENCES runs ON DELETE CASCADE, number INTEGER, call TEXT, PRIMARY KEY (run, number)
);
CREATE TABLE IF NOT EXISTS requests (
    run TEXT REFERENCES runs ON DELETE CASCADE, number INTEGER, request TEXT,
    PRIMARY KEY (run, number)
);
PRAGMA user_version = {SCHEMA_VERSION};
COMMIT;
"""
_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


class HistorySetAside(UserError):
    """The next use of the history starts a new file."""


def history_path() -> Path:
    return data_folder() / "history.sqlite3"


@contextmanager
def _database() -> Iterator[sqlite3.Connection]:
    """One transaction."""
    path = history_path()
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(path, timeout=10)) as database:
            (version,) = database.execute("PRAGMA user_version").fetchone()
            if version > SCHEMA_VERSION:
                raise UserError(f"{path} is from a newer Cachewright, and is left untouched.")
            if not version:
                database.executescript(_SCHEMA)
            database.executescript(
                "PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON; PRAGMA synchronous = NORMAL;"
            )
            with database:
                yield database
    except (OSError, sqlite3.Error) as error:
        if getattr(error, "sqlite_errorcode", 0) & 0xFF in _DAMAGE:
            raise _set_aside(path) from error
        raise UserError(f"Cannot use the test history in {path}: {error}.") from error


def _set_aside(path: Path) -> UserError:
    kept = path.with_name(f"history-damaged-{time.time_ns()}.sqlite3")
    try:
        for suffix in ("-wal", "-shm", ""):
            with suppress(FileNotFoundError):
                Path(f"{path}{suffix}").rename(f"{kept}{suffix}")
    except OSError as error:
        return UserError(f"The test history in {path} is damaged, and cannot be moved: {error}.")
    return HistorySetAside(f"The test history was damaged. It is kept as {kept}; a new one starts.")


@cache
def _adapter(kind: Any) -> Any:
    from pydantic import TypeAdapter

    return TypeAdapter(kind)


def to_json(record: Any) -> str:
    return json.dumps(redact_json(_adapter(record.__class__).dump_python(record, mode="json")))


def from_json[T](kind: type[T], text: str | bytes) -> T:
    """Raises ValueError if it is not one."""
    record: T = _adapter(cast(Any, kind)).validate_python(json.loads(text))
    return record


def save_start(plan: Plan) -> None:
    run = plan.run
    with _database() as database:
        if database.execute("SELECT 1 FROM runs WHERE id = ?", (run.id,)).fetchone():
            raise UserError("This run has been sent already. Start a new one.")
        head = run.id, run.started, to_json(replace(run, calls=()))
        database.execute("INSERT INTO runs VALUES (?, ?, ?)", head)
        database.execute("INSERT INTO layouts VALUES (?, ?)", (run.id, redact(plan.layout_text)))
        for table, records in (("calls", run.calls), ("requests", plan.requests)):
            rows = ((run.id, number, to_json(record)) for number, record in enumerate(records))
            database.executemany(f"INSERT INTO {table} VALUES (?, ?, ?)", rows)


def save_change(run: Run, number: int | None = None, sent: Request | None = None) -> None:
    """The run's own fields, one of its calls, and that call's request as it finally left."""
    with _database() as database:
        head = to_json(replace(run, calls=()))
        database.execute("UPDATE runs SET run = ? WHERE id = ?", (head, run.id))
        call = None if number is None else run.calls[number]
        for name, record in (("call", call), ("request", sent)):
            if record:
                update = f"UPDATE {name}s SET {name} = ? WHERE run = ? AND number = ?"
                database.execute(update, (to_json(record), run.id, number))


def _records[T](database: sqlite3.Connection, kind: type[T], run_id: str) -> tuple[T, ...]:
    name = kind.__name__.lower()
    rows = database.execute(f"SELECT {name} FROM {name}s WHERE run = ? ORDER BY number", (run_id,))
    return tuple(from_json(kind, text) for (text,) in rows)


def _run(database: sqlite3.Connection, run_id: str) -> Run:
    alive = is_running(run_id)  # asked first, or a run that ends meanwhile would seem cut short
    if not (row := database.execute("SELECT run FROM runs WHERE id = ?", (run_id,)).fetchone()):
        raise UserError("That run is no longer in the history.")
    try:
        run = replace(from_json(Run, row[0]), calls=_records(database, Call, run_id))
    except ValueError:
        raise UserError("The record of that run is damaged.") from None
    return run if run.ending or alive else run.interrupted()


def load_run(run_id: str) -> Run:
    with _database() as database:
        return _run(database, run_id)


def load_runs() -> list[Run]:
    """Newest first. One damaged record does not hide the others."""
    runs = []
    if history_path().exists():
        with _database() as database:
            for (run_id,) in database.execute(
                "SELECT id FROM runs ORDER BY started DESC"
            ).fetchall():
                with suppress(UserError):
                    runs.append(_run(database, run_id))
    return runs


def load_plan(run_id: str) -> Plan:
    """The run with its requests and its layout."""
    with _database() as database:
        run = _run(database, run_id)
        (text,) = database.execute("SELECT yaml FROM layouts WHERE run = ?", (run_id,)).fetchone()
        return Plan(run, _records(database, Request, run_id), text)


def delete_run(run_id: str) -> None:
    if is_running(run_id):
        raise UserError("That run is still going. Cancel it first.")
    with _database() as database:
        database.execute("DELETE FROM runs WHERE id = ?", (run_id,))
