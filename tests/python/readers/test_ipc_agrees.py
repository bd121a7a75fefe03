"""Arrow IPC files and streams: bineval must see the values that pyarrow reads from them."""

from decimal import Decimal

import generated_tables as tables
import pyarrow as pa
import pyarrow.compute as pc
import pytest
import second_opinion as opinion
from ipc_rewrites import STORED_RAW, store_buffers_raw
from written_files import IPC_CODECS, IPC_CONTAINERS, read_ipc, sliced, write_ipc

each_nullability = pytest.mark.parametrize("nullable", [False, True], ids=["required", "optional"])
each_container = pytest.mark.parametrize("container", IPC_CONTAINERS)
each_codec = pytest.mark.parametrize("codec", IPC_CODECS)


def written(rng, path, table, container=None, **options):
    """pyarrow's reading of the table, after it is written in sliced batches."""
    options = {"compression": rng.choice(IPC_CODECS)} | options
    write_ipc(path, sliced(rng, table), container or rng.choice(IPC_CONTAINERS), **options)
    return read_ipc(path)


@each_nullability
@pytest.mark.parametrize("dtype", tables.NUMBERS, ids=str)
def test_scores(rng, path, dtype, nullable):
    opinion.assert_metrics_agree(
        path, written(rng, path, tables.scalar_table(rng, dtype, nullable)), score="x"
    )


@pytest.mark.parametrize("dtype", tables.NUMBERS, ids=str)
def test_weights(rng, path, dtype):
    table = written(rng, path, tables.scalar_table(rng, dtype, signed=False))
    opinion.assert_metrics_agree(path, table, weight="x")


@pytest.mark.parametrize("dtype", tables.NUMBERS, ids=str)
def test_labels(rng, path, dtype):
    opinion.assert_metrics_agree(path, written(rng, path, tables.label_table(rng, dtype)), label="x")


@each_nullability
@pytest.mark.parametrize("dtype", tables.NUMBERS + tables.KEYS_ONLY, ids=str)
def test_slices_and_filters(rng, path, dtype, nullable):
    opinion.assert_keys_agree(path, written(rng, path, tables.scalar_table(rng, dtype, nullable)))


@each_container
@pytest.mark.parametrize("null_items", [False, True])
@pytest.mark.parametrize("null_lists", [False, True])
@pytest.mark.parametrize("kind", tables.LISTS)
def test_lists(rng, path, kind, null_lists, null_items, container):
    table = tables.list_table(rng, kind, null_lists=null_lists, null_items=null_items)
    opinion.assert_elements_agree(path, written(rng, path, table, container))


@pytest.mark.parametrize(
    "item", [dtype for dtype in tables.NUMBERS if dtype not in tables.DICTIONARIES[1:]], ids=str
)
def test_types_inside_lists(rng, path, item):
    table = tables.list_table(rng, rng.choice(list(tables.LISTS)), item)
    opinion.assert_elements_agree(path, written(rng, path, table))


@each_nullability
@each_container
@each_codec
def test_spark_vectors(rng, path, codec, container, nullable):
    table = written(rng, path, tables.vector_table(rng, nullable), container, compression=codec)
    opinion.assert_elements_agree(path, table)


@each_codec
@pytest.mark.parametrize("dtype", [pa.string(), pa.string_view(), pa.float32(), pa.decimal128(9, 2)], ids=str)
@pytest.mark.parametrize(
    ("container", "change"), [("stream", "replaced"), ("stream", "extended"), ("file", "extended")]
)
def test_dictionaries_that_change_between_batches(rng, path, container, change, dtype, codec):
    """A null is a null key in some rows, and a null entry of the dictionary in others."""
    entries, batches = [None], []
    for _ in range(3):
        entries = (entries if change == "extended" else [None]) + [
            tables.value_of(rng, dtype) for _ in range(4)
        ]
        keys = pa.array(rng.choices([None, *range(len(entries))], k=60), pa.int16())
        column = pa.DictionaryArray.from_arrays(keys, tables.array_of(entries, dtype))
        batches += tables.table_around(rng, column).to_batches()
    write_ipc(path, batches, container, compression=codec, emit_dictionary_deltas=change == "extended")
    opinion.assert_slices_agree(path, read_ipc(path))


