"""The metrics that read scores as probabilities, given for one class or for both."""

import warnings
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from bineval.metrics._conventions import require_label, require_option, require_switch
from bineval.metrics._inputs import Labels, as_array, column, not_binary, numbers, scored


def log_loss(
    y_true: ArrayLike,
    y_proba: ArrayLike | None = None,
    *,
    normalize: bool = True,
    sample_weight: ArrayLike | None = None,
    labels: ArrayLike | None = None,
    y_pred: ArrayLike | str = "deprecated",
) -> float:
    """The mean negative log-likelihood, or without `normalize` the sum.

    One column is the probability of the greater label. It is clipped at the epsilon of its own type.
    """
    require_switch("normalize", normalize)
    if not (isinstance(y_pred, str) and y_pred == "deprecated"):
        if y_proba is not None:
            raise ValueError("y_pred is the old name of y_proba, so pass only y_proba")
        warnings.warn("`y_pred` was renamed to `y_proba`.", FutureWarning, stacklevel=2)
        y_proba = y_pred
    probabilities = _probabilities(y_proba)
    is_greater = _rows_of_greater(Labels.read("y_true", y_true), labels)
    if probabilities.shape[1:] == (2,):
        # Only the column of a row's own class counts, whether or not the two add up to 1.
        first, second = _both_columns(probabilities, len(is_greater))
        probabilities, is_greater = np.where(is_greater, second, first), np.ones_like(is_greater)
    rows = scored(is_greater, probabilities, sample_weight, "y_proba")
    return _defined(rows.log_loss(float(np.finfo(probabilities.dtype).eps), normalize))


def brier_score_loss(
    y_true: ArrayLike,
    y_proba: ArrayLike,
    *,
    sample_weight: ArrayLike | None = None,
    pos_label: float | str | None = None,
    labels: ArrayLike | None = None,
    scale_by_half: bool | str = "auto",
) -> float:
    """The mean squared error: averaged over the two classes, or with `scale_by_half=False` summed.

    One column is the probability of `pos_label`. Two are those of the labels in ascending order.
    """
    require_label(pos_label)
    if not isinstance(scale_by_half, bool | np.bool_):
        require_option("scale_by_half", scale_by_half, ("auto",))
    probabilities, truth = _probabilities(y_proba), Labels.read("y_true", y_true)
    if probabilities.shape[1:] == (2,):
        is_greater = _rows_of_greater(truth, labels)
        sides = list(
            zip((~is_greater, is_greater), _both_columns(probabilities, len(is_greater)), strict=True)
        )
    else:
        if pos_label is None and not truth.has_usual_classes() and not isinstance(truth.classes[0], str):
            pos_label = truth.classes[-1]
        sides = [(truth.rows_of_positive(pos_label), probabilities)]
    errors = [_defined(scored(*side, sample_weight, "y_proba").brier()) for side in sides]
    # With one column, the other class has the same error.
    return (errors[0] + errors[-1]) / (2 if scale_by_half else 1)


def _probabilities(y_proba: Any) -> NDArray[Any]:
    array = numbers("y_proba", y_proba)
    if array.ndim == 2 and array.shape[1] > 2:
        raise not_binary(f"y_proba has {array.shape[1]} columns")
    # The engine would pass over a row of weight zero, and the column of the other class.
    if array.size and not 0 <= array.min() <= array.max() <= 1:
        raise ValueError(f"y_proba must lie from 0 to 1, but lies from {array.min()} to {array.max()}")
    return array if array.dtype.kind == "f" and array.dtype.itemsize <= 8 else array.astype(np.float64)


def _both_columns(probabilities: NDArray[Any], rows: int) -> tuple[NDArray[Any], NDArray[Any]]:
    first, second = (column("y_proba", values, rows) for values in probabilities.T)
    if not np.allclose(first + second, 1, rtol=float(np.finfo(first.dtype).eps) ** 0.5):
        warnings.warn("The y_prob values do not sum to one in every row.", stacklevel=3)
    return first, second


def _rows_of_greater(truth: Labels, labels: Any) -> NDArray[np.bool_]:
    classes = truth.classes if labels is None else Labels.read("labels", labels).classes
    if len(classes) < 2:
        raise ValueError(f"the only class is {classes[0]!r}: name both with labels")
    if not set(truth.classes) <= set(classes):
        raise ValueError(f"y_true has the classes {truth.classes}, but labels are {classes}")
    if labels is not None and as_array("labels", labels).tolist() != classes:
        warnings.warn(
            f"Labels passed were {labels}, but y_proba is read in the order {classes}.", stacklevel=3
        )
    return truth.rows_of(classes[-1])


def _defined(value: float | None) -> float:
    if value is None:
        raise ValueError("no row has any weight")
    return value
