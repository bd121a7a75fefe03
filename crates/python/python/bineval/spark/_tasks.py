"""What runs on the executors. Each function hands one partition's messages to the engine."""

import json
import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain, groupby
from typing import Any
from uuid import uuid4

import pyarrow as pa
from pyspark import TaskContext

from bineval import _errors, _native

# The kind of a message, its key and its bytes.
Record = tuple[int, int, bytes]
RECORD_SCHEMA = "kind tinyint, key bigint, message binary"
ARROW_SCHEMA = pa.schema({"kind": pa.int8(), "key": pa.int64(), "message": pa.binary()})
BATCH_BYTES = 4 << 20

# A step that reads rows takes no notice of the kind of its messages.
ANY_KIND = 0
ARROW_STREAM_END = b"\xff\xff\xff\xff\x00\x00\x00\x00"
# Spark brings a task's error to the driver only as text.
REFUSAL_MARK = "bineval refuses the input: "


@dataclass(frozen=True)
class Tasks:
    """It is pickled into every task, so it holds only plain values."""

    keywords: dict[str, Any]
    default_memory: str
    # Spark shares what it keeps of equal plans, so two calls at once would release each other's.
    attempt: str = field(default_factory=lambda: uuid4().hex)

    def read_table(self, step: bytes, names: list[str], batches: Iterable[Any]) -> Iterator[Any]:
        named = (batch.rename_columns(names) for batch in batches)
        first = next(named, None)
        if first is None:
            return
        chunks = (part.serialize().to_pybytes() for part in chain([first.schema, first], named))
        messages = ((ANY_KIND, chunk) for chunk in chain(chunks, [ARROW_STREAM_END]))
        yield from _batches(self._run(step, _context().partitionId(), messages))

    def read_files(self, step: bytes, tasks: list[bytes], numbers: Iterable[Any]) -> Iterator[Any]:
        for batch in numbers:
            for number in batch.column(0).to_pylist():
                yield from _batches(self._run(step, number, [(ANY_KIND, tasks[number])]))

    def perform(self, step: bytes, batches: Iterable[Any]) -> Iterator[Any]:
        for key, records in groupby(_records(batches), key=lambda record: record[1]):
            yield from _batches(self._run(step, key, ((kind, message) for kind, _, message in records)))

    def _run(self, step: bytes, key: int, messages: Iterable[tuple[int, bytes]]) -> Iterator[Record]:
        """A task shares its machine with others, so by default it takes only what Spark gave it."""
        defaults = {
            "threads": _context().cpus(),
            "memory": self.default_memory,
            "spill_dir": os.environ.get("SPARK_LOCAL_DIRS", "").split(",")[0] or None,
        }
        try:
            request = _native.Request(json.dumps(defaults | self.keywords))
            yield from _native.SparkTask(request, step, key, messages)
        except _errors.Error as error:
            raise ValueError(REFUSAL_MARK + json.dumps([type(error).__name__, str(error)])) from None


def refusal_in(failure: Exception) -> _errors.Error | None:
    """The engine's own error, if that is what made a job fail."""
    found = re.search(rf"^\s*ValueError: {REFUSAL_MARK}(\[.*\])", str(failure), re.MULTILINE)
    if not found:
        return None
    kind, message = json.loads(found[1])
    error: _errors.Error = getattr(_errors, kind)(message)
    return error


def _records(batches: Iterable[Any]) -> Iterator[Record]:
    for batch in batches:
        kinds, keys, messages = batch.columns
        # One message at a time, since a batch may have hundreds of megabytes.
        yield from zip(kinds.to_pylist(), keys.to_pylist(), (each.as_py() for each in messages), strict=True)


def _batches(records: Iterable[Record]) -> Iterator[Any]:
    waiting, size = [], 0
    for record in records:
        waiting.append(record)
        size += len(record[2])
        if size >= BATCH_BYTES:
            yield _batch(waiting)
            waiting, size = [], 0
    if waiting:
        yield _batch(waiting)


def _batch(records: list[Record]) -> Any:
    return pa.record_batch(list(zip(*records, strict=True)), schema=ARROW_SCHEMA)


def _context() -> TaskContext:
    context = TaskContext.get()
    if context is None:
        raise RuntimeError("this runs only in a Spark task")
    return context
