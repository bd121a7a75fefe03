"""The engine's `Cluster` by DataFrame operations alone, so that a classic session and Spark Connect take one path."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cache, partial, reduce
from itertools import count
from typing import Any

from pyspark import StorageLevel
from pyspark.sql import DataFrame, SparkSession

from bineval import _native
from bineval.spark._tasks import RECORD_SCHEMA, Tasks

# More than this are merged on the executors first, so that the driver's memory has a bound.
MOST_SUMMARIES = 32
MOST_PAGE_BYTES = 64 << 20
# A range of this many numbers has one in its last partition, on any cluster.
MORE_THAN_ANY_WORKERS = 1 << 20


class Cluster:
    """It serves one attempt at an answer. `table` has the rows, unless they are in files."""

    def __init__(
        self, spark: SparkSession, table: DataFrame | None, request: _native.Request, keywords: dict[str, Any]
    ) -> None:
        self._spark = spark
        self._table = table
        self._request = request
        self._tasks = Tasks(keywords, self._setting("spark.python.worker.memory", "512m"))
        self._kept: list[DataFrame] = []
        self._view: str | None = None
        self._workers = 0

    def workers(self) -> int:
        # Spark Connect does not tell its default parallelism, but cuts a range by it.
        if not self._workers:
            last = self._spark.range(MORE_THAN_ANY_WORKERS).where(f"id = {MORE_THAN_ANY_WORKERS - 1}")
            self._workers = last.selectExpr("spark_partition_id() + 1").collect()[0][0]
        return self._workers

    def page_bytes(self) -> int:
        limit = _bytes(self._setting("spark.driver.maxResultSize", "1g"))
        return min(limit // 2, MOST_PAGE_BYTES) or MOST_PAGE_BYTES

    def read_table(self, step: bytes) -> DataFrame:
        assert self._table is not None
        columns = self._table.columns
        used = self._request.columns_among(columns)
        # Spark would read dots in a name, and could not tell names apart by their case.
        numbered = self._table.toDF(*(f"c{place}" for place in range(len(columns))))
        selected = numbered.select(*(f"c{place}" for place in used))
        counted = _map(selected, partial(self._tasks.read_table, step, [columns[place] for place in used]))
        # Spark Connect resolves a plan anew for each job, with new seeds for SQL's rand(). A view is resolved once.
        self._view = f"bineval_{self._tasks.attempt}"
        counted.createTempView(self._view)
        return self._spark.table(self._view)

    def read_files(self, step: bytes, tasks: list[bytes]) -> DataFrame:
        numbers = self._spark.range(0, len(tasks), 1, len(tasks))
        return _map(numbers, partial(self._tasks.read_files, step, tasks))

    def perform(self, records: DataFrame, step: bytes) -> DataFrame:
        return _map(records, partial(self._tasks.perform, step))

    def select(self, records: DataFrame, column: str, lowest: int, highest: int) -> DataFrame:
        return records.where(f"{column} >= {lowest} AND {column} <= {highest}")

    def shuffle(self, tables: list[DataFrame], keys: int) -> DataFrame:
        slots = ", ".join(map(str, slots_of(keys)))
        slotted = reduce(lambda first, second: first.union(second), tables).selectExpr(
            "*", f"element_at(array({slots}), int(key) + 1) AS slot"
        )
        return slotted.repartition(keys, "slot").drop("slot").sortWithinPartitions("key", "kind")

    def keep(self, records: DataFrame) -> None:
        # On disk, it pushes none of the user's data out of memory.
        self._kept.append(records)
        records.persist(StorageLevel.DISK_ONLY)

    def release(self, records: DataFrame) -> None:
        self._kept = [kept for kept in self._kept if kept is not records]
        # Unless this waits, a session that stops next logs an error. A lost executor must not cost the result.
        with suppress(Exception):
            records.unpersist(blocking=True)

    def release_all(self) -> None:
        for records in reversed(self._kept):
            self.release(records)
        if self._view is not None:
            with suppress(Exception):
                self._spark.catalog.dropTempView(self._view)

    def collect(self, records: DataFrame) -> list[tuple[int, bytes]]:
        return sorted((key, bytes(message)) for _, key, message in records.collect())

    def collect_merged(self, records: DataFrame, step: bytes) -> list[bytes]:
        # One job gets the first few, and tells whether there are more.
        first = [row[0] for row in records.selectExpr(f"if(key < {MOST_SUMMARIES}, message, NULL)").collect()]
        messages = [bytes(message) for message in first if message is not None]
        if len(messages) == len(first):
            return messages
        grouped = records.selectExpr("kind", f"key % {MOST_SUMMARIES} AS key", "message")
        merged = self.perform(self.shuffle([grouped], MOST_SUMMARIES), step)
        return [message for _, message in self.collect(merged)]

    def _setting(self, name: str, default: str) -> str:
        return self._spark.conf.get(name, default) or default


def _map(table: DataFrame, task: Callable[[Iterable[Any]], Iterator[Any]]) -> DataFrame:
    return table.mapInArrow(task, RECORD_SCHEMA)


@cache
def slots_of(partitions: int) -> list[int]:
    """For each partition, a number that Spark's hash sends there. By their own keys, a third of reducers would share."""
    slots: dict[int, int] = {}
    for number in count():
        slots.setdefault(_spark_hash(number) % partitions, number)
        if len(slots) == partitions:
            break
    return [slots[partition] for partition in range(partitions)]


def _spark_hash(number: int) -> int:
    """MurmurHash3 of a 32-bit integer, with the seed 42. Were Spark's another, only the balance of tasks would suffer."""

    def times(value: int, factor: int) -> int:
        return value * factor & 0xFFFFFFFF

    def rotated(value: int, bits: int) -> int:
        return (value << bits | value >> 32 - bits) & 0xFFFFFFFF

    state = 42 ^ times(rotated(times(number, 0xCC9E2D51), 15), 0x1B873593)
    state = (times(rotated(state, 13), 5) + 0xE6546B64 & 0xFFFFFFFF) ^ 4
    state = times(state ^ state >> 16, 0x85EBCA6B)
    state = times(state ^ state >> 13, 0xC2B2AE35)
    return int.from_bytes((state ^ state >> 16).to_bytes(4), signed=True)


def _bytes(size: str) -> int:
    """Of a size in Spark's settings, such as `16m`."""
    found = re.fullmatch(r"(\d+)([kmgtp]?)b?", size.strip().lower())
    return int(found[1]) * 1024 ** ["", *"kmgtp"].index(found[2]) if found else 0
