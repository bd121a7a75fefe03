"""Times each kind of job from Parquet to JSON against polars' decoding, and then arrays, text and a billion rows.

D is the time that polars takes to decode and sum the label and the float32 score of the same file. Runs of one
kind follow each other, since the first to touch fresh memory is slower. Both sides of a ratio get as many runs,
and the best of each is taken.
"""

import math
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
from numpy_auc import NUMPY_RUNS, time_numpy_at_its_fastest

REPEATS = 4
EVAL = ("eval", *COLUMNS)
COMPARE = ("compare", "--label", "label", "--baseline", "noisy", "--candidate", "score")
JOBS = {
    "the full report": EVAL,
    "--ci": (*EVAL, "--ci", "0.95"),
    "float64 scores": ("eval", "--label", "label", "--score", "wide"),
    "continuous float32 weights": (*EVAL, "--weight", "weight"),
    "weights of two values": (*EVAL, "--weight", "sampled"),
    "--by, 200 slices": (*EVAL, "--by", "site"),
    "--by, 50,000 slices": (*EVAL, "--by", "campaign"),
    "--gauc, ten rows a user": (*EVAL, "--gauc", "user"),
    "--cluster, ten rows a user": (*EVAL, "--cluster", "user"),
    "compare": COMPARE,
    "compare --cluster": (*COMPARE, "--cluster", "user"),
}
USUAL_SHAPES = ("balanced", "ctr")
OTHER_SHAPES = ("fraud", "saturated", "ties")


def run_job(path: Path, job: tuple[str, ...], *flags: str, repeats: int = REPEATS) -> Run:
    return fastest(BINEVAL, job[0], path, *job[1:], *flags, "--format", "json", repeats=repeats)


def time_polars(read: Callable[[], pl.DataFrame], ours: Run) -> float:
    positives, seconds = timed(lambda: float(read().sum()["label"][0]), REPEATS)
    require(positives == ours.report["results"][0]["positives"], "polars read other labels")
    return seconds


def decoding(path: Path, ours: Run) -> float:
    return time_polars(partial(pl.read_parquet, path, columns=["label", "score"]), ours)


def require_close(name: str, found: float, expected: float, tolerance: float = 1e-12) -> None:
    require(math.isclose(found, expected, rel_tol=tolerance), f"{name} is {found}, not {expected}")


def check(path: Path, job: tuple[str, ...], results: Any, plain_auc: float) -> None:
    """Holds what is particular to a job against polars, and the rest against the plain report."""
    flag, value = job[-2:]
    whole, table = results[0].get("candidate", results[0]), pl.scan_parquet(path)
    auc = whole["metrics"]["roc_auc"]

    def by_polars(figure: pl.Expr, rows: pl.LazyFrame = table) -> float:
        return float(rows.select(figure).collect().item())

    # Float64 breaks a few ties, and random weights move the AUC a little.
    require_close("ROC AUC", auc, plain_auc, {"wide": 1e-6, "weight": 0.02}.get(value, 1e-12))
    if flag == "--ci":
        interval = whole["intervals"]["roc_auc"]
        require(interval["low"] < auc < interval["high"], "the interval lacks the AUC")
    elif flag == "--weight":
        weight = pl.col(value).cast(pl.Float64)
        prevalence = by_polars((weight * pl.col("label")).sum() / weight.sum())
        require_close("the prevalence", whole["metrics"]["prevalence"], prevalence, 1e-9)
    elif flag == "--by":
        expected = table.group_by(pl.col(value).cast(pl.String)).agg(pl.col("label").sum()).collect()
        found = {result["slice"][value]: result["positives"] for result in results[1:]}
        require(found == dict(expected.iter_rows()), "the slices have other positives")
    elif flag == "--gauc":
        users = table.group_by(value).agg(
            rows=pl.len(), classes=pl.col("label").max() - pl.col("label").min()
        )
        coverage = by_polars((pl.col("rows") * pl.col("classes")).sum() / whole["rows"], users)
        require_close("GAUC's coverage", whole["metrics"]["gauc_coverage"], coverage)
    elif flag == "--cluster":
        error = (pl.col("score").cast(pl.Float64) - pl.col("label")) ** 2
        users = table.with_columns(gap=error - error.mean()).group_by(value).agg(pl.col("gap").sum())
        se = math.sqrt(by_polars(pl.col("gap").var() * pl.len(), users)) / whole["rows"]
        require_close("the error of Brier by user", whole["intervals"]["brier"]["se"], se, 1e-6)
    elif flag == "--candidate":
        errors = [(pl.col(model).cast(pl.Float64) - pl.col("label")) ** 2 for model in ("noisy", "score")]
        se = by_polars((errors[1] - errors[0]).std()) / math.sqrt(whole["rows"])
        require_close("the error of Brier's delta", results[0]["delta"]["brier"]["se"], se, 1e-6)


