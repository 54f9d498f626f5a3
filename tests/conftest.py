"""Every test gets its own user folder, no keys, no keychain and no screen."""

import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

os.environ["QT_QPA_PLATFORM"] = "offscreen"
os.environ["PYTHON_KEYRING_BACKEND"] = "keyring.backends.fail.Keyring"

settings.register_profile(
    "seeded",
    derandomize=True,
    max_examples=60,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

PROVIDER_VARIABLES = (
    "ANTHROPIC_",
    "OPENAI_",
    "GOOGLE_",
    "GEMINI_",
    "AZURE_",
    "AWS_",
    "OPENROUTER_",
)


@pytest.fixture(autouse=True)
def user_folder(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("user")
    monkeypatch.setenv("CACHEWRIGHT_HOME", str(folder))
    for name in list(os.environ):
        if name.startswith(PROVIDER_VARIABLES):
            monkeypatch.delenv(name)
    return folder


@pytest.fixture(scope="session")
def shared():
    """Recorded provider traffic and miss cases, which are not ours to redistribute."""
    folder = Path(__file__).parents[2] / "shared"
    if not (folder / "recorded").is_dir():
        pytest.skip("the recordings folder is not beside this checkout")
    return folder
