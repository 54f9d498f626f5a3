"""Times as logs write them."""

from datetime import UTC, datetime

_LATEST = 1e11  # the year 5138: anything larger is in milli-, micro- or nanoseconds


def parse_time(value: object) -> float | None:
    """Seconds since the epoch, from ISO 8601 or an epoch number. No zone means UTC."""
    if isinstance(value, str):
        text = value.strip().removesuffix(" UTC")
        try:
            if not text.replace(".", "", 1).isdigit():
                moment = datetime.fromisoformat(text)
                return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()
            value = float(text)
        except ValueError:
            return None
    if isinstance(value, bool) or not isinstance(value, int | float):
        return None
    return next((value / unit for unit in (1, 1e3, 1e6, 1e9) if 0 <= value < _LATEST * unit), None)
