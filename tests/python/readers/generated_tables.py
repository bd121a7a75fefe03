"""Seeded tables in which the column `x` is of the type under test, and the others are plain.

`y` is a label, `s` a score and `w` a weight. No two weights are alike, so a value in the wrong row moves a metric.
"""

from datetime import date, datetime, timedelta
from decimal import Decimal

import pyarrow as pa

ROWS = 300

INTEGERS = [pa.int8(), pa.int16(), pa.int32(), pa.int64(), pa.uint8(), pa.uint16(), pa.uint32(), pa.uint64()]
FLOATS = [pa.float16(), pa.float32(), pa.float64()]
DECIMALS = [
    pa.decimal32(7, 3),
    pa.decimal64(15, 6),
    pa.decimal128(4, 2),
    pa.decimal128(20, 0),
    pa.decimal128(38, 18),
]
WIDE_DECIMALS = [pa.decimal256(30, 4), pa.decimal256(60, 10)]
TEXTS = [pa.string(), pa.large_string(), pa.string_view(), pa.binary(), pa.large_binary(), pa.binary_view()]
DICTIONARIES = [
    pa.dictionary(pa.int8(), pa.string()),
    pa.dictionary(pa.uint32(), pa.large_string()),
    pa.dictionary(pa.int16(), pa.float64()),
    pa.dictionary(pa.int64(), pa.int32()),
]
TIMES = [pa.date32(), pa.date64(), *map(pa.timestamp, ["s", "ms", "us", "ns"]), pa.timestamp("us", "+02:00")]

NUMBERS = [pa.bool_(), *INTEGERS, *FLOATS, *DECIMALS, *TEXTS, *DICTIONARIES]
KEYS_ONLY = [*TIMES, pa.uuid(), pa.binary(5)]
LISTS = {"list": pa.list_, "large_list": pa.large_list, "fixed_size_list": lambda item: pa.list_(item, 3)}


def value_of(rng, dtype, signed=True):
    """Numbers span their type, as far as float64 holds them exactly, so that a lost sign or high byte shows."""
    sign = rng.choice([1, -1]) if signed else 1
    if pa.types.is_dictionary(dtype):
        return value_of(rng, dtype.value_type, signed)
    if dtype == pa.bool_():
        return rng.random() < 0.5
    if pa.types.is_integer(dtype):
        is_signed = pa.types.is_signed_integer(dtype)
        return rng.getrandbits(min(dtype.bit_width - is_signed, 53)) * (sign if is_signed else 1)
    if pa.types.is_floating(dtype):
        return sign * rng.randrange(1, 1024) / 32 if dtype == pa.float16() else sign * rng.uniform(0.01, 9)
    if pa.types.is_decimal(dtype):
        digits = rng.randrange(10 ** min(dtype.precision, 12))
        return Decimal(sign * digits).scaleb(-min(dtype.scale, 6))
    if dtype in TEXTS:
        # A view holds up to 12 bytes itself, and points at longer text.
        return f"{sign * rng.uniform(0, 9):.{rng.choice([2, 15])}f}"
    if pa.types.is_date(dtype):
        return date(1970, 1, 1) + timedelta(rng.randint(-30_000, 30_000))
    if pa.types.is_timestamp(dtype):
        microseconds = {"s": 0, "ms": 123_000}.get(dtype.unit, 123_456)
        return datetime(1970, 1, 1) + timedelta(0, rng.randint(-(2**32), 2**32), microseconds)
    if dtype == pa.uuid():
        return rng.randbytes(16)
    return "".join(rng.choices("abcxyz", k=dtype.byte_width))


def with_nulls(rng, values):
    """Scattered nulls, then a run of them that fills a small page, then a run without any."""
    run = len(values) // 4
    scattered = [None if rng.random() < 0.2 else value for value in values[: 2 * run]]
    return scattered + [None] * run + values[3 * run :]


def array_of(values, dtype):
    if pa.types.is_dictionary(dtype):
        return pa.array(values, dtype.value_type).dictionary_encode().cast(dtype)
    if dtype == pa.uuid():
        return pa.ExtensionArray.from_storage(dtype, pa.array(values, dtype.storage_type))
    return pa.array(values, dtype)


def table_around(rng, array, nullable=True):
    rows = range(len(array))
    plain = {
        "y": [rng.random() < 0.4 for _ in rows],
        "s": [rng.random() for _ in rows],
        "w": [rng.uniform(0.5, 2) for _ in rows],
    }
    return pa.table(plain).add_column(1, pa.field("x", array.type, nullable), array)


def scalar_table(rng, dtype, nullable=True, signed=True, rows=ROWS):
    """Values repeat, so that slices have both classes and dictionaries have runs."""
    values = rng.choices([value_of(rng, dtype, signed) for _ in range(12)], k=rows)
    return table_around(rng, array_of(with_nulls(rng, values) if nullable else values, dtype), nullable)


def label_table(rng, dtype):
    plain = dtype.value_type if pa.types.is_dictionary(dtype) else dtype
    spell = (
        bool
        if plain == pa.bool_()
        else str
        if plain in TEXTS
        else Decimal
        if pa.types.is_decimal(plain)
        else int
    )
    return table_around(rng, array_of(with_nulls(rng, [spell(rng.randrange(2)) for _ in range(ROWS)]), dtype))


def list_table(rng, kind="list", item=FLOATS[-1], null_lists=True, null_items=True):
    """All but fixed-size lists vary in length, and some are empty."""

    def one_list():
        length = 3 if kind == "fixed_size_list" else rng.choice([0, 1, 2, 2, 3, 9])
        return [None if null_items and rng.random() < 0.2 else value_of(rng, item) for _ in range(length)]

    lists = [one_list() for _ in range(ROWS)]
    dtype = LISTS[kind](pa.field("element", item, null_items))
    return table_around(rng, pa.array(with_nulls(rng, lists) if null_lists else lists, dtype), null_lists)


def vector_table(rng, nullable=True, null_items=False):
    """Spark ML vectors of three elements, dense and sparse."""

    def one_vector():
        indices = sorted(rng.sample(range(3), rng.randrange(4))) if rng.random() < 0.5 else None
        length = 3 if indices is None else len(indices)
        values = [None if null_items and rng.random() < 0.2 else rng.random() for _ in range(length)]
        is_dense = indices is None
        return {"type": int(is_dense), "size": None if is_dense else 3, "indices": indices, "values": values}

    dtype = pa.struct(
        [
            pa.field("type", pa.int8(), False),
            pa.field("size", pa.int32()),
            pa.field("indices", pa.list_(pa.field("element", pa.int32(), null_items))),
            pa.field("values", pa.list_(pa.field("element", pa.float64(), null_items))),
        ]
    )
    vectors = [one_vector() for _ in range(ROWS)]
    return table_around(rng, pa.array(with_nulls(rng, vectors) if nullable else vectors, dtype), nullable)
