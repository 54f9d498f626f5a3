"""A target's calls, each with its predicted bar above its reported one."""

import time

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QRectF, QSize, QSizeF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter, QPainterPath
from PySide6.QtWidgets import QListWidget, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from cachewright.app.analysis.map_rows import State
from cachewright.app.calls.runs import Call, Run, Status
from cachewright.app.calls.summary import predicted_counts, reported_counts, seconds
from cachewright.app.core.usage import Usage
from cachewright.app.core.wording import money
from cachewright.widgets.design.map_painter import RIGHT, state_color, write
from cachewright.widgets.theme import colors, font

_PAD, _TITLE, _LINE, _NAME = 7, 20, 18, 58
_WRAPPED = Qt.TextFlag.TextWordWrap
_Index = QModelIndex | QPersistentModelIndex


def countdown(call: Call) -> str:
    minutes, rest = divmod(max(round((call.at or 0) - time.time()), 0), 60)
    return f"{minutes}:{rest:02}"


def outcome_of(run: Run, call: Call) -> str:
    match call.status:
        case Status.DONE:
            timed = call.first_token_seconds is not None
            cost = None if call.cost is None else money(call.cost)
            return " · ".join(filter(None, (cost, timed and seconds(call.first_token_seconds))))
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
        self.setResizeMode(QListWidget.ResizeMode.Adjust)
        self.setVerticalScrollMode(QListWidget.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.calls: list[Call] = []
        self.scale = 1.0
        self.run: Run

    def show_calls(self, run: Run, column: int) -> None:
        before, self.calls, self.run = self.calls, run.calls_in(column), run
        usages = [u for call in self.calls for u in (call.forecast.usage, call.reported) if u]
        self.scale = max((usage.input_tokens for usage in usages), default=0) or 1
        if len(before) != len(self.calls):
            self.clear()
            self.addItems([""] * len(self.calls))
        for number, call in enumerate(self.calls):
            if before[number : number + 1] != [call]:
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
        self._small = font(11)

    def _note_height(self, call: Call) -> float:
        if not (note := call.error or call.explanation):
            return 0
        room = QRectF(0, 0, self._view.viewport().width(), 10_000)
        return QFontMetricsF(self._small).boundingRect(room, _WRAPPED, note).height() + 4

    def sizeHint(self, option: QStyleOptionViewItem, index: _Index) -> QSize:
        note = self._note_height(self._view.calls[index.row()])
        return QSize(0, round(2 * _PAD + _TITLE + 2 * _LINE + note))

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: _Index) -> None:
        view, theme = self._view, colors()
        call, box = view.calls[index.row()], QRectF(option.rect)
        painter.save()
        if option.state & QStyle.StateFlag.State_HasFocus:
            painter.fillRect(box, QColor(theme.accent_soft))
        painter.fillRect(QRectF(box.left(), box.top(), box.width(), 1), QColor(theme.border))
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        line = QRectF(box.left(), box.top() + _PAD, box.width() - 2, _TITLE)
        painter.setFont(font(12))
        live = call.status in (Status.WAITING, Status.SENDING)
        tone = theme.danger if call.error else theme.accent if live else theme.muted
        taken = write(painter, line, outcome_of(view.run, call), tone, RIGHT)
        painter.setFont(font(12, bold=True))
        write(painter, line.adjusted(0, 0, -taken - 6, 0), view.run.name_of(call), theme.text)
        painter.setFont(self._small)
        line = QRectF(line.left(), line.bottom(), line.width(), _LINE)
        self._bar(painter, line, "Predicted", call.forecast.usage, predicted_counts(call)[1])
        line.translate(0, _LINE)
        read = reported_counts(call)[1] if call.status is Status.DONE else ""
        self._bar(painter, line, "Reported", call.reported, read)
        painter.setPen(QColor(theme.danger if call.error else theme.muted))
        below = QRectF(box.left(), line.bottom() + 3, box.width(), box.bottom() - line.bottom())
        painter.drawText(below, _WRAPPED, call.error or call.explanation)
        painter.restore()

    def _bar(
        self, painter: QPainter, line: QRectF, name: str, usage: Usage | None, read: str
    ) -> None:
        theme = colors()
        write(painter, line, name, theme.muted)
        figure = 76 if line.width() > 240 else 48
        track = line.adjusted(_NAME, 3, -figure, -3)
        unknown = read == "not reported"
        if not unknown:
            text = f"{read} read" if read and figure > 48 and "–" not in read else read
            write(painter, line.adjusted(line.width() - figure, 0, 0, 0), text, theme.text, RIGHT)
        outline = QPainterPath()
        size = usage.input_tokens / self._view.scale if usage and not unknown else 1
        outline.addRoundedRect(
            QRectF(track.topLeft(), QSizeF(track.width() * size, track.height())), 3, 3
        )
        if usage is None or unknown:
            painter.fillPath(outline, QColor(theme.sunken))
            write(painter, line.adjusted(_NAME + 4, 0, 0, 0), read, theme.muted)
            return
        painter.save()
        painter.setClipPath(outline, Qt.ClipOperation.IntersectClip)
        left = track.left()
        for state, count in zip(State, (usage.read, usage.written, usage.plain), strict=True):
            width = (count or 0) / self._view.scale * track.width()
            painter.fillRect(QRectF(left, track.top(), width, track.height()), state_color(state))
            left += width
        painter.restore()
