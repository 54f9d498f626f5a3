"""Whether any Gemini cache object may still be ours. Light, since every start asks."""

from pathlib import Path

from cachewright.app.core.folders import data_folder


def ledger_folder() -> Path:
    """Apart from the history, so that damage to that never leaves an object billing."""
    return data_folder() / "gemini-caches"


def has_records() -> bool:
    return any(ledger_folder().glob("*.json"))
