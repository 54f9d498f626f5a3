"""The difference between JSON as we write it and as an imported request wrote it.

A shape is the imported value with everything that we would write anyway taken out, so whatever
the user changes later shows through it:

    "~"                         our value
    "~urlsafe"                  our base64, in the URL-safe alphabet
    {"a": ..., "b": ...}        their keys, in their order and spelling; new ones of ours follow
    {"~when": "text", ...}      the same, only while our type, role or mode is that one
    {"~for": ours, "~is": x}    their value while ours is unchanged; without "~is", nothing
    {"~from": [{"a": "~str"}]}  one value out of ours, while the rest of ours looks like this
    {"~among": [...], "~at": 1, "~item": ...}  our only list item, among others of theirs
    anything else               their value, unless we have one. A leading "~" is doubled.
"""

import json
import re
from functools import lru_cache
from typing import Any

from xxhash import xxh3_64_hexdigest

from cachewright.app.core.request import BodyPath, Json

OURS = "~"
ABSENT: Any = object()
_URLSAFE = str.maketrans("+/", "-_")
_HOLES: dict[type, str] = {str: "~str", list: "~list", dict: "~dict"}
_SYNONYMS = {"maxtokens": "maxcompletiontokens"}
_DEEPEST_HOLE = 4


@lru_cache(maxsize=1024)
def plain_key(key: str) -> str:
    """Equal for the camelCase and snake_case spellings of a field."""
    plain = key.replace("_", "").lower()
    return _SYNONYMS.get(plain, plain)


@lru_cache(maxsize=1024)
def snake_case(name: str) -> str:
    return re.sub("(?<=[a-z])(?=[A-Z])", "_", name).lower()


def field(value: Any, *keys: str) -> Any:
    """The field at these nested keys, in either spelling, or None."""
    for key in keys:
        if not isinstance(value, dict) or (found := _key_in(value, key)) is None:
            return None
        value = value[found]
    return value


def same(a: Any, b: Any) -> bool:
    """Equal as JSON text: key order counts, and 1 is not 1.0."""
    if a is b or type(a) is not type(b):
        return a is b
    if isinstance(a, dict):
        return list(a) == list(b) and all(map(same, a.values(), b.values(), strict=True))
    if isinstance(a, list):
        return len(a) == len(b) and all(map(same, a, b, strict=True))
    return bool(a == b)


def shape_of(theirs: Any, ours: Any = ABSENT) -> Any:
    if same(theirs, ours):
        return OURS
    if isinstance(theirs, dict) and (ours is ABSENT or isinstance(ours, dict)):
        return _object_shape(theirs, {} if ours is ABSENT else ours)
    if ours is ABSENT:
        return _quoted(theirs)
    if isinstance(ours, str) and theirs == ours.translate(_URLSAFE):
        return "~urlsafe"
    if type(theirs) in _HOLES and (path := path_within(ours, theirs)):
        return {"~from": _with_hole(ours, path)}
    if isinstance(theirs, list) and isinstance(ours, list) and len(ours) == 1:
        text = field(ours[0], "text")
        for at, item in reversed(list(enumerate(theirs))):
            if text is not None and field(item, "text") == text:
                others = theirs[:at] + theirs[at + 1 :]
                return {"~among": others, "~at": at, "~item": shape_of(item, ours[0])}
    return {"~for": _stamp(ours), "~is": theirs}


def shaped(shape: Any, ours: Any) -> Any:
    """Our value in their shape; ABSENT where nothing is to be sent."""
    if shape == OURS:
        return ours
    if shape == "~urlsafe":
        return _urlsafe(ours) if isinstance(ours, str) else ours
    if not isinstance(shape, dict):
        return _unquoted(shape) if ours is ABSENT else ours
    if "~for" in shape:
        unchanged = ours is not ABSENT and _stamp(ours) == shape["~for"]
        return shape.get("~is", ABSENT) if unchanged else ours
    if "~from" in shape:
        return ours if (taken := _taken(shape["~from"], ours)) is ABSENT else taken
    if "~among" in shape:
        if not isinstance(ours, list) or len(ours) != 1:
            return ours
        others, at = shape["~among"], shape["~at"]
        return [*others[:at], shaped(shape["~item"], ours[0]), *others[at:]]
    if ours is not ABSENT:
        return _object(shape, ours) if isinstance(ours, dict) and _fits(shape, ours) else ours
    if "~when" in shape:
        return ABSENT
    return (_object(shape, {}) or ABSENT) if shape else {}


