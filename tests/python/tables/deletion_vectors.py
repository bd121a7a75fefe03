"""The bytes of a deletion vector, which are the same in Delta and in Iceberg."""

import struct
import zlib

from pyroaring import BitMap

MAGIC = 1681511377


def bitmap_bytes(positions):
    """A 64-bit Roaring bitmap with one bucket, that of the positions below 2^32."""
    bitmap = BitMap(positions)
    bitmap.run_optimize()
    return struct.pack("<IQI", MAGIC, 1, 0) + bitmap.serialize()


def framed(bitmap):
    return struct.pack(">I", len(bitmap)) + bitmap + struct.pack(">I", zlib.crc32(bitmap))
