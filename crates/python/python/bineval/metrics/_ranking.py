"""The metrics that depend only on the order of scores."""

import math
import warnings
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from bineval.metrics._conventions import (
    require,
    require_label,
    require_option,
    require_switch,
    warn_undefined,
)
from bineval.metrics._inputs import Labels, check_positive, numbers, scored

_AVERAGES = ("micro", "macro", "samples", "weighted", None)


def roc_auc_score(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    average: str | None = "macro",
    sample_weight: ArrayLike | None = None,
    max_fpr: float | None = None,
    multi_class: str = "raise",
    labels: ArrayLike | None = None,
) -> float:
    """The area under the ROC curve, with the greater label as positive. With one class it is NaN.

    With `max_fpr`, it is the standardized partial area. `average`, `multi_class` and `labels` have no effect.
    """
    require_option("average", average, _AVERAGES)
    require_option("multi_class", multi_class, ("raise", "ovr", "ovo"))
    is_rate = max_fpr is None or (isinstance(max_fpr, Real) and 0 < max_fpr <= 1)
    require(is_rate, "max_fpr", max_fpr, "above 0 and at most 1")
    rows = scored(
        Labels.read("y_true", y_true).is_last, numbers("y_score", y_score), sample_weight, "y_score"
    )
    area = rows.roc_auc(None if max_fpr == 1 else max_fpr)
    if area is None:
        warn_undefined("Only one class is present in y_true, so ROC AUC is undefined.")
    return math.nan if area is None else area


def average_precision_score(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    average: str | None = "macro",
    pos_label: float | str = 1,
    sample_weight: ArrayLike | None = None,
) -> float:
    """The area under the precision-recall curve, in steps. With no positives it is 0. `average` has no effect."""
    require_option("average", average, _AVERAGES)
    require_label(pos_label, may_be_none=False)
    truth = Labels.read("y_true", y_true)
    check_positive(pos_label, truth.classes)
    rows = scored(truth.rows_of(pos_label), numbers("y_score", y_score), sample_weight, "y_score")
    area = rows.average_precision()
    if area is None:
        warnings.warn("No positive class found in y_true, so average precision is taken as 0.", stacklevel=2)
    return area or 0.0


def roc_curve(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    pos_label: float | str | None = None,
    sample_weight: ArrayLike | None = None,
    drop_intermediate: bool = True,
) -> tuple[NDArray[np.float64], NDArray[np.float64], NDArray[np.float64]]:
    """The false positive rates, the true positive rates and the thresholds, which descend from infinity."""
    require_label(pos_label)
    require_switch("drop_intermediate", drop_intermediate)
    is_positive = Labels.read("y_true", y_true).rows_of_positive(pos_label)
    rows = scored(is_positive, numbers("y_score", y_score), sample_weight, "y_score")
    thresholds, fpr, tpr = (np.frombuffer(values) for values in rows.roc_curve(drop_intermediate))
    if np.isnan(fpr[0]):
        warn_undefined("No negative samples in y_true, so the false positive rate is undefined.")
    if np.isnan(tpr[0]):
        warn_undefined("No positive samples in y_true, so the true positive rate is undefined.")
    return fpr, tpr, thresholds


def precision_recall_curve(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    pos_label: float | str | None = None,
    sample_weight: ArrayLike | None = None,
    drop_intermediate: bool = False,
) -> tuple[NDArray[np.float64], NDArray[np.float64], NDArray[Any]]:
    """The precisions, the recalls and the ascending thresholds. The last point, (1, 0), has no threshold."""
    require_label(pos_label)
    require_switch("drop_intermediate", drop_intermediate)
    is_positive, scores = (
        Labels.read("y_true", y_true).rows_of_positive(pos_label),
        numbers("y_score", y_score),
    )
    curve = scored(is_positive, scores, sample_weight, "y_score").precision_recall_curve(drop_intermediate)
    thresholds, recall, precision = (np.frombuffer(values)[::-1] for values in curve)
    if np.isnan(recall[0]):
        warnings.warn("No positive class found in y_true, so recall is taken as 1.", stacklevel=2)
        recall = np.ones_like(recall)
    return np.append(precision, 1.0), np.append(recall, 0.0), thresholds.astype(scores.dtype)


def det_curve(
    y_true: ArrayLike,
    y_score: ArrayLike,
    pos_label: float | str | None = None,
    sample_weight: ArrayLike | None = None,
    drop_intermediate: bool = False,
) -> tuple[NDArray[np.float64], NDArray[np.float64], NDArray[np.float64]]:
    """The false positive rates, the false negative rates and the ascending thresholds.

    They run from the highest threshold that misses no positive to the lowest that flags no negative.
    """
    require_label(pos_label)
    require_switch("drop_intermediate", drop_intermediate)
    truth = Labels.read("y_true", y_true)
    rows = scored(truth.rows_of_positive(pos_label), numbers("y_score", y_score), sample_weight, "y_score")
    if len(truth.classes) < 2:
        raise ValueError("Only one class is present in y_true, so the DET curve is undefined.")
    thresholds, fpr, fnr = (np.frombuffer(values)[::-1] for values in rows.det_curve(drop_intermediate))
    return fpr, fnr, thresholds
