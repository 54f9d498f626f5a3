"""Figures as the window, the commands and the report all write them."""

import re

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


def tokens(count: float | None, *, estimated: bool = False) -> str:
    return "unknown" if count is None else f"{'≈' if estimated else ''}{count:,.0f}"


def percent(share: float | None) -> str:
    return "unknown" if share is None else f"{share:.0%}"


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
