"""A log's hit rate over time, reported and predicted."""

import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from cachewright.app.analysis.log_summary import LogSummary
from cachewright.widgets.parts.pictures import offer_picture_menu
from cachewright.widgets.theme import colors, font


def hit_chart(summary: LogSummary) -> QWidget:
    palette = colors()
    axes = {"bottom": pg.DateAxisItem(utcOffset=0)} if summary.timed else {}
    chart = pg.PlotWidget(background=palette.card, axisItems=axes, enableMenu=False)
    chart.setAccessibleName("Hit rate over time")
    chart.setProperty("kind", "bare")
    chart.setMinimumHeight(150)
    chart.setMouseEnabled(x=False, y=False)
    chart.hideButtons()
    chart.setYRange(0, 1, padding=0.07)
    chart.showGrid(y=True, alpha=0.6)
    chart.getAxis("left").setTicks([[(n / 4, f"{n / 4:.0%}") for n in range(5)]])
    if not summary.timed:
        starts = [period.start for period in summary.periods]
        chart.getAxis("bottom").setTicks([[(n, f"{n:,}") for n in starts[:: len(starts) // 8 + 1]]])
    for side in ("left", "bottom"):
        axis = chart.getAxis(side)
        axis.setPen(palette.border)
        axis.setTextPen(palette.muted)
        axis.setTickFont(font(11))
        axis.setZValue(-1)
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
    widget: QWidget = chart
    offer_picture_menu(widget, "hit-rate")
    return widget
