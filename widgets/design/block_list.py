"""The list in which blocks and breakpoints are chosen and dragged."""

from PySide6.QtCore import QLineF, QModelIndex, QPoint, Qt, QTimer, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QApplication, QListView

from cachewright.app.layout import edits
from cachewright.app.layout.document import Block, Role
from cachewright.widgets.design.block_delegate import BlockDelegate
from cachewright.widgets.design.block_model import BlockModel, Entry, Line
from cachewright.widgets.design.live_map import LiveMap
from cachewright.widgets.session import Session
from cachewright.widgets.theme import colors

_EDGE = 20  # dragging this near the top or bottom scrolls


class BlockList(QListView):
    entry_changed = Signal()
    delete_pressed = Signal()
    opened = Signal()

    def __init__(self, session: Session, live: LiveMap) -> None:
        super().__init__()
        self._session, self._live = session, live
        self.blocks = BlockModel(self)
        self.on_breakpoint = False  # the selected block's breakpoint is chosen, not the block
        self._following = False
        self._pressed: tuple[QPoint, Entry] | None = None
        self._dragged_to: QPoint | None = None
        self._scroller = QTimer(self, interval=16)
        self._scroller.timeout.connect(self._scroll_with_drag)
        self.setModel(self.blocks)
        self.setItemDelegate(BlockDelegate(self.blocks))
        self.setAccessibleName("Blocks")
        self.setProperty("kind", "bare")
        self.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.viewport().setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.viewport().setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.selectionModel().currentChanged.connect(self._chosen)
        self.doubleClicked.connect(self.opened)
        session.changed.connect(self._show_layout)
        session.selection_changed.connect(self._follow_selection)
        session.document_changed.connect(self.scrollToTop)
        live.updated.connect(self._show_map)
        self._show_layout()

    def choose(self, block_id: str | None, *, on_breakpoint: bool = False) -> None:
        row = self.blocks.row_of(block_id, Line.BREAKPOINT) if on_breakpoint else -1
        self.on_breakpoint, self._following = row >= 0, True
        self.setCurrentIndex(self.blocks.index(row if row >= 0 else self.blocks.row_of(block_id)))
        if block_id:
            self._session.select(block_id)
        self._following = False
        self.entry_changed.emit()

    def _follow_selection(self) -> None:
        if not self._following:
            self.choose(self._session.selected)

    def _chosen(self, index: QModelIndex) -> None:
        if index.isValid() and not self._following:
            entry = self.blocks.entries[index.row()]
            self.choose(entry.block, on_breakpoint=entry.line is Line.BREAKPOINT)

    def _show_layout(self) -> None:
        scrolled = self.verticalScrollBar().value()
        self.blocks.show_layout(self._session.layout)
        if not self.currentIndex().isValid():
            self.executeDelayedItemsLayout()
            self.verticalScrollBar().setValue(scrolled)
            self.choose(self._session.selected, on_breakpoint=self.on_breakpoint)

    def _show_map(self) -> None:
        self.blocks.show_map(self._live.map)

    def gap_at(self, at: QPoint) -> int:
        """How many blocks lie above a point."""
        layout, entries = self._session.layout, self.blocks.entries
        index = self.indexAt(QPoint(4, at.y()))
        if not index.isValid():
            return 0 if at.y() < 0 else len(layout.blocks)
        entry = entries[index.row()]
        below = entry.line is Line.BREAKPOINT or (
            entry.line is Line.BLOCK and at.y() > self.visualRect(index).center().y()
        )
        return layout.index(entry.block) + below

    def _drop(self, entry: Entry, gap: int) -> None:
        if entry.line is Line.BLOCK:
            self.move_block(entry.block, gap - (gap > self._session.layout.index(entry.block)))
        else:
            self.move_breakpoint(entry.block, max(gap - 1, 0))

    def move_block(self, block_id: str, index: int) -> None:
        session, before = self._session, self._session.layout.block(block_id)
        session.edit("Move block", edits.move_block, block_id, index)
        self.tell_role(before, session.layout.block(block_id).role)

    def tell_role(self, was: Block, role: Role) -> None:
        if role is not was.role:
            self._session.notify(f"“{was.name}” is now {role} text, which can change the answers.")

    def move_breakpoint(self, block_id: str, index: int) -> None:
        to = self._session.layout.blocks[index]
        if to.id != block_id and to.breakpoint:
            self._session.notify(f"“{to.name}” already has a breakpoint.")
        elif self._session.edit("Move breakpoint", edits.move_breakpoint, block_id, to.id):
            self.choose(to.id, on_breakpoint=True)

    def _scroll_with_drag(self) -> None:
        if at := self._dragged_to:
            past = min(at.y() - _EDGE, 0) + max(at.y() - self.viewport().height() + _EDGE, 0)
            self.verticalScrollBar().setValue(self.verticalScrollBar().value() + past // 2)

    def _end_drag(self) -> None:
        self._pressed = self._dragged_to = None
        self._scroller.stop()
        self.unsetCursor()
        self.viewport().update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        index = self.indexAt(at := event.position().toPoint())
        if index.isValid() and (entry := self.blocks.entries[index.row()]).line is not Line.SECTION:
            super().mousePressEvent(event)
            self._pressed = (at, entry) if event.button() is Qt.MouseButton.LeftButton else None

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        at = event.position().toPoint()
        if self._pressed is None:
            return
        far = (at - self._pressed[0]).manhattanLength() >= QApplication.startDragDistance()
        if far or self._dragged_to:
            self._dragged_to = at
            self._scroller.start()
            self.setCursor(Qt.CursorShape.ClosedHandCursor)
            self.viewport().update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        pressed, at = self._pressed, self._dragged_to
        self._end_drag()
        if pressed and at is not None and pressed[1] in self.blocks.entries:
            self._drop(pressed[1], self.gap_at(self._in_view(at)))
        else:
            super().mouseReleaseEvent(event)

    def _in_view(self, at: QPoint) -> QPoint:
        return QPoint(at.x(), min(max(at.y(), 0), self.viewport().height() - 1))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace):
            self.delete_pressed.emit()
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.opened.emit()
        elif event.key() == Qt.Key.Key_Escape:
            self._end_drag()
        else:
            super().keyPressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self.viewport()) as painter:
            painter.fillRect(event.rect(), colors().card)
        super().paintEvent(event)
        if self._dragged_to is None or self._pressed is None:
            return
        blocks, gap = self._session.layout.blocks, self.gap_at(self._in_view(self._dragged_to))
        above = self._pressed[1].line is Line.BREAKPOINT or gap == len(blocks)
        beside = blocks[max(gap - 1, 0) if above else gap]
        box = self.visualRect(self.blocks.index(self.blocks.row_of(beside.id)))
        y = box.bottom() + 1 if above else box.top()
        with QPainter(self.viewport()) as painter:
            painter.setPen(QPen(QColor(colors().accent), 3, c=Qt.PenCapStyle.RoundCap))
            painter.drawLine(QLineF(3, y, box.right() - 3, y))
