"""Starting the window, or taking its picture."""

import gc
import os
import signal
import sys
from ctypes import CDLL
from pathlib import Path

from PySide6.QtCore import QBuffer, QEvent, QEventLoop, Qt, QTimer, Signal
from PySide6.QtGui import QFileOpenEvent
from PySide6.QtWidgets import QApplication

from cachewright.app.analysis.opening import Opened, names_layout, open_document, open_layout
from cachewright.app.analysis.worker import Worker
from cachewright.app.core.errors import UserError
from cachewright.app.core.files import write_atomically
from cachewright.app.layout.document import Layout
from cachewright.app.layout.examples import FIRST_EXAMPLE
from cachewright.widgets.parts.basics import icon
from cachewright.widgets.shell.crashes import catch_exceptions
from cachewright.widgets.testing.start_up import clean_up_at_start
from cachewright.widgets.window import Window

_QUICK_PNG = 80  # Qt maps this to the lightest compression
_X11_PACKAGES = {
    "libxcb-cursor.so.0": "libxcb-cursor0",
    "libxcb-icccm.so.4": "libxcb-icccm4",
    "libxcb-keysyms.so.1": "libxcb-keysyms1",
    "libxcb-shape.so.0": "libxcb-shape0",
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
}


def _check_display() -> None:
    """Qt would abort here with a message that names no cure."""
    if sys.platform != "linux" or {"QT_QPA_PLATFORM", "WAYLAND_DISPLAY"} & os.environ.keys():
        return
    if not os.environ.get("DISPLAY"):
        raise UserError("There is no display. The commands and --screenshot work without one.")
    missing = []
    for library, package in _X11_PACKAGES.items():
        try:
            CDLL(library)
        except OSError:
            missing.append(package)
    if missing:
        raise UserError(f"Qt needs more libraries. Try: sudo apt install {' '.join(missing)}")


class _Application(QApplication):
    file_opened = Signal(str)  # how macOS passes a file that was double-clicked

    if sys.platform == "darwin":  # elsewhere, every event would pass through Python for nothing

        def event(self, event: QEvent) -> bool:
            if isinstance(event, QFileOpenEvent):
                self.file_opened.emit(event.file())
            return super().event(event)


def application(*, offscreen: bool) -> QApplication:
    if isinstance(running := QApplication.instance(), QApplication):
        return running
    if not offscreen:
        _check_display()
    else:
        os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    started = _Application(["cachewright"])
    started.setApplicationName("Cachewright")
    started.setDesktopFileName("cachewright")
    return started


def launch(
    workers: tuple[Worker, Worker],
    source: str | None,
    page: str | None,
    screenshot: Path | None,
    theme: str | None,
    size: tuple[int, int] | None,
) -> int:
    app = application(offscreen=screenshot is not None)
    given = open_layout(source) if source == "-" else source  # bad input opens no window
    window = Window(*workers, theme)
    try:
        if screenshot:
            window.setFixedSize(*size or (1440, 900))
            _take_picture(window, given or FIRST_EXAMPLE, page or "design", screenshot)
            return 0
        if size:
            window.resize(*size)
        catch_exceptions(window.session)
        signal.signal(signal.SIGINT, signal.SIG_DFL)  # Qt's loop would swallow the exception
        if isinstance(app, _Application):
            app.file_opened.connect(window.documents.open, Qt.ConnectionType.QueuedConnection)
        after_paint = Qt.ConnectionType.QueuedConnection.value
        once = Qt.ConnectionType(after_paint | Qt.ConnectionType.SingleShotConnection.value)
        window.painted.connect(lambda: _start(window, given, page or "design"), once)
        window.show()
        return app.exec()
    finally:
        window.shut_down()


def _start(window: Window, source: str | Layout | None, page: str) -> None:
    session = window.session
    if isinstance(source, Layout):
        session.replace_document(source)
    elif source and not names_layout(source):
        window.documents.new()
        window.documents.open(source)
    else:
        window.documents.open(source or session.preferences.last or FIRST_EXAMPLE, or_example=True)
    _build(window, page)
    window.setWindowIcon(icon("cachewright"))
    clean_up_at_start(session)
    window.recovery.offer()


def _build(window: Window, page: str) -> None:
    window.session.jobs.dispatch()  # so that the layout is read meanwhile
    window.page("design")
    window.show_page(page)
    # What has loaded so far lives until exit. Collections that skip it are too short to be felt.
    gc.freeze()
    gc.enable()


def _take_picture(window: Window, source: str | Layout, page: str, picture: Path) -> None:
    session = window.session
    problems: list[str] = []

    def show(opened: Opened) -> None:
        session.replace_document(opened.layout, path=opened.path, saved=True)

    if isinstance(source, Layout):
        show(Opened(source))
    elif names_layout(source):
        session.jobs.run("open", open_document, source, on_result=show, on_error=problems.append)
    else:
        show(Opened(open_layout(source)))
    _build(window, page)
    window.show()
    settle(window)
    if problems:
        raise UserError(problems[0])
    buffer = QBuffer()
    window.grab().save(buffer, "PNG", _QUICK_PNG)
    write_atomically(picture, bytes(buffer.data().data()))


def settle(window: Window) -> None:
    """Run the event loop until no job is waiting and the results have been laid out."""
    loop, quiet_turns = QEventLoop(), 0

    def look() -> None:
        nonlocal quiet_turns
        quiet_turns = 0 if window.session.busy else quiet_turns + 1
        if quiet_turns > 2:
            loop.quit()

    timer = QTimer(interval=2)
    timer.timeout.connect(look)
    timer.start()
    loop.exec()
    while window.session.busy:  # a dialog held the loop, and its answer started more work
        loop.exec()
    timer.stop()
