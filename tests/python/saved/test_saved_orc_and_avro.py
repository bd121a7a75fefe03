"""The codecs, blocks and types of ORC and Avro."""

import io
import uuid
import zlib
from datetime import UTC, date, datetime
from decimal import Decimal

import fastavro
import pyarrow as pa
import pyarrow.orc
import pytest

from .rows import COLUMNS, EVERY_ROLE, assert_holds, assert_refused, make_rows
from .writers import avro, avro_of, orc, varint

ROWS = make_rows()
MANY = make_rows(3000)
TURNS = [row % 3 for row in range(len(ROWS))]
IDS = [uuid.UUID(int=turn << 100) for turn in TURNS]
DAYS = [date(2024, 1 + turn, 28) for turn in TURNS]
TIMES = [datetime(1969 + turn, 12, 31, 23, tzinfo=UTC) for turn in TURNS]
PRICES = [Decimal(turn) + Decimal("0.25") for turn in TURNS]


def record(name="row", **types):
    return {
        "type": "record",
        "name": name,
        "fields": [{"name": key, "type": kind} for key, kind in types.items()],
    }


def avro_with(kind, values, **before):
    schema = record(**{name: kind for name, (kind, _) in before.items()}, y="int", x=kind, s="float")
    constants = {name: value for name, (_, value) in before.items()}
    return avro_of(
        schema, [row | constants | {"x": x} for row, x in zip(ROWS.to_pylist(), values, strict=True)]
    )


@pytest.mark.parametrize("codec", ["uncompressed", "zlib", "snappy", "lz4", "zstd"])
def test_orc_codecs_and_stripes(save, codec):
    content = orc(MANY, compression=codec, stripe_size=1024, batch_size=700, dictionary_key_size_threshold=1)
    assert pyarrow.orc.ORCFile(io.BytesIO(content)).nstripes > 1
    assert_holds(save(content), MANY, EVERY_ROLE)


@pytest.mark.parametrize("codec", ["null", "deflate", "bzip2", "xz", "zstandard"])
def test_avro_codecs_and_blocks(save, codec):
    assert_holds(save(avro(MANY[:300], codec=codec, sync_interval=2000)), MANY[:300], EVERY_ROLE)


def test_avro_with_snappy(save):
    """fastavro needs another package to write it, so its plain blocks are compressed here."""
    plain = avro(ROWS, sync_interval=500)
    blocks = list(fastavro.block_reader(io.BytesIO(plain)))
    content = plain[: blocks[0].offset].replace(b"avro.codec\x08null", b"avro.codec\x0csnappy")
    for block in blocks:
        raw = block.bytes_.getvalue()
        packed = pa.compress(raw, "snappy", asbytes=True) + zlib.crc32(raw).to_bytes(4, "big")
        content += varint(block.num_records) + varint(len(packed)) + packed + plain[-16:]
    assert_holds(save(content), ROWS, EVERY_ROLE)


@pytest.mark.parametrize("write", [lambda rows: orc(rows, stripe_size=1024, batch_size=700), avro])
def test_rows_count_on_through_blocks(save, write):
    rows = MANY.set_column(1, "s", pa.array([0.5] * 2900 + [None] * 100))
    assert_refused(save(write(rows)), "row 2901, column s", "missing")


@pytest.mark.parametrize(
    "values",
    [
        pa.array(DAYS),
        pa.array(TIMES),
        pa.array(TIMES).cast(pa.timestamp("us")),
        pytest.param(pa.array([datetime(9999, 12, 29 + turn) for turn in TURNS]), id="far-timestamps"),
        pa.array(PRICES),
        pa.array(TURNS, pa.int8()),
        pa.array([[True, False, None][turn] for turn in TURNS]),
    ],
    ids=lambda values: str(values.type),
)
def test_orc_types(save, values):
    rows = ROWS.append_column("x", values)
    assert_holds(save(orc(rows)), rows, COLUMNS | {"by": "x"})


@pytest.mark.parametrize(
    ("kind", "values"),
    [
        ({"type": "string", "logicalType": "uuid"}, [str(each) for each in IDS]),
        ({"type": "int", "logicalType": "date"}, DAYS),
        ({"type": "long", "logicalType": "timestamp-micros"}, TIMES),
        ({"type": "bytes", "logicalType": "decimal", "precision": 5, "scale": 2}, PRICES),
        ({"type": "enum", "name": "letter", "symbols": list("cab")}, ["abc"[turn] for turn in TURNS]),
        (["boolean", "null"], [[True, False, None][turn] for turn in TURNS]),
    ],
    ids=["uuid", "date", "timestamp", "decimal", "enum", "null-last"],
)
def test_avro_types(save, kind, values):
    assert_holds(
        save(avro_with(kind, values)), ROWS.append_column("x", pa.array(values)), COLUMNS | {"by": "x"}
    )


def test_an_avro_type_that_another_field_defines(save):
    content = avro_with(
        "point", [{"p": s} for s in ROWS["s"].to_pylist()], first=(record("point", p="double"), {"p": 0.5})
    )
    assert_holds(save(content), ROWS, score="x.p")


@pytest.mark.parametrize(
    ("kind", "value"),
    [
        (["null", "int", "string"], "a"),
        ("null", None),
        ({"type": "fixed", "name": "hash", "size": 3}, b"abc"),
        ({"type": "string", "logicalType": "uuid"}, "none"),
        ({"type": "map", "values": {"type": "array", "items": "bytes"}}, {"a": [b"\xff"]}),
    ],
    ids=["union", "null", "fixed", "bad-uuid", "map"],
)
def test_avro_fields_that_are_not_used(save, kind, value):
    assert_holds(save(avro_with(kind, [value] * len(ROWS))), ROWS)


def test_a_transactional_hive_table_is_refused(save):
    names = ["operation", "originalTransaction", "bucket", "rowId", "currentTransaction"]
    events = pa.table(dict.fromkeys(names, TURNS) | {"row": ROWS.to_struct_array()})
    assert_refused(save(orc(events)), "Hive", label="row.y", score="row.s")
