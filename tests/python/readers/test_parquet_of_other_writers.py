"""Parquet in forms that pyarrow reads but does not write: bineval must see the same values as it does."""

import gzip
import struct

import generated_tables as tables
import parquet_rewrites as rewrites
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import second_opinion as opinion
from written_files import PAGE_VERSIONS, SMALL_PAGES, read_parquet, write_parquet

each_nullability = pytest.mark.parametrize("nullable", [False, True], ids=["required", "optional"])
each_item_nullability = pytest.mark.parametrize("null_items", [False, True])

# Arrow's schema, checksums and the page index would not match a file that was edited.
EDITABLE = {"store_schema": False, "write_page_checksum": False, "write_page_index": False}
# A repeated group with one of these names is itself the element, so that the list holds structs.
STRUCT_GROUPS = ["array", "{}_tuple"]
THREE_LEVELS = [("bag", "array_element"), ("bag", "array"), ("list", "item"), ("list", "array")]


def rewritten(rng, path, table, rewrite, *arguments, **options):
    """pyarrow's reading of the edited file. That it is the same as before shows that the edit is sound."""
    write_parquet(rng, path, table, **EDITABLE | options)
    before = read_parquet(path)
    rewrite(path, *arguments)
    after = read_parquet(path)
    assert after.to_pylist() == before.to_pylist()
    return after


@each_nullability
@each_item_nullability
@pytest.mark.parametrize(("group", "element"), THREE_LEVELS)
def test_three_level_lists_under_other_names(rng, path, group, element, null_items, nullable):
    table = tables.list_table(rng, null_lists=nullable, null_items=null_items)
    opinion.assert_elements_agree(
        path, rewritten(rng, path, table, rewrites.rename_list_levels, group, element)
    )


@each_nullability
@each_item_nullability
@pytest.mark.parametrize(("group", "element"), THREE_LEVELS)
def test_three_level_vectors_under_other_names(rng, path, group, element, null_items, nullable):
    table = tables.vector_table(rng, nullable, null_items)
    opinion.assert_elements_agree(
        path, rewritten(rng, path, table, rewrites.rename_list_levels, group, element)
    )


@each_nullability
@pytest.mark.parametrize("item", [pa.float64(), pa.float16(), pa.decimal128(38, 18), pa.string()], ids=str)
@pytest.mark.parametrize("element", ["array", "element"])
def test_two_level_lists(rng, path, element, item, nullable):
    table = tables.list_table(rng, item=item, null_lists=nullable, null_items=False)
    opinion.assert_elements_agree(path, rewritten(rng, path, table, rewrites.make_lists_two_level, element))


@each_nullability
@pytest.mark.parametrize("element", ["array", "element"])
def test_two_level_vectors(rng, path, element, nullable):
    table = tables.vector_table(rng, nullable)
    opinion.assert_elements_agree(path, rewritten(rng, path, table, rewrites.make_lists_two_level, element))


@each_nullability
@each_item_nullability
@pytest.mark.parametrize("is_vector", [False, True], ids=["list", "vector"])
@pytest.mark.parametrize("group", STRUCT_GROUPS)
def test_a_list_of_one_field_structs_is_read_rightly_or_refused(
    rng, path, group, is_vector, null_items, nullable
):
    if is_vector:
        table = tables.vector_table(rng, nullable, null_items)
    else:
        table = tables.list_table(rng, "fixed_size_list", null_lists=nullable, null_items=null_items)
    write_parquet(rng, path, table, **EDITABLE)
    plain_lists = read_parquet(path)
    rewrites.rename_list_levels(path, group, "element")
    try:
        opinion.assert_elements_agree(path, plain_lists)
    except ValueError:
        opinion.assert_refused(path, "has the fields", score="x[0]")


@pytest.mark.parametrize("version", PAGE_VERSIONS)
@pytest.mark.parametrize(
    "item", [pa.bool_(), pa.uint32(), *tables.FLOATS, pa.decimal128(38, 18), pa.string()], ids=str
)
def test_a_bare_repeated_column_is_a_list(rng, path, item, version):
    table = tables.list_table(rng, item=item, null_lists=False, null_items=False)
    table = rewritten(rng, path, table, rewrites.make_lists_bare, data_page_version=version)
    opinion.assert_elements_agree(path, table)


@pytest.mark.parametrize(
    "dtype",
    [
        *tables.INTEGERS,
        *tables.DECIMALS,
        pa.string(),
        pa.date32(),
        pa.timestamp("ms", "UTC"),
        pa.timestamp("us", "UTC"),
    ],
    ids=str,
)
def test_converted_types_without_logical_types(rng, path, dtype):
    table = rewritten(rng, path, tables.scalar_table(rng, dtype), rewrites.drop_logical_types)
    opinion.assert_slices_agree(path, table)


def test_a_list_without_a_logical_type(rng, path):
    opinion.assert_elements_agree(
        path, rewritten(rng, path, tables.list_table(rng), rewrites.drop_logical_types)
    )


