"""Exact metrics for binary classifiers, on billions of rows.

>>> import bineval
>>> bineval.evaluate([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8]).roc_auc
0.75
"""

from bineval import _help, metrics
from bineval._accumulator import Accumulator
from bineval._discovery_report import DiscoveryReport, Finding
from bineval._errors import DataError, DeviceError, Error, NotFoundError, ResourceError, UsageError
from bineval._evaluate import (
    compare,
    compare_files,
    curve,
    curve_files,
    discover,
    discover_files,
    evaluate,
    evaluate_files,
    threshold,
    threshold_files,
)
from bineval._native import __version__
from bineval._report import Comparison, ComparisonReport, Report, Result
from bineval._sweep_reports import Choice, Curve, CurveReport, ThresholdReport

__all__ = [
    "Accumulator",
    "Choice",
    "Comparison",
    "ComparisonReport",
    "Curve",
    "CurveReport",
    "DataError",
    "DeviceError",
    "DiscoveryReport",
    "Error",
    "Finding",
    "NotFoundError",
    "Report",
    "ResourceError",
    "Result",
    "ThresholdReport",
    "UsageError",
    "__version__",
    "compare",
    "compare_files",
    "curve",
    "curve_files",
    "discover",
    "discover_files",
    "evaluate",
    "evaluate_files",
    "metrics",
    "threshold",
    "threshold_files",
]

_help.document([Accumulator, evaluate, compare, threshold, curve])
_help.document([evaluate_files, compare_files, threshold_files, curve_files])
_help.document([discover, discover_files], _help.KEYWORDS | _help.OF_DISCOVER)
