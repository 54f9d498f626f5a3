import json

import pytest

from cachewright.app.layout.file import write_layout
from cachewright.app.main import main
from tests.servers import Server


@pytest.fixture
def server():
    with Server() as started:
        yield started


@pytest.fixture
def send(tmp_path, capsys):
    """Runs `cachewright send` on a layout. Gives its exit status, its output and its messages."""

    def run(layout, *options):
        write_layout(layout, path := tmp_path / "test.cachewright.yaml")
        with pytest.raises(SystemExit) as exit:
            main(["send", str(path), *map(str, options)])
        out, err = capsys.readouterr()
        rows = [json.loads(line) for line in out.splitlines()] if "--json" in options else out
        return exit.value.code, rows, err

    return run
