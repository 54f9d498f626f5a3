import pytest

from cachewright.app.core.errors import UserError
from cachewright.app.core.files import write_atomically


def test_a_read_only_file_is_not_replaced(tmp_path):
    write_atomically(path := tmp_path / "locked", b"old")
    path.chmod(0o444)
    with pytest.raises(UserError, match="read-only"):
        write_atomically(path, b"new")
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [b"old"]
