"""A deleted row is passed over wherever it lies and whatever it holds, in each way of deleting it."""

import pyarrow as pa
import pytest

from . import delta_log, iceberg_log
from .rows import assert_holds, joined, make_rows, without

LIST_TYPES = {
    "delta": {"type": "array", "elementType": "double", "containsNull": True},
    "iceberg": {"type": "list", "element-id": 50, "element": "double", "element-required": False},
}


@pytest.fixture(params=["delta vector", "iceberg positions", "iceberg vector", "iceberg equality"])
def write_with_deletes(request, path):
    """Writes one file and deletes those positions of it. `types` are those that differ from the usual."""

    def write(rows, positions, types=None, **parquet_options):
        kind = request.param.split()[0]
        types = {name: LIST_TYPES[kind] if each is list else each for name, each in (types or {}).items()}
        if kind == "delta":
            fields = delta_log.fields_of(**types)
            log = delta_log.DeltaLog(path, delta_log.protocol("deletionVectors"), delta_log.metadata(fields))
            log.commit(action := log.add(rows, **parquet_options))
            log.delete(action, positions)
            return
        log = iceberg_log.IcebergLog(
            path, iceberg_log.fields_of(**types), 3 if "vector" in request.param else 2
        )
        log.commit(file := log.data(rows, **parquet_options))
        if request.param == "iceberg positions":
            log.commit(log.position_deletes((file, positions)))
        elif request.param == "iceberg vector":
            log.commit(*log.vectors((file, positions)))
        else:
            log.commit(log.equality_deletes(rows.select(["id"]).take(positions)))

    return write


def test_across_batches_pages_and_row_groups(path, write_with_deletes):
    rows = make_rows(count=100_000)
    edges = [edge + step for edge in (8192, 16_384, 65_536, 70_000, 80_000) for step in (-1, 0)]
    # Roaring keeps few, many and consecutive positions in three different ways.
    positions = sorted({0, 99_999, *edges, *range(20_000, 35_000, 3), *range(66_000, 67_000)})
    write_with_deletes(rows, positions, row_group_size=70_000, data_page_size=20_000)
    assert_holds(path, without(rows, positions), by=[])
    assert_holds(path, without(rows, positions), where="old<0.1")


def test_after_row_groups_that_are_skipped_or_all_deleted(path, write_with_deletes):
    rows, positions = make_rows(count=100), [3, *range(40, 60), 61, 85]
    write_with_deletes(rows, positions, row_group_size=20)
    assert_holds(path, without(rows, positions))
    assert_holds(path, without(rows, positions), where="id>=45")


@pytest.mark.parametrize("use_dictionary", [True, False])
def test_what_they_hold_is_not_looked_at(path, write_with_deletes, use_dictionary):
    live = make_rows(when=["2026-03-01", "2026-04-01"], text=["0.25", "0.5"], proba=[[0.9, 0.1], [0.3, 0.7]])
    garbage = make_rows(
        100,
        3,
        y=pa.array([7, None, 1], pa.int32()),
        s=[None, float("nan"), 1e9],
        old=[-1.0, float("inf"), None],
        city=["Atlantis", None, ""],
        when=["soon"],
        text=["high"],
        proba=[[], None, [0.5]],
    )
    types = {"when": "string", "text": "string", "proba": list}
    rows = joined(live.slice(0, 10), garbage, live.slice(10))
    write_with_deletes(rows, [10, 11, 12], types, use_dictionary=use_dictionary)
    assert_holds(path, live, weight="old", by=["city", "month(when)", "bins(text,0.3)"], max_slices=7)
    assert_holds(path, live, score=["text", "proba[1]"], where=["when>2026-03-15", "text<1"])
    assert_holds(path, live, cluster="city", by=[])
    assert assert_holds(path, live, missing="drop").rows_dropped == 0


def test_a_live_row_with_a_missing_score_is_still_an_error(path, write_with_deletes, refusal):
    rows = make_rows(s=[0.2, None, 0.6, 0.9])
    write_with_deletes(rows, [0, 1, 5])
    assert "--missing" in refusal(path)
    assert assert_holds(path, without(rows, [0, 1, 5]), missing="drop").rows_dropped == 8
