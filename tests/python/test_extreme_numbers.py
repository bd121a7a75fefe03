"""Rounding never turns a weighted curve back, and a sum that overflows does not spoil a finite mean."""

from fractions import Fraction

import numpy as np
import pytest
import sklearn.metrics

import bineval
import bineval.metrics


@pytest.fixture(
    scope="module",
    params=[(rows, decades) for rows in (60, 900, 70_000, 200_000) for decades in (1, 12)],
    ids=str,
)
def rows(request):
    """Labels, scores, and weights that reach so many powers of ten to either side of 1."""
    count, decades = request.param
    random = np.random.default_rng(count)
    scores = random.random(count)
    return random.random(count) < scores, scores, 10 ** random.uniform(-decades, decades, count)


def assert_rises_to_one(rates):
    assert (np.diff(rates) >= 0).all()
    assert (rates[0] >= 0, rates[-1]) == (True, 1)


def test_the_curves_of_a_report(rows):
    report = bineval.evaluate(*rows)
    roc, pr, det, gains = map(report.curve, ["roc", "pr", "det", "gains"])
    for rates in (roc["fpr"], roc["tpr"], pr["recall"], det["fpr"], 1 - det["fnr"], gains["recall"]):
        assert_rises_to_one(rates)
    fpr, tpr, thresholds = sklearn.metrics.roc_curve(
        *rows[:2], sample_weight=rows[2], drop_intermediate=False
    )
    kept = np.isin(thresholds, roc["threshold"])
    np.testing.assert_allclose([roc["fpr"], roc["tpr"]], [fpr[kept], tpr[kept]], rtol=0, atol=1e-11)
    assert sklearn.metrics.auc(roc["fpr"], roc["tpr"]) == pytest.approx(report.roc_auc, abs=2e-3)


@pytest.mark.parametrize("drop_intermediate", [False, True])
def test_roc_curve(rows, drop_intermediate):
    labels, scores, weights = rows
    fpr, tpr, _ = bineval.metrics.roc_curve(
        labels, scores, sample_weight=weights, drop_intermediate=drop_intermediate
    )
    assert_rises_to_one(fpr)
    assert_rises_to_one(tpr)
    expected = sklearn.metrics.roc_auc_score(labels, scores, sample_weight=weights)
    assert sklearn.metrics.auc(fpr, tpr) == pytest.approx(expected, abs=1e-11)


def test_a_rate_that_no_row_changed_repeats_to_the_bit(rows):
    labels, scores, weights = rows
    fpr, tpr, _ = bineval.metrics.roc_curve(labels, scores, sample_weight=weights, drop_intermediate=False)
    is_positive = labels[np.argsort(-scores)]
    assert not np.diff(fpr)[is_positive].any()
    assert not np.diff(tpr)[~is_positive].any()


def test_precision_recall_curve(rows):
    labels, scores, weights = rows
    precision, recall, _ = bineval.metrics.precision_recall_curve(labels, scores, sample_weight=weights)
    assert_rises_to_one(recall[::-1])
    theirs = sklearn.metrics.precision_recall_curve(labels, scores, sample_weight=weights)
    expected = sklearn.metrics.auc(theirs[1], theirs[0])
    assert sklearn.metrics.auc(recall, precision) == pytest.approx(expected, abs=1e-11)


@pytest.mark.parametrize("count", [4, 70_000])
@pytest.mark.parametrize("weight", [None, 1e-6, 1e6])
def test_the_log_loss_of_the_largest_logits(count, weight):
    random = np.random.default_rng(0)
    labels, sizes = np.arange(count) % 2, random.uniform(1e308, 1.79e308, count)
    is_wrong = np.arange(count) % 4 > 0
    logits = np.where(labels == is_wrong, -sizes, sizes)
    factors = np.ones(count, int) if weight is None else random.integers(1, 9, count)
    # At this size, a wrong row loses its logit and a right one nothing.
    losses = sum(
        int(size) * int(factor) for size, factor in zip(sizes[is_wrong], factors[is_wrong], strict=True)
    )
    report = bineval.evaluate(labels, logits, weight and weight * factors, logits=True)
    assert report.log_loss == pytest.approx(float(Fraction(losses, int(factors.sum()))), rel=1e-12)
