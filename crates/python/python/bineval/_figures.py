"""The parts of a report that are dictionaries, with the keys of the command's JSON. None is undefined."""

from typing import Any, Literal, NotRequired, TypeAlias, TypedDict

import numpy as np
from numpy.typing import NDArray

Slice: TypeAlias = dict[str, str | None]
"""Each column's value, as text or None for null. The whole population has no columns."""

CurveColumns: TypeAlias = dict[str, NDArray[np.float64]]
"""An array for `threshold`, and for each value of a kind of curve. NaN is undefined."""


class Interval(TypedDict):
    """A confidence interval, and the standard error of its estimate."""

    low: float
    high: float
    se: float


class Bounds(TypedDict):
    """The least and the most that a metric can be, by the binned method."""

    low: float
    high: float


class Point(TypedDict):
    """The confusion matrix at one threshold, and its metrics. The cells are integers unless rows have weights."""

    threshold: float
    tp: float
    fp: float
    fn: float
    tn: float
    predicted_positive: float
    accuracy: float | None
    balanced_accuracy: float | None
    precision: float | None
    recall: float | None
    specificity: float | None
    fpr: float | None
    fnr: float | None
    npv: float | None
    f1: float | None
    fbeta: NotRequired[float | None]
    mcc: float | None
    youden: float | None
    share: float | None
    lift: float | None
    lr_positive: float | None
    lr_negative: float | None
    cost: NotRequired[float]
    intervals: NotRequired[dict[str, Interval | None]]


class Best(TypedDict):
    """The best of the observed scores as a threshold, by each of three objectives."""

    f1: Point | None
    youden: Point | None
    top_left: Point | None


class Delta(TypedDict):
    """The candidate's metric less the baseline's, with its interval and its test."""

    value: float
    relative: float | None
    low: float | None
    high: float | None
    se: float | None
    z: float | None
    p: float | None
    q: float | None


class RateDeltas(TypedDict, total=False):
    """The difference in each metric of one point."""

    accuracy: Delta | None
    balanced_accuracy: Delta | None
    precision: Delta | None
    recall: Delta | None
    specificity: Delta | None
    fpr: Delta | None
    fnr: Delta | None
    npv: Delta | None
    f1: Delta | None
    fbeta: Delta | None
    mcc: Delta | None
    youden: Delta | None
    share: Delta | None
    lift: Delta | None
    lr_positive: Delta | None
    lr_negative: Delta | None
    cost: Delta | None


class Deltas(RateDeltas, total=False):
    """The difference in each metric that has intervals, in each rate at the first threshold, and at each `at`."""

    roc_auc: Delta | None
    average_precision: Delta | None
    log_loss: Delta | None
    normalized_entropy: Delta | None
    brier: Delta | None
    calibration_ratio: Delta | None
    gauc: Delta | None
    at: list[RateDeltas | None]


class Verdict(TypedDict):
    """What a gate found. Among a report's `gates`, that of another result than the first says whose it is."""

    gate: str
    value: float | None
    passed: bool
    reason: str | None
    score: NotRequired[str]
    slice: NotRequired[Slice]


class JoinCounts(TypedDict):
    """The rows of the inputs with a partner and without one, and those of the joined side without one."""

    matched: int
    unmatched: int
    unmatched_right: int


class Run(TypedDict):
    """What a report is of."""

    version: str
    inputs: list[str] | None
    label: str | None
    positive: str | None
    weight: str | None
    where: list[str] | None
    against: NotRequired[list[str]]
    against_where: NotRequired[list[str]]
    join: NotRequired[list[str]]
    on: NotRequired[list[str]]
    on_position: NotRequired[bool]
    unmatched: NotRequired[Literal["drop", "negative"]]
    events: NotRequired[str]
    trials: NotRequired[str]
    negative_rate: NotRequired[float]
    train_negative_rate: NotRequired[float]
    cost_fp_column: NotRequired[str]
    cost_fn_column: NotRequired[str]
    lower_is_positive: NotRequired[list[str]]
    at: NotRequired[list[str]]
    title: NotRequired[str]


class TableVersion(TypedDict):
    """A table that was read: a Delta version, an Iceberg snapshot id, or a stream's last batch."""

    format: Literal["delta", "iceberg", "spark_streaming"]
    version: int


def with_infinities(figures: Any) -> Any:
    """JSON has infinities as text, and there is no other text among figures."""
    if isinstance(figures, dict):
        return {name: with_infinities(value) for name, value in figures.items()}
    if isinstance(figures, list):
        return [with_infinities(value) for value in figures]
    return float(figures) if isinstance(figures, str) else figures
