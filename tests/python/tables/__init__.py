"""Tables with a log. It is a package so that the tests of Spark can use its writers."""

import pytest

pytest.register_assert_rewrite("tables.rows")
