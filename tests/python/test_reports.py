"""Keywords do what the command's flags do, and a report holds what the command prints."""

import math
import os
import pickle
import subprocess
import sys

import numpy as np
import polars as pl
import pytest
from doors import approximately

import bineval

LABELS, SCORES = [0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8]

OPTIONS = [
    ({}, ""),
    ({"threshold": [0.2, -math.inf], "beta": 2}, "--threshold 0.2 --threshold -inf --beta 2"),
    ({"logits": True, "max_fpr": 0.1, "eps": 1e-3}, "--logits --max-fpr 0.1 --eps 1e-3"),
    ({"by": ["channel", ("channel", "fraud")]}, "--by channel --by channel,fraud"),
    ({"gauc": "customer", "where": "channel=web"}, "--gauc customer --where channel=web"),
    (
        {"cluster": "customer", "by": "channel", "weight": "old"},
        "--cluster customer --by channel --weight old",
    ),
    ({"ci": 0.9, "positive": 0, "threads": 1, "memory": "1G"}, "--ci 0.9 --positive 0"),
    (
        {"weight": "old", "weight_kind": "frequency", "ci": 0.9},
        "--weight old --weight-kind frequency --ci 0.9",
    ),
]


@pytest.mark.parametrize(("keywords", "flags"), [*OPTIONS, ({"method": "binned"}, "--method binned")])
def test_evaluations_equal_the_command(keywords, flags, command, payments):
    expected = approximately(
        command("eval", payments, "--label=fraud", "--score=old", "--score=new", *flags.split())
    )
    assert (
        bineval.evaluate_files(payments, label="fraud", score=["old", "new"], **keywords).to_dict()
        == expected
    )
    keywords, data = dict(keywords), pl.read_csv(payments)
    report = bineval.evaluate("fraud", ["old", "new"], keywords.pop("weight", None), data=data, **keywords)
    assert report.to_dict() == expected | {"files": 0, "run": expected["run"] | {"inputs": None}}


@pytest.mark.parametrize(("keywords", "flags"), OPTIONS)
def test_comparisons_equal_the_command(keywords, flags, command, payments):
    expected = command(
        "compare", payments, "--label=fraud", "--baseline=old", "--candidate=new", *flags.split()
    )
    report = bineval.compare_files([payments], label="fraud", baseline="old", candidate="new", **keywords)
    assert report.to_dict() == approximately(expected)


def test_compare_arrays():
    report = bineval.compare(LABELS, SCORES, [0.1, 0.3, 0.35, 0.8], require="delta.roc_auc > 0")
    assert (report.baseline.roc_auc, report.candidate.roc_auc, report.passed) == (0.75, 1, True)
    assert report.delta["roc_auc"]["value"] == 0.25
    assert report.candidate.curve("roc")["threshold"][3] == 0.3


def test_attributes():
    report = bineval.evaluate(LABELS, [1, 4, 3, math.inf], max_fpr=0.5, gauc=[1, 2, 1, 2], require="ks > 0.9")
    assert {name: getattr(report, name) for name in report.metrics} == report.to_dict()["results"][0][
        "metrics"
    ]
    assert (report.rows, report.positives, report.method, report.gauc) == (4, 2, "exact", 1)
    assert report.log_loss is None
    assert "logits=True" in report.undefined["log_loss"]
    assert report.best["youden"]["threshold"] == math.inf
    assert (report.passed, report.gates[0]["value"]) == (False, 0.5)
    assert pickle.loads(pickle.dumps(report)).to_dict() == report.to_dict()


@pytest.mark.parametrize("kind", ["roc", "pr", "det", "gains", "calibration"])
def test_curves_equal_the_command(kind, command, root):
    path = root / "datasets/breast_cancer.csv"
    report = bineval.evaluate_files(path, label="malignant", score=["logistic", "forest"])
    expected = command("curve", kind, path, "--label=malignant", "--score=forest")["results"][0]["points"]
    curve = report.results[1].curve(kind)
    assert list(curve) == list(expected[0])
    for name, values in curve.items():
        np.testing.assert_allclose(values, np.array([point[name] for point in expected], float), rtol=1e-12)


def test_curves_that_were_not_kept():
    for result in (
        bineval.evaluate(LABELS, SCORES, curves=False),
        bineval.evaluate(LABELS, SCORES, by=LABELS).results[1],
    ):
        with pytest.raises(ValueError, match="whole population"):
            result.curve("roc")


def test_users_text_stays_text(tmp_path):
    name = "<script>\x1b[31m"
    report = bineval.evaluate(LABELS, {name: SCORES}, by=[name] * 4, html=tmp_path / "page.html")
    assert "0.750000" in repr(report)
    assert "0.750000</td>" in report._repr_html_()
    assert "\x1b" not in repr(report) + report._repr_html_()
    assert "<script>" not in report._repr_html_()
    assert "0.750000" in (tmp_path / "page.html").read_text()


def test_a_float32_threshold_keeps_its_value():
    threshold = np.float32(0.7)
    assert bineval.evaluate([0, 1], [0, float(threshold)], threshold=threshold).thresholds[0]["tp"] == 1


def test_warnings_point_at_the_caller():
    with pytest.warns(UserWarning, match='positive= ?"2" never occurs') as caught:
        bineval.evaluate(LABELS, SCORES, positive=2, one_vs_rest=True)
    assert caught[0].filename == __file__


@pytest.mark.parametrize(
    ("keywords", "error", "message"),
    [
        ({"thresold": 1}, TypeError, "unexpected keyword 'thresold'"),
        ({"logits": "no"}, TypeError, "True or False"),
        ({"beta": [1, 2]}, TypeError, "one number"),
        ({"method": "fast"}, ValueError, "fast.*method=.*exact.*binned"),
        ({"ci": 95}, ValueError, "ci= is 95"),
        ({"backend": "gpu", "ci": 0.9}, ValueError, 'backend="cpu"'),
    ],
)
def test_bad_keywords(keywords, error, message):
    with pytest.raises(error, match=message):
        bineval.evaluate(LABELS, SCORES, **keywords)


@pytest.mark.filterwarnings("ignore:the adapter .* is software")
def test_gpu():
    scores = np.random.default_rng(0).random(10_000, np.float32)
    labels = scores + np.roll(scores, 1) > 1
    try:
        report = bineval.evaluate(labels, scores, backend="gpu", method="exact")
    except ValueError as error:
        if "adapter" not in str(error) or "CI" in os.environ:
            raise
        pytest.skip("there is no GPU adapter")
    assert (report.backend, report.roc_auc) == ("gpu", bineval.evaluate(labels, scores).roc_auc)


@pytest.mark.parametrize("flags", ["--score=new", "--score=new --require=ks>1", "--score=nothing", "--help"])
def test_the_package_has_the_command(flags, binary, payments):
    def run(*program):
        line = [*program, "eval", payments, "--label=fraud", *flags.split()]
        done = subprocess.run(line, capture_output=True, check=False)
        return done.returncode, done.stdout, done.stderr

    assert run(sys.executable, "-m", "bineval") == run(binary)
