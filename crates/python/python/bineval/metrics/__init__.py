"""Replacements for the functions of `sklearn.metrics` with the same names, for binary problems.

They have scikit-learn's arguments, results, warnings and exception types, and do not need it installed.
"""

from bineval import _help
from bineval.metrics._arguments import ARGUMENTS
from bineval.metrics._decisions import (
    accuracy_score,
    balanced_accuracy_score,
    confusion_matrix,
    f1_score,
    fbeta_score,
    matthews_corrcoef,
    precision_score,
    recall_score,
)
from bineval.metrics._probabilities import brier_score_loss, log_loss
from bineval.metrics._ranking import (
    average_precision_score,
    det_curve,
    precision_recall_curve,
    roc_auc_score,
    roc_curve,
)

__all__ = [
    "accuracy_score",
    "average_precision_score",
    "balanced_accuracy_score",
    "brier_score_loss",
    "confusion_matrix",
    "det_curve",
    "f1_score",
    "fbeta_score",
    "log_loss",
    "matthews_corrcoef",
    "precision_recall_curve",
    "precision_score",
    "recall_score",
    "roc_auc_score",
    "roc_curve",
]

_help.document([globals()[name] for name in __all__], ARGUMENTS)
