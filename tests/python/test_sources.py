"""`data=` in batches, tensors, and the names of columns."""

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.dataset
import pytest
from accumulators import LABELS, SCORES

import bineval

TABLE = pa.table({"y": LABELS, "s": SCORES})
NAMES = {"label": "y", "score": "s"}


def stream(batches, schema=TABLE.schema):
    return pa.RecordBatchReader.from_batches(schema, batches)


def breaking_off():
    yield from TABLE.to_batches() * 50
    raise OSError("the disk is gone")


def failing_sources():
    def check(batch):
        if batch["i"].max() > 900_000:
            raise OSError("the disk is gone")
        return batch

    counted = pl.LazyFrame({"i": np.arange(1_000_000)}).with_columns(y=pl.col("i") % 2, s=pl.col("i") / 2)
    query = "select i % 2 as y, if(i < 3e6, i, error('the disk is gone')) as s from range(4000000) rows(i)"
    return {
        "generator": lambda: stream(breaking_off()),
        "lazy": lambda: counted.map_batches(check, streamable=True, projection_pushdown=False),
        "duckdb": lambda: duckdb.connect().sql(query),
    }


@pytest.mark.parametrize("kind", failing_sources())
def test_a_stream_that_fails_midway_gives_no_report_and_adds_nothing(kind, tmp_path):
    source = failing_sources()[kind]
    with pytest.raises(bineval.DataError, match="the disk is gone"):
        bineval.evaluate(data=source(), save_state=tmp_path / "a.state", **NAMES)
    assert list(tmp_path.iterdir()) == []
    accumulator = bineval.Accumulator(**NAMES)
    accumulator.update(data=TABLE)
    with pytest.raises(bineval.DataError, match="the disk is gone"):
        accumulator.update(data=source())
    assert (accumulator.rows, accumulator.report().roc_auc) == (4, 0.75)


def test_a_bad_value_is_placed_among_all_the_batches():
    batches = TABLE.to_batches() * 3 + pa.table({"y": [0, 1], "s": [0.5, None]}).to_batches()
    with pytest.raises(bineval.DataError, match='index 13, column "s"'):
        bineval.evaluate(data=stream(batches), **NAMES)
    assert bineval.evaluate(data=stream(batches), missing="drop", **NAMES).rows_dropped == 1


def test_batches_are_freed_as_they_are_read():
    held = []

    def batches():
        for _ in range(200):
            held.append(pa.total_allocated_bytes())
            yield pa.record_batch({"y": pa.repeat(1, 10_000), "s": pa.repeat(0.5, 10_000)})

    assert bineval.evaluate(data=stream(batches()), threads=2, **NAMES).rows == 2_000_000
    assert max(held) - held[0] < 10 * 160_000


def test_a_lazy_source_is_asked_only_for_the_named_columns(tmp_path):
    odd = TABLE.rename_columns(["a.y", '^"s$'])
    names = {"label": "a.y", "score": '^"s$'}
    broken = pl.from_arrow(odd).lazy().with_columns(bad=pl.nth(0).cast(pl.String).str.to_date("%Y-%m"))
    assert bineval.evaluate(data=broken, **names).roc_auc == 0.75
    assert bineval.evaluate(data=duckdb.from_arrow(odd).project("*, error('read')"), **names).roc_auc == 0.75
    unreadable = odd.append_column("view", pa.array([[1]] * 4, pa.list_view(pa.int8())))
    assert bineval.evaluate(data=pyarrow.dataset.dataset(unreadable), **names).roc_auc == 0.75


def test_two_samples_need_a_source_that_can_be_read_again():
    table = pa.table({"y": LABELS * 2, "s": SCORES * 2, "day": [1] * 4 + [2] * 4})
    samples = {"where": "day=2", "against_where": "day=1", **NAMES}
    assert bineval.compare(data=pl.from_arrow(table).lazy(), **samples).delta["roc_auc"]["value"] == 0
    with pytest.raises(bineval.UsageError, match="only once"):
        bineval.compare(data=table.to_reader(), **samples)


def test_streams_that_are_no_tables_or_have_no_rows():
    with pytest.raises(bineval.UsageError, match="not a table"):
        bineval.evaluate(data=TABLE["y"], **NAMES)
    with pytest.raises(bineval.DataError, match="no rows"):
        bineval.evaluate(data=stream([]), **NAMES)
    with pytest.raises(bineval.DataError, match="whole row"):
        bineval.evaluate(data=pa.chunked_array([[{"y": 1, "s": 0.5}, None]]), **NAMES)


