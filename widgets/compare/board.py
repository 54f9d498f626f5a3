"""Traffic, the ranking, the charts and the optimizer, kept in step with the layout."""

from functools import partial

from PySide6.QtGui import QAction, QGuiApplication, QHideEvent, QShowEvent
from PySide6.QtWidgets import QMenu, QWidget

from cachewright.app.analysis.compare import Comparison, Row, compare, smoothing_caution
from cachewright.app.analysis.compare_table import Column, spreadsheet_text, workings
from cachewright.app.analysis.optimizing import (
    Optimized,
    at_best,
    best_settings,
    optimize,
    ranked_at_best,
)
from cachewright.app.core.wording import plural
from cachewright.app.layout import edits
from cachewright.app.layout.document import Layout
from cachewright.widgets.compare.chart_card import ChartCard
from cachewright.widgets.compare.dialogs import MeasuredDialog, show_arithmetic
from cachewright.widgets.compare.menu import ORDERS
from cachewright.widgets.compare.optimizer_card import OptimizerCard
from cachewright.widgets.compare.ranking import Ranking
from cachewright.widgets.compare.traffic_card import TrafficCard
from cachewright.widgets.models.picker import add_targets
from cachewright.widgets.models.target_dialog import change_target
from cachewright.widgets.parts.basics import (
    Card,
    button,
    column,
    icon_button,
    label,
    row,
    say_or_hide,
    set_context_menu,
)
from cachewright.widgets.parts.dialogs import run_dialog
from cachewright.widgets.parts.switch import Switch
from cachewright.widgets.session import Session

_SETTLE_MS = 120  # the best settings wait until a control has come to rest


