"""The command palette: any menu entry, found by typing."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QDialog, QHeaderView, QLineEdit, QTreeWidget, QTreeWidgetItem, QWidget

from cachewright.widgets.actions import ActionTable
from cachewright.widgets.parts.basics import column, named
from cachewright.widgets.parts.dialogs import run_dialog
from cachewright.widgets.theme import colors


class _Palette(QDialog):
    def __init__(self, parent: QWidget, table: ActionTable) -> None:
        super().__init__(parent)
        self.setWindowTitle("Commands")
        self.resize(560, 420)
        self._entries = [(action, item) for action, item in table.entries if action.enabled()]
        self.matches = self._entries
        query = named(QLineEdit(placeholderText="Type a command"), "Command")
        self.list = named(QTreeWidget(columnCount=3), "Matching commands")
        self.list.setHeaderHidden(True)
        self.list.setRootIsDecorated(False)
        self.list.setProperty("kind", "bare")
        self.list.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.list.header().setStretchLastSection(False)
        self.list.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.setLayout(column(query, self.list, margin=12))
        query.textChanged.connect(self._filter)
        query.returnPressed.connect(self.accept)
        self.list.itemClicked.connect(self.accept)
        self._filter("")

    def _filter(self, query: str) -> None:
        words = query.lower().split()
        self.matches = [
            (action, item)
            for action, item in self._entries
            if all(word in f"{action.menu} {action.title}".lower() for word in words)
        ]
        self.list.clear()
        for action, item in self.matches:
            keys = item.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
            line = QTreeWidgetItem(self.list, [action.title, action.menu.split("/")[-1], keys])
            for side in (1, 2):
                line.setForeground(side, QColor(colors().muted))
        self.list.setCurrentIndex(self.list.model().index(0, 0))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Up, Qt.Key.Key_Down):
            self.list.keyPressEvent(event)
        else:
            super().keyPressEvent(event)


def show_palette(parent: QWidget, table: ActionTable) -> None:
    palette = _Palette(parent, table)
    if run_dialog(palette) and palette.matches:
        table.trigger(palette.matches[palette.list.currentIndex().row()][0])
