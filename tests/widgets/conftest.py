import pytest
from PySide6.QtCore import QEvent, QTimer
from PySide6.QtWidgets import QApplication

from cachewright.app.analysis.worker import Worker
from cachewright.widgets.window import Window
from tests.widgets.driving import SharedWorker


@pytest.fixture(scope="session")
def workers():
    pair = SharedWorker(), SharedWorker()
    yield pair
    for worker in pair:
        Worker.stop(worker)


@pytest.fixture
def make_window(qapp, qtbot, workers):
    """The real window, shown, with no page built yet and an empty layout."""
    made = []

    def make(*own_workers, theme="light"):
        made.append(window := Window(*own_workers or workers, theme))
        window.resize(1280, 720)
        window.show()
        window.activateWindow()
        qtbot.waitUntil(window.isActiveWindow)
        return window

    yield make
    waiting = [timer for timer in qapp.findChildren(QTimer, "on_dialog") if timer.isActive()]
    for timer in waiting:
        timer.stop()
    for window in made:
        window.shut_down()
        window.close()
        window.deleteLater()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    QApplication.clipboard().clear()
    assert not waiting, "a dialog that the test expected never opened"


@pytest.fixture
def shell(make_window):
    return make_window()


@pytest.fixture
def window(shell):
    shell.show_page("design")
    return shell
