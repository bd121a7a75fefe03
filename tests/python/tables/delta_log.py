"""Delta tables written from the protocol, for the features that `deltalake` reads but does not write."""

import base64
import json
import string
import uuid
from itertools import count
from urllib.parse import quote

import pyarrow as pa
import pyarrow.parquet as pq
from deltalake import DeltaTable, QueryBuilder

from .deletion_vectors import bitmap_bytes, framed

TYPES = {"id": "long", "y": "integer", "s": "double", "old": "double", "city": "string"}
ALPHANUMERIC = string.digits + string.ascii_uppercase + string.ascii_lowercase
BASE85_TO_Z85 = str.maketrans(
    ALPHANUMERIC + "!#$%&()*+-;<=>?@^_`{|}~", ALPHANUMERIC.swapcase() + ".-:+=^!/*?&<>()[]{}@%$#"
)


def read_delta(root, version=None):
    """The oracle. Unlike `to_pyarrow_table`, a query applies deletion vectors and column mapping."""
    query = QueryBuilder().register("t", DeltaTable(root, version=version))
    return pa.table(query.execute("SELECT * FROM t").read_all())


def commit_path(root, version):
    return root / f"_delta_log/{version:020}.json"


def z85(content):
    return base64.b85encode(content, pad=True).decode().translate(BASE85_TO_Z85)


def field(name, kind, metadata=None):
    return {"name": name, "type": kind, "nullable": True, "metadata": metadata or {}}


def fields_of(**types):
    return [field(name, kind) for name, kind in (TYPES | types).items()]


def protocol(*features):
    versions = {"minReaderVersion": 3, "minWriterVersion": 7}
    return {"protocol": versions | {"readerFeatures": features, "writerFeatures": features}}


def metadata(fields, partition_by=(), configuration=None):
    return {
        "metaData": {
            "id": str(uuid.UUID(int=1)),
            "format": {"provider": "parquet", "options": {}},
            "schemaString": json.dumps({"type": "struct", "fields": fields}),
            "partitionColumns": partition_by,
            "configuration": configuration or {},
            "createdTime": 0,
        }
    }


def removal(action):
    return {"remove": action["add"] | {"deletionTimestamp": 0}}


class DeltaLog:
    def __init__(self, root, *first_actions):
        self.root, self.versions, self.numbers = root, count(), count()
        (root / "_delta_log").mkdir(parents=True)
        self.commit(*first_actions or [protocol("deletionVectors"), metadata(fields_of())])

    def commit(self, *actions):
        lines = (json.dumps(action) + "\n" for action in actions)
        commit_path(self.root, next(self.versions)).write_text("".join(lines))

    def add(self, rows, partition=None, name=None, **parquet_options):
        """Writes a data file, and returns the action that adds it."""
        name = name or f"part-{next(self.numbers)}.parquet"
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        pq.write_table(rows, path, **parquet_options)
        return {
            "add": {
                "path": quote(name),
                "partitionValues": partition or {},
                "size": path.stat().st_size,
                "modificationTime": 0,
                "dataChange": True,
                "stats": json.dumps({"numRecords": len(rows)}),
            }
        }

    def delete(self, action, positions, storage="file"):
        """Commits a vector for a live file, in place of any that it had, and returns the file's new action."""
        bitmap = bitmap_bytes(positions)
        vector = {"sizeInBytes": len(bitmap), "cardinality": len(positions)} | self.store(bitmap, storage)
        again = {"add": action["add"] | {"deletionVector": vector}}
        self.commit(removal(action), again)
        return again

    def store(self, bitmap, storage):
        if storage == "inline":
            return {"storageType": "i", "pathOrInlineDv": z85(bitmap)}
        name, prefix = uuid.UUID(int=1000 + next(self.numbers)), "ab" if storage == "prefixed" else ""
        path = self.root / prefix / f"deletion_vector_{name}.bin"
        path.parent.mkdir(exist_ok=True)
        # The vector of some other file comes first, so that the offset matters.
        before = b"\x01" + framed(bitmap_bytes([2, 3]))
        path.write_bytes(before + framed(bitmap))
        if storage == "absolute":
            return {"storageType": "p", "pathOrInlineDv": path.as_uri(), "offset": len(before)}
        return {"storageType": "u", "pathOrInlineDv": prefix + z85(name.bytes), "offset": len(before)}
