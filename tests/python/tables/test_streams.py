"""The output of a Spark stream is the files that its batches committed."""

import pyarrow.csv
import pytest

from .rows import assert_holds, cut, joined, make_rows
from .stream_log import entry_of, write_batch, write_part


def write_batches(path, count):
    """As Spark does, it makes every tenth batch a compact one, which lists the files of all before it too."""
    parts, entries = [make_rows(100 * batch, 10) for batch in range(count)], []
    for batch, rows in enumerate(parts):
        entries.append(write_part(path, f"part-{batch}.parquet", rows))
        if batch % 10 == 9:
            write_batch(path, f"{batch}.compact", *entries)
        else:
            write_batch(path, batch, entries[-1])
    return joined(*parts)


@pytest.mark.parametrize("count", [1, 9, 10, 22])
def test_each_file_counts_once(path, count):
    rows = write_batches(path, count)
    write_part(path, "part-of-a-failed-task.parquet", make_rows(5000))
    for name in (f".{count}.0a1b.tmp", ".0.crc"):
        write_batch(path, name, entry_of(path / "part-of-a-failed-task.parquet"))
    assert assert_holds(path, rows).tables == [{"format": "spark_streaming", "version": count - 1}]


def test_batches_before_a_compact_one_may_be_gone(path):
    rows = write_batches(path, 12)
    for batch in range(9):
        (path / f"_spark_metadata/{batch}").unlink()
    assert_holds(path, rows)


def test_a_batch_may_have_no_files(path):
    rows = write_batches(path, 1)
    write_batch(path, 1)
    assert_holds(path, rows)


def test_escaped_and_null_partitions(path):
    folders = {"a b": "a b", "x/y": "x%2Fy", None: "__HIVE_DEFAULT_PARTITION__"}
    parts = [make_rows(100 * number, key=[key]) for number, key in enumerate(folders)]
    entries = [
        write_part(path, f"key={folder}/part.parquet", rows.drop_columns("key"))
        for folder, rows in zip(folders.values(), parts, strict=True)
    ]
    write_batch(path, 0, *entries)
    assert_holds(path, joined(*parts), by="key")


def test_a_stream_of_text_files(path):
    path.mkdir(parents=True)
    for number in range(2):
        pyarrow.csv.write_csv(make_rows(100 * number), path / f"part-{number}.csv")
    write_batch(path, 0, entry_of(path / "part-0.csv"))
    assert_holds(path, make_rows(0))


@pytest.mark.parametrize("lost", ["9.compact", "10"])
def test_a_gap_in_the_log_is_refused(path, refusal, lost):
    write_batches(path, 12)
    (path / "_spark_metadata" / lost).unlink()
    assert f"lacks batch {lost.removesuffix('.compact')}" in refusal(path)


def test_a_log_without_its_start_is_refused(path, refusal):
    write_batches(path, 3)
    (path / "_spark_metadata/0").unlink()
    assert "lacks batch 0" in refusal(path)


@pytest.mark.parametrize("keep", [0, 0.5])
def test_a_cut_batch_is_refused(path, refusal, keep):
    write_batches(path, 2)
    cut(path / "_spark_metadata/1", keep)
    assert "_spark_metadata/1" in refusal(path)


def test_a_later_version_of_the_log_is_refused(path, refusal):
    write_batches(path, 1)
    batch = path / "_spark_metadata/0"
    batch.write_text(batch.read_text().replace("v1", "v2", 1))
    assert "does not start with v1" in refusal(path)
