"""The keywords of each function, as typed dictionaries. What Spark cannot do is absent from them."""

from collections.abc import Iterable
from typing import Literal, TypedDict

from bineval._keywords import (
    Downsampling,
    FilePath,
    Groups,
    Marks,
    Rates,
    Reviewing,
    RowCosts,
    Saving,
    Searching,
    Slicings,
    Summed,
    Tracing,
    WholeRun,
)

# For those that mean something else than on one machine.
OWN_HELP = {
    "report": "A report of any kind.",
    "reducers": "The most tasks of a step after the read. The default follows from the rows and the cluster.",
    "threads": "The threads of a task. The default is spark.task.cpus.",
    "memory": "A task spills to disk past this many bytes, such as '1G'. The default is spark.python.worker.memory.",
    "spill_dir": "The folder that a task spills to, on its executor. The default is Spark's local folder.",
}


class Common(WholeRun, Summed, Downsampling, total=False):
    """What every function takes."""

    weight: str | None
    by: Slicings | None
    positive: str | float | bool | None
    one_vs_rest: bool
    missing: Literal["error", "drop"]
    logits: bool
    lower_is_positive: str | Iterable[str] | None
    threshold: float | Iterable[float] | None
    title: str | None
    allow_repeats: bool
    threads: int | None
    memory: str | float | None
    spill_dir: FilePath | None
    reducers: int | None


class OfFiles(TypedDict, total=False):
    """What is added for files."""

    no_slices: bool
    no_header: bool
    separator: str | None
    row_names: bool
    encoding: str | None
    sheet: str | None
    ignore_table_log: bool
    table_version: int | None


class CompareOptions(Common, Groups, Rates, Marks, Reviewing, total=False):
    """The further keywords of `compare`."""

    max_fpr: float | None
    eps: float | None
    ci: float | None
    weight_kind: Literal["sampling", "frequency"]
    require: str | Iterable[str] | None
    curves: bool


class EvaluateOptions(CompareOptions, Saving, total=False):
    """The further keywords of `evaluate`."""


class ThresholdOptions(Common, Searching, RowCosts, Saving, total=False):
    """The further keywords of `threshold`."""


class CurveOptions(Common, Tracing, Saving, total=False):
    """The further keywords of `curve`."""


class EvaluateFilesOptions(EvaluateOptions, OfFiles, total=False):
    """The further keywords of `evaluate_files`."""


class CompareFilesOptions(CompareOptions, OfFiles, total=False):
    """The further keywords of `compare_files`."""


class ThresholdFilesOptions(ThresholdOptions, OfFiles, total=False):
    """The further keywords of `threshold_files`."""


class CurveFilesOptions(CurveOptions, OfFiles, total=False):
    """The further keywords of `curve_files`."""
