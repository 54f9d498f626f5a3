"""The card around the cache map, and the commands on its targets."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QMenu

from cachewright.app.analysis.map_rows import View
from cachewright.app.core.target import Target
from cachewright.app.layout import edits
from cachewright.app.layout.document import Layout
from cachewright.widgets.actions import Action, menu_text
from cachewright.widgets.design.legend import Legend
from cachewright.widgets.design.live_map import LiveMap
from cachewright.widgets.design.map_view import ROW_HEIGHT, MapView
from cachewright.widgets.parts.basics import (
    Card,
    ElidedLabel,
    button,
    centered,
    column,
    icon_button,
    label,
    scrolling,
    set_context_menu,
    tip,
)
from cachewright.widgets.parts.pictures import take_picture
from cachewright.widgets.parts.switch import Switch
from cachewright.widgets.session import Session

_CHROME_HEIGHT = 54
_NARROW = 1_080
_KEY = (
    "A pennant is one of your breakpoints, and a dot is one that the provider places. "
    "A hollow one does nothing. The tick under a bar is the model's minimum."
)


class MapCard(Card):
    body_requested = Signal(str)  # a target's id

    def __init__(self, session: Session, live: LiveMap) -> None:
        super().__init__("Cache map")
        self._session, self._live = session, live
        self.view = MapView()
        self._switch = Switch([view.value for view in View], "Which call the map shows")
        self._switch.set_index(list(View).index(live.view))
        self._switch.chosen.connect(lambda index: self._choose_view(list(View)[index]))
        self._status = ElidedLabel(kind="small")
        self._empty = centered(label("", "muted"))
        self._menu = QMenu(self)
        more = icon_button("more", "Map and model commands")
        more.setMenu(self._menu)
        self.header.insertSpacing(1, 8)
        self.header.insertWidget(2, self._switch)
        self.header.insertWidget(3, self._status)
        (legend := Legend()).setToolTip(tip(_KEY))
        self._add = button("+ Add model", self._add_targets, "link")
        for widget in (legend, self._add, more):
            self.header.addWidget(widget)
        self._area = scrolling(column(self._empty, self.view, spacing=0))
        self.body.addWidget(self._area, 1)
        self.body.setSpacing(4)
        self.body.setContentsMargins(14, 10, 12, 6)
        self.setMinimumHeight(_CHROME_HEIGHT + ROW_HEIGHT)
        self._add_commands()

        set_context_menu(self.view, self._menu)
        self.view.target_opened.connect(self._edit_target)
        self.view.row_reached.connect(lambda bar: self._area.ensureVisible(0, bar.y(), 0, 40))
        session.selection_changed.connect(self._show_selected)
        live.updated.connect(self._show)
        self._show()

    def height_for(self, targets: int, page_height: int) -> int:
        """Rows are spaced more widely on a tall screen."""
        return _CHROME_HEIGHT + max(targets, 1) * (ROW_HEIGHT + 10 * (page_height > 760))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._add.setText("+ Add model" if self.width() > _NARROW else "+ Add")
        self.header.setSpacing(8 if self.width() > _NARROW else 3)

    def _show(self) -> None:
        shown, targets = self._live.map, self._session.layout.targets
        self.view.show_map(shown)
        self._show_selected()
        self.view.setVisible(bool(shown.rows))
        self._empty.setVisible(not shown.rows)
        waiting = self._live.problem or "Counting tokens…"
        self._empty.setText(waiting if targets else "Add a model to see what it would cache.")
        counting = "Estimates; counting exactly…" if shown.provisional and targets else ""
        self._status.setText(f"Not current. {waiting}" if self._live.problem else counting)

    def _show_selected(self) -> None:
        self.view.show_selected(self._session.selected)

    def _choose_view(self, view: View) -> None:
        self._switch.set_index(list(View).index(view))
        self._live.set_view(view)

    def _target(self) -> Target | None:
        row, targets = self.view.current_row, self._session.layout.targets
        return next((target for target in targets if row and target.id == row.target_id), None)

    def _add_commands(self) -> None:
        def command(title: str, run: Callable[[], object], first: bool = False) -> Action:
            return Action("Target", title, run, "", lambda: bool(self._target()), "design", first)

        def change(title: str, edit: Callable[[Layout, str], Layout]) -> Action:
            return command(title, lambda: self._on_target(partial(self._session.edit, title, edit)))

        table = self._session.actions
        items = table.add(
            [
                Action("Target", "Add models…", self._add_targets, "Ctrl+Shift+M", page="design"),
                command("Edit target…", self._edit_target),
                command("Set its prices…", self._edit_prices),
                change("Make primary", edits.make_primary),
                change("Remove target", edits.remove_target),
                command("Show its request body", lambda: self._on_target(self.body_requested.emit)),
                command("Copy map as picture", lambda: self._picture(None), True),
                command("Save map as PNG…", lambda: self._picture("png")),
                command("Save map as SVG…", lambda: self._picture("svg")),
                Action("Target", "Get Gemini's vocabulary…", self._get_vocabulary, separated=True),
                Action("Target", "Your models and endpoints…", self._edit_own_models),
            ]
        )
        table.add(
            Action("View/Cache map", view.value, partial(self._choose_view, view), page="design")
            for view in View
        )
        heading = self._menu.addAction("")
        heading.setEnabled(False)
        self._menu.aboutToShow.connect(
            lambda: heading.setText(
                menu_text(row.label if (row := self.view.current_row) else "No model")
            )
        )
        for group in (items[1:6], items[6:9], [items[0], *items[9:]]):
            self._menu.addActions(group)
            self._menu.addSeparator()

    def _on_target(self, run: Callable[[str], object]) -> None:
        if target := self._target():
            run(target.id)

    def _add_targets(self) -> None:
        from cachewright.widgets.models.picker import add_targets

        add_targets(self, self._session)

    def _edit_target(self) -> None:
        from cachewright.widgets.models.target_dialog import change_target

        if target := self._target():
            change_target(self, self._session, target)

    def _edit_prices(self) -> None:
        from cachewright.widgets.models.entries import edit_prices

        if target := self._target():
            edit_prices(self, self._session, target.model)

    def _get_vocabulary(self) -> None:
        from cachewright.widgets.models.vocabulary import offer_gemini_vocabulary

        offer_gemini_vocabulary(self, self._session)

    def _edit_own_models(self) -> None:
        from cachewright.widgets.models.own_list import edit_own_models

        edit_own_models(self, self._session)

    def _picture(self, kind: str | None) -> None:
        whole = MapView(titled=True)
        whole.show_map(self._live.map)
        whole.resize(1_280, whole.minimumHeight() + 12)
        take_picture(whole, "cache-map", kind)
