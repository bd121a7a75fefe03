"""Exact metrics on a Spark cluster. It needs the extra `bineval[spark]`, on the driver and on every executor."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, Unpack

try:
    from pyspark.sql import DataFrame, SparkSession
except ModuleNotFoundError as absent:
    raise ModuleNotFoundError(f"{absent}: install bineval[spark]", name=absent.name) from None

from bineval import _options
from bineval._errors import UsageError
from bineval._keywords import EvaluateFilesOptions, EvaluateOptions, FilePath, Slicings
from bineval._native import Answer
from bineval._report import Report
from bineval.spark._driver import Driver

__all__ = ["evaluate", "evaluate_files"]


def evaluate(
    df: DataFrame,
    *,
    label: str,
    score: str | Iterable[str],
    weight: str | None = None,
    by: Slicings | None = None,
    reducers: int | None = None,
    **options: Unpack[EvaluateOptions],
) -> Report:
    """Every metric of a DataFrame, as `bineval.evaluate_files` would give for the same rows.

    An element of an ML vector or an array is named as in `score="probability[1]"`. `reducers` is the most
    tasks to evaluate in, and `threads`, `memory` and `spill_dir` apply to each task.
    """
    _options.check(options, EvaluateOptions)
    if not isinstance(df, DataFrame):
        raise TypeError(f"df must be a Spark DataFrame, not {type(df).__name__}")
    keywords = {"label": label, "score": score, "weight": weight, "by": by, **options}
    return _ask(df.sparkSession, keywords, [], reducers, lambda driver: driver.of_frame(df))


def evaluate_files(
    spark: SparkSession,
    inputs: FilePath | Iterable[FilePath],
    *,
    label: str,
    score: str | Iterable[str],
    reducers: int | None = None,
    **options: Unpack[EvaluateFilesOptions],
) -> Report:
    """Every metric of files, folders, globs and saved states, which each task reads with bineval's own loader.

    The driver and every executor must see the files at the same paths. The keywords are as in `evaluate`.
    """
    _options.check(options, EvaluateFilesOptions)
    if not isinstance(spark, SparkSession):
        raise TypeError(f"spark must be a SparkSession, not {type(spark).__name__}")
    paths = _options.paths(inputs)
    for url in (path for path in paths if "://" in path):
        raise UsageError(f"{url}: only paths can be read here; pass spark.read.load(...) to evaluate instead")
    return _ask(spark, {"label": label, "score": score, **options}, paths, reducers, Driver.of_files)


def _ask(
    spark: SparkSession,
    keywords: Mapping[str, Any],
    inputs: list[str],
    reducers: int | None,
    question: Callable[[Driver], Answer],
) -> Report:
    keywords = dict(keywords)
    if keywords.pop("output", None) is not None:
        raise UsageError("Spark cannot do output=: save report.to_dict() instead")
    if keywords.pop("html", None) is not None:
        # A page is drawn from curves, and the engine says why Spark has none.
        keywords["curves"] = True
    answer = question(Driver(spark.sparkContext, _options.plain(keywords), inputs, reducers))
    _options.warn(answer.warnings(), stacklevel=3)
    return Report(answer)
