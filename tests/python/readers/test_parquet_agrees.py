"""Parquet as pyarrow writes it: bineval must see the values that pyarrow reads back."""

import generated_tables as tables
import numpy as np
import pyarrow as pa
import pytest
import second_opinion as opinion
from written_files import PAGE_VERSIONS, PARQUET_CODECS, SMALL_PAGES, read_parquet, write_parquet

NUMBERS = tables.NUMBERS + tables.WIDE_DECIMALS
each_nullability = pytest.mark.parametrize("nullable", [False, True], ids=["required", "optional"])
each_page_version = pytest.mark.parametrize("version", PAGE_VERSIONS)

DELTA_INTEGERS = [*tables.INTEGERS, pa.decimal32(7, 3), pa.decimal64(15, 6), pa.date32(), pa.timestamp("us")]
ENCODINGS = [
    *(("PLAIN", dtype) for dtype in [pa.bool_(), pa.int16(), *tables.FLOATS, pa.string(), pa.uuid()]),
    ("RLE", pa.bool_()),
    *(("DELTA_BINARY_PACKED", dtype) for dtype in DELTA_INTEGERS),
    *(("BYTE_STREAM_SPLIT", dtype) for dtype in DELTA_INTEGERS + tables.FLOATS),
    *(("DELTA_LENGTH_BYTE_ARRAY", dtype) for dtype in [pa.string(), pa.binary()]),
    *(("DELTA_BYTE_ARRAY", dtype) for dtype in [pa.string(), pa.binary()]),
]


def encoded_as(encoding, version, column="x"):
    return SMALL_PAGES | {
        "column_encoding": {column: encoding},
        "use_dictionary": False,
        "store_decimal_as_integer": True,
        "data_page_version": version,
    }


@each_nullability
@pytest.mark.parametrize("dtype", NUMBERS, ids=str)
def test_scores(rng, path, dtype, nullable):
    write_parquet(rng, path, tables.scalar_table(rng, dtype, nullable))
    opinion.assert_metrics_agree(path, read_parquet(path), score="x")


@pytest.mark.parametrize("dtype", NUMBERS, ids=str)
def test_weights(rng, path, dtype):
    write_parquet(rng, path, tables.scalar_table(rng, dtype, signed=False))
    opinion.assert_metrics_agree(path, read_parquet(path), weight="x")


@pytest.mark.parametrize("dtype", NUMBERS, ids=str)
def test_labels(rng, path, dtype):
    write_parquet(rng, path, tables.label_table(rng, dtype))
    opinion.assert_metrics_agree(path, read_parquet(path), label="x")


@each_nullability
@pytest.mark.parametrize("dtype", NUMBERS + tables.KEYS_ONLY, ids=str)
def test_slices_and_filters(rng, path, dtype, nullable):
    write_parquet(rng, path, tables.scalar_table(rng, dtype, nullable), use_dictionary=nullable)
    opinion.assert_keys_agree(path, read_parquet(path))


@each_nullability
@pytest.mark.parametrize("use_dictionary", [False, True])
def test_int96_timestamps(rng, path, use_dictionary, nullable):
    table = tables.scalar_table(rng, pa.timestamp("us"), nullable)
    write_parquet(rng, path, table, use_dictionary=use_dictionary, use_deprecated_int96_timestamps=True)
    opinion.assert_keys_agree(path, read_parquet(path))


@each_nullability
@each_page_version
@pytest.mark.parametrize(("encoding", "dtype"), ENCODINGS, ids=str)
def test_encodings(rng, path, encoding, dtype, version, nullable):
    write_parquet(rng, path, tables.scalar_table(rng, dtype, nullable), **encoded_as(encoding, version))
    opinion.assert_slices_agree(path, read_parquet(path))


@each_page_version
@pytest.mark.parametrize(("encoding", "dtype"), [case for case in ENCODINGS if case[1] in NUMBERS], ids=str)
def test_encodings_inside_lists(rng, path, encoding, dtype, version):
    options = encoded_as(encoding, version, "x.list.element")
    write_parquet(rng, path, tables.list_table(rng, item=dtype), **options)
    opinion.assert_elements_agree(path, read_parquet(path))


@each_page_version
@pytest.mark.parametrize("use_dictionary", [False, True])
@pytest.mark.parametrize("codec", PARQUET_CODECS)
def test_codecs(rng, path, codec, use_dictionary, version):
    options = {"compression": codec, "use_dictionary": use_dictionary, "data_page_version": version}
    write_parquet(rng, path, tables.scalar_table(rng, pa.float32()), **SMALL_PAGES, **options)
    opinion.assert_metrics_agree(path, read_parquet(path), score="x")


