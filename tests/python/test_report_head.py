"""A report says what it is of, and its gates show every failure."""

import pytest

import bineval

# `good` ranks the channel "web" backwards, and `bad` does so with both.
DATA = {
    "y": [0, 1, 0, 1, 0, 1],
    "good": [0.1, 0.9, 0.2, 0.8, 0.6, 0.5],
    "bad": [0.9, 0.1, 0.8, 0.2, 0.6, 0.5],
    "channel": ["app"] * 4 + ["web"] * 2,
}
NOTHING = {"version": bineval.__version__} | dict.fromkeys(["inputs", "label", "positive", "weight", "where"])


def test_the_run_of_files(payments):
    keywords = {"label": "fraud", "positive": 0, "weight": "old", "where": ["channel=web", "new > 0"]}
    expected = NOTHING | keywords | {"inputs": [str(payments)], "positive": "0"}
    for report in (
        bineval.evaluate_files(payments, score="new", **keywords),
        bineval.compare_files(payments, baseline="old", candidate="new", **keywords),
    ):
        assert report.run == report.to_dict()["run"] == expected
        assert all("payments.csv" in shown for shown in (repr(report), report._repr_html_()))


def test_the_run_of_rows_in_memory():
    report = bineval.evaluate("y", "good", "bad", data=DATA, where="channel=app")
    assert report.run == NOTHING | {"label": "y", "weight": "bad", "where": ["channel=app"]}


def test_the_run_of_an_accumulator_and_of_its_state(tmp_path):
    accumulator, state = bineval.Accumulator(positive="web"), tmp_path / "web.state"
    accumulator.update(DATA["channel"], DATA["good"])
    accumulator.save(state)
    assert accumulator.report().run == NOTHING | {"positive": "web"}
    assert bineval.evaluate_files(state).run == NOTHING | {"inputs": [str(state)], "positive": "web"}


def verdicts(report):
    return [(gate.get("score"), gate.get("slice"), gate["value"], gate["passed"]) for gate in report.gates]


@pytest.mark.parametrize("each_slice", [False, True])
def test_gates_show_a_failed_slice(each_slice):
    keywords = {"by": "channel", "require": "roc_auc > 0.5", "require_each_slice": each_slice}
    report = bineval.evaluate("y", "good", data=DATA, **keywords)
    whole, failures = (None, None, 8 / 9, True), [("good", {"channel": "web"}, 0, False)] * each_slice
    assert (report.passed, verdicts(report)) == (not each_slice, [whole, *failures])
    assert verdicts(report.results[0]) == [whole]


def test_gates_show_a_failure_of_another_score():
    report = bineval.evaluate("y", ["good", "bad"], data=DATA, require="roc_auc > 0.5")
    assert (report.passed, verdicts(report)) == (False, [(None, None, 8 / 9, True), ("bad", {}, 0, False)])


def test_the_gates_of_a_comparison_show_a_failed_slice():
    keywords = {"by": "channel", "require": "delta.roc_auc > 0", "require_each_slice": True}
    report = bineval.compare("y", "bad", "good", data=DATA, **keywords)
    expected = [(None, None, pytest.approx(8 / 9), True), (None, {"channel": "web"}, 0, False)]
    assert (report.passed, verdicts(report)) == (False, expected)
