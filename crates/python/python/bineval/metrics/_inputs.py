"""From scikit-learn's kinds of labels, scores and weights to the arrays that the engine takes."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bineval._columns import contiguous, floats
from bineval._native import ScoredRows
from bineval.metrics._conventions import require

# Few enough to stay in the cache from one comparison to the next.
_CHUNK_ROWS = 1 << 16


def not_binary(what: str) -> ValueError:
    return ValueError(
        f"{what}, but bineval.metrics is for binary problems; use sklearn.metrics for multiclass"
    )


def as_array(name: str, values: Any) -> NDArray[Any]:
    if type(values) is not np.ndarray:
        is_array = any(hasattr(values, sign) for sign in ("__len__", "shape", "__array__"))
        require(is_array and not np.isscalar(values), name, values, "an array")
        if np.ma.is_masked(values):
            raise ValueError(f"{name} has masked values")
    return np.asarray(values)


def column(name: str, array: NDArray[Any], rows: int | None = None) -> NDArray[Any]:
    if array.ndim == 2 and array.shape[1] > 1:
        raise not_binary(f"{name} has {array.shape[1]} columns (of predict_proba, pass [:, 1])")
    if array.ndim not in (1, 2) or array.size == 0:
        raise ValueError(f"{name} must be a column of at least one value, but its shape is {array.shape}")
    if rows not in (None, len(array)):
        raise ValueError(f"y_true has {rows} rows, but {name} has {len(array)}")
    return array.reshape(-1)


def numbers(name: str, values: Any) -> NDArray[Any]:
    array = as_array(name, values)
    if array.dtype.kind == "O":
        array = array.astype(np.float64)
    if array.dtype.kind not in "biuf":
        raise ValueError(f"{name} must hold real numbers, not {array.dtype}")
    return array


def weights(sample_weight: Any, rows: int) -> NDArray[np.float64] | None:
    if sample_weight is None:
        return None
    array = contiguous(column("sample_weight", numbers("sample_weight", sample_weight), rows), np.float64)
    if not (array[0] or array.any()):
        raise ValueError("every sample_weight is zero")
    return array


def scored(is_positive: NDArray[np.bool_], scores: NDArray[Any], sample_weight: Any, name: str) -> ScoredRows:
    rows = len(is_positive)
    return ScoredRows(
        is_positive.view(np.uint8), floats(column(name, scores, rows)), weights(sample_weight, rows)
    )


@dataclass(frozen=True)
class Labels:
    """A column with one or two values."""

    classes: list[Any]
    """Ascending."""
    is_last: NDArray[np.bool_]
    """Whether each row has the last of them."""

    @classmethod
    def read(cls, name: str, values: Any, rows: int | None = None) -> "Labels":
        array = column(name, as_array(name, values), rows)
        if array.dtype.kind == "b":
            array = contiguous(array)
            classes = [False] * (not array.all()) + [True] * bool(array.any())
            return cls(classes, array if classes[-1] else ~array)
        low, high = _first_two(name, array)
        is_last = np.empty(len(array), bool)
        for start in range(0, len(array), _CHUNK_ROWS):
            chunk, is_high = array[start : start + _CHUNK_ROWS], is_last[start : start + _CHUNK_ROWS]
            is_high[:] = chunk == high
            is_known = is_high | (chunk == low)
            if not is_known.all():
                third = _checked(name, chunk[is_known.argmin()], array.dtype)
                raise not_binary(f"{name} has the classes {low!r}, {high!r} and {third!r}")
        return cls([low, high] if low != high else [low], is_last)

    def rows_of(self, label: object) -> NDArray[np.bool_]:
        if label == self.classes[-1]:
            return self.is_last
        return ~self.is_last if label == self.classes[0] else np.zeros_like(self.is_last)

    def has_usual_classes(self) -> bool:
        return set(self.classes) <= {0, 1} or set(self.classes) <= {-1, 1}

    def rows_of_positive(self, pos_label: object) -> NDArray[np.bool_]:
        if pos_label is None and not self.has_usual_classes():
            raise ValueError(f"y_true has the classes {self.classes}: say which is positive, with pos_label")
        return self.rows_of(1 if pos_label is None else pos_label)


def check_positive(pos_label: object, classes: list[Any]) -> None:
    if len(classes) == 2 and pos_label not in classes:
        raise ValueError(f"pos_label={pos_label!r} is not one of the classes, which are {classes}")


def _first_two(name: str, array: NDArray[Any]) -> list[Any]:
    """The first value and the first that differs from it, ascending. With no other, it is there twice."""
    first = _checked(name, array[0], array.dtype)
    for start in range(0, len(array), _CHUNK_ROWS):
        differs = array[start : start + _CHUNK_ROWS] != first
        if differs.any():
            # A missing value among strings is a TypeError here, as it is in scikit-learn.
            second = array[start + differs.argmax()]
            return sorted([first, second if array.dtype.kind == "O" else _checked(name, second, array.dtype)])
    return [first, first]


def _checked(name: str, label: Any, dtype: np.dtype[Any]) -> Any:
    label = label.item() if isinstance(label, np.generic) else label
    if isinstance(label, bytes):
        raise TypeError(f"{name} holds bytes; decode them to strings")
    if dtype.kind == "f" and not float(label).is_integer():
        raise ValueError(f"{name} holds {label}, which is continuous or missing, and so not a class")
    if dtype.kind not in "iuf" and not isinstance(label, str):
        raise ValueError(f"{name} holds {label!r} as type {dtype}; classes are numbers, booleans or strings")
    return label
