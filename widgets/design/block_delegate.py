"""Paints the rows of the block list."""

from PySide6.QtCore import QLineF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QPainter, QPen
from PySide6.QtWidgets import QStyle, QStyledItemDelegate, QStyleOptionViewItem

from cachewright.app.layout.document import Block
from cachewright.app.layout.variables import Changes
from cachewright.widgets.design.block_model import BlockModel, Entry, Index, Line
from cachewright.widgets.design.map_painter import state_color, write
from cachewright.widgets.theme import colors, font

_HEIGHTS = {Line.SECTION: 22, Line.BLOCK: 37, Line.BREAKPOINT: 24}
_COUNT_WIDTH = 50
_PERSONAL = (Changes.USER, Changes.CONVERSATION, Changes.REQUEST)


class BlockDelegate(QStyledItemDelegate):
    def __init__(self, model: BlockModel) -> None:
        super().__init__(model)
        self._model = model
        self._outline = 1  # in pixels; heavier on the row that has the keyboard

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(1, _HEIGHTS[self._model.entries[index.row()].line])

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        entry = self._model.entries[index.row()]
        box = QRectF(option.rect).adjusted(1.5, 0.5, -2.5, -0.5)
        selected = bool(option.state & QStyle.StateFlag.State_Selected)
        hovered = bool(option.state & QStyle.StateFlag.State_MouseOver)
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        self._outline = 2 if selected and option.state & QStyle.StateFlag.State_HasFocus else 1
        if entry.line is Line.SECTION:
            painter.setFont(font(11, bold=True))
            write(painter, box.adjusted(4, 2, 0, 0), entry.title.upper(), colors().muted)
            if index.row() == 0 and (rows := self._model.map.rows):
                painter.setFont(font(11))
                counted = f"tokens on {rows[0].label.removeprefix('Claude ')}"
                write(painter, box.adjusted(80, 2, -9, 0), counted, colors().muted, right=True)
        elif entry.line is Line.BREAKPOINT:
            self._paint_breakpoint(painter, box, entry, selected, hovered)
        else:
            block = self._model.blocks[entry.block]
            self._paint_block(painter, box.adjusted(0, 2, 0, -2), block, selected, hovered)
        painter.restore()

    def _paint_block(
        self, painter: QPainter, box: QRectF, block: Block, selected: bool, hovered: bool
    ) -> None:
        model, theme = self._model, colors()
        outline = QPen(QColor(theme.accent if selected else theme.border), self._outline)
        outline.setStyle(Qt.PenStyle.SolidLine if block.enabled else Qt.PenStyle.DashLine)
        painter.setPen(outline)
        fill = theme.accent_soft if selected else theme.sunken if hovered else theme.card
        painter.setBrush(QColor(fill))
        painter.drawRoundedRect(box, 6, 6)
        if block.enabled and (span := model.span_of(block)):
            painter.setPen(Qt.PenStyle.NoPen)
            # Red is for the loss that every user shares, not for one user's own text.
            lost = span.stranded and model.rate(block).changes not in _PERSONAL
            painter.setBrush(QColor(theme.stranded) if lost else state_color(span.state))
            painter.drawRoundedRect(
                QRectF(box.left() + 7, box.top() + 7, 4, box.height() - 14), 2, 2
            )
        ink = theme.text if block.enabled else theme.muted
        free = box.adjusted(19, 0, -9, 0)
        painter.setFont(font(13))
        taken = write(painter, free, model.count(block), ink, right=True)
        free.adjust(0, 0, -max(taken + 8, _COUNT_WIDTH), 0)
        painter.setFont(font(11))
        marks = ("pinned",) * block.pinned + ("linked",) * bool(block.link)
        rate = " · ".join((*marks, model.rate_text(block)))
        tone = theme.danger if model.blamed(block) else theme.muted
        taken = write(painter, free.adjusted(free.width() * 0.4, 0, 0, 0), rate, tone, right=True)
        painter.setFont(font(13))
        write(painter, free.adjusted(0, 0, -taken - 8, 0), block.name, ink)

    def _paint_breakpoint(
        self, painter: QPainter, box: QRectF, entry: Entry, selected: bool, hovered: bool
    ) -> None:
        model, theme = self._model, colors()
        if selected or hovered:
            painter.setPen(QPen(QColor(theme.accent if selected else theme.sunken), self._outline))
            painter.setBrush(QColor(theme.accent_soft if selected else theme.sunken))
            painter.drawRoundedRect(box, 6, 6)
        block, free = model.blocks[entry.block], box.adjusted(4, 0, -9, 0)
        painter.setFont(font(12, bold=True))
        ink = theme.text if block.enabled else theme.muted
        free.adjust(write(painter, free, model.breakpoint_title(entry), ink) + 8, 0, 0, 0)
        if flag := model.flag(block):
            row = model.map.rows[0]
            total, ink = row.count(flag.tokens), theme.muted
            if not flag.needs_minimum:
                total = "not used"
            elif row.too_close(flag.tokens):
                total, ink = f"{total} · too close to call", theme.warning
            elif flag.tokens < (minimum := row.minimum or 0):
                total, ink = f"{row.count(minimum - flag.tokens)} short", theme.warning
            painter.setFont(font(11))
            free.adjust(0, 0, -write(painter, free, total, ink, right=True) - 8, 0)
        if free.width() > 0:
            painter.setPen(QPen(QColor(theme.muted), 1, Qt.PenStyle.DashLine))
            y = int(box.center().y()) + 0.5
            painter.drawLine(QLineF(free.left(), y, free.right(), y))
