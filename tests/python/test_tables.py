"""Reports as typed tables, and as flat dictionaries."""

import csv
import json
import math

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import bineval

LABELS, SCORES = [0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8]
ASKED = {
    "evaluate": (bineval.evaluate_files, {"score": ["old", "new"], "ci": 0.9, "require_slices": "ks>0.6"}),
    "binned": (bineval.evaluate_files, {"score": "new", "method": "binned", "weight": "old"}),
    "compare": (bineval.compare_files, {"baseline": "old", "candidate": "new", "at": ["fpr<=0.1", "tp>999"]}),
    "threshold": (bineval.threshold_files, {"score": "new", "maximize": "f1", "subject_to": "tp>=60"}),
    "curve": (lambda path, **keywords: bineval.curve_files("gains", path, **keywords), {"score": "new"}),
}


@pytest.fixture(params=ASKED)
def report(request, payments):
    function, keywords = ASKED[request.param]
    return function(payments, label="fraud", by=["channel", ("channel", "fraud")], **keywords)


def test_a_table_holds_what_the_csv_does(report, tmp_path):
    report.save(tmp_path / "report.csv")
    with open(tmp_path / "report.csv", newline="") as file:
        printed = list(csv.DictReader(file))
    table = report.to_arrow()
    assert table.column_names == list(printed[0])
    parsers = {pa.float64(): float, pa.int64(): int, pa.bool_(): json.loads, pa.string(): str}
    for name, column in zip(table.column_names, table.columns, strict=True):
        assert column.to_pylist() == [
            parsers[column.type](row[name]) if row[name] else None for row in printed
        ]


def test_the_three_libraries_agree(report):
    table = report.to_arrow()
    assert report.to_polars().equals(pl.from_arrow(table))
    assert report.to_polars().schema == pl.from_arrow(table).schema
    assert pa.Table.from_pandas(report.to_pandas()).to_pydict() == table.to_pydict()


def test_the_whole_population_is_not_the_null_slice():
    texts = [None, "'é", "=1+1", "007", "null", "a\0\x1b\n", "NaN"]
    report = bineval.evaluate([0, 1] * 7, {"=s": [0.2, 0.7] * 7}, by={"^c$": [*np.repeat(texts, 2)]})
    frame = report.to_pandas().astype(object)
    for rows in (
        report.to_arrow().to_pylist(),
        report.to_polars().to_dicts(),
        frame.where(frame.notna(), None).to_dict("records"),
    ):
        found = [(row["score"], row["slice"], row["slice.^c$"], row["rows"]) for row in rows]
        assert found[0] == ("=s", None, None, 14)
        assert sorted(found[1:], key=repr) == sorted((("=s", "^c$", text, 2) for text in texts), key=repr)


def test_a_column_has_its_type_even_if_every_row_is_null():
    keywords = {"at": "tp>=9", "require_slices": "ks>0", "min_rows": 9, "cost_fp": 1, "cost_fn": 1}
    with pytest.warns(UserWarning, match="hides every slice"):
        report = bineval.evaluate(LABELS, [1, 4, 3, math.inf], by=LABELS, **keywords)
    table = report.to_arrow()
    types = {"log_loss": "double", "at.0.tp": "int64", "gate1.passed": "bool", "gate1.reason": "string"}
    assert {name: str(table[name].type) for name in types if table[name].null_count == 1} == types
    assert (table["tp"].type, table["cost"].type) == (pa.int64(), pa.float64())
    assert table["best.youden.threshold"].to_pylist() == [math.inf]
    dtypes = report.to_pandas().dtypes
    assert [str(dtypes[name]) for name in ("rows", *types)] == [
        "int64",
        "float64",
        "Int64",
        "boolean",
        "string",
    ]
    assert bineval.evaluate(LABELS, SCORES, [1, 1, 1, 1]).to_arrow()["tp"].type == pa.float64()


def test_further_thresholds_add_columns_and_no_rows():
    frame = bineval.evaluate(LABELS, SCORES, threshold=[0.5, 0.2], by=list("abab")).to_pandas()
    assert (len(frame), frame.recall[0], frame["thresholds.1.recall"][0]) == (3, 0.5, 1)
    frame = bineval.compare(LABELS, SCORES, SCORES[::-1], threshold=[0.5, 0.2]).to_pandas()
    assert (len(frame), frame["baseline.thresholds.1.tp"][0], frame["candidate.thresholds.1.tp"][0]) == (
        1,
        2,
        1,
    )


def test_a_side_that_lacks_a_slice_is_null():
    data = {"y": LABELS * 2, "s": SCORES * 2, "day": [1] * 4 + [2] * 4, "c": list("aaaaabab")}
    report = bineval.compare("y", score="s", data=data, by="c", where="day=2", against_where="day=1")
    last = report.to_polars().row(-1, named=True)
    assert (last["slice.c"], last["baseline.rows"], last["baseline.tp"], last["candidate.tp"]) == (
        "b",
        0,
        None,
        1,
    )


def test_a_curve_without_points_has_an_empty_table():
    report = bineval.curve("calibration", LABELS, [1, 4, 3, 8])
    assert [len(table) for table in (report.to_arrow(), report.to_pandas(), report.to_polars())] == [0, 0, 0]
    assert report.to_arrow().schema.types == [pa.string()] + [pa.float64()] * 4


def test_a_frame_can_be_changed():
    frame = bineval.curve("roc", LABELS, SCORES).to_pandas()
    frame.loc[0, "fpr"] = 1
    assert isinstance(frame, pd.DataFrame) and frame.fpr[0] == 1


@pytest.mark.parametrize(
    ("wanted", "method"), [("pandas", "pandas"), ("polars", "polars"), ("pyarrow", "arrow")]
)
def test_each_library_is_enough_alone(wanted, method, script):
    source = f"""
import sys
class Absent:
    def find_spec(name, *_):
        if name in ("pandas", "polars", "pyarrow") and name != "{wanted}":
            raise ModuleNotFoundError(name, name=name)
sys.meta_path.insert(0, Absent)
import bineval
assert "{wanted}" not in sys.modules
print(len(bineval.evaluate({LABELS}, {SCORES}, by=list("abab"), require="ks>0").to_{method}()))
"""
    assert script(source) == "3"


def test_the_flat_dictionary_is_the_file_for_trackers(report, tmp_path):
    flat = report.to_flat_dict()
    assert flat["rows"] == 5000
    assert all(math.isfinite(value) for value in flat.values())
    if isinstance(report, bineval.CurveReport):
        assert flat["new.roc_auc"] == pytest.approx(0.9145766100066274)
    else:
        report.save(tmp_path / "run.metrics.json")
        assert flat == json.loads((tmp_path / "run.metrics.json").read_text())
