"""Choosing models to add to a layout."""

from functools import reduce

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QLineEdit, QWidget

from cachewright.app.analysis.models import ModelList, list_models
from cachewright.app.catalog.wording import details, sources
from cachewright.app.core.target import Target
from cachewright.app.core.wording import plural
from cachewright.app.layout.edits import add_target
from cachewright.widgets.models.entries import ModelDialog, PricesDialog
from cachewright.widgets.models.forms import JobDialog
from cachewright.widgets.models.model_table import ModelTable
from cachewright.widgets.models.own_list import edit_own_models
from cachewright.widgets.parts.basics import (
    STRETCH,
    ElidedLabel,
    button,
    column,
    frame,
    icon,
    label,
    row,
)
from cachewright.widgets.parts.dialogs import run_dialog
from cachewright.widgets.parts.switch import Switch
from cachewright.widgets.session import Session

_GROUPS = ("All", "Anthropic", "OpenAI", "Google", "Yours")


def pick_targets(parent: QWidget, session: Session) -> list[Target]:
    picker = ModelPicker(parent, session)
    return [Target(model_id) for model_id in picker.chosen()] if run_dialog(picker) else []


def add_targets(parent: QWidget, session: Session) -> None:
    picked = pick_targets(parent, session)
    session.apply("Add models", reduce(add_target, picked, session.layout))


class ModelPicker(JobDialog):
    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent, session, "Add models")
        self._listing: ModelList | None = None
        self._search = QLineEdit(placeholderText="Search, or type any model id")
        self._search.setAccessibleName("Search models")
        self._search.addAction(icon("search"), QLineEdit.ActionPosition.LeadingPosition)
        self._groups = Switch(_GROUPS, "Provider")
        self._table = ModelTable()
        self._name = ElidedLabel("Loading the catalog…", "strong")
        self._facts = label(wrap=True)
        self._sources = ElidedLabel(kind="small")
        self._prices = button("Set your prices…", self._set_prices, "link")
        self._add_own = button("Add your own model…", self._add_own_model)
        self._add = button("Add", self.accept, "primary")
        self._lay_out()
        self._search.textChanged.connect(self._narrow)
        self._groups.chosen.connect(self._narrow)
        self._table.currentItemChanged.connect(self._describe)
        self._table.itemChanged.connect(self._describe)
        self._table.itemDoubleClicked.connect(self._take_current)
        self._describe()
        self.run(list_models, then=self._show)

    def chosen(self) -> list[str]:
        """What is ticked; failing that the current row; failing that the id that was typed."""
        if ticked := [each.model.id for each in self._table.rows if each.ticked]:
            return ticked
        if current := self._table.current:
            return [current.model.id]
        typed = self._search.text().split()
        return typed if len(typed) == 1 and self._listing else []

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Arrow keys that the search field has no use for move through the table."""
        if event.key() in (Qt.Key.Key_Down, Qt.Key.Key_Up) and self._search.hasFocus():
            self._table.keyPressEvent(event)
        else:
            super().keyPressEvent(event)

    def _lay_out(self) -> None:
        self._facts.setAlignment(Qt.AlignmentFlag.AlignTop)
        self._facts.setFixedHeight(2 * self.fontMetrics().lineSpacing() + 4)
        about = column(
            row(self._name, STRETCH, self._prices), self._facts, self._sources, spacing=2
        )
        about.setContentsMargins(12, 6, 8, 10)
        units = label("Minimums in tokens · prices in USD per million tokens", "small")
        manage = button("Your models and endpoints…", self._manage)
        self.setLayout(
            column(
                row(label(self.windowTitle(), "title"), STRETCH, units),
                row(self._search, self._groups, spacing=12),
                self._table,
                frame("sunken", about),
                self.problem,
                row(self._add_own, manage, STRETCH, button("Cancel", self.reject), self._add),
                spacing=12,
                margin=20,
            )
        )
        self._add.setDefault(True)
        self._search.setFocus()
        self.resize(1200, 660)

    def _show(self, listing: ModelList | None) -> None:
        if listing:
            self._listing = listing
            self.show_problem(None)
            self._table.fill(listing)
            self._narrow()

    def _narrow(self) -> None:
        index = self._groups.index
        self._table.narrow(self._search.text(), _GROUPS[index] if index else None)
        self._describe()

    def _describe(self) -> None:
        current, chosen = self._table.current, self.chosen()
        listed = current or any(each.ticked for each in self._table.rows)
        what = plural(len(chosen), "model") if listed else "as typed"
        self._add.setText(f"Add {what}" if chosen else "Add")
        self._add.setEnabled(bool(chosen))
        self._add_own.setEnabled(self._listing is not None)
        self._prices.setEnabled(current is not None)
        if current and self._listing:
            self._name.setText(current.model.id)
            self._facts.setText(" ".join(details(current.model, self._listing.today)))
            self._sources.setText("   ·   ".join(sources(current.model)))
        elif self._listing:
            self._name.setText("No listed model matches")
            self._facts.setText(
                "Type a model id and add it as it is: dated, cloud and newer ids get their "
                "family's cache rules. To give a model its own rules, add your own."
            )
            self._sources.clear()

    def _take_current(self) -> None:
        if current := self._table.current:
            current.tick(True)
            self.accept()

    def _set_prices(self) -> None:
        assert self._listing and self._table.current
        model_id = self._table.current.model.id
        self._show(PricesDialog(self, self.session, self._listing, model_id).ask())

    def _add_own_model(self) -> None:
        assert self._listing
        if listing := ModelDialog(self, self.session, self._listing).ask():
            self._search.clear()
            self._groups.set_index(0)
            self._show(listing)
            added = self._table.rows[len(listing.own.models) - 1]
            added.tick(True)
            self._table.setCurrentItem(added)

    def _manage(self) -> None:
        edit_own_models(self, self.session)
        self.run(list_models, then=self._show)
