"""Columns of every library give what the same rows in a file would, and bad ones a clear error."""

import tracemalloc

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

import bineval

LABELS, SCORES = [0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8]

WITH_NULLS = {
    "list": list,
    "objects": lambda values: np.array(values, dtype=object),
    "pandas": pd.Series,
    "pandas objects": lambda values: pd.Series(values, dtype=object),
    "pandas nullable": lambda values: pd.Series(values).convert_dtypes(),
    "pandas category": pd.Categorical,
    "polars": pl.Series,
    "pyarrow": pa.array,
    "pyarrow slice": lambda values: pa.array(values[:3] + values)[3:],
    "pyarrow chunks": lambda values: pa.chunked_array(
        [pa.array(values)[a:b] for a, b in [(0, 1), (1, 1), (1, 9)]]
    ),
    "pyarrow dictionary": lambda values: pa.array(values).dictionary_encode(),
}


@pytest.mark.parametrize("kind", WITH_NULLS)
@pytest.mark.parametrize("classes", [(0, 1), (False, True), ("no", "yes")])
def test_nulls_and_text(kind, classes):
    wrap = WITH_NULLS[kind]
    labels = wrap([*(classes[label] for label in LABELS), None, classes[1]])
    scores, groups = wrap([*SCORES, 0.5, None]), wrap(["a", None, "a", None, "b", "b"])
    report = bineval.evaluate(labels, scores, by=groups, missing="drop")
    assert (report.roc_auc, report.rows, report.rows_dropped) == (0.75, 4, 2)
    assert [result.slice for result in report.results] == [{}, {"by": "a"}, {"by": None}]
    with pytest.raises(ValueError, match=r'index 4, column "label": the value is missing.*missing="drop"'):
        bineval.evaluate(labels, scores)


@pytest.mark.parametrize(
    "dtype", ["?", "i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", ">i4", "f2", "f4", ">f8", "g"]
)
def test_numpy_types(dtype):
    report = bineval.evaluate(np.array(LABELS, dtype), np.array([0, 1, 1, 1], dtype), np.ones(4, dtype))
    assert report.roc_auc == 0.75


def test_numpy_layouts():
    unaligned = np.frombuffer(b"." + np.array(SCORES).tobytes(), offset=1)
    for scores in (np.c_[SCORES, SCORES][:, 1], np.c_[SCORES], np.array(SCORES[::-1])[::-1], unaligned):
        assert bineval.evaluate(np.array(["no", "no", "yes", "yes"]), scores).roc_auc == 0.75


def test_masked_values_are_missing():
    labels = np.ma.masked_array([*LABELS, 1, 1], [0, 0, 0, 0, 1, 0])
    scores = np.ma.masked_array([*SCORES, 0, 0], [0, 0, 0, 0, 0, 1])
    assert bineval.evaluate(labels, scores, missing="drop").roc_auc == 0.75


@pytest.mark.parametrize("wrap", [np.asarray, pd.Series, pl.Series, pa.array])
def test_float32_stays_float32_and_is_not_copied(wrap):
    labels, scores = wrap(np.arange(10**6) % 2), wrap(np.full(10**6, 0.7, np.float32))
    held_by_arrow = pa.total_allocated_bytes()
    tracemalloc.start()
    report = bineval.evaluate(labels, scores, threshold=0.7)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    # As a float64, this score would be below the threshold.
    assert report.thresholds[0]["predicted_positive"] == 10**6
    assert peak < 10**6
    assert pa.total_allocated_bytes() <= held_by_arrow


@given(st.lists(st.lists(st.integers(0, 50), max_size=5), min_size=3, max_size=3))
def test_chunks_need_not_line_up(cuts):
    random = np.random.default_rng(0)
    columns = [random.random(50) < 0.5, random.random(50), random.random(50)]
    chunked = [
        pa.chunked_array(np.split(column, sorted(at))) for column, at in zip(columns, cuts, strict=True)
    ]
    assert bineval.evaluate(*chunked).metrics == pytest.approx(bineval.evaluate(*columns).metrics, rel=1e-12)


