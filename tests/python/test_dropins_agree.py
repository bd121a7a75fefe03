"""Each drop-in does what scikit-learn does: the same values, types, kinds of warning and kind of exception."""

import inspect
import math
import warnings

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics as theirs

from bineval import metrics as ours

CLASSES = [(0, 1), (0, 1), (False, True), (-1, 1), (1, 2), (0.0, 1.0), (2, 7), ("ham", "spam")]


def outcome(function, arguments, keywords):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            value = function(*arguments, **keywords)
        except ValueError:
            return ValueError, None
        except TypeError:
            return TypeError, None
    return value, {warning.category for warning in caught} - {RuntimeWarning}


def agree(name, *arguments, tolerance=1e-12, **keywords):
    expected, expected_warnings = outcome(getattr(theirs, name), arguments, keywords)
    found, found_warnings = outcome(getattr(ours, name), arguments, keywords)
    if isinstance(expected, type) or isinstance(found, type):
        assert found is expected
        return
    assert found_warnings == expected_warnings
    assert isinstance(found, float if isinstance(expected, float) else type(expected))
    for mine, model in (
        zip(found, expected, strict=True) if isinstance(expected, tuple) else [(found, expected)]
    ):
        np.testing.assert_allclose(mine, model, rtol=tolerance, atol=tolerance, strict=True)


def maybe(**strategies):
    return st.fixed_dictionaries({}, optional=strategies)


@st.composite
def problems(draw, kind, exact_weights=False):
    """Labels, the second column, and keywords with any weights and `pos_label`."""
    classes, rows = draw(st.sampled_from(CLASSES)), draw(st.integers(1, 30))

    def column(values):
        return draw(st.lists(values, min_size=rows, max_size=rows))

    width = draw(st.sampled_from([32, 64]))
    ties = st.sampled_from([0.0, 0.25, 0.5, 1.0])
    if kind == "classes":
        second = column(st.sampled_from(classes))
    elif kind == "probabilities":
        second = np.array(column(ties | st.floats(0, 1, width=width)), f"float{width}")
    elif draw(st.integers(0, 4)):
        second = np.array(column(ties | st.floats(-(2.0**60), 2.0**60, width=width)), f"float{width}")
    else:
        second = column(st.integers(-3, 3))
    # Which points lie on a line depends on rounding, unless the sums of weights are exact.
    weight = st.sampled_from([0.0, 0.5, 1.0, 2.25]) if exact_weights else st.just(0.0) | st.floats(0.01, 100)
    weight = draw(st.sampled_from([None, None, weight, st.integers(0, 3)]))
    keywords = {} if weight is None else {"sample_weight": column(weight)}
    labels = draw(st.sampled_from([list, np.array]))(column(st.sampled_from(classes)))
    return labels, second, keywords, classes


def positives(classes):
    return st.sampled_from([*classes, "eggs" if isinstance(classes[0], str) else 9])


def label_lists(classes):
    return st.lists(positives(classes), min_size=1, max_size=3, unique=True)


@given(
    problems("scores"),
    maybe(max_fpr=st.just(1) | st.floats(0.01, 1), average=st.sampled_from([None, "micro"])),
)
def test_roc_auc_score(problem, extra):
    labels, scores, keywords, classes = problem
    weights = np.array(keywords.get("sample_weight", [1] * len(labels)))
    if len(set(labels)) == 1 or not weights[np.array(labels) == classes[0]].any():
        # scikit-learn stops early at one class, and indexes past the end of a partial curve with no negatives.
        extra.pop("max_fpr", None)
        keywords = keywords if weights.any() else {}
    agree("roc_auc_score", labels, scores, tolerance=1e-10, **keywords, **extra)


@given(problems("scores"), st.data())
def test_average_precision_score(problem, data):
    labels, scores, keywords, classes = problem
    agree(
        "average_precision_score",
        labels,
        scores,
        **keywords,
        **data.draw(maybe(pos_label=positives(classes))),
    )


