"""Times the loader on many small files, on wide files, on one giant row group and on a broken file."""

import os
from pathlib import Path

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
from harness import BINEVAL, COLUMNS, Run, command_line, evaluate, generate, require, run, show

SMALL_FILES = 10_000
UNUSED_COLUMNS = 200


def show_against(name: str, found: Run, plain: Run) -> None:
    require(found.report["results"] == plain.report["results"], f"{name}: the results differ")
    show(name, f"{found.seconds:.3f} s, {found.seconds / plain.seconds:.2f} times {plain.seconds:.3f} s")


def layouts(rows: int, folder: Path) -> None:
    table = pq.read_table(generate(folder / "generated.parquet", rows))
    pq.write_table(table, folder / "one.parquet")
    (folder / "parts").mkdir()
    part_rows = -(-rows // SMALL_FILES)
    for start in range(0, rows, part_rows):
        pq.write_table(table.slice(start, part_rows), folder / f"parts/{start}.parquet")
    show_against(f"{SMALL_FILES:,} files", evaluate(folder / "parts"), evaluate(folder / "one.parquet"))

    # A fifth of the rows, and columns of bits, keep the wide file quick to write.
    narrow = table.slice(0, rows // 5)
    wide, unused = narrow, narrow["label"].cast(pa.bool_())
    for column in range(UNUSED_COLUMNS):
        wide = wide.append_column(f"unused{column}", unused)
    pq.write_table(narrow, folder / "narrow.parquet")
    pq.write_table(wide, folder / "wide.parquet")
    runs = [evaluate(folder / f"{name}.parquet", repeats=9) for name in ("wide", "narrow")]
    show_against(f"{UNUSED_COLUMNS} unused columns", *runs)


def giant_row_group(rows: int, folder: Path) -> None:
    path = folder / "giant.parquet"
    table = pl.read_parquet(generate(path, rows))
    table.write_parquet(path, row_group_size=rows, compression="snappy")
    require(pq.ParquetFile(path).num_row_groups == 1, "the file has several row groups")
    # The binned method has next to no tally, so its peak is the loader's.
    done = evaluate(path, "--method", "binned", repeats=1)
    show(f"one row group of {rows:,} rows, binned", f"{done.seconds:.2f} s, peak {done.peak_mb:.0f} MB")


def unclosed_quote(folder: Path) -> None:
    path = folder / "quote.csv"
    path.write_text('label,score\n1,"0.5\n' + "0,0.25\n" * 20_000_000)
    os.truncate(path, 10**10)
    done = run("prlimit", f"--as={10**9}", BINEVAL, "eval", path, *COLUMNS)
    require(done.status == 2, "the file was not refused")
    show("an unclosed quote in 10 GB, under a 1 GB cap", f"{done.seconds:.2f} s, peak {done.peak_mb:.0f} MB")


if __name__ == "__main__":
    with command_line(__doc__, 100_000_000) as (rows, folder):
        layouts(rows, folder)
        giant_row_group(2 * rows, folder)
        unclosed_quote(folder)
