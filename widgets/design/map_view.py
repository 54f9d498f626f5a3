"""The cache map: a bar per target, on one token scale."""

from itertools import accumulate

from PySide6.QtCore import QEvent, QLineF, QPointF, QRect, QRectF, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QHelpEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPen,
    QRegion,
)
from PySide6.QtWidgets import QToolTip, QWidget

from cachewright.app.analysis.map_rows import CacheMap, Flag, Row, Span
from cachewright.widgets.design import map_words
from cachewright.widgets.design.map_painter import (
    BAR_HEIGHT,
    legend_width,
    paint_bar,
    paint_legend,
    write,
)
from cachewright.widgets.parts.basics import tip
from cachewright.widgets.theme import colors, font

ROW_HEIGHT = 54
_TALLEST_ROW = 66
_NAME_WIDTH, _COST_WIDTH, _BASELINE_WIDTH = 172, 166, 112


class MapView(QWidget):
    block_chosen = Signal(str)
    breakpoint_chosen = Signal(str)  # the id of the block it follows
    target_opened = Signal()
    row_reached = Signal(QRect)

    def __init__(self, *, titled: bool = False) -> None:
        """A titled map carries its own legend, for use as a picture."""
        super().__init__()
        self.map = self._drawn = CacheMap()
        self.selected: str | None = None
        self._current: str | None = None  # the target that the user last pointed at
        self._top = 40 if titled else 0
        self._margin = 16 if titled else 2
        self.setAccessibleName("Cache map")
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)

    @property
    def current_row(self) -> Row | None:
        rows = self.map.rows
        return next((r for r in rows if r.target_id == self._current), rows[0] if rows else None)

    def show_map(self, shown: CacheMap) -> None:
        before, self.map = self.map, shown
        self.setMinimumHeight(self._top + ROW_HEIGHT * len(shown.rows))
        if not any(row.edited for row in shown.rows):
            self.setAccessibleDescription("\n".join(map(map_words.row_story, shown.rows)))
        if self._bars_stay():
            track = self.track(0).toRect().adjusted(-8, -self.height(), 10, self.height())
            if list(map(_price_words, before.rows)) == list(map(_price_words, shown.rows)):
                track.setRight(self.width())
            self.update(QRegion(self.rect()) - QRegion(track))
        else:
            self._drawn = shown
            self.update()

    def _bars_stay(self) -> bool:
        """A key in a long prompt moves no bar visibly, so only the figures need painting."""
        rows, drawn = self.map.rows, self._drawn.rows
        if not (rows and rows[0].edited and len(rows) == len(drawn)):
            return False
        unseen = self._scale() / self.track(0).width() / 4
        return all(
            abs(row.tokens - old.tokens) < unseen and not map_words.minimum_caption(row)[1]
            for row, old in zip(rows, drawn, strict=True)
        )

    def show_selected(self, block_id: str | None) -> None:
        if block_id != self.selected:
            self.selected = block_id
            self.update()

    # Geometry

    def _row_height(self) -> int:
        return min((self.height() - self._top) // max(len(self.map.rows), 1), _TALLEST_ROW)

    def _scale(self) -> int:
        return max(max(row.tokens, row.minimum or 0, 1) for row in self.map.rows)

    def track(self, index: int) -> QRectF:
        compared = any(row.baseline_cost is not None for row in self.map.rows)
        left = self._margin + _NAME_WIDTH
        width = self.width() - left - self._margin - _COST_WIDTH - _BASELINE_WIDTH * compared - 14
        top = self._top + index * self._row_height() + (self._row_height() - BAR_HEIGHT) // 2 - 2
        return QRectF(left, top, max(width, 1), BAR_HEIGHT)

    def point_at(self, index: int, tokens: float) -> QPointF:
        track = self.track(index)
        return QPointF(track.left() + tokens * track.width() / self._scale(), track.center().y())

    def _hit(self, at: QPointF) -> tuple[int, Span | Flag | None] | None:
        index = int((at.y() - self._top) // max(self._row_height(), 1))
        if not 0 <= index < len(self.map.rows):
            return None
        row, track = self.map.rows[index], self.track(index)
        if at.y() < track.top():
            near = (f for f in row.flags if -5 < at.x() - self.point_at(index, f.tokens).x() < 10)
            return index, next(near, None)
        # A pixel or so of slack lets the pointer find a block too small to see.
        per_pixel = self._scale() / track.width()
        token, slack = (at.x() - track.left()) * per_pixel, 1.5 * per_pixel
        ends = zip(row.spans, accumulate(span.tokens for span in row.spans), strict=True)
        under = (span for span, end in ends if end - span.tokens - slack <= token <= end + slack)
        smallest = min(under, key=lambda span: span.tokens, default=None)
        return index, smallest if at.y() <= track.bottom() else None

    def story_at(self, at: QPointF) -> str:
        if not (hit := self._hit(at)):
            return ""
        row, thing = self.map.rows[hit[0]], hit[1]
        if isinstance(thing, Span):
            return map_words.span_story(row, thing, self.map.names)
        return map_words.flag_story(row, thing) if thing else map_words.row_story(row)

    # Painting

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(event.rect(), colors().card)
            self.paint_picture(painter, event.region())

    def paint_picture(self, painter: QPainter, region: QRegion | None = None) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if self._top:
            painter.setFont(font(14, bold=True))
            title = QRectF(self._margin, 6, self.width(), self._top - 6)
            write(painter, title, f"Cache map: {self.map.view.lower()}", colors().text)
            paint_legend(painter, title.translated(self.width() - legend_width() - 16, 0))
        for index, row in enumerate(self.map.rows):
            track = self.track(index)
            band = QRect(0, int(track.top()) - 13, self.width(), ROW_HEIGHT)
            if region is None or region.intersects(band):
                self._paint_name(painter, row, track)
            if region is None or region.intersects(band.adjusted(int(track.left()), 0, 0, 0)):
                self._paint_price(painter, row, track)
            bar = track.toRect().adjusted(-4, -13, 10, 17)
            if row.spans and (region is None or region.intersects(bar)):
                paint_bar(painter, track, row, self._scale(), self.map.names, self.selected)
                self._paint_captions(painter, row, track)

    def _paint_name(self, painter: QPainter, row: Row, track: QRectF) -> None:
        theme = colors()
        name = QRectF(self._margin, track.top() - 4, _NAME_WIDTH - 10, 18)
        focused = row.target_id == self._current or (self.hasFocus() and row is self.current_row)
        ink = theme.accent if focused else theme.text
        _two_lines(painter, name, (row.label, ink), (map_words.total(row), theme.muted), False)

    def _paint_price(self, painter: QPainter, row: Row, track: QRectF) -> None:
        theme = colors()
        price = QRectF(self.width() - self._margin - _COST_WIDTH, track.top() - 4, _COST_WIDTH, 18)
        if not row.spans:
            painter.setFont(font(12))
            message = row.problem or "Nothing is sent yet. Add a block and type in it."
            box = QRectF(track.left(), track.top(), price.right() - track.left(), track.height())
            write(painter, box, message, theme.danger if row.problem else theme.muted)
            return
        verdict = row.verdict, theme.danger if row.problem else _tone(row.saving, 0.005)
        _two_lines(painter, price, (map_words.cost(row), theme.text), verdict, True)
        if compared := map_words.against_baseline(row):
            box = QRectF(price.left() - _BASELINE_WIDTH, price.top(), _BASELINE_WIDTH - 8, 18)
            change = compared[0], _tone(-compared[1], 1e-9)
            _two_lines(painter, box, change, ("since the baseline", theme.muted), True)

    def _paint_captions(self, painter: QPainter, row: Row, track: QRectF) -> None:
        theme = colors()
        painter.setFont(font(11))
        free = QRectF(track.left(), track.bottom() + 2, track.width(), 14)
        if row.problem:
            write(painter, free, row.problem, theme.danger)
            return
        if row.minimum != 0:
            caption, warns = map_words.minimum_caption(row)
            ink = theme.warning if warns else theme.muted
            x = track.left() + (row.minimum or 0) * track.width() / self._scale()
            if row.minimum:
                painter.setPen(QPen(QColor(theme.text), 1.6))
                painter.drawLine(QLineF(x, track.bottom() - 2, x, track.bottom() + 11))
            before = QRectF(free.left(), free.top(), x - 5 - free.left(), 14)
            after = QRectF(x + 5, free.top(), free.right() - x - 5, 14)
            if after.width() > min(340, before.width()):
                free = after.adjusted(write(painter, after, caption, ink) + 24, 0, 0, 0)
            else:
                free = before.adjusted(
                    0, 0, -write(painter, before, caption, ink, right=True) - 24, 0
                )
        write(
            painter,
            free,
            map_words.aside(row),
            theme.warning if row.notes else theme.muted,
            right=True,
        )

    # Mouse and keyboard

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and event.type() is QEvent.Type.ToolTip:
            QToolTip.showText(event.globalPos(), tip(self.story_at(QPointF(event.pos()))), self)
            return True
        return super().event(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if hit := self._hit(event.position()):
            self._current, thing = self.map.rows[hit[0]].target_id, hit[1]
            if isinstance(thing, Flag) and thing.block and not thing.automatic:
                self.breakpoint_chosen.emit(thing.block)
            elif thing and thing.block:
                self.block_chosen.emit(thing.block)
            self.update()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if self._hit(event.position()) and event.position().x() < self.track(0).left():
            self.target_opened.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, row = event.key(), self.current_row
        if row is None:
            super().keyPressEvent(event)
        elif key in (Qt.Key.Key_Up, Qt.Key.Key_Down):
            step = 1 if key == Qt.Key.Key_Down else -1
            index = (self.map.rows.index(row) + step) % len(self.map.rows)
            self._current = (row := self.map.rows[index]).target_id
            self.row_reached.emit(self.track(index).toRect())
            self._say(row, map_words.row_story(row))
        elif key in (Qt.Key.Key_Left, Qt.Key.Key_Right) and (blocks := list(row.counts)):
            step = 1 if key == Qt.Key.Key_Right else -1
            place = blocks.index(self.selected) + step if self.selected in blocks else 0
            self.block_chosen.emit(block := blocks[place % len(blocks)])
            if span := row.block_spans().get(block):
                self._say(row, map_words.span_story(row, span, self.map.names))
        elif key in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.target_opened.emit()
        else:
            super().keyPressEvent(event)

    def _say(self, row: Row, story: str) -> None:
        self.setAccessibleDescription(story)
        corner = self.track(self.map.rows.index(row)).bottomLeft().toPoint()
        QToolTip.showText(self.mapToGlobal(corner), tip(story), self)
        self.update()


def _tone(gain: float | None, least: float) -> str:
    if gain is None or abs(gain) < least:
        return colors().muted
    return colors().good if gain > 0 else colors().danger


def _price_words(row: Row) -> tuple[object, ...]:
    return map_words.cost(row), row.verdict, map_words.against_baseline(row)


def _two_lines(
    painter: QPainter, box: QRectF, first: tuple[str, str], second: tuple[str, str], right: bool
) -> None:
    painter.setFont(font(13, bold=True))
    write(painter, box, *first, right=right)
    painter.setFont(font(12))
    write(painter, box.translated(0, 18), *second, right=right)
