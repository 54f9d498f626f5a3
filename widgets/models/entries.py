"""The forms for one of the user's own models, endpoints or sets of prices."""

import re
from dataclasses import replace

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QWidget

from cachewright.app.analysis.models import ModelList, list_models, save_entry
from cachewright.app.catalog.endpoints import PLATFORMS, PRESETS, Endpoint
from cachewright.app.catalog.model import Rates
from cachewright.app.catalog.own import Entry, OwnModel, PriceOverride, Prices
from cachewright.app.catalog.routing import API_NAMES
from cachewright.app.catalog.wording import price
from cachewright.app.core.errors import UserError
from cachewright.widgets.models.forms import (
    FormDialog,
    offer,
    price_in,
    text_in,
    tick_box,
    tokens_in,
)
from cachewright.widgets.parts.basics import button, column
from cachewright.widgets.parts.dialogs import run_dialog
from cachewright.widgets.session import Session

_PRICE_NAMES = {
    "input": "Input",
    "output": "Output",
    "read": "Cache read",
    "write_short": "Cache write",
    "write_long": "Long cache write",
    "storage_per_hour": "Storage, per hour",
}
_VARIABLE_NAME = re.compile(r"[A-Z_][A-Z0-9_]*")


class EntryDialog(FormDialog):
    """It closes only once the file is written, so a refusal loses nothing that was typed."""

    old: Entry | None = None
    _saved: ModelList | None = None

    def entry(self) -> Entry | None:
        raise NotImplementedError

    def ask(self) -> ModelList | None:
        """The catalog as it now stands, if anything was saved."""
        run_dialog(self)
        return self._saved

    def save(self) -> None:
        try:
            self.run(save_entry, self.old, self.entry(), then=self._finish)
        except UserError as error:
            self.show_problem(str(error))
        except ValueError as error:  # an entry's own check
            self.show_problem(f"{str(error)[0].upper()}{str(error)[1:]}.")

    def _finish(self, listing: ModelList) -> None:
        self._saved = listing
        self.session.refresh()
        self.accept()


class ModelDialog(EntryDialog):
    def __init__(
        self, parent: QWidget, session: Session, listing: ModelList, old: OwnModel | None = None
    ) -> None:
        about = "A deployment, a fine-tune, a new release or a model on your own server."
        super().__init__(parent, session, "Your own model", about)
        self.old = old
        self._id = self.add_line("Model id", old and old.id, "As it is sent")
        self._name = self.add_line("Name", old and old.name, "Optional")
        self._like = self.add_choice("Behaves like")
        own = {model.id for model in listing.own.models}
        like = old.like if old else None
        known = dict.fromkeys(
            [*(m.id for m in listing.models if m.id not in own), *filter(None, [like])]
        )
        offer(self._like, [("What its id suggests", None), *((i, i) for i in known)], like)
        self._endpoint = self.add_choice("Endpoint")
        places = [("Its usual one", None), *((e.name, e.name) for e in listing.endpoints)]
        offer(self._endpoint, places, old and old.endpoint)
        self._minimum = self.add_line("Cache minimum", old and old.minimum, "Tokens, if it differs")
        self._window = self.add_line(
            "Context window", old and old.context_window, "Tokens, if it differs"
        )

    def entry(self) -> OwnModel:
        return OwnModel(
            self._id.text().strip(),
            text_in(self._name),
            self._like.currentData(),
            self._endpoint.currentData(),
            tokens_in(self._minimum),
            tokens_in(self._window),
        )


