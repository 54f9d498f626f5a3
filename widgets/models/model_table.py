"""The catalog as a table that can be searched and ticked."""

import re

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QHeaderView, QTreeWidget, QTreeWidgetItem

from cachewright.app.analysis.models import ModelList
from cachewright.app.catalog.model import Model
from cachewright.app.catalog.wording import COLUMNS, PROVIDER_NAMES, cells
from cachewright.widgets.parts.basics import tip
from cachewright.widgets.theme import colors

_HEADERS = ("Model", *COLUMNS)
_STATUS = len(COLUMNS)
_WORDS = (0, _HEADERS.index("Lifetimes"), _STATUS)
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
_FIGURE = re.compile(r"\$?(\d[\d,.]*)(?: assumed)?")


class ModelRow(QTreeWidgetItem):
    def __init__(self, model: Model, listing: ModelList, *, own: bool) -> None:
        dated = not own and model.id.removesuffix("-latest") != model.family
        alias = " (latest)" if model.id.endswith("-latest") and "Latest" not in model.name else ""
        name = model.name + (f" ({model.id.removeprefix(model.family)[1:]})" if dated else alias)
        super().__init__([name, *cells(model, listing.today)])
        self.model = model
        self.group = "Yours" if own else PROVIDER_NAMES[model.provider]
        self.words = _plain(f"{model.id} {model.name} {model.provider}")
        self.setCheckState(0, Qt.CheckState.Unchecked)
        self.setToolTip(0, tip(model.id))
        self.setForeground(_STATUS, QColor(colors().warning))
        for index in range(_STATUS):
            self.setTextAlignment(index, _LEFT if index in _WORDS else _RIGHT)
            if self.text(index).endswith(("unknown", "assumed", "–")):
                self.setForeground(index, QColor(colors().muted))

    @property
    def ticked(self) -> bool:
        return self.checkState(0) is Qt.CheckState.Checked

    def tick(self, on: bool) -> None:
        self.setCheckState(0, Qt.CheckState.Checked if on else Qt.CheckState.Unchecked)

    def __lt__(self, other: QTreeWidgetItem) -> bool:
        tree = self.treeWidget()
        index = tree.sortColumn() if tree else 0
        return _order(self.text(index)) < _order(other.text(index))


class ModelTable(QTreeWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Models")
        self.setRootIsDecorated(False)
        self.setUniformRowHeights(True)
        self.rows: list[ModelRow] = []
        self.setHeaderLabels(_HEADERS)
        for index in range(len(_HEADERS)):
            self.headerItem().setTextAlignment(index, _LEFT if index in _WORDS else _RIGHT)
        self.header().setSortIndicator(-1, Qt.SortOrder.AscendingOrder)  # the latest first
        self.setSortingEnabled(True)
        self.header().setStretchLastSection(False)

    @property
    def current(self) -> ModelRow | None:
        item = self.currentItem()
        return item if isinstance(item, ModelRow) and not item.isHidden() else None

    def fill(self, listing: ModelList) -> None:
        """Ticks and the current row outlive a reload."""
        ticked = {row.model.id for row in self.rows if row.ticked}
        current = self.current and self.current.model.id
        own = {model.id for model in listing.own.models}
        self.rows = [ModelRow(model, listing, own=model.id in own) for model in listing.models]
        for row in self.rows:
            row.tick(row.model.id in ticked)
        self.clear()
        for row in self.rows:
            self.addTopLevelItem(row)
            if row.model.id == current:
                self.setCurrentItem(row)
        self.header().setResizeContentsPrecision(-1)
        self.header().resizeSections(QHeaderView.ResizeMode.ResizeToContents)
        self.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)

    def narrow(self, search: str, group: str | None) -> None:
        words = _plain(search).split()
        for row in self.rows:
            found = all(word in row.words for word in words)
            row.setHidden(not found or group not in (None, row.group))
        shown = [row for row in self.rows if not row.isHidden()]
        exact = [
            row
            for row in shown
            if words and " ".join(words) in map(_plain, (row.model.id, row.model.name))
        ]
        if shown and (exact or self.current is None):
            self.setCurrentItem((exact or shown)[0])


def _plain(text: str) -> str:
    """So that "opus 4.5" finds claude-opus-4-5."""
    return text.casefold().replace(".", "-")


def _order(text: str) -> tuple[float, str]:
    figure = _FIGURE.fullmatch(text)
    return (
        float(figure[1].replace(",", "")) if figure and figure[1].count(".") < 2 else float("inf"),
        text,
    )
