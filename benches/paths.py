"""Times each kind of job from Parquet to JSON against polars' decoding, and then arrays, text and a billion rows.

D is the time that polars takes to decode and sum the label and the float32 score of the same file. Runs of one
kind follow each other, since the first to touch fresh memory is slower, and the best is taken.
"""

import os
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import polars as pl
from dumps import write_dump
from harness import (
    BINEVAL,
    COLUMNS,
    Run,
    columns,
    command_line,
    fastest,
    generate,
    package,
    require,
    show,
    timed,
)
from numpy_auc import time_numpy_at_its_fastest

REPEATS = 5
EVAL = ("eval", *COLUMNS)
JOBS = {
    "the full report": EVAL,
    "--ci": (*EVAL, "--ci", "0.95"),
    "float64 scores": ("eval", "--label", "label", "--score", "wide"),
    "continuous float32 weights": (*EVAL, "--weight", "weight"),
    "weights of two values": (*EVAL, "--weight", "sampled"),
    "--by, 200 slices": (*EVAL, "--by", "site"),
    "--by, 50,000 slices": (*EVAL, "--by", "campaign"),
    "--gauc, ten rows a user": (*EVAL, "--gauc", "user"),
    "compare": ("compare", "--label", "label", "--baseline", "noisy", "--candidate", "score"),
}
SHAPES = ("balanced", "ctr", "fraud", "saturated", "ties")


def run_job(path: Path, job: tuple[str, ...], *flags: str, repeats: int = REPEATS) -> Run:
    return fastest(BINEVAL, job[0], path, *job[1:], *flags, "--format", "json", repeats=repeats)


def time_polars(read: Callable[[], pl.DataFrame], ours: Run, repeats: int) -> float:
    positives, seconds = timed(lambda: float(read().sum()["label"][0]), repeats)
    require(positives == whole(ours)["positives"], "polars read other labels")
    return seconds


def decoding(path: Path, ours: Run) -> float:
    return time_polars(partial(pl.read_parquet, path, columns=["label", "score"]), ours, 3 * REPEATS)


def whole(done: Run) -> Any:
    """The result of `score` on all the rows."""
    first = done.report["results"][0]
    return first.get("candidate", first)


def require_same_auc(name: str, done: Run, plain: Run) -> None:
    """Float64 breaks a few ties, and random weights move the AUC a little. Weights by class do not."""
    tolerance = {"float64 scores": 1e-6, "continuous float32 weights": 0.02}.get(name, 1e-12)
    require(abs(whole(done)["metrics"]["roc_auc"] - plain.auc) <= tolerance, f"{name} has another AUC")


def jobs(path: Path, shape: str) -> dict[str, float]:
    """The seconds of each job. Only the two usual shapes are shown in full."""
    is_shown = shape in ("ctr", "balanced")
    plain, seconds = run_job(path, EVAL, repeats=1), {}
    if is_shown:
        print(f"\n{shape}, {plain.report['rows']:,} rows from pyarrow, on {os.cpu_count()} threads")
    for name, job in JOBS.items():
        done = run_job(path, job, repeats=REPEATS if is_shown else 2)
        require_same_auc(name, done, plain)
        seconds[name] = done.seconds
        if is_shown:
            unit = decoding(path, plain)
            figures = f"{done.seconds:.3f} s, {done.seconds / unit:.2f} D of {unit:.3f} s, peak {done.peak_mb:.0f} MB"
            if shape == "ctr":
                alone = run_job(path, job, "--threads", "1", repeats=3)
                figures += f", {alone.seconds / done.seconds:.2f} times as fast as one thread"
            show(name, figures)
    return seconds


def from_generate(path: Path, rows: int) -> None:
    """Its pages are of version 1, twenty times as long as pyarrow's, and scores have no dictionary."""
    print(f"\nctr, {rows:,} rows from generate")
    narrow = run_job(generate(path, rows), EVAL)
    unit = decoding(path, narrow)
    wide = run_job(generate(path, rows, "--dtype", "f64"), EVAL)
    for name, done in (("the full report", narrow), ("float64 scores", wide)):
        show(name, f"{done.seconds:.3f} s, {done.seconds / unit:.2f} D of {unit:.3f} s")


def in_memory(path: Path, rows: int) -> None:
    labels, scores = columns(generate(path, rows))
    expected, numpy_seconds = time_numpy_at_its_fastest(path)
    calls: dict[str, Callable[[], float]] = {
        "ROC AUC in memory": lambda: package().metrics.roc_auc_score(labels, scores),
        "bineval.evaluate": lambda: package().evaluate(labels, scores).roc_auc,
    }
    for name, call in calls.items():
        auc, seconds = timed(call, 2 * REPEATS)
        require(abs(auc - expected) < 1e-12, f"{name} has another AUC than NumPy")
        show(
            name,
            f"{seconds:.3f} s, {numpy_seconds / seconds:.1f} times as fast as NumPy's {numpy_seconds:.2f} s",
        )


def text(path: Path, rows: int) -> None:
    ours = run_job(generate(path, rows), EVAL, repeats=3)
    theirs = time_polars(partial(pl.read_csv, path), ours, 3)
    show(
        "CSV to the full report",
        f"{ours.seconds:.2f} s, {ours.seconds / theirs:.2f} times polars' {theirs:.2f} s",
    )
    path.unlink()


def ten_times_the_rows(path: Path, rows: int) -> None:
    few, many = (
        run_job(generate(path, count, "--dtype", "f64"), EVAL, "--memory", "1T", repeats=3)
        for count in (rows, 10 * rows)
    )
    ratio = f"{many.seconds / few.seconds:.1f} times the {few.seconds:.2f} s of a tenth"
    show(f"{10 * rows:,} float64 rows", f"{many.seconds:.2f} s, {ratio}, peak {many.peak_mb:.0f} MB")


if __name__ == "__main__":
    with command_line(__doc__, 50_000_000) as (rows, folder):
        path = folder / "rows.parquet"
        by_shape = {shape: jobs(write_dump(path, rows, shape), shape) for shape in SHAPES}
        print("\nTime against balanced rows")
        for name, unit in by_shape.pop("balanced").items():
            show(
                name, ", ".join(f"{shape} {seconds[name] / unit:.2f}" for shape, seconds in by_shape.items())
            )
        from_generate(path, rows)
        print("\nOther work, on ctr rows")
        in_memory(path, rows)
        text(folder / "rows.csv", rows)
        ten_times_the_rows(path, 2 * rows)
