"""The search for a threshold, and curves, give what the command gives."""

import json
import pickle
import re
import subprocess

import numpy as np
import polars as pl
import pytest
from sklearn.metrics import precision_recall_curve, roc_curve

import bineval
from bineval import _keywords

LABELS, SCORES = [0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8]
COLUMNS = ["--label=fraud", "--score=old", "--score=new", "--by=channel"]


@pytest.mark.parametrize(
    ("keywords", "flags"),
    [
        ({"maximize": "f1"}, "--maximize f1"),
        ({"maximize": "fbeta", "beta": 2, "min_rows": 1500}, "--maximize fbeta --beta 2 --min-rows 1500"),
        ({"minimize": "cost", "cost_fp": 1, "cost_fn": 20}, "--minimize cost --cost-fp 1 --cost-fn 20"),
        (
            {"maximize": "recall", "subject_to": ["precision>=0.6", "tp>=9"]},
            "--maximize recall --subject-to precision>=0.6 --subject-to tp>=9",
        ),
        ({"maximize": "mcc", "method": "binned"}, "--maximize mcc --method binned"),
    ],
)
def test_thresholds_equal_the_command(keywords, flags, command, payments):
    expected = command("threshold", payments, *COLUMNS, *flags.split())
    report = bineval.threshold_files(payments, label="fraud", score=["old", "new"], by="channel", **keywords)
    assert report.to_dict() == expected
    report = bineval.threshold("fraud", ["old", "new"], data=pl.read_csv(payments), by="channel", **keywords)
    assert report.to_dict()["results"] == expected["results"]
    assert [choice.point for choice in report.results] == [each["point"] for each in expected["results"]]
    assert report.passed == expected["passed"]


def test_the_search_sees_every_score():
    random = np.random.default_rng(0)
    scores = random.random(50_000)
    labels = random.random(len(scores)) < scores**3
    precision, recall, _ = precision_recall_curve(labels, scores)
    found = bineval.threshold(labels, scores, maximize="recall", subject_to="precision >= 0.95")
    assert found.point["recall"] == recall[precision >= 0.95].max()
    assert (scores >= found.threshold).sum() == found.point["predicted_positive"]
    assert "highest recall with precision >= 0.95" in repr(found)


def test_a_goal_that_cannot_be_met():
    report = bineval.threshold(LABELS, SCORES, maximize="recall", subject_to="tp >= 3")
    assert (report.passed, report.threshold, report.point, report.nearest["tp"]) == (False, None, None, 2)


@pytest.mark.parametrize("points", [None, 5, "all"])
@pytest.mark.parametrize("kind", ["roc", "pr", "det", "gains", "calibration"])
def test_curves_equal_the_command(kind, points, command, payments):
    expected = command("curve", kind, payments, *COLUMNS, f"--points={points or 1000}")
    keywords = {"by": "channel", "points": points}
    of_files = bineval.curve_files(kind, payments, label="fraud", score=["old", "new"], **keywords)
    in_memory = bineval.curve(kind, "fraud", ["old", "new"], data=pl.read_csv(payments), **keywords)
    assert of_files.to_dict().keys() == expected.keys()
    for report in (of_files, in_memory, pickle.loads(pickle.dumps(of_files))):
        for curve, printed in zip(report.results, expected["results"], strict=True):
            assert (curve.kind, curve.score, curve.slice) == (kind, printed["score"], printed["slice"])
            assert list(curve.points) == list(printed["points"][0])
            for name, values in curve.points.items():
                wanted = np.array([point[name] for point in printed["points"]], float)
                np.testing.assert_allclose(values, wanted, rtol=1e-12)


