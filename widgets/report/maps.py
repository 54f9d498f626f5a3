"""The cache map as a story: calls that stream past, and blocks that move."""

from dataclasses import replace
from itertools import pairwise

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainterPath, QPen

from cachewright.app.analysis.map_rows import CacheMap, Row, Span, State, View
from cachewright.app.analysis.savings import Story
from cachewright.app.analysis.savings_words import per_thousand
from cachewright.app.core.wording import percent
from cachewright.app.traffic.bill import Bill
from cachewright.widgets.design.map_painter import BAR_HEIGHT, paint_bar, paint_legend, state_color
from cachewright.widgets.report.canvas import Canvas, ink, phase, width_of

_BAR, _NAMES, _FIGURES = 38, 200, 216
_MOST_ARROWS, _ROOM_TO_CUT = 6, 260


def _bar(canvas: Canvas, track: QRectF, row: Row, scale: int, names: dict[str, str]) -> None:
    if row.spans:
        names = _legible(names, row, track, scale)
        paint_bar(canvas.painter, track, replace(row, flags=()), scale, names)
    else:
        canvas.text(track, row.problem or "", 19, "danger")


def _legible(names: dict[str, str], row: Row, track: QRectF, scale: int) -> dict[str, str]:
    """A name that is cut to a few letters says nothing across a room, so it is left out."""
    unit, sizes = track.height() / BAR_HEIGHT, dict(row.counts)
    for added, span in pairwise(row.spans):  # what the provider adds is drawn with the next block
        if added.block is None and span.block in sizes:
            sizes[span.block] += added.tokens
    return {
        block: name
        for block, name in names.items()
        if sizes.get(block, 0) * track.width() / max(scale, 1) - 12 * unit
        >= min(width_of(name, round(12 * unit)), _ROOM_TO_CUT)
    }


def _strands(*rows: Row) -> bool:
    return any(span.stranded for row in rows for span in row.spans)


def paint_stream(canvas: Canvas, box: QRectF, story: Story, progress: float = 1) -> None:
    """A call with no cache, then the first call and those that follow it."""
    first, names = story.calls[View.FIRST].rows[0], story.calls[View.FIRST].names
    plain = tuple(span._replace(state=State.PLAIN, stranded=False) for span in first.spans)
    calls = {
        "With no caching": replace(first, spans=plain, cost=first.uncached_cost),
        "The first call": first,
        "The next call": story.calls[View.REPEAT].rows[0],
        "Another user": story.calls[View.OTHER_USER].rows[0],
    }
    if story.traffic.users == 1:
        del calls["Another user"]
    scale, step = max(row.tokens for row in calls.values()), (box.height() - 36) / len(calls)
    width = box.width() - _NAMES - _FIGURES - 16
    for number, (name, row) in enumerate(calls.items()):
        arrived = phase(progress, number * 0.22, number * 0.22 + 0.34)
        top = box.y() + number * step + (step - _BAR) / 2
        with canvas.faded(arrived):
            canvas.text(QRectF(box.x(), top, _NAMES, _BAR), name, 22)
        with canvas.faded(phase(arrived, 0.9, 1)):
            figures = QRectF(box.x() + _NAMES + width + 16, top, _FIGURES, _BAR)
            rough = "≈" * bool(row.cost and (row.estimated or row.hit_chance < 1))
            used = canvas.text(figures, rough + per_thousand(row.cost), 24, bold=True)
            if number and (saving := row.saving) and abs(saving) >= 0.005:
                words = f"{percent(abs(saving))} {'less' if saving > 0 else 'more'}"
                words = f"{1 - saving:,.1f}×" if saving <= -1 else words
                tone = "good" if saving > 0 else "warning"
                canvas.text(figures.adjusted(used + 12, 0, 0, 0), words, 19, tone)
        with canvas.faded(arrived, (1 - arrived) * 160):
            _bar(canvas, QRectF(box.x() + _NAMES, top, width, _BAR), row, scale, names)
    legend = QRectF(box.x() + _NAMES, box.bottom() - 30, box.width() - _NAMES, 28)
    paint_legend(canvas.painter, legend, 17, stranded=_strands(*calls.values()))
    canvas.text(legend.adjusted(width + 16, 0, 0, 0), "for 1,000 such calls", 17, "muted")


