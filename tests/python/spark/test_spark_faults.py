"""Tasks fail, executors are lost and rows change, and the number is still right or there is none."""

from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from pyspark import TaskContext
from spark_rows import EVERYTHING, assert_same, make_rows, write_parts

import bineval
import bineval.spark
from bineval.spark._cluster import Cluster

KEYWORDS = {"label": "label", "score": "wide", **EVERYTHING}


def failing_once(marks):
    """Passes a partition on, and on its first attempt fails after the last item."""

    def through(items):
        yield from items
        task = TaskContext.get()
        if task.partitionId() == 1 and task.attemptNumber() == 0:
            Path(marks, str(task.stageId())).touch()
            raise OSError("the first attempt fails")

    return through


def changing_frame(spark, log):
    """Other rows on each computation. `log` gets each partition's, numbered in turn."""

    def draw(batches):
        list(batches)
        partition = TaskContext.get().partitionId()
        turn = len(list(log.glob(f"{partition}-*")))
        random = np.random.default_rng([partition, turn])
        scores = random.random(5000)
        table = pa.table({"label": random.random(5000) < scores, "wide": scores})
        pq.write_table(table, log / f"{partition}-{turn}")
        yield from table.to_batches()

    return spark.range(0, 2, 1, 2).mapInArrow(draw, "label boolean, wide double")


def latest_rows(log):
    return bineval.evaluate_files([max(log.glob(f"{partition}-*")) for partition in (0, 1)], **KEYWORDS)


def lose_cached_counts(monkeypatch, times):
    summarize, remaining = Cluster.collect_merged, iter(range(times))

    def summarize_then_lose(cluster, records, step):
        summaries = summarize(cluster, records, step)
        if next(remaining, None) is not None:
            cluster._kept[0].unpersist(blocking=True)
        return summaries

    monkeypatch.setattr(Cluster, "collect_merged", summarize_then_lose)


def test_a_task_that_fails_once_in_every_stage_counts_once(spark, tmp_path, monkeypatch):
    folder, marks = write_parts(make_rows(50_000), tmp_path / "rows", 2), tmp_path / "marks"
    marks.mkdir()
    expected, fail = bineval.evaluate_files(folder, **KEYWORDS), failing_once(marks)
    frame = spark.read.parquet(str(folder))
    assert_same(bineval.spark.evaluate(frame.mapInArrow(fail, frame.schema), **KEYWORDS), expected)
    assert len(list(marks.iterdir())) == 1

    perform = Cluster.perform

    def perform_then_fail(cluster, records, step):
        sent = perform(cluster, records, step)
        return sent.mapInArrow(fail, sent.schema)

    monkeypatch.setattr(Cluster, "perform", perform_then_fail)
    keywords = {"label": "label", "baseline": "wide", "candidate": "other"}
    found = bineval.spark.compare_files(spark, folder, reducers=2, **keywords)
    assert_same(found, bineval.compare_files(folder, **keywords))
    assert len(list(marks.iterdir())) == 1 + 4


def test_a_failure_of_the_frame_itself_is_passed_on(spark):
    def broken(batches):
        yield from batches
        raise OSError("the source is gone")

    frame = spark.range(0, 2, 1, 1).mapInArrow(broken, "id long")
    with pytest.raises(Exception, match="the source is gone"):
        bineval.spark.evaluate(frame, label="id", score="id")


def test_a_nondeterministic_frame_is_read_once(spark, tmp_path):
    found = bineval.spark.evaluate(changing_frame(spark, tmp_path), reducers=2, **KEYWORDS)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["0-0", "1-0"]
    assert_same(found, latest_rows(tmp_path))


def test_rows_that_change_between_jobs_are_evaluated_afresh(spark, tmp_path, monkeypatch):
    lose_cached_counts(monkeypatch, times=1)
    found = bineval.spark.evaluate(changing_frame(spark, tmp_path), reducers=2, **KEYWORDS)
    assert len(list(tmp_path.iterdir())) == 2 * 3
    assert_same(found, latest_rows(tmp_path))


def test_rows_that_always_change_give_an_error(spark, tmp_path, monkeypatch):
    lose_cached_counts(monkeypatch, times=99)
    with pytest.raises(RuntimeError, match="got other rows"):
        bineval.spark.evaluate(changing_frame(spark, tmp_path), **KEYWORDS)


def test_the_same_rows_computed_again_in_another_order_need_no_second_attempt(spark, tmp_path, monkeypatch):
    def scramble(batches):
        table = pa.Table.from_batches(batches)
        random = np.random.default_rng(TaskContext.get().taskAttemptId())
        yield from table.take(random.permutation(len(table))).to_batches()

    lose_cached_counts(monkeypatch, times=99)
    frame = spark.read.parquet(str(write_parts(make_rows(100_000), tmp_path, 2)))
    keywords = {"label": "label", "score": "ties", "weight": "weight"}
    found = bineval.spark.evaluate(frame.mapInArrow(scramble, frame.schema), reducers=2, **keywords)
    assert_same(found, bineval.evaluate_files(tmp_path, **keywords), weighted=True)


def test_losing_the_executors_between_totals_and_partials(spark, tmp_path, monkeypatch):
    context, collect, jobs = spark.sparkContext._jsc.sc(), Cluster.collect, []

    def collect_then_lose(cluster, records):
        jobs.append(collect(cluster, records))
        if len(jobs) == 1:
            for executor in context.getExecutorIds().mkString(",").split(","):
                assert context.killAndReplaceExecutor(executor)
        return jobs[-1]

    monkeypatch.setattr(Cluster, "collect", collect_then_lose)
    found = bineval.spark.evaluate(changing_frame(spark, tmp_path), reducers=2, **KEYWORDS)
    assert len(jobs) == 2 * 2
    assert_same(found, latest_rows(tmp_path))
