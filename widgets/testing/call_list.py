"""A target's calls, each with its predicted bar above its reported one."""

import time

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QKeyEvent, QPainter, QPainterPath, QResizeEvent
from PySide6.QtWidgets import QListWidget, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from cachewright.app.analysis.map_rows import State
from cachewright.app.calls.runs import Call, Run, Status
from cachewright.app.calls.summary import predicted_counts, reported_counts, seconds
from cachewright.app.core.usage import Usage
from cachewright.app.core.wording import money
from cachewright.widgets.design.map_painter import state_color, write
from cachewright.widgets.testing.call_dialog import show_call
from cachewright.widgets.theme import colors, font

_PAD, _TITLE, _CAPTION, _BAR, _GAP = 7, 18, 16, 10, 2
_BESIDE_SCROLL_BAR = 4
_WRAPPED = Qt.TextFlag.TextWordWrap
_Index = QModelIndex | QPersistentModelIndex


def countdown(call: Call) -> str:
    minutes, rest = divmod(max(round((call.at or 0) - time.time()), 0), 60)
    return f"{minutes}:{rest:02}"


def outcome_of(run: Run, call: Call) -> str:
    match call.status:
        case Status.DONE:
            figures = (call.cost, money), (call.first_token_seconds, seconds)
            return " · ".join(spell(value) for value, spell in figures if value is not None)
        case Status.WAITING:
            return f"in {countdown(call)}"
        case Status.SENDING:
            return "sending…"
        case Status.PLANNED if not run.ending:
            return "" if call.forecast.cost is None else f"{money(call.forecast.cost)} input"
        case Status.PLANNED | Status.REFUSED:
            return "not sent"
    return "possibly billed" if call.possibly_billed else call.status.value