def added_fields(shape: Any, within: str = "") -> list[str]:
    """The names of what a shape holds beyond spelling."""
    if not isinstance(shape, dict):
        empty = shape in (OURS, "~urlsafe", "", []) or shape is None or shape is False
        return [] if empty else [within]
    if "~for" in shape:
        return [within] if isinstance(shape.get("~is"), list) else []
    if "~among" in shape:
        return [f"further {within}"] if shape["~among"] else added_fields(shape["~item"], within)
    own = ((key, value) for key, value in shape.items() if not key.startswith("~"))
    found = [name for key, value in own for name in added_fields(value, key)]
    return [within] if within and len(found) > 3 else found


def path_within(outer: Any, inner: Any, depth: int = _DEEPEST_HOLE) -> BodyPath | None:
    """Where `inner` is in `outer`, going only through objects and lists of one item."""
    if same(outer, inner):
        return ()
    steps: list[tuple[str | int, Any]] = []
    if depth and isinstance(outer, dict):
        steps += reversed(outer.items())  # content follows its role or type, which it may equal
    elif depth and isinstance(outer, list) and len(outer) == 1:
        steps = [(0, outer[0])]
    for step, value in steps:
        if (rest := path_within(value, inner, depth - 1)) is not None:
            return (step, *rest)
    return None


def _key_in(value: Json, key: str) -> str | None:
    if key in value:
        return key
    plain = plain_key(key)
    return next((own for own in value if plain_key(own) == plain), None)


def _kind_key(value: Json) -> str | None:
    return "type" if "type" in value else next((k for k in ("role", "mode") if k in value), None)


def _object_shape(theirs: Json, ours: Json) -> Json:
    left, shape = dict(ours), {}
    for key, value in theirs.items():
        own = _key_in(left, key)
        shape[_quoted(key)] = shape_of(value, ABSENT if own is None else left.pop(own))
    shape |= {_quoted(key): {"~for": _stamp(value)} for key, value in left.items()}
    if (kind := _kind_key(ours)) and any(value != OURS for value in shape.values()):
        shape["~when"] = ours[kind]
    return shape


def _fits(shape: Json, ours: Json) -> bool:
    kind = _kind_key(ours)
    if "~when" in shape:
        return kind is not None and shape["~when"] == ours[kind]
    return kind is None or shape.get(kind, OURS) in (OURS, ours[kind])


def _object(shape: Json, ours: Json) -> Json:
    left, made = dict(ours), {}
    for quoted, inner in shape.items():
        if quoted != "~when":
            own = _key_in(left, key := _unquoted(quoted))
            if (value := shaped(inner, ABSENT if own is None else left.pop(own))) is not ABSENT:
                made[key] = value
    return made | left


def _with_hole(value: Any, path: BodyPath) -> Any:
    if not path:
        return _HOLES[type(value)]
    inner = _with_hole(value[path[0]], path[1:])
    return [inner] if isinstance(value, list) else {**value, path[0]: inner}


def _taken(pattern: Any, ours: Any) -> Any:
    if type(ours) in _HOLES and pattern == _HOLES[type(ours)]:
        return ours
    if isinstance(pattern, list) and isinstance(ours, list) and len(ours) == 1:
        return _taken(pattern[0], ours[0])
    if isinstance(pattern, dict) and isinstance(ours, dict) and pattern.keys() == ours.keys():
        unlike = [key for key in pattern if pattern[key] != ours[key]] or [*pattern][-1:]
        return _taken(pattern[unlike[0]], ours[unlike[0]]) if len(unlike) == 1 else ABSENT
    return ABSENT


def _stamp(value: Any) -> Any:
    text = json.dumps(value)
    return value if len(text) <= 48 else xxh3_64_hexdigest(text.encode())


@lru_cache(maxsize=32)
def _urlsafe(encoded: str) -> str:
    return encoded.translate(_URLSAFE)


def _quoted(value: Any) -> Any:
    return f"~{value}" if isinstance(value, str) and value.startswith("~") else value


def _unquoted(value: Any) -> Any:
    return value.removeprefix("~") if isinstance(value, str) else value
