"""`data=` or `join=` as the engine's rows: the named columns of a table in memory, or a stream of batches."""

import sys
from collections.abc import Callable, Iterator, Mapping
from typing import Any
from weakref import WeakSet

from bineval._columns import named_column
from bineval._errors import DataError, UsageError
from bineval._native import Request

# After an error, a second try would give a report of the rows that were left.
_BEGUN_READERS: WeakSet[Any] = WeakSet()


def is_table(value: object) -> bool:
    """Whether it has rows of its own, and is not one path or several."""
    marks = ("__arrow_c_stream__", "column_names", "columns", "scanner")
    return isinstance(value, Mapping) or any(hasattr(type(value), mark) for mark in marks)


def rows_of(data: Any, request: Request, keyword: str = "data") -> object:
    """Only the columns that the request reads are converted, or asked of a lazy source."""
    if isinstance(data, Mapping):
        return _columns(data, list(data), request)
    if _is(data, "pandas", "DataFrame") or _is(data, "polars", "DataFrame"):
        return _columns(data, list(data.columns), request)
    if _is(data, "pyarrow", "Table") or _is(data, "pyarrow", "RecordBatch"):
        return _columns(data, data.column_names, request)
    if _is(data, "polars", "LazyFrame"):
        return _reopened(_named_columns(data, request).collect_batches)
    if _is(data, "pyarrow.dataset", "Dataset"):
        names = [data.schema.names[place] for place in request.columns_among(data.schema.names)]
        # As bare text, a name with a dot would be a path.
        fields = {name: sys.modules["pyarrow.dataset"].field(name) for name in names}
        return _reopened(lambda: data.scanner(columns=fields).to_reader())
    if _is(data, "duckdb", "DuckDBPyRelation"):
        by_position = ", ".join(f"#{place + 1}" for place in request.columns_among(data.columns))
        return _reopened(lambda: data.project(by_position))
    if _is(data, "pyarrow", "RecordBatchReader"):
        return _of_reader(data, request).__arrow_c_stream__()
    if hasattr(data, "__arrow_c_stream__"):
        return data.__arrow_c_stream__()
    for attribute in ("column_names", "columns"):
        if hasattr(type(data), attribute) and not hasattr(type(data), "collect"):
            return _columns(data, list(getattr(data, attribute)), request)
    raise TypeError(
        f"{keyword} must be a mapping, a data frame, a dataset, a relation or an Arrow stream,"
        f" not {type(data).__name__}"
    )


def _is(data: object, module: str, name: str) -> bool:
    """A library that has not been imported has made no object."""
    return isinstance(data, getattr(sys.modules.get(module), name, ()))


def _columns(data: Any, keys: list[Any], request: Request) -> object:
    used = [keys[place] for place in request.columns_among([str(key) for key in keys])]
    return [(str(key), named_column(str(key), data[key])) for key in used]


def _named_columns(frame: Any, request: Request) -> Any:
    polars = sys.modules["polars"]
    selected = frame.select(polars.nth(request.columns_among(frame.collect_schema().names())))
    for name, dtype in selected.collect_schema().items():
        # In Arrow these would be their addresses.
        if dtype == polars.Object:
            raise DataError(
                f"column {name!r} holds Python objects: give it another type, or collect the frame"
            )
    return selected


def _of_reader(reader: Any, request: Request) -> Any:
    """pyarrow exports a batch of another schema as if it were of the reader's, so each is checked here."""
    if reader in _BEGUN_READERS:
        raise UsageError("this reader has been read, so some or all of its rows are gone: open a new one")
    pyarrow = sys.modules["pyarrow"]
    places = request.columns_among(reader.schema.names)

    def batches() -> Iterator[Any]:
        _BEGUN_READERS.add(reader)
        for batch in reader:
            if batch.schema.names != reader.schema.names:
                raise DataError(f"a batch has the columns {batch.schema.names}, unlike the stream")
            for found, expected in ((batch.schema[place], reader.schema[place]) for place in places):
                if found.type != expected.type:
                    raise DataError(
                        f"{found.name!r} is {found.type} in a batch, but {expected.type} in the stream"
                    )
            yield batch.select(places)

    return pyarrow.RecordBatchReader.from_batches(
        pyarrow.schema([reader.schema[place] for place in places]), batches()
    )


def _reopened(batches: Callable[[], Any]) -> object:
    """The engine calls it for each read, of which two samples take more than one."""
    return lambda: batches().__arrow_c_stream__()
