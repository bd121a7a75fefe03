"""A path into a Delta or Iceberg table goes by the table's current names."""

import pyarrow as pa
from deltalake import write_deltalake
from pyiceberg.catalog.memory import InMemoryCatalog
from pyiceberg.types import DoubleType, StringType
from tables.delta_log import DeltaLog, field, metadata, protocol

from .rows import COLUMNS, assert_holds, assert_refused, make_rows

OLD, NEW = make_rows(), make_rows(seed=1)
BY_CITY = COLUMNS | {"by": "city"}
CITY_ADDED = pa.concat_tables([OLD.drop_columns("city"), NEW], promote_options="default")


def nested(rows, **names):
    """One struct: bare, in a list and in a map. Each of `names` is a field, and the column that it holds."""
    out = rows.select(list(names.values())).rename_columns(list(names)).to_struct_array().combine_chunks()
    offsets = list(range(len(rows) + 1))
    lists = pa.ListArray.from_arrays(offsets, out)
    maps = pa.MapArray.from_arrays(offsets, ["a"] * len(rows), out)
    return pa.table({"y": rows["y"], "out": out, "list": lists, "map": maps})


def test_delta_with_an_added_field(tmp_path):
    write_deltalake(tmp_path, nested(OLD, s="s"))
    write_deltalake(tmp_path, nested(NEW, s="s", city="city"), mode="append", schema_mode="merge")
    for stem in ("out", "list[0]", "map[a]"):
        assert_holds(tmp_path, CITY_ADDED, BY_CITY, score=f"{stem}.s", by=f"{stem}.city")


def test_delta_with_mapped_names(tmp_path):
    def mapped(name, kind, stored, number):
        return field(
            name, kind, {"delta.columnMapping.physicalName": stored, "delta.columnMapping.id": number}
        )

    out = {"type": "struct", "fields": [mapped("p", "double", "s", 3), mapped("s", "double", "p", 4)]}
    configuration = {"delta.columnMapping.mode": "name", "delta.columnMapping.maxColumnId": "4"}
    fields = [mapped("y", "long", "y", 1), mapped("result", out, "out", 2)]
    log = DeltaLog(tmp_path, protocol("columnMapping"), metadata(fields, configuration=configuration))
    log.commit(log.add(nested(OLD, p="w", s="s").select(["y", "out"])))
    assert_holds(tmp_path, OLD, score="result.p")
    assert_refused(tmp_path, "result", score="out.s")


def test_iceberg_with_renamed_and_added_fields(tmp_path):
    path, parents = tmp_path / "table", [("out",), ("list", "element"), ("map", "value")]
    with InMemoryCatalog("tests", warehouse=f"file://{tmp_path}") as catalog:
        catalog.create_namespace("lake")
        table = catalog.create_table("lake.table", nested(OLD, s="s").schema, f"file://{path}")
        table.append(nested(OLD, s="s"))
        with table.update_schema() as update:
            for parent in parents:
                update.rename_column((*parent, "s"), "p")
        with table.update_schema() as update:
            for parent in parents:
                update.add_column((*parent, "city"), StringType())
                update.add_column((*parent, "s"), DoubleType())
        table.append(nested(NEW, p="s", city="city", s="s"))
    for stem in ("out", "list[0]", "map[a]"):
        assert_holds(path, CITY_ADDED, BY_CITY, score=f"{stem}.p", by=f"{stem}.city")
        assert assert_holds(path, NEW, COLUMNS, score=f"{stem}.s", where=f"{stem}.s>0").rows == len(NEW)
