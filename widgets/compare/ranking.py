"""The ranked table. Each cell is a figure with a line under it."""

from collections.abc import Sequence

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QRect, QSize, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QFont,
    QFontMetrics,
    QKeyEvent,
    QKeySequence,
    QPainter,
    QResizeEvent,
)
from PySide6.QtWidgets import (
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableWidget,
    QTableWidgetItem,
)

from cachewright.app.analysis.compare import Row
from cachewright.app.analysis.compare_table import Cell, Column, cell
from cachewright.app.analysis.optimizing import Optimized
from cachewright.widgets.parts.basics import tip
from cachewright.widgets.theme import colors, font

_COLUMNS = list(Column)
_MEANINGS = {
    Column.MODEL: "Each model counts the same prompt in its own tokens. ≈ marks an estimate.",
    Column.COST: "The whole monthly bill as the layout stands, with the replies.",
    Column.UNCACHED: "The same calls with caching off.",
    Column.BEST: "The cheapest mode, lifetimes and breakpoints, with no block moved.",
    Column.BASELINE: "The pinned layout, on the same traffic.",
    Column.HIT_RATE: "The share of all input tokens that is read from the cache.",
    Column.MINIMUM: "A model caches nothing shorter than this many tokens.",
    Column.CONTEXT: "Whether the longest call fits the model’s context window.",
    Column.REPAYMENT: "The reads that earn back the extra cost of writing to the cache.",
}
_ROW_HEIGHT, _PADDING, _RANK_WIDTH = 42, 7, 22
_BEST_WIDTH, _WIDEST = 150, 260
_Align = Qt.AlignmentFlag


class Ranking(QTableWidget):
    chosen = Signal()
    opened = Signal()
    copied = Signal()

    def __init__(self) -> None:
        super().__init__(0, len(_COLUMNS))
        self.rows: Sequence[Row] = ()
        self.cells: list[list[Cell]] = []
        self.setAccessibleName("Ranking")
        self.setProperty("kind", "bare")
        self.setShowGrid(False)
        self.setTabKeyNavigation(False)
        self.setMouseTracking(True)
        self.setEditTriggers(self.EditTrigger.NoEditTriggers)
        self.setSelectionMode(self.SelectionMode.SingleSelection)
        self.setHorizontalScrollMode(self.ScrollMode.ScrollPerPixel)
        self.setItemDelegate(_Painter(self))
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(_ROW_HEIGHT)
        self.horizontalHeader().setSectionsClickable(False)
        self.horizontalHeader().setHighlightSections(False)
        for at, name in enumerate(_COLUMNS):
            header = QTableWidgetItem(name)
            header.setToolTip(tip(_MEANINGS[name]))
            header.setTextAlignment(_Align.AlignRight if at else _Align.AlignLeft)
            self.setHorizontalHeaderItem(at, header)
        self.currentCellChanged.connect(self._moved)
        self.cellClicked.connect(lambda _, at: self.opened.emit() if at else None)

    @property
    def selected(self) -> Row | None:
        return self.rows[self.currentRow()] if 0 <= self.currentRow() < len(self.rows) else None

    @property
    def current_column(self) -> Column:
        return _COLUMNS[self.currentColumn()]

    def show_rows(self, rows: Sequence[Row], best: Optimized | None, first: str = "") -> None:
        """The selection stays with its model when the ranks change. It starts on `first`."""
        was = self.selected.target.id if self.selected else first
        self.rows = rows
        self.cells = [
            [cell(row, name, best.target(row.target.id) if best else None) for name in _COLUMNS]
            for row in rows
        ]
        self.blockSignals(True)
        self.setRowCount(len(rows))
        for number, (row, cells) in enumerate(zip(rows, self.cells, strict=True)):
            for at, (text, under, _) in enumerate(cells):
                item = QTableWidgetItem(f"{text}\n{under}".strip())
                item.setToolTip(tip(row.problem or item.text()))
                self.setItem(number, at, item)
        current = next((at for at, row in enumerate(rows) if row.target.id == was), 0)
        self.setCurrentCell(current, max(self.currentColumn(), 0))
        self.blockSignals(False)
        self.setColumnHidden(_COLUMNS.index(Column.BASELINE), not any(r.baseline for r in rows))
        self._fit()
        self.updateGeometry()

    def _moved(self, row: int, _: int, was: int) -> None:
        self.viewport().update()
        if row != was:
            self.chosen.emit()

    def sizeHint(self) -> QSize:
        """As tall as its rows, up to about half of the window."""
        rows = min(len(self.rows), max(self.window().height() // 2 // _ROW_HEIGHT - 3, 4))
        bar = self.horizontalScrollBar()
        around = self.horizontalHeader().sizeHint().height() + bar.height() * (bar.maximum() > 0)
        return QSize(600, around + rows * _ROW_HEIGHT + 2)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit()
        self.updateGeometry()

    def _fit(self) -> None:
        """The best setting's words give way first. Spare room is shared out evenly."""
        large, small = QFontMetrics(font(13, bold=True)), QFontMetrics(font(11))
        widths = {}
        for at, name in enumerate(_COLUMNS):
            if not self.isColumnHidden(at):
                needs = [large.horizontalAdvance(cells[at].text) for cells in self.cells]
                needs += [small.horizontalAdvance(cells[at].under) for cells in self.cells]
                needs.append(QFontMetrics(font(12)).horizontalAdvance(name) + 4)
                widths[at] = min(max(needs) + 2 * _PADDING + 2, _WIDEST) + _RANK_WIDTH * (not at)
        best, room = _COLUMNS.index(Column.BEST), self.viewport().width()
        left = room - sum(widths.values()) + widths[best]
        widths[best] = max(min(max(widths[best], _BEST_WIDTH), left), 92)
        spare = max(room - sum(widths.values()), 0) // len(widths)
        for at, width in widths.items():
            self.setColumnWidth(at, width + spare)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy):
            self.copied.emit()
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space):
            self.opened.emit()
        else:
            super().keyPressEvent(event)


