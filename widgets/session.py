"""The open layout, and the one road by which it changes."""

from collections.abc import Callable, Hashable
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Signal

from cachewright.app.analysis.loading import Loader
from cachewright.app.analysis.worker import Worker
from cachewright.app.core.errors import UserError
from cachewright.app.core.preferences import Preferences, read_preferences, update_preferences
from cachewright.app.layout.document import Block, Layout
from cachewright.app.layout.undo import UndoStack
from cachewright.widgets.actions import ActionTable
from cachewright.widgets.jobs import Jobs


class Session(QObject):
    changed = Signal(object)  # the widget that made the change, if it need not redraw; else None
    document_changed = Signal()  # another layout is open; `changed` follows
    saved_changed = Signal()
    selection_changed = Signal()
    highlighted = Signal(str, int, int)  # a block's id, and a span of its text in characters
    noticed = Signal(str, bool)
    page_requested = Signal(str)
    import_requested = Signal(object, str)  # a Path or bytes, and a name for it
    link_allowed = Signal()
    links_changed = Signal()  # `link_problems` is fresh
    closing = Signal()  # pages stop their own background work

    actions: ActionTable  # set by the window

    def __init__(self, parent: QObject, live: Worker, bulk: Worker) -> None:
        super().__init__(parent)
        self.live = Jobs(live, self)  # for the counts and the map alone, so typing never queues
        self.jobs = Jobs(bulk, self)
        self.loading = Jobs(Loader(), self)  # for importing slow modules
        self.writing = Jobs(Worker(), self)  # for layout files, so that a save never queues
        self.path: Path | None = None
        self.log: Path | bytes | None = None  # the requests this layout was inferred from
        self.link_problems: dict[str, str] = {}  # by block id
        self.selected: str | None = None
        self.undo_stack = UndoStack(Layout())
        self.may_replace: Callable[[], bool] = lambda: True  # set by the window
        self._saved: Layout | None = self.layout
        for runner in (self.live, self.jobs, self.loading, self.writing):
            runner.failed.connect(self.warn)

    @property
    def layout(self) -> Layout:
        return self.undo_stack.layout

    @property
    def folder(self) -> Path | None:
        return self.path.parent if self.path else None

    @property
    def modified(self) -> bool:
        return self.layout is not self._saved

    @property
    def busy(self) -> bool:
        return self.live.busy or self.jobs.busy or self.loading.busy or self.saving

    @property
    def saving(self) -> bool:
        return self.writing.has("save")

    @property
    def selected_block(self) -> Block | None:
        return next((block for block in self.layout.blocks if block.id == self.selected), None)

    def apply(
        self, label: str, layout: Layout, *, coalesce: Hashable = None, origin: object = None
    ) -> None:
        """One undo step, called `label` in the Edit menu."""
        if layout != self.layout:
            self._change(lambda: self.undo_stack.push(label, layout, coalesce), origin)

    def edit(self, label: str, change: Callable[..., Layout], *args: Any, **fields: Any) -> bool:
        """Apply one of `layout.edits`. If it refuses, the user is told why."""
        try:
            self.apply(label, change(self.layout, *args, **fields))
        except UserError as error:
            self.notify(str(error))  # nothing has gone wrong, so it need not stay
            return False
        return True

    def undo(self) -> None:
        self._change(self.undo_stack.undo)

    def redo(self) -> None:
        self._change(self.undo_stack.redo)

    def refresh(self) -> None:
        """Something that results depend on has changed outside the layout, such as a price."""
        self.changed.emit(None)

    def _change(self, change: Callable[[], None], origin: object = None) -> None:
        before, selected = self.layout, self.selected
        change()
        if self.selected_block is None:
            blocks = self.layout.blocks
            place = before.index(selected) if selected else 0
            self.selected = blocks[min(place, len(blocks) - 1)].id if blocks else None
        self.changed.emit(origin)
        if self.selected != selected:
            self.selection_changed.emit()

    def replace_document(
        self,
        layout: Layout,
        *,
        path: Path | None = None,
        log: Path | bytes | None = None,
        saved: bool = False,
    ) -> bool:
        """Open another layout, unless the user chooses to stay with unsaved work."""
        if not self.may_replace():
            return False
        self.undo_stack = UndoStack(layout)
        self.path, self.log, self.link_problems = path, log, {}
        self._saved = layout if saved else None
        self.selected = layout.blocks[0].id if layout.blocks else None
        self.document_changed.emit()
        self.changed.emit(None)
        self.selection_changed.emit()
        return True

    def mark_saved(self, path: Path, written: Layout | None = None) -> None:
        """`written` is what the file holds, if that is not the layout as it is now."""
        self.path, self._saved = path, written or self.layout
        self.saved_changed.emit()

    def mark_unsaved(self) -> None:
        self._saved = None
        self.changed.emit(None)

    def select(self, block_id: str) -> None:
        if block_id != self.selected and any(b.id == block_id for b in self.layout.blocks):
            self.selected = block_id
            self.selection_changed.emit()

    def highlight(self, block_id: str, start: int, end: int) -> None:
        self.select(block_id)
        self.highlighted.emit(block_id, start, end)

    def show_page(self, name: str) -> None:
        self.page_requested.emit(name)

    def notify(self, message: str, error: bool = False) -> None:
        self.noticed.emit(message, error)

    def warn(self, message: str) -> None:
        self.notify(message, error=True)

    def allow_link(self, path: Path) -> None:
        """Call when the user picks a file to follow. The window then keeps its blocks current."""
        self.remember(allowed_links=[*{*self.preferences.allowed_links, str(path.resolve())}])
        self.link_allowed.emit()

    @property
    def preferences(self) -> Preferences:
        try:
            return read_preferences()
        except UserError as error:
            self.warn(str(error))
            return Preferences()

    def remember(self, **preferences: Any) -> None:
        try:
            update_preferences(**preferences)
        except UserError as error:
            self.warn(str(error))