@pytest.mark.parametrize("frame", [dict, pd.DataFrame, pl.DataFrame, pa.table, pa.record_batch])
def test_named_columns(frame):
    data = frame({"Y": [*LABELS, 9], "p": [[1 - p, p] for p in [*SCORES, 0]], "day": [1, 1, 1, 1, 2]})
    if frame is dict:
        data["p"], data["unusable"] = pa.array(data["p"]), object()
    assert bineval.evaluate("y", "p[1]", data=data, where="day < 2").roc_auc == 0.75
    with pytest.raises(ValueError, match='there is no column "q" for score=; there are: "Y", "p", "day"'):
        bineval.evaluate("y", "q", data=data)


def test_mappings_name_scores_and_slicings():
    days = np.array(["2024-01-31", "2024-02-01"] * 2, "datetime64[D]")
    report = bineval.evaluate(LABELS, {"old": SCORES, "new": LABELS}, by={'a, "b"': [True] * 4, "day": days})
    slices = [{}, {'a, "b"': "true"}, {"day": "2024-01-31"}, {"day": "2024-02-01"}]
    found = [(result.score, result.slice) for result in report.results]
    assert found == [(score, part) for score in ("old", "new") for part in slices]


@pytest.mark.parametrize(
    ("groups", "names"),
    [
        (pd.cut(SCORES, [0, 0.5, 1]), ["(0.0, 0.5]", "(0.5, 1.0]"]),
        (pd.PeriodIndex(["2024-01", None] * 2, freq="M"), ["2024-01", None]),
        (pl.Series([7, 7.0, "a", "a"], dtype=pl.Object), ["7", "a"]),
        (pl.Series(["a", "b"] * 2, dtype=pl.Enum(["b", "a"])), ["a", "b"]),
        (["a", pd.NA, pd.NaT, np.nan], ["a", None]),
    ],
)
def test_slices_are_named_as_their_values_print(groups, names):
    assert [result.slice["by"] for result in bineval.evaluate(LABELS, SCORES, by=groups).results[1:]] == names


def test_names_and_arrays_do_not_mix():
    with pytest.raises(TypeError, match="by its name"):
        bineval.evaluate("y", "p", data={"y": LABELS, "p": SCORES}, by=np.array(["y"] * 4))


def test_pandas_needs_no_pyarrow(script):
    source = """
import sys
sys.modules["pyarrow"] = None
import bineval, pandas as pd
labels, scores = pd.Series(["no", "yes", None, "no"]), pd.Series([0.1, 0.7, 0.2, None], dtype="Float32")
print(bineval.evaluate(labels, scores, missing="drop", threshold=0.7).thresholds[0]["accuracy"])
"""
    assert script(source) == "1.0"


@pytest.mark.parametrize(
    ("labels", "scores", "error", "message"),
    [
        ([], [], ValueError, "no rows"),
        (LABELS, SCORES[:3], ValueError, '"label" has 4 rows, but "score" has 3'),
        ([0, 1, 2, 1], SCORES, ValueError, "index 2.*third class.*positive= and one_vs_rest=True"),
        (["cat", "dog"] * 2, SCORES, ValueError, "positive="),
        (LABELS, [0.1, "--logits", 0.2, 0.3], ValueError, '"--logits" is not a number'),
        (LABELS, [0.5, 1, 2**60, 2**60 + 1], ValueError, "beyond 2"),
        (LABELS, [0, 1, 2**70, 2**70 + 1], ValueError, "beyond 2"),
        (LABELS, np.c_[SCORES, SCORES], ValueError, r"\[:, 1\]"),
        (LABELS, np.array(SCORES, complex), TypeError, "complex128"),
        (LABELS, pa.array([[0.1]] * 4, pa.list_view(pa.float64())), ValueError, "Arrow"),
        ("y", "p", TypeError, "data="),
        (LABELS, "score", TypeError, "expected an array"),
    ],
)
def test_bad_columns(labels, scores, error, message):
    with pytest.raises(error, match=message):
        bineval.evaluate(labels, scores)
