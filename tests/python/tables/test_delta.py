"""Delta tables that `deltalake` writes are read as it reads them."""

import json
from datetime import UTC, date, datetime
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from deltalake import DeltaTable, write_deltalake

from .delta_log import DeltaLog, commit_path, fields_of, metadata, protocol, read_delta
from .rows import FLAGS, assert_holds, cut, joined, make_rows


def write_history(path):
    """Versions 0 to 5, with a checkpoint at 3."""
    write_deltalake(path, make_rows(0))
    write_deltalake(path, make_rows(100), mode="overwrite")
    write_deltalake(path, make_rows(200), mode="append")
    table = DeltaTable(path)
    table.delete("id % 4 = 0 AND id < 200")
    table.create_checkpoint()
    table.update({"s": "s / 2"}, predicate="id > 220")
    write_deltalake(path, make_rows(300), mode="append")
    return path / f"_delta_log/{3:020}.checkpoint.parquet"


def test_every_version(path, command, refusal):
    write_history(path)
    DeltaTable(path).optimize.compact()
    DeltaTable(path).restore(2)
    for version in range(8):
        report = assert_holds(path, read_delta(path, version), table_version=version)
        assert report.tables == [{"format": "delta", "version": version}]
    assert assert_holds(path, read_delta(path)).tables == [{"format": "delta", "version": 7}]
    assert command("eval", path, "--table-version=3", *FLAGS)["rows"] == 70
    assert "88" in refusal(path, "--table-version=88")


def test_a_checkpoint_stands_for_the_commits_before_it(path, refusal):
    write_history(path)
    rows = read_delta(path)
    for version in range(3):
        commit_path(path, version).unlink()
    assert_holds(path, rows)
    (path / "_delta_log/_last_checkpoint").unlink()
    assert_holds(path, rows)
    assert "version 1 cannot be read" in refusal(path, "--table-version=1")


def test_a_compacted_log(path):
    write_history(path)
    DeltaTable(path).compact_logs(4, 5)
    assert_holds(path, read_delta(path))


def test_a_version_whose_files_were_vacuumed_is_refused(path, refusal):
    write_history(path)
    DeltaTable(path).vacuum(retention_hours=0, enforce_retention_duration=False, dry_run=False)
    assert_holds(path, read_delta(path))
    assert ".parquet" in refusal(path, "--table-version=0")


def test_change_data_and_unfinished_writes_do_not_count(path):
    write_deltalake(path, make_rows(), configuration={"delta.enableChangeDataFeed": "true"})
    DeltaTable(path).update({"s": "s / 2"}, predicate="id > 20")
    pq.write_table(make_rows(100), path / "uncommitted.parquet")
    (path / "unfinished.parquet").write_bytes(b"PAR1")
    assert assert_holds(path, read_delta(path)).rows == 40


INSTANTS = [datetime(2026, 3, 1, 9, 30, 0, 250), datetime(1969, 12, 31, 23, 59, 59), None]
PARTITIONS = {
    "text": (["a b", "x/y=z", "50%25", "é+#?:", "007", "NA", "_hidden", None], "key=50%25"),
    "integer": ([-3, 9, 10, 2**53 + 1, None], "key>9"),
    "boolean": ([True, False, None], "key=true"),
    "date": ([date(2026, 3, 1), date(1969, 12, 31), None], "key>=2026-03"),
    "timestamp": (pa.array(INSTANTS, pa.timestamp("us", UTC)), "key>2026-03-01T10:30:00+01:00"),
    "timestamp_ntz": (INSTANTS, "key<1970-01-01"),
    "decimal": (pa.array([Decimal("1.50"), Decimal("20.00"), None], pa.decimal128(6, 2)), "key=1.5"),
    "float": (pa.array([0.1, 2.0, None], pa.float32()), "key<=0.1"),
    "double": ([0.1, -2.0, 1e21, None], "key<=0.1"),
}


@pytest.mark.parametrize("kind", PARTITIONS)
def test_partition_values_are_typed_columns(path, kind):
    values, condition = PARTITIONS[kind]
    rows = make_rows(key=values)
    write_deltalake(path, rows, partition_by=["key"])
    assert_holds(path, rows, by="key")
    for where in (condition, "key is null"):
        assert_holds(path, rows, where=where)


def test_the_label_the_score_and_the_weight_may_be_partitions(path):
    rows = make_rows(s=[0.25, 0.5, 0.75], w=[1, 3])
    write_deltalake(path, rows, partition_by=["y", "s", "w"])
    assert_holds(path, rows, weight="w")


