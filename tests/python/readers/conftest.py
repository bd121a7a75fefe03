"""A seed and a file for each case."""

import random

import pytest

pytest.register_assert_rewrite("second_opinion")


@pytest.fixture
def rng(request):
    """Seeded by the name of the case, so that it draws the same alone as among the others."""
    return random.Random(request.node.name)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "rows"
