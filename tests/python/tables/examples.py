"""A table of each format whose files, as they lie, hold more than its rows."""

from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from . import delta_log, iceberg_log
from .delta_log import DeltaLog, metadata, protocol, removal
from .iceberg_log import IcebergLog
from .rows import joined, make_rows, without, without_ids
from .stream_log import write_batch, write_part

OSLO, ROME = make_rows(0, city=["Oslo"]), make_rows(100, city=["Rome"])
REPLACED = make_rows(200, city=["Oslo"])


@dataclass
class Example:
    """`files` are the live ones, of Oslo and of Rome. `head` is what a report says of the table."""

    root: Path
    rows: pa.Table
    files: list[Path]
    head: dict

    def rows_in(self, city):
        return self.rows.filter(pc.field("city") == city)


def write_delta(root):
    log = DeltaLog(root, protocol("deletionVectors"), metadata(delta_log.fields_of(), ["city"]))
    names = ["city=Oslo/rows-0.parquet", "city=Rome/rows-1.parquet", "city=Oslo/rows-2.parquet"]
    oslo, rome, replaced = (
        log.add(rows.drop_columns("city"), {"city": rows["city"][0].as_py()}, name)
        for rows, name in zip([OSLO, ROME, REPLACED], names, strict=True)
    )
    log.commit(replaced)
    log.commit(removal(replaced), oslo, rome)
    log.delete(oslo, [1, 5, 39])
    rows = joined(without(OSLO, [1, 5, 39]), ROME)
    return Example(root, rows, [root / name for name in names[:2]], {"format": "delta", "version": 3})


def write_iceberg(root):
    log = IcebergLog(root, iceberg_log.fields_of(), version=3)
    log.partition_by("city")
    oslo, rome, replaced = (log.data(rows, [rows["city"][0].as_py()]) for rows in [OSLO, ROME, REPLACED])
    for file in (oslo, rome, replaced):
        folder = root / f"data/city={file.record['partition']['city_identity']}"
        folder.mkdir(exist_ok=True)
        file.path = file.path.rename(folder / file.path.name)
        file.record["file_path"] = log.url_of(file.path)
    log.commit(replaced)
    log.commit(oslo, rome, dropped=[replaced])
    log.commit(*log.vectors((oslo, [1, 5, 39]), partition=["Oslo"]), log.equality_deletes({"id": [7, 107]}))
    rows = without_ids(joined(OSLO, ROME), [1, 5, 39, 7, 107])
    return Example(root, rows, [oslo.path, rome.path], {"format": "iceberg", "version": 103})


def write_stream(root):
    names = ["city=Oslo/rows-0.parquet", "city=Rome/rows-1.parquet"]
    for batch, rows in enumerate([OSLO, ROME]):
        write_batch(root, batch, write_part(root, names[batch], rows.drop_columns("city")))
    write_part(root, "city=Oslo/rows-2.parquet", REPLACED.drop_columns("city"))
    files = [root / name for name in names]
    return Example(root, joined(OSLO, ROME), files, {"format": "spark_streaming", "version": 1})


WRITERS = {"delta": write_delta, "iceberg": write_iceberg, "stream": write_stream}
