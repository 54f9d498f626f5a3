"""A log's hit rate over time, reported and predicted."""

import pyqtgraph as pg
from PySide6.QtCore import Qt

from cachewright.app.analysis.log_summary import LogSummary
from cachewright.widgets.parts.charts import Chart
from cachewright.widgets.theme import colors


def hit_chart(summary: LogSummary) -> Chart:
    palette = colors()
    axes = {"bottom": pg.DateAxisItem(utcOffset=0)} if summary.timed else {}
    chart = Chart("Hit rate over time", "hit-rate", **axes)
    chart.setMinimumHeight(150)
    chart.setYRange(0, 1, padding=0.07)
    chart.ticks("left", ((n / 4, f"{n / 4:.0%}") for n in range(5)), grid=True)
    if not summary.timed:
        starts = [period.start for period in summary.periods]
        chart.ticks("bottom", ((n, f"{n:,}") for n in starts[:: len(starts) // 8 + 1]))
    for basis, color, style in (
        ("reported", palette.read, Qt.PenStyle.SolidLine),
        ("predicted", palette.muted, Qt.PenStyle.DashLine),
    ):
        rates = [(period.start, getattr(period, basis).hit_rate) for period in summary.periods]
        if points := [(start, rate) for start, rate in rates if rate is not None]:
            chart.plot(
                *map(list, zip(*points, strict=True)),
                pen=pg.mkPen(color, width=2, style=style),
                antialias=True,
                symbol="o",
                symbolSize=6 if basis == "reported" else 4,
                symbolPen=None,
                symbolBrush=color,
            )
    return chart
