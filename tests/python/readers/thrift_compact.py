"""Thrift's compact protocol, enough to read and write Parquet's footers and page headers.

A struct is a dict from the field numbers of parquet.thrift to values. Writing what was read gives the same bytes.
"""

import io

TRUE, FALSE, BYTE, I16, I32, I64, DOUBLE, BINARY, LIST, STRUCT = 1, 2, 3, 4, 5, 6, 7, 8, 9, 12


class Struct(dict):
    """Remembers the wire type of each field. A field that is added is an i32, unless `kinds` says otherwise."""

    def __init__(self, fields=(), kinds=()):
        super().__init__(fields)
        self.kinds = dict(kinds)


class List(list):
    def __init__(self, items, kind):
        super().__init__(items)
        self.kind = kind


def read_struct(stream: io.BytesIO):
    fields, number = Struct(), 0
    while header := stream.read(1)[0]:
        step, kind = divmod(header, 16)
        number = number + step if step else _read_value(stream, I16)
        fields[number] = kind == TRUE if kind in (TRUE, FALSE) else _read_value(stream, kind)
        fields.kinds[number] = kind
    return fields


def _read_value(stream, kind):
    if kind in (I16, I32, I64):
        zigzag = _read_varint(stream)
        return (zigzag >> 1) ^ -(zigzag & 1)
    if kind == LIST:
        length, item_kind = divmod(stream.read(1)[0], 16)
        length = _read_varint(stream) if length == 15 else length
        return List([_read_value(stream, item_kind) for _ in range(length)], item_kind)
    if kind == STRUCT:
        return read_struct(stream)
    return stream.read(_read_varint(stream) if kind == BINARY else 8 if kind == DOUBLE else 1)


def _read_varint(stream):
    byte = stream.read(1)[0]
    return byte if byte < 128 else byte - 128 + (_read_varint(stream) << 7)


def struct_bytes(fields):
    parts, previous = [], 0
    for number, value in sorted(fields.items()):
        kind = (TRUE if value else FALSE) if isinstance(value, bool) else fields.kinds.get(number, I32)
        step, previous = number - previous, number
        parts.append(bytes([step * 16 + kind]) if step < 16 else bytes([kind]) + _value_bytes(number, I16))
        if not isinstance(value, bool):
            parts.append(_value_bytes(value, kind))
    return b"".join(parts) + b"\0"


def _value_bytes(value, kind):
    if kind in (I16, I32, I64):
        return _varint_bytes((value << 1) ^ (value >> 63))
    if kind == LIST:
        header = bytes([min(len(value), 15) * 16 + value.kind])
        length = _varint_bytes(len(value)) if len(value) >= 15 else b""
        return header + length + b"".join(_value_bytes(item, value.kind) for item in value)
    if kind == STRUCT:
        return struct_bytes(value)
    return _varint_bytes(len(value)) + value if kind == BINARY else value


def _varint_bytes(value):
    return bytes([value]) if value < 128 else bytes([value % 128 + 128]) + _varint_bytes(value >> 7)
