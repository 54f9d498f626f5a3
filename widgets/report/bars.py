"""Stacked bars of money or tokens: the bills, the ranking and the test calls."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QLineF, QRectF
from PySide6.QtGui import QPen

from cachewright.app.analysis.savings import Outlook, Story, total
from cachewright.app.analysis.savings_proof import Proof
from cachewright.app.analysis.savings_words import per_thousand
from cachewright.app.calls.runs import Call, Status
from cachewright.app.calls.summary import seconds
from cachewright.app.catalog.cost import Cost
from cachewright.app.core.wording import Dollars, percent
from cachewright.widgets.report.canvas import Canvas, ink, width_of

PARTS = {  # by color, in the order of Cost
    "plain": "Prompt at full price",
    "read": "Read from cache",
    "written": "Written to cache",
    "storage": "Cache storage",
    "output": "The model’s replies",
}
MOST_RANKED, _MOST_CALLS = 12, 8
_LEGEND_HEIGHT = 44


class Bar(NamedTuple):
    label: str
    parts: dict[str, float]  # by color
    value: str
    detail: str = ""
    span: tuple[float, float] | None = None
    strong: bool = False
    shown: float = 1.0  # while it is animated

    @property
    def reach(self) -> float:
        return max(sum(self.parts.values()), self.span[1] if self.span else 0)


def parts_of(cost: Cost | None) -> dict[str, float]:
    return {color: usd for color, usd in zip(PARTS, cost or (), strict=False) if usd}


def _cost_bar(dollars: Dollars, label: str, cost: Cost | None, *, strong: bool = False) -> Bar:
    return Bar(label, parts_of(cost), dollars(total(cost)), strong=strong)


def bill_bars(outlook: Outlook) -> list[Bar]:
    """Today's low case is shown only where it differs, and a saving is measured from it."""
    cost_bar = partial(_cost_bar, outlook.dollars)
    bars = [
        cost_bar("No caching", outlook.uncached),
        cost_bar("Today", outlook.today),
        cost_bar("After", outlook.after, strong=True),
    ]
    today, after = outlook.low_case
    if today:
        low = cost_bar("Today, low case", today.cost)
        bars += [low] * (low.value != bars[1].value)
    return [*bars, cost_bar("After, low case", after.cost if after else None)]


def ranking_bars(story: Story) -> list[Bar]:
    """The cheapest, and always the one that the story is about."""
    bars = []
    for outlook in story.outlooks:
        row, saving = outlook.row, outlook.saving
        strong = row.target.id == story.target_id
        bar = _cost_bar(row.dollars, row.label, outlook.after, strong=strong)
        if saving is None or not (span := row.cost_range):
            refused = not row.bill or row.bill.refusal or row.fits_context is False
            bar = bar._replace(detail="it cannot take this prompt" if refused else "no price")
        elif between := row.dollars.span(span):
            bar = bar._replace(span=span, detail=between)
        elif saving.sign > 0:
            bar = bar._replace(detail=f"caching saves {percent(saving.share)}")
        else:
            bar = bar._replace(detail="caching does not pay")
        bars.append(bar._replace(detail=" · ".join(filter(None, (bar.detail, row.fate)))))
    late = [bar for bar in bars[MOST_RANKED:] if bar.strong]
    return bars[: MOST_RANKED - len(late)] + late


def call_bars(proof: Proof) -> list[Bar]:
    """The first calls of each arm, arm by arm."""
    arms = dict.fromkeys(call.arm for call in proof.calls)
    return [
        _call_bar(call, measured=proof.measured)
        for arm in arms
        for call in [call for call in proof.calls if call.arm == arm][: _MOST_CALLS // len(arms)]
    ]


def _call_bar(call: Call, *, measured: bool) -> Bar:
    name = f"{call.arm}: {call.label.lower()}" if call.arm else call.label
    usage = call.reported if measured else call.forecast.usage
    if usage is None:
        waiting = Bar(name, {}, "", "not reported" if call.status is Status.DONE else call.status)
        return waiting._replace(detail="not sent") if call.status is Status.PLANNED else waiting
    counts = {"read": usage.read, "written": usage.written, "plain": usage.plain}
    parts = {color: count for color, count in counts.items() if count and count > 0}
    if not measured:
        return Bar(name, parts, per_thousand(call.forecast.cost))
    return Bar(name, parts, per_thousand(call.cost), seconds(call.first_token_seconds))


def paint_bars(
    canvas: Canvas, box: QRectF, bars: Sequence[Bar], *, legend: bool = True, scale: float = 0
) -> None:
    """On one scale from zero. The type grows with the room that each bar has."""
    step = min((box.height() - _LEGEND_HEIGHT * legend) / max(len(bars), 1), 92)
    size, thick = round(min(max(step * 0.44, 17), 26)), min(step * 0.66, 52)
    small = round(max(size * 0.8, 16))
    names = max((width_of(bar.label, size, bold=True) for bar in bars), default=0)
    names = min(names + 1, box.width() * 0.34)
    left = box.x() + names + size
    scale = scale or max((bar.reach for bar in bars), default=0) or 1
    words = max(
        (width_of(b.value, size, bold=True) + width_of(b.detail, small) for b in bars), default=0
    )
    unit = max(box.right() - left - words - 30, 100) / scale
    for number, bar in enumerate(bars):
        line = QRectF(box.x(), box.y() + number * step, names, step)
        with canvas.faded(bar.shown):
            canvas.text(line, bar.label, size, bold=bar.strong)
            x, middle = left, line.center().y()
            for color, amount in bar.parts.items():
                width = amount * unit * bar.shown
                canvas.fill(QRectF(x, middle - thick / 2, max(width - 1.5, 1), thick), color)
                x += width
            if bar.span:
                low, high = (left + end * unit for end in bar.span)
                ends = [
                    QLineF(at, middle - thick / 4, at, middle + thick / 4) for at in (low, high)
                ]
                canvas.painter.setPen(QPen(ink("text"), 2))
                canvas.painter.drawLines([QLineF(low, middle, high, middle), *ends])
                x = max(x, high)
            line = QRectF(x + 12 * bool(bar.parts), line.y(), box.right() - x, step)
            used = canvas.text(line, bar.value, size, bold=True)
            canvas.text(line.adjusted(used + 12 * bool(used), 0, 0, 0), bar.detail, small, "muted")
    if legend:
        top = box.y() + len(bars) * step + _LEGEND_HEIGHT - 28
        present = [color for color in PARTS if any(b.parts.get(color, 0) * unit > 1 for b in bars)]
        needed = sum(width_of(PARTS[color], 17) + 50 for color in present)
        x = max(min(left, box.right() - needed), box.x())
        for color in present:
            canvas.fill(QRectF(x, top + 6, 16, 16), color)
            x += canvas.text(QRectF(x + 24, top, 300, 28), PARTS[color], 17, "muted") + 50
