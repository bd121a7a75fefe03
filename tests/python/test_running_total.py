"""Of two jobs that load, update and save one state, the later fails and no rows are lost."""

import pytest
from accumulators import LABELS, SCORES, holding, pickled, saved

import bineval
from bineval import Accumulator


@pytest.fixture
def total(tmp_path):
    return saved(holding(LABELS, SCORES), tmp_path / "total.state")


@pytest.mark.parametrize(
    "passed_on",
    [lambda loaded: loaded, lambda loaded: Accumulator().merge(loaded), pickled],
    ids=["itself", "merged", "pickled"],
)
def test_the_second_to_save_fails_and_can_run_again(total, passed_on):
    first, second = Accumulator.load(total), passed_on(Accumulator.load(total))
    first.update([1], [0.9])
    second.update([0], [0.2])
    written = saved(first, total).read_bytes()
    with pytest.raises(ValueError, match="another run has written it"):
        second.save(total)
    assert (total.read_bytes(), list(total.parent.iterdir()), second.rows) == (written, [total], 5)

    again = Accumulator.load(total)
    again.update([0], [0.2])
    report = bineval.evaluate_files(saved(again, total))
    assert (report.rows, report.roc_auc) == (6, 8 / 9)


def test_a_run_on_files_counts_as_another_job(total, monkeypatch):
    monkeypatch.chdir(total.parent)
    loaded = Accumulator.load(total.name)
    bineval.evaluate_files([total, saved(holding([1], [0.9]), "day.state")], save_state=total)
    with pytest.raises(ValueError, match="another run has written it"):
        loaded.save(total)
    assert bineval.evaluate_files(total).rows == 5
    assert bineval.evaluate_files(saved(loaded, "elsewhere.state")).rows == 4


def test_one_job_saves_as_often_as_it_likes(total):
    job = Accumulator.load(total)
    for rows in (5, 6, 7):
        job.update([1], [0.9])
        assert bineval.evaluate_files(saved(job, total)).rows == rows
    total.unlink()
    assert bineval.evaluate_files(saved(job, total)).roc_auc == 0.9
