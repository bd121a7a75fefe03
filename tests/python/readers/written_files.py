"""Writes tables with pyarrow and reads them back, with the writer's options drawn from a seed."""

import itertools

import pyarrow as pa
import pyarrow.parquet as pq

PARQUET_CODECS = ["none", "snappy", "gzip", "brotli", "lz4", "zstd"]
PAGE_VERSIONS = ["1.0", "2.0"]
IPC_CODECS = [None, "lz4", "zstd"]
IPC_CONTAINERS = ["file", "stream"]

# Pages end after a few dozen values, and a table of the usual length has three row groups.
SMALL_PAGES = {"data_page_size": 1, "write_batch_size": 23, "row_group_size": 130}


def write_parquet(rng, path, table, **options):
    drawn = {
        "compression": rng.choice(PARQUET_CODECS),
        "data_page_version": rng.choice(PAGE_VERSIONS),
        "use_dictionary": rng.random() < 0.5,
        "write_page_checksum": rng.random() < 0.5,
        "write_page_index": rng.random() < 0.5,
        "store_decimal_as_integer": rng.random() < 0.5,
        **rng.choice([{}, SMALL_PAGES, SMALL_PAGES]),
    }
    pq.write_table(table, path, **drawn | options)


def read_parquet(path):
    with pq.ParquetFile(path, arrow_extensions_enabled=True) as file:
        return file.read(use_threads=False)


def write_ipc(path, batches, container, **options):
    new_writer = pa.ipc.new_file if container == "file" else pa.ipc.new_stream
    options = pa.ipc.IpcWriteOptions(use_threads=False, **options)
    with new_writer(str(path), batches[0].schema, options=options) as writer:
        for batch in batches:
            writer.write_batch(batch)


def sliced(rng, table):
    """Batches that start inside a byte of their bitmaps. One has a single row and one has none."""
    (whole,) = table.combine_chunks().to_batches()
    edges = sorted([0, 3, 4, 4, *rng.sample(range(5, len(table)), 3), len(table)])
    return [whole.slice(start, end - start) for start, end in itertools.pairwise(edges)]


def read_ipc(path):
    data = path.read_bytes()
    table = (pa.ipc.open_file if data.startswith(b"ARROW1") else pa.ipc.open_stream)(data).read_all()
    table.validate(full=True)
    return table
