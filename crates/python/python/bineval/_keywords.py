"""The keywords of each function, as typed dictionaries. What a function cannot do is absent from its own."""

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal, TypeAlias, TypedDict

FilePath: TypeAlias = str | os.PathLike[str]
Slicings: TypeAlias = str | Sequence[str | Sequence[str]]
StorageOptions: TypeAlias = Mapping[str, str | int | bool]
CurveKind: TypeAlias = Literal["roc", "pr", "det", "gains", "calibration"]


class Downsampling(TypedDict, total=False):
    """What corrects for negatives that were thinned."""

    negative_rate: float | None
    train_negative_rate: float | None


class Basic(Downsampling, total=False):
    """What every function takes."""

    positive: str | float | bool | None
    one_vs_rest: bool
    missing: Literal["error", "drop"]
    logits: bool
    threshold: float | Iterable[float] | None
    title: str | None
    allow_repeats: bool
    threads: int | None
    memory: str | float | None
    spill_dir: FilePath | None


class Common(Basic, total=False):
    """What every function but `discover` takes."""

    lower_is_positive: str | Iterable[str] | None
    backend: Literal["cpu", "gpu"]
    method: Literal["exact", "binned"] | None
    adapter: str | int | None


class Rates(TypedDict, total=False):
    """What adds a metric to each point."""

    beta: float | None
    cost_fp: float | None
    cost_fn: float | None


class Marks(TypedDict, total=False):
    """What evaluations and curves share."""

    at: str | Iterable[str] | None
    ece_bins: int | None
    ece_binning: Literal["weight", "width"] | None


class Counting(Common, Rates, Marks, total=False):
    """What every evaluation takes, even of one score and no slices."""

    max_fpr: float | None
    eps: float | None
    ci: float | None
    weight_kind: Literal["sampling", "frequency"]
    require: str | Iterable[str] | None
    curves: bool


class Reviewing(TypedDict, total=False):
    """What an evaluation or a comparison with groups and slices adds."""

    gauc_weight: Literal["weight", "equal"] | None
    require_each_slice: bool
    require_slices: str | Iterable[str] | None
    sort: str | None
    top: int | None
    html: FilePath | None


class Searching(Rates, total=False):
    """What a search for a threshold takes, wherever its rows come from."""

    maximize: str | None
    minimize: str | None
    subject_to: str | Iterable[str] | None


class Tracing(Marks, total=False):
    """What a curve takes, wherever its rows come from."""

    points: int | Literal["all"] | None
    plot: FilePath | None


class WholeRun(TypedDict, total=False):
    """What is added where all the rows are read in one call."""

    where: str | Iterable[str] | None
    max_slices: int | None
    min_rows: int | None
    output: FilePath | Iterable[FilePath] | None
    storage_options: StorageOptions | None


class Joining(TypedDict, total=False):
    """What is added where the rows of one call may come from two sides."""

    # Paths, or whatever `data` can be.
    join: FilePath | Iterable[FilePath] | Any
    on: str | Iterable[str] | Mapping[str, str] | None
    on_position: bool
    unmatched: Literal["error", "drop", "negative"]


class Saving(TypedDict, total=False):
    """What all but a comparison can do."""

    save_state: FilePath | None


class Summed(TypedDict, total=False):
    """The columns of rows that stand for several, by name."""

    events: str | None
    trials: str | None


class RowCosts(TypedDict, total=False):
    """The columns of each row's own costs, by name."""

    cost_fp_column: str | None
    cost_fn_column: str | None


class Reading(Summed, total=False):
    """What every function of files adds."""

    weight: str | None
    no_header: bool
    separator: str | None
    row_names: bool
    encoding: str | None
    sheet: str | None
    ignore_table_log: bool
    table_version: int | None


class OfFiles(Reading, total=False):
    """What is added for files that may be sliced."""

    by: Slicings | None
    no_slices: bool


class Groups(TypedDict, total=False):
    """The columns of groups, by name."""

    gauc: str | None
    cluster: str | None


class EvaluateOptions(Counting, Reviewing, WholeRun, Joining, Saving, total=False):
    """The keywords of `evaluate` that are not columns."""


class CompareOptions(Counting, Reviewing, WholeRun, Joining, total=False):
    """The keywords of `compare` that are not columns."""

    against: FilePath | Iterable[FilePath] | None
    against_where: str | Iterable[str] | None


class ThresholdOptions(Searching, Common, WholeRun, Joining, Saving, total=False):
    """The keywords of `threshold` that are not columns."""


class CurveOptions(Tracing, Common, WholeRun, Joining, Saving, total=False):
    """The keywords of `curve` that are not columns."""


class DiscoverOptions(Basic, WholeRun, Joining, total=False):
    """The keywords of `discover` that are not columns."""

    margin: float | None
    top: int | None
    fail_on_finding: bool
    ci: float | None
    weight_kind: Literal["sampling", "frequency"]
    eps: float | None
    html: FilePath | None


class DiscoverFilesOptions(Reading, DiscoverOptions, total=False):
    """The further keywords of `discover_files`."""

    over: Slicings | None
    cluster: str | None


class EvaluateFilesOptions(OfFiles, Groups, EvaluateOptions, total=False):
    """The further keywords of `evaluate_files`."""


class CompareFilesOptions(OfFiles, Groups, CompareOptions, total=False):
    """The further keywords of `compare_files`."""


class ThresholdFilesOptions(OfFiles, RowCosts, ThresholdOptions, total=False):
    """The further keywords of `threshold_files`."""


class CurveFilesOptions(OfFiles, CurveOptions, total=False):
    """The further keywords of `curve_files`."""


OF_FUNCTIONS: dict[str, Any] = {
    "evaluate": EvaluateOptions,
    "compare": CompareOptions,
    "threshold": ThresholdOptions,
    "curve": CurveOptions,
    "evaluate_files": EvaluateFilesOptions,
    "compare_files": CompareFilesOptions,
    "threshold_files": ThresholdFilesOptions,
    "curve_files": CurveFilesOptions,
    "discover": DiscoverOptions,
    "discover_files": DiscoverFilesOptions,
}


def names(hinted: Any) -> frozenset[str]:
    """The keywords in one of these dictionaries."""
    return frozenset(hinted.__annotations__)
