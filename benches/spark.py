"""Times bineval.spark beside Spark's own exact evaluator, on one cluster and the same rows.

A wrong answer stops it.
"""

import importlib
import os
import sys
from functools import partial
from pathlib import Path
from typing import Any

import pyspark
from harness import command_line, evaluate, generate, require, show, timed
from pyspark.ml.evaluation import BinaryClassificationEvaluator
from pyspark.sql import SparkSession

WARM_UP_ROWS = 200_000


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
    return builder.config("spark.log.level", "ERROR").getOrCreate()


def ours() -> Any:
    """The Spark module, which must not be imported before `command_line` has built the package."""
    return importlib.import_module("bineval.spark")


def our_files(spark: SparkSession, path: Path) -> float:
    return ours().evaluate_files(spark, path, label="label", score="score").roc_auc or 0.0


def our_frame(spark: SparkSession, path: Path) -> float:
    return ours().evaluate(spark.read.parquet(str(path)), label="label", score="score").roc_auc or 0.0


def theirs(spark: SparkSession, path: Path) -> float:
    """It takes only float64 scores."""
    frame = spark.read.parquet(str(path)).selectExpr("double(label) AS label", "double(score) AS score")
    return float(BinaryClassificationEvaluator(rawPredictionCol="score", numBins=0).evaluate(frame))


if __name__ == "__main__":
    with command_line(__doc__, 50_000_000) as (rows, folder), local_cluster(folder) as spark:
        small, path = (
            generate(folder / "small.parquet", WARM_UP_ROWS),
            generate(folder / "rows.parquet", rows),
        )
        for contender in (our_files, our_frame, theirs):
            contender(spark, small)
        expected = evaluate(path).auc
        print(f"{rows:,} rows, ROC AUC {expected}")
        auc, baseline = timed(partial(theirs, spark, path), repeats=1)
        require(abs(auc - expected) < 1e-9, f"Spark's evaluator gives {auc}")
        show("Spark's evaluator at numBins=0, ROC AUC alone", f"{baseline:.1f} s")
        for name, contender in (("evaluate", our_frame), ("evaluate_files", our_files)):
            auc, seconds = timed(partial(contender, spark, path))
            require(auc == expected, f"{name} gives {auc}")
            show(
                f"bineval.spark.{name}, the full report",
                f"{seconds:.2f} s, {baseline / seconds:.1f} times as fast",
            )
