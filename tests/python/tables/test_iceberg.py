"""Iceberg tables that `pyiceberg` writes are read as it reads them, from the right metadata file."""

import gzip
import json
import shutil
import uuid
from datetime import UTC, date, datetime
from decimal import Decimal

import fastavro
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from pyiceberg.transforms import BucketTransform, DayTransform, TruncateTransform
from pyiceberg.types import DoubleType, LongType, StringType

from .iceberg_log import IcebergLog, field, fields_of
from .rows import FLAGS, assert_holds, assert_same_rows, cut, joined, make_rows


def current_rows(table):
    return table.scan().to_arrow()


@pytest.mark.parametrize("version", [1, 2])
def test_every_snapshot(path, create_iceberg, command, refusal, version):
    table = create_iceberg(make_rows().schema, version)
    table.append(make_rows())
    table.append(make_rows(100))
    table.delete("id < 10")
    table.overwrite(make_rows(200), "id >= 120")
    for snapshot in (each.snapshot_id for each in table.snapshots()):
        report = assert_holds(path, table.scan(snapshot_id=snapshot).to_arrow(), table_version=snapshot)
        assert report.tables == [{"format": "iceberg", "version": snapshot}]
    assert assert_holds(path, current_rows(table)).tables == report.tables
    assert command("eval", path, f"--table-version={table.snapshots()[0].snapshot_id}", *FLAGS)["rows"] == 40
    assert "88" in refusal(path, "--table-version=88")


def test_the_current_snapshot_need_not_be_the_latest(path, create_iceberg):
    table = create_iceberg(make_rows().schema)
    table.append(make_rows())
    first = table.current_snapshot().snapshot_id
    table.append(make_rows(100))
    table.manage_snapshots().rollback_to_snapshot(first).create_branch(first, "audit").commit()
    table.append(make_rows(200), branch="audit")
    assert assert_holds(path, make_rows()).tables == [{"format": "iceberg", "version": first}]


def test_columns_go_by_their_ids(path, create_iceberg, refusal):
    table = create_iceberg(make_rows().schema)
    table.append(make_rows())
    first = table.current_snapshot().snapshot_id
    table.update_schema().rename_column("s", "retired").delete_column("city").commit()
    table.update_schema().rename_column("old", "s").add_column("city", StringType()).commit()
    assert_holds(path, current_rows(table), score=["s", "retired"], where="retired>0.3")
    table.append(make_rows(100).rename_columns({"old": "retired"}))
    assert_holds(path, current_rows(table), score=["s", "retired"])
    assert_holds(path, make_rows(), score=["s", "old"], table_version=first)
    assert '"old"' in refusal(path, "--score=old")


def test_promoted_types(path, create_iceberg):
    rows = make_rows(s=pa.array([0.1, 0.7, 0.9], pa.float32()), key=pa.array([1, 2], pa.int32()))
    table = create_iceberg(rows.schema)
    table.update_spec().add_identity("key").commit()
    table.append(rows)
    table.update_schema().update_column("s", DoubleType()).update_column("key", LongType()).commit()
    assert_holds(path, current_rows(table), threshold=0.7, by=["key", "s"])
    table.append(make_rows(100, s=[0.7, 0.5], key=[2, 2**40]))
    assert_holds(path, current_rows(table), threshold=0.7, by=["key", "s"], where="s>=0.7")


def test_files_without_ids_go_by_the_name_mapping(path, create_iceberg):
    table, rows = create_iceberg(make_rows().schema), make_rows()
    pq.write_table(rows.select(rows.column_names[::-1]), path.parent / "imported.parquet")
    table.add_files([str(path.parent / "imported.parquet")])
    table.append(make_rows(100))
    table.update_schema().rename_column("s", "new").commit()
    assert_holds(path, current_rows(table), score="new")


def test_a_name_mapping_minds_letter_case(path, create_iceberg):
    table = create_iceberg(make_rows().schema)
    pq.write_table(make_rows(), path.parent / "imported.parquet")
    table.add_files([str(path.parent / "imported.parquet")])
    table.update_schema().add_column("City", StringType()).commit()
    assert_holds(path, current_rows(table), by="City")


def test_files_without_ids_or_a_mapping_are_not_guessed_at(path, refusal):
    log = IcebergLog(path)
    file = log.data(make_rows())
    pq.write_table(make_rows(), file.path)
    file.record["file_size_in_bytes"] = file.path.stat().st_size
    log.commit(file)
    assert file.path.name in refusal(path)