def test_partition_values_come_from_the_log_and_not_from_folders(path):
    log = DeltaLog(path, protocol(), metadata(fields_of(), ["city"]))
    oslo, nowhere = make_rows(0, city=["Oslo"]), make_rows(100, city=pa.nulls(1, pa.string()))
    log.commit(
        log.add(oslo.drop_columns("city"), {"city": "Oslo"}, "city=Rome/y=1/a.parquet"),
        # The protocol has empty text stand for null.
        log.add(nowhere.drop_columns("city"), {"city": ""}, "_x/.b"),
    )
    assert_holds(path, joined(oslo, nowhere))
    assert_holds(path, oslo, where="city=Oslo")


def test_a_file_may_lie_outside_the_table(path):
    log, rows = DeltaLog(path), make_rows()
    action = log.add(rows, name="../source/a b.parquet")
    action["add"]["path"] = (path.parent / "source/a b.parquet").as_uri()
    log.commit(action)
    assert_holds(path, rows)


def test_a_column_added_later_is_null_in_older_files(path, refusal):
    write_deltalake(path, make_rows())
    write_deltalake(path, make_rows(100, new=[0.2, 0.7], tier=["a", "b"]), mode="append", schema_mode="merge")
    rows = read_delta(path)
    assert_holds(path, rows, by="tier")
    assert_holds(path, rows, where="tier is null")
    assert_holds(path, rows, where="new>0.5")
    assert assert_holds(path, rows, score="new", missing="drop").rows_dropped == 40
    assert "--missing" in refusal(path, "--score=new")
    assert '"tier"' in refusal(path, "--by=tier", "--table-version=0")


def test_a_float32_score_that_older_files_lack_stays_float32(path):
    write_deltalake(path, make_rows())
    later = make_rows(100, new=pa.array([0.2, 0.7], pa.float32()))
    write_deltalake(path, later, mode="append", schema_mode="merge")
    assert_holds(path, read_delta(path), score="new", missing="drop", threshold=0.7)


def test_a_column_that_only_the_files_have_is_not_the_tables(path, refusal):
    log = DeltaLog(path)
    log.commit(log.add(make_rows(tier=["a"])))
    assert '"tier"' in refusal(path, "--by=tier")


def test_an_element_of_a_list(path):
    rows = make_rows(proba=[[0.9, 0.1], [0.3, 0.7], [0.6, 0.4]])
    write_deltalake(path, rows)
    assert_holds(path, rows, score="proba[1]")


def test_a_table_without_rows_gives_no_number(path, refusal):
    write_deltalake(path, make_rows())
    DeltaTable(path).delete()
    assert "no rows" in refusal(path)


@pytest.mark.parametrize("feature", ["futureFeature", "catalogManaged"])
def test_a_feature_that_is_lacking_is_refused_by_name(path, refusal, feature):
    log = DeltaLog(path, protocol(feature), metadata(fields_of()))
    log.commit(log.add(make_rows()))
    assert feature.lower() in refusal(path).lower().replace("-", "")


def test_a_feature_for_writers_alone_is_no_obstacle(path):
    action, rows = protocol(), make_rows()
    action["protocol"]["writerFeatures"] = ["futureFeature"]
    log = DeltaLog(path, action, metadata(fields_of()))
    log.commit(log.add(rows))
    assert_holds(path, rows)


@pytest.mark.parametrize("damage", ["gap", "cut commit", "empty commit", "cut checkpoint", "no start"])
def test_a_damaged_log_is_refused(path, refusal, damage):
    checkpoint = write_history(path)
    if damage == "gap":
        commit_path(path, 4).unlink()
    elif damage == "cut commit":
        cut(commit_path(path, 5), 0.9)
    elif damage == "empty commit":
        cut(commit_path(path, 4), 0)
    elif damage == "cut checkpoint":
        cut(checkpoint)
    else:
        for file in (checkpoint, checkpoint.with_name("_last_checkpoint"), commit_path(path, 0)):
            file.unlink()
    assert "the log of this Delta table cannot be used" in refusal(path)


def test_a_checkpoint_in_parts_needs_them_all(path, refusal):
    checkpoint = write_history(path)
    rows, actions = read_delta(path), pq.read_table(checkpoint)
    parts = [checkpoint.with_name(f"{3:020}.checkpoint.{part:010}.{2:010}.parquet") for part in (1, 2)]
    pq.write_table(actions.slice(0, 1), parts[0])
    pq.write_table(actions.slice(1), parts[1])
    checkpoint.with_name("_last_checkpoint").write_text(
        json.dumps({"version": 3, "size": len(actions), "parts": 2})
    )
    for file in (checkpoint, *(commit_path(path, version) for version in range(3))):
        file.unlink()
    assert_holds(path, rows)
    parts[0].unlink()
    assert "the log of this Delta table cannot be used" in refusal(path)
