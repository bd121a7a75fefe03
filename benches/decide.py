"""Times thresholds, curves and the HTML page against the plain report, GAUC against DuckDB, and derived slices."""

from pathlib import Path
from typing import Any

import duckdb
import numpy as np
import polars as pl
from dumps import ROWS_PER_USER, write_dump
from harness import (
    BINEVAL,
    COLUMNS,
    Argument,
    Run,
    command_line,
    evaluate,
    fastest,
    require,
    show,
    timed,
)

# Under the highest precision of a million rows, so that small runs have an answer too.
PRECISION = 0.2

# The textbook query: the Mann-Whitney statistic of each user, from ranks.
GAUC_RANK_SQL = """
    WITH ranked AS (
        SELECT user, label, rank() OVER by_score + count(*) OVER by_score AS twice_rank
        FROM read_parquet($1) {where}
        WINDOW by_score AS (PARTITION BY user ORDER BY score)
    ), users AS (
        SELECT count(*) AS n, sum(label) AS p, sum(label * twice_rank) AS ranks FROM ranked GROUP BY user
    )
    SELECT sum(n * (ranks - p * (p + 1)) / (2 * p * (n - p))) / sum(n) FROM users WHERE p > 0 AND p < n
"""
# Most users have no positive, and need not be ranked.
WITH_A_POSITIVE = "WHERE user IN (SELECT user FROM read_parquet($1) WHERE label = 1)"
# With few positives to a user, joining them to the negatives is cheap, and needs no sort.
GAUC_JOIN_SQL = """
    WITH positives AS (
        SELECT user, score FROM read_parquet($1) WHERE label = 1
    ), counts AS (
        SELECT user, count(*) AS p FROM positives GROUP BY user
    ), pairs AS (
        SELECT user, count(*) AS pairs, sum((sign(positives.score - negatives.score) + 1) / 2) AS wins
        FROM read_parquet($1) AS negatives JOIN positives USING (user) WHERE label = 0 GROUP BY user
    )
    SELECT sum((p + pairs / p) * wins / pairs) / sum(p + pairs / p) FROM pairs JOIN counts USING (user)
"""


def results(done: Run) -> Any:
    return done.report["results"]


def command(*arguments: Argument) -> Run:
    return fastest(BINEVAL, *arguments, "--format", "json")


def require_close(name: str, found: float, expected: float) -> None:
    require(abs(found - expected) < 1e-9, f"{name} is {found}, not {expected}")


def show_against(name: str, found: Run, plain: Run) -> None:
    ratio = f"{found.seconds / plain.seconds:.2f} times {plain.seconds:.2f} s"
    show(name, f"{found.seconds:.2f} s, {ratio}, peak {found.peak_mb:.0f} MB")


def time_duckdb(query: str, path: Path) -> tuple[float, float]:
    with duckdb.connect(config={"temp_directory": str(path.parent / "duckdb")}) as database:
        database.execute("SET enable_progress_bar = false")
        return timed(lambda: float(database.execute(query, [str(path)]).fetchall()[0][0]), repeats=2)


def gauc(path: Path, plain: Run) -> None:
    done = evaluate(path, "--gauc", "user")
    queries = {
        "ranks": GAUC_RANK_SQL.format(where=""),
        "ranks of users with a positive": GAUC_RANK_SQL.format(where=WITH_A_POSITIVE),
        "a join": GAUC_JOIN_SQL,
    }
    peers = {name: time_duckdb(query, path) for name, query in queries.items()}
    for answer, _ in peers.values():
        require_close("GAUC", results(done)[0]["metrics"]["gauc"], answer)
    show_against(f"GAUC of {plain.report['rows'] // ROWS_PER_USER:,} users", done, plain)
    for name, (_, seconds) in peers.items():
        show(f"  DuckDB, by {name}", f"{seconds:.2f} s, {seconds / done.seconds:.1f} times bineval's")


