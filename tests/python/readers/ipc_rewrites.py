"""Turns compressed Arrow IPC from pyarrow into what arrow-rs writes when compression would not save space.

Only numbers in the flatbuffers change, so they are patched where they lie.
"""

import struct

import pyarrow as pa

FILE_START = b"ARROW1\0\0"
END_MARKER = b"\xff\xff\xff\xff\0\0\0\0"
DICTIONARY_BATCH = 2
STORED_RAW = struct.pack("<q", -1)


def _number(layout, data, position):
    return struct.unpack_from(layout, data, position)[0]


def _follow(data, position):
    return position + _number("<I", data, position)


def _field(data, table, index):
    """Where a table's field is, or None if it has its default."""
    vtable, slot = table - _number("<i", data, table), 4 + 2 * index
    offset = _number("<H", data, vtable + slot) if slot < _number("<H", data, vtable) else 0
    return table + offset if offset else None


def _structs(data, field, size):
    vector = _follow(data, field)
    return range(vector + 4, vector + 4 + size * _number("<I", data, vector), size)


def _raw_body(header, body, codec, every):
    """Patches the header to match."""
    message = _follow(header, 0)
    kind, batch = header[_field(header, message, 1)], _follow(header, _field(header, message, 2))
    if kind == DICTIONARY_BATCH:
        batch = _follow(header, _field(header, batch, 1))
    rewritten = bytearray()
    for index, position in enumerate(_structs(header, _field(header, batch, 2), 16)):
        offset, length = struct.unpack_from("<qq", header, position)
        buffer = body[offset : offset + length]
        if buffer and index % every == 0:
            buffer = STORED_RAW + pa.decompress(buffer[8:], _number("<q", buffer, 0), codec, asbytes=True)
        struct.pack_into("<qq", header, position, len(rewritten), len(buffer))
        rewritten += buffer + bytes(-len(buffer) % 8)
    struct.pack_into("<q", header, _field(header, message, 3), len(rewritten))
    return rewritten


def store_buffers_raw(path, codec, every=1):
    """Gives one buffer in `every` the length -1, which says that it is not compressed after all."""
    data = path.read_bytes()
    is_file = data.startswith(FILE_START)
    position = data.index(END_MARKER[:4])
    output, moved = bytearray(data[:position]), {}
    while not data.startswith(END_MARKER, position):
        body_start = position + 8 + _number("<i", data, position + 4)
        header = bytearray(data[position + 8 : body_start])
        length_field = _field(header, _follow(header, 0), 3)
        length = _number("<q", header, length_field) if length_field else 0
        body = _raw_body(header, data[body_start : body_start + length], codec, every) if length else b""
        moved[position] = (len(output), 8 + len(header), len(body))
        output += data[position : position + 8] + header + body
        position = body_start + length
    output += END_MARKER
    if is_file:
        footer = bytearray(data[position + 8 :])
        for blocks in (_field(footer, _follow(footer, 0), index) for index in (2, 3)):
            for block in _structs(footer, blocks, 24):
                struct.pack_into("<qi4xq", footer, block, *moved[_number("<q", footer, block)])
        output += footer
    path.write_bytes(output)
