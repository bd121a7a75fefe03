"""Delta's deletion vectors, column mapping and type widening."""

from datetime import date, datetime

import pyarrow as pa
import pytest
from deltalake import DeltaTable, write_deltalake

from .delta_log import TYPES, DeltaLog, commit_path, field, fields_of, metadata, protocol, read_delta
from .rows import assert_holds, assert_same_rows, cut, flip_byte, joined, make_rows, without


@pytest.mark.parametrize("storage", ["inline", "file", "prefixed", "absolute"])
def test_a_vector_replaces_the_one_before(path, storage):
    log, rows, other = DeltaLog(path), make_rows(), make_rows(100)
    action = log.add(rows, row_group_size=16)
    log.commit(action, log.add(other))
    action = log.delete(action, [0, 15, 16], storage)
    log.delete(action, [0, 7, 15, 16, 30], storage)
    live = joined(without(rows, [0, 7, 15, 16, 30]), other)
    assert_same_rows(read_delta(path), live)
    assert_holds(path, live)
    assert_holds(path, joined(without(rows, [0, 15, 16]), other), table_version=2)
    assert_holds(path, joined(rows, other), table_version=1)


def test_a_vector_in_a_checkpoint(path):
    log, rows = DeltaLog(path), make_rows()
    log.commit(action := log.add(rows))
    log.delete(action, [3, 39])
    DeltaTable(path).create_checkpoint()
    for version in range(2):
        commit_path(path, version).unlink()
    assert_holds(path, without(rows, [3, 39]))


@pytest.mark.parametrize("damage", ["lost", "cut", "changed", "past the end", "miscounted"])
def test_a_damaged_vector_is_refused(path, refusal, damage):
    log = DeltaLog(path)
    log.commit(action := log.add(make_rows()))
    log.delete(action, [4, 8, 40 if damage == "past the end" else 20])
    (vector,) = path.glob("*.bin")
    if damage == "lost":
        vector.unlink()
    elif damage == "cut":
        cut(vector, 0.9)
    elif damage == "changed":
        flip_byte(vector, -6)
    elif damage == "miscounted":
        commit = commit_path(path, 2)
        commit.write_text(commit.read_text().replace('"cardinality": 3', '"cardinality": 4'))
    assert ("past its end" if damage == "past the end" else "deletion vector cannot be read") in refusal(path)


def mapped(name, number, kind):
    physical = {"delta.columnMapping.id": number, "delta.columnMapping.physicalName": f"col-{number}"}
    return field(name, kind, physical)


def mapped_metadata(mode, numbers, partition_by=()):
    """`numbers` has the id of each column, by its name."""
    fields = [mapped(name, number, TYPES.get(name, "double")) for name, number in numbers.items()]
    return metadata(
        fields, partition_by, {"delta.columnMapping.mode": mode, "delta.columnMapping.maxColumnId": "9"}
    )


def physical(rows, mode, numbers):
    """By id, a reader must not look at the names, so they are misleading here."""
    names = (
        rows.column_names[::-1] if mode == "id" else [f"col-{numbers[name]}" for name in rows.column_names]
    )
    fields = [
        pa.field(name, each.type, metadata={"PARQUET:field_id": str(numbers[each.name])})
        for name, each in zip(names, rows.schema, strict=True)
    ]
    return pa.table(rows.columns, schema=pa.schema(fields))


NUMBERS = {name: number for number, name in enumerate(TYPES, 1)}
each_mode = pytest.mark.parametrize("mode", ["name", "id"])


@each_mode
def test_renamed_and_swapped_columns(path, refusal, mode):
    log, rows = DeltaLog(path, protocol("columnMapping"), mapped_metadata(mode, NUMBERS)), make_rows()
    log.commit(log.add(physical(rows, mode, NUMBERS)))
    log.commit(mapped_metadata(mode, {"id": 1, "y": 2, "retired": 3, "s": 4, "city": 5}))
    renamed = rows.rename_columns({"s": "retired", "old": "s"})
    assert_same_rows(read_delta(path), renamed)
    assert_holds(path, renamed, score=["s", "retired"])
    assert_holds(path, renamed, where="retired>0.5")
    assert_holds(path, rows, score=["s", "old"], table_version=1)
    assert '"old"' in refusal(path, "--score=old")


@each_mode
def test_a_column_that_was_dropped_and_added_again_starts_empty(path, mode):
    log = DeltaLog(path, protocol("columnMapping"), mapped_metadata(mode, NUMBERS))
    before, after, numbers = make_rows(), make_rows(100), NUMBERS | {"city": 6}
    log.commit(log.add(physical(before, mode, NUMBERS)))
    log.commit(mapped_metadata(mode, numbers), log.add(physical(after, mode, numbers)))
    live = joined(before.drop_columns("city"), after)
    assert_same_rows(read_delta(path), live)
    assert_holds(path, live)