def require_true_point(path: Path, point: Any, names: dict[str, str]) -> None:
    """`names` maps each key of the point to that of a point of `eval`."""
    there = results(evaluate(path, "--threshold", point["threshold"], repeats=1))[0]["thresholds"][0]
    for ours, theirs in names.items():
        require_close(ours, point[ours], there[theirs])


def thresholds(path: Path, plain: Run) -> None:
    done = command("threshold", path, *COLUMNS, "--maximize", "f1")
    require(results(done)[0]["point"] == results(plain)[0]["best"]["f1"], "eval has another best F1")
    show_against("threshold for F1", done, plain)

    goal = ("--maximize", "recall", "--subject-to", f"precision>={PRECISION}")
    done = command("threshold", path, *COLUMNS, *goal)
    point = results(done)[0]["point"]
    curve = results(fastest(BINEVAL, "curve", "pr", path, *COLUMNS, "--format", "json", repeats=1))[0]
    rivals = [other["recall"] for other in curve["points"] if other["precision"] >= PRECISION]
    require(point["precision"] >= PRECISION and point["recall"] >= max(rivals), "the threshold is not best")
    require_true_point(path, point, {"tp": "tp", "fp": "fp"})
    show_against("threshold for recall, subject to precision", done, plain)


def operating_points(path: Path, plain: Run) -> None:
    done = evaluate(path, "--at", "fpr<=0.001", "--at", "fpr<=0.01", "--at", "recall>=0.9", repeats=5)
    for point in results(done)[0]["at"]:
        require_true_point(path, point, {"tp": "tp", "fp": "fp"})
    show_against("--at, three points", done, plain)


def derived_slices(path: Path) -> None:
    """Against a column that holds the same slices already."""
    rows = pl.read_parquet(path, columns=["label", "score", "campaign", "weight"])
    # The campaigns are spread evenly, so these times are too, over about a year.
    time = (pl.col("campaign").cast(pl.Int64) * 601_234_567).cast(pl.Datetime("us"))
    band = (pl.col("weight") >= 1).cast(pl.Int32) + (pl.col("weight") >= 2).cast(pl.Int32)
    rows.with_columns(time=time, week=time.dt.truncate("1w").dt.date(), band=band).write_parquet(
        path, compression="snappy"
    )
    for derived, ready in (("week(time)", "week"), ("bins(weight,1,2)", "band")):
        done, plain = (evaluate(path, "--by", slicing, repeats=5) for slicing in (derived, ready))
        aucs = [[result["metrics"]["roc_auc"] for result in results(run)] for run in (done, plain)]
        require(aucs[0] == aucs[1], f"{derived} has other slices")
        show_against(f"--by {derived}, against a ready-made column", done, plain)


def curve(path: Path, plain: Run) -> None:
    done = command("curve", "roc", path, *COLUMNS)
    points = results(done)[0]["points"]
    area = np.trapezoid([point["tpr"] for point in points], [point["fpr"] for point in points])
    require(abs(area - plain.auc) < 1e-3, f"the curve has an area of {area}")
    require_true_point(path, points[len(points) // 2], {"fpr": "fpr", "tpr": "recall"})
    show_against(f"ROC curve of {len(points):,} points", done, plain)


def page(path: Path, plain: Run) -> None:
    html = path.with_suffix(".html")
    done = evaluate(path, "--html", html)
    require(done.auc == plain.auc, "the page's run has another AUC")
    show_against(f"--html, a page of {html.stat().st_size / 1e3:.0f} kB", done, plain)


if __name__ == "__main__":
    with command_line(__doc__, 100_000_000) as (rows, folder):
        path = write_dump(folder / "rows.parquet", rows, "ctr")
        for benchmark in (thresholds, operating_points, curve, page, gauc):
            # Timed anew for each, since the machine's speed drifts.
            benchmark(path, evaluate(path, repeats=5))
        derived_slices(path)
