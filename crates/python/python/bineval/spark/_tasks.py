"""What runs on the executors. Each function hands one partition's messages to the engine."""

import json
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain
from typing import Any

from pyspark import TaskContext

from bineval import _errors, _native

# Whether it is a mapper's summary or one of its parcels, and the message.
Record = tuple[bool, bytes]
RECORD_SCHEMA = "is_summary boolean, message binary"

ARROW_STREAM_END = b"\xff\xff\xff\xff\x00\x00\x00\x00"
# Spark brings a task's error to the driver only as text.
REFUSAL_MARK = "bineval refuses the input: "


@dataclass(frozen=True)
class Tasks:
    """It is pickled into every task, so it holds only plain values."""

    keywords: dict[str, Any]
    default_memory: str

    def count_files(self, mapper: int, tasks: Iterable[bytes]) -> Iterator[Record]:
        for task in tasks:
            with self._job() as job:
                yield from _records(job.count_task(mapper, task))

    def count_batches(self, names: list[str], batches: Iterable[Any]) -> Iterator[Any]:
        import pyarrow as pa  # Only DataFrames need it, and it takes a while to load.

        named = (batch.rename_columns(names) for batch in batches)
        first = next(named, None)
        if first is None:
            return
        chunks = (part.serialize().to_pybytes() for part in chain([first.schema, first], named))
        with self._job() as job:
            counts = job.count_stream(_context().partitionId(), chain(chunks, [ARROW_STREAM_END]))
            for is_summary, message in _records(counts):
                yield pa.record_batch({"is_summary": [is_summary], "message": [message]})

    def merge(self, summaries: Iterable[bytes]) -> list[bytes]:
        with self._job() as job:
            return [job.merge(summaries)]

    def totals(self, parcels: Iterable[tuple[int, bytes]]) -> list[bytes]:
        with self._job() as job:
            return [job.totals(parcel for _, parcel in parcels)]

    def fold(self, layout: bytes, reducer: int, parcels: Iterable[tuple[int, bytes]]) -> list[bytes]:
        with self._job() as job:
            return [job.fold(layout, reducer, (parcel for _, parcel in parcels))]

    @contextmanager
    def _job(self) -> Iterator[_native.SparkJob]:
        """A task shares its machine with others, so by default it takes only what Spark gave it."""
        defaults = {
            "threads": _context().cpus(),
            "memory": self.default_memory,
            "spill_dir": os.environ.get("SPARK_LOCAL_DIRS", "").split(",")[0] or None,
        }
        try:
            yield _native.SparkJob(_native.Request(json.dumps(defaults | self.keywords)), [])
        except _errors.Error as error:
            raise ValueError(REFUSAL_MARK + json.dumps([type(error).__name__, str(error)])) from None


def summaries(mapper: int, records: Iterable[Record]) -> Iterator[tuple[int, bytes]]:
    return ((mapper, message) for is_summary, message in records if is_summary)


def route(cuts: bytes, records: Iterable[Record]) -> Iterator[tuple[int, bytes]]:
    router = _native.SparkRouter(cuts)
    for is_summary, message in records:
        if not is_summary:
            yield from router.route(message)


def refusal_in(failure: Exception) -> _errors.Error | None:
    """The engine's own error, if that is what made a job fail."""
    found = re.search(rf"^ValueError: {REFUSAL_MARK}(\[.*\])", str(failure), re.MULTILINE)
    if not found:
        return None
    kind, message = json.loads(found[1])
    error: _errors.Error = getattr(_errors, kind)(message)
    return error


def _records(counts: _native.SparkCounts) -> Iterator[Record]:
    yield True, counts.summary
    for parcel in iter(counts.next_parcel, None):
        yield False, parcel


def _context() -> TaskContext:
    context = TaskContext.get()
    if context is None:
        raise RuntimeError("this runs only in a Spark task")
    return context
