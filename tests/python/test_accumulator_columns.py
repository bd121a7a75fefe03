"""Accumulators with slices, several scores, groups and comparisons, and their life between batches."""

import copy
import os

import numpy as np
import polars as pl
import pytest
from accumulators import LABELS, SCORES, assert_merge_is_refused, holding, pickled
from doors import approximately

import bineval
from bineval import Accumulator

SITES, USERS = ["a", "b", "a", "b"], [1, 2, 1, 2]
MODELS = {"old": SCORES[::-1], "new": SCORES}
KEYS = [{}, {"by": SITES}, {"gauc": USERS}, {"by": SITES, "cluster": ["u", "v", "u", "v"]}]


def filled(keys, scores=SCORES, **options):
    accumulator = Accumulator(**options)
    accumulator.update(LABELS, scores, **keys)
    return accumulator


def results(report):
    return report.to_dict()["results"]


@pytest.mark.parametrize("keys", KEYS, ids=str)
@pytest.mark.parametrize("scores", [SCORES, MODELS], ids=["one", "two"])
def test_the_first_batch_settles_the_columns(keys, scores):
    expected = approximately(results(bineval.evaluate(LABELS, scores, **keys)))
    accumulator = filled(keys, scores)
    for other in (accumulator, pickled(accumulator), Accumulator.from_bytes(accumulator.to_bytes())):
        assert results(other.report()) == expected
        assert results(Accumulator().merge(other).report()) == expected


@pytest.mark.parametrize("keys", KEYS, ids=str)
def test_a_copy_goes_its_own_way_and_a_reset_forgets_the_rows(keys):
    accumulator = filled(keys, threshold=0.3)
    before = results(accumulator.report())
    for other in (accumulator.copy(), copy.copy(accumulator), copy.deepcopy(accumulator)):
        other.update(LABELS[::-1], SCORES, **keys)
        assert (other.rows, other.report().roc_auc) == (8, 0.5)
        with pytest.raises(ValueError, match="same rows"):
            accumulator.merge(other)
    assert results(accumulator.report()) == before
    earlier = accumulator.copy()
    accumulator.reset()
    assert accumulator.rows == 0
    accumulator.update(LABELS, SCORES, **keys)
    assert results(accumulator.report()) == before
    assert accumulator.merge(earlier).rows == 8


def test_a_batch_with_other_columns_or_a_bad_value_adds_nothing():
    accumulator = filled({"by": SITES}, max_slices=4)
    before = accumulator.report().to_dict()
    for message, keywords in {
        'no column "by"': {},
        "no use for the column 'other'": {"by": {"by": SITES, "other": SITES}},
        "has no gauc=, and the batch": {"by": SITES, "gauc": USERS},
        "more than 4 slices": {"by": ["c", "d", "e", "f"]},
        "index 3": {"by": ["c", "d", "c", "d"], "sample_weight": None, "y_score": [1, 1, 1, None]},
        "the scores": {"by": SITES, "y_score": MODELS},
    }.items():
        with pytest.raises(ValueError, match=message):
            accumulator.update(**{"y_true": LABELS, "y_score": SCORES} | keywords)
        assert accumulator.report().to_dict() == before
    # The slices of the refused batches take up none of the four.
    accumulator.update(LABELS, SCORES, by=["x", "y", "x", "y"])
    assert [result.slice.get("by") for result in accumulator.report().results] == [None, "a", "b", "x", "y"]


def test_a_refused_first_batch_settles_nothing():
    accumulator = Accumulator()
    with pytest.raises(ValueError, match="missing"):
        accumulator.update(LABELS, {"a": [1, 1, 1, None]}, SCORES, by=SITES, gauc=USERS)
    accumulator.update(LABELS, SCORES)
    assert accumulator.report().to_dict() == holding(LABELS, SCORES).report().to_dict()


def test_other_columns_do_not_merge():
    assert_merge_is_refused(filled({"by": SITES}), filled({}), "by=")
    assert_merge_is_refused(filled({"gauc": USERS}), filled({}), "gauc=")
    assert_merge_is_refused(
        filled({}, MODELS), filled({}, MODELS, baseline="old", candidate="new"), "baseline"
    )
    pair = [
        filled({}, MODELS, baseline=first, candidate=second) for first, second in (MODELS, reversed(MODELS))
    ]
    assert_merge_is_refused(*pair, "order")
    many = [filled({"by": sites}, max_slices=3) for sites in (SITES, ["c", "d", "c", "d"])]
    assert_merge_is_refused(*many, "more than 3 slices")


def test_scores_merge_by_name():
    reordered = filled({"by": SITES}, dict(reversed(MODELS.items())))
    merged = filled({"by": SITES}, MODELS).merge(reordered).report()
    assert [(each.score, each.rows, each.roc_auc) for each in merged.results[::3]] == [
        ("old", 8, 0.25),
        ("new", 8, 0.75),
    ]


def test_times_do_not_pass_for_their_weeks():
    times = np.array(["2026-01-05", "2026-01-06", "2026-01-12", "2026-01-13"], "datetime64[D]")
    accumulator = Accumulator(by="week(time)")
    with pytest.raises(ValueError, match='no column "time"'):
        accumulator.update(LABELS, SCORES, by=times)
    accumulator.update(LABELS, SCORES, by={"time": times})
    assert [result.rows for result in accumulator.report().results] == [4, 2, 2]


