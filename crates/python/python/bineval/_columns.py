"""Columns of NumPy, pandas, polars, pyarrow, tensors or plain Python, handed over without a copy where that can be."""

import math
import sys
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bineval._errors import DataError
from bineval._native import Column

# In DLPack's numbers: plain memory, and memory that is pinned for CUDA or ROCm.
_HOST_DEVICES = (1, 3, 11)


def as_labels(values: Any) -> Any:
    """As labels, booleans are the same as 0 and 1, which Arrow need not pack into bits."""
    dtype = getattr(values, "dtype", None)
    return (
        np.asanyarray(values).view(np.int8) if isinstance(dtype, np.dtype) and dtype.kind == "b" else values
    )


def named_column(name: str, values: Any) -> Column:
    try:
        return _column(values)
    except (TypeError, ValueError) as error:
        kind = TypeError if isinstance(error, TypeError) else DataError
        raise kind(f"column {name!r}: {error}") from error


def _column(values: Any) -> Column:
    if _is_host_tensor(values):
        return _of_numpy(_of_tensor(values))
    if len(getattr(values, "shape", ())) > 1:
        return _of_numpy(np.asanyarray(values))
    pandas = sys.modules.get("pandas")
    if pandas and isinstance(values, pandas.Series | pandas.Index | pandas.api.extensions.ExtensionArray):
        return _of_pandas(pandas.Series(values, copy=False))
    polars = sys.modules.get("polars")
    if polars and isinstance(values, polars.Series) and values.dtype == polars.Object:
        values = values.to_list()  # In Arrow these would be their addresses.
    if hasattr(values, "__arrow_c_stream__"):
        return Column.of_arrow_stream(values.__arrow_c_stream__())
    if hasattr(values, "__arrow_c_array__"):
        return Column.of_arrow_array(*values.__arrow_c_array__())
    array = np.asanyarray(values)
    # NumPy would write NaN among text as "nan", and round huge integers among floats.
    if isinstance(values, list | tuple) and (array.dtype.kind == "U" or _may_be_rounded(array)):
        array = np.array(values, dtype=object)
    return _of_numpy(array)


def _is_host_tensor(values: Any) -> bool:
    """Arrow arrays have DLPack too, but it cannot hold their nulls."""
    return (
        not isinstance(values, np.ndarray)
        and hasattr(values, "__dlpack_device__")
        and not hasattr(values, "__arrow_c_array__")
        and not hasattr(values, "__arrow_c_stream__")
        and values.__dlpack_device__()[0] in _HOST_DEVICES
    )


def _of_tensor(tensor: Any) -> NDArray[Any]:
    try:
        # PyTorch exports no tensor that records gradients.
        return np.from_dlpack(tensor.detach() if getattr(tensor, "requires_grad", False) else tensor)
    except (BufferError, RuntimeError) as error:
        raise TypeError(f"this tensor cannot be read, so convert it to float32 first: {error}") from error


def _may_be_rounded(array: NDArray[Any]) -> bool:
    return array.dtype == np.float64 and bool((np.abs(array) >= 2**53).any())


def _of_pandas(series: Any) -> Column:
    if isinstance(series.dtype, np.dtype) and series.dtype.kind in "biufc":
        return _of_numpy(series.to_numpy())
    if getattr(series.dtype, "categories", series).dtype.name.startswith(("interval", "period")):
        # In Arrow these would be pairs of ends, and bare ordinals.
        series = series.astype("category").cat.rename_categories(str)
    try:
        return Column.of_arrow_stream(series.__arrow_c_stream__())
    except (ImportError, AttributeError, TypeError, ValueError, OverflowError, NotImplementedError):
        # pandas needs pyarrow for that, which also refuses values of mixed types.
        if getattr(series.dtype, "numpy_dtype", None) == np.float32:
            return _of_numpy(series.to_numpy(np.float32, na_value=np.nan))
        return _of_numpy(np.where(series.isna(), np.array(None), series.to_numpy(object)))


def _of_numpy(array: NDArray[Any]) -> Column:
    if array.ndim == 2 and array.shape[1] == 1:
        array = array.reshape(-1)
    if array.ndim == 0:
        raise TypeError("expected an array; to name columns, pass their table as data=")
    if array.ndim != 1:
        raise DataError(f"its shape is {array.shape}; pass one column, such as [:, 1] of predict_proba")
    kind = array.dtype.kind
    if isinstance(array, np.ma.MaskedArray):
        array = array.filled(np.nan) if kind == "f" else np.array(array.tolist(), dtype=object)
        return _of_numpy(array)
    if kind == "b":
        return Column.of_flags(contiguous(array).view(np.uint8))
    if kind in "iuf":
        return Column.of_numbers(floats(array) if kind == "f" else contiguous(array))
    if kind == "M" and np.datetime_data(array.dtype)[0] == "ns":
        array = array.astype("datetime64[us]")
    if kind not in "OUSTM":
        raise TypeError(f"values of type {array.dtype} cannot be used")
    return Column.of_objects([_plain(value) for value in array.tolist()])


def _plain(value: object) -> object:
    if type(value).__name__ in ("NAType", "NaTType"):
        return None
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    if not isinstance(value, float | np.floating):
        return value
    # As text, 7.0 and 7 would be two slices.
    number = float(value)
    return (
        None if math.isnan(number) else int(number) if number.is_integer() and abs(number) < 2**53 else number
    )


def contiguous(array: NDArray[Any], dtype: Any = None) -> NDArray[Any]:
    """The array itself, if it is already as the engine needs it."""
    array = np.ascontiguousarray(array, dtype or array.dtype.newbyteorder("="))
    return array if array.flags.aligned else array.copy()


def floats(array: NDArray[Any]) -> NDArray[Any]:
    """As float32 or float64, such that no two values become one."""
    kind, size = array.dtype.kind, array.dtype.itemsize
    if kind in "iu" and size == 8 and array.size and max(-int(array.min()), int(array.max())) > 2**53:
        raise DataError("an integer is beyond 2^53, where float64 would merge it with its neighbours")
    converted = contiguous(array, np.float32 if size <= (4 if kind == "f" else 2) else np.float64)
    if size > 8 and not np.array_equal(converted, array, equal_nan=True):
        raise DataError("a value is more precise than float64, which would merge it with its neighbours")
    return converted
