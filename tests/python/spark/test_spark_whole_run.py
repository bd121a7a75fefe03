"""Mistakes that no task can see alone are judged over all the tasks together."""

import pyarrow as pa
import pytest
from spark_rows import make_rows, write_parts

import bineval
import bineval.spark

KEYWORDS = {"label": "label", "score": "wide"}


def two_partitions(spark, label="id % 2", country="'DE'"):
    """The ids 0 to 3 are in one partition, and 4 to 7 in the other."""
    return spark.sql(f"SELECT {label} AS label, id / 8 AS wide, {country} AS country FROM range(0, 8, 1, 2)")


def test_a_file_counts_twice_only_on_request(spark, tmp_path):
    path, state = write_parts(make_rows(500), tmp_path / "rows", 1) / "0.parquet", tmp_path / "day.state"
    once = bineval.evaluate_files(path, save_state=state, **KEYWORDS)
    with pytest.raises(ValueError, match=r"0\.parquet.*allow_repeats"):
        bineval.spark.evaluate_files(spark, [path.parent, path], **KEYWORDS)
    with pytest.raises(ValueError, match=r"day\.state.*0\.parquet.*allow_repeats"):
        bineval.spark.evaluate_files(spark, [state, path], **KEYWORDS)
    thrice = bineval.spark.evaluate_files(spark, [state, path, path], allow_repeats=True, **KEYWORDS)
    assert (thrice.rows, thrice.positives, thrice.roc_auc) == (1500, 3 * once.positives, once.roc_auc)


def test_the_positive_class_need_be_in_only_one_partition(spark):
    frame = two_partitions(spark, label="if(id < 6, 'ham', 'spam')")
    report = bineval.spark.evaluate(frame, positive="spam", **KEYWORDS)
    assert (report.rows, report.positives, report.roc_auc) == (8, 2, 1)
    assert (report.run["inputs"], report.run["label"], report.run["positive"]) == (None, "label", "spam")


def test_a_mistyped_positive_is_refused_though_each_partition_has_one_label(spark):
    frame = two_partitions(spark, label="if(id < 4, 'ham', 'spam')")
    with pytest.raises(ValueError, match='"spma" never occurs.*"ham", "spam"'):
        bineval.spark.evaluate(frame, positive="spma", **KEYWORDS)


def test_a_value_with_a_comma_need_be_in_only_one_partition(spark):
    keywords = {"where": "country!=DE,FR", **KEYWORDS}
    report = bineval.spark.evaluate(two_partitions(spark, country="if(id < 6, 'DE', 'DE,FR')"), **keywords)
    assert (report.rows, report.roc_auc) == (6, pytest.approx(6 / 9))
    with pytest.raises(ValueError, match="not in"):
        bineval.spark.evaluate(two_partitions(spark, country="if(id < 6, 'DE', 'FR')"), **keywords)


def test_a_value_with_a_comma_need_be_in_only_one_file(spark, tmp_path):
    table = pa.table({"label": [0, 1, 0, 1], "wide": [0.1, 0.2, 0.3, 0.4], "country": ["DE"] * 3 + ["DE,FR"]})
    write_parts(table, tmp_path, 2)
    report = bineval.spark.evaluate_files(spark, tmp_path, where="country!=DE,FR", **KEYWORDS)
    assert (report.rows, report.roc_auc) == (3, 0.5)