def _typical(calls: dict[View, CacheMap], bill: Bill | None) -> CacheMap:
    """The call most like the month's average. Where entries expire unread, that is a cold one."""

    def distance(shown: CacheMap) -> float:
        row = shown.rows[0]
        read = sum(span.tokens for span in row.spans if span.state is State.READ)
        return abs(read * row.hit_chance / max(row.tokens, 1) - bill.hit_rate) if bill else 0

    return min((calls[v] for v in (View.REPEAT, View.OTHER_USER, View.FIRST)), key=distance)


def _places(row: Row, track: QRectF, scale: int) -> dict[str | None, tuple[QRectF, Span]]:
    places: dict[str | None, tuple[QRectF, Span]] = {}
    x, speaking = track.x(), row.block_spans()
    for span in row.spans:
        box = QRectF(x, track.y(), span.tokens * track.width() / max(scale, 1), track.height())
        whole = places[span.block][0].united(box) if span.block in places else box
        places[span.block], x = (whole, speaking[span.block]), box.right()
    return places


def paint_change(canvas: Canvas, box: QRectF, story: Story, progress: float = 1) -> None:
    """One call today and after. The blocks travel from the upper bar to the lower."""
    row, painter = story.outlook.row, canvas.painter
    today, after = _typical(story.calls_today, row.baseline), _typical(story.calls, row.bill)
    was, now = today.rows[0], after.rows[0]
    scale, landed = max(was.tokens, now.tokens), phase(progress, 0.55, 0.7)
    upper = QRectF(box.x() + 100, box.y(), box.width() - 100, _BAR)
    lower = upper.translated(0, box.height() - _BAR - 40)
    for name, track in (("Today", upper), ("After", lower)):
        canvas.text(QRectF(box.x(), track.y(), 100, _BAR), name, 22, bold=track is lower)
    _bar(canvas, upper, was, scale, today.names)
    starts, ends = _places(was, upper, scale), _places(now, lower, scale)
    if landed < 1:
        moved = phase(progress, 0.08, 0.58)
        for block, (end, span) in ends.items():
            source = story.moved.get(block or "", block)
            start, span = starts.get(source, (end, span))
            corner = start.topLeft() + (end.topLeft() - start.topLeft()) * moved
            flying = QRectF(corner, end.size())
            if end.width() > 12:
                _bar(canvas, flying, replace(now, spans=(span,)), span.tokens, after.names)
            else:
                painter.fillRect(flying, state_color(span.state))
    with canvas.faded(landed):
        _bar(canvas, lower, now, scale, after.names)
    arrows = [(b, s) for b, s in story.moved.items() if b in ends and s in starts]
    with canvas.faded(phase(progress, 0.1, 0.5)):
        paths = [_arrow(canvas, starts[s][0], ends[b][0]) for b, s in arrows[:_MOST_ARROWS]]
        # After all the arrows, so that none strikes through a name.
        for (block, _), path, along in zip(arrows, paths, (0.5, 0.22, 0.78), strict=False):
            _name(canvas, after.names[block], path.pointAtPercent(along), upper)
    legend = QRectF(upper.x(), box.bottom() - 28, upper.width(), 28)
    paint_legend(painter, legend, 17, stranded=_strands(was, now))
    chance = min(was.hit_chance, now.hit_chance)
    which = f"A hit; {percent(chance)} are assumed"
    canvas.text(legend, which if chance < 1 else "A typical call", 17, "muted", right=True)


def _arrow(canvas: Canvas, start: QRectF, end: QRectF) -> QPainterPath:
    tail, tip = QPointF(start.center().x(), start.bottom()), QPointF(end.center().x(), end.top())
    middle, painter = (tail.y() + tip.y()) / 2, canvas.painter
    path = QPainterPath(tail)
    path.cubicTo(tail.x(), middle + 14, tip.x(), middle - 24, tip.x(), tip.y() - 8)
    painter.strokePath(path, QPen(ink("accent"), 2.2))
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(ink("accent"))
    painter.drawEllipse(tail, 4, 4)
    painter.drawPolygon([tip, tip + QPointF(-6, -10), tip + QPointF(6, -10)])
    return path


def _name(canvas: Canvas, name: str, center: QPointF, within: QRectF) -> None:
    pill = QRectF(0, 0, min(width_of(name, 17) + 26, 260), 28)
    pill.moveCenter(center)
    pill.moveLeft(min(max(pill.x(), within.x()), within.right() - pill.width()))
    canvas.fill(pill, "accent_soft", 14)
    canvas.text(pill.adjusted(12, 0, -12, 0), name, 17, "accent")
