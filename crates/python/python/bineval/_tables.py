"""The engine's typed columns as a data frame of each library, which is imported only when it is asked for.

Floats come as bytes, with NaN for null. The other types come as runs: a value or None, and its number of rows.
"""

from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    import pandas as pd
    import polars as pl
    import pyarrow as pa

_Columns: TypeAlias = list[tuple[str, str, Any]]

# The offsets of Arrow's usual strings have 32 bits.
_MOST_TEXT_BYTES = 2**31 - 1


def to_arrow(columns: _Columns) -> "pa.Table":
    import pyarrow as pa

    def array(dtype: str, held: Any) -> Any:
        if dtype == "float":
            floats = np.frombuffer(held)
            return pa.array(floats, mask=np.isnan(floats))
        is_large = dtype == "text" and _text_bytes(held) > _MOST_TEXT_BYTES
        types = {
            "count": pa.int64(),
            "flag": pa.bool_(),
            "text": pa.large_string() if is_large else pa.string(),
        }
        values, places = _expanded(held)
        return pa.array(values, types[dtype]).take(places)

    return pa.table({name: array(dtype, held) for name, dtype, held in columns})


def to_pandas(columns: _Columns) -> "pd.DataFrame":
    import pandas as pd

    def array(dtype: str, held: Any) -> Any:
        if dtype == "float":
            return np.frombuffer(held)
        values, places = _expanded(held)
        if dtype != "text" and None not in values:
            return np.array(values, np.int64 if dtype == "count" else np.bool_)[places]
        # NumPy has no null of these types.
        types: dict[str, Any] = {"count": "Int64", "flag": "boolean", "text": "string"}
        return pd.array(values, types[dtype]).take(places)

    return pd.DataFrame({name: array(dtype, held) for name, dtype, held in columns})


def to_polars(columns: _Columns) -> "pl.DataFrame":
    import polars as pl

    def series(dtype: str, held: Any) -> pl.Series:
        if dtype == "float":
            return pl.Series(np.frombuffer(held), nan_to_null=True)
        values, places = _expanded(held)
        return pl.Series(
            values, dtype={"count": pl.Int64, "flag": pl.Boolean, "text": pl.String}[dtype]
        ).gather(places)

    return pl.DataFrame({name: series(dtype, held) for name, dtype, held in columns})


def _expanded(runs: list[tuple[Any, int]]) -> tuple[list[Any], NDArray[np.intp]]:
    """The value of each run, and the place among those of each row's."""
    lengths = np.array([rows for _, rows in runs], np.intp)
    return [value for value, _ in runs], np.repeat(np.arange(len(runs)), lengths)


def _text_bytes(runs: list[tuple[str | None, int]]) -> int:
    return sum(len(text.encode()) * rows for text, rows in runs if text)
