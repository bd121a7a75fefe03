"""However a table is named and whatever is asked of it, only its live rows count."""

import shutil

import pyarrow.parquet as pq
import pytest
from doors import approximately

import bineval

from .examples import OSLO, REPLACED, ROME, write_delta, write_iceberg, write_stream
from .rows import COLUMNS, FLAGS, assert_holds, cut, joined, make_rows
from .stream_log import entry_of, write_batch


def test_the_root(example, command):
    report = assert_holds(example.root, example.rows)
    head = command("eval", example.root, *FLAGS)
    assert report.tables == report.to_dict()["tables"] == head["tables"] == [example.head]
    assert (head["files"], head["rows"]) == (2, len(example.rows))


def test_relative_paths_and_links(example, tmp_path, monkeypatch):
    (tmp_path / "link").symlink_to(example.root)
    assert_holds(tmp_path / "link", example.rows)
    (tmp_path / "partition").symlink_to(example.files[0].parent)
    assert_holds(tmp_path / "partition", example.rows_in("Oslo"), by=[])
    monkeypatch.chdir(example.root)
    for name in [".", "../table/", "./**/rows-*.parquet"]:
        assert_holds(name, example.rows)


def test_a_folder_above_with_a_loose_file(example):
    loose = make_rows(500)
    pq.write_table(loose, example.root.parent / "loose.parquet")
    assert assert_holds(example.root.parent, joined(example.rows, loose)).tables == [example.head]


def test_a_folder_above_several_tables(path, refusal):
    examples = [write(path / write.__name__) for write in (write_delta, write_iceberg, write_stream)]
    report = assert_holds(path, joined(*(each.rows for each in examples)), allow_repeats=True)
    assert report.tables == [each.head for each in examples]
    assert "--table-version" in refusal(path, "--table-version=1", "--allow-repeats")


def test_folders_inside(example):
    oslo, rome = (file.parent for file in example.files)
    assert assert_holds(oslo, example.rows_in("Oslo")).tables == [example.head]
    assert assert_holds([oslo, rome], example.rows).tables == [example.head]


def test_globs(example):
    partitions = example.files[0].parents[1]
    assert_holds(f"{partitions}/*/*.parquet", example.rows)
    assert_holds(f"{partitions}/city=O*", example.rows_in("Oslo"))
    assert_holds(f"{partitions}/*/rows-[12].parquet", example.rows_in("Rome"))
    assert_holds(f"{example.root}/*", example.rows)
    assert_holds(f"{example.root.parent}/t*", example.rows)


def test_a_glob_of_dead_files_is_refused(example, refusal):
    assert "rows-2" in refusal(f"{example.files[0].parent}/rows-2*")


def test_a_table_named_twice_is_refused(example, refusal):
    assert "--allow-repeats" in refusal(example.root, example.files[0].parent)


def test_one_file_is_read_as_it_lies_and_several_are_refused(example, refusal):
    assert "tables" not in assert_holds(example.files[0], OSLO, by=[]).to_dict()
    assert "--ignore-table-log" in refusal(*example.files)


def test_the_log_may_be_ignored(example):
    files = f"{example.files[0].parents[1]}/*/rows-*.parquet"
    report = bineval.evaluate_files(files, ignore_table_log=True, **COLUMNS)
    assert (report.rows, report.to_dict().get("tables")) == (len(joined(OSLO, ROME, REPLACED)), None)


def test_a_table_that_was_made_of_a_streams_files_is_read_by_its_own_log(path):
    example = write_iceberg(path)
    write_batch(path, 0, entry_of(example.files[0]))
    assert assert_holds(path, example.rows).tables == [example.head]


def test_a_folder_above_the_root_is_a_partition(path):
    parts = [write_delta(path / f"model={name}").rows for name in "ab"]
    named = [
        rows.append_column("model", [[name] * len(rows)]) for rows, name in zip(parts, "ab", strict=True)
    ]
    assert_holds(path, joined(*named), by="model", allow_repeats=True)
    assert_holds(path, named[1], where="model=b")


