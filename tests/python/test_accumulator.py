"""No split, merge, pickle or state file changes a result, and a refused call changes nothing."""

import pickle

import numpy as np
import polars as pl
import pytest
from accumulators import LABELS, SCORES, holding
from hypothesis import given
from hypothesis import strategies as st

import bineval
from bineval import Accumulator


@given(st.lists(st.integers(0, 60), max_size=4), st.booleans(), st.sampled_from(["f4", "f8"]))
def test_any_split_gives_the_result_of_the_whole(cuts, is_weighted, dtype):
    random = np.random.default_rng(0)
    columns = [random.random(60) < 0.4, random.random(60).round(1).astype(dtype), random.random(60)]
    columns = columns[: 2 + is_weighted]
    updated, merged = Accumulator(), Accumulator()
    for batch in zip(*(np.split(column, sorted(cuts)) for column in columns), strict=True):
        updated.update(*batch)
        merged.merge(pickle.loads(pickle.dumps(holding(*batch))))
    expected = pytest.approx(bineval.evaluate(*columns).metrics, rel=1e-12)
    assert updated.report().metrics == expected
    assert merged.report().metrics == expected


@pytest.mark.parametrize("method", ["exact", "binned"])
def test_a_pickle_keeps_the_options(method):
    options = {
        "positive": "cat",
        "missing": "drop",
        "threshold": iter([0.3]),
        "logits": True,
        "method": method,
    }
    accumulator = pickle.loads(
        pickle.dumps(holding(["dog", "dog", None], [0.1, 0.4, 1], score="s", **options))
    )
    accumulator.update(["cat", "cat"], [0.35, 0.8])
    report = accumulator.report()
    assert (report.score, report.method, report.rows, report.rows_dropped) == ("s", method, 4, 1)
    assert (report.roc_auc, report.thresholds[0]["fp"]) == (0.75, 1)
    assert len(report.curve("roc")["fpr"]) == 5
    assert repr(accumulator) == "Accumulator(score='s', rows=4)"


def test_states_pass_to_and_from_the_command(command, payments, tmp_path):
    data, ours, theirs = pl.read_csv(payments), tmp_path / "ours.state", tmp_path / "theirs.state"
    expected = command("eval", payments, "--label=fraud", "--score=new", "--save-state", theirs)["results"][0]
    holding(data["fraud"], data["new"], score="new").save(ours)
    assert command("eval", ours)["results"][0]["metrics"] == pytest.approx(expected["metrics"], rel=1e-12)
    both = Accumulator.load(theirs).merge(Accumulator.load(ours)).report()
    assert (both.score, both.rows, both.roc_auc) == ("new", 10_000, expected["metrics"]["roc_auc"])
    assert bineval.evaluate_files([ours, theirs]).rows == 10_000


def test_a_refused_call_changes_nothing():
    accumulator = holding(LABELS, SCORES)
    before, late_nan = accumulator.report().to_dict(), np.append(np.ones(300_000), np.nan)
    for message, call in {
        "index 300000": lambda: accumulator.update(np.ones(len(late_nan), int), late_nan),
        "weighted and unweighted": lambda: accumulator.update(LABELS, SCORES, SCORES),
        "weight": lambda: accumulator.merge(holding(LABELS, SCORES, SCORES)),
        "other": lambda: accumulator.merge(holding(LABELS, SCORES, score="other")),
        "logits": lambda: accumulator.merge(holding(LABELS, SCORES, logits=True)),
        "itself": lambda: accumulator.merge(accumulator),
    }.items():
        with pytest.raises(ValueError, match=message):
            call()
        assert accumulator.report().to_dict() == before


def test_no_rows_is_an_error():
    with pytest.raises(ValueError, match="no rows"):
        holding([], []).report()


def test_files_that_are_not_states(tmp_path):
    path = tmp_path / "data.csv"
    with pytest.raises(FileNotFoundError):
        Accumulator.load(path)
    path.write_text("label,score\n1,0.5\n")
    with pytest.raises(ValueError, match="not a saved state"):
        Accumulator.load(path)
    with pytest.raises(ValueError, match="not a state"):
        holding(LABELS, SCORES).save(path)
    assert path.read_text() == "label,score\n1,0.5\n"
