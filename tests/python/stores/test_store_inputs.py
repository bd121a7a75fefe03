"""Objects, prefixes and globs in MinIO give what the same files give on disk."""

import gzip
import json

import pyarrow as pa
import pytest
import zstandard
from stores.mock_store import refusal
from stores.runs import as_csv, as_parquet, figures_of, make_rows

ROWS = make_rows(6000)


def as_arrow(table, new_writer):
    file = pa.BufferOutputStream()
    with new_writer(file, table.schema) as writer:
        writer.write_table(table, max_chunksize=1000)
    return file.getvalue().to_pybytes()


FORMATS = {
    "parquet": lambda table: as_parquet(table, row_group_size=1000),
    "parquet with a long footer": lambda table: as_parquet(table, row_group_size=20),
    "parquet in gzip": lambda table: gzip.compress(as_parquet(table)),
    "arrow file": lambda table: as_arrow(table, pa.ipc.new_file),
    "arrow stream": lambda table: as_arrow(table, pa.ipc.new_stream),
    "csv": as_csv,
    "csv in gzip": lambda table: gzip.compress(as_csv(table)),
    "csv in zstd": lambda table: zstandard.compress(as_csv(table)),
    "ndjson": lambda table: "".join(f"{json.dumps(row)}\n" for row in table.to_pylist()).encode(),
}


def apart_from_names(report):
    return report | {"run": report["run"] | {"inputs": None}}


@pytest.mark.parametrize("form", FORMATS)
def test_each_format_gives_the_report_of_the_local_file(form, minio, bucket, on_minio, tmp_path):
    (tmp_path / "rows").write_bytes(FORMATS[form](ROWS))
    minio.upload(tmp_path / "rows", f"{bucket}/rows")
    report = on_minio.report(f"{bucket}/rows")
    assert report["run"]["inputs"] == [f"{bucket}/rows"]
    assert apart_from_names(report) == apart_from_names(on_minio.report(tmp_path / "rows"))


def test_formats_and_places_mix_in_one_run(minio, bucket, on_minio, tmp_path):
    parts = [make_rows(50, seed + 1) for seed in range(len(FORMATS))]
    for number, write in enumerate(FORMATS.values()):
        minio.put(f"{bucket}/{number}", write(parts[number]))
    (tmp_path / "rows.csv").write_bytes(as_csv(ROWS))
    assert on_minio.figures(bucket, tmp_path) == figures_of(ROWS, *parts)


def test_text_of_many_requests_loses_no_line(minio, bucket, on_minio):
    rows = make_rows(20_000)
    minio.put(f"{bucket}/wide.csv", as_csv(rows.append_column("note", [["x" * 1000] * len(rows)])))
    assert on_minio.figures(f"{bucket}/wide.csv") == figures_of(rows)


def test_a_row_group_too_large_for_the_budget_is_read_all_the_same(minio, bucket, on_minio, tmp_path):
    rows = make_rows(400_000)
    minio.put(f"{bucket}/rows", as_parquet(rows, use_dictionary=False))
    assert on_minio.figures(f"{bucket}/rows", "--memory", "8M", "--spill-dir", tmp_path) == figures_of(rows)
    assert not list(tmp_path.iterdir())


VISIBLE = [
    "runs/day=2024-02-29/city=Rome/part-0.parquet",
    "runs/day=2024-03-01/city=S%C3%A3o Paulo/part-0.parquet",
    "runs/day=2024-03-01/city=S%C3%A3o Paulo/part-1 é+&#%41.parquet",
    "runs/day=2024-03-01/city=__HIVE_DEFAULT_PARTITION__/part-0.parquet",
    "runs/day=2024-03-02/city=Rome/_hour=1/part-0.parquet",
    "runs-old/part-0.parquet",
]
HIDDEN = [
    "runs/.part-0.parquet.crc",
    "runs/_SUCCESS",
    "runs/_temporary/0/part-0.parquet",
    "runs/day=2024-02-29/city=Rome/part-1.parquet._COPYING_",
]


@pytest.fixture(scope="module")
def tree(minio, tmp_path_factory):
    """The same files in a folder and in a bucket."""
    folder, url = tmp_path_factory.mktemp("tree"), f"s3://{minio.bucket()}"
    for seed, name in enumerate(VISIBLE + HIDDEN):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(as_parquet(make_rows(100, seed)))
    minio.upload(folder, url)
    return folder, url


