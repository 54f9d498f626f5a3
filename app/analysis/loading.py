"""Loads slow modules into the window's process, off its UI thread."""

from collections.abc import Callable
from typing import Any

from cachewright.app.analysis.worker import Worker
from cachewright.app.core.collector import collection_paused
from cachewright.app.core.progress import Listener


class Loader(Worker):
    """Runs a job, such as `import_module`, on the calling thread and starts no process."""

    def run(
        self, function: Callable[..., Any], arguments: tuple[Any, ...], listen: Listener
    ) -> Any:
        with collection_paused():  # one on this thread could destroy a widget, which Qt forbids
            return function(*arguments)
