"""Where the user's data lives. CACHEWRIGHT_HOME moves all of it."""

import os
from pathlib import Path

import platformdirs

_NAME = "Cachewright"


def data_folder() -> Path:
    """Settings, the user's models, history and recovered work. It may not exist yet."""
    home = os.environ.get("CACHEWRIGHT_HOME")
    return Path(home) if home else platformdirs.user_data_path(_NAME, appauthor=False)


def cache_folder() -> Path:
    """What can be worked out again, such as token counts. It may not exist yet."""
    home = os.environ.get("CACHEWRIGHT_HOME")
    return Path(home, "cache") if home else platformdirs.user_cache_path(_NAME, appauthor=False)
