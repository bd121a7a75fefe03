"""Turns a Parquet file from pyarrow into the forms that other writers make, by editing its footer or pages."""

import io
from contextlib import contextmanager
from dataclasses import dataclass

from thrift_compact import STRUCT, List, Struct, read_struct, struct_bytes

# Field numbers from parquet.thrift, a struct to a line.
SCHEMA, FILE_ROWS, ROW_GROUPS = 2, 3, 4
TYPE, REPETITION, NAME, CHILDREN, CONVERTED_TYPE, SCALE, PRECISION, LOGICAL_TYPE = 1, 3, 4, 5, 6, 7, 8, 10
COLUMNS = 1
COLUMN_METADATA = 3
PATH, CODEC, CHUNK_UNCOMPRESSED, CHUNK_COMPRESSED, DATA_OFFSET, DICTIONARY_OFFSET = 3, 4, 6, 7, 9, 11
PAGE_UNCOMPRESSED, PAGE_COMPRESSED, V1_HEADER, DICTIONARY_HEADER, V2_HEADER = 2, 3, 5, 7, 8
DEFINITION_BYTES, REPETITION_BYTES, IS_COMPRESSED = 5, 6, 7

# Values of its enums.
REQUIRED, REPEATED = 0, 2
CONVERTED_LIST, CONVERTED_ENUM, CONVERTED_DECIMAL = 3, 4, 5
SNAPPY, GZIP, BROTLI, HADOOP_LZ4, ZSTD, LZ4_RAW = 1, 2, 4, 5, 6, 7


def _split(path):
    data = path.read_bytes()
    start = len(data) - 8 - int.from_bytes(data[-8:-4], "little")
    return data[:start], read_struct(io.BytesIO(data[start:]))


def _join(path, pages, footer):
    footer = struct_bytes(footer)
    path.write_bytes(pages + footer + len(footer).to_bytes(4, "little") + b"PAR1")


@contextmanager
def edited_footer(path):
    pages, footer = _split(path)
    yield footer
    _join(path, pages, footer)


def chunks_of(footer):
    return [column[COLUMN_METADATA] for group in footer[ROW_GROUPS] for column in group[COLUMNS]]


@dataclass
class Node:
    """An element of the schema, which the footer holds as a flat list."""

    element: Struct
    children: list["Node"]

    def descendants(self, path=()):
        for child in self.children:
            child_path = (*path, child.element[NAME])
            yield child, child_path
            yield from child.descendants(child_path)


def _tree(elements):
    element = next(elements)
    return Node(element, [_tree(elements) for _ in range(element.get(CHILDREN, 0))])


@contextmanager
def edited_schema(path):
    """Yields every node but the root. An edit must keep each leaf's levels, since the pages stay as they are."""
    with edited_footer(path) as footer:
        root = _tree(iter(footer[SCHEMA]))
        yield [node for node, _ in root.descendants()]
        footer[SCHEMA] = List([root.element, *(node.element for node, _ in root.descendants())], STRUCT)
        leaves = [names for node, names in root.descendants() if not node.children]
        for chunk, names in zip(chunks_of(footer), leaves * len(footer[ROW_GROUPS]), strict=True):
            chunk[PATH][:] = names


def _lists(nodes):
    return [node for node in nodes if node.element.get(CONVERTED_TYPE) == CONVERTED_LIST]


def rename_list_levels(path, group, element):
    """`{}` in the group's name stands for the list's own."""
    with edited_schema(path) as nodes:
        for node in _lists(nodes):
            (repeated,) = node.children
            repeated.element[NAME] = group.format(node.element[NAME].decode()).encode()
            repeated.children[0].element[NAME] = element.encode()


def _as_repeated_leaf(node, name):
    (leaf,) = node.children[0].children
    assert leaf.element[REPETITION] == REQUIRED
    leaf.element.update({REPETITION: REPEATED, NAME: name})
    return leaf


def make_lists_two_level(path, element):
    with edited_schema(path) as nodes:
        for node in _lists(nodes):
            node.children = [_as_repeated_leaf(node, element.encode())]


def make_lists_bare(path):
    """A repeated primitive with no group around it, as Protocol Buffers have."""
    with edited_schema(path) as nodes:
        for node in _lists(nodes):
            assert node.element[REPETITION] == REQUIRED
            node.element, node.children = _as_repeated_leaf(node, node.element[NAME]).element, []


def drop_logical_types(path):
    """Leaves the converted types, which are all that older writers give."""
    with edited_schema(path) as nodes:
        for node in nodes:
            node.element.pop(LOGICAL_TYPE, None)


def annotate(path, column, fields):
    with edited_schema(path) as nodes:
        (node,) = (node for node in nodes if node.element[NAME] == column.encode())
        node.element.update(fields)


def compress_pages(path, codec, compress):
    """Compresses an uncompressed file with `compress(values, header)`, which may change the header."""
    data, footer = _split(path)
    source, pages = io.BytesIO(data), bytearray(b"PAR1")
    for chunk in chunks_of(footer):
        end = source.seek(chunk.get(DICTIONARY_OFFSET, chunk[DATA_OFFSET])) + chunk[CHUNK_COMPRESSED]
        start, uncompressed = len(pages), 0
        chunk[DATA_OFFSET] = start
        while source.tell() < end:
            header = read_struct(source)
            body, levels = source.read(header[PAGE_COMPRESSED]), 0
            # Version 2 keeps its levels out of the compressed part.
            if v2 := header.get(V2_HEADER):
                v2[IS_COMPRESSED], levels = True, v2[DEFINITION_BYTES] + v2[REPETITION_BYTES]
            body = body[:levels] + compress(body[levels:], header)
            header[PAGE_COMPRESSED] = len(body)
            header_bytes = struct_bytes(header)
            pages += header_bytes + body
            uncompressed += len(header_bytes) + header[PAGE_UNCOMPRESSED]
            if DICTIONARY_HEADER in header:
                chunk.update({DICTIONARY_OFFSET: start, DATA_OFFSET: len(pages)})
        chunk.update({CODEC: codec, CHUNK_COMPRESSED: len(pages) - start, CHUNK_UNCOMPRESSED: uncompressed})
    _join(path, bytes(pages), footer)
