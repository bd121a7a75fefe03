"""The `_spark_metadata` log of a Spark stream's file sink, written without Spark."""

import json

import pyarrow.parquet as pq


def write_part(root, name, rows):
    """Returns the file's line in a batch. Spark writes the path as a URI."""
    path = root / name
    path.parent.mkdir(parents=True, exist_ok=True)
    pq.write_table(rows, path)
    return entry_of(path)


def entry_of(path):
    status = {"size": path.stat().st_size, "isDir": False, "modificationTime": 0}
    return {"path": path.as_uri()} | status | {"blockReplication": 1, "blockSize": 1 << 25, "action": "add"}


def write_batch(root, name, *entries):
    path = root / "_spark_metadata" / str(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("\n".join(["v1", *map(json.dumps, entries)]))
    return path
