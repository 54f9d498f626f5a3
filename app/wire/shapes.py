"""Reading a body that someone else wrote: null is absent, and a wrong type names its place."""

from base64 import b64decode
from typing import Any

import orjson

from cachewright.app.core.errors import UserError
from cachewright.app.core.request import BodyPath, Json, spell_path


def misshapen(path: BodyPath, expected: str) -> UserError:
    return UserError(f"In the request, {spell_path(path) or 'the body'} must be {expected}.")


def as_object(value: object, path: BodyPath) -> Json:
    if isinstance(value, dict):
        return value
    raise misshapen(path, "an object")


def object_at(owner: Json, key: str, path: BodyPath = ()) -> Json:
    value = owner.get(key)
    return {} if value is None else as_object(value, (*path, key))


def text_at(owner: Json, key: str, path: BodyPath = (), *, required: bool = False) -> str:
    value = owner.get(key)
    if isinstance(value, str):
        return value
    if value is None and not required:
        return ""
    raise misshapen((*path, key), "text")


def items_at(owner: Json, key: str, path: BodyPath = ()) -> list[tuple[Any, BodyPath]]:
    """The items of a list, each with its path."""
    value = owner.get(key)
    if value is None:
        return []
    if isinstance(value, list):
        return [(item, (*path, key, index)) for index, item in enumerate(value)]
    raise misshapen((*path, key), "a list")


def one_or_more_at(owner: Json, key: str, path: BodyPath = ()) -> list[tuple[Any, BodyPath]]:
    """As `items_at`, where a bare string or object stands for a list of one."""
    value = owner.get(key)
    return [(value, (*path, key))] if isinstance(value, str | dict) else items_at(owner, key, path)


def refuse_null(owner: Json, key: str, path: BodyPath = ()) -> None:
    """For the prompt itself, where null is a mistake and not an option left unset."""
    if owner.get(key, "") is None:
        raise misshapen((*path, key), "filled in, not null")


def json_text(value: object, *, sort: bool = False) -> str:
    """Compact, and in the value's own key order unless sorted."""
    try:
        return orjson.dumps(value, option=orjson.OPT_SORT_KEYS if sort else None).decode()
    except orjson.JSONEncodeError as error:
        raise UserError(f"The request cannot be sent as JSON: {error}.") from error


def other_fields(owner: Json, known: frozenset[str]) -> str:
    """The fields that we give no meaning, as text to compare."""
    if owner.keys() <= known:
        return ""
    rest = {key: value for key, value in owner.items() if key not in known and value is not None}
    return json_text(rest, sort=True) if rest else ""


def from_base64(encoded: str) -> bytes:
    """In either alphabet. Raises ValueError."""
    return b64decode(encoded.replace("-", "+").replace("_", "/"))
