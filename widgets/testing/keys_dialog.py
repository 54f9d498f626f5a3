"""Each endpoint's key, whether its host is approved, and a test of the connection."""

from PySide6.QtWidgets import QLineEdit, QWidget

from cachewright.app.analysis.experiment_setup import Reach, reach_of_endpoints, try_connection
from cachewright.app.calls.addresses import Address
from cachewright.app.calls.keys import Source, checked_key, forget_key, set_approved, store_key
from cachewright.app.core.errors import UserError
from cachewright.widgets.models.own_list import edit_own_models
from cachewright.widgets.parts.basics import (
    STRETCH,
    button,
    column,
    frame,
    label,
    row,
    say_or_hide,
)
from cachewright.widgets.parts.dialogs import ask, run_dialog
from cachewright.widgets.parts.tables import fill_table, make_table
from cachewright.widgets.session import Session
from cachewright.widgets.testing.dialog import CallDialog

_ABOUT = "A key is kept in your system's keychain, and goes only to the address it was saved for."
_NO_KEYCHAIN = (
    "There is no keychain, or it is locked. The key is kept until you quit, and not saved."
)


def edit_keys(parent: QWidget, session: Session) -> None:
    run_dialog(KeysDialog(parent, session))


class KeysDialog(CallDialog):
    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent, session, "Keys and endpoints")
        self._reaches: list[Reach] = []
        self._table = make_table("Endpoints")
        self._table.itemSelectionChanged.connect(self._select)
        self._name, self._says = label("Loading…", "strong"), label(kind="muted", wrap=True)
        self._result = label(wrap=True)
        self._key = QLineEdit(placeholderText="Paste a key")
        self._key.setAccessibleName("Key")
        self._key.setEchoMode(QLineEdit.EchoMode.Password)
        self._key.returnPressed.connect(self._save)
        self._saving = button("Save key", self._save)
        self._forgetting = button("Forget key", self._forget)
        self._approving = button("Approve host…", self._approve)
        self._testing = button("Test connection", self._test)
        controls = row(self._key, self._saving, self._forgetting, self._approving, self._testing)
        detail = column(
            column(self._name, self._says, spacing=2), controls, self._result, margin=14
        )
        own = button("Your endpoints…", self._edit_own)
        buttons = row(own, STRETCH, button("Done", self._finish, "primary"))
        self.arrange(_ABOUT, self._table, frame("sunken", detail), buttons)
        self.resize(820, 620)
        self._select()
        self._refresh()

    @property
    def _reach(self) -> Reach | None:
        return self._reaches[index] if (index := self._table.currentRow()) >= 0 else None

    @property
    def _address(self) -> Address:
        assert self._reach and self._reach.address  # the controls are off otherwise
        return self._reach.address

    def _refresh(self, _: object = None) -> None:
        targets = self.session.layout.targets
        self.call(reach_of_endpoints, targets, self.caller.grants, then=self._show)

    def _show(self, reaches: list[Reach]) -> None:
        first, self._reaches = not self._reaches, reaches
        rows = [
            (
                reach.name + " (address from the layout)" * (not reach.address.configured),
                reach.address.place,
                reach.state.source.value,
            )
            if reach.address
            else (reach.name, "–", "Not set up")
            for reach in reaches
        ]
        fill_table(self._table, ("Endpoint", "Address", "Key"), rows, texts=3)
        if first:
            needy = (n for n, reach in enumerate(reaches) if reach.model and not reach.state.usable)
            self._table.selectRow(next(needy, 0))
        self._describe()

    def _select(self) -> None:
        self._key.clear()
        self._tell("")
        self._describe()

    def _describe(self) -> None:
        reach = self._reach
        address = reach.address if reach else None
        if reach:
            self._name.setText(f"{reach.name} at {address.host}" if address else reach.name)
            self._says.setText(reach.state.says)
        for control in (self._key, self._saving, self._testing):
            control.setEnabled(address is not None)
        source = reach.state.source if reach else None
        self._forgetting.setVisible(source in (Source.TYPED, Source.KEYCHAIN, Source.LOCKED))
        self._approving.setVisible(bool(address and not address.configured))
        self._approving.setText(
            "Withdraw approval" if reach and reach.approved else "Approve host…"
        )

    def _tell(self, message: str, tone: str = "") -> None:
        say_or_hide(self._result, message, tone)

    def _save(self) -> None:
        if not self._key.text():
            return
        try:
            key, place = checked_key(self._key.text()), self._address.place
        except UserError as error:
            self._tell(str(error), "danger")
            return
        self._key.clear()
        self.caller.grants.typed[place] = key

        def stored(in_keychain: bool) -> None:
            if in_keychain:
                self.caller.grants.typed.pop(place, None)
                self._tell("Saved in the keychain.", "good")
            else:
                self._tell(_NO_KEYCHAIN, "warning")
            self._refresh()

        self.change(store_key, place, key, then=stored)

    def _finish(self) -> None:
        self._save()
        if not self._key.text():  # else it was refused, and the reason is showing
            self.accept()

    def _forget(self) -> None:
        self._tell("")
        self.caller.grants.typed.pop(self._address.place, None)
        self.change(forget_key, self._address.place, then=self._refresh)

    def _approve(self) -> None:
        address, approving = self._address, bool(self._reach and not self._reach.approved)
        exposed = not (address.url.startswith("https:") or address.loopback)
        question = (
            f"{address.place} is named in this layout. If you approve it, test calls send it your"
            f" {address.endpoint.name} credentials from the environment, and whoever runs it can"
            f" spend with them.{' They would travel unencrypted.' * exposed}"
        )
        if (
            not approving
            or ask(self, "Approve this host?", question, ("Cancel", "Approve")) == "Approve"
        ):
            self.change(set_approved, address, approving, then=self._refresh)

    def _test(self) -> None:
        self._save()  # a key that is typed but not yet saved is the one that is meant
        self._tell(f"Connecting to {self._address.host}…")
        self.call(
            try_connection,
            self._address,
            self._reach.model if self._reach else "",
            self.caller.grants,
            then=lambda message: self._tell(message, "good"),
            otherwise=lambda message: self._tell(message, "danger"),
        )

    def _edit_own(self) -> None:
        edit_own_models(self, self.session)
        self._refresh()