class CallList(QListWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setProperty("kind", "bare")
        self.setItemDelegate(_Bars(self))
        self.setVerticalScrollMode(QListWidget.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.itemClicked.connect(self._open)
        self.calls: list[Call] = []
        self.scale = 1.0
        self._stage: object = None
        self.run: Run
        self.heights: dict[int, int] = {}  # by row, since every change lays out all the rows

    def _open(self) -> None:
        if self.currentRow() >= 0:
            show_call(self, self.run, self.calls[self.currentRow()])

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """`itemActivated` will not do: some desktops send it for a click too."""
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space):
            self._open()
        else:
            super().keyPressEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.heights.clear()
        self.scheduleDelayedItemsLayout()

    def show_calls(self, run: Run, column: int) -> None:
        stage, self._stage = self._stage, (run.id, run.started, run.ending)
        before, self.calls, self.run = self.calls, run.calls_in(column), run
        usages = [u for call in self.calls for u in (call.forecast.usage, call.reported) if u]
        self.scale = max((usage.input_tokens for usage in usages), default=0) or 1
        if len(before) != len(self.calls):
            self.clear()
            self.scrollToTop()
            self.addItems([""] * len(self.calls))
        for number, call in enumerate(self.calls):
            if stage != self._stage or before[number : number + 1] != [call]:
                self.heights.pop(number, None)
                self.item(number).setText(_spoken(run, call))
                self.scheduleDelayedItemsLayout()


def _spoken(run: Run, call: Call) -> str:
    """For a screen reader, which sees no bars."""
    said = f"{run.name_of(call)}: {predicted_counts(call)[1]} tokens predicted read"
    if call.status is Status.DONE:
        said += f", reported: {reported_counts(call)[1]}"
    return f"{said}. {call.error or call.explanation}".strip()


class _Bars(QStyledItemDelegate):
    def __init__(self, view: CallList) -> None:
        super().__init__(view)
        self._view = view
        self._title, self._plain, self._small = font(12, bold=True), font(12), font(11)

    def _width(self) -> int:
        width = self._view.viewport().width()
        return width - _BESIDE_SCROLL_BAR * (width < self._view.width())

    def _stacked(self, call: Call) -> bool:
        """Whether the cost and time need a line of their own."""
        run = self._view.run
        name = QFontMetricsF(self._title).horizontalAdvance(run.name_of(call))
        outcome = QFontMetricsF(self._plain).horizontalAdvance(outcome_of(run, call))
        return name + outcome + _PAD > self._width()

    def _note(self, call: Call) -> str:
        previewing = self._view.run.started is None
        return call.forecast.reason if previewing else call.error or call.explanation

    def sizeHint(self, option: QStyleOptionViewItem, index: _Index) -> QSize:
        heights, number = self._view.heights, index.row()
        if number not in heights:
            heights[number] = self._height(self._view.calls[number])
        return QSize(0, heights[number])

    def _height(self, call: Call) -> int:
        height = 2.0 * _PAD + _TITLE * (1 + self._stacked(call)) + 2 * (_CAPTION + _BAR + _GAP)
        if note := self._note(call):
            room = QRectF(0, 0, self._width(), 10_000)
            height += QFontMetricsF(self._small).boundingRect(room, _WRAPPED, note).height() + _GAP
        return round(height)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: _Index) -> None:
        view, theme = self._view, colors()
        call, box = view.calls[index.row()], QRectF(option.rect)
        box.setWidth(self._width())
        painter.save()
        if option.state & QStyle.StateFlag.State_HasFocus:
            painter.fillRect(box, QColor(theme.accent_soft))
        painter.fillRect(QRectF(box.left(), box.top(), box.width(), 1), QColor(theme.border))
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        line = QRectF(box.left(), box.top() + _PAD, box.width(), _TITLE)
        painter.setFont(self._title)
        write(painter, line, view.run.name_of(call), theme.text)
        line.translate(0, _TITLE * (stacked := self._stacked(call)))
        live = call.status in (Status.WAITING, Status.SENDING)
        tone = theme.danger if call.error else theme.accent if live else theme.text
        painter.setFont(self._plain)
        write(painter, line, outcome_of(view.run, call), tone, right=not stacked)

        painter.setFont(self._small)
        line = QRectF(line.left(), line.bottom(), line.width(), _CAPTION)
        answered = call.status is Status.DONE
        for name, usage, counts in (
            ("Predicted", call.forecast.usage, predicted_counts(call)),
            ("Reported", call.reported, reported_counts(call)),
        ):
            known = usage if usage and usage.read is not None else None
            room = line.width() - write(painter, line, name, theme.muted) - _PAD
            said = self._split(known, counts, room) if known else counts[1] * answered
            write(painter, line, said, theme.muted, right=True)
            self._bar(painter, QRectF(line.left(), line.bottom(), line.width(), _BAR), known)
            line.translate(0, _CAPTION + _BAR + _GAP)
        painter.setPen(QColor(theme.danger if call.error else theme.muted))
        below = QRectF(box.left(), line.top() + _GAP, box.width(), box.bottom() - line.top())
        painter.drawText(below, _WRAPPED, self._note(call))
        painter.restore()

    def _split(self, usage: Usage, counts: list[str], room: float) -> str:
        """The reads, and as much of the rest as there is room for."""
        parts = [f"{counts[1]} read", *[f"{counts[2]} written"] * bool(usage.written)]
        parts.append(f"{counts[3]} plain")
        while parts[1:] and QFontMetricsF(self._small).horizontalAdvance(" · ".join(parts)) > room:
            parts.pop()
        return " · ".join(parts)

    def _bar(self, painter: QPainter, track: QRectF, usage: Usage | None) -> None:
        per_token = track.width() / self._view.scale
        if usage:
            track.setWidth(usage.input_tokens * per_token)
        outline = QPainterPath()
        outline.addRoundedRect(track, 3, 3)
        if usage is None:
            painter.fillPath(outline, QColor(colors().sunken))
            return
        painter.save()
        painter.setClipPath(outline, Qt.ClipOperation.IntersectClip)
        for state, count in zip(State, (usage.read, usage.written, usage.plain), strict=True):
            track.setWidth((count or 0) * per_token)
            painter.fillRect(track, state_color(state))
            track.moveLeft(track.right())
        painter.restore()
