"""A table in an object store is read as the same table on disk."""

import json
import os
from unittest.mock import patch

import pyarrow.parquet as pq
import pytest
from deltalake import DeltaTable, write_deltalake
from stores.runs import Shell

from .delta_log import commit_path, read_delta
from .examples import REPLACED, write_delta, write_iceberg
from .iceberg_log import IcebergLog
from .rows import FLAGS, assert_holds, joined, make_rows, without


@pytest.fixture(autouse=True)
def with_credentials(minio):
    with patch.dict(os.environ, minio.environment, clear=True):
        yield


@pytest.fixture
def upload(minio, path):
    """Moves the folder above the table to a new bucket, and returns the table's URL."""

    def move():
        url = f"s3://{minio.bucket()}/the lake"
        minio.upload(path.parent, url)
        path.parent.rename(path.parent.with_name("moved"))
        return f"{url}/{path.name}"

    return move


def test_each_way_of_naming_it(example, upload):
    loose = make_rows(500)
    pq.write_table(loose, example.root.parent / "loose.parquet")
    url = upload()
    assert assert_holds(url, example.rows).tables == [example.head]
    assert_holds(url.removesuffix("table"), joined(example.rows, loose))
    assert_holds(f"{url}/{example.files[0].parent.relative_to(example.root)}", example.rows_in("Oslo"))
    assert_holds(f"{url}/**/rows-[12].parquet", example.rows_in("Rome"))


def test_several_files_named_one_by_one_are_refused(path, upload, refusal):
    files, url = write_delta(path).files, upload()
    assert "--ignore-table-log" in refusal(*(f"{url}/{file.relative_to(path)}" for file in files))


def test_a_lost_data_file_is_refused(example, upload, refusal):
    example.files[1].unlink()
    assert example.files[1].name in refusal(upload())


def test_a_rewritten_data_file_is_refused(example, upload, refusal):
    pq.write_table(pq.ParquetFile(example.files[1]).read().slice(10), example.files[1])
    assert example.files[1].name in refusal(upload())


@pytest.mark.parametrize(
    ("write", "version"), [(write_delta, 1), (write_iceberg, 101)], ids=["delta", "iceberg"]
)
def test_the_log_is_read_with_the_storage_options(path, upload, minio, binary, guarded, write, version):
    write(path)
    options = [f"--storage-option={key}={value}" for key, value in minio.options.items()]
    line = ["eval", upload(), f"--table-version={version}", "--format=json", *FLAGS, *options]
    assert json.loads(Shell(binary, guarded).output(*line))["rows"] == len(REPLACED)


def test_a_delta_checkpoint_and_escaped_partitions(path, upload):
    keys = ["a b", "x/y=z", "50%25", "é+#?:", None]
    write_deltalake(path, make_rows(key=keys), partition_by=["key"])
    DeltaTable(path).delete("id < 7")
    DeltaTable(path).create_checkpoint()
    commit_path(path, 0).unlink()
    write_deltalake(path, make_rows(100, key=keys), mode="append")
    rows = read_delta(path)
    assert_holds(upload(), rows, by="key")


def test_escaped_iceberg_partitions(path, create_iceberg, upload):
    rows = make_rows(key=["a b", "x/y=z", "50%25", "é+#?:", None])
    table = create_iceberg(rows.schema)
    table.update_spec().add_identity("key").commit()
    table.append(rows)
    assert_holds(upload(), rows, by="key")


def test_a_named_metadata_file_and_position_deletes(path, upload):
    log, rows = IcebergLog(path), make_rows()
    log.commit(file := log.data(rows, row_group_size=16))
    log.commit(log.position_deletes((file, [0, 17, 39])))
    url = upload()
    assert_holds(url, without(rows, [0, 17, 39]), where="id>=16")
    assert_holds(f"{url}/metadata/v2.metadata.json", rows)


def test_writers_may_spell_the_scheme_differently(path, minio):
    log, url = IcebergLog(path), f"s3://{minio.bucket()}/table"
    files = [log.data(make_rows(0)), log.data(make_rows(100))]
    for file, scheme in zip(files, ["s3", "s3a"], strict=True):
        file.record["file_path"] = f"{url.replace('s3', scheme, 1)}/data/{file.path.name}"
    log.location = url
    log.commit(*files)
    minio.upload(path, url)
    assert_holds(f"{url}/data", joined(make_rows(0), make_rows(100)))


def test_hudi_is_refused(path, upload, refusal):
    (path / ".hoodie").mkdir(parents=True)
    (path / ".hoodie/hoodie.properties").write_text("hoodie.table.name=scores\n")
    pq.write_table(make_rows(), path / "rows.parquet")
    assert "Hudi" in refusal(upload())
