"""Times as logs write them."""

from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

_LATEST = 1e11  # the year 5138: anything larger is in milli-, micro- or nanoseconds


def parse_time(value: object) -> float | None:
    """Seconds since the epoch, from ISO 8601, an HTTP date or an epoch. No zone means UTC."""
    if isinstance(value, str):
        text = value.strip().removesuffix(" UTC")
        try:
            if not text.replace(".", "", 1).isdigit():
                by_name = text[:1].isalpha()  # an HTTP date: Fri, 01 Jan 2027 10:02:00 GMT
                moment = parsedate_to_datetime(text) if by_name else datetime.fromisoformat(text)
                return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()
            value = float(text)
        except ValueError, OverflowError:
            return None
    if isinstance(value, bool) or not isinstance(value, int | float):
        return None
    return next((value / unit for unit in (1, 1e3, 1e6, 1e9) if 0 <= value < _LATEST * unit), None)