def test_a_copy_is_read_where_it_lies(example, tmp_path):
    copy = shutil.copytree(example.root, tmp_path / "a copy, 100% é")
    for file in example.root.rglob("*.*"):
        file.write_bytes(b"")
    assert_holds(copy, example.rows)


def test_a_partition_that_a_condition_excludes_is_not_opened(example):
    example.files[1].write_bytes(bytes(example.files[1].stat().st_size))
    assert_holds(example.root, example.rows, where="city=Oslo")


@pytest.mark.parametrize("damage", ["lost", "cut", "rewritten"])
def test_a_damaged_data_file_is_refused(example, refusal, damage):
    file = example.files[1]
    if damage == "lost":
        file.unlink()
    elif damage == "cut":
        cut(file)
    else:
        pq.write_table(pq.ParquetFile(file).read().slice(10), file)
    for name in (example.root, f"{file.parents[1]}/*/*.parquet"):
        assert file.name in refusal(name)


@pytest.mark.parametrize(
    "question",
    [
        ["eval", "--score=s", "--gauc=city", "--weight=old", "--cluster=city"],
        ["eval", "--score=s", "--method=binned"],
        ["compare", "--baseline=old", "--candidate=s", "--by=city"],
        ["threshold", "--score=s", "--maximize=f1", "--by=city"],
        ["curve", "roc", "--score=s", "--points=all"],
    ],
    ids=" ".join,
)
def test_every_command(example, command, tmp_path, question):
    pq.write_table(example.rows, tmp_path / "rows.parquet")
    found = command(*question, example.root, "--label=y")
    expected = command(*question, tmp_path / "rows.parquet", "--label=y")
    assert (found["results"], found["tables"]) == (approximately(expected["results"]), [example.head])


def test_every_function_takes_a_version(path):
    write_delta(path)
    keywords = {"label": "y", "table_version": 1}
    for report in (
        bineval.compare_files(path, baseline="old", candidate="s", **keywords),
        bineval.threshold_files(path, score="s", maximize="f1", **keywords),
        bineval.curve_files("roc", path, score="s", **keywords),
    ):
        assert (report.tables, report.to_dict()["rows"]) == (
            [{"format": "delta", "version": 1}],
            len(REPLACED),
        )


def test_a_version_needs_a_table_that_has_versions(path, payments, refusal):
    write_stream(path)
    assert "--table-version" in refusal(payments, "--table-version=0")
    assert "--table-version" in refusal(path, "--table-version=0")
    with pytest.raises(ValueError, match="table_version"):
        bineval.evaluate_files(payments, label="fraud", score="new", table_version=0)


def test_a_version_is_not_taken_with_the_log_ignored(path, refusal):
    write_delta(path)
    assert "--table-version" in refusal(path, "--table-version=1", "--ignore-table-log")


def test_a_version_is_not_for_the_reference(path, tmp_path, command):
    example, flags = write_delta(path), ["--label=y", "--score=s"]
    pq.write_table(REPLACED, tmp_path / "then.parquet")
    pq.write_table(example.rows, tmp_path / "now.parquet")
    found = command("compare", path, "--table-version=1", "--against", path, *flags)
    expected = command("compare", tmp_path / "then.parquet", "--against", tmp_path / "now.parquet", *flags)
    assert found["results"] == approximately(expected["results"])


def test_a_state_holds_the_live_rows(example, tmp_path):
    report = assert_holds(example.root, example.rows)
    bineval.evaluate_files(example.root, by="city", save_state=tmp_path / "state", **COLUMNS)
    assert bineval.evaluate_files(tmp_path / "state").to_dict()["results"] == approximately(
        report.to_dict()["results"]
    )
    with pytest.raises(ValueError, match="allow_repeats"):
        bineval.evaluate_files([tmp_path / "state", example.root], by="city", **COLUMNS)
