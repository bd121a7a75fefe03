"""From a question to its answer, in as many attempts as it takes to get one of unchanged rows."""

import json
import operator
import sys
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from pyspark.sql import DataFrame, SparkSession

from bineval import _native, _options
from bineval._errors import UsageError
from bineval._keywords import FilePath
from bineval.spark._cluster import Cluster
from bineval.spark._tasks import refusal_in

ATTEMPTS = 3
# One machine has other values for these. Spark takes only the one that it goes by anyway.
ONLY_VALUES = {"backend": "cpu", "method": "exact", "adapter": None, "against": None, "against_where": None}
# The keywords of a join, each with the value that asks for none.
WITHOUT_A_JOIN = {"join": None, "on": None, "on_position": False, "unmatched": "error"}


@dataclass(frozen=True)
class Source:
    spark: SparkSession
    table: DataFrame | None
    paths: list[str]

    @staticmethod
    def of_table(df: DataFrame) -> "Source":
        if not isinstance(df, DataFrame):
            raise TypeError(f"df must be a Spark DataFrame, not {type(df).__name__}")
        return Source(df.sparkSession, df, [])

    @staticmethod
    def of_files(spark: SparkSession, inputs: FilePath | Iterable[FilePath]) -> "Source":
        check_session(spark)
        return Source(spark, None, _options.paths(inputs))


def check_session(spark: object) -> None:
    # Spark Connect's is another class of the same name. Its module needs gRPC, so it is not imported for this.
    of_connect = getattr(sys.modules.get("pyspark.sql.connect.session"), "SparkSession", SparkSession)
    if not isinstance(spark, (SparkSession, of_connect)):
        raise TypeError(f"spark must be a SparkSession, not {type(spark).__name__}")


def checked(options: Mapping[str, Any], hinted: Any, **columns: Any) -> dict[str, Any]:
    """All the keywords of a call, once its `options` are known to be among those `hinted`."""
    keywords = dict(options)
    for name, only in ONLY_VALUES.items():
        if (value := keywords.pop(name, None)) is not None and not (isinstance(value, str) and value == only):
            raise UsageError(f"Spark cannot do {name}={value!r}: evaluate on one machine")
    for name, unset in WITHOUT_A_JOIN.items():
        if (value := keywords.pop(name, None)) is not None and not (
            type(value) is type(unset) and value == unset
        ):
            raise UsageError(
                f"Spark cannot do {name}=: join the DataFrames in Spark first, or evaluate on one machine"
            )
    _options.check(keywords, hinted)
    return columns | keywords


def ask(
    question: str,
    source: Source,
    keywords: dict[str, Any],
    sweep: _native.Goal | _native.Tracing | None = None,
) -> _native.Answer:
    reducers = keywords.pop("reducers", None)
    if reducers is not None and operator.index(reducers) < 1:
        raise UsageError(f"reducers is {reducers}: it must be at least 1")
    picture = keywords.pop("plot" if question == "curve" else "html", None)
    outputs = _options.listed(keywords.pop("output", None))
    plain = {"curves": True} | _options.plain(keywords)
    request = _native.Request(json.dumps(plain))
    attempt = getattr(_native.SparkJob(request, source.paths, reducers, picture, outputs), question)
    for _ in range(ATTEMPTS):
        cluster = Cluster(source.spark, source.table, request, plain)
        try:
            answer: _native.Answer | None = attempt(cluster, *_options.listed(sweep))
        except Exception as failure:
            refusal = refusal_in(failure)
            if refusal is None:
                raise
            raise refusal from None
        finally:
            cluster.release_all()
        if answer is not None:
            _options.warn(answer.warnings(), stacklevel=3)
            return answer
    raise RuntimeError(
        f"in each of {ATTEMPTS} attempts, Spark lost a partition and got other rows on computing it again:"
        " write the rows to files or checkpoint them, and evaluate those"
    )
