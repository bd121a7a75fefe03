"""The engine's cluster as lists in one process, which is quick enough for many shapes and for lost messages."""

import pickle
from collections import defaultdict
from itertools import count, groupby
from unittest import mock

import pyspark.sql
from spark_rows import assert_same

import bineval
import bineval.spark
from bineval import _native
from bineval.spark import _ask

REPLY, PARCEL, SLICE_IDS, ROWS, KEPT_GROUPS, BULK = range(6)


class Table:
    """Partitions of records. As in Spark, they are computed anew for each job, unless they are kept."""

    def __init__(self, compute):
        self.compute, self.is_kept, self.kept = compute, False, None

    def partitions(self):
        if self.is_kept and self.kept is None:
            self.kept = self.compute()
        return self.kept if self.is_kept else self.compute()


class LocalCluster:
    """`tamper` is given the number of each shuffle and its records, whenever it is computed, and returns them."""

    def __init__(self, mappers=3, page_bytes=1 << 20, tamper=lambda number, records: records):
        self.workers, self.page_bytes, self.tamper = lambda: mappers, lambda: page_bytes, tamper
        self.attempts, self.collected, self.shuffled, self.most_kept = 0, [], [], 0

    def ask(self, question, *arguments, **keywords):
        """Calls a function of `bineval.spark` that reads files. The last of `arguments` names them."""
        session = mock.Mock(pyspark.sql.SparkSession)
        with mock.patch.object(_ask, "Cluster", self.begin_attempt):
            function = getattr(bineval.spark, f"{question}_files")
            return function(*arguments[:-1], session, arguments[-1], **{"threads": 1} | keywords)

    def check(self, question, *arguments, reducers=5, **keywords):
        """The answer must be one machine's, at the first attempt."""
        attempts = self.attempts
        found = self.ask(question, *arguments, label="label", reducers=reducers, **keywords)
        expected = getattr(bineval, f"{question}_files")(*arguments, label="label", **keywords)
        assert_same(found, expected, weighted=keywords.get("weight"))
        assert self.attempts == attempts + 1
        return found

    def begin_attempt(self, spark, table, request, keywords):
        self.attempts += 1
        self.request, self.shuffles, self.kept = request, count(), []
        return self

    def run(self, step, key, messages):
        return list(_native.SparkTask(self.request, step, key, messages))

    def read_files(self, step, tasks):
        self.step, self.tasks = step, tasks
        return Table(lambda: [self.run(step, key, [(0, task)]) for key, task in enumerate(tasks)])

    def perform(self, table, step):
        def of_partition(records):
            for key, own in groupby(records, key=lambda record: record[1]):
                yield from self.run(step, key, ((kind, message) for kind, _, message in own))

        return Table(lambda: [list(of_partition(records)) for records in table.partitions()])

    def select(self, table, column, lowest, highest):
        place = ["kind", "key"].index(column)
        return Table(
            lambda: [
                [each for each in part if lowest <= each[place] <= highest] for part in table.partitions()
            ]
        )

    def shuffle(self, tables, keys):
        number = next(self.shuffles)

        def compute():
            records = [record for table in tables for part in table.partitions() for record in part]
            self.shuffled.append(records)
            partitions = defaultdict(list)
            for record in sorted(self.tamper(number, records), key=lambda record: (record[1], record[0])):
                assert record[1] < keys
                # Two keys share a partition, as they may in Spark.
                partitions[record[1] // 2].append(record)
            return list(partitions.values())

        return Table(compute)

    def keep(self, table):
        table.is_kept = True
        self.kept.append(table)
        self.most_kept = max(self.most_kept, len(self.kept))

    def release(self, table):
        self.kept.remove(table)
        table.is_kept = False

    def release_all(self):
        self.kept.clear()

    def collect(self, table):
        found = sorted((key, message) for part in table.partitions() for _, key, message in part)
        self.collected.append(len(pickle.dumps(found)))
        return found

    def collect_merged(self, table, step):
        summaries = [(REPLY, message) for _, message in self.collect(table)]
        return [message for _, _, message in self.run(step, 0, summaries)]
