"""Peak memory under a small `--memory`, on inputs that make some part of a run grow."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
from harness import BINEVAL, Argument, command_line, require, run, show
from numpy.typing import ArrayLike
from polars.testing import assert_frame_equal

RANDOM = np.random.default_rng(0)
ROOMY_MB = 8000


def write(path: Path, rows: int, **columns: ArrayLike) -> Path:
    pq.write_table(pa.table({"label": RANDOM.random(rows) < 0.5, **columns}), path)
    return path


def repeated(flag: str, values: Sequence[str]) -> list[str]:
    return [word for value in values for word in (flag, value)]


def measure(name: str, budget_mb: int, *arguments: Argument) -> None:
    cramped, roomy = (
        run(BINEVAL, *arguments, "--label", "label", "--format", "csv", "--memory", f"{megabytes}M")
        for megabytes in (budget_mb, ROOMY_MB)
    )
    require(cramped.status == roomy.status == 0, f"{name}: a run failed")
    # Sums of weights may differ in their last bits.
    assert_frame_equal(pl.read_csv(cramped.output.encode()), pl.read_csv(roomy.output.encode()), rel_tol=1e-9)
    show(
        f"{name}, under {budget_mb}M",
        f"peak {cramped.peak_mb:.0f} MB, {cramped.peak_mb / budget_mb:.2f} of the budget;"
        f" {cramped.seconds / roomy.seconds:.1f} times as long as with room, which peaks at {roomy.peak_mb:.0f} MB",
    )


def scattered_scores(path: Path, rows: int) -> None:
    """Random bit patterns leave a few scores in every page of a tally."""
    scores = RANDOM.integers(1 << 32, size=rows, dtype=np.uint32).view(np.float32)
    write(path, rows, score=np.nan_to_num(scores))
    measure(f"{rows:,} scores of random bits", 100, "eval", path, "--score", "score")


def many_scores(path: Path, rows: int, count: int) -> None:
    scores = {f"s{index}": RANDOM.random(rows, dtype=np.float32) for index in range(count)}
    write(path, rows, **scores)
    measure(f"{count:,} scores of {rows:,} rows", 500, "eval", path, *repeated("--score", list(scores)))


def whole_curve(path: Path, rows: int) -> None:
    write(path, rows, score=RANDOM.random(rows))
    measure(
        f"every point of {rows:,} rows", 200, "curve", "roc", path, "--score", "score", "--points", rows + 1
    )


def gated_slices(path: Path, rows: int, slices: int, gates: int) -> None:
    write(path, rows, score=RANDOM.random(rows, dtype=np.float32), key=np.arange(rows) % slices)
    flags = ["--score", "score", "--by", "key", "--max-slices", str(slices), "--require-each-slice"]
    flags += repeated("--require", [f"brier<{2 + gate}" for gate in range(gates)])
    measure(f"{slices:,} slices with {gates} gates", 200, "eval", path, *flags)


def weighted_bins(path: Path, rows: int, count: int) -> None:
    scores = {f"s{index}": RANDOM.random(rows, dtype=np.float32) for index in range(count)}
    write(path, rows, weight=RANDOM.random(rows), **scores)
    flags = ["--weight", "weight", "--method", "binned", *repeated("--score", list(scores))]
    measure(f"weighted bins of {count} scores", 150, "eval", path, *flags)


def clusters(path: Path, rows: int) -> None:
    """A tenth of the rows are one user's, and every other row has a user of its own."""
    users = np.where(RANDOM.random(rows) < 0.1, 0, RANDOM.permutation(rows))
    write(path, rows, score=RANDOM.random(rows, dtype=np.float32), user=users)
    name = f"{np.count_nonzero(users) + 1:,} clusters"
    measure(name, 500, "eval", path, "--score", "score", "--cluster", "user")


def compared_slices(path: Path, rows: int, slices: int) -> None:
    write(path, rows, old=RANDOM.random(rows), new=RANDOM.random(rows), key=np.arange(rows) % slices)
    flags = ["--baseline", "old", "--candidate", "new", "--by", "key"]
    measure(f"a comparison in {slices:,} slices", 500, "compare", path, *flags)


if __name__ == "__main__":
    with command_line(__doc__, 5_000_000) as (rows, folder):
        path = folder / "rows.parquet"
        scattered_scores(path, rows // 10)
        many_scores(path, rows // 250, count=1000)
        whole_curve(path, rows)
        gated_slices(path, 2 * rows // 5, slices=rows // 100, gates=100)
        weighted_bins(path, rows, count=8)
        compared_slices(path, rows, slices=rows // 250)
        clusters(path, 23 * rows)