@pytest.mark.parametrize("key_type", [pa.uint8(), pa.uint32()], ids=str)
def test_a_key_just_past_the_end_of_its_dictionary_is_refused(path, key_type):
    keys = pa.DictionaryArray.from_arrays(pa.array([0, 1, 2, 0], key_type), ["a", "b"], safe=False)
    table = pa.table({"y": [0, 1, 0, 1], "s": [0.1, 0.2, 0.3, 0.4], "x": keys})
    with pa.ipc.new_file(path, table.schema) as writer:
        writer.write(table)
    with pytest.raises(ValueError, match="past the end of its dictionary"):
        opinion.evaluate(path, weight=None, by="x")


@each_codec
def test_views_that_are_all_short_beside_an_empty_data_buffer(rng, path, codec):
    table = tables.table_around(rng, pa.array(rng.choices(["app", "web"], k=40), pa.string_view()))
    opinion.assert_keys_agree(path, written(rng, path, table, compression=codec))


def test_a_decimal_with_a_negative_scale_is_read_rightly_or_refused(rng, path):
    hundreds = pa.array([Decimal(rng.randrange(1, 99) * 100) for _ in range(40)], pa.decimal128(5, -2))
    table = written(rng, path, tables.table_around(rng, hundreds))
    try:
        opinion.assert_metrics_agree(path, table, score="x")
    except ValueError:
        opinion.assert_refused(path, "scale", score="x")


def with_raw_buffers(rng, path, table, every):
    codec = rng.choice(["lz4", "zstd"])
    before = written(rng, path, table, compression=codec)
    store_buffers_raw(path, codec, every)
    after = read_ipc(path)
    assert STORED_RAW in path.read_bytes() and after.equals(before)
    return after


@pytest.mark.parametrize("every", [1, 3], ids=["all", "some"])
@pytest.mark.parametrize("dtype", tables.NUMBERS + tables.KEYS_ONLY, ids=str)
def test_buffers_stored_raw_in_a_compressed_batch(rng, path, dtype, every):
    opinion.assert_slices_agree(path, with_raw_buffers(rng, path, tables.scalar_table(rng, dtype), every))


@pytest.mark.parametrize("item", [pa.float32(), pa.decimal128(38, 18), pa.string_view()], ids=str)
@pytest.mark.parametrize("kind", tables.LISTS)
def test_buffers_of_lists_stored_raw(rng, path, kind, item):
    opinion.assert_elements_agree(path, with_raw_buffers(rng, path, tables.list_table(rng, kind, item), 1))


def test_a_dictionary_of_decimals_stored_raw(rng, path):
    table = tables.scalar_table(rng, pa.dictionary(pa.int8(), pa.decimal128(38, 18)))
    opinion.assert_slices_agree(path, with_raw_buffers(rng, path, table, 1))


def unsupported_columns(rows=40):
    """By the words that a refusal must have."""
    numbers, kinds = pa.array([0.5] * rows), pa.array([0] * rows, pa.int8())
    return {
        "[Mm]ap": pa.array([[("a", 0.5)]] * rows, pa.map_(pa.string(), pa.float64())),
        "has the fields": pa.array([{"a": 0.5}] * rows),
        "[Uu]nion": pa.UnionArray.from_sparse(kinds, [numbers]),
        "list view": pa.array([[0.5]] * rows, pa.list_view(pa.float64())),
        "run-end": pc.run_end_encode(numbers),
        "decimal256": numbers.cast(pa.decimal256(60, 10)),
    }


@each_container
@pytest.mark.parametrize("version", [pa.ipc.MetadataVersion.V4, pa.ipc.MetadataVersion.V5], ids=["V4", "V5"])
@pytest.mark.parametrize("cause", unsupported_columns())
def test_an_unsupported_type_is_named_and_does_no_harm_unused(rng, path, cause, version, container):
    table = tables.table_around(rng, unsupported_columns()[cause])
    write_ipc(path, sliced(rng, table), container, metadata_version=version)
    opinion.assert_refused(path, cause, score="x")
    opinion.assert_metrics_agree(path, table)
