"""Times `discover` against polars' decoding, and counts how often seeded runs report a fault, with one and without."""

import argparse
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
from harness import BINEVAL, command_line, fastest, package, require, show, timed

VALUES = (200, 200, 100, 100, 50, 20, 10, 10, 5, 2)
GROUP_ROWS = 1_000_000
# Of the seeded runs. The fault is in one cell of the first two, which is 0.5% of the rows.
SEEDED_VALUES = (20, 10, 50, 5, 3)
ONE, TWO = {"score": "new"}, {"baseline": "old", "candidate": "new"}


def sigmoid(logits: Any) -> Any:
    return (1 / (1 + np.exp(-logits))).astype(np.float32)


def rows_of(seed: int, rows: int, values: tuple[int, ...], fault: float = 0, users: int = 0) -> pa.Table:
    """Without a fault, each model is calibrated in every segment, and they are equally good."""
    random = np.random.default_rng(seed)
    owners = random.integers(0, users, rows) if users else np.arange(rows)
    units = users or rows
    codes = [random.integers(0, count, units, dtype=np.int16)[owners] for count in values]
    # A user's rows share their columns, their scores and their label's luck.
    shared = random.normal(-2, 1, units)[owners]
    seen = [random.normal(0, 0.3, units)[owners] for _ in range(2)]
    # Each model sees one of two like parts of the truth.
    truth = sigmoid(shared) + 0.5 * sum(errors(shared, each) for each in seen)
    labels = random.random(units)[owners] < truth
    old, new = (sigmoid(shared) + 0.5 * errors(shared, each) for each in seen)
    is_faulty = (codes[0] == 0) & (codes[1] == 0)
    new = np.where(is_faulty, sigmoid(np.log(new / (1 - new)) + fault), new)
    columns = {"label": labels, "old": old.astype(np.float32), "new": new.astype(np.float32), "user": owners}
    # As text, since so many numbers would be cut into ten bands.
    texts = {
        f"c{place}": pa.DictionaryArray.from_arrays(code, [f"v{value}" for value in range(count)])
        for place, (code, count) in enumerate(zip(codes, values, strict=True))
    }
    return pa.table(columns | texts)


def errors(logits: Any, noise: Any) -> Any:
    """Changes of a probability whose mean is 0, and two halves of which cannot take it out of (0, 1)."""
    probabilities = sigmoid(logits)
    return np.tanh(noise) * probabilities * (1 - probabilities)


def speed(rows: int, path: Path) -> None:
    groups = (
        rows_of(start, min(GROUP_ROWS, rows - start), VALUES, fault=1).drop_columns("user")
        for start in range(0, rows, GROUP_ROWS)
    )
    first = next(groups)
    with pq.ParquetWriter(path, first.schema) as writer:
        writer.write_table(first)
        for group in groups:
            writer.write_table(group)
    total = pl.scan_parquet(path).select(pl.col("label").sum() + pl.col("new").sum())
    _, decoding = timed(lambda: float(total.collect(engine="streaming").item()))
    flags = ["--label=label", "--baseline=old", "--candidate=new", "--memory=2G", "--format=json"]
    flags += [f"--over=c{place}" for place in range(len(VALUES))]
    done = fastest(BINEVAL, "discover", path, *flags, repeats=2)
    require(done.report["rows"] == rows, "discover lost rows")
    show("polars: decode and sum a label and a score", f"{decoding:.2f} s")
    show(
        f"discover: {done.report['segments_tested']:,} segments",
        f"{done.seconds:.2f} s, {done.seconds / decoding:.0f} times as long (at most 60), {done.peak_mb:.0f} MB",
    )


def seeded(runs: int, make: Callable[[int], pa.Table], **options: Any) -> dict[str, list[list[Any]]]:
    """For one model and for two, the slices that each run finds."""
    over = [f"c{place}" for place in range(len(SEEDED_VALUES))]
    found: dict[str, list[list[Any]]] = {"one model": [], "two models": []}
    for seed in range(runs):
        data = make(seed)
        for slices, models in zip(found.values(), (ONE, TWO), strict=True):
            report = package().discover("label", data=data, over=over, **models, **options)
            slices.append([finding.slice for finding in report.results])
    return found


def false_alarms(runs: int, rows: int) -> None:
    for name, users, options in [("rows", 0, {}), ("users who repeat", rows // 5, {"cluster": "user"})]:
        make = partial(rows_of, rows=rows, values=SEEDED_VALUES, users=users)
        for kind, found in seeded(runs, make, **options).items():
            show(f"no fault, {name}, {kind}", f"{sum(map(bool, found))} of {runs} report (at most 5%)")


def power(runs: int, rows: int) -> None:
    fault = {"c0": "v0", "c1": "v0"}
    for kind, found in seeded(runs, partial(rows_of, rows=rows, values=SEEDED_VALUES, fault=0.5)).items():
        first, only = sum(slices[:1] == [fault] for slices in found), found.count([fault])
        show(f"a logit off by 0.5, {kind}", f"first in {first} of {runs} (95%), alone in {only} (90%)")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=100, help="how many seeded runs of each kind")
    with command_line(__doc__, 100_000_000, parser) as (rows, folder):
        runs = parser.parse_args().runs
        speed(rows, folder / "rows.parquet")
        false_alarms(runs, rows // 100)
        power(runs, rows // 10)


if __name__ == "__main__":
    main()