@pytest.mark.parametrize(
    ("name", "flags", "files"),
    [
        ("", [], 6),
        ("runs", ["--by", "day,city"], 5),
        ("runs/", ["--where", "day >= 2024-03-01", "--where", "city is not null"], 3),
        ("runs/day=2024-03-01", ["--by", "day", "--where", "city = São Paulo"], 2),
        (VISIBLE[2], ["--by", "city"], 1),
        ("runs/**/part-0.parquet", ["--by", "day"], 4),
        ("runs/day=2024-03-*", [], 4),
        ("runs/*/*/part-[01].parquet", [], 3),
        ("runs/day=2024-0?-01/", [], 3),
        ("run*/part-0.parquet", [], 1),
        ("runs/_temporary", [], 1),
        ("runs/_S*", [], 1),
    ],
)
def test_a_name_reaches_the_files_that_it_does_on_disk(name, flags, files, tree, on_minio):
    local, remote = (on_minio.report(f"{root}/{name}", *flags) for root in tree)
    assert (apart_from_names(remote), remote["rows"]) == (apart_from_names(local), 100 * files)


@pytest.mark.parametrize("name", ["absent.parquet", "run", "absent/", "runs/*.csv"])
def test_a_name_that_reaches_nothing_is_an_error(name, tree, on_minio):
    assert f"{tree[1]}/{name}".rstrip("/") in on_minio.error(f"{tree[1]}/runs-old", f"{tree[1]}/{name}")


def test_an_absent_bucket_is_an_error(on_minio):
    assert "s3://absent" in on_minio.error("s3://absent/rows")


def test_an_object_that_is_reached_twice_is_refused(tree, on_minio):
    twice = f"{tree[1]}/runs-old", f"{tree[1]}/{VISIBLE[-1]}"
    assert "--allow-repeats" in on_minio.error(*twice)
    assert on_minio.report(*twice, "--allow-repeats")["rows"] == 200


def test_a_copy_is_another_object(minio, bucket, on_minio):
    urls = [f"{bucket}/a", f"{bucket}/b", f"s3://{minio.bucket()}/a"]
    for url in urls:
        minio.put(url, as_parquet(ROWS))
    assert on_minio.report(*urls)["rows"] == 3 * len(ROWS)


@pytest.mark.parametrize("content", [b"", as_parquet(ROWS)[:-100]], ids=["empty", "cut"])
def test_a_broken_part_is_an_error_that_names_it(content, minio, bucket, on_minio):
    minio.put(f"{bucket}/whole.parquet", as_parquet(ROWS))
    minio.put(f"{bucket}/broken.parquet", content)
    assert f"{bucket}/broken.parquet" in on_minio.error(bucket)


def test_the_markers_of_folders_are_not_files(mock, on_mock):
    for marker in ("rows/", "rows/day=1/", "rows/day=2/"):
        mock.put(f"s3://b/{marker}", b"")
    mock.put("s3://b/rows/day=1/part.parquet", as_parquet(ROWS))
    assert on_mock.figures("s3://b/rows") == on_mock.figures("s3://b/rows/") == figures_of(ROWS)


@pytest.mark.parametrize("key", ["/part.parquet", "rows//part.parquet"])
def test_a_key_with_an_empty_part_is_an_error(key, mock, on_mock):
    for name in (key, "rows/other.parquet"):
        mock.put(f"s3://b/{name}", as_parquet(ROWS))
    mock.respond = lambda request: (
        mock.answer(request) if len(mock.requests) < 100 else refusal(400, "Endless")
    )
    assert "Endless" not in on_mock.error("s3://b")


def test_the_innermost_folder_of_a_key_gives_its_value(mock, on_mock):
    for city in ("Oslo", "Rome"):
        mock.put(f"s3://b/day=9/rows/city={city}/day=1/part.parquet", as_parquet(ROWS))
    mock.put("s3://b/day=9/rows/day=1/part.parquet", as_parquet(ROWS))
    assert on_mock.report("s3://b/day=9/rows", "--where", "day = 1")["files"] == 3


@pytest.mark.parametrize("name", ["", "table", "table/day=1", "table/*/*.parquet"])
def test_a_hudi_table_is_refused_from_above_and_from_inside(name, mock, on_mock):
    mock.put("s3://b/table/.hoodie/hoodie.properties", b"hoodie.table.name=table")
    mock.put("s3://b/table/day=1/part.parquet", as_parquet(ROWS))
    assert "Hudi" in on_mock.error(f"s3://b/{name}")


def test_a_signed_link_is_read_without_credentials(minio, bucket, bare):
    minio.put(f"{bucket}/rows.parquet", as_parquet(ROWS))
    assert bare.figures(minio.presigned(f"{bucket}/rows.parquet")) == figures_of(ROWS)