@pytest.mark.parametrize("name", ["roc_curve", "precision_recall_curve", "det_curve"])
@given(problems("scores", exact_weights=True), st.data())
def test_curves(name, problem, data):
    labels, scores, keywords, classes = problem
    extra = data.draw(maybe(pos_label=positives(classes), drop_intermediate=st.booleans()))
    agree(name, labels, scores, **keywords, **extra)


@pytest.mark.parametrize("name", ["roc_curve", "precision_recall_curve", "det_curve"])
@given(problems("scores"))
def test_whole_curves_with_any_weights(name, problem):
    labels, scores, keywords, classes = problem
    agree(name, labels, scores, **keywords, pos_label=classes[1], drop_intermediate=False)


@pytest.mark.parametrize("name", ["log_loss", "brier_score_loss"])
@given(problems("probabilities"), st.sampled_from(["flat", "column", "both", "unrelated"]), st.data())
def test_losses(name, problem, shape, data):
    labels, p, keywords, classes = problem
    shapes = {"flat": p, "column": p[:, None], "both": np.c_[1 - p, p], "unrelated": np.c_[p[::-1], p]}
    if name == "log_loss":
        extra = maybe(labels=st.permutations(classes) | label_lists(classes), normalize=st.booleans())
    else:
        extra = maybe(
            labels=st.permutations(classes), pos_label=positives(classes), scale_by_half=st.booleans()
        )
    # scikit-learn adds up float32 probabilities in float32.
    tolerance = 1e-12 if p.dtype == np.float64 else 1e-4
    agree(name, labels, shapes[shape], tolerance=tolerance, **keywords, **data.draw(extra))


@given(problems("classes"), st.data())
def test_confusion_matrix(problem, data):
    labels, predicted, keywords, classes = problem
    extra = maybe(labels=label_lists(classes), normalize=st.sampled_from(["true", "pred", "all"]))
    agree("confusion_matrix", labels, predicted, **keywords, **data.draw(extra))


@given(problems("classes"), maybe(normalize=st.booleans()))
def test_accuracy_score(problem, extra):
    labels, predicted, keywords, _ = problem
    agree("accuracy_score", labels, predicted, **keywords, **extra)


@given(problems("classes"), maybe(adjusted=st.booleans()))
def test_balanced_accuracy_score(problem, extra):
    labels, predicted, keywords, _ = problem
    agree("balanced_accuracy_score", labels, predicted, **keywords, **extra)


# scikit-learn takes differences of squared sums, so with other weights a constant column need not give it 0.
@given(problems("classes", exact_weights=True))
def test_matthews_corrcoef(problem):
    labels, predicted, keywords, _ = problem
    agree("matthews_corrcoef", labels, predicted, **keywords)


@pytest.mark.parametrize("name", ["precision_score", "recall_score", "f1_score", "fbeta_score"])
@given(problems("classes"), st.data())
def test_rates(name, problem, data):
    labels, predicted, keywords, classes = problem
    extra = maybe(
        labels=label_lists(classes),
        pos_label=positives(classes),
        average=st.sampled_from(["binary", "micro", "macro", "weighted", "samples", None]),
        zero_division=st.sampled_from(["warn", 0, 1.0, np.nan]),
    )
    if name == "fbeta_score":
        keywords["beta"] = data.draw(st.sampled_from([0, math.inf]) | st.floats(0.01, 100))
    agree(name, labels, predicted, tolerance=1e-9, **keywords, **data.draw(extra))


@pytest.mark.parametrize("name", ours.__all__)
def test_signatures_are_the_same(name):
    def described(module):
        parameters = inspect.signature(getattr(module, name)).parameters.values()
        return [(parameter.name, parameter.kind, parameter.default) for parameter in parameters]

    assert described(ours) == described(theirs)


