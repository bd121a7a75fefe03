"""The metrics of predicted classes."""

import math
import warnings
from numbers import Real
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from bineval._native import DecisionCounts
from bineval.metrics._conventions import (
    require,
    require_label,
    require_option,
    require_switch,
    warn_undefined,
)
from bineval.metrics._inputs import Labels, as_array, check_positive, not_binary, weights

_Scores: TypeAlias = float | NDArray[np.float64]

_ABSENT = 2
"""The engine's number for a class that no row has."""


def confusion_matrix(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    labels: ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
    normalize: str | None = None,
) -> NDArray[Any]:
    """A row for each true class and a column for each predicted one, ascending or in the order of `labels`."""
    require_option("normalize", normalize, ("true", "pred", "all", None))
    cells, classes, true_classes = _count(y_true, y_pred, sample_weight)
    wanted = classes if labels is None else as_array("labels", labels).tolist()
    if not any(label in true_classes for label in wanted):
        raise ValueError(f"none of the labels {wanted} is in y_true, whose classes are {true_classes}")
    # Of a label that is named twice, the last place gets the rows.
    places = [
        _ABSENT if label in wanted[index + 1 :] else _place(label, classes)
        for index, label in enumerate(wanted)
    ]
    if len(wanted) == 1:
        warnings.warn(
            "A single label was found, so the matrix has one cell; pass both in labels.", stacklevel=2
        )
    is_whole = normalize is None and (sample_weight is None or np.asarray(sample_weight).dtype.kind in "biu")
    return np.array(cells.matrix(places, normalize), np.int64 if is_whole else np.float64)


def accuracy_score(
    y_true: ArrayLike, y_pred: ArrayLike, *, normalize: bool = True, sample_weight: ArrayLike | None = None
) -> float:
    """The share of rows that are predicted right, or without `normalize` their number."""
    require_switch("normalize", normalize)
    return _count(y_true, y_pred, sample_weight)[0].accuracy(normalize) or 0.0


def balanced_accuracy_score(
    y_true: ArrayLike, y_pred: ArrayLike, *, sample_weight: ArrayLike | None = None, adjusted: bool = False
) -> float:
    """The mean of the recalls of the classes that are in `y_true`."""
    require_switch("adjusted", adjusted)
    cells, classes, _ = _count(y_true, y_pred, sample_weight)
    _warn_of_one_class(classes)
    score, true_classes = cells.balanced_accuracy(adjusted)
    if true_classes < len(classes):
        warnings.warn(
            "y_pred contains a class that has no weight in y_true, so it is left out.", stacklevel=2
        )
    return score


def matthews_corrcoef(
    y_true: ArrayLike, y_pred: ArrayLike, *, sample_weight: ArrayLike | None = None
) -> float:
    """The correlation of the true and the predicted classes. If either is constant, it is 0."""
    cells, classes, _ = _count(y_true, y_pred, sample_weight)
    _warn_of_one_class(classes)
    return cells.matthews() or 0.0


def precision_score(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    labels: ArrayLike | None = None,
    pos_label: float | str | None = 1,
    average: str | None = "binary",
    sample_weight: ArrayLike | None = None,
    zero_division: float | str = "warn",
) -> _Scores:
    """TP / (TP + FP) of `pos_label`, or with another `average` of both classes."""
    return _f_score("Precision", 0, y_true, y_pred, labels, pos_label, average, sample_weight, zero_division)


def recall_score(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    labels: ArrayLike | None = None,
    pos_label: float | str | None = 1,
    average: str | None = "binary",
    sample_weight: ArrayLike | None = None,
    zero_division: float | str = "warn",
) -> _Scores:
    """TP / (TP + FN) of `pos_label`, or with another `average` of both classes."""
    return _f_score(
        "Recall", math.inf, y_true, y_pred, labels, pos_label, average, sample_weight, zero_division
    )


def f1_score(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    labels: ArrayLike | None = None,
    pos_label: float | str | None = 1,
    average: str | None = "binary",
    sample_weight: ArrayLike | None = None,
    zero_division: float | str = "warn",
) -> _Scores:
    """2 TP / (2 TP + FP + FN) of `pos_label`, or with another `average` of both classes."""
    return _f_score("F-score", 1, y_true, y_pred, labels, pos_label, average, sample_weight, zero_division)


def fbeta_score(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    beta: float,
    labels: ArrayLike | None = None,
    pos_label: float | str | None = 1,
    average: str | None = "binary",
    sample_weight: ArrayLike | None = None,
    zero_division: float | str = "warn",
) -> _Scores:
    """Like `f1_score`, with recall `beta` times as important as precision."""
    require(isinstance(beta, Real) and beta >= 0, "beta", beta, "a number of 0 or more")
    if zero_division == "warn" and beta in (0, math.inf):
        zero_division = 0  # scikit-learn is silent at these two ends.
    return _f_score("F-score", beta, y_true, y_pred, labels, pos_label, average, sample_weight, zero_division)


def _f_score(
    title: str,
    beta: float,
    y_true: ArrayLike,
    y_pred: ArrayLike,
    labels: ArrayLike | None,
    pos_label: object,
    average: str | None,
    sample_weight: ArrayLike | None,
    zero_division: Any,
) -> _Scores:
    require_label(pos_label)
    require_option("average", average, ("binary", "micro", "macro", "weighted", "samples", None))
    is_value = isinstance(zero_division, Real) and (zero_division in (0, 1) or math.isnan(zero_division))
    require(is_value or zero_division == "warn", "zero_division", zero_division, '"warn", 0, 1 or NaN')
    cells, classes, _ = _count(y_true, y_pred, sample_weight)
    if average == "binary":
        check_positive(pos_label, classes)
        wanted = [pos_label]
    else:
        if pos_label not in (None, 1):
            warnings.warn(f"Note that pos_label has no effect with average={average!r}.", stacklevel=3)
        if average == "samples":
            raise not_binary('average="samples" is for multilabel targets')
        wanted = classes if labels is None else as_array("labels", labels).tolist()
    places = [_place(label, classes) for label in wanted]
    values, is_undefined = cells.f_scores(beta, places, average, zero_division if is_value else 0)
    if is_undefined and not is_value:
        warn_undefined(f"{title} is ill-defined, and is taken as 0; zero_division sets this.", stacklevel=3)
    return np.array(values) if average is None else values[0]


def _count(y_true: Any, y_pred: Any, sample_weight: Any) -> tuple[DecisionCounts, list[Any], list[Any]]:
    """The counts, the classes of both columns in the order of their numbers there, and those of `y_true`."""
    truth = Labels.read("y_true", y_true)
    rows = len(truth.is_last)
    predicted = Labels.read("y_pred", y_pred, rows)
    if isinstance(truth.classes[0], str) != isinstance(predicted.classes[0], str):
        raise ValueError(
            f"strings and numbers are mixed: y_true has {truth.classes}, y_pred {predicted.classes}"
        )
    classes = sorted({*truth.classes, *predicted.classes})
    if len(classes) > 2:
        raise not_binary(f"y_true and y_pred have the classes {classes}")
    second = classes[1] if len(classes) == 2 else None
    flags = [column.rows_of(second).view(np.uint8) for column in (truth, predicted)]
    return DecisionCounts(flags[0], flags[1], weights(sample_weight, rows)), classes, truth.classes


def _warn_of_one_class(classes: list[Any]) -> None:
    if len(classes) == 1:
        warnings.warn("A single label was found in y_true and y_pred.", stacklevel=3)


def _place(label: object, classes: list[Any]) -> int:
    return classes.index(label) if label in classes else _ABSENT
