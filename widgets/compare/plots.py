"""The four charts. Each returns what it shows in words, or None if there is nothing to draw."""

import math
from collections import Counter
from collections.abc import Sequence

import pyqtgraph as pg
from PySide6.QtCore import Qt

from cachewright.app.analysis.compare import Comparison, Row
from cachewright.app.analysis.compare_charts import Event, LifetimeCost, RateChart, TimedCall
from cachewright.app.core.wording import duration, money, percent, plural, tokens
from cachewright.widgets.parts.charts import Bar, Chart, Slice, cost_slices
from cachewright.widgets.theme import colors

_LINE_PIXELS, _AROUND_PIXELS = 13, 56
_EVENTS = {
    Event.HIT: "hit",
    Event.WRITE: "found nothing cached",
    Event.EXPIRED: "found it expired",
    Event.TOO_EARLY: "came too early",
    Event.PLAIN: "did not cache",
    Event.WARMING: "only warmed it",
}


def breakdown(chart: Chart, comparison: Comparison, selected: Row) -> str | None:
    bars = {
        row.target.id: Bar(
            row.label,
            cost_slices(row.bill.expected.cost),
            f"{row.dollars(row.cost)}, against {row.dollars(row.uncached_cost)} with no caching",
            row.uncached_cost,
        )
        for row in comparison.rows
        if row.bill and row.cost is not None
    }
    if not bars:
        return None
    shown = list(bars.values())[: max((chart.height() - 30) // (_LINE_PIXELS + 2), 4)]
    chart.bars(shown)
    used = {(part.color, part.name): 0 for bar in shown for part in bar.slices if part.amount}
    key = [("■", part.color, part.name) for part in shown[0].slices if part[1::-1] in used]
    chart.key([*key, ("- - -", colors().text, "With no caching")])
    said = f"The cheapest {len(shown)} of {len(bars)}. " if len(shown) < len(bars) else ""
    selected = comparison.row(selected.target.id)
    if selected.target.id in bars and selected.cost:
        most = max(bars[selected.target.id].slices, key=lambda part: part.amount)
        share = percent(most.amount / selected.cost)
        said += f"On {selected.label}, {share} of the bill goes on {most.name.lower()}."
    return said


def by_rate(chart: Chart, rates: RateChart, selected: Row) -> str | None:
    """Both scales are logarithmic. The selected model stands out, beside its uncached cost."""
    curves = [curve for curve in rates.curves if min(*curve.cached, *curve.uncached) > 0]
    if not curves:
        return None
    palette, xs = colors(), _logs(rates.volumes)
    own = next((curve for curve in curves if curve.target_id == selected.target.id), curves[0])
    for curve in curves:
        chart.plot(xs, _logs(curve.cached), pen=pg.mkPen(palette.plain, width=1.5), antialias=True)
    dashed = pg.mkPen(palette.accent, width=1.5, style=Qt.PenStyle.DashLine)
    chart.plot(xs, _logs(own.uncached), pen=dashed, antialias=True)
    chart.plot(xs, _logs(own.cached), pen=pg.mkPen(palette.accent, width=2.5), antialias=True)
    heights = _logs([*own.uncached, *(cost for curve in curves for cost in curve.cached)])
    low, high = min(heights) - 0.08, max(heights)
    high += max(0.12, (high - low) * 0.2)  # room for the word “Now”
    chart.setRange(xRange=(xs[0], xs[-1]), yRange=(low, high), padding=0)
    tenfolds = range(math.ceil(xs[0]), int(xs[-1]) + 1)
    chart.ticks("bottom", ((power, tokens(10**power) if power >= 0 else "") for power in tenfolds))
    steps = (1, 1.5, 2, 3, 5, 7) if high - low < 1 else (1, 2, 5) if high - low < 2.2 else (1,)
    prices = [step * 10.0**p for p in range(math.floor(low), math.ceil(high)) for step in steps]
    chart.ticks("left", ((y, money(10**y)) for y in _logs(prices) if low < y < high), grid=True)
    gap = (high - low) * _LINE_PIXELS / max(chart.height() - _AROUND_PIXELS, 40)
    ends = [(math.log10(curve.cached[-1]), curve.label) for curve in curves]
    chart.ticks("right", _spread(ends, gap, low, high))

    now = math.log10(rates.current)
    chart.plot([now, now], [low, high], pen=pg.mkPen(palette.muted, style=Qt.PenStyle.DotLine))
    chart.write("Now", now, high, palette.muted, (1, 0))
    key = [("━", palette.accent, own.label), ("- - -", palette.accent, "No caching")]
    if flips := [flip for flip in rates.flips if flip.cost > 0]:
        _dots(
            chart,
            [flip.calls_per_day for flip in flips],
            [flip.cost for flip in flips],
            "d",
            palette.text,
        )
        key.append(("◆", palette.text, "Ranking flips"))
    if own.pays_from:
        _dots(chart, [own.pays_from], [own.uncached[0]], "o", palette.good)
        key.append(("●", palette.good, "Starts to pay"))
        pays = f"pays from about {_roughly(own.pays_from)}"
    else:
        pays = "does not pay, as designed" if own.pays_from is None else "pays at every rate shown"
    chart.key(key)
    said = f"Cost of 1,000 calls against calls a day. On {own.label}, caching {pays}."
    if flips := [flip for flip in flips if flip.leads] or flips:
        flip = min(flips, key=lambda each: abs(math.log10(each.calls_per_day) - now))
        said += (
            f" Above about {_roughly(flip.calls_per_day)}, {flip.cheaper_above} becomes cheaper "
            f"than {flip.cheaper_below}."
        )
    return said


def _logs(values: Sequence[float]) -> list[float]:
    return [math.log10(value) for value in values]


def _roughly(volume: float) -> str:
    return f"{plural(float(f'{volume:.2g}'), 'call')} a day"


def _dots(chart: Chart, xs: list[float], ys: list[float], symbol: str, color: str) -> None:
    look = {"symbol": symbol, "size": 9, "brush": color, "pen": colors().card}
    chart.addItem(pg.ScatterPlotItem(_logs(xs), _logs(ys), antialias=True, **look))


def _spread(
    labels: list[tuple[float, str]], gap: float, low: float, high: float
) -> list[tuple[float, str]]:
    """Near their heights but clear of each other. If not all fit, the lowest do."""
    labels = sorted(labels)[: int((high - low) / gap)]
    spread, floor = [], low + gap / 2
    for number, (at, text) in enumerate(labels):
        at = min(max(at, floor), high - gap * (len(labels) - number - 0.5))
        spread.append((at, text))
        floor = at + gap
    return spread


def calls(chart: Chart, timed: Sequence[TimedCall], selected: Row) -> str | None:
    """A column for each call, in order, so that a burst can be told apart too."""
    if not timed or selected.hit_rate is None:
        return None
    palette, count = colors(), len(timed)
    layers = (
        ("Read", palette.read, [call.read for call in timed]),
        ("Written", palette.written, [call.written for call in timed]),
        ("Plain input", palette.plain, [call.plain for call in timed]),
    )
    tops, lefts = [0] * count, [at + 0.1 for at in range(count)]
    for _, color, sizes in layers:
        chart.fill(lefts, tops, [0.8] * count, sizes, color)
        tops = [top + size for top, size in zip(tops, sizes, strict=True)]
    key, most = [("■", color, name) for name, color, _ in layers], max(*tops, 1)
    for event, sign, symbol, color in (
        (Event.EXPIRED, "▼", "t", palette.danger),
        (Event.TOO_EARLY, "◆", "d", palette.warning),
        (Event.WARMING, "●", "o", palette.accent),
    ):
        if xs := [at + 0.5 for at, call in enumerate(timed) if call.event is event]:
            look = {"symbol": symbol, "size": 7, "brush": color, "pen": None}
            chart.addItem(pg.ScatterPlotItem(xs, [most * 1.08] * len(xs), **look))
            key.append((sign, color, event))
    chart.key(key)
    chart.setRange(xRange=(0, count), yRange=(0, most * 1.15), padding=0)
    step = max(int(float(f"{most / 3:.1g}")), 1)
    chart.ticks("left", ((size, tokens(size)) for size in range(0, most + 1, step)), grid=True)
    marks = range(count // 10, count, max(count // 5, 1))
    chart.ticks("bottom", ((at + 0.5, duration(timed[at].at)) for at in marks))
    events = Counter(call.event for call in timed)
    counted = ", ".join(f"{events[event]} {did}" for event, did in _EVENTS.items() if events[event])
    said = f"Tokens in the first {count} calls to {selected.label}, from a cold cache: {counted}."
    if (chance := min(call.hit_chance for call in timed)) < 1:
        said += f" Each hit has an assumed chance of {percent(chance)}."
    return said


def lifetimes(chart: Chart, ranked: Sequence[LifetimeCost], selected: Row) -> str | None:
    if not ranked:
        return None
    bars = []
    for each in ranked:
        color = colors().accent_fill if each is ranked[0] else colors().plain
        hits = f" · {percent(each.hit_rate)} hits" if each.seconds else ""
        bars.append(
            Bar(each.label, [Slice("", color, each.cost)], selected.dollars(each.cost) + hits)
        )
    chart.bars(bars)
    chart.key([("■", colors().accent_fill, f"Cheapest on {selected.label}")])
    return "Cost a month at each lifetime, with the breakpoints where they are now."
