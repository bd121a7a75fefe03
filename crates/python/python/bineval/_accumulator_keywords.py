"""The keywords of an accumulator, and of each question that it can be asked."""

from collections.abc import Iterable
from typing import Literal, TypedDict

from bineval._keywords import Counting, Downsampling, Groups, Marks, Rates, Searching, Slicings, Summed


class _OfSlices(TypedDict, total=False):
    gauc_weight: Literal["weight", "equal"] | None
    require_each_slice: bool
    require_slices: str | Iterable[str] | None
    min_rows: int | None
    sort: str | None
    top: int | None


class AccumulatorOptions(Counting, Groups, Summed, _OfSlices, total=False):
    """The keywords of `Accumulator` beside its scores."""

    label: str | None
    weight: str | None
    by: Slicings | None
    max_slices: int | None


class ReportQuestion(Rates, Marks, Downsampling, _OfSlices, total=False):
    """The keywords of `Accumulator.report` and `Accumulator.compare`."""

    threshold: float | Iterable[float] | None
    max_fpr: float | None
    eps: float | None
    ci: float | None
    weight_kind: Literal["sampling", "frequency"] | None
    require: str | Iterable[str] | None
    curves: bool
    title: str | None


class ThresholdQuestion(Searching, Downsampling, total=False):
    """The keywords of `Accumulator.threshold`."""

    min_rows: int | None
    title: str | None


class CurveQuestion(Marks, Downsampling, total=False):
    """The keywords of `Accumulator.curve`."""

    points: int | Literal["all"] | None
    threshold: float | Iterable[float] | None
    min_rows: int | None
    title: str | None
