"""Times bineval beside scikit-learn, NumPy and DuckDB on the same rows. A wrong answer stops it."""

import multiprocessing
import os
from pathlib import Path
from typing import Any

import duckdb
import numpy as np
import pyarrow.parquet as pq
from harness import command_line, criterion, evaluate, generate, require, show, timed
from sklearn.metrics import roc_auc_score

# On some processors NumPy's AVX-512 sort is slower than its AVX2 sort.
NUMPY_MODES = ("", "X86_V4 AVX512_ICL AVX512_SPR")

AUC_SQL = """
    WITH tally AS (
        SELECT score, sum(label) AS positives, count(*) - sum(label) AS negatives
        FROM read_parquet(?) GROUP BY score
    ), ranked AS (
        SELECT *, sum(negatives) OVER (ORDER BY score ROWS UNBOUNDED PRECEDING) AS through FROM tally
    )
    SELECT sum(positives * (2 * through - negatives)) / (2 * sum(positives) * sum(negatives)) FROM ranked
"""


def columns(path: Path) -> tuple[Any, Any]:
    table = pq.read_table(path)
    return table["label"].to_numpy().astype(bool), table["score"].to_numpy()


def split_sort_search(labels: Any, scores: Any) -> float:
    positives, negatives = scores[labels], scores[~labels]
    positives.sort()
    negatives.sort()
    half_pairs = sum(int(np.searchsorted(negatives, positives, side).sum()) for side in ("left", "right"))
    return half_pairs / (2 * len(positives) * len(negatives))


def time_numpy(path: Path) -> tuple[float, float]:
    labels, scores = columns(path)
    return timed(lambda: split_sort_search(labels, scores))


def time_numpy_at_its_fastest(path: Path) -> tuple[float, float]:
    """NumPy picks its instruction set on import, so each mode needs a process."""
    results = []
    for disabled in NUMPY_MODES:
        os.environ["NPY_DISABLE_CPU_FEATURES"] = disabled
        with multiprocessing.get_context("spawn").Pool(1) as pool:
            results.append(pool.apply(time_numpy, (path,)))
    return min(results, key=lambda result: result[1])


def time_sklearn(path: Path) -> tuple[float, float]:
    labels, scores = columns(path)
    return timed(lambda: float(roc_auc_score(labels, scores)), repeats=1)


def time_duckdb(path: Path) -> tuple[float, float]:
    with duckdb.connect() as database:
        database.execute("SET enable_progress_bar = false")
        return timed(lambda: float(database.execute(AUC_SQL, [str(path)]).fetchall()[0][0]), repeats=2)


def compare(shape: str, rows: int, folder: Path) -> None:
    path = generate(folder / f"{shape}.parquet", rows, "--shape", shape)
    whole, crowded = evaluate(path), evaluate(path, "--threads", 64)
    seconds = criterion(shape, rows, ("read", "confusion", "binned", "roc_auc", "report"))
    print(f"\n{shape}, {rows:,} rows, ROC AUC {whole.auc}")
    for name, taken in seconds.items():
        show(f"{name} in memory", f"{taken:.4f} s, {seconds['read'] / taken:.0%} of the speed of a read")
    show("Parquet to the full report", f"{whole.seconds:.3f} s, peak {whole.peak_mb:.0f} MB")
    show("the same with 64 threads", f"{crowded.seconds:.3f} s, peak {crowded.peak_mb:.0f} MB")
    for name, time_peer, ours in (
        ("scikit-learn in memory", time_sklearn, seconds["roc_auc"]),
        ("NumPy in memory", time_numpy_at_its_fastest, seconds["roc_auc"]),
        ("DuckDB from Parquet", time_duckdb, whole.seconds),
    ):
        auc, taken = time_peer(path)
        require(abs(auc - whole.auc) < 1e-9, f"{name} gives {auc}")
        show(name, f"{taken:.2f} s, {taken / ours:.1f} times bineval's")


if __name__ == "__main__":
    with command_line(__doc__, 100_000_000) as (rows, folder):
        for shape in ("ctr", "balanced"):
            compare(shape, rows, folder)