@pytest.mark.parametrize("use_dictionary", [False, True])
@pytest.mark.parametrize("precision", [9, 38])
def test_decimals_of_varying_width(rng, path, precision, use_dictionary):
    digits = [rng.randint(-(10**6), 10**6) for _ in range(12)]
    stored = [value.to_bytes(value.bit_length() // 8 + 1, signed=True) for value in digits]
    array = pa.array(tables.with_nulls(rng, rng.choices(stored, k=tables.ROWS)))
    write_parquet(rng, path, tables.table_around(rng, array), **EDITABLE, use_dictionary=use_dictionary)
    decimal = {
        rewrites.CONVERTED_TYPE: rewrites.CONVERTED_DECIMAL,
        rewrites.PRECISION: precision,
        rewrites.SCALE: 3,
    }
    rewrites.annotate(path, "x", decimal)
    opinion.assert_metrics_agree(path, read_parquet(path), score="x")
    opinion.assert_slices_agree(path, read_parquet(path))


def test_an_enum_is_text(rng, path):
    table, enum = tables.scalar_table(rng, pa.binary()), {rewrites.CONVERTED_TYPE: rewrites.CONVERTED_ENUM}
    opinion.assert_keys_agree(path, rewritten(rng, path, table, rewrites.annotate, "x", enum))


def thirds(values):
    return [values[len(values) * part // 3 : len(values) * (part + 1) // 3] for part in range(3)]


def gzip_members(values, _):
    return b"".join(gzip.compress(part, mtime=0) for part in thirds(values))


def gzip_members_in_the_dictionary(values, header):
    return (
        gzip_members(values, header)
        if rewrites.DICTIONARY_HEADER in header
        else gzip.compress(values, mtime=0)
    )


def zstd_frames(values, _):
    return b"".join(pa.compress(part, "zstd", asbytes=True) for part in thirds(values))


def lz4_block(values, _):
    return pa.compress(values, "lz4_raw", asbytes=True)


def hadoop_lz4_blocks(values, header):
    """Hadoop fills blocks of one size, so the last is the shortest."""
    parts = [values[start : start + 100] for start in range(0, len(values), 100)]
    blocks = [(len(part), lz4_block(part, header)) for part in parts]
    return b"".join(struct.pack(">II", length, len(block)) + block for length, block in blocks)


def snappy_but_not_version_2(values, header):
    if rewrites.V2_HEADER not in header:
        return pa.compress(values, "snappy", asbytes=True)
    header[rewrites.V2_HEADER][rewrites.IS_COMPRESSED] = False
    return values


COMPRESSORS = {
    gzip_members: rewrites.GZIP,
    gzip_members_in_the_dictionary: rewrites.GZIP,
    zstd_frames: rewrites.ZSTD,
    lz4_block: rewrites.HADOOP_LZ4,
    hadoop_lz4_blocks: rewrites.HADOOP_LZ4,
    snappy_but_not_version_2: rewrites.SNAPPY,
}


@pytest.mark.parametrize("version", PAGE_VERSIONS)
@pytest.mark.parametrize("use_dictionary", [False, True])
@pytest.mark.parametrize("compress", COMPRESSORS)
def test_other_framings_of_a_compressed_page(rng, path, compress, use_dictionary, version):
    options = SMALL_PAGES | {
        "compression": "none",
        "use_dictionary": use_dictionary,
        "data_page_version": version,
    }
    rewrite = (rewrites.compress_pages, COMPRESSORS[compress], compress)
    table = rewritten(rng, path, tables.scalar_table(rng, pa.float64()), *rewrite, **options)
    opinion.assert_metrics_agree(path, table, score="x")
    opinion.assert_elements_agree(path, rewritten(rng, path, tables.list_table(rng), *rewrite, **options))


@pytest.mark.parametrize(
    ("name", "codec"),
    [
        ("snappy", rewrites.SNAPPY),
        ("gzip", rewrites.GZIP),
        ("brotli", rewrites.BROTLI),
        ("zstd", rewrites.ZSTD),
        ("lz4_raw", rewrites.LZ4_RAW),
        ("lz4_raw", rewrites.HADOOP_LZ4),
    ],
)
def test_a_compressed_page_of_nulls_that_has_only_its_levels(rng, path, name, codec):
    def compress(values, _):
        return pa.compress(values, name, asbytes=True) if values else b""

    options = SMALL_PAGES | {"compression": "none", "use_dictionary": False, "data_page_version": "2.0"}
    table = tables.scalar_table(rng, pa.float64())
    table = rewritten(rng, path, table, rewrites.compress_pages, codec, compress, **options)
    opinion.assert_metrics_agree(path, table, score="x")


def zero_the_rows_of_the_file(path):
    with rewrites.edited_footer(path) as footer:
        footer[rewrites.FILE_ROWS] = 0


def point_at_dictionaries_as_data(path):
    with rewrites.edited_footer(path) as footer:
        for chunk in rewrites.chunks_of(footer):
            chunk[rewrites.DATA_OFFSET] = chunk.pop(rewrites.DICTIONARY_OFFSET, chunk[rewrites.DATA_OFFSET])


@pytest.mark.parametrize("row_group_size", [70, tables.ROWS])
@pytest.mark.parametrize("rewrite", [zero_the_rows_of_the_file, point_at_dictionaries_as_data])
def test_footers_with_the_slips_of_old_writers(rng, path, rewrite, row_group_size):
    table = tables.scalar_table(rng, pa.float64())
    table = rewritten(rng, path, table, rewrite, row_group_size=row_group_size, use_dictionary=True)
    opinion.assert_metrics_agree(path, table, score="x")


def test_empty_row_groups(rng, path):
    table = tables.list_table(rng)
    with pq.ParquetWriter(path, table.schema) as writer:
        for part in [table[:0], table[:100], table[:0], table[100:], table[:0]]:
            writer.write_table(part)
    opinion.assert_elements_agree(path, read_parquet(path))