def test_a_new_question_holds_for_one_report():
    accumulator = holding(LABELS, SCORES, threshold=0.3, require="roc_auc > 0.9")
    asked = accumulator.report(threshold=0.7, ci=0.9, require=None)
    assert (asked.thresholds[0]["tp"], asked.ci, asked.passed) == (1, 0.9, None)
    assert accumulator.threshold(maximize="f1").threshold == 0.35
    usual = accumulator.report()
    assert (usual.thresholds[0]["tp"], usual.ci, usual.passed) == (2, None, False)
    with pytest.raises(TypeError, match="logits"):
        accumulator.report(logits=True)
    with pytest.raises(ValueError, match="no baseline"):
        accumulator.compare()
    with pytest.raises(ValueError, match="binned method has counted at"):
        holding(LABELS, SCORES, method="binned").report(threshold=0.3)


@pytest.mark.parametrize("method", ["exact", "binned"])
def test_a_running_total_with_slices(method, command, payments, tmp_path):
    frame, path = pl.read_csv(payments), tmp_path / "total.state"
    columns = {"label": "fraud", "score": ["old", "new"], "by": "channel", "method": method}
    bineval.evaluate(data=frame[:2000], save_state=path, **columns)
    total = Accumulator.load(path, label="fraud")
    for batch in frame[2000:].iter_slices(1000):
        total.update(data=batch)
        total.report()
    total.save(path)
    assert command("eval", path)["results"] == approximately(results(bineval.evaluate(data=frame, **columns)))
    with pytest.raises(ValueError, match="gauc="):
        Accumulator.load(path, gauc="customer")
    with pytest.raises(ValueError, match="slices"):
        Accumulator.load(path, by="customer")


def test_the_state_of_a_comparison_has_the_counts_of_each_model(tmp_path):
    filled({"by": SITES, "gauc": USERS}, MODELS, baseline="old", candidate="new").save(tmp_path / "a.state")
    expected = results(bineval.evaluate(LABELS, MODELS, by=SITES))
    assert results(bineval.evaluate_files(tmp_path / "a.state")) == approximately(expected)


def test_rows_as_bytes_are_whole_or_refused():
    saved = filled({"gauc": USERS}).to_bytes()
    for place in range(len(saved)):
        for damaged in (saved[:place], saved[:place] + bytes([saved[place] ^ 1]) + saved[place + 1 :]):
            with pytest.raises(bineval.DataError):
                Accumulator.from_bytes(damaged)


def test_the_types_of_a_column_may_change_between_batches():
    accumulator = Accumulator()
    accumulator.update(LABELS, np.float32([0, 0.5, 0.25, 1]), gauc=USERS)
    accumulator.update(LABELS, [1, 0.5, 0.25, 0], gauc=["1", "x", "1", "x"])
    scores, users = [0, 0.5, 0.25, 1, 1, 0.5, 0.25, 0], ["1", "2", "1", "2", "1", "x", "1", "x"]
    assert accumulator.report().gauc == bineval.evaluate(LABELS * 2, scores, gauc=users).gauc


@pytest.mark.skipif(not os.path.exists("/proc/self/task"), reason="it counts threads in /proc")
def test_accumulators_share_their_threads_and_their_budget(script, tmp_path):
    source = """
import os, sys, bineval, numpy as np
random = np.random.default_rng(0)
labels, scores = random.random(400_000) < 0.5, random.random(400_000)
def spilled():
    links = [f"/proc/self/fd/{name}" for name in os.listdir("/proc/self/fd")]
    return [os.stat(link).st_size for link in links if os.path.realpath(link).startswith(sys.argv[1])]
every = [bineval.Accumulator(threads=1, memory="120M", spill_dir=sys.argv[1]) for _ in range(30)]
for each in every:
    each.update(labels, scores)
auc = bineval.metrics.roc_auc_score(labels, scores)
print(len(os.listdir("/proc/self/task")) < 2 * os.cpu_count() + 10, [size > 50e6 for size in spilled()])
print(all(each.report().roc_auc == auc for each in every))
"""
    assert script(source, tmp_path).splitlines() == ["True [True]", "True"]


def test_a_reversal_stays_with_its_score():
    reversed_one = Accumulator(score="old", lower_is_positive="old")
    empty = Accumulator.from_bytes(reversed_one.to_bytes())
    empty.update(LABELS, {"new": SCORES})
    assert empty.report().roc_auc == 0.75
    reversed_one.update(LABELS, SCORES)
    loaded = Accumulator.from_bytes(reversed_one.to_bytes())
    loaded.reset()
    with pytest.raises(ValueError, match="the scores"):
        loaded.update(LABELS, {"new": SCORES})
    loaded.update(LABELS, SCORES)
    assert loaded.report().roc_auc == 0.25


def test_names_need_be_given_only_once():
    accumulator, data = Accumulator(), {"y": LABELS, "s": SCORES, "w": USERS, "site": SITES}
    accumulator.update(data=data, label="y", score="s", weight="w", by="site")
    accumulator.update(data=data)
    assert [each.thresholds[0]["tp"] for each in accumulator.report().results] == [4, 0, 4]
