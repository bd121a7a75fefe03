"""Four rows with a ROC AUC of 0.75, and the ways in which an accumulator travels."""

import pickle

import pytest

from bineval import Accumulator

LABELS, SCORES = [0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8]
PETS = ["dog", "dog", "cat", "cat"]


def holding(*columns, **options):
    accumulator = Accumulator(**options)
    accumulator.update(*columns)
    return accumulator


def pickled(accumulator):
    return pickle.loads(pickle.dumps(accumulator))


def saved(accumulator, path):
    accumulator.save(path)
    return path


def assert_merge_is_refused(ours, theirs, message):
    """Both have rows, and both stay as they were."""
    before = ours.report().to_dict(), theirs.report().to_dict()
    for first, second in [(ours, theirs), (theirs, ours)]:
        with pytest.raises(ValueError, match=message):
            first.merge(second)
    assert (ours.report().to_dict(), theirs.report().to_dict()) == before