@each_nullability
@pytest.mark.parametrize(
    "dtype", [pa.int64(), pa.float16(), pa.decimal128(38, 18), pa.string(), pa.uuid()], ids=str
)
def test_a_full_dictionary_gives_way_to_plain_pages(rng, path, dtype, nullable):
    table = tables.scalar_table(rng, dtype, nullable)
    write_parquet(rng, path, table, **SMALL_PAGES, use_dictionary=True, dictionary_pagesize_limit=8)
    opinion.assert_slices_agree(path, read_parquet(path))


@each_page_version
@pytest.mark.parametrize("null_items", [False, True])
@pytest.mark.parametrize("null_lists", [False, True])
@pytest.mark.parametrize("kind", tables.LISTS)
def test_lists(rng, path, kind, null_lists, null_items, version):
    table = tables.list_table(rng, kind, null_lists=null_lists, null_items=null_items)
    # Without Arrow's schema, since pyarrow cannot always read a null back as a list of fixed size.
    write_parquet(rng, path, table, data_page_version=version, store_schema=False)
    opinion.assert_elements_agree(path, read_parquet(path))


@pytest.mark.parametrize("use_dictionary", [False, True])
@pytest.mark.parametrize("item", [dtype for dtype in NUMBERS if dtype not in tables.DICTIONARIES], ids=str)
def test_types_inside_lists(rng, path, item, use_dictionary):
    write_parquet(rng, path, tables.list_table(rng, item=item), use_dictionary=use_dictionary)
    opinion.assert_elements_agree(path, read_parquet(path))


@each_nullability
@each_page_version
@pytest.mark.parametrize("null_items", [False, True])
def test_spark_vectors(rng, path, null_items, version, nullable):
    table = tables.vector_table(rng, nullable, null_items)
    write_parquet(rng, path, table, **SMALL_PAGES, data_page_version=version)
    opinion.assert_elements_agree(path, read_parquet(path))


@pytest.mark.parametrize("encoding", [None, "PLAIN", "DELTA_BINARY_PACKED", "BYTE_STREAM_SPLIT"])
def test_a_row_group_that_is_split_between_tasks(rng, path, encoding):
    """A task has about 2^18 rows. These pages are so long that it must start inside one."""
    rows, generator = 2**18 + 5000, np.random.default_rng(rng.getrandbits(32))
    scores = pa.array(generator.integers(0, 100, rows, np.int32), mask=generator.random(rows) < 0.2)
    table = pa.table({"y": generator.random(rows) < 0.4, "x": scores, "w": generator.random(rows)})
    options = encoded_as(encoding, rng.choice(PAGE_VERSIONS)) if encoding else {"use_dictionary": ["x"]}
    pages = {
        "data_page_size": 2**30,
        "write_batch_size": 1000,
        "row_group_size": rows,
        "max_rows_per_page": rows,
    }
    write_parquet(rng, path, table, **options | pages, compression="none")
    opinion.assert_metrics_agree(path, read_parquet(path), score="x")


@pytest.mark.parametrize(
    ("encoding", "dtype"),
    [
        ("DELTA_BYTE_ARRAY", pa.decimal128(38, 18)),
        ("BYTE_STREAM_SPLIT", pa.decimal128(38, 18)),
        ("DELTA_BYTE_ARRAY", pa.float16()),
    ],
    ids=str,
)
def test_an_unsupported_encoding_is_named(rng, path, encoding, dtype):
    write_parquet(rng, path, tables.scalar_table(rng, dtype), **encoded_as(encoding, "1.0"))
    opinion.assert_refused(path, "encoding", score="x")
    opinion.assert_metrics_agree(path, read_parquet(path))


@pytest.mark.parametrize(
    ("value", "dtype", "cause"),
    [
        ([("a", 0.5)], pa.map_(pa.string(), pa.float64()), "[Mm]ap"),
        ({"a": 0.5}, pa.struct({"a": pa.float64()}), "has the fields"),
        ({"a": {"b": 0.5, "c": 1}}, None, "has the fields"),
    ],
    ids=["map", "struct", "nested struct"],
)
def test_an_unsupported_type_is_named(rng, path, value, dtype, cause):
    write_parquet(rng, path, tables.table_around(rng, pa.array([value] * 20, dtype)))
    opinion.assert_refused(path, cause, score="x")
    opinion.assert_metrics_agree(path, read_parquet(path))
