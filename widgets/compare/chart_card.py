"""One chart at a time. Only the one on show is worked out."""

from collections.abc import Callable
from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QEvent, QTimer
from PySide6.QtWidgets import QMenu, QSizePolicy

from cachewright.app.analysis.compare import Comparison, Row
from cachewright.app.analysis.compare_charts import cost_by_rate, rank_lifetimes, timeline
from cachewright.widgets.compare.menu import CHARTS
from cachewright.widgets.parts.basics import Card, centered, icon_button, label
from cachewright.widgets.parts.pictures import PICTURES, take_picture
from cachewright.widgets.parts.switch import Switch
from cachewright.widgets.session import Session

if TYPE_CHECKING:
    from cachewright.widgets.parts.charts import Chart

_BREAKDOWN, _BY_RATE, _TIMELINE, _LIFETIMES = range(4)
_TIMELINE_CALLS = 120


class ChartCard(Card):
    def __init__(self, session: Session) -> None:
        super().__init__("Charts")
        self._session = session
        self.chart: Chart | None = None
        self._subject: tuple[Comparison, Row] | None = None
        self._drawn: tuple[int, Any, Row] | None = None  # which chart, its figures, and for whom
        self._at_best = False  # the comparison has each target's best setting
        self._redraw = QTimer(self, singleShot=True, interval=0)
        self._redraw.timeout.connect(self._draw)
        self._switch = Switch(CHARTS, "Chart")
        self._switch.chosen.connect(self.choose)
        self.title.hide()
        self.header.insertWidget(0, self._switch)
        menu, more = QMenu(self), icon_button("more", "Copy or save the chart")
        for title, kind in PICTURES.items():
            menu.addAction(title, partial(self.picture, kind))
        more.setMenu(menu)
        self.header.addWidget(more)
        self._message = centered(label(kind="muted", wrap=True))
        self._caption = label(kind="small", wrap=True)
        self.body.addWidget(self._message, 1)
        self.body.addWidget(self._caption)
        self.body.setSpacing(4)

    def say(self, message: str) -> None:
        self._drawn = self._subject = None
        self._tell(message)

    def _tell(self, message: str) -> None:
        self._drawn = None
        self._message.setText(message)
        self._message.show()
        self._caption.clear()
        if self.chart:
            self.chart.hide()

    def show_comparison(self, comparison: Comparison, selected: Row, *, at_best: bool) -> None:
        if ((comparison, selected), at_best) != (self._subject, self._at_best) or not self._drawn:
            self._subject, self._at_best = (comparison, selected), at_best
            self._work_out()

    def choose(self, index: int) -> None:
        self._switch.set_index(index)
        if self._subject:
            self._tell("Working it out…")
            self._work_out()

    def _work_out(self) -> None:
        if not self._subject:
            return
        (comparison, selected), which = self._subject, self._switch.index
        layout, jobs = self._session.layout, self._session.jobs

        def show(figures: object) -> None:
            self._drawn = which, figures, selected
            self._draw()

        run = partial(jobs.run, "chart", on_result=show, on_error=self._tell)
        if not self.chart:
            plots = "cachewright.widgets.compare.plots"
            self._session.loading.run("chart", import_module, plots, on_result=self._make_chart)
        elif which == _BREAKDOWN:
            jobs.cancel("chart")
            show(comparison)
        elif which == _BY_RATE:
            run(cost_by_rate, layout)
        elif which == _TIMELINE:
            run(timeline, layout, selected.target.id, _TIMELINE_CALLS)
        else:
            run(rank_lifetimes, layout, selected.target.id)

    def _make_chart(self, _: object) -> None:
        from cachewright.widgets.parts.charts import Chart

        self.chart = Chart("Chart", "chart")
        self.chart.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.chart.hide()
        self.chart.sigDeviceRangeChanged.connect(lambda *_: self._redraw.start())
        self.body.insertWidget(1, self.chart, 1)
        self._work_out()

    def _draw(self) -> None:
        if not self.chart or not self._drawn:
            return
        from cachewright.widgets.compare import plots

        which, figures, selected = self._drawn
        painters: tuple[Callable[[Chart, Any, Row], str | None], ...]
        painters = plots.breakdown, plots.by_rate, plots.calls, plots.lifetimes
        self.chart.wipe()
        caption: str | None = painters[which](self.chart, figures, selected)
        if caption is None:
            self._tell(selected.problem or "There is no cost to draw.")
            return
        if self._at_best and which != _LIFETIMES:
            caption = f"{'At best settings' if which == _BREAKDOWN else 'As designed'}. {caption}"
        self._message.hide()
        self._caption.setText(caption)
        self.chart.setAccessibleName(CHARTS[which])
        self.chart.setAccessibleDescription(caption)
        self.chart.show()

    def picture(self, kind: str | None) -> None:
        if self.chart and self._drawn:
            take_picture(self.chart, "chart", kind)

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() is QEvent.Type.PaletteChange and hasattr(self, "_redraw"):
            self._redraw.start()