def call_for(name, labels, scores, **keywords):
    """The arguments and keywords of `agree`, with scores rounded for the metrics that take classes."""
    rates = ("accuracy_score", "precision_score", "recall_score", "f1_score", "fbeta_score")
    second = (
        np.round(scores)
        if name in (*rates, "confusion_matrix", "balanced_accuracy_score", "matthews_corrcoef")
        else scores
    )
    return (name, labels, second), keywords | ({"beta": 2} if name == "fbeta_score" else {})


@pytest.mark.parametrize("name", ours.__all__)
@pytest.mark.parametrize("is_weighted", [False, True])
def test_rows_that_are_counted_in_parallel(name, is_weighted):
    random = np.random.default_rng(1)
    scores = random.random(150_001).round(5)
    labels = (random.random(len(scores)) < scores).astype(np.int64)
    weights = random.integers(0, 4, len(scores)) if is_weighted else None
    arguments, keywords = call_for(name, labels, scores, sample_weight=weights)
    agree(*arguments, **keywords)


BAD_INPUTS = {
    "empty": ([], [], {}),
    "lengths": ([0, 1, 1], [0.1, 0.9], {}),
    "nan score": ([0, 1], [0.1, np.nan], {}),
    "infinite score": ([0, 1], [0.1, np.inf], {}),
    "infinite score of no weight": ([0, 1, 1], [0.1, np.inf, 0.9], {"sample_weight": [1, 0, 1]}),
    "nan label": ([0, np.nan], [0.1, 0.9], {}),
    "continuous labels": ([0.5, 1], [0.1, 0.9], {}),
    "bytes": ([b"a", b"b"], [0.1, 0.9], {}),
    "no array": (None, [0.1, 0.9], {}),
    "a string": ("01", [0.1, 0.9], {}),
    "weight lengths": ([0, 1], [0.1, 0.9], {"sample_weight": [1]}),
    "nan weight": ([0, 1], [0.1, 0.9], {"sample_weight": [1, np.nan]}),
    "no weight": ([0, 1], [0.1, 0.9], {"sample_weight": [0, 0]}),
    "scalar weight": ([0, 1], [0.1, 0.9], {"sample_weight": 2}),
}


@pytest.mark.parametrize("name", ours.__all__)
@pytest.mark.parametrize("case", BAD_INPUTS)
def test_bad_input_raises_the_same_type(name, case):
    labels, scores, keywords = BAD_INPUTS[case]
    if (case, name) == ("empty", "average_precision_score"):
        # Here scikit-learn has no check, and fails with an IndexError.
        assert outcome(ours.average_precision_score, (labels, scores), keywords)[0] is ValueError
        return
    arguments, keywords = call_for(name, labels, scores, **keywords)
    agree(*arguments, **keywords)


@pytest.mark.parametrize(
    ("name", "keywords"),
    [
        ("roc_auc_score", {"max_fpr": 0}),
        ("roc_auc_score", {"average": "binary"}),
        ("roc_auc_score", {"multi_class": "all"}),
        ("average_precision_score", {"pos_label": None}),
        ("roc_curve", {"drop_intermediate": "no"}),
        ("det_curve", {"drop_intermediate": "no"}),
        ("balanced_accuracy_score", {"adjusted": "no"}),
        ("log_loss", {"normalize": None}),
        ("log_loss", {"y_pred": [0, 1]}),
        ("brier_score_loss", {"scale_by_half": "yes"}),
        ("confusion_matrix", {"normalize": True}),
        ("confusion_matrix", {"labels": []}),
        ("f1_score", {"zero_division": 2}),
        ("f1_score", {"pos_label": None}),
        ("fbeta_score", {"beta": -1}),
    ],
)
def test_bad_arguments_raise_the_same_type(name, keywords):
    agree(name, [0, 1], [0, 1], **keywords)


def test_the_old_name_of_y_proba_warns():
    agree("log_loss", [0, 1], y_pred=[0.2, 0.7])
