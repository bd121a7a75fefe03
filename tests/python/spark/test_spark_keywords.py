"""Spark's functions take the keywords of one machine's, but for those that they refuse by name. It needs no cluster."""

import pytest
from local_cluster import LocalCluster

import bineval
import bineval.spark
from bineval import _help

LACKING = {"backend", "method", "adapter", "against", "against_where", "config"}
LACKING |= {"join", "on", "on_position", "unmatched"}
COLUMNS = {
    "evaluate": {"score": "old"},
    "compare": {"baseline": "old", "candidate": "new"},
    "threshold": {"score": "old", "maximize": "f1"},
}


@pytest.mark.parametrize("question", ["evaluate", "compare", "threshold", "curve"])
def test_keywords_are_those_of_one_machine_and_each_has_its_help(question):
    of_table, of_files = (getattr(bineval.spark, question + ending) for ending in ("", "_files"))
    theirs = set(_help.arguments(getattr(bineval, f"{question}_files"))) - LACKING
    theirs -= {"score"} if question == "compare" else set()
    assert set(_help.arguments(of_files)) == theirs | {"spark", "reducers"}
    only_for_files = {"inputs", "no_slices", "no_header", "separator", "ignore_table_log", "table_version"}
    only_for_files |= {"row_names", "encoding", "sheet"}
    assert set(_help.arguments(of_table)) == theirs - only_for_files | {"df", "reducers"}
    for function in (of_table, of_files):
        assert all(f"\n{name}\n" in function.__doc__ for name in _help.arguments(function))


@pytest.mark.parametrize(
    ("question", "keywords"),
    [
        ("evaluate", {"method": "binned"}),
        ("threshold", {"backend": "gpu"}),
        ("evaluate", {"adapter": 0}),
        ("compare", {"score": "old", "against_where": "channel=app"}),
        ("compare", {"against": ["other.csv"]}),
        ("evaluate", {"on": "customer", "join": "labels.csv"}),
        ("threshold", {"unmatched": "drop"}),
    ],
)
def test_what_spark_cannot_do_is_refused_by_name(payments, question, keywords):
    cluster = LocalCluster()
    with pytest.raises(bineval.UsageError, match=f"^Spark cannot do {list(keywords)[-1]}="):
        cluster.ask(question, payments, label="fraud", **COLUMNS[question], **keywords)
    assert cluster.attempts == 0


def test_the_backend_and_the_method_that_it_uses_may_be_named(payments):
    found = LocalCluster().ask(
        "evaluate", payments, label="fraud", score="old", backend="cpu", method="exact"
    )
    assert (found.backend, found.method) == ("cpu", "exact")


def test_other_mistakes_are_refused_before_any_job(payments, tmp_path):
    cluster = LocalCluster()
    for question, keywords, error, message in [
        ("compare", {"save_state": tmp_path / "state"}, TypeError, "unexpected keyword 'save_state'"),
        ("threshold", {"gauc": "channel"}, TypeError, "unexpected keyword 'gauc'"),
        ("compare", {"candidate": None}, bineval.UsageError, "give baseline= and candidate="),
        ("threshold", {"maximize": "f2"}, bineval.UsageError, "f2"),
        ("evaluate", {"reducers": 1.5}, TypeError, "integer"),
    ]:
        with pytest.raises(error, match=message):
            cluster.ask(question, payments, label="fraud", **COLUMNS[question] | keywords)
    assert cluster.collected == []
    with pytest.raises(TypeError, match="spark must be a SparkSession, not str"):
        bineval.spark.evaluate_files("local", payments, label="fraud", score="old")
