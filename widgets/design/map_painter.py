"""Paints one call as a bar of blocks, at any size, on a widget or into a picture."""

from collections.abc import Mapping
from functools import lru_cache
from itertools import groupby
from math import inf
from typing import NamedTuple

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter, QPen, QStaticText

from cachewright.app.analysis.map_rows import STRANDED, Flag, Row, Span, State
from cachewright.widgets.theme import LIGHT, colors, font

BAR_HEIGHT = 24  # everything on a bar grows in proportion to its height
_SLIVER = 6.0  # pixels
_LEGEND = (*((state.value, state) for state in State), (STRANDED, None))


class _Piece(NamedTuple):
    left: float
    right: float
    span: Span


def state_color(state: State) -> QColor:
    theme = colors()
    return QColor({State.READ: theme.read, State.WRITTEN: theme.written}.get(state, theme.plain))


@lru_cache(maxsize=1_024)
def _shaped(text: str, font_spelled: str, room: float = inf) -> tuple[QStaticText, float, float]:
    """Shaping text is most of the cost of a repaint, and most text stays the same."""
    (face := QFont()).fromString(font_spelled)
    face.setHintingPreference(font().hintingPreference())
    metrics = QFontMetricsF(face)
    text = " ".join(text.split())
    if room < inf:
        text = metrics.elidedText(text, Qt.TextElideMode.ElideRight, room)
    shaped = QStaticText(text)
    shaped.setTextFormat(Qt.TextFormat.PlainText)
    return shaped, metrics.horizontalAdvance(text), metrics.height()


def write(painter: QPainter, box: QRectF, text: str, color: str, *, right: bool = False) -> float:
    """One line in the painter's font, cut short to fit. Returns its width."""
    key = text[:400], painter.font().toString()
    shaped, width, height = _shaped(*key)
    if width > box.width():
        shaped, width, height = _shaped(*key, int(box.width()))
    painter.setPen(color)
    x = box.right() - width if right else box.left()
    painter.drawStaticText(QPointF(x, round(box.center().y() - height / 2)), shaped)
    return width


def _pieces_of(row: Row, left: float, pixels_per_token: float) -> list[_Piece]:
    """Neighbouring slivers of one color become one piece, which bears no block's name.

    What the provider adds is drawn as part of the block after it, as it has no name to show.
    """
    pieces: list[_Piece] = []
    sliver = _SLIVER / pixels_per_token

    def look(span: Span) -> object:
        return (span.state, span.stranded) if span.tokens < sliver else object()

    for _, run in groupby(row.spans, look):
        first, *rest = run
        right = left + (first.tokens + sum(span.tokens for span in rest)) * pixels_per_token
        if pieces and (added := pieces[-1].span).block is None and _alike(added, first):
            left = pieces.pop().left
        pieces.append(_Piece(left, right, first._replace(block="") if rest else first))
        left = right
    return pieces


def _alike(one: Span, other: Span) -> bool:
    return (one.state, one.stranded) == (other.state, other.stranded)


def paint_bar(
    painter: QPainter,
    track: QRectF,
    row: Row,
    scale: int,
    names: Mapping[str, str],
    selected: str | None = None,
) -> None:
    """`scale` tokens fill the track. Flags stand up to half its height above it."""
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    unit, per_token = track.height() / BAR_HEIGHT, track.width() / max(scale, 1)
    pieces = _pieces_of(row, track.left(), per_token)
    if (minimum := min(row.minimum or 0, scale)) > row.tokens:  # the way still to go
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(colors().sunken))
        to_go = track.adjusted(0, 0, minimum * per_token - track.width(), 0)
        painter.drawRoundedRect(to_go, 2.5 * unit, 2.5 * unit)
    _paint_pieces(painter, track, pieces, unit)
    painter.setFont(font(round(12 * unit)))
    labelled = set()
    for left, right, span in pieces:
        if right - left > 58 * unit and span.block in names and span.block not in labelled:
            labelled.add(span.block)
            box = QRectF(left + 6 * unit, track.top(), right - left - 12 * unit, track.height())
            _paint_label(painter, box, names[span.block or ""], span, unit)
    if selected in row.counts:
        _outline(painter, track, row, selected, per_token)
    for flag in row.flags:
        _paint_flag(painter, track.left() + flag.tokens * per_token, track, flag, unit)
    painter.restore()


