"""Replacements for the functions of `sklearn.metrics` with the same names, for binary problems.

They have scikit-learn's arguments, results, warnings and exception types, and do not need it installed.
"""

from bineval.metrics._decisions import (
    accuracy_score,
    confusion_matrix,
    f1_score,
    fbeta_score,
    precision_score,
    recall_score,
)
from bineval.metrics._probabilities import brier_score_loss, log_loss
from bineval.metrics._ranking import average_precision_score, precision_recall_curve, roc_auc_score, roc_curve

__all__ = [
    "accuracy_score",
    "average_precision_score",
    "brier_score_loss",
    "confusion_matrix",
    "f1_score",
    "fbeta_score",
    "log_loss",
    "precision_recall_curve",
    "precision_score",
    "recall_score",
    "roc_auc_score",
    "roc_curve",
]
