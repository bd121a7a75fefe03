"""Spark gives the command's results, for the cases that every door must answer."""

import pytest
from doors import CASES, as_call, results_of_the_command

import bineval.spark


@pytest.mark.parametrize("name", CASES)
def test_a_data_frame(name, request, command, payments):
    """The two kinds of session take turns, since they share one way through the code."""
    session = request.getfixturevalue("connect" if list(CASES).index(name) % 2 else "spark")
    frame = session.read.csv(str(payments), header=True, inferSchema=True)
    # Spark would read times in the session's zone, and bineval takes them as they are written.
    frame = frame.withColumn("time", frame["time"].cast("string")).repartition(2)
    function, first, keywords = as_call(CASES[name])
    report = getattr(bineval.spark, function)(*first, frame, **keywords)
    assert report.to_dict()["results"] == results_of_the_command(CASES[name], command, payments)