def test_the_producer_of_a_stream_may_call_bineval(script):
    source = """
import bineval, numpy as np, pyarrow as pa
table = pa.table({"y": np.arange(100_000) % 2, "s": np.arange(100_000.0)})
ours, other = (bineval.Accumulator(label="y", score="s", threads=1) for _ in range(2))
def batches():
    for _ in range(3):
        bineval.evaluate("y", "s", data=table)
        other.update(data=table)
        assert ours.rows == 0
        yield from table.to_batches()
print(bineval.evaluate("y", "s", data=pa.RecordBatchReader.from_batches(table.schema, batches())).rows)
ours.update(data=pa.RecordBatchReader.from_batches(table.schema, batches()))
print(ours.rows, other.rows)
"""
    assert script(source).split() == ["300000", "300000", "600000"]


class Tensor:
    """It has nothing but DLPack."""

    def __init__(self, values):
        self.values = np.array(values)

    def __dlpack__(self, **keywords):
        return self.values.__dlpack__(**keywords)

    def __dlpack_device__(self):
        return self.values.__dlpack_device__()


def test_host_tensors():
    labels, scores = Tensor(np.array(LABELS, bool)), Tensor(np.float32(SCORES)[:, None])
    assert bineval.evaluate(labels, scores, by=Tensor([7, 8, 7, 8])).results[2].slice == {"by": "8"}
    assert bineval.evaluate(labels, scores).roc_auc == 0.75
    with pytest.raises(bineval.DataError, match="shape"):
        bineval.evaluate(labels, Tensor(np.ones((4, 2))))


@pytest.mark.parametrize("make", [pd.DataFrame, pl.DataFrame])
def test_a_series_keeps_its_name(make):
    frame = make({"y": LABELS, "old": SCORES[::-1], "new": SCORES, "w": [1, 1, 1, 2]})
    report = bineval.evaluate(frame["y"], frame["new"], frame["w"], by=frame["y"])
    assert (report.score, report.run["weight"], report.results[1].slice) == ("new", "w", {"y": "0"})
    change = bineval.compare(frame["y"], frame["old"], frame["new"])
    assert (change.baseline.score, change.candidate.score) == ("old", "new")
    same = bineval.compare(frame["y"], frame["new"], frame["new"] * 0)
    assert (same.baseline.score, same.candidate.score, same.candidate.roc_auc) == (
        "baseline",
        "candidate",
        0.5,
    )


def test_a_column_is_given_once():
    with pytest.raises(TypeError, match="y_true and label="):
        bineval.evaluate("s", data=TABLE, **NAMES)
    with pytest.raises(TypeError, match="y_score, or score="):
        bineval.evaluate(data=TABLE, label="y")


@pytest.mark.parametrize(
    ("other", "message"),
    [({"y": [0, 1], "s": [0, 1]}, "'s' is int64 in a batch"), ({"s": [0.0], "y": [1]}, "has the columns")],
)
def test_a_batch_unlike_its_stream_is_refused(other, message):
    with pytest.raises(bineval.DataError, match=message):
        bineval.evaluate(data=stream([*TABLE.to_batches(), pa.record_batch(other)]), **NAMES)


def test_what_is_left_of_a_reader_gives_no_report():
    reader = stream(pa.table({"y": [0], "s": [np.nan]}).to_batches() + TABLE.to_batches() * 100)
    with pytest.raises(bineval.UsageError, match="no column"):
        bineval.evaluate(data=reader, label="y", score="p")
    with pytest.raises(bineval.DataError, match="missing"):
        bineval.evaluate(data=reader, **NAMES)
    with pytest.raises(bineval.UsageError, match="has been read"):
        bineval.evaluate(data=reader, missing="drop", **NAMES)


def test_objects_in_a_lazy_frame_are_refused():
    frame = pl.from_arrow(TABLE).with_columns(pl.Series("user", [1, 2, 1, 2], pl.Object))
    with pytest.raises(bineval.DataError, match="objects"):
        bineval.evaluate(data=frame.lazy(), gauc="user", **NAMES)
