"""The layout file: one versioned YAML document whose texts survive byte for byte."""

import re
from collections import Counter
from dataclasses import MISSING, fields, is_dataclass
from enum import Enum
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cachewright.app.core.errors import UserError
from cachewright.app.core.files import MB, decode, read_bytes, write_atomically
from cachewright.app.core.request import BodyPath, spell_path
from cachewright.app.layout.document import Layout

if TYPE_CHECKING:
    from pydantic import TypeAdapter

SUFFIX = ".cachewright.yaml"
FORMAT_VERSION = 1
SIZE_LIMIT = 256 * MB
_VERSION_KEY = "cachewright"
_START = re.compile(rb"(\xef\xbb\xbf)?(\s*+(#.*+|---))*+\s*+cachewright: *\d")


def is_layout_file(path: Path) -> bool:
    return path.suffix.lower() in {".yaml", ".yml"}


def starts_like_layout(data: bytes) -> bool:
    return bool(_START.match(data, 0, 2_000))


def read_layout(path: Path) -> Layout:
    return parse_layout(decode(read_bytes(path, SIZE_LIMIT), path.name), path.name)


def write_layout(layout: Layout, path: Path, comment: str = "") -> None:
    data = (comment + dump_layout(layout)).encode()
    if len(data) > SIZE_LIMIT:
        raise UserError(f"This layout is over the limit of {SIZE_LIMIT // MB} MB for one file.")
    write_atomically(path, data)


def dump_layout(layout: Layout) -> str:
    from cachewright.app.layout.yaml_text import dump_yaml

    return dump_yaml({_VERSION_KEY: FORMAT_VERSION, **_without_defaults(layout)})


def _without_defaults(value: Any) -> Any:
    if is_dataclass(value):
        return {
            field.name: _without_defaults(held)
            for field in fields(value)
            if (held := getattr(value, field.name))
            != (field.default if field.default_factory is MISSING else field.default_factory())
        }
    if isinstance(value, tuple):
        return [_without_defaults(item) for item in value]
    return value.value if isinstance(value, Enum) else value


def parse_layout(text: str, name: str) -> Layout:
    from pydantic import ValidationError

    from cachewright.app.layout.yaml_text import load_yaml

    data, lines = load_yaml(text, name)

    def broken(path: BodyPath, problem: str) -> UserError:
        known = next(path[:n] for n in range(len(path), -1, -1) if path[:n] in lines)
        return UserError(f"{name}, line {lines[known]}: {problem}")

    if not isinstance(data, dict) or not str(data.get(_VERSION_KEY)).isdecimal():
        raise broken((), f"this is not a layout, which starts with “{_VERSION_KEY}: 1”.")
    if (version := data.pop(_VERSION_KEY)) != str(FORMAT_VERSION):
        raise broken(
            (_VERSION_KEY,),
            f"the file is in format {version}, and this Cachewright reads format "
            f"{FORMAT_VERSION}. Open it with a newer Cachewright.",
        )
    try:
        layout = _validator().validate_python(data, extra="forbid")
    except ValidationError as error:
        first = error.errors()[0]
        problem = _PROBLEMS.get(first["type"]) or first["msg"].removeprefix("Value error, ")
        raise broken(first["loc"], f"{spell_path(first['loc'])}: {problem}.") from None
    for key, names in (
        ("blocks", [block.id for block in layout.blocks]),
        ("targets", [target.id for target in layout.targets]),
        ("variables", [variable.name for variable in layout.variables]),
    ):
        for repeated in (name for name, count in Counter(names).items() if count > 1):
            second = names.index(repeated, names.index(repeated) + 1)
            raise broken((key, second), f"two {key} are called “{repeated}”.")
    return layout


_PROBLEMS = {
    "unexpected_keyword_argument": "a layout has no such field",
    "missing": "this field is needed",
    "dataclass_type": "expected fields, written as “name: value”",
    "tuple_type": "expected a list",
}


@cache
def _validator() -> TypeAdapter[Layout]:
    from pydantic import TypeAdapter

    return TypeAdapter(Layout)
