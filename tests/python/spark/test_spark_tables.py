"""Tasks read the live rows of a table, and the log of a real stream is understood."""

import pyarrow.parquet as pq
import pytest
from local_cluster import LocalCluster
from spark_rows import assert_same
from tables.delta_log import DeltaLog
from tables.examples import REPLACED, WRITERS
from tables.iceberg_log import IcebergLog
from tables.rows import assert_holds, joined, make_rows, without

import bineval

QUESTIONS = [
    (["evaluate"], {"score": "s", "by": "city"}),
    (["compare"], {"baseline": "old", "candidate": "s", "gauc": "city"}),
    (["threshold"], {"score": "s", "maximize": "f1"}),
    (["curve", "roc"], {"score": "s", "where": "city=Oslo"}),
]


def assert_tasks_read(cluster, path, rows, **keywords):
    found = cluster.ask("evaluate", path, label="y", score="s", **keywords)
    assert (found.rows, found.roc_auc) == (len(rows), bineval.evaluate("y", "s", data=rows).roc_auc)
    return found


@pytest.mark.parametrize("kind", WRITERS)
def test_every_question(tmp_path, kind):
    example = WRITERS[kind](tmp_path)
    assert assert_tasks_read(LocalCluster(), tmp_path, example.rows).tables == [example.head]
    for (question, *first), keywords in QUESTIONS:
        found = LocalCluster().ask(question, *first, tmp_path, label="y", **keywords)
        assert_same(found, getattr(bineval, f"{question}_files")(*first, tmp_path, label="y", **keywords))


@pytest.mark.parametrize(("kind", "version"), [("delta", 1), ("iceberg", 101)])
def test_an_earlier_version(tmp_path, kind, version):
    WRITERS[kind](tmp_path)
    assert_tasks_read(LocalCluster(), tmp_path, REPLACED, table_version=version)


@pytest.mark.parametrize("kind", ["delta", "iceberg"])
def test_tasks_share_the_row_groups_of_a_file_with_deletes(tmp_path, kind):
    rows, positions = make_rows(count=60_000), [*range(0, 60_000, 7), *range(9001, 9006), 59_999]
    if kind == "delta":
        log = DeltaLog(tmp_path)
        log.commit(action := log.add(rows, row_group_size=9000))
        log.delete(action, sorted(set(positions)))
    else:
        log = IcebergLog(tmp_path)
        log.commit(file := log.data(rows, row_group_size=9000))
        log.commit(
            log.position_deletes((file, positions[::2])), log.equality_deletes({"id": positions[1::2]})
        )
    cluster = LocalCluster(3)
    assert_tasks_read(cluster, tmp_path, without(rows, positions))
    assert len(cluster.tasks) == 3


def test_tasks_read_the_snapshot_that_was_listed(tmp_path):
    log, rows = DeltaLog(tmp_path), make_rows()
    log.commit(action := log.add(rows))

    class Committing(LocalCluster):
        def read_files(self, step, tasks):
            log.delete(action, [1, 2, 3])
            return super().read_files(step, tasks)

    assert assert_tasks_read(Committing(), tmp_path, rows).tables == [{"format": "delta", "version": 1}]


def test_what_the_file_sink_of_a_stream_wrote(spark, tmp_path):
    source, sink, parts = (
        tmp_path / "source",
        tmp_path / "the sink",
        [make_rows(0), make_rows(100), make_rows(200)],
    )
    source.mkdir()
    for number, rows in enumerate(parts):
        pq.write_table(rows, source / f"{number}.parquet")
    reader = spark.readStream.schema("id long, y int, s double, old double, city string")
    writer = reader.option("maxFilesPerTrigger", 1).parquet(str(source)).writeStream.partitionBy("city")
    writer = writer.option("checkpointLocation", str(tmp_path / "checkpoint")).trigger(availableNow=True)
    interval = "spark.sql.streaming.fileSink.log.compactInterval"
    spark.conf.set(interval, 2)
    try:
        assert writer.start(str(sink), format="parquet").awaitTermination(120)
    finally:
        spark.conf.unset(interval)
    pq.write_table(make_rows(300).drop_columns("city"), sink / "city=Oslo/part-of-a-failed-task.parquet")
    assert (sink / "_spark_metadata/1.compact").exists()
    assert assert_holds(sink, joined(*parts)).tables == [{"format": "spark_streaming", "version": 2}]
