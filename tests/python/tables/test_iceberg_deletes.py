"""Which of Iceberg's deletes apply to which rows. `pyiceberg` confirms all but the equality deletes."""

import shutil
from datetime import date, datetime
from decimal import Decimal

import pyarrow as pa
import pytest

from .iceberg_log import IcebergLog, field, fields_of
from .rows import assert_holds, assert_same_rows, cut, flip_byte, joined, make_rows, without, without_ids

FIRST, SECOND = make_rows(0), make_rows(100)
BOTH = joined(FIRST, SECOND)


def assert_both_read(log, rows):
    assert_same_rows(log.read(), rows)
    assert_holds(log.root, rows)


def test_position_deletes_add_up(path, tmp_path):
    log = IcebergLog(path)
    first, second = log.data(FIRST, row_group_size=16), log.data(SECOND)
    # These apply to files of their own commit too.
    log.commit(first, second, log.position_deletes((first, [0, 17]), (second, [39])))
    log.commit(later := log.position_deletes((first, [17, 33])))
    assert_both_read(log, without_ids(BOTH, [0, 17, 33, 139]))
    assert_holds(shutil.copytree(path, tmp_path / "copy"), without_ids(BOTH, [0, 17, 33, 139]))
    assert_holds(path, without_ids(BOTH, [0, 17, 139]), table_version=101)
    log.commit(dropped=[later, second])
    assert_both_read(log, without(FIRST, [0, 17]))


def test_a_file_that_is_added_again_is_free_of_older_position_deletes(path):
    log = IcebergLog(path)
    file = log.data(FIRST)
    log.commit(file, log.position_deletes((file, [1, 2])))
    log.commit(dropped=[file])
    log.commit(file)
    assert_both_read(log, FIRST)


def test_all_the_rows_of_a_file_may_be_deleted(path):
    log = IcebergLog(path)
    log.commit(first := log.data(FIRST), log.data(SECOND))
    log.commit(log.position_deletes((first, range(40))))
    assert_both_read(log, SECOND)


def test_vectors_share_a_puffin_file(path):
    log = IcebergLog(path, version=3)
    log.commit(first := log.data(FIRST), second := log.data(SECOND))
    of_first, of_second = log.vectors((first, [0, 5]), (second, [6, 39]))
    log.commit(of_first, of_second)
    assert_both_read(log, without_ids(BOTH, [0, 5, 106, 139]))
    log.commit(*log.vectors((first, [0, 5, 9])), dropped=[of_first])
    assert_both_read(log, without_ids(BOTH, [0, 5, 9, 106, 139]))


def test_a_vector_stands_for_the_position_deletes_of_its_file_alone(path):
    log = IcebergLog(path)
    log.commit(first := log.data(FIRST), second := log.data(SECOND))
    log.commit(log.position_deletes((first, [1]), (second, [2])))
    log.version = 3
    log.commit(*log.vectors((first, [1, 3])))
    assert_both_read(log, without_ids(BOTH, [1, 3, 102]))


def test_an_equality_delete_spares_the_rows_of_its_own_commit_and_later(path):
    log, updated, returned = IcebergLog(path), make_rows(0, 5), make_rows(5, 2)
    log.commit(log.data(FIRST))
    log.commit(log.data(updated), log.equality_deletes({"id": range(10)}))
    log.commit(log.data(returned))
    assert_holds(path, joined(FIRST.slice(10), updated, returned))
    log.commit(log.equality_deletes({"id": [0, 5, 20]}))
    assert_holds(path, without_ids(joined(FIRST.slice(10), updated, returned), [0, 5, 20]))


def test_a_compacted_file_keeps_the_sequence_number_of_its_rows(path):
    log = IcebergLog(path)
    log.commit(first := log.data(FIRST), second := log.data(SECOND))
    log.commit(log.equality_deletes({"id": [3, 103]}))
    compacted = log.data(BOTH)
    compacted.sequence = 1
    log.commit(compacted, dropped=[first, second])
    assert_holds(path, without_ids(BOTH, [3, 103]))


