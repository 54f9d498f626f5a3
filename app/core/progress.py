"""Progress reports from slow work, and cancelling it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

Listener = Callable[[float, str], None]

_listener: ContextVar[Listener | None] = ContextVar("progress", default=None)


class Cancelled(BaseException):
    """Raised by a listener to unwind work that was cancelled or superseded."""


def report_progress(fraction: float, doing: str) -> None:
    """Call every few milliseconds in long loops: it is also where cancelling takes effect."""
    if listener := _listener.get():
        listener(fraction, doing)


@contextmanager
def listening(listener: Listener) -> Iterator[None]:
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)
