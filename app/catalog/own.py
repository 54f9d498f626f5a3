"""The user's own models, endpoints and prices, and the file that keeps them."""

import math
from dataclasses import astuple, dataclass
from datetime import date
from pathlib import Path

from cachewright.app.catalog.endpoints import ANY_SERVER, PRESETS, Endpoint, check_base_url
from cachewright.app.core.errors import UserError
from cachewright.app.core.files import MB, decode, read_bytes, write_atomically
from cachewright.app.core.folders import data_folder
from cachewright.app.core.request import spell_path

VERSION = 1
_SIZE_LIMIT = MB


@dataclass(frozen=True, slots=True)
class Prices:
    """USD per million tokens. None leaves a price as it is."""

    input: float | None = None
    output: float | None = None
    read: float | None = None
    write_short: float | None = None
    write_long: float | None = None
    storage_per_hour: float | None = None

    def __post_init__(self) -> None:
        if any(price is not None and not 0 <= price < math.inf for price in astuple(self)):
            raise ValueError("a price is a number, zero or more")


@dataclass(frozen=True, slots=True)
class OwnModel:
    id: str  # as it is sent
    name: str | None = None
    like: str | None = None  # the model whose rules, tokenizer and list prices it has
    endpoint: str | None = None
    minimum: int | None = None
    context_window: int | None = None

    def __post_init__(self) -> None:
        if not self.id.strip():
            raise ValueError("a model needs an id")
        if (self.minimum or 0) < 0 or (self.context_window or 0) < 0:
            raise ValueError("a number of tokens cannot be negative")


@dataclass(frozen=True, slots=True)
class PriceOverride:
    model: str  # an id, or a family for all its spellings
    prices: Prices
    entered: date | None = None


@dataclass(frozen=True, slots=True)
class OwnCatalog:
    __pydantic_config__ = {"extra": "forbid"}  # noqa: RUF012

    models: tuple[OwnModel, ...] = ()
    endpoints: tuple[Endpoint, ...] = ()
    prices: tuple[PriceOverride, ...] = ()


Entry = OwnModel | Endpoint | PriceOverride


def own_path() -> Path:
    return data_folder() / "models.yaml"


def read_own() -> OwnCatalog:
    path = own_path()
    if not path.exists():
        return OwnCatalog()
    text = decode(read_bytes(path, _SIZE_LIMIT), path.name)
    try:
        return _parse(text)
    except UserError as error:
        raise UserError(
            f"Your models file {path} cannot be used. {error} "
            "It was left as it is: correct it, or move it away."
        ) from error


def change_own(old: Entry | None, new: Entry | None) -> None:
    """The file is read again first, so one that is damaged or newer is never replaced."""
    import yaml
    from pydantic import TypeAdapter

    own = read_own()
    entries: list[Entry | None] = [*own.models, *own.endpoints, *own.prices]
    entries = (
        [new if entry == old else entry for entry in entries] if old in entries else [*entries, new]
    )
    own = OwnCatalog(
        tuple(entry for entry in entries if isinstance(entry, OwnModel)),
        tuple(entry for entry in entries if isinstance(entry, Endpoint)),
        tuple(entry for entry in entries if isinstance(entry, PriceOverride)),
    )
    _check(own)
    fields = TypeAdapter(OwnCatalog).dump_python(own, mode="json", exclude_defaults=True)
    text = yaml.safe_dump({"version": VERSION, **fields}, sort_keys=False, allow_unicode=True)
    write_atomically(own_path(), text.encode())


def _parse(text: str) -> OwnCatalog:
    import yaml
    from pydantic import TypeAdapter, ValidationError

    try:
        fields = yaml.safe_load(text)
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        raise UserError(
            f"{f'Line {mark.line + 1}' if mark else 'It'} is not valid YAML."
        ) from error
    version = fields.pop("version", None) if isinstance(fields, dict) else None
    if not isinstance(version, int):
        raise UserError("It has no version.")
    if version > VERSION:
        raise UserError("It was saved by a newer Cachewright.")
    try:
        own = TypeAdapter(OwnCatalog).validate_python(fields)
    except ValidationError as error:
        first = error.errors()[0]
        problem = first["msg"].removeprefix("Value error, ")
        raise UserError(f"At {spell_path(first['loc'])}: {problem}.") from error
    _check(own)
    return own


def _check(own: OwnCatalog) -> None:
    endpoints = [e.name.casefold() for e in (*PRESETS, ANY_SERVER, *own.endpoints)]
    for kind, names in (
        ("endpoints are named", endpoints),
        ("models have the id", [model.id for model in own.models]),
        ("sets of prices are for", [override.model for override in own.prices]),
    ):
        if twice := next((name for name in names if names.count(name) > 1), None):
            raise UserError(f"Two {kind} “{twice}”.")
    for model in own.models:
        if model.endpoint and model.endpoint.casefold() not in endpoints:
            raise UserError(f"The model “{model.id}” needs the endpoint “{model.endpoint}”.")
    for endpoint in own.endpoints:
        if endpoint.base_url:
            check_base_url(endpoint.base_url)
