"""The four questions, of a DataFrame and of files."""

from collections.abc import Iterable
from typing import Any, Unpack

from pyspark.sql import DataFrame, SparkSession

from bineval import _options, _sweeps
from bineval._errors import UsageError
from bineval._keywords import CurveKind, FilePath
from bineval._report import ComparisonReport, Report
from bineval._sweep_reports import CurveReport, ThresholdReport
from bineval.spark._ask import Source, ask, checked
from bineval.spark._keywords import (
    CompareFilesOptions,
    CompareOptions,
    CurveFilesOptions,
    CurveOptions,
    EvaluateFilesOptions,
    EvaluateOptions,
    ThresholdFilesOptions,
    ThresholdOptions,
)


def evaluate(
    df: DataFrame, *, label: str | None = None, score: str | Iterable[str], **options: Unpack[EvaluateOptions]
) -> Report:
    """Every metric of a DataFrame, as `bineval.evaluate_files` would give for the same rows.

    An element of an ML vector or an array is named as in `score="probability[1]"`.
    """
    keywords = checked(options, EvaluateOptions, label=label, score=score)
    return Report(ask("evaluate", Source.of_table(df), keywords))


def compare(
    df: DataFrame,
    *,
    label: str | None = None,
    baseline: str | None = None,
    candidate: str | Iterable[str] | None = None,
    **options: Unpack[CompareOptions],
) -> ComparisonReport:
    """Each `candidate` against `baseline` on the same rows, as `bineval.compare_files`."""
    keywords = _with_models(checked(options, CompareOptions, label=label), baseline, candidate)
    return ComparisonReport(ask("compare", Source.of_table(df), keywords))


def threshold(
    df: DataFrame,
    *,
    label: str | None = None,
    score: str | Iterable[str],
    **options: Unpack[ThresholdOptions],
) -> ThresholdReport:
    """The best of all observed scores as a threshold, as `bineval.threshold_files`."""
    keywords = checked(options, ThresholdOptions, label=label, score=score)
    return ThresholdReport(ask("threshold", Source.of_table(df), keywords, _sweeps.take_goal(keywords)))


def curve(
    kind: CurveKind,
    df: DataFrame,
    *,
    label: str | None = None,
    score: str | Iterable[str],
    **options: Unpack[CurveOptions],
) -> CurveReport:
    """The true points of a curve, as `bineval.curve_files`."""
    keywords = checked(options, CurveOptions, label=label, score=score)
    tracing = _sweeps.take_tracing(kind, keywords)
    return CurveReport(ask("curve", Source.of_table(df), keywords, tracing))


def evaluate_files(
    spark: SparkSession,
    inputs: FilePath | Iterable[FilePath],
    *,
    label: str | None = None,
    score: str | Iterable[str],
    **options: Unpack[EvaluateFilesOptions],
) -> Report:
    """As `evaluate`, of files, folders, globs and saved states, which each task reads with bineval's own loader.

    This process and every executor must see the files at the same paths.
    """
    keywords = checked(options, EvaluateFilesOptions, label=label, score=score)
    return Report(ask("evaluate", Source.of_files(spark, inputs), keywords))


def compare_files(
    spark: SparkSession,
    inputs: FilePath | Iterable[FilePath],
    *,
    label: str | None = None,
    baseline: str | None = None,
    candidate: str | Iterable[str] | None = None,
    **options: Unpack[CompareFilesOptions],
) -> ComparisonReport:
    """As `compare`, of files that are read as in `evaluate_files`."""
    keywords = _with_models(checked(options, CompareFilesOptions, label=label), baseline, candidate)
    return ComparisonReport(ask("compare", Source.of_files(spark, inputs), keywords))


def threshold_files(
    spark: SparkSession,
    inputs: FilePath | Iterable[FilePath],
    *,
    label: str | None = None,
    score: str | Iterable[str],
    **options: Unpack[ThresholdFilesOptions],
) -> ThresholdReport:
    """As `threshold`, of files that are read as in `evaluate_files`."""
    keywords = checked(options, ThresholdFilesOptions, label=label, score=score)
    goal = _sweeps.take_goal(keywords)
    return ThresholdReport(ask("threshold", Source.of_files(spark, inputs), keywords, goal))


def curve_files(
    kind: CurveKind,
    spark: SparkSession,
    inputs: FilePath | Iterable[FilePath],
    *,
    label: str | None = None,
    score: str | Iterable[str],
    **options: Unpack[CurveFilesOptions],
) -> CurveReport:
    """As `curve`, of files that are read as in `evaluate_files`."""
    keywords = checked(options, CurveFilesOptions, label=label, score=score)
    tracing = _sweeps.take_tracing(kind, keywords)
    return CurveReport(ask("curve", Source.of_files(spark, inputs), keywords, tracing))


def _with_models(keywords: dict[str, Any], baseline: str | None, candidate: Any) -> dict[str, Any]:
    if baseline is None or candidate is None:
        raise UsageError("give baseline= and candidate=")
    return keywords | {"score": [baseline, *_options.listed(candidate)]}
