"""A read-only table whose first column takes the spare width."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHeaderView, QTableWidget, QTableWidgetItem

from cachewright.widgets.parts.basics import tip


def make_table(name: str) -> QTableWidget:
    table = QTableWidget()
    table.setAccessibleName(name)
    table.setShowGrid(False)
    table.setStyleSheet("QTableView::item { padding: 0 5px; }")
    table.setWordWrap(False)
    table.setTabKeyNavigation(False)
    table.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
    table.setSelectionBehavior(QTableWidget.SelectionBehavior.SelectRows)
    table.setSelectionMode(QTableWidget.SelectionMode.SingleSelection)
    table.verticalHeader().hide()
    table.verticalHeader().setDefaultSectionSize(30)
    table.horizontalHeader().setHighlightSections(False)
    return table


def fill_table(
    table: QTableWidget, headers: Sequence[str], rows: Sequence[Sequence[str]], texts: int = 1
) -> None:
    """The first `texts` columns hold words, and the rest figures."""

    def item(text: str, place: int) -> QTableWidgetItem:
        cell = QTableWidgetItem(text)
        side = Qt.AlignmentFlag.AlignLeft if place < texts else Qt.AlignmentFlag.AlignRight
        cell.setTextAlignment(side | Qt.AlignmentFlag.AlignVCenter)
        cell.setToolTip("" if place else tip(text))
        return cell

    table.setColumnCount(len(headers))
    table.setRowCount(len(rows))
    for place, header in enumerate(headers):
        table.setHorizontalHeaderItem(place, item(header, place))
        for number, cells in enumerate(rows):
            table.setItem(number, place, item(cells[place], place))
    table.resizeColumnsToContents()
    table.horizontalHeader().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