def test_all_the_points_of_a_weighted_slice():
    random = np.random.default_rng(1)
    scores, weights = random.random((2, 5000))
    labels, group = random.random(5000) < scores, random.integers(2, size=5000)
    curve = bineval.curve("roc", labels, scores, weights, by=group, points="all").results[2]
    rows = group == int(curve.slice["by"])
    expected = roc_curve(labels[rows], scores[rows], sample_weight=weights[rows], drop_intermediate=False)
    np.testing.assert_allclose([curve.points[name] for name in ("fpr", "tpr", "threshold")], expected)


def test_files_are_written(tmp_path):
    bineval.curve("roc", LABELS, SCORES, at="fpr <= 0.1", plot=tmp_path / "roc.svg")
    assert "Cut-off" in (tmp_path / "roc.svg").read_text()
    state, output = tmp_path / "saved.state", tmp_path / "found.json"
    report = bineval.threshold(LABELS, SCORES, maximize="f1", output=output, save_state=state)
    assert json.loads(output.read_text()) == report.to_dict()
    assert bineval.threshold_files(state, maximize="f1").threshold == report.threshold == 0.35


def test_the_goal_may_be_in_a_file(payments, tmp_path):
    (tmp_path / "flags.toml").write_text('label = "fraud"\nmaximize = "recall"\nsubject-to = ["fp<=10"]')
    report = bineval.threshold_files(payments, score="new", config=tmp_path / "flags.toml")
    assert report.point["fp"] == 10


@pytest.mark.parametrize(
    ("name", "idle"),
    [
        ("threshold", {"ece_bins", "ece_binning"}),
        ("curve", set()),
        ("eval", set()),
        ("discover", {"baseline", "candidate"}),
    ],
)
def test_the_keywords_are_the_flags(name, idle, binary):
    usage = subprocess.check_output([binary, name, "-h"], text=True)
    flags = {flag.replace("-", "_") for flag in re.findall(r"^ +--([a-z-]+)", usage, re.MULTILINE)}
    # The flag repeats, and the keyword takes them all.
    flags ^= {"storage_option", "storage_options"}
    hinted = _keywords.names(_keywords.OF_FUNCTIONS[name.replace("eval", "evaluate") + "_files"])
    assert flags - idle - {"label", "score", "format", "config"} == hinted - {"curves"}


@pytest.mark.parametrize(
    ("keywords", "error", "message"),
    [
        ({}, bineval.UsageError, "either maximize= or minimize="),
        ({"maximize": "f1", "minimize": "fpr"}, bineval.UsageError, "either"),
        ({"maximize": "auc"}, bineval.UsageError, "maximize="),
        ({"minimize": "cost"}, bineval.UsageError, "cost_fp="),
        ({"maximize": "f1", "subject_to": "recall"}, bineval.UsageError, "subject_to="),
        ({"maximize": "f1", "subject_to": [0.9]}, TypeError, "subject_to takes text"),
        ({"maximize": "f1", "subject_to": [None]}, TypeError, "subject_to takes text"),
        ({"maximize": "f1", "ci": 0.9}, TypeError, "'ci'.*evaluate, compare"),
    ],
)
def test_bad_goals(keywords, error, message):
    with pytest.raises(error, match=message):
        bineval.threshold(LABELS, SCORES, **keywords)


@pytest.mark.parametrize(
    ("kind", "keywords", "error", "message"),
    [
        ("rok", {}, bineval.UsageError, "nearest are roc"),
        (LABELS, {}, TypeError, "kind of curve"),
        ("roc", {"points": 1}, bineval.UsageError, "points= must be at least 2"),
        ("roc", {"points": 2.5}, bineval.UsageError, "points=.*whole number"),
        ("roc", {"plot": "roc.png"}, bineval.UsageError, "SVG"),
        ("roc", {"html": "roc.html"}, TypeError, "'html'"),
        ("calibration", {"at": "fpr<0.1"}, bineval.UsageError, "no thresholds for at="),
    ],
)
def test_bad_curves(kind, keywords, error, message):
    with pytest.raises(error, match=message):
        bineval.curve(kind, LABELS, SCORES, **keywords)
