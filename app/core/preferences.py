"""What the window remembers between runs."""

import json
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from cachewright.app.core.errors import UserError
from cachewright.app.core.files import write_atomically
from cachewright.app.core.folders import data_folder

FORMAT_VERSION = 1


@dataclass(frozen=True, slots=True)
class Preferences:
    version: int = FORMAT_VERSION
    theme: str = "system"
    geometry: str = ""
    last: str = ""  # the layout or example that was open
    recent: list[str] = field(default_factory=list)
    allowed_links: list[str] = field(default_factory=list)  # files the user linked themselves
    hide_prompt_text: bool = False  # while presenting


def _path() -> Path:
    return data_folder() / "settings.json"


def read_preferences() -> Preferences:
    """A damaged file is moved aside, so the next call starts from the defaults."""
    defaults = asdict(Preferences())
    try:
        stored = defaults | json.loads(_path().read_bytes())
        lists = (stored["recent"], stored["allowed_links"])
        if any(type(stored[name]) is not type(value) for name, value in defaults.items()) or any(
            not isinstance(item, str) for items in lists for item in items
        ):
            raise TypeError
    except OSError:
        return Preferences()
    except ValueError, TypeError:
        aside = _path().with_suffix(".damaged.json")
        write_atomically(aside, _path().read_bytes())
        _path().unlink()
        raise UserError(
            f"The settings file was damaged, so the defaults are in use. It is kept as {aside}."
        ) from None
    return Preferences(**{name: stored[name] for name in defaults})


def update_preferences(**changes: Any) -> None:
    """Starts from the file, so that two running windows keep each other's changes."""
    stored = read_preferences()
    if stored.version <= FORMAT_VERSION and (new := replace(stored, **changes)) != stored:
        write_atomically(_path(), json.dumps(asdict(new), indent=2).encode())