def test_an_equality_delete_keeps_to_its_partition_and_spec_unless_it_has_none(path):
    log = IcebergLog(path)
    oslo, rome, nowhere = (make_rows(city=pa.array([city], pa.string())) for city in ("Oslo", "Rome", None))
    log.commit(log.data(FIRST))
    log.partition_by("city")
    log.commit(log.data(oslo, ["Oslo"]), log.data(rome, ["Rome"]), log.data(nowhere, [None]))
    log.commit(
        log.equality_deletes({"id": [0, 3]}, ["Oslo"]),
        log.equality_deletes({"id": [4]}, [None]),
        log.equality_deletes({"id": [9]}),
    )
    parts = [without(FIRST, [9]), without(oslo, [0, 3, 9]), without(rome, [9]), without(nowhere, [4, 9])]
    assert_holds(path, joined(*parts))


@pytest.mark.parametrize(
    ("value", "narrow", "wide"), [(7, "int", "long"), (Decimal("-1.50"), "decimal(3, 2)", "decimal(20, 2)")]
)
def test_partitions_match_after_their_type_is_promoted(path, value, narrow, wide):
    log, rows = IcebergLog(path, fields_of(key=narrow)), make_rows(key=[value])
    log.partition_by("key")
    log.commit(file := log.data(rows, [value]))
    log.change_schema(fields_of(key=wide))
    log.commit(
        log.equality_deletes({"id": [1]}, [value]), log.position_deletes((file, [2]), partition=[value])
    )
    assert_holds(path, without(rows, [1, 2]))


def test_a_key_of_several_columns_matches_as_a_whole_and_null_matches_null(path):
    log = IcebergLog(path, fields_of(a="string", b="string"))
    rows = make_rows(count=42, a=["x", "xy", None, "", None, "x"], b=["yz", "z", "z", "z", None, None])
    log.commit(log.data(rows))
    log.commit(log.equality_deletes({"b": ["yz", "z", None], "a": ["x", None, None]}))
    assert_holds(path, without(rows, range(0, 42, 2)))


def test_deletes_by_different_keys_and_with_other_columns(path):
    log = IcebergLog(path)
    log.commit(file := log.data(FIRST))
    log.commit(
        log.equality_deletes({"city": ["Rome"]}),
        log.equality_deletes(make_rows(0, 3), keys=["id"]),
        log.position_deletes((file, [4, 5])),
    )
    assert_holds(path, without(FIRST, [*range(1, 40, 3), 0, 2, 5]), by=[])


KEYS = {
    "long": [2**53 + 1, 2**53],
    "boolean": [True, False],
    "string": ["NA", None],
    "binary": [b"\xff", b"\xfe"],
    "date": [date(2026, 3, 1), date(2026, 3, 2)],
    "timestamp": [datetime(2026, 3, 1, 0, 0, 0, 1), datetime(2026, 3, 1)],
    "decimal(38, 2)": pa.array([Decimal(10**25 + 1), Decimal(10**25)], pa.decimal128(38, 2)),
    "uuid": pa.array([bytes(range(16)), bytes(16)], pa.uuid()),
}


@pytest.mark.parametrize("kind", KEYS)
def test_keys_of_each_type_are_told_from_their_neighbours(path, kind):
    log, rows = IcebergLog(path, fields_of(key=kind)), make_rows(key=KEYS[kind])
    log.commit(log.data(rows))
    log.commit(log.equality_deletes(rows.select(["key"]).slice(0, 1)))
    assert_holds(path, without(rows, range(0, 40, 2)))


