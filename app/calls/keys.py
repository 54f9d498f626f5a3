"""Keys, and which address may have which. They live in the keychain or the environment only."""

import os
from dataclasses import dataclass, field
from enum import StrEnum

from cachewright.app.calls.addresses import Address, first_set
from cachewright.app.calls.redaction import remember_secret
from cachewright.app.catalog.endpoints import FIRST_PARTIES
from cachewright.app.catalog.hosts import SDKS, place_of
from cachewright.app.core.errors import UserError
from cachewright.app.core.files import write_atomically
from cachewright.app.core.folders import data_folder

NO_KEY = "none"  # the SDKs insist on one, and would otherwise look for their own
_SERVICE = "Cachewright"
_APPROVED = "approved-hosts.txt"
_SAVED = "keychain-addresses.txt"  # a locked keychain prompts at every look, so only these get one


@dataclass(frozen=True, slots=True)
class Grants:
    """What the user has given for as long as the program runs. It is never written."""

    typed: dict[str, str] = field(default_factory=dict, repr=False)  # keys, by place
    chosen: frozenset[str] = frozenset()  # places typed on the command line


class Source(StrEnum):
    TYPED = "Key kept until you quit"
    KEYCHAIN = "Key in the keychain"
    ENVIRONMENT = "Key from the environment"
    CLOUD = "The cloud's own sign-in"
    UNNEEDED = "No key is sent"
    MISSING = "No key"
    LOCKED = "Keychain locked"
    UNAPPROVED = "Not approved"


@dataclass(frozen=True, slots=True)
class KeyState:
    source: Source
    says: str
    key: str | None = field(default=None, repr=False)

    @property
    def usable(self) -> bool:
        return self.source not in (Source.MISSING, Source.LOCKED, Source.UNAPPROVED)


def is_trusted(address: Address, grants: Grants) -> bool:
    return address.configured or address.place in grants.chosen or is_approved(address)


def find_key(address: Address, grants: Grants) -> KeyState:
    if key := grants.typed.get(address.place):
        return KeyState(Source.TYPED, Source.TYPED, key)
    try:
        if key := _stored(address.place):
            return KeyState(Source.KEYCHAIN, Source.KEYCHAIN, key)
    except UserError as error:  # the environment's key may bill another account
        return KeyState(Source.LOCKED, f"{error} Unlock it, or type the key again.")
    endpoint = address.endpoint
    has_credentials = bool(endpoint.key_variables) or address.cloud
    if not is_trusted(address, grants) and has_credentials and not address.loopback:
        return KeyState(
            Source.UNAPPROVED,
            f"The layout names {address.place}, which gets no {endpoint.name} key until you approve"
            " it under Keys and endpoints, or name it yourself with --base-url.",
        )
    if is_trusted(address, grants):
        if variable := first_set(endpoint.key_variables):
            return _from_environment(address, variable)
        if address.cloud and not address.loopback:
            return KeyState(Source.CLOUD, Source.CLOUD)
    if has_credentials and address.configured and not address.loopback:
        return KeyState(
            Source.MISSING,
            f"There is no key for {endpoint.name}. Set {endpoint.key_variables[0]}, or add one"
            " under Keys and endpoints.",
        )
    return KeyState(Source.UNNEEDED, Source.UNNEEDED, NO_KEY)


def _from_environment(address: Address, variable: str) -> KeyState:
    redirect = SDKS[address.api].url_variable
    elsewhere = os.environ.get(redirect, "").strip()
    usual = address.own_host and address.endpoint in FIRST_PARTIES.values()
    if usual and elsewhere and place_of(elsewhere) != address.place:
        return KeyState(
            Source.MISSING,
            f"{redirect} is set, so {variable} may be meant for another host than {address.host}."
            f" Give that address as the base URL, or unset {redirect}.",
        )
    return KeyState(Source.ENVIRONMENT, f"Key from {variable}", os.environ[variable])


def key_for(address: Address, grants: Grants) -> str | None:
    """None leaves it to the cloud's own sign-in."""
    state = find_key(address, grants)
    if not state.usable:
        raise UserError(state.says)
    return state.key and checked_key(state.key)


def checked_key(key: str) -> str:
    """Ready for a header, and known from now on to whatever scrubs messages."""
    remember_secret(key := key.strip())
    if not (key and key.isascii() and key.isprintable()) or set(key) & set(' "\\'):
        raise UserError("The key has a space or a character that no key has. Copy it again.")
    return key


# A keychain that is absent, locked or broken raises whatever its backend likes.
def _stored(place: str) -> str | None:
    if place not in _lines(_SAVED):
        return None
    import keyring

    try:
        return keyring.get_password(_SERVICE, place)
    except keyring.errors.NoKeyringError:  # as over SSH, where the environment is all there is
        return None
    except Exception:
        raise UserError("Its key is in the keychain, which is locked.") from None


def store_key(place: str, key: str) -> bool:
    """False if there is no keychain that would take it."""
    import keyring

    try:
        if keyring.get_keyring().priority < 1:  # those keep keys in a plain file
            return False
        keyring.set_password(_SERVICE, place, key)
    except Exception:
        return False
    _set_line(_SAVED, place, True)
    return True


def forget_key(place: str) -> None:
    import keyring

    try:
        if _stored(place):
            keyring.delete_password(_SERVICE, place)
    except Exception:
        raise UserError("The keychain would not delete the key. Unlock it and try again.") from None
    _set_line(_SAVED, place, False)


def _approval(address: Address) -> str:
    """For one endpoint's key: trusting a host with one does not hand it the others."""
    return f"{address.place} {address.endpoint.name}"


def is_approved(address: Address) -> bool:
    return _approval(address) in _lines(_APPROVED)


def set_approved(address: Address, approved: bool) -> None:
    _set_line(_APPROVED, _approval(address), approved)


def _lines(name: str) -> list[str]:
    try:
        return (data_folder() / name).read_text(encoding="utf-8", errors="replace").splitlines()
    except OSError:
        return []


def _set_line(name: str, line: str, present: bool) -> None:
    lines = [other for other in _lines(name) if other != line] + [line] * present
    write_atomically(data_folder() / name, "".join(f"{kept}\n" for kept in lines).encode())
