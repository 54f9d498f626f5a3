"""An unexpected exception is shown and logged, without keys, and the window carries on."""

import sys
import threading
import traceback
from contextlib import suppress
from datetime import datetime
from types import TracebackType

from cachewright.app.core.errors import UserError
from cachewright.app.core.folders import data_folder
from cachewright.widgets.session import Session

_LOG_LIMIT = 2**20


def report_exception(session: Session, error: BaseException) -> None:
    from cachewright.app.calls.redaction import redact

    if isinstance(error, UserError):
        session.warn(redact(str(error)))
        return
    details = redact("".join(traceback.format_exception(error)))
    log = data_folder() / "errors.log"
    with suppress(OSError):
        log.parent.mkdir(parents=True, exist_ok=True)
        mode = "w" if log.exists() and log.stat().st_size > _LOG_LIMIT else "a"
        with log.open(mode, encoding="utf-8", errors="replace") as file:
            file.write(f"{datetime.now():%Y-%m-%d %H:%M:%S}\n{details}\n")
    summary = details.strip().splitlines()[-1][:200]
    session.warn(f"Something went wrong: {summary}\nYour work is still open. Details are in {log}.")


def catch_exceptions(session: Session) -> None:
    def hook(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
        report_exception(session, error)

    sys.excepthook = hook
    threading.excepthook = lambda raised: report_exception(session, raised.exc_value or Exception())