def _paint_pieces(painter: QPainter, track: QRectF, pieces: list[_Piece], unit: float) -> None:
    fills = {state: state_color(state) for state in State}
    top, height = track.top(), track.height()
    painter.setPen(Qt.PenStyle.NoPen)
    hatched: list[list[float]] = []
    for left, right, span in pieces:
        if (width := right - left) > 12:
            painter.setBrush(fills[span.state])
            painter.drawRoundedRect(QRectF(left, top, width - 1.5, height), 2.5 * unit, 2.5 * unit)
        elif width:
            box = QRectF(left, top, width - 1 if width > 2.5 else max(width, 1), height)
            painter.fillRect(box, fills[span.state])
        if span.stranded and hatched and hatched[-1][1] == left:
            hatched[-1][1] = right
        elif span.stranded:
            hatched.append([left, right])
    for left, right in hatched:
        hatch(painter, QRectF(left, top, max(right - left - 1.5, 1), height), unit)


@lru_cache(maxsize=64)
def _diagonals(count: int, step: float, height: float) -> list[QLineF]:
    return [QLineF(n * step - height, height, n * step, 0) for n in range(count)]


def hatch(painter: QPainter, box: QRectF, unit: float = 1.0) -> None:
    painter.save()
    painter.setClipRect(box, Qt.ClipOperation.IntersectClip)
    painter.translate(box.topLeft())
    painter.setPen(QPen(QColor(colors().stranded), unit))
    step = 6 * unit
    painter.drawLines(_diagonals(int((box.width() + box.height()) / step) + 1, step, box.height()))
    painter.restore()


def _paint_label(painter: QPainter, box: QRectF, name: str, span: Span, unit: float) -> None:
    theme = colors()
    ink = {State.READ: "#ffffff", State.WRITTEN: LIGHT.text}.get(span.state, theme.text)
    if span.stranded:
        width = min(QFontMetricsF(painter.font()).horizontalAdvance(name) + 12 * unit, box.width())
        box = QRectF(box.left(), box.top() + 3.5 * unit, width, box.height() - 7 * unit)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(theme.card))
        painter.drawRoundedRect(box, 3 * unit, 3 * unit)
        box, ink = box.adjusted(5 * unit, 0, -4 * unit, 0), theme.text
    write(painter, box, name, ink)


def _outline(painter: QPainter, track: QRectF, row: Row, block: str, per_token: float) -> None:
    before, added = 0, None
    for span in row.spans:
        if span.block == block:
            break
        before += span.tokens
        added = None if span.block else span
    joined = added.tokens if added and _alike(added, span) else 0
    left = track.left() + (before - joined) * per_token
    width = (row.counts[block] + joined) * per_token
    painter.setPen(QPen(QColor(colors().accent), 1.5))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    box = QRectF(left, track.top(), max(width - 1.5, 1), track.height())
    painter.drawRoundedRect(box.adjusted(-1.5, -1.75, 1.5, 1.75), 4, 4)


def _paint_flag(painter: QPainter, x: float, track: QRectF, flag: Flag, unit: float) -> None:
    """A pennant for the user's breakpoint, a dot for the provider's; hollow if it does nothing."""
    theme, x, top = colors(), x - 0.75, track.top() - 11 * unit
    ink = QColor(theme.text if flag.works else theme.muted)
    painter.setPen(QPen(ink, 1.2 * unit, j=Qt.PenJoinStyle.RoundJoin))
    painter.setBrush(ink if flag.works else QColor(theme.card))
    painter.drawLine(QLineF(x, top + 4 * unit, x, track.bottom() - 0.5))
    if flag.automatic:
        painter.drawEllipse(QPointF(x - 3 * unit, top + 4 * unit), 3 * unit, 3 * unit)
    else:
        tip = QPointF(x + 9 * unit, top + 4 * unit)
        painter.drawPolygon([QPointF(x, top), tip, QPointF(x, top + 8 * unit)])


def legend_width(pixels: int = 12, *, stranded: bool = True) -> float:
    metrics = QFontMetricsF(font(pixels))
    texts = (text for text, state in _LEGEND if state or stranded)
    return sum(metrics.horizontalAdvance(text) + 2.9 * pixels for text in texts)


def paint_legend(
    painter: QPainter, box: QRectF, pixels: int = 12, *, stranded: bool = True
) -> None:
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setFont(font(pixels))
    x = box.left()
    for text, state in _LEGEND if stranded else _LEGEND[:-1]:
        swatch = QRectF(x, box.center().y() - pixels / 2, pixels, pixels)
        if state:
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(state_color(state))
            painter.drawRoundedRect(swatch, pixels / 4, pixels / 4)
        else:
            hatch(painter, swatch, pixels / 12)
        words = QRectF(x + 1.5 * pixels, box.top(), box.width(), box.height())
        x += write(painter, words, text, colors().muted) + 2.9 * pixels
    painter.restore()
