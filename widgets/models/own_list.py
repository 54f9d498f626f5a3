"""Everything that the user has added to the catalog, to edit or remove."""

from PySide6.QtWidgets import QTreeWidget, QTreeWidgetItem, QWidget

from cachewright.app.analysis.models import ModelList, list_models, save_entry
from cachewright.app.catalog.endpoints import PLATFORMS, Endpoint
from cachewright.app.catalog.own import Entry, OwnModel
from cachewright.app.catalog.wording import price
from cachewright.widgets.models.entries import EndpointDialog, ModelDialog, PricesDialog
from cachewright.widgets.models.forms import JobDialog
from cachewright.widgets.parts.basics import STRETCH, button, named, row
from cachewright.widgets.parts.dialogs import ask, run_dialog
from cachewright.widgets.session import Session


def edit_own_models(parent: QWidget, session: Session) -> None:
    run_dialog(OwnList(parent, session))


class OwnList(JobDialog):
    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent, session, "Your models and endpoints")
        self._listing: ModelList | None = None
        self._entries: list[Entry] = []
        self._table = named(QTreeWidget(), "Your entries")
        self._table.setRootIsDecorated(False)
        self._table.setHeaderLabels(["Kind", "Name", "Details"])
        self._table.setColumnWidth(1, 220)
        self._table.itemActivated.connect(self._edit)
        self._table.currentItemChanged.connect(self._enable)
        self._adding = [
            button("Add model…", self._add_model),
            button("Add endpoint…", self._add_endpoint),
        ]
        self._changing = [button("Edit…", self._edit), button("Remove", self._remove)]
        buttons = row(
            *self._adding, *self._changing, STRETCH, button("Done", self.accept, "primary")
        )
        self.arrange("Loading…", self._table, buttons)
        self.resize(720, 400)
        self._enable()
        self.run(list_models, then=self._show)

    def _show(self, listing: ModelList | None) -> None:
        if listing is None:
            return
        self._listing = listing
        self._entries = [*listing.own.models, *listing.own.endpoints, *listing.own.prices]
        self._table.clear()
        self._table.addTopLevelItems([QTreeWidgetItem(_cells(entry)) for entry in self._entries])
        self.about.setText(
            "Every layout on this computer can use these. To set prices, right-click a bar."
            if self._entries
            else "Nothing yet. Add a model that is not listed, or a server or gateway of your own."
        )
        self.show_problem(None)
        self._enable()

    def _enable(self) -> None:
        for each in self._adding:
            each.setEnabled(self._listing is not None)
        for each in self._changing:
            each.setEnabled(self._table.currentIndex().isValid())

    def _add_model(self) -> None:
        assert self._listing
        self._show(ModelDialog(self, self.session, self._listing).ask())

    def _add_endpoint(self) -> None:
        self._show(EndpointDialog(self, self.session).ask())

    def _edit(self) -> None:
        assert self._listing
        entry = self._entries[self._table.currentIndex().row()]
        if isinstance(entry, OwnModel):
            self._show(ModelDialog(self, self.session, self._listing, entry).ask())
        elif isinstance(entry, Endpoint):
            self._show(EndpointDialog(self, self.session, entry).ask())
        else:
            self._show(PricesDialog(self, self.session, self._listing, entry.model).ask())

    def _remove(self) -> None:
        entry = self._entries[self._table.currentIndex().row()]
        kind, name, _ = _cells(entry)
        question = f"Layouts that use “{name}” will do without it. This cannot be undone."
        if ask(self, f"Remove the {kind.lower()}?", question, ["Keep", "Remove"]) == "Remove":
            self.run(save_entry, entry, None, then=self._removed)

    def _removed(self, listing: ModelList) -> None:
        self.session.refresh()
        self._show(listing)


def _cells(entry: Entry) -> list[str]:
    if isinstance(entry, OwnModel):
        facts = (
            entry.name,
            entry.like and f"like {entry.like}",
            entry.endpoint and f"at {entry.endpoint}",
        )
        return ["Model", entry.id, ", ".join(filter(None, facts))]
    if isinstance(entry, Endpoint):
        return ["Endpoint", entry.name, entry.base_url or PLATFORMS[entry.platform]]
    given = (("in", entry.prices.input), ("out", entry.prices.output), ("read", entry.prices.read))
    return [
        "Prices",
        entry.model,
        ", ".join(f"{price(usd)} {what}" for what, usd in given if usd is not None),
    ]