class _Painter(QStyledItemDelegate):
    def __init__(self, table: Ranking) -> None:
        super().__init__(table)
        self._table = table

    def paint(
        self,
        painter: QPainter,
        option: QStyleOptionViewItem,
        index: QModelIndex | QPersistentModelIndex,
    ) -> None:
        table, palette, box = self._table, colors(), option.rect
        text, under, tone = table.cells[index.row()][index.column()]
        if index.row() == table.currentRow():
            painter.fillRect(box, QColor(palette.accent_soft))
        painter.fillRect(QRect(box.left(), box.bottom(), box.width(), 1), QColor(palette.border))
        pointed = option.state & (
            QStyle.StateFlag.State_MouseOver | QStyle.StateFlag.State_HasFocus
        )
        box, side = box.adjusted(_PADDING, 4, -_PADDING, -4), _Align.AlignRight
        if not index.column():
            painter.setFont(font(12))
            painter.setPen(palette.muted)
            painter.drawText(box, _Align.AlignVCenter, str(table.rows[index.row()].rank or ""))
            box, side = box.adjusted(_RANK_WIDTH, 0, 0, 0), _Align.AlignLeft
        figure = QFont(font(13, bold=index.column() < 2))
        figure.setUnderline(bool(pointed))
        for words, face, color, edge in (
            (text, figure, palette.accent if pointed else palette.text, _Align.AlignTop),
            (under, font(11), getattr(palette, tone or "muted"), _Align.AlignBottom),
        ):
            painter.setFont(face)
            painter.setPen(color)
            shown = QFontMetrics(face).elidedText(words, Qt.TextElideMode.ElideRight, box.width())
            painter.drawText(box, side | (edge if under else _Align.AlignVCenter), shown)