def jobs(path: Path, shape: str) -> tuple[float, dict[str, float]]:
    """The ROC AUC, and the seconds of each job. Only the usual shapes are shown in full."""
    plain, seconds = run_job(path, EVAL, repeats=1), {}
    if shape in USUAL_SHAPES:
        print(f"\n{shape}, {plain.report['rows']:,} rows from pyarrow, on {os.cpu_count()} threads")
    for name, job in JOBS.items():
        done = run_job(path, job)
        seconds[name] = done.seconds
        if shape in USUAL_SHAPES:
            unit = decoding(path, plain)
            figures = f"{done.seconds:.3f} s, {done.seconds / unit:.2f} D of {unit:.3f} s, peak {done.peak_mb:.0f} MB"
            if shape == "ctr":
                alone = run_job(path, job, "--threads", "1")
                figures += f", {alone.seconds / done.seconds:.2f} times as fast as one thread"
            show(name, figures)
        check(path, job, done.report["results"], plain.auc)
    return plain.auc, seconds


def from_generate(path: Path, rows: int, shape: str, auc: float) -> None:
    """The jobs that its two columns allow. Its pages are of version 1, and far longer than pyarrow's."""
    print(f"\n{shape}, {rows:,} rows from generate")
    generate(path, rows, "--shape", shape)
    runs = {name: run_job(path, JOBS[name]) for name in ("--ci", "the full report")}
    unit = decoding(path, runs["the full report"])
    runs["float64 scores"] = run_job(generate(path, rows, "--shape", shape, "--dtype", "f64"), EVAL)
    for name, done in runs.items():
        require_close(name, done.auc, auc, 1e-6)
        show(name, f"{done.seconds:.3f} s, {done.seconds / unit:.2f} D of {unit:.3f} s")


def in_memory(path: Path, rows: int) -> None:
    labels, scores = columns(generate(path, rows))
    expected, numpy_seconds = time_numpy_at_its_fastest(path)
    calls: dict[str, Callable[[], float]] = {
        "ROC AUC in memory": lambda: package().metrics.roc_auc_score(labels, scores),
        "bineval.evaluate": lambda: package().evaluate(labels, scores).roc_auc,
    }
    for name, call in calls.items():
        auc, seconds = timed(call, NUMPY_RUNS)
        require_close(name, auc, expected)
        show(
            name,
            f"{seconds:.3f} s, {numpy_seconds / seconds:.1f} times as fast as NumPy's {numpy_seconds:.2f} s",
        )


def text(path: Path, rows: int, auc: float) -> None:
    ours = run_job(generate(path, rows), EVAL)
    require_close("ROC AUC of text", ours.auc, auc)
    theirs = time_polars(partial(pl.read_csv, path), ours)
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
    require(many.report["rows"] == 10 * rows, "rows are missing")
    # They are samples of one population, in which 3% are positive.
    require_close("ROC AUC", many.auc, few.auc, 10 / math.sqrt(rows))
    ratio = f"{many.seconds / few.seconds:.1f} times the {few.seconds:.2f} s of a tenth"
    show(f"{10 * rows:,} float64 rows", f"{many.seconds:.2f} s, {ratio}, peak {many.peak_mb:.0f} MB")


if __name__ == "__main__":
    with command_line(__doc__, 50_000_000) as (rows, folder):
        path, aucs, seconds = folder / "rows.parquet", {}, {}
        for shape in (*USUAL_SHAPES, *OTHER_SHAPES):
            aucs[shape], seconds[shape] = jobs(write_dump(path, rows, shape), shape)
        print("\nTime against balanced rows")
        for name, unit in seconds.pop("balanced").items():
            show(name, ", ".join(f"{shape} {taken[name] / unit:.2f}" for shape, taken in seconds.items()))
        for shape in USUAL_SHAPES:
            from_generate(path, rows, shape, aucs[shape])
        print("\nOther work, on ctr rows")
        in_memory(path, rows)
        text(folder / "rows.csv", rows, aucs["ctr"])
        ten_times_the_rows(path, 2 * rows)
