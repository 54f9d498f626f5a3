import pytest


@pytest.fixture
def remembered_counts(user_folder, tmp_path_factory, monkeypatch):
    """One user folder for all who ask, so that a long text is tokenized once."""
    monkeypatch.setenv("CACHEWRIGHT_HOME", str(tmp_path_factory.getbasetemp() / "counts"))
