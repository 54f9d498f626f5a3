"""Reading and writing the user's files, with errors in the user's words."""

import os
import secrets
import shutil
from contextlib import suppress
from pathlib import Path

from cachewright.app.core.errors import UserError

MB = 2**20


def too_large(what: str, limit: int) -> UserError:
    return UserError(f"{what} is larger than the limit of {limit // MB:,} MB.")


def read_bytes(path: Path, limit: int) -> bytes:
    try:
        with path.open("rb") as file:
            data = b"" if (large := path.stat().st_size > limit) else file.read(limit + 1)
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}.") from error
    if large or len(data) > limit:
        raise too_large(path.name, limit)
    return data


def decode(data: bytes, name: str) -> str:
    """The text of a file, with its line ends as they are."""
    from charset_normalizer import from_bytes

    # Only Unicode and Windows' usual code page: a wrong guess would silently alter a prompt.
    found = from_bytes(data, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1e9)
    if not found:
        raise UserError(f"{name} is not text. Save it as UTF-8.")
    return str(min(found, key=lambda match: (not match.bom, match.encoding != "utf_8")))


def write_atomically(path: Path, data: bytes) -> None:
    """Replace the file whole, or leave it as it was."""
    target = path.resolve()
    draft = target.with_name(f".{target.name}.{secrets.token_hex(4)}.tmp")
    try:
        if target.exists() and not target.stat().st_mode & 0o222:  # renaming would override it
            raise UserError(f"Cannot write {path}: the file is read-only.")
        target.parent.mkdir(parents=True, exist_ok=True)
        with draft.open("xb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    except OSError as error:
        with suppress(OSError):
            draft.unlink()
        raise UserError(f"Cannot write {path}: {error.strerror}.") from error
