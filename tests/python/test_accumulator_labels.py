"""An accumulator remembers its labels and its positive class, wherever it goes."""

import pytest
from accumulators import LABELS, PETS, SCORES, assert_merge_is_refused, holding, pickled, saved

import bineval
from bineval import Accumulator


@pytest.fixture(params=["itself", "merged", "pickled", "loaded"])
def passed_on(request, tmp_path):
    return {
        "itself": lambda accumulator: accumulator,
        "merged": lambda accumulator: Accumulator().merge(accumulator),
        "pickled": pickled,
        "loaded": lambda accumulator: Accumulator.load(saved(accumulator, tmp_path / "passed.state")),
    }[request.param]


def test_a_third_label_in_a_later_batch_is_refused(passed_on):
    accumulator = passed_on(holding(LABELS, SCORES))
    with pytest.raises(ValueError, match="the label -1 is a third class"):
        accumulator.update([1, -1], [0.9, 0.2])
    accumulator.update([True, False], [0.9, 0.2])
    assert (accumulator.rows, accumulator.report().roc_auc) == (6, 8 / 9)


def test_a_third_label_in_a_merge_is_refused(passed_on):
    ours, theirs = passed_on(holding(LABELS, SCORES)), passed_on(holding([1, -1], [0.9, 0.2]))
    assert_merge_is_refused(ours, theirs, "third class")


def test_one_vs_rest_takes_any_labels(passed_on):
    keywords = {"positive": "cat", "one_vs_rest": True}
    accumulator = passed_on(holding(PETS, SCORES, **keywords))
    accumulator.update(["bird"], [0.2])
    report = accumulator.merge(holding(["fish"], [0.9], **keywords)).report()
    assert (report.positives, report.negatives, report.roc_auc) == (2, 4, 5 / 8)


def test_later_batches_keep_the_positive_class(passed_on):
    accumulator = passed_on(holding(LABELS, SCORES, positive=0))
    accumulator.update([0], [0.9])
    report = accumulator.report()
    assert (report.positives, report.roc_auc, report.run["positive"]) == (3, 0.5, "0")


@pytest.mark.parametrize(
    ("labels", "positive", "message"),
    [(PETS, "cta", '"cta" never occurs.*"dog", "cat"'), (["cat"] * 4, "Cat", '"Cat".*"cat".*letter case')],
)
def test_a_mistyped_positive_is_refused(labels, positive, message):
    accumulator = Accumulator(positive=positive)
    with pytest.raises(ValueError, match=message):
        accumulator.update(labels, SCORES)
    assert accumulator.rows == 0


def test_a_mistyped_positive_shows_with_the_second_label(passed_on):
    accumulator = passed_on(holding(["dog"], [0.1], positive="cta"))
    with pytest.raises(ValueError, match='"cta" never occurs.*"dog", "cat"'):
        accumulator.update(["cat"], [0.8])
    assert accumulator.rows == 1


def test_a_mistyped_positive_shows_in_a_merge():
    dogs, cats = holding(["dog"], [0.1], positive="cta"), holding(["cat"], [0.8], positive="cta")
    with pytest.raises(ValueError, match='"cta" never occurs'):
        dogs.merge(cats)
    assert dogs.rows == 1


def test_positives_may_come_late():
    accumulator = holding(PETS[:2], SCORES[:2], positive="cat")
    with pytest.warns(UserWarning, match='"cat" never occurs') as caught:
        assert accumulator.report().positives == 0
    assert caught[0].filename == __file__
    accumulator.update(PETS[2:], SCORES[2:])
    accumulator.update(["dog"], [0.2])
    assert accumulator.report().roc_auc == 5 / 6


@pytest.mark.parametrize(("labels", "positives"), [(LABELS, (None, 0)), (PETS, ("cat", "dog"))])
def test_opposite_positive_classes_do_not_merge(labels, positives, passed_on, tmp_path):
    ours, theirs = (passed_on(holding(labels, SCORES, positive=positive)) for positive in positives)
    assert_merge_is_refused(ours, theirs, "positive")
    with pytest.raises(ValueError, match="theirs.state: .*positive"):
        bineval.evaluate_files(
            [saved(ours, tmp_path / "ours.state"), saved(theirs, tmp_path / "theirs.state")]
        )


def test_naming_the_usual_positive_class_is_no_conflict(passed_on):
    named = passed_on(holding([1, 0], [0.9, 0.2], positive=1))
    assert holding(LABELS, SCORES).merge(named).report().roc_auc == 8 / 9


def test_rows_of_the_opposite_class_are_refused_before_the_first_batch(passed_on):
    with pytest.raises(ValueError, match="positive"):
        Accumulator(positive=0).merge(passed_on(holding(LABELS, SCORES)))


def test_a_state_is_not_loaded_as_of_the_opposite_class(tmp_path):
    state = saved(holding(PETS, SCORES, positive="cat"), tmp_path / "cats.state")
    assert Accumulator.load(state, positive="cat").report().roc_auc == 0.75
    with pytest.raises(ValueError, match="positive"):
        Accumulator.load(state, positive="dog")
