"""No row counts twice unless that is asked for, and equal rows from separate runs are no repeat."""

import copy
import shutil

import pytest
from accumulators import LABELS, SCORES, assert_merge_is_refused, holding, pickled, saved

import bineval
from bineval import Accumulator

REPEAT = "same rows.*allow_repeats=True"


@pytest.mark.parametrize(
    "copied", [copy.copy, copy.deepcopy, pickled, lambda rows: Accumulator().merge(rows)]
)
def test_a_copy_is_refused_even_after_more_rows(copied):
    original = holding(LABELS, SCORES)
    duplicate = copied(original)
    assert_merge_is_refused(original, duplicate, REPEAT)
    duplicate.update([1], [0.9])
    assert_merge_is_refused(original, duplicate, REPEAT)


def test_a_second_merge_is_refused():
    day = holding(LABELS, SCORES)
    total = holding(LABELS, SCORES).merge(day)
    assert (total.rows, total.report().roc_auc) == (8, 0.75)
    assert_merge_is_refused(total, day, REPEAT)
    assert_merge_is_refused(pickled(total), holding([1], [0.9]).merge(day), REPEAT)


def test_a_state_is_refused_beside_its_later_self(tmp_path):
    accumulator = holding(LABELS, SCORES)
    early = saved(accumulator, tmp_path / "early.state")
    accumulator.update([1], [0.9])
    late = saved(accumulator, tmp_path / "late.state")
    assert_merge_is_refused(accumulator, Accumulator.load(early), REPEAT)
    assert_merge_is_refused(Accumulator.load(late), Accumulator.load(early), REPEAT)
    with pytest.raises(ValueError, match=r"early\.state.*late\.state.*allow_repeats=True"):
        bineval.evaluate_files([early, late])
    report = bineval.evaluate_files([early, late], allow_repeats=True)
    assert (report.rows, report.roc_auc) == (9, 0.8)


def test_a_copied_state_of_arrays_is_refused(tmp_path):
    states = [tmp_path / "first.state", tmp_path / "second.state"]
    for state in states:
        bineval.evaluate(LABELS, SCORES, save_state=state)
    assert bineval.evaluate_files(states).rows == 8
    shutil.copy(*states)
    with pytest.raises(ValueError, match=r"first\.state.*second\.state"):
        bineval.evaluate_files(states)


def test_allow_repeats_counts_them():
    day, total = holding(LABELS, SCORES), holding([1], [0.9], allow_repeats=True)
    report = pickled(total.merge(day)).merge(day).report()
    assert (report.positives, report.negatives, report.roc_auc) == (5, 4, 0.8)


def test_a_file_counts_twice_only_on_request(payments):
    keywords = {"label": "fraud", "score": "new"}
    with pytest.raises(ValueError, match=r"payments\.csv.*allow_repeats=True"):
        bineval.evaluate_files([payments] * 2, **keywords)
    twice = bineval.evaluate_files([payments] * 2, allow_repeats=True, **keywords)
    assert (twice.rows, twice.roc_auc) == (10_000, bineval.evaluate_files(payments, **keywords).roc_auc)


@pytest.mark.parametrize("copied", [copy.deepcopy, pickled])
def test_copies_of_an_empty_accumulator_merge(copied):
    total = holding([], [])
    for label, score, shard in [(*row, copied(total)) for row in zip(LABELS, SCORES, strict=True)]:
        shard.update([label], [score])
        total.merge(shard)
    assert (total.rows, total.report().roc_auc) == (4, 0.75)


@pytest.mark.parametrize(("inherited", "expected"), [(0, "4 0.75"), (1, "same rows")])
def test_forks_merge_only_if_they_inherited_no_rows(script, inherited, expected):
    source = f"""
import functools, multiprocessing
from bineval import Accumulator

shard = Accumulator()
shard.update([1] * {inherited}, [0.9] * {inherited})

def count(row):
    shard.update(row[:1], row[1:])
    return shard

with multiprocessing.get_context("fork").Pool(2, maxtasksperchild=1) as pool:
    shards = pool.map(count, zip({LABELS}, {SCORES}), chunksize=1)
try:
    report = functools.reduce(Accumulator.merge, shards).report()
    print(report.rows, report.roc_auc)
except ValueError as error:
    print(error)
"""
    assert expected in script(source)
