"""`where` and `ignore_table_log` choose the rows that were meant, or refuse."""

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import bineval

DATA = {
    "y": [0, 1, 0, 1, 1],
    "s": [0.1, 0.9, 0.3, 0.2, 0.5],
    "x": ["a", "b", "c", "a,b", None],
    "n": [1, 2, 1000, 4, None],
}


@pytest.mark.parametrize("frame", [dict, pd.DataFrame, pl.DataFrame, pa.table])
@pytest.mark.parametrize(
    ("where", "kept"),
    [
        ("x in a,b", [0, 1]),
        ('x in "a,b",c', [2, 3]),
        ("x not in a,b", [2, 3]),
        ("n in 2,1_000", [1, 2]),
        ("x is null", [4]),
        ("n is not null", [0, 1, 2, 3]),
        (["x in a,b,c", "n not in 1,4"], [1, 2]),
    ],
    ids=str,
)
def test_lists_and_nulls(frame, where, kept):
    report = bineval.evaluate("y", "s", data=frame(DATA), where=where, by="s")
    assert {float(result.slice["s"]) for result in report.results[1:]} == {DATA["s"][row] for row in kept}


@pytest.mark.parametrize(("where", "message"), [("x!=a,c", "not in"), ("n>1k", '"n".*"1k"')])
def test_a_condition_that_cannot_be_meant_is_refused(where, message):
    with pytest.raises(ValueError, match=message):
        bineval.evaluate("y", "s", data=DATA, where=where)


def test_a_hudi_table_is_read_only_with_its_log_ignored(tmp_path):
    (tmp_path / ".hoodie").mkdir()
    pl.DataFrame(DATA).write_parquet(tmp_path / "part.parquet")
    with pytest.raises(ValueError, match="Hudi.*ignore_table_log=True"):
        bineval.evaluate_files(tmp_path, label="y", score="s")
    report = bineval.evaluate_files(tmp_path, label="y", score="s", ignore_table_log=True)
    assert (report.rows, report.roc_auc) == (5, 5 / 6)


@pytest.mark.parametrize("log", ["_delta_log", "_spark_metadata"])
def test_files_beside_an_empty_log_are_read_only_with_it_ignored(tmp_path, log):
    (tmp_path / log).mkdir()
    pl.DataFrame(DATA).write_parquet(tmp_path / "part.parquet")
    with pytest.raises(ValueError, match="the log of this Delta table|no rows"):
        bineval.evaluate_files(tmp_path, label="y", score="s")
    report = bineval.evaluate_files(tmp_path, label="y", score="s", ignore_table_log=True)
    assert (report.rows, report.roc_auc) == (5, 5 / 6)