@each_mode
def test_a_mapped_partition_with_a_vector(path, mode):
    log = DeltaLog(
        path, protocol("columnMapping", "deletionVectors"), mapped_metadata(mode, NUMBERS, ["city"])
    )
    rows = make_rows(city=["Oslo"])
    log.commit(action := log.add(physical(rows.drop_columns("city"), mode, NUMBERS), {"col-5": "Oslo"}))
    log.delete(action, [2, 9])
    assert_same_rows(read_delta(path), without(rows, [2, 9]))
    assert_holds(path, without(rows, [2, 9]), where="city=Oslo")


def test_a_file_without_ids_is_not_guessed_at(path, refusal):
    log = DeltaLog(path, protocol("columnMapping"), mapped_metadata("id", NUMBERS))
    log.commit(log.add(make_rows()))
    assert "part-0.parquet" in refusal(path)


def test_the_mapping_that_deltalake_writes(path):
    rows = make_rows(proba=[[0.9, 0.1], [0.3, 0.7]]).rename_columns({"old": "a score, old"})
    write_deltalake(path, rows, partition_by=["city"], configuration={"delta.columnMapping.mode": "name"})
    assert_holds(path, read_delta(path), score=["s", "a score, old", "proba[1]"])


WIDENINGS = {
    "float": (pa.array([0.1, 0.7], pa.float32()), "double", pa.float64(), "key>0.1"),
    "integer": (pa.array([1, 2**31 - 1], pa.int32()), "long", pa.int64(), "key>1"),
    "short": (pa.array([1, 300], pa.int16()), "double", pa.float64(), "key>1"),
    "byte": (pa.array([1, 100], pa.int8()), "decimal(12,2)", pa.decimal128(12, 2), "key>1"),
    "date": (
        pa.array([date(2026, 1, 1), date(2026, 2, 1)]),
        "timestamp_ntz",
        pa.timestamp("us"),
        "key>2026-01",
    ),
}


def widened_log(path, name, narrow, wide, rows):
    log = DeltaLog(path, protocol("typeWidening", "timestampNtz"), metadata(fields_of(**{name: narrow})))
    log.commit(log.add(rows))
    changes = field(name, wide, {"delta.typeChanges": [{"fromType": narrow, "toType": wide}]})
    log.commit(metadata([changes if each["name"] == name else each for each in fields_of(**{name: narrow})]))
    return log


@pytest.mark.parametrize("narrow", WIDENINGS)
def test_a_widened_key_has_one_slice_for_each_value(path, narrow):
    values, wide, arrow_type, condition = WIDENINGS[narrow]
    before, after = make_rows(key=values), make_rows(100, key=values.cast(arrow_type))
    log = widened_log(path, "key", narrow, wide, before)
    log.commit(log.add(after))
    live = joined(before.cast(after.schema), after)
    assert len(assert_holds(path, live, by="key").results) == 1 + 2
    assert_holds(path, live, where=condition)


def test_a_widened_score_is_float64_though_no_file_is(path):
    rows = make_rows(s=pa.array([0.1, 0.7, 0.9], pa.float32()))
    widened_log(path, "s", "float", "double", rows)
    # The float32 that is printed as 0.7 is less than the float64.
    assert_holds(path, rows.cast(make_rows().schema), threshold=0.7)
    assert_holds(path, rows, threshold=0.7, table_version=1)


def test_timestamps_that_spark_wrote_as_int96(path):
    rows = make_rows(at=pa.array([datetime(2026, 3, 1, 9), datetime(2026, 3, 2)], pa.timestamp("us", "UTC")))
    log = DeltaLog(path, protocol(), metadata(fields_of(at="timestamp")))
    log.commit(
        log.add(rows, use_deprecated_int96_timestamps=True, store_schema=False), log.add(rows.slice(1))
    )
    assert_holds(path, joined(rows, rows.slice(1)), by=["at", "day(at)"])


def test_the_elements_of_a_widened_list_are_float64(path):
    narrow, wide = (
        {"type": "array", "elementType": kind, "containsNull": True} for kind in ("float", "double")
    )
    log = DeltaLog(path, protocol("typeWidening"), metadata(fields_of(proba=narrow)))
    values = pa.array([[0.3, 0.7], [0.9, 0.1]], pa.list_(pa.float32()))
    log.commit(log.add(make_rows(proba=values)))
    change = {"fromType": "float", "toType": "double", "fieldPath": "element"}
    log.commit(metadata([*fields_of(), field("proba", wide, {"delta.typeChanges": [change]})]))
    assert_holds(path, make_rows(proba=values.cast(pa.list_(pa.float64()))), score="proba[1]", threshold=0.7)
