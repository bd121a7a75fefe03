"""Each kind of fault has a class, and every keyword of the request can be given."""

import copy
import errno
import json
import os
import pickle
import sys

import numpy as np
import pytest

import bineval
from bineval import _keywords, _native

LABELS = [0, 0, 1, 1]
SCORES = [0.1, 0.4, 0.35, 0.8]


@pytest.mark.parametrize(
    ("kind", "scores", "keywords", "words"),
    [
        (bineval.UsageError, SCORES, {"beta": -1}, "beta= is -1"),
        (bineval.UsageError, SCORES, {"memory": "much"}, '"much" for memory='),
        (bineval.UsageError, SCORES, {"method": "fast"}, "for method=.*exact"),
        (bineval.DataError, [0.1, None, 0.3, 0.4], {}, 'index 1.*missing="drop"'),
        (bineval.DeviceError, SCORES, {"backend": "gpu", "adapter": "no such adapter"}, "GPU"),
        (bineval.ResourceError, SCORES, {"spill_dir": __file__}, "cannot spill"),
    ],
)
def test_each_cause_has_its_class(kind, scores, keywords, words):
    with pytest.raises(kind, match=words) as raised:
        bineval.evaluate(LABELS, scores, **keywords)
    assert isinstance(raised.value, bineval.Error)
    assert isinstance(raised.value, ValueError)
    assert type(pickle.loads(pickle.dumps(raised.value))) is kind


@pytest.mark.parametrize("read", [bineval.evaluate_files, bineval.Accumulator.load])
def test_a_missing_file_is_a_file_not_found_error_too(tmp_path, read):
    with pytest.raises(FileNotFoundError, match="absent") as raised:
        read(tmp_path / "absent")
    assert isinstance(raised.value, ValueError)
    assert raised.value.errno == raised.value.__cause__.errno == errno.ENOENT


def test_text_that_looks_like_a_flag_stays_as_it_is(tmp_path):
    with pytest.raises(bineval.NotFoundError, match="a --label b"):
        bineval.evaluate_files(tmp_path / "a --label b")


def test_every_hinted_keyword_is_a_field_of_the_request():
    hinted = set().union(*map(_keywords.names, _keywords.OF_FUNCTIONS.values()))
    beside_it = {"html", "output", "plot", "points", "maximize", "minimize", "subject_to"}
    assert hinted - json.loads(_native.DEFAULT_REQUEST).keys() == beside_it


@pytest.mark.skipif(sys.platform != "linux", reason="other systems need names in Unicode")
def test_a_path_need_not_be_unicode(tmp_path):
    path = os.fsdecode(os.fsencode(tmp_path) + b"/caf\xe9.state")
    bineval.evaluate(LABELS, SCORES, save_state=path)
    assert bineval.evaluate_files(path).roc_auc == 0.75


@pytest.mark.parametrize("copied", [lambda report: pickle.loads(pickle.dumps(report)), copy.deepcopy])
def test_a_copy_of_a_report_has_every_format(copied):
    report = bineval.evaluate(LABELS, {"a": SCORES, "b": SCORES[::-1]}, by=["x", "y", "x", "y"])
    other = copied(copied(report))
    assert (other.to_dict(), repr(other), other._repr_html_()) == (
        report.to_dict(),
        repr(report),
        report._repr_html_(),
    )
    assert np.array_equal(other.results[3].curve("roc")["tpr"], report.results[3].curve("roc")["tpr"])
    assert not np.array_equal(other.results[3].curve("roc")["tpr"], other.curve("roc")["tpr"])
