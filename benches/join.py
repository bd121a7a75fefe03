"""Joins by key against DuckDB's join alone, a join by position, and --negative-rate. Each figure is a ratio.

DuckDB joins the two files and sums the label and the score, where bineval makes its full report. Every answer is held
against that of the same rows in one file.
"""

import math
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import Any

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from harness import (
    BINEVAL,
    Argument,
    Run,
    columns,
    command_line,
    evaluate,
    fastest,
    generate,
    require,
    show,
    timed,
)

GROUP_ROWS = 1 << 20
NEGATIVE_RATE = 0.1
BUDGET = ("--memory", "1G")

# It is odd, so multiplying by it modulo a power of two keeps numbers distinct.
SCATTER = np.uint64(0x9E3779B97F4A7C15)
HEX_PAIRS = np.frombuffer(bytes(range(256)).hex().encode(), dtype=np.uint16)

# A column's values, given the numbers of some rows.
Values = Callable[[Any], Any]


def integer_keys(rows: Any) -> Any:
    """Sparse and in no order, as ids are. Row numbers would let a join index an array."""
    return (rows.astype(np.uint64) * SCATTER).view(np.int64)


def text_keys(rows: Any) -> Any:
    """36 characters, as a UUID is written."""
    first = integer_keys(rows)
    halves = np.stack([first, integer_keys(first)], axis=1)
    digits = HEX_PAIRS[halves.view(np.uint8)].view(np.uint8)
    text = np.full((len(rows), 36), ord("-"), dtype=np.uint8)
    for dashes, (start, end) in enumerate([(0, 8), (8, 12), (12, 16), (16, 20), (20, 32)]):
        text[:, start + dashes : end + dashes] = digits[:, start:end]
    offsets = np.arange(len(rows) + 1, dtype=np.int32) * 36
    return pa.StringArray.from_buffers(len(rows), pa.py_buffer(offsets), pa.py_buffer(text))


def in_order(rows: int) -> Iterator[Any]:
    return (np.arange(start, min(start + GROUP_ROWS, rows)) for start in range(0, rows, GROUP_ROWS))


def shuffled(rows: int) -> Iterator[Any]:
    """A step with no factor in common with `rows` visits each once."""
    step = next(step for step in count(int(0.618 * rows)) if math.gcd(step, rows) == 1)
    return (group * step % rows for group in in_order(rows))


@contextmanager
def written(path: Path, groups: Iterator[Any], **values: Values) -> Iterator[Path]:
    """A Parquet file with a row group for each of `groups`, which is removed afterwards."""
    tables = (pa.table({name: of(group) for name, of in values.items()}) for group in groups)
    first = next(tables)
    with pq.ParquetWriter(path, first.schema, use_dictionary=["label"]) as writer:
        writer.write_table(first)
        for table in tables:
            writer.write_table(table)
    yield path
    path.unlink()


def checked(found: Run, whole: Run, matched: int) -> Run:
    rows = whole.report["rows"]
    require(
        (found.report["rows"], found.auc) == (rows, whole.auc), "a join gave another answer than one file"
    )
    counts = {"matched": matched, "unmatched": rows - matched, "unmatched_right": 0}
    require(counts.items() <= found.report["join"].items(), f"a join counted {found.report['join']}")
    return found


def duckdb_seconds(scores: Path, kind: str, labels: Path, whole: Run, repeats: int) -> float:
    query = f"SELECT sum(label), sum(score) FROM read_parquet(?) {kind} JOIN read_parquet(?) USING (id)"
    settings: dict[str, Any] = {
        "threads": len(os.sched_getaffinity(0)),
        "temp_directory": str(scores.with_name("duckdb")),
    }
    with duckdb.connect(config=settings) as database:
        database.execute("SET enable_progress_bar = false")
        files = [str(scores), str(labels)]
        positives, seconds = timed(lambda: database.execute(query, files).fetchall()[0][0], repeats)
    require(positives == whole.report["results"][0]["positives"], "DuckDB joined other rows")
    return seconds


def show_ratio(name: str, ours: Run, theirs: float) -> None:
    ratio = f"{ours.seconds:.2f} s against {theirs:.2f} s: {ours.seconds / theirs:.2f} times"
    show(name, f"{ratio}; peak {ours.peak_mb:.0f} MB")


