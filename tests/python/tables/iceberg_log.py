"""Iceberg tables written from the specification, for deletes and for version 3, which `pyiceberg` does not write."""

import json
import re
import struct
import uuid
from dataclasses import dataclass, replace
from itertools import count, groupby
from pathlib import Path

import fastavro
import pyarrow as pa
import pyarrow.parquet as pq
from pyiceberg.table import StaticTable

from .deletion_vectors import bitmap_bytes, framed

TYPES = {"id": "long", "y": "int", "s": "double", "old": "double", "city": "string"}
DATA, POSITION_DELETES, EQUALITY_DELETES = range(3)
EXISTING, ADDED, DELETED = range(3)
# So a test can cut a file where what is left is still good Avro.
A_BLOCK_FOR_EACH_RECORD = 1
RESERVED_IDS = {"file_path": 2147483546, "pos": 2147483545}


def avro_record(name, required, optional):
    """Both map the names of fields to their ids and types."""
    fields = [{"name": key, "field-id": number, "type": kind} for key, (number, kind) in required.items()]
    for key, (number, kind) in optional.items():
        fields.append({"name": key, "field-id": number, "type": ["null", kind], "default": None})
    return {"type": "record", "name": name, "fields": fields}


def avro_type(kind):
    if not kind.startswith("decimal"):
        return kind
    precision, scale = map(int, re.findall(r"\d+", kind))
    size = (10**precision).bit_length() // 8 + 1
    logical = {"logicalType": "decimal", "precision": precision, "scale": scale}
    return {"type": "fixed", "name": f"decimal_{precision}_{scale}", "size": size} | logical


def manifest_schema(partition_fields):
    data_file = avro_record(
        "r2",
        {
            "content": (134, "int"),
            "file_path": (100, "string"),
            "file_format": (101, "string"),
            "partition": (102, avro_record("r102", {}, partition_fields)),
            "record_count": (103, "long"),
            "file_size_in_bytes": (104, "long"),
        },
        {
            "key_metadata": (131, "bytes"),
            "equality_ids": (135, {"type": "array", "items": "int", "element-id": 136}),
            "referenced_data_file": (143, "string"),
            "content_offset": (144, "long"),
            "content_size_in_bytes": (145, "long"),
        },
    )
    inherited = {
        "snapshot_id": (1, "long"),
        "sequence_number": (3, "long"),
        "file_sequence_number": (4, "long"),
    }
    return avro_record("manifest_entry", {"status": (0, "int"), "data_file": (2, data_file)}, inherited)


MANIFEST_LIST_SCHEMA = avro_record(
    "manifest_file",
    {
        "manifest_path": (500, "string"),
        "manifest_length": (501, "long"),
        "partition_spec_id": (502, "int"),
        "content": (517, "int"),
        "sequence_number": (515, "long"),
        "min_sequence_number": (516, "long"),
        "added_snapshot_id": (503, "long"),
        "added_files_count": (504, "int"),
        "existing_files_count": (505, "int"),
        "deleted_files_count": (506, "int"),
        "added_rows_count": (512, "long"),
        "existing_rows_count": (513, "long"),
        "deleted_rows_count": (514, "long"),
    },
    {},
)


@dataclass
class File:
    """`record` is its `data_file` in a manifest. `schemas` is how many the table had when it was written.

    Without a `sequence`, it inherits that of its commit.
    """

    path: Path
    spec: int
    schemas: int
    record: dict
    sequence: int | None = None
    status: int = ADDED

    @property
    def manifest_key(self):
        """A manifest lists data or deletes, of one partition spec."""
        return min(self.record["content"], 1), self.spec


def field(number, name, kind, **others):
    return {"id": number, "name": name, "type": kind, "required": False} | others


def fields_of(**types):
    return [field(number, *column) for number, column in enumerate((TYPES | types).items(), 1)]


