"""A small file that claims much is read or refused quickly, within 1 GB."""

import gzip
import json
import subprocess

import pyarrow as pa
import pytest

from .rows import make_rows
from .writers import csv, edited, grid, ods, orc, parquet, varint, xlsx, zipped

ROWS = make_rows(4)
SHEET = "xl/worksheets/sheet1.xml"


@pytest.fixture
def capped(binary, save):
    """The status of the command, and its message."""

    def run(content, score="s"):
        line = ["sh", "-c", 'ulimit -d 1000000; exec "$@"', "sh", binary, "eval", save(content)]
        line += ["--label=y", f"--score={score}", "--threads=2"]
        done = subprocess.run(line, capture_output=True, text=True, timeout=20, check=False)
        assert done.returncode in (0, 2) and "panicked" not in done.stderr, done.stderr
        return done.returncode, done.stderr

    return run


def npy_with(descr="[('y', '<i8'), ('s', '<f8')]", shape="(1,)"):
    header = f"{{'descr': {descr}, 'fortran_order': False, 'shape': {shape}}}\n".encode()
    return b"\x93NUMPY\x02\x00" + len(header).to_bytes(4, "little") + header + bytes(16)


def avro_with(kind, value=b"", rows=1, codec=b"null", block=None):
    """One row, whose field `x` has this type and these bytes."""
    fields = [{"name": "y", "type": "int"}, {"name": "s", "type": "int"}, {"name": "x", "type": kind}]
    schema = json.dumps({"type": "record", "name": "row", "fields": fields}).encode()
    texts = b"".join(varint(len(text)) + text for text in [b"avro.schema", schema, b"avro.codec", codec])
    block, marker = block or b"\2\2" + value, bytes(range(16))
    return b"Obj\1\4" + texts + b"\0" + marker + varint(rows) + varint(len(block)) + block + marker


def deep(write):
    values = pa.array([1, 2, 3, 4])
    for _ in range(70):
        values = pa.StructArray.from_arrays([values], ["a"])
    return write(ROWS.append_column("deep", values))


def layers(wrap):
    content = csv(ROWS)
    for _ in range(6):
        content = wrap(content)
    return content


def ods_with(old, new):
    return edited(ods(a=grid(ROWS)), "content.xml", old, new)


FILLED = (
    b'<table:table-cell office:value-type="float" office:value="1" table:number-columns-repeated="9000"/>'
)
REPEATED = b'<table:table-row table:number-rows-repeated="900000">' + FILLED + b"</table:table-row>"
SPACES = (
    b'<table:table-row table:number-rows-repeated="100">'
    b'<table:table-cell office:value-type="string" table:number-columns-repeated="1000">'
    b'<text:p><text:s text:c="30000"/></text:p></table:table-cell></table:table-row>'
)
PAST_A_LIMIT = {
    "gzip-layers": lambda: layers(gzip.compress),
    "zip-layers": lambda: layers(lambda content: zipped({"a": content})),
    "npy-header": lambda: b"\x93NUMPY\x02\x00\xff\xff\xff\xff{",
    "npy-brackets": lambda: npy_with(shape="(" * 5000 + ")" * 5000),
    "avro-rows": lambda: avro_with("null", rows=1 << 40),
    "orc-depth": lambda: deep(orc),
    "parquet-depth": lambda: deep(lambda rows: parquet(rows, store_schema=False)),
    "ods-cells": lambda: ods_with(b"</table:table>", REPEATED + b"</table:table>"),
    "ods-spaces": lambda: ods_with(b"</table:table>", SPACES + b"</table:table>"),
}
NULLS = {"type": "array", "items": "null"}
CLAIMS = {
    "npy-shape": lambda: npy_with(shape=f"({1 << 40}, {1 << 40})"),
    "npy-subarray": lambda: npy_with(f"[('y', '<i8'), ('s', '<f8', ({1 << 62}, 8))]"),
    "npy-backtracking": lambda: npy_with(shape="{" * 11 + "1," * 30_000 + "}" * 11),
    "json-depth": lambda: '[{"y": 1, "s": 0.5, "x": ' + "[" * 200_000 + "]" * 200_000 + "}]",
    "avro-rows": lambda: avro_with("null", rows=1 << 27),
    "avro-text": lambda: avro_with("string", varint(1 << 40)),
    "avro-fixed": lambda: avro_with({"type": "fixed", "name": "f", "size": (1 << 31) - 1}),
    "avro-more-items": lambda: avro_with(NULLS, varint(1 << 60) + b"\0"),
    "avro-recursion": lambda: avro_with(["null", "row"], b"\2\2\2" * 100_000 + b"\0"),
    "avro-snappy": lambda: avro_with("null", codec=b"snappy", block=b"\xff\xff\xff\xff\x0f" + bytes(8)),
    "xlsx-dimension": lambda: edited(xlsx(a=grid(ROWS)), SHEET, b"A1:E5", b"A1:XFD1048576"),
    "xlsx-far-cell": lambda: edited(xlsx(a=grid(ROWS)), SHEET, b'r="E5"', b'r="ZZZZZZ4000000000"'),
}


@pytest.mark.parametrize("name", PAST_A_LIMIT)
def test_stated_limits(capped, name):
    status, message = capped(PAST_A_LIMIT[name]())
    assert status == 2
    assert "past the limit" in message


@pytest.mark.parametrize("name", CLAIMS)
def test_claims(capped, name):
    content = CLAIMS[name]()
    for score in ["s", "x[0]"] if name.startswith("avro") else ["s"]:
        status, message = capped(content, score)
        assert status == 0 or "dump" in message
