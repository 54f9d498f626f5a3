"""The Gemini cache objects that we made and have not yet deleted: a small file for each."""

import time
from contextlib import suppress
from dataclasses import dataclass

from cachewright.app.calls.addresses import Address
from cachewright.app.calls.history import from_json, to_json
from cachewright.app.calls.leftovers import ledger_folder
from cachewright.app.core.files import write_atomically


@dataclass(frozen=True, slots=True)
class CacheObject:
    address: Address
    label: str  # its display name, by which one of ours is found if its name never reached us
    model: str
    tokens: float
    created: float
    expires: float
    storage_price: float | None  # USD for a million tokens for an hour
    name: str | None = None
    run: str | None = None  # the run that made it; None for one that is not ours

    def cost(self, seconds: float) -> float | None:
        price = self.storage_price
        return None if price is None else self.tokens * price / 1e6 * seconds / 3_600

    @property
    def cost_so_far(self) -> float | None:
        return self.cost(max(min(time.time(), self.expires) - self.created, 0))


def record(held: CacheObject) -> None:
    write_atomically(ledger_folder() / f"{held.label}.json", to_json(held).encode())


def strike(held: CacheObject) -> None:
    if held.run:
        (ledger_folder() / f"{held.label}.json").unlink(missing_ok=True)


def recorded() -> list[CacheObject]:
    found = []
    for path in sorted(ledger_folder().glob("*.json")):
        with suppress(OSError, ValueError):  # another window has just struck it, or it is damaged
            found.append(from_json(CacheObject, path.read_bytes()))
    return found
