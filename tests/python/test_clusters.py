"""`cluster=` names the unit of the intervals, and a report gives it back."""

import pickle

import numpy as np
import pandas as pd
import pytest

import bineval


@pytest.fixture(scope="module")
def frame(payments):
    return pd.read_csv(payments)


def test_the_standard_error_is_that_of_the_clusters_sums(frame):
    errors = (frame.new - frame.fraud) ** 2
    sums = ((errors - errors.mean()) / len(frame)).groupby(frame.customer).sum()
    expected = np.sqrt(len(sums) / (len(sums) - 1) * (sums**2).sum())
    for ids in (frame.customer, frame.customer.to_numpy(), [f"user {each}" for each in frame.customer]):
        report = bineval.evaluate(frame.fraud, frame.new, cluster=ids)
        assert (report.ci, report.unit, report.clusters) == (0.95, "cluster", len(sums))
        assert report.intervals["brier"]["se"] == pytest.approx(expected, rel=1e-10)


def test_arrays_names_and_files_give_one_comparison(frame, payments):
    of_files = bineval.compare_files(
        payments, label="fraud", baseline="old", candidate="new", cluster="customer"
    )
    by_name = bineval.compare("fraud", "old", "new", data=frame, cluster="customer")
    of_arrays = bineval.compare(frame.fraud, frame.old, frame.new, cluster=frame.customer)
    assert (of_files.cluster, by_name.cluster, of_arrays.cluster) == ("customer",) * 3
    for report in (by_name, pickle.loads(pickle.dumps(of_arrays))):
        assert report.clusters == report.candidate.clusters == frame.customer.nunique()
        for metric in ("roc_auc", "average_precision", "normalized_entropy", "calibration_ratio", "recall"):
            assert report.delta[metric] == pytest.approx(of_files.delta[metric], abs=1e-9)


@pytest.mark.parametrize(
    ("keywords", "expected"),
    [
        ({}, (None, None, None, None)),
        ({"gauc": "customer"}, (None, None, None, None)),
        ({"ci": 0.9}, (0.9, "row", None, None)),
        ({"ci": 0.9, "gauc": "customer"}, (0.9, "cluster", "customer", 400)),
        ({"gauc": "customer", "cluster": "channel"}, (0.95, "cluster", "channel", 3)),
    ],
)
def test_a_report_names_its_unit(frame, keywords, expected):
    report = bineval.evaluate("fraud", "new", data=frame, **keywords)
    assert (report.ci, report.unit, report.cluster, report.clusters) == expected
    for shown in (repr(report), report._repr_html_()):
        assert ("rows as independent" in shown) == (report.unit == "row")
        assert (f"clusters of the column {report.cluster}" in shown) == (report.unit == "cluster")


def test_only_slices_have_q(frame):
    whole, *slices = bineval.compare(
        "fraud", "old", "new", data=frame, by="channel", cluster="customer"
    ).results
    assert whole.delta["roc_auc"]["q"] is None
    p, q = np.array(sorted((each.delta["roc_auc"]["p"], each.delta["roc_auc"]["q"]) for each in slices)).T
    assert q == pytest.approx(np.minimum.accumulate((p * 3 / [1, 2, 3])[::-1])[::-1], rel=1e-12, abs=0)


def test_a_null_cluster_is_a_missing_value():
    rows = [0, 1, 0, 1, 1], [0.1, 0.8, 0.4, 0.35, 0.5]
    users = ["a", "a", "b", "b", None]
    with pytest.raises(bineval.DataError, match='"cluster".*missing="drop"'):
        bineval.evaluate(*rows, cluster=users)
    report = bineval.evaluate(*rows, cluster=users, missing="drop")
    assert (report.rows, report.rows_dropped, report.clusters) == (4, 1, 2)


def test_what_keeps_no_rows_refuses_it_by_name(frame, tmp_path):
    bineval.evaluate("fraud", "new", data=frame, cluster="customer", save_state=tmp_path / "saved.state")
    with pytest.raises(bineval.UsageError, match="cluster= needs rows"):
        bineval.evaluate_files(tmp_path / "saved.state", cluster="customer")
