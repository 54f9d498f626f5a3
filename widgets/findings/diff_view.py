"""Two requests of the log, or two calls of the layout: where the prefix breaks on each target."""

from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import (
    QDialog,
    QHeaderView,
    QSpinBox,
    QTreeWidget,
    QTreeWidgetItem,
    QWidget,
)

from cachewright.app.advice.findings import Run
from cachewright.app.analysis.check_jobs import Break, Diff, calls_job, requests_job
from cachewright.app.analysis.map_rows import View
from cachewright.app.core.wording import tokens
from cachewright.widgets.findings.marked_text import MarkedText
from cachewright.widgets.parts.basics import STRETCH, button, column, label, row
from cachewright.widgets.parts.dialogs import run_dialog
from cachewright.widgets.parts.switch import Switch
from cachewright.widgets.session import Session

_VIEWS = (View.REPEAT, View.OTHER_USER)
_HEADERS = ("Target", "Breaks in", "Tokens before the break", "Read from cache", "Whole prompt")
_FIRST_FIGURE = 2
_MOST_ROWS_SHOWN = 6


def log_name(log: Path | bytes) -> str:
    return log.name if isinstance(log, Path) else "The paste"


def show_diff(parent: QWidget, session: Session, lines: tuple[int, ...] = ()) -> None:
    """`lines` are two of the log's; without them it starts at the first two requests."""
    run_dialog(DiffDialog(parent, session, lines))
    session.jobs.cancel("diff")


class DiffDialog(QDialog):
    def __init__(self, parent: QWidget, session: Session, lines: tuple[int, ...]) -> None:
        super().__init__(parent)
        self.setWindowTitle("Compare two requests")
        self.resize(940, 560)
        self._session = session
        self._breaks: tuple[Break, ...] = ()
        self._first_look = True
        titles = ["Repeat call", "Another user"] + ["Imported requests"] * (session.log is not None)
        self._source = Switch(titles, "What to compare")
        self._source.set_index(len(_VIEWS) if session.log is not None else 0)
        self._source.chosen.connect(lambda: self._load())
        self._numbers = [self._number("First request", 1), self._number("Second request", 2)]
        self._pickers = QWidget()
        self._pickers.setLayout(
            row(label("Request"), self._numbers[0], label("then"), self._numbers[1])
        )
        self._table = QTreeWidget()
        self._table.setRootIsDecorated(False)
        self._table.setAccessibleName("Targets")
        self._table.setHeaderLabels(_HEADERS)
        self._table.header().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self._table.currentItemChanged.connect(self._show_break)
        _align_figures(self._table.headerItem())
        self._verdict = label(wrap=True)
        self._names = label(kind="caption"), label(kind="caption")
        self._texts = MarkedText("First text"), MarkedText("Second text")
        self.setLayout(
            column(
                row(
                    label("Where the prefix breaks", "title"), STRETCH, self._pickers, self._source
                ),
                self._table,
                self._verdict,
                row(*map(column, self._names, self._texts, strict=True), spacing=12),
                row(STRETCH, button("Close", self.accept)),
                spacing=12,
                margin=20,
            )
        )
        self._load(lines)

    def _number(self, name: str, value: int) -> QSpinBox:
        box = QSpinBox(minimum=1, maximum=9_999_999, value=value)
        box.setFixedWidth(88)
        box.setKeyboardTracking(False)
        box.setAccessibleName(name)
        box.valueChanged.connect(lambda: self._load())
        return box

    def _load(self, lines: tuple[int, ...] = ()) -> None:
        layout, log = replace(self._session.layout, baseline=None), self._session.log
        of_log = self._source.index == len(_VIEWS)
        self._pickers.setVisible(of_log)
        self._verdict.setText("Comparing…")
        wanted = lines or tuple(box.value() for box in self._numbers)
        job = (
            (requests_job, log, log_name(log), layout, wanted, bool(lines))
            if of_log and log is not None
            else (calls_job, layout, _VIEWS[self._source.index])
        )
        self._session.jobs.run("diff", *job, on_result=self._show, on_error=self._fail)

    def _fail(self, message: str) -> None:
        if self._first_look and self._source.index == len(_VIEWS):  # only one was imported
            self._first_look = False
            self._source.set_index(0)
            self._load()
            return
        self._show(Diff(("", ""), ()))
        self._verdict.setText(message)

    def _show(self, diff: Diff) -> None:
        self._first_look = False
        selected = max(self._table.currentIndex().row(), 0)
        self._breaks = diff.breaks
        for name, text in zip(self._names, diff.names, strict=True):
            name.setText(text.upper())
        for box, number in zip(self._numbers, diff.numbers, strict=True):
            with QSignalBlocker(box):
                box.setValue(number or box.value())
        self._table.clear()
        for each in diff.breaks:
            figures = (
                tokens(n, estimated=each.estimated and n > 0)
                for n in (each.same, each.read, each.tokens)
            )
            _align_figures(
                QTreeWidgetItem(self._table, [each.model, each.where or "Nothing", *figures])
            )
        rows = min(len(diff.breaks), _MOST_ROWS_SHOWN) * self._table.sizeHintForRow(0)
        self._table.setFixedHeight(self._table.header().sizeHint().height() + rows + 6)
        if item := self._table.topLevelItem(min(selected, len(diff.breaks) - 1)):
            self._table.setCurrentItem(item)
        else:
            self._verdict.setText("Add a target on the Design page to compare two calls.")

    def _show_break(self, item: QTreeWidgetItem | None) -> None:
        sides: tuple[tuple[Run, ...], ...] = (), ()
        if item is not None:
            chosen = self._breaks[self._table.indexOfTopLevelItem(item)]
            self._verdict.setText(chosen.verdict)
            sides = chosen.first, chosen.second
        for text, runs in zip(self._texts, sides, strict=True):
            text.setPlaceholderText(
                "The second call repeats the first, or only adds to it." * bool(item)
            )
            text.show_runs(runs)


def _align_figures(item: QTreeWidgetItem) -> None:
    for place in range(_FIRST_FIGURE, len(_HEADERS)):
        item.setTextAlignment(place, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
