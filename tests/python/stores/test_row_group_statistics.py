"""Passing over row groups by their statistics changes no report, and turns no refusal into one.

The oracle is the same file on disk, where statistics are not read.
"""

import os
import random
from datetime import date, datetime, timedelta
from decimal import Decimal
from math import inf, nan
from unittest.mock import patch
from uuid import UUID

import pyarrow as pa
import pytest
from stores.runs import as_parquet, make_rows

import bineval

DAYS = [date(1969, 12, 31), date(2024, 1, 1), date(2024, 1, 31), date(2024, 2, 1), date(2024, 2, 2)]
MIDNIGHT = datetime(2024, 1, 31)
TIMES = [MIDNIGHT + timedelta(hours=hours) for hours in (-500_000, -1, 0, 9, 23, 24)]


def each_way(constant):
    return [f"{operator} {constant}" for operator in ("=", "<", "<=", ">", ">=")]


# A type, its values in the order of the file, and the conditions on it.
CASES = {
    "int8": (pa.int8(), [-128, 0, 127], [*each_way(0), "!= 0", "in -128,127", "not in 0,1", "< 300", "> 1k"]),
    "nulls": (pa.int32(), [0], ["is null", "is not null"]),
    "int64": (pa.int64(), [-(2**63), 2**53, 2**53 + 1], [f"> {2**53}", f"< {2**53 + 1}", f"< {2**63}"]),
    "uint32": (pa.uint32(), [5, 2**32 - 1], ["> 5"]),
    "uint64": (pa.uint64(), [5, 2**64 - 1], ["> 5"]),
    "float32": (pa.float32(), [-inf, 0.1, nan, 0.7], [">= 0.7", "<= 0.1", "= 0.7", "!= 0.7", "is null"]),
    "float64": (pa.float64(), [-0.0, 0.0, nan, 0.7, inf], [*each_way(0), "> 0.7", "!= NA"]),
    "decimal": (pa.decimal128(9, 2), [Decimal("-1.5"), Decimal("0.7")], ["<= 0.7", "= -1.5"]),
    "date": (pa.date32(), DAYS, [*each_way("2024-01-31"), "< 2024-01-31T09:00:00", "<= 2024-01", "= 2024"]),
    "milliseconds": (pa.timestamp("ms"), TIMES, [*each_way("2024-01-31"), "= 2024-01-31T11:00:00+02:00"]),
    "nanoseconds": (pa.timestamp("ns"), TIMES, each_way("2024-01-31T09:00:00")),
    "zoned": (pa.timestamp("us", "Asia/Tokyo"), TIMES, ["<= 2024-01-31T09:00:00", ">= 2024-01-31"]),
    "words": (pa.string(), ["", "DE", "NA", "é"], ["= DE", "in NA,é", "= DE,FR", "> E", "!= DE", "is null"]),
    "long words": (pa.string(), ["é" * 100, "é" * 3000], [f"= {'é' * 100}", f"= {'é' * 3000}"]),
    "numbers in text": (pa.string(), ["07", "10", "7.0", "TRUE"], ["= 7", "= true", "> 8", "> x"]),
    "times in text": (
        pa.string(),
        ["2024-01-30T23:00:00-02:00", "2024-02-01T01:00:00+02:00"],
        [">= 2024-01-31", "< 2024-02-01", "= 2024-01-31T01:00:00"],
    ),
    "uuid in text": (pa.string(), [str(UUID(int=0xAB)).upper()], [f"= {UUID(int=0xAB)}"]),
}


def table_of(kind, values):
    """In groups of four rows: each value alone, beside a null and beside the next, and nulls alone.

    The unused column makes the file too large to be fetched whole.
    """
    column = [None] * 4
    for value, following in zip(values, [*values[1:], values[0]], strict=True):
        column += [value] * 4 + [value, None] * 2 + [value, following] * 2
    rows = make_rows(len(column)).append_column("x", pa.array(column, kind))
    return rows.append_column(
        "unused", [[random.Random(row).randbytes(20_000 // len(rows)) for row in range(len(rows))]]
    )


def outcome(place, condition):
    try:
        report = bineval.evaluate_files(
            place, label="label", score="score", where=f"x {condition}", curves=False
        )
    except ValueError as error:
        return type(error)
    return report.rows, report.to_dict()["results"][0]["metrics"]


@pytest.mark.parametrize("case", CASES)
def test_statistics_change_no_outcome(case, mock, tmp_path):
    kind, values, conditions = CASES[case]
    (tmp_path / "rows").write_bytes(as_parquet(table_of(kind, values), row_group_size=4))
    mock.upload(tmp_path / "rows", "s3://b/rows")
    expected = {condition: outcome(tmp_path / "rows", condition) for condition in conditions}
    with patch.dict(os.environ, mock.environment):
        assert {condition: outcome("s3://b/rows", condition) for condition in expected} == expected
    assert any(isinstance(each, tuple) for each in expected.values())


def test_a_float64_part_widens_the_scores_even_if_all_its_rows_are_ruled_out(mock, on_mock, tmp_path):
    """A score of 0.7 in float32 reaches the threshold 0.7 only if all scores are float32."""
    for day, kind in enumerate([pa.float32(), pa.float64()]):
        rows = make_rows(4000)
        rows = pa.table(
            {
                "label": rows["label"],
                "score": pa.array([0.7] * 4000, kind),
                "day": [day] * 4000,
                "unused": rows["score"],
            }
        )
        (tmp_path / f"{day}.parquet").write_bytes(as_parquet(rows))
    mock.upload(tmp_path, "s3://b/rows")
    local, remote = (
        on_mock.report(place, "--where", "day = 0", "--threshold", 0.7) for place in (tmp_path, "s3://b/rows")
    )
    assert remote | {"run": None} == local | {"run": None}
