"""The Gemini cache objects that are billing now: their cost so far, and extending or deleting."""

import time

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QWidget

from cachewright.app.analysis.experiment_setup import (
    all_cache_objects,
    delete_cache_object,
    extend_cache_object,
)
from cachewright.app.calls.ledger import CacheObject, recorded
from cachewright.app.core.wording import duration, money, tokens
from cachewright.widgets.parts.basics import STRETCH, button, label, row
from cachewright.widgets.parts.dialogs import ask, run_dialog
from cachewright.widgets.parts.tables import fill_table, make_table
from cachewright.widgets.session import Session
from cachewright.widgets.testing.dialog import CallDialog

_EXTENSION = 600
_HEADERS = ("Cache", "Model", "Made by", "Tokens", "Expires in", "Per hour", "Cost so far")
_NONE_OF_OURS = "Cachewright holds none now. Testing a Gemini target in explicit mode makes one."
_ABOUT = (
    "A Gemini cache bills by the hour, used or not. Those that test calls make are deleted when"
    " the run ends. Others are never touched unless you ask."
)


def show_caches(parent: QWidget, session: Session) -> None:
    run_dialog(CachesDialog(parent, session))


class CachesDialog(CallDialog):
    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent, session, "Gemini caches")
        self._objects: list[CacheObject] = []
        self._everyones = False
        self._table = make_table("Gemini caches")
        self._table.itemSelectionChanged.connect(self._enable)
        self._empty = label(kind="muted", wrap=True)
        self._changing = [button("Extend…", self._extend), button("Delete…", self._delete)]
        listing = button("List all in my account", self._list_all)
        buttons = row(listing, *self._changing, STRETCH, button("Done", self.accept, "primary"))
        self.arrange(_ABOUT, self._table, self._empty, buttons)
        self.resize(860, 420)
        clock = QTimer(self, interval=1000)
        clock.timeout.connect(self._draw)
        clock.start()
        self.caller.stopped.connect(self._refresh)
        self._show([])
        self._refresh()

    def _list_all(self) -> None:
        self._everyones = True
        self._refresh()

    def _refresh(self, _: object = None) -> None:
        if self._everyones:
            targets = self.session.layout.targets
            self.call(all_cache_objects, targets, self.caller.grants, then=self._show)
        else:
            self.call(recorded, then=self._show)

    def _show(self, objects: list[CacheObject]) -> None:
        self._objects = objects
        self._table.clearSelection()
        self._empty.setText("There are none." if self._everyones else _NONE_OF_OURS)
        self._empty.setVisible(not objects)
        self._draw()
        self._enable()

    def _draw(self) -> None:
        rows = [
            (
                held.name or held.label,
                held.model,
                "Cachewright" if held.run else "Something else",
                tokens(held.tokens),
                duration(left) if (left := round(held.expires - time.time())) > 0 else "expired",
                money(held.cost(3_600)),
                money(held.cost_so_far),
            )
            for held in self._objects
        ]
        fill_table(self._table, _HEADERS, rows, texts=3)

    def _enable(self) -> None:
        for control in self._changing:
            control.setEnabled(bool(self._table.selectedItems()))

    def _extend(self) -> None:
        held = self._objects[self._table.currentRow()]
        cost = f"The storage for that time costs {money(held.cost(_EXTENSION))}."
        title = f"Keep it {duration(_EXTENSION)} longer?"
        if ask(self, title, cost, ("Cancel", "Extend")) == "Extend":
            self.change(
                extend_cache_object, held, _EXTENSION, self.caller.grants, then=self._refresh
            )

    def _delete(self) -> None:
        held = self._objects[self._table.currentRow()]
        whose = "" if held.run else "Cachewright did not make it. "
        effect = f"{whose}Any request that names {held.name or held.label} will then fail."
        if ask(self, "Delete this cache?", effect, ("Cancel", "Delete")) == "Delete":
            self.change(delete_cache_object, held, self.caller.grants, then=self._refresh)
