"""A merge takes over the options that one side leaves unset, and refuses those that conflict."""

import numpy as np
import pytest
from accumulators import LABELS, PETS, SCORES, assert_merge_is_refused, holding, pickled, saved

import bineval
from bineval import Accumulator

WEIGHTS = [30, 10, 20, 40]
QUESTION = {
    "require": "roc_auc > 0.99",
    "threshold": [0.3, 0.7],
    "weight_kind": "frequency",
    "ci": 0.9,
    "beta": 2,
    "max_fpr": 0.5,
    "eps": 0.25,
}
COUNTING = [{"score": "pctr"}, {"logits": True}, {"method": "binned"}]


@pytest.fixture(params=[lambda accumulator: accumulator, pickled], ids=["itself", "pickled"])
def passed_on(request):
    return request.param


@pytest.mark.parametrize("cut", [0, 2, 4])
@pytest.mark.parametrize("asks_first", [False, True])
def test_the_question_is_taken_over(cut, asks_first, passed_on):
    plain = passed_on(holding(LABELS[:cut], SCORES[:cut], WEIGHTS[:cut]))
    asking = passed_on(holding(LABELS[cut:], SCORES[cut:], WEIGHTS[cut:], **QUESTION))
    report = passed_on(asking.merge(plain) if asks_first else plain.merge(asking)).report()
    assert (report.passed, [gate["value"] for gate in report.gates]) == (False, [pytest.approx(11 / 12)])
    assert [(point["tp"], point["fp"]) for point in report.thresholds] == [(60, 10), (40, 0)]
    written_out = bineval.evaluate(np.repeat(LABELS, WEIGHTS), np.repeat(SCORES, WEIGHTS), **QUESTION)
    assert report.metrics == pytest.approx(written_out.metrics, rel=1e-12)
    assert report.intervals["roc_auc"] == pytest.approx(written_out.intervals["roc_auc"], rel=1e-12)
    assert report.best.keys() == written_out.best.keys()


@pytest.mark.parametrize("cut", [0, 3])
def test_the_way_to_read_a_batch_is_taken_over(cut, passed_on):
    other = holding(PETS[:cut], SCORES[:cut], positive="cat", missing="drop")
    accumulator = passed_on(passed_on(Accumulator()).merge(passed_on(other)))
    accumulator.update([*PETS[cut:], None], [*SCORES[cut:], 0.5])
    report = accumulator.report()
    assert (report.rows, report.rows_dropped, report.roc_auc, report.run["positive"]) == (4, 1, 0.75, "cat")


@pytest.mark.parametrize("cut", [0, 3])
@pytest.mark.parametrize("options", COUNTING, ids=str)
def test_the_way_to_count_is_taken_over(options, cut, passed_on):
    other = holding(LABELS[:cut], SCORES[:cut], **options)
    accumulator = passed_on(passed_on(Accumulator()).merge(passed_on(other)))
    accumulator.update(LABELS[cut:], SCORES[cut:])
    report, expected = accumulator.report(), holding(LABELS, SCORES, **options).report()
    assert (report.score, report.method) == (options.get("score", "score"), options.get("method", "exact"))
    assert report.metrics == pytest.approx(expected.metrics, rel=1e-12)


@pytest.mark.parametrize(
    ("name", "ours", "theirs"),
    [
        ("require", "roc_auc > 0.5", "roc_auc > 0.9"),
        ("threshold", 0.5, 0.3),
        ("weight_kind", "sampling", "frequency"),
        ("ci", 0.9, 0.95),
        ("beta", 2, 3),
        ("max_fpr", 0.1, 0.2),
        ("eps", 0.01, 0.02),
        ("positive", 0, 1),
        ("missing", "error", "drop"),
        ("score", "old", "new"),
        ("logits", False, True),
        ("method", "exact", "binned"),
    ],
)
def test_options_that_conflict_are_refused(name, ours, theirs, passed_on):
    weights = WEIGHTS if name == "weight_kind" else None
    pair = [passed_on(holding(LABELS, SCORES, weights, **{name: value})) for value in (ours, theirs)]
    assert_merge_is_refused(*pair, name)


def test_a_refused_merge_takes_over_nothing(passed_on):
    ours = holding(LABELS, SCORES, ci=0.9)
    with pytest.raises(ValueError, match="ci= is 0.9 in one and 0.95 in the other"):
        ours.merge(holding(LABELS, SCORES, ci=0.95, threshold=0.3, require="ks > 1", missing="drop"))
    ours = passed_on(ours)
    assert ours.report().to_dict() == holding(LABELS, SCORES, ci=0.9).report().to_dict()
    with pytest.raises(ValueError, match="missing"):
        ours.update([None], [0.5])


def test_gates_agree_in_any_order_and_spacing():
    ours = holding(LABELS, SCORES, require=["ks > 0.9", "roc_auc >= 0.7"])
    report = ours.merge(holding(LABELS, SCORES, require=["roc_auc>=0.7", "ks>0.9"])).report()
    assert [(gate["value"], gate["passed"]) for gate in report.gates] == [(0.5, False), (0.75, True)]


@pytest.mark.parametrize("options", [*COUNTING, {"positive": 0}, {"weights": WEIGHTS}], ids=str)
def test_an_empty_one_merges_with_anything(options, tmp_path):
    options = dict(options)
    full = holding(LABELS, SCORES, options.pop("weights", None), **options)
    expected, empty = full.report().to_dict(), saved(Accumulator(), tmp_path / "empty.state")
    for make_empty in (Accumulator, lambda: holding([], []), lambda: Accumulator.load(empty)):
        assert make_empty().merge(full).report().to_dict() == expected
        assert full.merge(make_empty()).report().to_dict() == expected


@pytest.mark.parametrize("options", [{}, *COUNTING], ids=str)
def test_an_empty_state_is_an_input_beside_any_other(options, tmp_path):
    empty = saved(Accumulator(**options), tmp_path / "empty.state")
    full = holding(LABELS, SCORES, WEIGHTS, score="other")
    state = saved(full, tmp_path / "full.state")
    for inputs in ([empty, state], [state, empty]):
        report = bineval.evaluate_files(inputs)
        assert (report.score, report.rows, report.method) == ("other", 4, "exact")
        assert report.metrics == pytest.approx(full.report().metrics, rel=1e-12)
    with pytest.raises(ValueError, match="no rows"):
        bineval.evaluate_files(empty)
