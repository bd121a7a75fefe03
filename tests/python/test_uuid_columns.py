"""A UUID in memory is its usual 36 characters, whichever library holds it."""

from uuid import UUID

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import bineval

FIRST, SECOND = "123e4567-e89b-12d3-a456-426614174000", "00000000-0000-0000-0000-0000000000ff"
IDS = [UUID(FIRST), UUID(FIRST), UUID(SECOND), UUID(SECOND), None]
ARROW = pa.array([each and each.bytes for each in IDS], pa.uuid())
COLUMNS = {
    "list": IDS,
    "pyarrow": ARROW,
    "pyarrow in chunks": pa.chunked_array([ARROW[:1], ARROW[1:]]),
    "pandas objects": pd.Series(IDS),
    "pandas on Arrow": pd.Series(ARROW, dtype=pd.ArrowDtype(pa.uuid())),
    "polars objects": pl.Series(IDS, dtype=pl.Object),
}


@pytest.fixture(params=COLUMNS)
def data(request):
    return {"y": [0, 1, 0, 1, 1], "s": [0.1, 0.9, 0.3, 0.2, 0.5], "id": COLUMNS[request.param]}


def test_slices_and_groups(data):
    report = bineval.evaluate("y", "s", data=data, by="id")
    assert {each.slice["id"]: each.roc_auc for each in report.results[1:]} == {
        FIRST: 1,
        SECOND: 0,
        None: None,
    }
    assert bineval.evaluate("y", "s", data=data, gauc="id", missing="drop").gauc == 0.5


@pytest.mark.parametrize(
    ("where", "rows", "auc"),
    [(f"id={FIRST}", 2, 1), (f"id!={FIRST}", 2, 0), (f"id in {FIRST},{SECOND}", 4, 0.75)],
)
def test_filters(data, where, rows, auc):
    report = bineval.evaluate("y", "s", data=data, where=where)
    assert (report.rows, report.roc_auc) == (rows, auc)
