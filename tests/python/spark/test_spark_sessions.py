"""Every question on a real cluster, through a classic session and through Spark Connect."""

import numpy as np
import pytest
from spark_rows import assert_close, assert_same, make_rows, write_parts

import bineval
import bineval.spark
from bineval.spark._cluster import Cluster, slots_of

KEYWORDS = {"label": "label", "weight": "weight", "by": "country"}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return write_parts(make_rows(20_000), tmp_path_factory.mktemp("rows"), 2)


@pytest.fixture(autouse=True)
def nothing_stays_on_the_executors(spark, request):
    session = request.getfixturevalue("either") if "either" in request.fixturenames else spark
    yield
    assert not spark.sparkContext._jsc.getPersistentRDDs()
    assert not session.catalog.listTables()


def test_a_comparison_with_everything(either, folder, tmp_path):
    keywords = {"baseline": "wide", "candidate": ["other", "ties"], "at": "fpr<=0.1", **KEYWORDS}
    keywords |= {"gauc": "user", "cluster": "household"}
    page = tmp_path / "report.html"
    found = bineval.spark.compare(either.read.parquet(str(folder)), reducers=2, html=page, **keywords)
    assert_same(found, bineval.compare_files(folder, **keywords), weighted=True)
    assert "<svg" in page.read_text()


def test_thresholds_of_files(either, folder):
    keywords = {"score": "wide", "maximize": "recall", "subject_to": "precision>=0.9", **KEYWORDS}
    found = bineval.spark.threshold_files(either, folder, reducers=2, **keywords)
    assert_same(found, bineval.threshold_files(folder, **keywords), weighted=True)


def test_a_curve_and_a_state_larger_than_the_driver_may_collect(either, tmp_path):
    folder, state = write_parts(make_rows(200_000), tmp_path / "rows", 2), tmp_path / "state"
    keywords = {"label": "label", "score": "wide", "weight": "weight", "points": "all"}
    found = bineval.spark.curve("roc", either.read.parquet(str(folder)), save_state=state, **keywords)
    assert state.stat().st_size > 2 << 20
    for source in (folder, state):
        for name, column in bineval.curve_files("roc", source, **keywords).points.items():
            np.testing.assert_allclose(found.points[name], column, rtol=1e-12)


def test_a_state_of_more_pages_than_one_copy_serves(connect, tmp_path, monkeypatch):
    folder, state = write_parts(make_rows(200), tmp_path / "rows", 1), tmp_path / "state"
    keywords = {"label": "label", "score": "wide", "by": ["hour", "country"]}
    monkeypatch.setattr(Cluster, "page_bytes", lambda cluster: 1)
    bineval.spark.evaluate_files(connect, folder, save_state=state, **keywords)
    assert_same(bineval.evaluate_files(state, **keywords), bineval.evaluate_files(folder, **keywords))


def test_rows_that_differ_at_each_reading_are_read_once(either):
    frame = either.sql("SELECT rand() < 0.5 AS y, rand() AS a, rand() AS b FROM range(0, 1000, 1, 2)")
    assert bineval.spark.compare(frame, label="y", baseline="a", candidate="b").rows == 1000


def test_a_bad_value_is_refused_in_the_loaders_words(either):
    frame = either.sql("SELECT id % 2 AS y, nullif(id, 7) AS s FROM range(0, 10, 1, 2)")
    with pytest.raises(bineval.DataError, match='^partition 1, row 3, column "s": the value is missing'):
        bineval.spark.evaluate(frame, label="y", score="s")


def test_reports_of_every_kind_become_data_frames(either):
    rows = {"y_true": [0, 1, 0, 1], "by": {"part": ["a", "a", None, None]}}
    first, second = [0.1, 0.4, 0.9, 0.8], [0.2, 0.3, 0.1, 0.5]
    for report in (
        bineval.compare(baseline=first, candidate=second, require="delta.roc_auc > 0", **rows),
        bineval.curve("roc", y_score=first, **rows),
    ):
        frame = bineval.spark.to_dataframe(either, report)
        assert [row.asDict() for row in frame.collect()] == report.to_arrow().to_pylist()
    assert frame.select("`slice.part`").columns == ["slice.part"]


def test_states_of_two_frames_compare_as_samples_and_the_callers_cache_stays(spark, folder, tmp_path):
    frame, keywords = (
        spark.read.parquet(str(folder)).select("label", "wide", "hour").cache(),
        {"label": "label", "score": "wide"},
    )
    for name, where in (("early", "hour<6"), ("late", "hour>=6")):
        bineval.spark.evaluate(frame, where=where, save_state=tmp_path / name, **keywords)
    assert frame.storageLevel.useMemory
    frame.unpersist(blocking=True)
    found = bineval.compare_files(tmp_path / "late", against=tmp_path / "early", **keywords)
    expected = bineval.compare_files(folder, where="hour>=6", against_where="hour<6", **keywords)
    assert_close(found.delta, expected.delta, "delta")


def test_each_reducer_has_a_partition_of_its_own(spark):
    for keys in (1, 2, 7, 500):
        slots = spark.createDataFrame([[slot] for slot in slots_of(keys)], "slot int").coalesce(1)
        assert [row[0] for row in slots.selectExpr(f"pmod(hash(slot), {keys})").collect()] == list(
            range(keys)
        )
