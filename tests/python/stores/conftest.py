"""A mock store for each test, the command, and a guard on this process like that on its children."""

import os
from unittest.mock import patch

import pytest

pytest.register_assert_rewrite("stores.runs")

from stores.mock_store import mock_store
from stores.runs import Shell


@pytest.fixture(autouse=True)
def guard_this_process(guarded):
    with patch.dict(os.environ, guarded, clear=True):
        yield


@pytest.fixture
def mock(guarded):
    with mock_store(guarded) as store:
        yield store


@pytest.fixture
def bare(binary, guarded):
    """The command, without credentials or endpoints."""
    return Shell(binary, guarded)


@pytest.fixture
def on_mock(binary, mock):
    return Shell(binary, mock.environment)


@pytest.fixture
def on_minio(binary, minio):
    return Shell(binary, minio.environment)


@pytest.fixture
def bucket(minio):
    return f"s3://{minio.bucket()}"
