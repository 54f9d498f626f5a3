"""The one table of commands, from which the menus and the command palette are made."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from PySide6.QtCore import QEvent, QObject
from PySide6.QtGui import QAction, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QAbstractSpinBox, QComboBox, QLineEdit, QMenu, QMenuBar, QWidget

from cachewright.widgets.theme import prepare_application

MENUS = ("File", "Edit", "Block", "Target", "Analyze", "Run", "View", "Help")


@dataclass(frozen=True, slots=True)
class Action:
    menu: str  # one of MENUS, or "Block/Add" for a submenu
    title: str
    callback: Callable[[], object]
    shortcut: str | QKeySequence.StandardKey = ""
    enabled: Callable[[], bool] = lambda: True
    page: str | None = None  # shown before the callback runs
    separated: bool = False  # starts a group in its menu
    checked: Callable[[], bool] | None = None


def menu_text(text: str) -> str:
    """In a menu or on a button, an ampersand would otherwise mark a shortcut."""
    return text.replace("&", "&&")


class ActionTable(QObject):
    def __init__(self, window: QWidget, bar: QMenuBar, show_page: Callable[[str], None]) -> None:
        super().__init__(window)
        self.entries: list[tuple[Action, QAction]] = []
        self._window = window
        self._show_page = show_page
        self._menus: dict[str, QMenu] = {}
        for name in MENUS:
            self._menus[name] = menu = bar.addMenu(f"&{name}")
            menu.menuAction().setVisible(False)
            menu.aboutToShow.connect(self._grey_out)
            menu.aboutToHide.connect(self._restore)
        prepare_application().focusChanged.connect(self._watch_field)

    def menu(self, path: str) -> QMenu:
        if path not in self._menus:
            parent, _, title = path.rpartition("/")
            self._menus[path] = self.menu(parent).addMenu(title)
        self._menus[path].menuAction().setVisible(True)
        return self._menus[path]

    def add(self, actions: Iterable[Action]) -> list[QAction]:
        """The results can also go into context menus."""
        return [self._add(action) for action in actions]

    def trigger(self, action: Action) -> None:
        if isinstance(field := self._window.focusWidget(), QAbstractSpinBox):
            field.interpretText()  # a number that is typed but not entered, before a save, say
        if action.enabled():
            if action.page:
                self._show_page(action.page)
            action.callback()

    def _add(self, action: Action) -> QAction:
        item = QAction(menu_text(action.title), self._window, checkable=bool(action.checked))
        if isinstance(action.shortcut, str):
            item.setShortcut(action.shortcut)
        else:
            item.setShortcuts(action.shortcut)  # a platform may have several for one command
        item.triggered.connect(lambda: self.trigger(action))
        if action.separated:
            self.menu(action.menu).addSeparator()
        self.menu(action.menu).addAction(item)
        self._window.addAction(item)  # so shortcuts work while the menu bar is hidden
        self.entries.append((action, item))
        return item

    def _watch_field(self, _left: QWidget | None, field: QWidget | None) -> None:
        one_line = isinstance(field, QLineEdit | QAbstractSpinBox | QComboBox)
        if field and one_line and field.window() is self._window:
            field.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """A field would keep Undo for its own history, and on X11 take Ctrl+U to erase itself."""
        if event.type() is not QEvent.Type.ShortcutOverride or not isinstance(event, QKeyEvent):
            return False
        pressed = QKeySequence(event.keyCombination())
        taken = any(pressed in item.shortcuts() for _, item in self.entries)
        return taken and not event.matches(QKeySequence.StandardKey.Paste)

    # Asked only while a menu is open, so that no keystroke pays for it.
    def _grey_out(self) -> None:
        for action, item in self.entries:
            item.setEnabled(action.enabled())
            if action.checked:
                item.setChecked(action.checked())

    def _restore(self) -> None:
        for _, item in self.entries:
            item.setEnabled(True)
