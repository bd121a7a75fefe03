"""Results as a Spark DataFrame."""

from pyspark.sql import DataFrame, SparkSession

from bineval._head import Head
from bineval.spark._ask import check_session


def to_dataframe(spark: SparkSession, report: Head) -> DataFrame:
    """The table of `report.to_arrow()`, for a report of any kind, made on a cluster or not.

    Spark reads a dot in a name as a nested field, so select such a column in backticks: "`slice.country`".
    """
    check_session(spark)
    if not isinstance(report, Head):
        raise TypeError(f"report must be a report of bineval, not {type(report).__name__}")
    return spark.createDataFrame(report.to_arrow())
