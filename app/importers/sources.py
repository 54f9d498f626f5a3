"""The bytes of a file or a paste: unpacked, metered and held to the limits."""

import gzip
import io
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from cachewright.app.core.errors import UserError
from cachewright.app.core.files import MB, too_large
from cachewright.app.core.progress import report_progress
from cachewright.app.importers.problems import LOG_LIMIT, PACKING_LIMIT

Source = Path | bytes


class _Meter(io.RawIOBase):
    def __init__(self, file: io.BufferedReader, size: int, name: str) -> None:
        self._file, self._size, self._name = file, size, name
        self._packed = file.peek(2).startswith(b"\x1f\x8b")
        self._unpacked = gzip.GzipFile(fileobj=file) if self._packed else file
        self._done = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        filled = 0
        view = memoryview(buffer)[:MB]
        try:
            while filled < len(view) and (count := self._unpacked.readinto1(view[filled:])):
                filled += count
        except EOFError:
            pass  # still being written, or cut short: its last line is reported as such
        except (zlib.error, gzip.BadGzipFile) as error:
            raise UserError(f"{self._name} is a damaged gzip file.") from error
        self._done += filled
        if self._done > LOG_LIMIT:
            raise too_large(self._name, LOG_LIMIT)
        if self._size:  # a pipe has none
            if self._done > max(self._size * PACKING_LIMIT, 4 * MB) and self._packed:
                raise UserError(
                    f"{self._name} unpacks to over {PACKING_LIMIT} times its size, which is the "
                    "limit. If you trust it, unpack it first."
                )
            report_progress(min(self._file.tell() / self._size, 1.0), f"Reading {self._name}")
        return filled


@contextmanager
def opened(source: Source, name: str) -> Iterator[io.BufferedReader]:
    """`peek` on the result gives the first megabyte."""
    try:
        size = len(source) if isinstance(source, bytes) else source.stat().st_size
        if size > LOG_LIMIT:
            raise too_large(name, LOG_LIMIT)
        raw: Any = io.BytesIO(source) if isinstance(source, bytes) else io.FileIO(source)
        with io.BufferedReader(raw) as file:
            yield io.BufferedReader(_Meter(file, size, name), MB)
    except OSError as error:
        raise UserError(f"Cannot read {name}: {error.strerror}.") from error


def read_whole(stream: io.BufferedReader, name: str, limit: int) -> bytes:
    pieces, size = [], 0
    while piece := stream.read(MB):
        pieces.append(piece)
        if (size := size + len(piece)) > limit:
            raise too_large(name, limit)
    return b"".join(pieces)
