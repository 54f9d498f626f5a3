import pytest

from cachewright.app.analysis.worker import Worker
from tests.servers import Server
from tests.widgets.driving import SharedWorker


@pytest.fixture(scope="session")
def calls_worker():
    yield (worker := SharedWorker())
    Worker.stop(worker)


@pytest.fixture
def server():
    with Server() as started:
        yield started


@pytest.fixture
def page(shell, calls_worker, monkeypatch):
    """The Test page, with a process for calls that has loaded the SDKs in an earlier test."""
    monkeypatch.setattr("cachewright.widgets.testing.caller.Worker", lambda: calls_worker)
    shell.show_page("test")
    return shell.page("test")