class IcebergLog:
    """Snapshot ids are 101, 102 and so on. Each commit lists all the live files anew."""

    def __init__(self, root, fields=None, version=2):
        self.root, self.version, self.numbers = root, version, count()
        self.schemas, self.specs, self.snapshots, self.live = [fields or fields_of()], [[]], [], []
        self.location, self.partition_ids, self.saves = f"file://{root}", {}, count(1)
        (root / "metadata").mkdir(parents=True)
        (root / "data").mkdir()
        self.save()

    def read(self):
        """The oracle. It does not read equality deletes."""
        return StaticTable.from_metadata(str(self.metadata_path)).scan().to_arrow()

    def url_of(self, path):
        return f"{self.location}/{path.relative_to(self.root)}"

    def field_named(self, name):
        return next(each for each in self.schemas[-1] if each["name"] == name)

    def change_schema(self, fields):
        self.schemas.append(fields)
        self.save()

    def partition_by(self, *names, transform="identity"):
        spec = []
        for name in names:
            number = self.partition_ids.setdefault((name, transform), 1000 + len(self.partition_ids))
            ids = {"source-id": self.field_named(name)["id"], "field-id": number}
            spec.append(ids | {"name": f"{name}_{transform}", "transform": transform})
        self.specs.append(spec)

    def file(self, path, content, rows, partition, **others):
        """Without a `partition` it has the first spec, which has no fields."""
        spec = len(self.specs) - 1 if partition else 0
        record = {
            "content": content,
            "file_path": self.url_of(path),
            "file_format": path.suffix[1:].upper(),
            "partition": {
                each["name"]: value for each, value in zip(self.specs[spec], partition, strict=True)
            },
            "record_count": rows,
            "file_size_in_bytes": path.stat().st_size,
        }
        return File(path, spec, len(self.schemas), record | others)

    def write_parquet(self, rows, stem, **parquet_options):
        ids = RESERVED_IDS | {each["name"]: each["id"] for each in self.schemas[-1]}
        fields = [each.with_metadata({"PARQUET:field_id": str(ids[each.name])}) for each in rows.schema]
        path = self.root / f"data/{stem}-{next(self.numbers)}.parquet"
        pq.write_table(rows.cast(pa.schema(fields)), path, **parquet_options)
        return path

    def data(self, rows, partition=(), **parquet_options):
        return self.file(self.write_parquet(rows, "rows", **parquet_options), DATA, len(rows), partition)

    def equality_deletes(self, rows, partition=(), keys=None):
        rows = pa.table(rows)
        ids = [self.field_named(name)["id"] for name in keys or rows.column_names]
        path = self.write_parquet(rows, "equality")
        return self.file(path, EQUALITY_DELETES, len(rows), partition, equality_ids=ids)

    def position_deletes(self, *deletes, partition=()):
        """Each of `deletes` is a data file and positions in it."""
        pairs = sorted((file.record["file_path"], row) for file, positions in deletes for row in positions)
        rows = pa.table(list(zip(*pairs, strict=True)), names=list(RESERVED_IDS))
        return self.file(self.write_parquet(rows, "positions"), POSITION_DELETES, len(rows), partition)

    def vectors(self, *deletes, partition=()):
        """As `position_deletes`, but it writes one Puffin file, and returns an entry for each of its vectors."""
        content, blobs, entries = b"PFA1", [], []
        for file, positions in deletes:
            blob, target = framed(bitmap_bytes(positions)), file.record["file_path"]
            properties = {"referenced-data-file": target, "cardinality": str(len(positions))}
            blobs.append(
                {"type": "deletion-vector-v1", "fields": [], "snapshot-id": -1, "sequence-number": -1}
                | {"offset": len(content), "length": len(blob), "properties": properties}
            )
            place = {"content_offset": len(content), "content_size_in_bytes": len(blob)}
            entries.append((len(positions), place | {"referenced_data_file": target}))
            content += blob
        footer, path = json.dumps({"blobs": blobs}).encode(), self.root / f"data/{next(self.numbers)}.puffin"
        path.write_bytes(content + b"PFA1" + footer + struct.pack("<II", len(footer), 0) + b"PFA1")
        return [self.file(path, POSITION_DELETES, rows, partition, **others) for rows, others in entries]

    def commit(self, *added, dropped=(), codec="deflate"):
        sequence, gone = len(self.snapshots) + 1, [file.record for file in dropped]
        kept = [replace(file, status=DELETED if file.record in gone else EXISTING) for file in self.live]
        files = sorted([*kept, *added], key=lambda file: file.manifest_key)
        groups = groupby(files, lambda file: file.manifest_key)
        manifests = [self.write_manifest(*key, list(group), sequence, codec) for key, group in groups]
        path = self.root / f"metadata/snap-{sequence}.avro"
        with path.open("wb") as output:
            fastavro.writer(
                output, MANIFEST_LIST_SCHEMA, manifests, codec=codec, sync_interval=A_BLOCK_FOR_EACH_RECORD
            )
        self.live = [
            replace(file, sequence=file.sequence or sequence) for file in files if file.status != DELETED
        ]
        self.snapshots.append(
            {
                "snapshot-id": 100 + sequence,
                "sequence-number": sequence,
                "timestamp-ms": sequence,
                "manifest-list": self.url_of(path),
                "summary": {"operation": "overwrite"} | self.totals(),
                "schema-id": len(self.schemas) - 1,
            }
            | ({"first-row-id": 0, "added-rows": 0} if self.version == 3 else {})
        )
        self.save()

    def totals(self):
        data = sum(file.record["content"] == DATA for file in self.live)
        return {"total-data-files": str(data), "total-delete-files": str(len(self.live) - data)}

    def write_manifest(self, content, spec, files, sequence, codec):
        # Its files keep the types of their time, as in a manifest that a commit carries over.
        schemas = self.schemas[: max(file.schemas for file in files)]
        types = {each["id"]: each["type"] for schema in schemas for each in schema}
        partition_fields = {
            each["name"]: (each["field-id"], avro_type(types[each["source-id"]])) for each in self.specs[spec]
        }
        entries = [
            {
                "status": file.status,
                "snapshot_id": 100 + (file.sequence if file.status == EXISTING else sequence),
                "sequence_number": file.sequence,
                "file_sequence_number": None if file.status == ADDED else file.sequence,
                "data_file": file.record,
            }
            for file in files
        ]
        header = {
            "schema": json.dumps({"type": "struct", "fields": self.schemas[-1]}),
            "partition-spec": json.dumps(self.specs[spec]),
            "partition-spec-id": str(spec),
            "format-version": str(self.version),
            "content": ["data", "deletes"][content],
        }
        path = self.root / f"metadata/manifest-{sequence}-{content}-{spec}.avro"
        with path.open("wb") as output:
            schema = manifest_schema(partition_fields)
            fastavro.writer(
                output, schema, entries, codec=codec, metadata=header, sync_interval=A_BLOCK_FOR_EACH_RECORD
            )
        listed = {
            "manifest_path": self.url_of(path),
            "manifest_length": path.stat().st_size,
            "partition_spec_id": spec,
            "content": content,
            "sequence_number": sequence,
            "min_sequence_number": min(file.sequence or sequence for file in files),
            "added_snapshot_id": 100 + sequence,
        }
        for status, word in enumerate(["existing", "added", "deleted"]):
            rows = [file.record["record_count"] for file in files if file.status == status]
            listed |= {f"{word}_files_count": len(rows), f"{word}_rows_count": sum(rows)}
        return listed

    def save(self, overrides=None):
        """Writes the next metadata file."""
        metadata = {
            "format-version": self.version,
            "table-uuid": str(uuid.UUID(int=1)),
            "location": self.location,
            "last-sequence-number": len(self.snapshots),
            "last-updated-ms": len(self.snapshots),
            "last-column-id": 99,
            "schemas": [
                {"type": "struct", "schema-id": number, "fields": fields}
                for number, fields in enumerate(self.schemas)
            ],
            "current-schema-id": len(self.schemas) - 1,
            "partition-specs": [
                {"spec-id": number, "fields": spec} for number, spec in enumerate(self.specs)
            ],
            "default-spec-id": len(self.specs) - 1,
            "last-partition-id": 999 + len(self.partition_ids),
            "sort-orders": [{"order-id": 0, "fields": []}],
            "default-sort-order-id": 0,
            "snapshots": self.snapshots,
            "current-snapshot-id": self.snapshots[-1]["snapshot-id"] if self.snapshots else -1,
        } | ({"next-row-id": 0} if self.version == 3 else {})
        self.metadata_path = self.root / f"metadata/v{next(self.saves)}.metadata.json"
        self.metadata_path.write_text(json.dumps(metadata | (overrides or {})))
