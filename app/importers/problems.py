"""What can go wrong with an input, and the limits on it."""

from typing import NamedTuple

from cachewright.app.core.errors import UserError
from cachewright.app.core.files import MB

LOG_LIMIT = 16_384 * MB  # JSON Lines, which is streamed; after unpacking
WHOLE_LIMIT = 128 * MB  # anything else, and one line of a log
CODE_LIMIT = 16 * MB  # Python, curl and prompt text
PACKING_LIMIT = 600  # gzip reaches about 200 to 1 on the most repetitive real logs
NESTING_LIMIT = 254  # the most that orjson writes
TOO_DEEP = f"It is nested deeper than the limit of {NESTING_LIMIT} levels."


class Problem(NamedTuple):
    """A line that was left out. The message never quotes it, since it may hold a key."""

    line: int
    message: str

    def __str__(self) -> str:
        return f"Line {self.line:,}: {self.message}"


class NoRequests(UserError):
    """The input holds no request. It may still be a prompt, a tool list or arrival times."""
