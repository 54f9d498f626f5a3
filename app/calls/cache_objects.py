"""Gemini's explicit caches, which bill by the hour from when they are made until deleted."""

import re
import time
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from urllib.parse import quote

from cachewright.app.calls.connection import Connection, Departure
from cachewright.app.calls.failures import CallFailed
from cachewright.app.calls.keys import Grants
from cachewright.app.calls.ledger import CacheObject, record, recorded, strike
from cachewright.app.calls.leftovers import Tidied
from cachewright.app.calls.owners import is_running
from cachewright.app.calls.sending import gemini_model
from cachewright.app.catalog.registry import load_catalog
from cachewright.app.core.errors import UserError
from cachewright.app.core.request import Json

_NAME = re.compile(r"(projects/[\w.:-]+/locations/[\w-]+/)?cachedContents/[\w-]+")
_GONE = (403, 404)  # Gemini answers 403 for an object that no longer exists
_SETTLE_SECONDS = 120  # a creation that was under way may take this long to show in the list
_CLEAN_UP_SECONDS = 8


async def create(
    connection: Connection, held: CacheObject, body: Json, departure: Departure
) -> CacheObject:
    """It is in the ledger before the request leaves, so no crash can lose track of it."""
    record(held)
    body = body | {"model": gemini_model(held.model, connection.address), "displayName": held.label}
    try:
        answer = await connection.ask("POST", "cachedContents", body, departure)
    except CallFailed as failure:
        if departure.clock is None or (failure.status or 500) < 500:  # surely not made
            strike(held)
        raise
    if not _NAME.fullmatch(str(answer.get("name"))):
        raise CallFailed(f"{connection.address.host} did not name the cache object it was to make.")
    held = replace(held, name=answer["name"], tokens=_tokens(answer) or held.tokens)
    record(held)
    return held


async def extend(connection: Connection, held: CacheObject, seconds: int) -> None:
    left = round(max(held.expires - time.time(), 0)) + seconds
    extended = replace(held, expires=time.time() + left)
    if not held.name:
        raise UserError("That cache object is still being made.")
    if held.run:
        record(extended)
    await connection.ask("PATCH", held.name, {"ttl": f"{left}s"})


async def delete(connection: Connection, held: CacheObject) -> bool:
    """False if it cannot be found yet, and so stays in the ledger."""
    names = [held.name]
    if not held.name:
        names = [found.name for found in await listed(connection) if found.label == held.label]
    if not names and time.time() < held.created + _SETTLE_SECONDS:
        return False
    for name in filter(None, names):
        try:
            await connection.ask("DELETE", name)
        except CallFailed as failure:
            if failure.status not in _GONE or await _still_listed(connection, name):
                raise
    strike(held)
    return True


async def _still_listed(connection: Connection, name: str) -> bool:
    """A 403 is also what a key without permission gets, and then the object is still billing."""
    return any(found.name == name for found in await listed(connection))


async def listed(connection: Connection) -> list[CacheObject]:
    """Every object that this key can see, ours or not."""
    ours = {held.label: held for held in recorded()}
    found, path, pages = [], "cachedContents", set()
    while path not in pages:
        pages.add(path)
        answer = await connection.ask("GET", path)
        for entry in answer.get("cachedContents") or ():
            with suppress(AttributeError, KeyError, TypeError, ValueError):
                if _NAME.fullmatch(entry["name"]):
                    own = ours.get(entry.get("displayName"))
                    found.append(replace(own or _foreign(connection, entry), name=entry["name"]))
        if token := answer.get("nextPageToken"):
            path = f"cachedContents?pageToken={quote(str(token), safe='')}"
    return found


def _foreign(connection: Connection, entry: Json) -> CacheObject:
    model = entry["model"].rpartition("/")[2]
    created, expires = (datetime.fromisoformat(entry[f"{n}Time"]) for n in ("create", "expire"))
    price = load_catalog().model(model).rates.storage_per_hour
    label, times = entry.get("displayName") or "", (created.timestamp(), expires.timestamp())
    return CacheObject(connection.address, label, model, _tokens(entry), *times, price)


def _tokens(entry: Json) -> int:
    usage = entry.get("usageMetadata")
    count = usage.get("totalTokenCount") if isinstance(usage, dict) else None
    return count if isinstance(count, int) else 0


async def delete_abandoned(grants: Grants) -> Tidied:
    """Ours whose run is over or died, never those of a live one."""
    deleted, told = 0, []
    for held in recorded():
        if held.run and is_running(held.run):
            continue
        if time.time() > held.expires + _SETTLE_SECONDS:
            strike(held)
            continue
        try:
            async with Connection(held.address, grants, _CLEAN_UP_SECONDS) as connection:
                deleted += await delete(connection, held)
        except UserError as error:
            told.append(not_deleted(held, error))
    return Tidied(deleted, tuple(told))


def not_deleted(held: CacheObject, error: UserError) -> str:
    return (
        f"A Gemini cache object could not be deleted, and bills until it expires at"
        f" {datetime.fromtimestamp(held.expires):%H:%M}. The next start tries again. {error}"
    )
