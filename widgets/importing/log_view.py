"""The imported log's reported usage, beside the prediction."""

from importlib import import_module
from pathlib import Path

from PySide6.QtWidgets import QDialog, QFrame, QProgressBar, QWidget

from cachewright.app.analysis.log_summary import LogSummary, Slice, Totals, summarize_log
from cachewright.app.core.wording import money, percent, plural, tokens
from cachewright.widgets.parts.basics import (
    STRETCH,
    Card,
    button,
    clear,
    column,
    frame,
    label,
    row,
)
from cachewright.widgets.parts.dialogs import run_dialog
from cachewright.widgets.parts.switch import Switch
from cachewright.widgets.parts.tables import fill_table, make_table
from cachewright.widgets.session import Session

_CHART_MODULE = "cachewright.widgets.importing.hit_chart"
_CHANNEL = "log summary"
_UNREPORTED = "not reported"


def show_log(parent: QWidget, session: Session) -> None:
    if (source := session.log) is None:
        session.notify("Import a log first, to see its usage here.")
        return
    name = source.name if isinstance(source, Path) else "the pasted requests"
    view = LogView(parent, name)
    session.jobs.progress.connect(view.show_progress)

    def summarize(_: object) -> None:
        show, fail = view.show_summary, view.show_error
        session.jobs.run(_CHANNEL, summarize_log, source, name, on_result=show, on_error=fail)

    session.loading.run(_CHANNEL, import_module, _CHART_MODULE, on_result=summarize)
    run_dialog(view)
    session.loading.cancel(_CHANNEL)
    session.jobs.cancel(_CHANNEL)


class LogView(QDialog):
    def __init__(self, parent: QWidget, name: str) -> None:
        super().__init__(parent)
        self.setWindowTitle("Usage in the imported log")
        self.resize(960, 660)
        self._progress: QProgressBar | None = QProgressBar(maximum=100, textVisible=False)
        self._body = column(
            STRETCH, label("Replaying the log…", "muted"), self._progress, STRETCH, spacing=12
        )
        self._notes = label(kind="small", wrap=True)
        footer = row(self._notes, button("Close", self.reject), spacing=24)
        footer.setStretch(0, 1)
        box = column(
            label(f"Cache use in {name}", "title", wrap=True),
            self._body,
            footer,
            spacing=12,
            margin=20,
        )
        box.setStretch(1, 1)
        self.setLayout(box)

    def show_progress(self, fraction: float, _doing: str) -> None:
        if self._progress:
            self._progress.setValue(round(fraction * 100))

    def _empty(self) -> None:
        self._progress = None
        clear(self._body)

    def show_error(self, message: str) -> None:
        self._empty()
        self._body.addWidget(label(message, tone="danger", wrap=True))

    def show_summary(self, summary: LogSummary) -> None:
        from cachewright.widgets.importing.hit_chart import hit_chart

        self._empty()
        rough = summary.estimated or summary.one_off_share > 0
        reported, predicted = summary.whole.reported, summary.whole.predicted
        tiles = (
            _tile("Hit rate", percent(reported.hit_rate), percent(predicted.hit_rate), reported),
            _tile(
                "Input tokens",
                tokens(reported.input_tokens),
                tokens(predicted.input_tokens if predicted.calls else None, estimated=rough),
                reported,
            ),
            _tile("Input cost", money(reported.cost), _predicted_cost(predicted, rough), reported),
        )
        chart = Card(
            "Hit rate over time (UTC)" if summary.timed else "Hit rate, request by request"
        )
        if reported.calls:
            chart.header.addWidget(label("━  Reported", "small", tone="good"))
        chart.header.addWidget(label("╍  Predicted", "small"))
        chart.body.addWidget(hit_chart(summary))
        self._body.addLayout(row(*tiles, spacing=12))
        self._body.addWidget(chart, 1)
        self._body.addWidget(_breakdown(summary, rough), 1)
        self._notes.setText(" ".join(_notes(summary)))


def _predicted_cost(predicted: Totals, rough: bool) -> str:
    cost = predicted.cost if predicted.calls else None
    return "≈" * (rough and cost is not None) + money(cost)


def _tile(title: str, reported: str, predicted: str, totals: Totals) -> QFrame:
    sides = (
        column(label(figure, "figure"), label(basis, "small"), spacing=0)
        for figure, basis in (
            (reported, "reported") if totals.calls else ("–", _UNREPORTED),
            (predicted, "predicted"),
        )
    )
    return frame("card", column(label(title, "strong"), row(*sides), spacing=4, margin=12))


def _breakdown(summary: LogSummary, rough: bool) -> Card:
    kinds = {"Prompt": summary.prompts, "User": summary.users, "Cache key": summary.cache_keys}
    titles = [title for title, slices in kinds.items() if slices]
    table = make_table("Hit rate by group")
    table.setProperty("kind", "bare")

    def cells(part: Slice) -> tuple[str, ...]:
        known = part.reported.calls
        return (
            part.name,
            f"{part.requests:,}",
            percent(part.reported.hit_rate) if known else _UNREPORTED,
            percent(part.predicted.hit_rate),
            money(part.reported.cost) if known else _UNREPORTED,
            _predicted_cost(part.predicted, rough),
        )

    def show(index: int) -> None:
        figures = ("Requests", "Reported hits", "Predicted hits", "Reported cost", "Predicted cost")
        fill_table(table, (titles[index], *figures), [cells(part) for part in kinds[titles[index]]])

    card = Card("Hit rate by" if titles[1:] else "Hit rate by prompt")
    if titles[1:]:
        card.header.insertWidget(1, switch := Switch(titles, "Group by"))
        switch.chosen.connect(show)
    card.body.addWidget(table)
    show(0)
    return card


def _notes(summary: LogSummary) -> list[str]:
    whole = summary.whole
    notes = [
        f"{plural(whole.requests, 'request')}.",
        "Hit rate is the share of input read from the cache; costs use the catalog’s prices.",
    ]
    if not whole.reported.calls:
        notes.append("The log reports no cache usage: keep each reply’s usage object to compare.")
    elif whole.reported.calls < whole.requests:
        notes.append(f"Reported figures cover only the {whole.reported.calls:,} with cache usage.")
    notes.append("The prediction starts from a cold cache, and knows of no calls outside the log.")
    if summary.one_off_share:
        share = percent(max(summary.one_off_share, 0.01))
        notes.append(f"Reused text is counted exactly; one-off text, {share} of all, is estimated.")
    if summary.problems:
        notes.append(f"{plural(len(summary.problems), 'line')} left out. {summary.problems[0]}")
    return notes
