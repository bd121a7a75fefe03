"""Slices, groups and filters on Arrow types at the edges of their range."""

from decimal import Decimal

import pyarrow as pa
import pytest

import bineval


def table_with(key):
    return pa.table({"y": [0, 1, 0, 1], "s": [0.1, 0.9, 0.3, 0.2], "key": key})


def slices_of(key):
    report = bineval.evaluate("y", "s", data=table_with(key), by="key")
    return {result.slice["key"] for result in report.results[1:]}


@pytest.mark.parametrize("scale", [2, 10, 18, 30])
def test_a_decimal_has_one_name_at_any_scale(scale):
    names = ["0", "1", "900720", "-2.25"]
    assert slices_of(pa.array(map(Decimal, names), pa.decimal128(38, scale))) == set(names)


@pytest.mark.parametrize(
    "key",
    [
        pa.array([1 - 2**31, 0, 3_000_000, 2**31 - 1], pa.date32()),
        pa.array([1 - 2**63, 0, 3_000_000 * 86_400 * 10**6, 2**63 - 1], pa.timestamp("us")),
    ],
    ids=["date", "timestamp"],
)
def test_open_ends_and_far_years_are_dates_and_not_null(key):
    assert {"-infinity", "infinity"} < slices_of(key)
    for bound in ["2024-01-01", "2024-01", "2024"]:
        for sign, auc in [("<", 1), (">", 0)]:
            report = bineval.evaluate("y", "s", data=table_with(key), where=f"key {sign} {bound}")
            assert (report.rows, report.roc_auc) == (2, auc)
