"""Figures as the window, the commands and the report all write them."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def money(usd: float | None) -> str:
    """Whole dollars from $1,000, cents from $0.10, and three significant digits below that."""
    if usd is None:
        return "unknown"
    size = abs(usd)
    if size >= 999.995:
        digits = f"{size:,.0f}"
    elif size >= 0.1 or size < 1e-9:
        digits = f"{size:.2f}"
    else:
        digits = f"{float(f'{size:.3g}'):.9f}".rstrip("0").ljust(4, "0")
    return f"{'−' if usd <= -1e-9 else ''}${digits}"


@dataclass(frozen=True, slots=True)
class Dollars:
    """Writes the bills of one view to one precision, so that they add up as they are shown."""

    places: int = 2
    estimated: bool = False  # a cost is as rough as the token counts under it

    @classmethod
    def for_bills(cls, bills: Iterable[float | None], *, estimated: bool = False) -> Self:
        """Whole dollars, unless that would blur the smallest bill by more than 1%."""
        known = [usd for usd in bills if usd] or [1]
        return cls(0 if min(known) >= 50 else 2 if max(known) >= 0.1 else 4, estimated)

    def __call__(self, usd: float | None) -> str:
        return f"{'≈' * (self.estimated and usd is not None)}{self.bare(usd)}"

    def bare(self, usd: float | None) -> str:
        if usd is None:
            return "unknown"
        return f"{'−' * (round(usd, self.places) < 0)}${abs(usd):,.{self.places}f}"

    def less(self, usd: float | None, other: float | None) -> float | None:
        if usd is None or other is None:
            return None
        return round(round(usd, self.places) - round(other, self.places), self.places)

    def parts(self, amounts: Sequence[float | None], total: float | None) -> list[str]:
        """They add up to the total, if all are known."""
        known = [usd for usd in amounts if usd is not None]
        if total is not None and len(known) == len(amounts):
            amounts = apportioned(known, total, self.places)
        return [self.bare(usd) for usd in amounts]

    def span(self, ends: tuple[float, float] | None) -> str:
        """Empty if both ends read the same."""
        low, high = map(self.bare, ends or (None, None))
        return "" if low == high else f"{low} to {high}"


def apportioned(parts: Sequence[float], total: float, places: int) -> list[float]:
    """Rounded so that they add up to the rounded total. Those nearest a half give way."""
    shown, unit = [round(part, places) for part in parts], 10**-places
    missing = round((round(total, places) - sum(shown)) / unit)
    order = sorted(range(len(parts)), key=lambda at: (shown[at] - parts[at]) * missing)
    for at in order[: abs(missing)]:
        shown[at] = round(shown[at] + (unit if missing > 0 else -unit), places)
    return shown


def tokens(count: float | None, *, estimated: bool = False) -> str:
    return "unknown" if count is None else f"{'≈' if estimated else ''}{count:,.0f}"


def percent(share: float | None) -> str:
    """Nearly all is never written as all."""
    if share is None:
        return "unknown"
    return "99%" if 0.99 < share < 1 - 1e-9 else f"{share:.0%}"


def plural(count: float, noun: str) -> str:
    return f"{count:,.10g} {noun}{'' if count == 1 else 's'}"


def duration(seconds: float) -> str:
    for size, unit in ((86_400, "day"), (3_600, "hour"), (60, "minute")):
        if seconds >= size:
            return plural(round(seconds / size, 1), unit)
    return plural(round(seconds, 1), "second")


def printable(text: object) -> str:
    """Text from a file must not be able to drive the terminal."""
    return _CONTROL.sub(lambda found: repr(found[0])[1:-1], str(text))
