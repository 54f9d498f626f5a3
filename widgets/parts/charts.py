"""Charts in the theme's look. This is slow to import: see analysis/loading.py."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from html import escape
from math import nan
from typing import NamedTuple

import pyqtgraph as pg
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QFontMetrics, QPainter

from cachewright.app.catalog.cost import Cost
from cachewright.widgets.parts.pictures import offer_picture_menu
from cachewright.widgets.theme import colors, font

_LONGEST_LABEL, _THICKEST_BAR = 150, 52  # pixels


class Slice(NamedTuple):
    name: str
    color: str
    amount: float


class Bar(NamedTuple):
    label: str
    slices: Sequence[Slice]
    says: str  # at its end
    mark: float | None = None  # an amount to measure it against, drawn as a dashed outline


def cost_slices(cost: Cost) -> list[Slice]:
    names = ("Plain input", "Reads", "Writes", "Storage", "Output")
    fills = (colors().plain, colors().read, colors().written, colors().storage, colors().output)
    return [Slice(name, fill, usd or 0) for name, fill, usd in zip(names, fills, cost, strict=True)]


class Chart(pg.PlotWidget):  # type: ignore[misc]
    """After a change of theme or size, `wipe` it and draw again."""

    def __init__(self, name: str, file_name: str, **axes: pg.AxisItem) -> None:
        super().__init__(axisItems=axes, enableMenu=False)
        self.setAccessibleName(name)
        self.setProperty("kind", "bare")
        self.setMinimumHeight(120)
        self.setMouseEnabled(x=False, y=False)
        self.hideButtons()
        self.setAntialiasing(True)
        self.plotItem.titleLabel.updateMin = lambda: None  # or a long key would widen the plot
        self.plotItem.titleLabel.setMinimumWidth(1)
        self.wipe()
        offer_picture_menu(self, file_name)

    def wipe(self) -> None:
        self.clear()
        self.setBackground(colors().card)
        self.setTitle(None)
        for side in ("left", "bottom", "right"):
            axis = self.getAxis(side)
            axis.setPen(colors().border)
            axis.setTextPen(colors().muted)
            axis.setTickFont(font(11))
            axis.setZValue(-1)
            axis.setGrid(False)
            self.showAxis(side, side != "right")

    def ticks(self, side: str, ticks: Iterable[tuple[float, str]], *, grid: bool = False) -> None:
        metrics, axis = QFontMetrics(font(11)), self.getAxis(side)
        cut = [
            (at, metrics.elidedText(text, Qt.TextElideMode.ElideMiddle, _LONGEST_LABEL))
            for at, text in ticks
        ]
        self.showAxis(side)
        axis.setTicks([cut])
        axis.setStyle(tickLength=0, tickTextOffset=6, hideOverlappingLabels=False)
        axis.setGrid(150 if grid else False)
        if side != "bottom":
            axis.setWidth(max((metrics.horizontalAdvance(text) for _, text in cut), default=0) + 12)

    def key(self, entries: Iterable[tuple[str, str, str]]) -> None:
        """Each entry's sign, color and name. It is part of the chart, so pictures have it."""
        said = (
            f'<span style="color: {color}">{sign}</span> {escape(name)}'
            for sign, color, name in entries
        )
        self.setTitle(
            "&nbsp; &nbsp; ".join(said), color=colors().muted, size="12px", justify="left"
        )

    def write(
        self, text: str, x: float, y: float, color: str, anchor: tuple[float, float] = (0, 0.5)
    ) -> None:
        item = pg.TextItem(text, color, anchor=anchor)
        item.setFont(font(12))
        item.setPos(x, y)
        item.setZValue(1)  # above the bars, whichever was added first
        self.addItem(item, ignoreBounds=True)

    def bars(self, bars: Sequence[Bar]) -> None:
        """Lying down, the first on top."""
        height = min(0.62, _THICKEST_BAR * len(bars) / self.height())
        ends = [max(sum(part.amount for part in bar.slices), bar.mark or 0) for bar in bars]
        # One item for each color and one for all marks, since adding an item is slow.
        boxes: dict[str, list[tuple[float, float, float, float]]] = defaultdict(list)
        xs: list[float] = []
        ys: list[float] = []
        for at, bar in enumerate(bars):
            left = 0.0
            for _, color, amount in bar.slices:
                boxes[color].append((left, -at - height / 2, amount, height))
                left += amount
            if bar.mark:
                top, bottom = -at + height * 0.62, -at - height * 0.62
                xs += 0, bar.mark, bar.mark, 0, nan
                ys += top, top, bottom, bottom, nan
            self.write(f" {bar.says}", ends[at], -at, colors().text)
        for color, alike in boxes.items():
            lefts, bottoms, widths, heights = zip(*alike, strict=True)
            self.fill(lefts, bottoms, widths, heights, color)
        dashed = pg.mkPen(colors().text, width=1, style=Qt.PenStyle.DashLine)
        self.plot(xs, ys, pen=dashed, connect="finite")
        room = max(QFontMetrics(font(12)).horizontalAdvance(bar.says) for bar in bars) + 20
        self.ticks("left", ((-at, bar.label) for at, bar in enumerate(bars)))
        self.getAxis("left").setTextPen(colors().text)
        self.hideAxis("bottom")
        width = self.width() - self.getAxis("left").maximumWidth()
        right = (max(ends) or 1) / max(1 - room / max(width, 1), 0.3)
        self.setRange(xRange=(0, right), yRange=(0.5 - len(bars), 0.5), padding=0)

    def fill(
        self,
        lefts: Sequence[float],
        bottoms: Sequence[float],
        widths: Sequence[float],
        heights: Sequence[float],
        color: str,
    ) -> None:
        box = {"x0": lefts, "y0": bottoms, "width": widths, "height": heights}
        self.addItem(pg.BarGraphItem(**box, brush=color, pen=pg.mkPen(None)))

    def paint_picture(self, painter: QPainter) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        dots = [item for item in self.scene().items() if isinstance(item, pg.ScatterPlotItem)]
        for item in dots:  # or they are drawn from small bitmaps
            item.setExportMode(True, {"antialias": True})
        self.scene().render(painter, QRectF(self.rect()), self.range)
        for item in dots:
            item.setExportMode(False)
