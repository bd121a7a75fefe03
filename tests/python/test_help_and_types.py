"""`help()` has every keyword, and the types of options and results are true and precise."""

import inspect
import pydoc
import subprocess
import sys

import pytest

import bineval
from bineval import _help, typing

LABELS, SCORES = [0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8]


def public_functions():
    for module in (bineval, bineval.metrics):
        members = [getattr(module, name) for name in module.__all__]
        yield from _help.functions(each for each in members if inspect.isfunction(each))
    yield from _help.functions([bineval.Accumulator])


@pytest.mark.parametrize("function", [*public_functions()], ids=lambda function: function.__qualname__)
def test_help_has_every_argument(function):
    lines = (function.__doc__ or "").splitlines()
    assert [name for name in _help.arguments(function) if name not in lines] == []


def test_help_lists_what_a_function_takes_and_no_more():
    text = pydoc.render_doc(bineval.threshold)
    assert "subject_to\n" in text and "precision >= 0.9" in text and "spill_dir\n" in text
    assert "require\n" not in text and "no_header\n" not in text


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: bineval.evaluate(LABELS, SCORES, against_where="a=1"), "'against_where'.* compare"),
        (lambda: bineval.compare(LABELS, SCORES, SCORES, save_state="a.state"), "'save_state'.* evaluate"),
        (lambda: bineval.curve("roc", LABELS, SCORES, cluster=LABELS), "'cluster'"),
        (lambda: bineval.evaluate(LABELS, SCORES, maximize="f1"), "'maximize'.* threshold"),
    ],
)
def test_what_a_function_cannot_do_is_refused_by_name(call, message):
    with pytest.raises(TypeError, match=message):
        call()


def assert_has_the_keys(hinted, least, most):
    assert (set(least), set(most)) == (hinted.__required_keys__, set(hinted.__annotations__))


def test_the_types_have_the_keys_of_results():
    data = {"y": LABELS * 4, "s": SCORES * 4, "user": [*range(4)] * 4, "day": [1] * 8 + [2] * 8}
    everything = {"beta": 2, "cost_fp": 1, "cost_fn": 1, "at": "fpr<0.6", "gauc": "user", "title": "T"}
    everything |= {"lower_is_positive": "s", "where": "day=2", "against_where": "day=1"}
    plain = bineval.evaluate(LABELS, SCORES, method="binned", require="ks>0")
    full = bineval.compare("y", score="s", data=data, **everything)
    assert_has_the_keys(typing.Point, plain.thresholds[0], full.candidate.thresholds[0])
    logged = [
        "join",
        "on",
        "on_position",
        "unmatched",
        "events",
        "trials",
        "cost_fp_column",
        "cost_fn_column",
    ]
    logged += ["negative_rate", "train_negative_rate"]
    assert_has_the_keys(typing.Run, plain.run, [*full.run, "against", *logged])
    assert_has_the_keys(typing.Deltas, [], full.delta)
    assert_has_the_keys(typing.RateDeltas, [], full.delta["at"][0])
    assert_has_the_keys(typing.Verdict, plain.gates[0], [*plain.gates[0], "score", "slice"])
    for hinted, found in [
        (typing.Best, plain.best),
        (typing.Bounds, plain.bounds["roc_auc"]),
        (typing.Interval, full.candidate.intervals["brier"] or full.candidate.intervals["roc_auc"]),
        (typing.Delta, full.delta["roc_auc"]),
    ]:
        assert_has_the_keys(hinted, found, found)


# Strict mypy fails on an `ignore` that is not needed, so each of those lines must be an error.
PROGRAM = """
from typing import assert_type

import numpy as np
from numpy.typing import NDArray

import bineval
from bineval.typing import Delta, EvaluateOptions, Interval, Point, Verdict

labels, scores = [0, 1], [0.2, 0.7]
shared: EvaluateOptions = {"ci": 0.9, "require": ["ks > 0.1"]}
report = bineval.evaluate(labels, scores, **shared)
assert_type(report.roc_auc, float | None)
assert_type(report.thresholds[0]["recall"], float | None)
assert_type(report.results[0].intervals["roc_auc"], Interval | None)
assert_type(report.best["f1"], Point | None)
assert_type(report.gates[0], Verdict)
assert_type(report.run["inputs"], list[str] | None)
assert_type(report.to_flat_dict(), dict[str, float])
assert_type(bineval.compare(labels, scores, scores).delta["roc_auc"], Delta | None)
assert_type(bineval.threshold(labels, scores, maximize="f1").results[0].point, Point | None)
assert_type(bineval.curve("roc", labels, scores, points="all").points["fpr"], NDArray[np.float64])

report.thresholds[0]["recal"]  # type: ignore[typeddict-item]
bineval.evaluate(labels, scores, against_where="a = 1")  # type: ignore[call-arg]
bineval.evaluate(labels, scores, method="fast")  # type: ignore[arg-type]
bineval.threshold_files("a.csv", maximize="f1", ci=0.9)  # type: ignore[call-arg]
bineval.curve("auc", labels, scores)  # type: ignore[arg-type]
"""


def test_a_program_passes_strict_mypy(root, tmp_path):
    pytest.importorskip("mypy")
    (tmp_path / "program.py").write_text(PROGRAM)
    # The libraries of data frames are not followed, since that would take most of the time.
    settings = f"""
[mypy]
strict = True
mypy_path = {root / "crates/python/python"}
[mypy-pandas.*,polars.*,pyarrow.*]
follow_imports = skip
ignore_missing_imports = True
"""
    (tmp_path / "mypy.ini").write_text(settings)
    line = [sys.executable, "-m", "mypy", "program.py"]
    done = subprocess.run(line, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
