"""A job that loads a slow module into the window's process, off its UI thread."""

import gc
from dataclasses import dataclass
from importlib import import_module


@dataclass(frozen=True, slots=True)
class _Import:
    name: str

    def __reduce__(self) -> tuple[object, ...]:
        return _load, (self.name,)


def load_module(name: str) -> object:
    """Its result is unpickled by the thread that waits for the worker, and that does the import."""
    return _Import(name)


def _load(name: str) -> None:
    gc.disable()  # a collection on this thread could destroy a widget, which Qt forbids
    try:
        import_module(name)
    finally:
        gc.enable()
