"""Times bineval beside other exact tools on the same rows, and draws target/speed.svg.

All of them run on a tenth of the rows, and the fastest then runs on the whole. A wrong answer stops it.
"""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import chart
import duckdb
import numpy as np
import polars as pl
import polars_ds
import rapidstats.metrics
import scors
from harness import ROOT, columns, command_line, generate, package, require, show, timed
from numpy_auc import time_numpy_at_its_fastest
from sklearn.metrics import roc_auc_score

PEERS = ("NumPy", "scors", "polars-ds", "rapidstats", "DuckDB")

AUC_SQL = """
    WITH tally AS (
        SELECT score, sum(label) AS positives, count(*) - sum(label) AS negatives
        FROM rows GROUP BY score
    ), ranked AS (
        SELECT *, sum(negatives) OVER (ORDER BY score ROWS UNBOUNDED PRECEDING) AS through FROM tally
    )
    SELECT sum(positives * (2 * through - negatives)) / (2 * sum(positives) * sum(negatives)) FROM ranked
"""


def time_peers(path: Path, names: Iterable[str]) -> dict[str, tuple[float, float]]:
    """Each gets the rows in its own form beforehand. Those that take many seconds run once."""
    labels, scores = columns(path)
    frame = pl.DataFrame({"label": labels.astype(np.uint32), "score": scores})
    with duckdb.connect() as database:
        database.execute("SET enable_progress_bar = false")
        database.execute("CREATE TABLE rows AS FROM read_parquet(?)", [str(path)])
        peers: dict[str, Callable[[], float]] = {
            "scors": lambda: scors.roc_auc(labels, scores),
            "polars-ds": lambda: frame.select(polars_ds.query_roc_auc("label", "score")).item(),
            "rapidstats": lambda: rapidstats.metrics.roc_auc(labels, scores),
            "DuckDB": lambda: database.execute(AUC_SQL).fetchall()[0][0],
            "scikit-learn": lambda: roc_auc_score(labels, scores),
        }
        return {
            name: time_numpy_at_its_fastest(path) if name == "NumPy" else timed(peers[name], repeats=1)
            for name in names
        }


def show_against(ours: tuple[float, float], peers: dict[str, tuple[float, float]]) -> None:
    for name, (auc, seconds) in peers.items():
        require(abs(auc - ours[0]) < 1e-6, f"{name} gives {auc}, and bineval {ours[0]}")
        show(f"  {name}", f"{seconds:.2f} s, {seconds / ours[1]:.1f} times bineval's")


def time_roc_auc(name: str, labels: Any, scores: Any, weights: Any = None) -> tuple[float, float]:
    ours = timed(lambda: package().metrics.roc_auc_score(labels, scores, sample_weight=weights), repeats=5)
    show(f"ROC AUC, {name}", f"{ours[1]:.3f} s")
    return ours


def race(name: str, path: Path, peers: Iterable[str]) -> dict[str, float]:
    """The seconds of bineval and of each peer."""
    ours, theirs = time_roc_auc(name, *columns(path)), time_peers(path, peers)
    show_against(ours, theirs)
    return {tool: seconds for tool, (_, seconds) in ({"bineval": ours} | theirs).items()}


def fastest_peer(path: Path, rows: int, shape: str, dtype: str) -> str:
    seconds = race(f"{dtype}, a tenth", generate(path, rows // 10, "--shape", shape, "--dtype", dtype), PEERS)
    return min(PEERS, key=seconds.__getitem__)


def beyond_roc_auc(path: Path, sklearn_seconds: float) -> None:
    labels, scores = columns(path)

    _, seconds = timed(lambda: package().evaluate(labels, scores, curves=False).roc_auc, repeats=5)
    show("the full report", f"{seconds:.3f} s, {sklearn_seconds / seconds:.1f} times scikit-learn's speed")

    weights = np.random.default_rng(0).uniform(0.5, 2.5, len(labels))
    weighted = time_roc_auc("weighted", labels, scores, weights)
    theirs = timed(lambda: roc_auc_score(labels, scores, sample_weight=weights), repeats=1)
    show_against(weighted, {"scikit-learn": theirs})


if __name__ == "__main__":
    with command_line(__doc__, 100_000_000) as (rows, folder):
        speeds = {}
        for shape in ("ctr", "balanced"):
            print(f"\n{shape}, {rows:,} rows")
            path = folder / "rows.parquet"
            best = {dtype: fastest_peer(path, rows, shape, dtype) for dtype in ("f32", "f64")}
            race("f64", generate(path, rows, "--shape", shape, "--dtype", "f64"), [best["f64"]])
            generate(path, rows, "--shape", shape)
            seconds = race("f32", path, dict.fromkeys([best["f32"], "DuckDB", "scikit-learn"]))
            beyond_roc_auc(path, seconds["scikit-learn"])
            speeds[shape] = {tool: rows / taken for tool, taken in seconds.items()}
        chart.draw(speeds, f"Exact ROC AUC of {rows:,} float32 rows in memory", ROOT / "target/speed.svg")