def test_a_key_of_a_type_that_cannot_be_read_is_refused(path, refusal):
    log, rows = IcebergLog(path, fields_of(key="time")), make_rows(key=pa.array([1, 2], pa.time64("us")))
    log.commit(log.data(rows))
    log.commit(log.equality_deletes(rows.select(["key"]).slice(0, 1)))
    assert "Time64" in refusal(path)


def test_a_key_that_was_promoted_renamed_and_dropped(path):
    log, rows = IcebergLog(path, fields_of(key="int")), make_rows(key=pa.array([-1, 2, 3, 4], pa.int32()))
    log.commit(log.data(rows))
    log.change_schema(fields_of(renamed="long"))
    log.commit(log.equality_deletes({"renamed": [-1, 2**32 + 2]}))
    assert_holds(path, without(rows, range(0, 40, 4)))
    log.change_schema(fields_of())
    assert_holds(path, without(rows, range(0, 40, 4)))


@pytest.mark.parametrize("default", [None, "gold"])
def test_a_key_that_older_files_lack_is_null_or_its_default(path, default):
    log, later = IcebergLog(path, version=3), make_rows(100, tier=[default, "tin"])
    log.commit(log.data(FIRST))
    log.change_schema(
        [*fields_of(), field(6, "tier", "string", **{"initial-default": default} if default else {})]
    )
    log.commit(log.data(later))
    log.commit(log.equality_deletes({"tier": pa.array([default], pa.string())}))
    assert_holds(path, without(later, range(0, 40, 2)))


@pytest.mark.parametrize("city", ["Oslo", "", "7", None])
def test_a_key_that_only_the_partition_has(path, city):
    log, rows = IcebergLog(path), make_rows(city=pa.array([city], pa.string()))
    log.partition_by("city")
    log.commit(log.data(rows.drop_columns("city"), [city]))
    log.commit(log.equality_deletes({"id": [1, 2], "city": [city, "Rome"]}))
    assert_holds(path, without(rows, [1]))


def test_a_key_inside_a_struct_is_never_taken_for_null(path, refusal):
    log = IcebergLog(path, fields_of(user={"type": "struct", "fields": [field(50, "number", "long")]}))
    user = pa.struct([pa.field("number", pa.int64(), metadata={"PARQUET:field_id": "50"})])
    rows = make_rows(user=pa.array([{"number": 1}, {"number": 2}], user))
    log.commit(log.data(rows), log.data(SECOND))
    deletes = log.equality_deletes(rows.select(["user"]).slice(0, 1))
    deletes.record["equality_ids"] = [50]
    log.commit(deletes)
    assert "equality" in refusal(path)


@pytest.mark.parametrize("kind", ["positions", "equality", "vector"])
@pytest.mark.parametrize("damage", ["lost", "cut"])
def test_a_damaged_delete_file_is_refused(path, refusal, kind, damage):
    log = IcebergLog(path, version=3 if kind == "vector" else 2)
    log.commit(file := log.data(FIRST))
    deletes = {
        "positions": log.position_deletes((file, [1])),
        "equality": log.equality_deletes({"id": [1]}),
        "vector": log.vectors((file, [1]))[0],
    }[kind]
    log.commit(deletes)
    if damage == "lost":
        deletes.path.unlink()
    else:
        cut(deletes.path, 0.05)
    assert deletes.path.name in refusal(path)


def test_a_changed_vector_is_refused(path, refusal):
    log = IcebergLog(path, version=3)
    log.commit(file := log.data(FIRST))
    (vector,) = log.vectors((file, [4, 8, 20]))
    log.commit(vector)
    flip_byte(vector.path, vector.record["content_offset"] + vector.record["content_size_in_bytes"] - 6)
    assert vector.path.name in refusal(path)


def test_deletes_in_another_format_are_refused(path, refusal):
    log = IcebergLog(path)
    log.commit(log.data(FIRST))
    deletes = log.equality_deletes({"id": [1]})
    deletes.record["file_format"] = "AVRO"
    log.commit(deletes)
    assert "avro" in refusal(path).lower()
