"""Times the library in batch jobs: data frames against arrays, a long stream, small updates and many accumulators."""

import os
import sys
import timeit
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import polars as pl
import pyarrow as pa
from harness import columns, command_line, criterion, generate, package, require, run, show, timed

REPEATS = 7
SLICES = 200
BATCH_ROWS = 1_000_000
UPDATE_ROWS = 256
ACCUMULATORS = 100


def frames(labels: Any, scores: Any) -> None:
    frame = pl.DataFrame({"y": labels, "s": scores})
    of_arrays, arrays = timed(lambda: package().evaluate(labels, scores).roc_auc, REPEATS)
    of_frame, seconds = timed(lambda: package().evaluate(data=frame, label="y", score="s").roc_auc, REPEATS)
    require(of_frame == of_arrays, "a frame has another ROC AUC")
    show("A polars DataFrame, from Python", f"{seconds:.3f} s, {seconds / arrays:.2f} times arrays")


def frames_from_rust(rows: int) -> None:
    arrays, seconds = criterion("ctr", rows, ["report", "report_of_frame"]).values()
    show("A polars DataFrame, from Rust", f"{seconds:.3f} s, {seconds / arrays:.2f} times arrays")


def small_updates(labels: Any, scores: Any) -> None:
    from sklearn.metrics import roc_auc_score  # It would add to the peaks of the other processes.

    accumulator = package().Accumulator()
    # The mean of so many has the counting of the rows in it.
    ours, theirs = (
        min(timeit.repeat(partial(call, labels, scores), number=number, repeat=5)) / number
        for call, number in ((accumulator.update, 5000), (roc_auc_score, 200))
    )
    require(
        abs(accumulator.report().roc_auc - roc_auc_score(labels, scores)) < 1e-12, "the updates are wrong"
    )
    show(
        f"update with {len(labels)} rows", f"{ours * 1e6:.0f} µs, {ours / theirs:.3f} of roc_auc_score's time"
    )


def long_stream(rows: int) -> None:
    """Each batch has scores of its own, so that few collapse."""
    random = np.random.default_rng(0)
    sites = random.integers(SLICES, size=BATCH_ROWS, dtype=np.int32)
    schema = pa.schema({"y": pa.bool_(), "s": pa.float32(), "site": pa.int32()})
    positives = 0

    def batches() -> Iterator[Any]:
        nonlocal positives
        for _ in range(rows // BATCH_ROWS):
            scores = random.random(BATCH_ROWS, np.float32)
            labels = random.random(BATCH_ROWS, np.float32) < scores
            positives += int(labels.sum())
            yield pa.record_batch([labels, scores, sites], schema=schema)

    stream = pa.RecordBatchReader.from_batches(schema, batches())
    report = package().evaluate(data=stream, label="y", score="s", by="site", memory="2G")
    require(sum(result.positives for result in report.results[1:]) == positives, "the stream lost rows")
    require(abs(report.roc_auc - 5 / 6) < 3 / rows**0.5, "the stream has another ROC AUC")


def many_accumulators(rows: int) -> None:
    random = np.random.default_rng(0)
    labels, scores = random.random(rows) < 0.5, random.random(rows, np.float32)
    every = [package().Accumulator(threads=1) for _ in range(ACCUMULATORS)]
    for accumulator in every:
        accumulator.update(labels, scores)
    require(len({accumulator.report().roc_auc for accumulator in every}) == 1, "the accumulators differ")
    print(len(os.listdir("/proc/self/task")))


def in_own_process(work: str, rows: int) -> Any:
    done = run(sys.executable, __file__, work, rows)
    require(done.status == 0, f"{work} failed")
    return done


if __name__ == "__main__":
    if len(sys.argv) == 3 and sys.argv[1] in ("long_stream", "many_accumulators"):
        globals()[sys.argv[1]](int(sys.argv[2]))
        sys.exit()
    with command_line(__doc__, 100_000_000) as (rows, folder):
        labels, scores = columns(generate(folder / "rows.parquet", rows))
        frames(labels, scores)
        small_updates(labels[:UPDATE_ROWS], scores[:UPDATE_ROWS])
        del labels, scores
        done = in_own_process("long_stream", 10 * rows)
        show(f"A stream of {10 * rows:,} rows under 2G", f"{done.seconds:.1f} s, peak {done.peak_mb:.0f} MB")
        done = in_own_process("many_accumulators", 100_000)
        show(
            f"{ACCUMULATORS} accumulators of 100,000 rows",
            f"{done.output.strip()} threads, peak {done.peak_mb:.0f} MB",
        )
        frames_from_rust(rows)