def joined_once(scores: Path, labels: Path, whole: Run, *flags: Argument) -> Run:
    found = evaluate(scores, "--join", labels, "--on", "id", "--spill-dir", scores.parent, *flags, repeats=1)
    return checked(found, whole, whole.report["rows"])


def late_clicks(impressions: Path, labels: Any, whole: Run) -> None:
    """bineval reads only the clicks' key. Their label is there for DuckDB to sum."""
    groups = (group[labels[group] == 1] for group in shuffled(len(labels)))
    clicked = np.concatenate(list(groups))
    groups = (clicked[group] for group in in_order(len(clicked)))
    with written(
        impressions.with_name("clicks.parquet"), groups, id=integer_keys, label=labels.take
    ) as clicks:
        flags = ("--on", "id", "--unmatched", "negative", "--score", "score", "--format", "json")
        ours = checked(fastest(BINEVAL, "eval", impressions, "--join", clicks, *flags), whole, len(clicked))
        theirs = duckdb_seconds(impressions, "LEFT", clicks, whole, repeats=3)
    show_ratio(f"{len(clicked):,} clicks, against DuckDB's join", ours, theirs)


def by_integer_key(labels: Any, scores: Any, whole: Run, folder: Path) -> Run:
    """Returns the run of shuffled labels under the budget."""
    rows = len(labels)
    with written(folder / "scores.parquet", in_order(rows), id=integer_keys, score=scores.take) as left:
        late_clicks(left, labels, whole)
        with written(folder / "labels.parquet", shuffled(rows), id=integer_keys, label=labels.take) as right:
            ours, theirs = joined_once(left, right, whole), duckdb_seconds(left, "", right, whole, repeats=1)
            show_ratio(f"{rows:,} shuffled labels, against DuckDB's join", ours, theirs)
            bounded = joined_once(left, right, whole, *BUDGET)
    show_ratio("  with --memory 1G, against without", bounded, ours.seconds)
    return bounded


def by_text_key(labels: Any, scores: Any, whole: Run, integers: Run, folder: Path) -> None:
    rows = len(labels)
    with (
        written(folder / "scores.parquet", in_order(rows), id=text_keys, score=scores.take) as left,
        written(folder / "labels.parquet", shuffled(rows), id=text_keys, label=labels.take) as right,
    ):
        ours = joined_once(left, right, whole, *BUDGET)
    show_ratio("  and 36-character keys, against integers", ours, integers.seconds)


def by_position(labels: Any, scores: Any, whole: Run, folder: Path) -> None:
    rows = len(labels)
    with (
        written(folder / "scores.parquet", in_order(rows), score=scores.take) as left,
        written(folder / "labels.parquet", in_order(rows), label=labels.take) as right,
    ):
        ours = checked(evaluate(left, "--join", right, "--on-position"), whole, rows)
    show_ratio("--on-position, against one file", ours, whole.seconds)


def negative_rate(path: Path, whole: Run) -> None:
    thinned = evaluate(path, "--negative-rate", str(NEGATIVE_RATE))
    # One weight for all negatives leaves the ranking alone, and lowers precision.
    ours, plain = (each.report["results"][0]["metrics"]["average_precision"] for each in (thinned, whole))
    require(math.isclose(thinned.auc, whole.auc) and ours < plain, "--negative-rate gave a wrong answer")
    show_ratio("--negative-rate, against the plain report", thinned, whole.seconds)


def main(rows: int, folder: Path) -> None:
    # About 3% of these rows are positive.
    generated = generate(folder / "generated.parquet", rows, "--shape", "ctr")
    is_positive, scores = columns(generated)
    labels = is_positive.view(np.int8)
    generated.unlink()
    with written(folder / "whole.parquet", in_order(rows), label=labels.take, score=scores.take) as path:
        whole = evaluate(path)
        negative_rate(path, whole)
    by_position(labels, scores, whole, folder)
    integers = by_integer_key(labels, scores, whole, folder)
    by_text_key(labels, scores, whole, integers, folder)


if __name__ == "__main__":
    with command_line(__doc__, 100_000_000) as (rows, folder):
        main(rows, folder)
