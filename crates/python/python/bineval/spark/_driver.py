"""The Spark jobs of one evaluation: count and summarize, shuffle and total, then fold."""

import json
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

from py4j.protocol import Py4JJavaError
from pyspark import RDD, SparkContext, StorageLevel
from pyspark.errors import PySparkException
from pyspark.sql import DataFrame

from bineval import _native
from bineval._errors import UsageError
from bineval._native import Answer
from bineval.spark import _tasks

ATTEMPTS = 3
# More than this are merged on the executors first, so that the driver's memory has a bound.
MOST_SUMMARIES = 32


class Driver:
    def __init__(
        self, context: SparkContext, keywords: dict[str, Any], inputs: list[str], reducers: int | None
    ) -> None:
        if reducers is not None and reducers < 1:
            raise UsageError(f"reducers is {reducers}: it must be at least 1")
        self.context = context
        self.reducers = reducers
        self.request = _native.Request(json.dumps(keywords))
        self.job = _native.SparkJob(self.request, inputs)
        self.tasks = _tasks.Tasks(keywords, context.getConf().get("spark.python.worker.memory", "512m"))

    def of_frame(self, frame: DataFrame) -> Answer:
        columns = frame.columns
        used = self.request.columns_among(columns)
        # Spark would read dots in a name, and could not tell names apart by their case.
        numbered = frame.toDF(*(f"c{place}" for place in range(len(columns))))
        selected = numbered.select(*(f"c{place}" for place in used))
        count = partial(self.tasks.count_batches, [columns[place] for place in used])
        return self._answer(lambda: selected.mapInArrow(count, _tasks.RECORD_SCHEMA).rdd, [])

    def of_files(self) -> Answer:
        tasks, listing = self.job.tasks(self.context.defaultParallelism)
        spread = self.context.parallelize(tasks, len(tasks))
        return self._answer(lambda: spread.mapPartitionsWithIndex(self.tasks.count_files), [listing])

    def _answer(self, count: Callable[[], RDD[Any]], summaries: list[bytes]) -> Answer:
        for _ in range(ATTEMPTS):
            # Kept, so that the rows are read once. On disk, it pushes none of the user's data out of memory.
            records = count().persist(StorageLevel.DISK_ONLY)
            try:
                answer = self._attempt(records, summaries)
            except (Py4JJavaError, PySparkException) as failure:
                refusal = _tasks.refusal_in(failure)
                if refusal is None:
                    raise
                raise refusal from None
            finally:
                # Unless this waits, a session that stops next logs an error. A lost executor must not cost the result.
                with suppress(Py4JJavaError):
                    records.unpersist(blocking=True)
            if answer is not None:
                return answer
        raise RuntimeError(
            f"in each of {ATTEMPTS} attempts, Spark lost a partition and got other rows on computing it again:"
            " write the rows to files or checkpoint them, and evaluate those"
        )

    def _attempt(self, records: RDD[_tasks.Record], summaries: list[bytes]) -> Answer | None:
        """None if the rows changed between two jobs."""
        summary = self.job.merge(summaries + self._summaries(records))
        reducers, cuts = self.job.cuts(summary, self.context.defaultParallelism, self.reducers)
        # Both jobs below read this one shuffle. Its keys are already the numbers of its partitions.
        shuffled = records.mapPartitions(partial(_tasks.route, cuts)).partitionBy(reducers, int)
        layout = self.job.layout(summary, shuffled.mapPartitions(self.tasks.totals).collect())
        if layout is None:
            return None
        folded = shuffled.mapPartitionsWithIndex(partial(self.tasks.fold, layout)).collect()
        return self.job.report(summary, layout, folded)

    def _summaries(self, records: RDD[_tasks.Record]) -> list[bytes]:
        numbered = records.mapPartitionsWithIndex(_tasks.summaries)
        if records.getNumPartitions() <= MOST_SUMMARIES:
            return numbered.values().collect()
        return numbered.partitionBy(MOST_SUMMARIES, int).values().mapPartitions(self.tasks.merge).collect()