INSTANTS = [datetime(2026, 3, 1, 9, 30, 0, 250), datetime(1969, 12, 31, 23, 59, 59), None]
PARTITIONS = {
    "text": (["a b", "x/y=z", "50%25", "é+#?:", "007", "null", "", None], "key=50%25"),
    "integer": ([-3, 9, 10, 2**53 + 1, None], "key>9"),
    "boolean": ([True, False, None], "key=true"),
    "date": ([date(2026, 3, 1), date(1969, 12, 31), None], "key>=2026-03"),
    "timestamptz": (pa.array(INSTANTS, pa.timestamp("us", UTC)), "key>2026-03-01T10:30:00+01:00"),
    "timestamp": (INSTANTS, "key<1970-01-01"),
    "decimal": (pa.array([Decimal("1.50"), Decimal("-20.00"), None], pa.decimal128(6, 2)), "key<1.5"),
    "float": (pa.array([0.1, 2.0, None], pa.float32()), "key<=0.1"),
    "double": ([0.1, -2.0, 1e21, None], "key<=0.1"),
}


@pytest.mark.parametrize("kind", PARTITIONS)
def test_partition_values_are_typed_columns(path, create_iceberg, kind):
    values, condition = PARTITIONS[kind]
    before, after = make_rows(key=values), make_rows(100, key=values)
    table = create_iceberg(before.schema)
    # One value has one slice, whether it comes from a file or from a partition.
    table.append(before)
    table.update_spec().add_identity("key").commit()
    table.append(after)
    assert_holds(path, joined(before, after), by="key")
    for where in (condition, "key is null"):
        assert_holds(path, joined(before, after), where=where)


def test_a_transformed_partition_value_is_not_the_columns(path, create_iceberg):
    columns = {"at": [datetime(2026, 3, 1, 9), datetime(2026, 3, 1, 18), datetime(2026, 3, 2)]}
    table = create_iceberg(make_rows(**columns).schema)
    table.update_spec().add_field("at", DayTransform()).add_field(
        "city", TruncateTransform(1), "initial"
    ).commit()
    table.append(make_rows(**columns))
    table.update_spec().remove_field("initial").add_field("id", BucketTransform(2)).commit()
    table.append(make_rows(100, **columns))
    for where in ("at>2026-03-01T12:00:00", "at<2026-03-02", "city=Oslo", "id>20"):
        assert_holds(path, current_rows(table), by=["city", "at"], where=where)


def test_a_partition_column_that_the_file_lacks(path):
    log, rows = IcebergLog(path), make_rows(city=["Oslo"])
    log.partition_by("city")
    log.commit(log.data(rows.drop_columns("city"), ["Oslo"]))
    assert_same_rows(log.read(), rows)
    assert_holds(path, rows)


def test_a_void_partition_does_not_make_its_column_null(path):
    log, rows = IcebergLog(path), make_rows()
    log.partition_by("city", transform="void")
    log.commit(log.data(rows, [None]))
    assert_holds(path, rows, where="city is not null")


DEFAULTS = {
    "string": ("gold", ["gold", "tin", None]),
    "long": (7, [7, 8, None]),
    "double": (0.1, [0.1, 2.0, None]),
    "float": (0.1, pa.array([0.1, 2.0, None], pa.float32())),
    "boolean": (True, [True, False, None]),
    "date": ("2026-03-01", [date(2026, 3, 1), date(2026, 3, 2), None]),
    "timestamptz": ("2026-03-01T09:30:00.000250+00:00", pa.array(INSTANTS, pa.timestamp("us", UTC))),
}


@pytest.mark.parametrize("kind", DEFAULTS)
def test_an_initial_default_fills_older_files_only(path, kind):
    default, values = DEFAULTS[kind]
    log, after = IcebergLog(path, version=3), make_rows(100, key=values)
    log.commit(log.data(make_rows()))
    log.change_schema([*fields_of(), field(6, "key", kind, **{"initial-default": default})])
    log.commit(log.data(after))
    assert len(assert_holds(path, joined(make_rows(key=values[:1]), after), by="key").results) == 1 + 3


@pytest.mark.parametrize(("kind", "default"), [("decimal(6, 2)", "1.50"), ("uuid", str(uuid.UUID(int=10)))])
def test_a_default_that_cannot_be_read_is_refused_only_if_it_is_used(path, refusal, kind, default):
    log = IcebergLog(path, version=3)
    log.commit(log.data(make_rows()))
    log.change_schema([*fields_of(), field(6, "key", kind, **{"initial-default": default})])
    assert_holds(path, make_rows())
    assert '"key"' in refusal(path, "--by=key")


def write_appends(path, count):
    """Metadata file N + 1 has N appends. Returns the rows of each."""
    log, parts = IcebergLog(path), [make_rows(100 * number, 10) for number in range(count)]
    for rows in parts:
        log.commit(log.data(rows))
    return parts


def test_the_metadata_file_is_the_highest_the_hinted_or_the_named(path, refusal):
    parts = write_appends(path, 10)
    assert_holds(path, joined(*parts))
    (path / "metadata/version-hint.text").write_text("11\n")
    assert_holds(path, joined(*parts))
    assert_holds(path / "metadata/v3.metadata.json", joined(*parts[:2]))
    assert_holds(path / "metadata/v3.metadata.json", parts[0], table_version=101)
    (path / "metadata/version-hint.text").write_text("12")
    assert "version-hint.text" in refusal(path)


