"""Passing over row groups by their statistics changes no report, and turns no refusal into one.

The oracle is the same file on disk, where statistics are not read.
"""

import os
import random
from datetime import UTC, date, datetime, timedelta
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
TIME_CONSTANTS = ["2024-01-31", "2024-01-31T09:00:00", "2024-01-31T11:00:00+02:00", "2024-01", "2024", "x"]

# A type, its values in the order of the file, and the constants that they are compared with.
CASES = {
    "int8": (pa.int8(), [-128, -1, 0, 1, 127], ["-128", "0", "0.5", "127", "300", "true", "1k"]),
    "int64": (pa.int64(), [-(2**63), 0, 2**53, 2**53 + 1, 2**63 - 1], [2**53, 2**53 + 1, 2**63, "-1e30"]),
    "uint32": (pa.uint32(), [0, 5, 2**31, 2**32 - 1], [-1, 5, 2**31, 2**32 - 1]),
    "uint64": (pa.uint64(), [0, 5, 2**63, 2**64 - 1], [-1, 5, 2**63, 2**64 - 1]),
    "bool": (pa.bool_(), [False, True], ["true", "0", "0.5"]),
    "float16": (pa.float16(), [-2.0, 0.0, 0.7, nan, 3.0], ["-1", "0.7", "3"]),
    "float32": (pa.float32(), [-inf, -0.0, 0.0, 0.1, nan, 0.7, inf], ["0", "-0.0", "0.1", "0.7", "1e300"]),
    "float64": (pa.float64(), [-inf, -0.0, 0.0, 0.1, nan, 0.7, inf], ["0", "0.1", "0.7", "inf", "NA"]),
    "decimal": (
        pa.decimal128(9, 2),
        list(map(Decimal, ["-1.5", "0.07", "0.7", "70"])),
        ["-1.5", "0.7", "70"],
    ),
    "date": (pa.date32(), DAYS, ["2024-01-31", "2024-01-31T09:00:00", "2024-01", "2024", "19753"]),
    "milliseconds": (pa.timestamp("ms"), TIMES, TIME_CONSTANTS),
    "nanoseconds": (pa.timestamp("ns"), TIMES, TIME_CONSTANTS),
    "zoned": (pa.timestamp("us", "Asia/Tokyo"), [time.replace(tzinfo=UTC) for time in TIMES], TIME_CONSTANTS),
    "words": (
        pa.string(),
        ["", "DE", "FR", "NA", "de", "é", "é" * 3000],
        ["DE", "E", "NA", "z", "DE,FR", "5"],
    ),
    "padded words": (pa.string(), [" FR", "DE", "DE ", "a"], ["DE", "FR"]),
    "numbers in text": (pa.string(), ["-1", "07", "10", "1e1", "7", "7.0", "9", "NA"], ["7", "10", "8", "x"]),
    "truths in text": (pa.string(), ["1", "TRUE", "false", "true"], ["true", "1"]),
    "times in text": (
        pa.string(),
        ["2024-01-30T23:00:00-02:00", "2024-01-31", "2024-01-31 09:00:00", "2024-02-01T01:00:00+02:00"],
        TIME_CONSTANTS,
    ),
    "uuid": (
        pa.uuid(),
        [UUID(int=n).bytes for n in (1, 0xAB, 2**127)],
        [str(UUID(int=0xAB)).upper(), "12ab"],
    ),
}


def table_of(kind, values):
    """In groups of four rows: each value alone, beside a null and beside the next, and nulls alone.

    The unused column makes the file too large to be fetched whole.
    """
    column = [None] * 4
    for value, following in zip(values, [*values[1:], values[0]], strict=True):
        column += [value] * 4 + [value, None] * 2 + [value, following] * 2
    rows = make_rows(len(column)).append_column("x", pa.array(column, kind))
    return rows.append_column("unused", [[random.Random(row).randbytes(600) for row in range(len(rows))]])


def conditions_on(constants):
    compared = [
        f"x {operator} {each}" for each in constants for operator in ("=", "!=", "<", "<=", ">", ">=")
    ]
    listed = [f"x {operator} {constants[0]},{constants[1]}" for operator in ("in", "not in")]
    return [*compared, *listed, "x is null", "x is not null"]


def outcome(place, condition):
    try:
        report = bineval.evaluate_files(place, label="label", score="score", where=condition, curves=False)
    except ValueError as error:
        return type(error)
    return report.rows, report.to_dict()["results"][0]["metrics"]


@pytest.mark.parametrize("case", CASES)
def test_statistics_change_no_outcome(case, mock, tmp_path):
    kind, values, constants = CASES[case]
    (tmp_path / "rows").write_bytes(as_parquet(table_of(kind, values), row_group_size=4))
    mock.upload(tmp_path / "rows", "s3://b/rows")
    expected = {condition: outcome(tmp_path / "rows", condition) for condition in conditions_on(constants)}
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
