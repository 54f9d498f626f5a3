"""Keeps the cache map current: patched within the frame, then exact from the worker."""

from dataclasses import replace

from PySide6.QtCore import QObject, Signal

from cachewright.app.analysis import design_jobs
from cachewright.app.analysis.map_patch import edits_between, patched
from cachewright.app.analysis.map_rows import CacheMap, Row, View
from cachewright.app.layout.document import Layout
from cachewright.widgets.session import Session

# Counting more new text than this exactly takes long enough to show estimates first.
_MUCH_TEXT = 10_000
_MOST_PATCHES = 8  # blocks in one edit; for more, the worker is as quick


class LiveMap(QObject):
    updated = Signal()
    first_shown = Signal()  # for this document

    def __init__(self, parent: QObject, session: Session) -> None:
        super().__init__(parent)
        self._session = session
        self.map = CacheMap()
        self.view = View.REPEAT
        self.problem = ""  # why the map is not current
        self._layout = Layout()  # the one that `map` describes
        self._uncounted = 0  # characters added since the worker last answered
        session.document_changed.connect(self._forget)
        session.changed.connect(self._follow)
        self._follow()

    @property
    def primary(self) -> Row | None:
        return self.map.rows[0] if self.map.rows else None

    def set_view(self, view: View) -> None:
        self.view = view
        self._run(estimate=self.map.provisional)

    def _forget(self) -> None:
        self.map, self._layout = CacheMap(self.view), Layout()
        self.updated.emit()

    def _follow(self) -> None:
        old, new = self._layout, self._session.layout
        self._layout = new
        if new.traffic != old.traffic and replace(new, traffic=old.traffic) == old:
            return
        edits = edits_between(old, new)
        self._uncounted += sum(len(text) for _, text in edits.values())
        if 0 < len(edits) <= _MOST_PATCHES:
            self.map = patched(self.map, new, edits)
            self.updated.emit()
        slow = self._uncounted > _MUCH_TEXT or len(new.targets) > len(self.map.rows)
        self._run(estimate=slow or self.map.provisional)

    def _run(self, *, estimate: bool) -> None:
        self._session.live.run(
            "map",
            design_jobs.cache_map,
            self._layout,
            self.view,
            estimate,
            on_result=self._show,
            on_error=self._fail,
        )

    def _show(self, result: CacheMap) -> None:
        first = not self.map.rows
        self.map, self.problem, self._uncounted = result, "", 0
        if result.provisional:
            self._run(estimate=False)
        self.updated.emit()
        if first:
            self.first_shown.emit()

    def _fail(self, message: str) -> None:
        self.problem = message
        self.updated.emit()
