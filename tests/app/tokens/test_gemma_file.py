import json
import time

import pytest

from cachewright.app.catalog.model import Tokenizer
from cachewright.app.core.errors import UserError
from cachewright.app.tokens.counter import Counter
from cachewright.app.tokens.gemma_file import SIZE_LIMIT, install_download, install_file, uninstall
from cachewright.app.tokens.vocabularies import gemma_path
from tests.app.tokens.hub import hub
from tests.app.tokens.texts import gemma_file


def test_a_running_counter_notices_the_download_and_its_removal(monkeypatch):
    counter = Counter()
    assert counter.count("1234567890123456789012345", Tokenizer.GEMMA) == pytest.approx(25, abs=3)
    assert not counter.is_exact(Tokenizer.GEMMA)
    with hub(monkeypatch, gemma_file().read_bytes()) as asked:
        install_download()
    assert asked == ["/google/gemma-4-E4B-it/resolve/main/tokenizer.json"]
    assert counter.is_exact(Tokenizer.GEMMA)
    uninstall()
    time.sleep(0.05)
    assert not counter.is_exact(Tokenizer.GEMMA)


@pytest.mark.parametrize(
    ("reply", "said"),
    [
        ({"status": 403}, "Forbidden"),
        ({"body": b"{", "length": 900}, "cut short"),
        ({"length": SIZE_LIMIT + 1}, "larger than"),
        ({"body": b"<html>Sign in</html>"}, "not a tokenizer file"),
    ],
)
def test_a_bad_download_installs_nothing(monkeypatch, reply, said):
    with hub(monkeypatch, **reply), pytest.raises(UserError, match=said):
        install_download()
    assert not gemma_path().exists()


def test_another_models_vocabulary_is_refused(tmp_path):
    model = {"type": "BPE", "vocab": {"a": 0, "b": 1, "ab": 2}, "merges": [["a", "b"]]}
    (path := tmp_path / "tokenizer.json").write_text(json.dumps({"version": "1.0", "model": model}))
    with pytest.raises(UserError, match="another model's vocabulary"):
        install_file(path)
    assert not gemma_path().exists()
