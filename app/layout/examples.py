"""The bundled examples."""

from importlib.resources import files

from cachewright.app.core.errors import UserError
from cachewright.app.layout.document import Layout
from cachewright.app.layout.file import SUFFIX, parse_layout

EXAMPLE_PREFIX = "example:"
FIRST_EXAMPLE = f"{EXAMPLE_PREFIX}support-bot"
_FOLDER = files("cachewright.resources") / "examples"


def example_names() -> list[str]:
    return sorted(file.name.removesuffix(SUFFIX) for file in _FOLDER.iterdir())


def read_example(name: str) -> Layout:
    if name not in (names := example_names()):
        raise UserError(f"There is no example “{name}”. The examples are {', '.join(names)}.")
    return parse_layout((_FOLDER / f"{name}{SUFFIX}").read_text(encoding="utf-8"), name)
