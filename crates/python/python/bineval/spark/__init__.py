"""Exact metrics on a Spark cluster. It needs the extra `bineval[spark]`, on the driver and on every executor."""

try:
    import pyarrow  # noqa: F401
    import pyspark  # noqa: F401
except ModuleNotFoundError as absent:
    raise ModuleNotFoundError(f"{absent}: install bineval[spark]", name=absent.name) from None

from bineval import _help
from bineval.spark._frames import to_dataframe
from bineval.spark._keywords import (
    OWN_HELP,
    CompareFilesOptions,
    CompareOptions,
    CurveFilesOptions,
    CurveOptions,
    EvaluateFilesOptions,
    EvaluateOptions,
    ThresholdFilesOptions,
    ThresholdOptions,
)
from bineval.spark._questions import (
    compare,
    compare_files,
    curve,
    curve_files,
    evaluate,
    evaluate_files,
    threshold,
    threshold_files,
)

__all__ = [
    "CompareFilesOptions",
    "CompareOptions",
    "CurveFilesOptions",
    "CurveOptions",
    "EvaluateFilesOptions",
    "EvaluateOptions",
    "ThresholdFilesOptions",
    "ThresholdOptions",
    "compare",
    "compare_files",
    "curve",
    "curve_files",
    "evaluate",
    "evaluate_files",
    "threshold",
    "threshold_files",
    "to_dataframe",
]

_help.document([evaluate, compare, threshold, curve, to_dataframe], _help.KEYWORDS | OWN_HELP)
_help.document([evaluate_files, compare_files, threshold_files, curve_files], _help.KEYWORDS | OWN_HELP)
