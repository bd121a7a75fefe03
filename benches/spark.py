"""Times bineval.spark beside a mapInArrow that only receives the same columns, and beside Spark's exact evaluator.

The driver may collect only 16 MB. A wrong answer stops it.
"""

import importlib
import os
import sys
import time
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pyspark
from harness import command_line, generate, package, require, show, timed
from pyspark.ml.evaluation import BinaryClassificationEvaluator
from pyspark.sql import SparkSession

WARM_UP_ROWS = 200_000
# Spark's evaluator takes minutes on more.
MOST_ROWS_OF_EVALUATOR = 5_000_000
TOLERANCE = 1e-12
COLUMNS = {"label": "label", "score": "score"}
MODELS = {"label": "label", "baseline": "score", "candidate": "candidate"}


def local_cluster(folder: Path) -> SparkSession:
    """Two executor processes of one core each, on the loopback address only."""
    os.environ |= {
        "SPARK_HOME": os.path.dirname(pyspark.__file__),
        "SPARK_SCALA_VERSION": "2.13",
        "SPARK_LOCAL_IP": "127.0.0.1",
        "SPARK_LOCAL_HOSTNAME": "127.0.0.1",
        "SPARK_LOCAL_DIRS": str(folder),
        "PYSPARK_PYTHON": sys.executable,
    }
    builder = SparkSession.builder.master("local-cluster[2,1,2048]").config("spark.executor.memory", "2g")
    builder = builder.config("spark.ui.enabled", False).config("spark.ui.showConsoleProgress", False)
    builder = builder.config("spark.driver.maxResultSize", "16m")
    return builder.config("spark.log.level", "ERROR").getOrCreate()


def with_candidate(path: Path) -> Path:
    """A copy of generated rows that has a second score, which is the first with some noise."""
    copy, random = path.with_stem(f"{path.stem}-paired"), np.random.default_rng(0)
    with pq.ParquetFile(path) as file:
        schema = file.schema_arrow.append(pa.field("candidate", pa.float32()))
        with pq.ParquetWriter(copy, schema) as writer:
            for batch in file.iter_batches(1 << 20):
                noise = random.uniform(0.8, 1.25, len(batch)).astype(np.float32)
                writer.write_batch(
                    pa.record_batch([*batch.columns, batch["score"].to_numpy() ** noise], schema)
                )
    return copy


def ours() -> Any:
    """The Spark module, which must not be imported before `command_line` has built the package."""
    return importlib.import_module("bineval.spark")


def our_files(spark: SparkSession, path: Path) -> float:
    return ours().evaluate_files(spark, path, **COLUMNS).roc_auc or 0.0


def our_frame(spark: SparkSession, path: Path) -> float:
    return ours().evaluate(spark.read.parquet(str(path)), **COLUMNS).roc_auc or 0.0


def receive_only(spark: SparkSession, path: Path) -> float:
    """The number of rows. It is the least that anything in Python does with a DataFrame."""

    def count(batches: Iterable[Any]) -> Iterator[Any]:
        yield pa.record_batch({"rows": [sum(map(len, batches))]})

    counts = spark.read.parquet(str(path)).select(*COLUMNS).mapInArrow(count, "rows long")
    return float(sum(row[0] for row in counts.collect()))


def theirs(spark: SparkSession, path: Path) -> float:
    """It takes only float64 scores."""
    frame = spark.read.parquet(str(path)).selectExpr("double(label) AS label", "double(score) AS score")
    return float(BinaryClassificationEvaluator(rawPredictionCol="score", numBins=0).evaluate(frame))


def time_evaluations(spark: SparkSession, path: Path, rows: int) -> None:
    expected = package().evaluate_files(path, **COLUMNS).roc_auc
    print(f"{rows:,} rows, ROC AUC {expected}")
    received, floor = timed(partial(receive_only, spark, path))
    require(received == rows, f"mapInArrow receives {received} rows")
    show("mapInArrow, receiving the columns alone", f"{floor:.2f} s")
    for name, contender in (("evaluate", our_frame), ("evaluate_files", our_files)):
        auc, seconds = timed(partial(contender, spark, path))
        require(auc == expected, f"{name} gives {auc}")
        show(f"bineval.spark.{name}, the full report", f"{seconds:.2f} s, {seconds / floor:.2f} times that")
    if rows <= MOST_ROWS_OF_EVALUATOR:
        auc, seconds = timed(partial(theirs, spark, path), repeats=1)
        require(abs(auc - expected) < 1e-9, f"Spark's evaluator gives {auc}")
        show(
            "Spark's evaluator at numBins=0, ROC AUC alone",
            f"{seconds:.1f} s, {seconds / floor:.1f} times that",
        )


def time_comparison(spark: SparkSession, path: Path) -> None:
    expected = package().compare_files(path, **MODELS).to_flat_dict()
    start = time.perf_counter()
    found = ours().compare(spark.read.parquet(str(path)), **MODELS).to_flat_dict()
    seconds = time.perf_counter() - start
    require(found.keys() == expected.keys(), "compare gives other figures than on one machine")
    gap, name = max((abs(found[name] - value) / max(1, abs(value)), name) for name, value in expected.items())
    require(gap <= TOLERANCE, f"compare gives {found[name]} for {name}, and one machine {expected[name]}")
    show("bineval.spark.compare", f"{seconds:.1f} s, {len(found)} figures within {gap:.1e} of one machine's")


if __name__ == "__main__":
    with command_line(__doc__, 50_000_000) as (rows, folder), local_cluster(folder) as spark:
        small, path = (
            generate(folder / "small.parquet", WARM_UP_ROWS),
            generate(folder / "rows.parquet", rows),
        )
        for contender in (receive_only, our_files, our_frame, theirs):
            contender(spark, small)
        time_evaluations(spark, path, rows)
        time_comparison(spark, with_candidate(path))
