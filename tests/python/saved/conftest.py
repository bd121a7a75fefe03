"""A place for a file whose name says nothing of its format."""

import pytest

pytest.register_assert_rewrite("saved.rows")


@pytest.fixture
def save(tmp_path):
    def write(content, name="dump"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write
