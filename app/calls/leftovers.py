"""Whether any Gemini cache object may still be ours. Light, since every start asks."""

from pathlib import Path
from typing import NamedTuple

from cachewright.app.core.folders import data_folder
from cachewright.app.core.wording import plural


class Tidied(NamedTuple):
    deleted: int = 0
    problems: tuple[str, ...] = ()

    @property
    def news(self) -> tuple[str, ...]:
        objects = plural(self.deleted, "Gemini cache object")
        return (f"Deleted {objects} left by an earlier run.",) if self.deleted else ()


def ledger_folder() -> Path:
    """Apart from the history, so that damage to that never leaves an object billing."""
    return data_folder() / "gemini-caches"


def has_records() -> bool:
    return any(ledger_folder().glob("*.json"))
