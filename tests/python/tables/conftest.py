"""A catalog for `pyiceberg`, the example tables, and a way to see the command refuse."""

import subprocess

import pytest
from pyiceberg.catalog.memory import InMemoryCatalog

from .examples import WRITERS
from .rows import FLAGS


@pytest.fixture
def path(tmp_path):
    return tmp_path / "lake/table"


@pytest.fixture(params=WRITERS)
def example(request, path):
    return WRITERS[request.param](path)


@pytest.fixture
def create_iceberg(path):
    """Creates an empty table at `path`."""
    with InMemoryCatalog("tests", warehouse=f"file://{path.parent}") as catalog:
        catalog.create_namespace("lake")

        def create(schema, version=2):
            properties = {"format-version": str(version)}
            return catalog.create_table("lake.table", schema, f"file://{path}", properties=properties)

        yield create


@pytest.fixture
def refusal(binary, tmp_path):
    """Runs `eval`, which must give an error and no report. The message comes without the test's own name in it."""

    def run(*arguments):
        line = [binary, "eval", *map(str, arguments), *FLAGS]
        done = subprocess.run(line, capture_output=True, text=True, timeout=60, check=False)
        assert (done.returncode, done.stdout) == (2, ""), done.stderr
        assert "panicked" not in done.stderr
        return done.stderr.replace(str(tmp_path), "")

    return run