@pytest.mark.parametrize("name", ["v3.gz.metadata.json", "v3.metadata.json.gz"])
def test_gzipped_metadata(path, name):
    parts, plain = write_appends(path, 2), path / "metadata/v3.metadata.json"
    plain.with_name(name).write_bytes(gzip.compress(plain.read_bytes()))
    plain.unlink()
    assert_holds(path, joined(*parts))
    assert_holds(plain.with_name(name), joined(*parts))


@pytest.mark.parametrize("number", ["00000", "00001"], ids=["two tables", "two commits"])
def test_only_a_catalog_could_choose_between_files_of_one_number(path, create_iceberg, refusal, number):
    table = create_iceberg(make_rows().schema)
    table.append(make_rows())
    (file,) = path.glob(f"metadata/{number}-*")
    shutil.copy(file, file.with_name(f"{number}-{uuid.UUID(int=2)}.metadata.json"))
    assert "metadata.json" in refusal(path)
    assert_holds(table.metadata_location.removeprefix("file://"), make_rows())


@pytest.mark.parametrize("start", ["83749a1b", "12345678"])
def test_the_file_of_an_unfinished_commit_is_passed_over(path, start):
    """Hadoop's catalog writes it under a random name, and commits by renaming it."""
    parts = write_appends(path, 2)
    unfinished = path / f"metadata/{start}-0000-4000-8000-000000000000.metadata.json"
    (path / "metadata/v3.metadata.json").rename(unfinished)
    assert_holds(path, parts[0])


def test_a_table_that_moved_to_a_catalog_which_counts_anew_is_refused(path, refusal):
    write_appends(path, 2)
    (path / "metadata/v3.metadata.json").rename(path / f"metadata/00000-{uuid.UUID(int=2)}.metadata.json")
    assert "catalog" in refusal(path)


def test_version_1_may_list_its_manifests_in_the_metadata(path, create_iceberg):
    table = create_iceberg(make_rows().schema, 1)
    table.append(make_rows())
    (file,) = path.glob("metadata/00001-*")
    metadata = json.loads(file.read_text())
    (snapshot,) = metadata["snapshots"]
    snapshot["manifests"] = [each.manifest_path for each in table.current_snapshot().manifests(table.io)]
    del snapshot["manifest-list"], snapshot["schema-id"]
    for key in ("schemas", "current-schema-id", "partition-specs", "default-spec-id", "refs"):
        del metadata[key]
    file.write_text(json.dumps(metadata))
    assert_holds(path, make_rows())


@pytest.mark.parametrize("codec", ["null", "deflate", "zstandard"])
def test_the_codecs_of_manifests(path, codec):
    log = IcebergLog(path)
    log.commit(log.data(make_rows()), codec=codec)
    assert_holds(path, make_rows())


def test_a_table_without_a_snapshot_gives_no_number(path, refusal):
    IcebergLog(path).data(make_rows())
    assert "no rows" in refusal(path)


@pytest.mark.parametrize(
    ("record", "metadata", "name"),
    [
        ({"file_format": "ORC"}, {}, "orc"),
        ({"file_format": "AVRO"}, {}, "avro"),
        ({"key_metadata": b"key"}, {}, "encrypt"),
        ({}, {"format-version": 9}, "format-version is 9"),
    ],
    ids=["ORC", "Avro", "encryption", "version"],
)
def test_a_feature_that_is_lacking_is_refused_by_name(path, refusal, record, metadata, name):
    log = IcebergLog(path)
    file = log.data(make_rows())
    file.record |= record
    log.commit(log.data(make_rows(100)), file)
    log.save(metadata)
    assert name in refusal(path).lower()


def cut_last_block(path):
    """Leaves good Avro with fewer records."""
    with path.open("rb") as file:
        offsets = [block.offset for block in fastavro.block_reader(file)]
    path.write_bytes(path.read_bytes()[: offsets[-1]])


@pytest.mark.parametrize("name", ["snap-1.avro", "manifest-1-0-0.avro"])
@pytest.mark.parametrize("damage", ["lost", "empty", "cut", "cut between blocks"])
def test_a_damaged_manifest_is_refused(path, refusal, name, damage):
    log, file = IcebergLog(path), path / "metadata" / name
    log.commit(first := log.data(make_rows()), log.data(make_rows(100)), log.position_deletes((first, [1])))
    if damage == "lost":
        file.unlink()
    elif damage == "cut between blocks":
        cut_last_block(file)
    else:
        cut(file, 0 if damage == "empty" else 0.97)
    assert "the log of this Iceberg table cannot be used" in refusal(path)


def test_cut_metadata_is_not_passed_over_for_older(path, refusal):
    write_appends(path, 2)
    cut(path / "metadata/v3.metadata.json")
    assert "v3.metadata.json" in refusal(path)
