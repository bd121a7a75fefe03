"""`data=` as the engine's rows: the named columns of a table in memory, or a stream of batches."""

import sys
from collections.abc import Callable, Mapping
from typing import Any

from bineval._columns import named_column
from bineval._native import Request


def rows_of(data: Any, request: Request) -> object:
    """Only the columns that the request reads are converted, or asked of a lazy source."""
    if isinstance(data, Mapping):
        return _columns(data, list(data), request)
    if _is(data, "pandas", "DataFrame") or _is(data, "polars", "DataFrame"):
        return _columns(data, list(data.columns), request)
    if _is(data, "pyarrow", "Table") or _is(data, "pyarrow", "RecordBatch"):
        return _columns(data, data.column_names, request)
    if _is(data, "polars", "LazyFrame"):
        places = request.columns_among(data.collect_schema().names())
        return _reopened(data.select(sys.modules["polars"].nth(places)).collect_batches)
    if _is(data, "pyarrow.dataset", "Dataset"):
        names = [data.schema.names[place] for place in request.columns_among(data.schema.names)]
        # As bare text, a name with a dot would be a path.
        fields = {name: sys.modules["pyarrow.dataset"].field(name) for name in names}
        return _reopened(lambda: data.scanner(columns=fields).to_reader())
    if _is(data, "duckdb", "DuckDBPyRelation"):
        by_position = ", ".join(f"#{place + 1}" for place in request.columns_among(data.columns))
        return _reopened(lambda: data.project(by_position))
    if hasattr(data, "__arrow_c_stream__"):
        return data.__arrow_c_stream__()
    for attribute in ("column_names", "columns"):
        if hasattr(type(data), attribute) and not hasattr(type(data), "collect"):
            return _columns(data, list(getattr(data, attribute)), request)
    raise TypeError(
        "data must be a mapping, a data frame, a dataset, a relation or an Arrow stream,"
        f" not {type(data).__name__}"
    )


def _is(data: object, module: str, name: str) -> bool:
    """A library that has not been imported has made no object."""
    return isinstance(data, getattr(sys.modules.get(module), name, ()))


def _columns(data: Any, keys: list[Any], request: Request) -> object:
    used = [keys[place] for place in request.columns_among([str(key) for key in keys])]
    return [(str(key), named_column(str(key), data[key])) for key in used]


def _reopened(batches: Callable[[], Any]) -> object:
    """The engine calls it for each read, of which two samples take more than one."""
    return lambda: batches().__arrow_c_stream__()
