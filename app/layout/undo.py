"""A bounded undo stack of layouts, in which typing coalesces."""

import time
from collections import deque
from collections.abc import Callable, Hashable
from typing import NamedTuple

from cachewright.app.layout.document import Layout

STEP_LIMIT = 500
SIZE_LIMIT = 64_000_000  # characters and bytes that only old steps hold
PAUSE_SECONDS = 2.0


class Step(NamedTuple):
    label: str
    layout: Layout
    size: int


class UndoStack:
    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self._undo: deque[Step] = deque(maxlen=STEP_LIMIT)
        self._redo: deque[Step] = deque()
        self._run: Hashable = None
        self._last_edit = 0.0

    @property
    def undo_label(self) -> str | None:
        return self._undo[-1].label if self._undo else None

    @property
    def redo_label(self) -> str | None:
        return self._redo[-1].label if self._redo else None

    def push(self, label: str, layout: Layout, coalesce: Hashable = None) -> None:
        """Edits with the same `coalesce` key and no pause between them are one step."""
        now = time.monotonic()
        if coalesce is None or coalesce != self._run or now - self._last_edit > PAUSE_SECONDS:
            kept = {id(block) for block in layout.blocks}
            gone = (block for block in self.layout.blocks if id(block) not in kept)
            size = sum(len(block.text) + len(block.data or b"") for block in gone)
            self._undo.append(Step(label, self.layout, size))
            while len(self._undo) > 1 and sum(step.size for step in self._undo) > SIZE_LIMIT:
                self._undo.popleft()
        self._redo.clear()
        self.layout, self._run, self._last_edit = layout, coalesce, now

    def rewrite(self, change: Callable[[Layout], Layout]) -> None:
        """Change every state alike, for what no undo can take back, such as the file's folder."""
        self.layout = change(self.layout)
        for steps in (self._undo, self._redo):
            for index, step in enumerate(list(steps)):
                steps[index] = step._replace(layout=change(step.layout))

    def undo(self) -> None:
        self._travel(self._undo, self._redo)

    def redo(self) -> None:
        self._travel(self._redo, self._undo)

    def _travel(self, source: deque[Step], destination: deque[Step]) -> None:
        if source:
            step = source.pop()
            destination.append(step._replace(layout=self.layout))
            self.layout, self._run = step.layout, None