class EndpointDialog(EntryDialog):
    def __init__(self, parent: QWidget, session: Session, old: Endpoint | None = None) -> None:
        about = "A server, gateway or cloud account. Its key is never saved here."
        super().__init__(parent, session, "Your own endpoint", about)
        self.old = old
        shown = old or Endpoint("New")
        self._name = self.add_line("Name", old and old.name)
        self._platform = self.add_choice("Kind")
        offer(self._platform, ((text, name) for name, text in PLATFORMS.items()), shown.platform)
        self._url = self.add_line("Base URL", shown.base_url, "https://host/v1")
        self._region = self.add_line("Region", shown.region, "From your cloud configuration")
        self._project = self.add_line("Project", shown.project, "From your cloud configuration")
        self._version = self.add_line("API version", shown.api_version, "Optional")
        variables = ", ".join(shown.key_variables)
        self._variables = self.add_line(
            "Key variable", variables, "Optional, such as MY_SERVER_KEY"
        )
        self._apis = {api: tick_box(name, api in shown.apis) for api, name in API_NAMES.items()}
        self.form.addRow("APIs", column(*self._apis.values(), spacing=6, margin=4))
        self._platform.currentIndexChanged.connect(self._choose_platform)
        self._show_what_applies()

    def entry(self) -> Endpoint:
        variables = tuple(self._variables.text().replace(",", " ").split())
        if not all(map(_VARIABLE_NAME.fullmatch, variables)):
            raise UserError(
                "Give the name of an environment variable, in capitals, not the key itself."
            )
        region, project, version = (
            text_in(field) if self.form.isRowVisible(field) else None
            for field in (self._region, self._project, self._version)
        )
        apis = tuple(api for api, box in self._apis.items() if box.isChecked())
        usual = self.old.apis if isinstance(self.old, Endpoint) else Endpoint("New").apis
        endpoint = Endpoint(
            self._name.text().strip(),
            self._platform.currentData(),
            text_in(self._url),
            tuple(sorted(apis, key=lambda api: api not in usual[:1])),
            variables,
        )
        if not endpoint.base_url and endpoint.platform not in ("bedrock", "vertex"):
            raise UserError("This kind of endpoint needs a base URL.")
        return replace(endpoint, region=region, project=project, api_version=version)

    def _choose_platform(self) -> None:
        platform = self._platform.currentData()
        usual = {api for preset in PRESETS if preset.platform == platform for api in preset.apis}
        for api, box in self._apis.items():
            box.setChecked(api in usual)
        self._show_what_applies()

    def _show_what_applies(self) -> None:
        platform = self._platform.currentData()
        self.form.setRowVisible(self._region, platform in ("bedrock", "vertex"))
        self.form.setRowVisible(self._project, platform == "vertex")
        self.form.setRowVisible(self._version, platform == "azure")


def edit_prices(parent: QWidget, session: Session, model_id: str) -> None:
    def show(listing: ModelList) -> None:
        # Not from within the job's answer, as the dialog runs jobs of its own.
        QTimer.singleShot(0, parent, lambda: PricesDialog(parent, session, listing, model_id).ask())

    session.jobs.run("prices", list_models, on_result=show)


class PricesDialog(EntryDialog):
    def __init__(
        self, parent: QWidget, session: Session, listing: ModelList, model_id: str
    ) -> None:
        about = (
            "USD per million tokens. Cache, batch and long-context prices that you leave out keep "
            "their listed ratio. A model with no list price needs its cache read price as well."
        )
        super().__init__(parent, session, f"Your prices for {model_id}", about)
        self._model_id, self._today = model_id, listing.today
        self.old = old = next((o for o in listing.own.prices if o.model == model_id), None)
        rates = next((model.rates for model in listing.models if model.id == model_id), Rates())
        self._fields = {}
        for name, title in _PRICE_NAMES.items():
            now = getattr(rates, name)
            hint = "" if now is None else f"Now {price(now)}"
            self._fields[name] = self.add_line(title, old and getattr(old.prices, name), hint)
        if old:
            self.buttons.insertWidget(0, button("Use list prices", self._reset))

    def entry(self) -> PriceOverride | None:
        prices = Prices(**{name: price_in(field) for name, field in self._fields.items()})
        return PriceOverride(self._model_id, prices, self._today) if prices != Prices() else None

    def _reset(self) -> None:
        for field in self._fields.values():
            field.clear()
        self.save()
