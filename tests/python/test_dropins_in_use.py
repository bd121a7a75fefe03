"""The drop-ins inside scikit-learn, without it, and where they differ from it on purpose."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from sklearn import metrics as theirs
from sklearn.datasets import make_classification
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score

from bineval import metrics as ours

LABELS, SCORES = [0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8]


@pytest.mark.parametrize(
    ("name", "keywords"),
    [
        ("roc_auc_score", {"response_method": "decision_function"}),
        ("average_precision_score", {"response_method": "predict_proba", "pos_label": "bad"}),
        ("log_loss", {"response_method": "predict_proba", "greater_is_better": False}),
        ("brier_score_loss", {"response_method": "predict_proba", "pos_label": "bad"}),
        ("accuracy_score", {}),
        ("balanced_accuracy_score", {"adjusted": True}),
        ("matthews_corrcoef", {}),
        ("precision_score", {"pos_label": "bad"}),
        ("recall_score", {"average": "macro", "pos_label": None}),
        ("f1_score", {"pos_label": "good"}),
        ("fbeta_score", {"beta": 2, "pos_label": "bad"}),
    ],
)
def test_make_scorer(name, keywords):
    features, classes = make_classification(200, flip_y=0.2, random_state=0)
    labels = np.array(["bad", "good"])[classes]

    def scores(module):
        scorer = theirs.make_scorer(getattr(module, name), **keywords)
        return cross_val_score(LogisticRegression(), features, labels, scoring=scorer, error_score="raise")

    np.testing.assert_allclose(scores(ours), scores(theirs), rtol=1e-12)


@pytest.mark.parametrize(
    "wrap",
    [
        tuple,
        pd.Series,
        pl.Series,
        pa.array,
        pd.DataFrame,
        lambda values: pd.Series(values).convert_dtypes(),
        lambda values: pd.Series(values, dtype="category"),
        lambda values: np.repeat(values, 2)[::2],
        lambda values: np.array(values, ">f8"),
        lambda values: np.array(values, np.float16),
    ],
)
def test_kinds_of_array(wrap):
    assert ours.roc_auc_score(wrap(LABELS), wrap(SCORES), sample_weight=wrap([1, 3, 1, 1])) == 0.625


@pytest.mark.parametrize("name", ours.__all__)
@pytest.mark.parametrize("labels", [[0, 1, 2], [[0, 1], [1, 0], [1, 1]], ["a", "b", "c"]])
def test_multiclass_is_refused_by_name(name, labels):
    with pytest.raises(ValueError, match="for binary problems"):
        getattr(ours, name)(labels, [0, 1, 1], **({"beta": 1} if name == "fbeta_score" else {}))


def test_a_third_class_is_found_in_the_last_row():
    labels = np.arange(200_000) % 2
    labels[-1] = 2
    with pytest.raises(ValueError, match="0, 1 and 2"):
        ours.roc_auc_score(labels, labels)


@pytest.mark.parametrize(
    ("scores", "weights", "message"),
    [
        (SCORES, [1, -1, 1, 1], "not negative"),
        ([0, 1, 2**60, 2**60 + 1], None, "beyond 2"),
        (np.ma.masked_array(SCORES, [0, 1, 0, 0]), None, "masked"),
    ],
)
def test_what_would_give_a_wrong_number_is_refused(scores, weights, message):
    with pytest.raises(ValueError, match=message):
        ours.roc_auc_score(LABELS, scores, sample_weight=weights)


def test_curves_can_be_written_to():
    arrays = [*ours.roc_curve(LABELS, SCORES), *ours.precision_recall_curve(LABELS, SCORES)]
    assert all(array.flags.writeable for array in arrays)


def test_scikit_learn_is_not_needed(script):
    source = """
import sys, warnings
sys.modules["sklearn"] = None
from bineval.metrics import roc_auc_score
with warnings.catch_warnings(record=True) as caught:
    print(roc_auc_score([0, 1], [0.2, 0.4]), roc_auc_score([1, 1], [0.2, 0.4]), caught[0].category.__name__)
"""
    assert script(source) == "1.0 nan UndefinedMetricWarning"