class Board(QWidget):
    def __init__(self, session: Session, of_a_model: list[QAction]) -> None:
        super().__init__()
        self._session = session
        self._stale = True
        self.comparison: Comparison | None = None
        self.best: Optimized | None = None
        self.traffic: TrafficCard = TrafficCard(session)
        self.ranking = Ranking()
        self.charts: ChartCard = ChartCard(session)
        self.optimizer: OptimizerCard = OptimizerCard(session)
        self._note = label(kind="small", wrap=True)
        self._pin = button("Pin baseline", self._pin_baseline, "link")
        more = icon_button("more", "Actions for the selected model")
        card = Card("Cost a month")
        self._order = Switch(ORDERS, "Rank")
        self._order.chosen.connect(self.rank)
        card.header.insertWidget(1, self._order)
        copy = button("Copy", self.copy, "link")
        add = button("Add models…", lambda: add_targets(self, session), "link")
        for control in (self._pin, copy, add, more):
            card.header.addWidget(control)
        card.body.addWidget(self.ranking, 1)
        card.body.addWidget(self._note)
        card.body.setSpacing(4)
        below = row(self.charts, self.optimizer, spacing=10)
        below.setStretch(0, 2)
        below.setStretch(1, 1)
        right = column(card, below, spacing=10)
        right.setStretch(1, 1)
        self.setLayout(row(self.traffic, right, spacing=10, margin=12))

        menu = QMenu(self)
        menu.addActions(of_a_model)
        more.setMenu(menu)
        set_context_menu(self.ranking, menu)
        self.ranking.opened.connect(self.explain)
        self.ranking.copied.connect(self.copy)
        self.ranking.chosen.connect(self._follow_selection)
        self.optimizer.retried.connect(self._refresh)
        session.changed.connect(self._refresh)
        session.document_changed.connect(self._forget)

    @property
    def selected(self) -> Row | None:
        selected = self.ranking.selected
        exists = selected and any(t.id == selected.target.id for t in self._session.layout.targets)
        return selected if exists else None

    def showEvent(self, event: QShowEvent) -> None:
        if self._stale:
            self._refresh()

    def hideEvent(self, event: QHideEvent) -> None:
        self._stale = self._stale or self._session.jobs.busy
        self._stop()

    def _stop(self) -> None:
        for channel in ("compare", "best", "optimize", "chart"):
            self._session.jobs.cancel(channel)

    def _forget(self) -> None:
        self.comparison = None
        self.ranking.show_rows((), None)
        self.charts.say("")

    def _refresh(self) -> None:
        self._stale, self.best, self.optimizer.result = True, None, None
        if not self.isVisible():
            return
        self.optimizer.wait()
        self._stop()
        layout = self._session.layout
        self.traffic.show_layout()
        self._pin.setText("Pin baseline again" if layout.baseline else "Pin baseline")
        if not any(block.enabled for block in layout.blocks):
            self._say(
                "There is no prompt to price. Add blocks on the Design page, or paste a request."
            )
        elif not layout.targets:
            self._say("Add models to see what this prompt would cost on each.")
        else:
            show = partial(self._show, layout)
            self._session.jobs.run("compare", compare, layout, on_result=show, on_error=self._fail)

    def _say(self, message: str) -> None:
        self._forget()
        self._note.hide()
        self.charts.say(message)
        self.optimizer.say("There is nothing to optimize yet.")

    def _fail(self, message: str) -> None:
        self._say(message)
        self.optimizer.fail(message)

    def _show(self, layout: Layout, comparison: Comparison) -> None:
        self._stale, self.comparison = False, comparison
        self.ranking.show_rows(comparison.rows, None, primary := layout.targets[0].id)
        notes = [comparison.assumed and f"{comparison.assumed} Set your own under Traffic."]
        notes.append(smoothing_caution(layout))
        notes += [f"{each.label}: {each.problem}" for each in comparison.rows if each.problem][:2]
        notes += dict.fromkeys(note for each in comparison.rows for note in each.price_notes)
        if layout.traffic and layout.traffic.measured != comparison.traffic.measured:
            notes.append("A hit rate that was measured before the last edits is no longer used.")
        warning = " ".join(filter(None, notes))
        usual = "Predicted for the whole bill. Click a figure for its arithmetic."
        say_or_hide(self._note, warning or usual, "warning" if warning else "")
        self._follow_selection()
        run = partial(self._session.jobs.run, on_error=self.optimizer.fail)
        show = partial(self.optimizer.show_result, comparison.row(primary).gain)
        run("optimize", optimize, layout, on_result=show)
        run("best", best_settings, layout, on_result=self._show_best, delay_ms=_SETTLE_MS)

    def _show_best(self, best: Optimized) -> None:
        self.best = best
        self.rank(self._order.index)

    def rank(self, order: int) -> None:
        self._order.set_index(order)
        if (comparison := self.comparison) and self.best:
            rows = ranked_at_best(comparison, self.best) if order else comparison.rows
            self.ranking.show_rows(rows, self.best)
            self._follow_selection()

    def _follow_selection(self) -> None:
        if self.comparison and not self._stale and (selected := self.selected):
            best = self.best if self._order.index else None
            shown = at_best(self.comparison, best) if best else self.comparison
            self.charts.show_comparison(shown, selected, at_best=best is not None)

    def explain(self) -> None:
        if self.comparison and (selected := self.selected):
            best = self.best.target(selected.target.id) if self.best else None
            where, assumptions = self.ranking.current_column, self._session.layout.assumptions
            offer = "Use this setting" if where is Column.BEST and best and best.changes else ""
            sums = workings(self.comparison, selected, where, best, assumptions)
            if sums and show_arithmetic(self, sums, offer):
                self.use_best()

    def use_best(self) -> None:
        if not (selected := self.selected):
            return
        session, layout = self._session, self._session.layout

        def use(best: Optimized) -> None:
            if session.layout is layout:
                session.apply("Use best setting", best.layout)
                said = " ".join(map(str, best.changes))
                session.notify(said or f"{selected.label} is at its best setting already.")

        session.jobs.run("use best", best_settings, layout, [selected.target.id], on_result=use)

    def measure(self) -> None:
        if selected := self.selected:
            run_dialog(MeasuredDialog(self, self._session, selected))

    def edit_target(self) -> None:
        if selected := self.selected:
            change_target(self, self._session, selected.target)

    def make_primary(self) -> None:
        if selected := self.selected:
            self._session.edit("Make primary", edits.make_primary, selected.target.id)

    def remove_target(self) -> None:
        if selected := self.selected:
            self._session.edit("Remove target", edits.remove_target, selected.target.id)

    def _pin_baseline(self) -> None:
        self._session.edit("Pin baseline", edits.pin_baseline)

    def copy(self) -> None:
        if self.comparison and not self._stale:
            QGuiApplication.clipboard().setText(spreadsheet_text(self.comparison, self.best))
            copied = plural(len(self.comparison.rows), "model")
            self._session.notify(f"Copied {copied}, ready to paste into a spreadsheet.")
