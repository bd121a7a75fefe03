"""NumPy, a struct's field, ORC and a JSON array, each against a plainer way to the same rows. Each figure is a ratio."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.orc
import pyarrow.parquet as pq
from harness import BINEVAL, Run, command_line, evaluate, fastest, generate, require, show, timed


@contextmanager
def removed(path: Path) -> Iterator[Path]:
    yield path
    path.unlink()


def require_same(name: str, found: Run, expected: Run) -> None:
    require(
        (found.report["rows"], found.auc) == (expected.report["rows"], expected.auc),
        f"{name}: another answer",
    )


def show_ratio(name: str, ours: float, theirs: float) -> None:
    show(name, f"{ours:.2f} s against {theirs:.2f} s: {ours / theirs:.2f} times")


def show_against(name: str, found: Run, plain: Run) -> None:
    require_same(name, found, plain)
    show_ratio(name, found.seconds, plain.seconds)


def numpy_arrays(table: pa.Table, parquet: Run, folder: Path) -> None:
    labels, scores = table["label"].to_numpy(), table["score"].to_numpy()
    with removed(folder / "rows.npy") as path:
        dtype = [("label", labels.dtype), ("score", scores.dtype)]
        np.save(path, np.rec.fromarrays([labels, scores], dtype=dtype))
        show_against("a structured .npy, against Parquet", evaluate(path), parquet)
    with removed(folder / "rows.npz") as path:
        np.savez(path, label=labels, score=scores)
        show_against("a stored .npz, against Parquet", evaluate(path), parquet)


def struct_field(table: pa.Table, parquet: Run, folder: Path) -> None:
    def written(rows: pa.Table, score: str) -> Run:
        with removed(folder / "written.parquet") as path:
            pq.write_table(rows, path, use_dictionary=["label"])
            return fastest(BINEVAL, "eval", path, "--label", "label", "--score", score, "--format", "json")

    flat = written(table, "score")
    require_same("a flat column", flat, parquet)
    nested = pa.table({"label": table["label"], "out": table.select(["score"]).to_struct_array()})
    show_against("a field of a struct, against a flat column", written(nested, "out.score"), flat)


def orc(table: pa.Table, parquet: Run, folder: Path) -> None:
    """pyarrow writes no compression by default, and Spark writes zstd."""
    for compression in ("uncompressed", "zstd"):
        name = f"ORC, {compression}, against pyarrow's read"
        with removed(folder / "rows.orc") as path:
            pyarrow.orc.write_table(table, path, compression=compression)
            ours, theirs = evaluate(path), pyarrow_seconds(path, len(table))
        require_same(name, ours, parquet)
        show_ratio(name, ours.seconds, theirs)


def pyarrow_seconds(path: Path, rows: int) -> float:
    read, seconds = timed(lambda: len(pyarrow.orc.read_table(path, columns=["label", "score"])))
    require(read == rows, "pyarrow read other rows")
    return seconds


def json_array(table: pa.Table, folder: Path) -> None:
    frame = pl.DataFrame(table)
    with removed(folder / "rows.ndjson") as path:
        frame.write_ndjson(path)
        lines = evaluate(path)
    require(lines.report["rows"] == len(table), "NDJSON: another number of rows")
    with removed(folder / "rows.json") as path:
        frame.write_json(path)
        array = evaluate(path)
    show_against(f"a JSON array of {len(table):,} rows, against NDJSON", array, lines)
    show("  its peak memory", f"{array.peak_mb:.0f} MB against {lines.peak_mb:.0f} MB")


def main(rows: int, folder: Path) -> None:
    with removed(generate(folder / "rows.parquet", rows)) as path:
        parquet, table = evaluate(path), pq.read_table(path)
    numpy_arrays(table, parquet, folder)
    struct_field(table, parquet, folder)
    orc(table, parquet, folder)
    json_array(table[: rows // 5], folder)


if __name__ == "__main__":
    with command_line(__doc__, 100_000_000) as (rows, folder):
        main(rows, folder)
