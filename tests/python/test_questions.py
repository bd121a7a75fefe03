"""Operating points, reversed scores, several candidates, two samples and files of flags, as the command has them."""

import json
import pickle

import pandas as pd
import pytest

import bineval


@pytest.fixture(scope="module")
def frame(payments):
    return pd.read_csv(payments)


def test_an_operating_point_is_the_threshold_that_it_names(frame):
    report = bineval.evaluate(
        frame.fraud, frame.new, at=["fpr <= 0.01", "precision > 1"], cost_fp=1, cost_fn=9
    )
    point, unmet = report.at
    given = bineval.evaluate(frame.fraud, frame.new, threshold=point["threshold"], cost_fp=1, cost_fn=9)
    assert (point, unmet) == (given.thresholds[0], None)
    assert point["cost"] == point["fp"] + 9 * point["fn"]
    assert report.cells == "rows"


def test_a_reversed_score_stays_so_in_a_pickled_accumulator(frame):
    shard = bineval.Accumulator(score="distance", lower_is_positive="distance")
    shard.update(frame.fraud, -frame.new)
    total = bineval.Accumulator().merge(pickle.loads(pickle.dumps(shard)))
    assert (
        pickle.loads(pickle.dumps(total)).report().roc_auc == bineval.evaluate(frame.fraud, frame.new).roc_auc
    )


def test_several_candidates_come_in_turn_and_their_failures_are_named(frame):
    candidates = {"new": frame.new, "balanced": frame.balanced}
    report = bineval.compare(frame.fraud, frame.old, candidates, require="delta.log_loss < 0")
    assert [result.candidate.score for result in report.results] == list(candidates)
    assert [(gate["passed"], gate.get("score")) for gate in report.gates] == [
        (True, None),
        (False, "balanced"),
    ]
    by_name = bineval.compare("fraud", "old", list(candidates), data=frame)
    assert by_name.results[1].delta == report.results[1].delta


def test_a_sample_that_lacks_a_slice_is_none(frame):
    report = bineval.compare(
        "fraud", score="new", data=frame, by="channel", where="channel = app", against_where="channel != app"
    )
    app = report.results[1]
    assert (app.slice, app.baseline, app.delta) == ({"channel": "app"}, None, {})
    assert app.candidate.roc_auc == report.candidate.roc_auc
    assert "app" in repr(report)


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"score": "new", "against_where": "amount > 10"}, "both samples"),
        ({"baseline": "old", "candidate": "new", "against_where": "amount > 10"}, "score="),
        ({"score": ["old", "new"]}, "baseline="),
    ],
)
def test_a_comparison_that_makes_no_sense_is_refused(frame, keywords, message):
    with pytest.raises(bineval.UsageError, match=message):
        bineval.compare("fraud", data=frame, **keywords)


def test_a_file_of_flags_serves_python_as_it_does_the_command(tmp_path, root, payments, command):
    gates = root / "examples/gates.toml"
    flags = ["--config", gates, "--candidate", "new", "--require", "candidate.rows>1e6", "--min-rows", 1500]
    printed = command("compare", payments, *flags)
    written = tmp_path / "report.json"
    report = bineval.compare_files(
        payments, config=gates, candidate="new", require="candidate.rows>1e6", min_rows=1500, output=written
    )
    assert [gate["passed"] for gate in report.gates] == [True, True, False]
    for found in (report.to_dict(), json.loads(written.read_text())):
        assert (found["run"], found["slices_hidden"]) == (printed["run"], 1)
        assert [gate["gate"] for gate in found["results"][0]["gates"]] == [
            gate["gate"] for gate in printed["results"][0]["gates"]
        ]


def test_an_unknown_flag_in_a_file_is_refused(tmp_path, payments):
    (tmp_path / "flags.toml").write_text("requires = []")
    with pytest.raises(bineval.UsageError, match="requires"):
        bineval.evaluate_files(payments, label="fraud", score="new", config=tmp_path / "flags.toml")


@pytest.mark.parametrize("value", [False, True, 0, ""])
def test_only_a_name_reverses_a_score(value):
    with pytest.raises(TypeError, match="names of scores"):
        bineval.Accumulator(lower_is_positive=value)


def test_a_failure_past_the_top_is_among_the_gates(frame):
    report = bineval.evaluate(
        "fraud", "old", data=frame, by="channel", require_slices="roc_auc > 0.8", sort="roc_auc:desc", top=1
    )
    assert (report.passed, len(report.results)) == (False, 2)
    assert [gate["slice"] for gate in report.gates] == [{"channel": "app"}]


def test_a_gate_with_no_slice_left_to_judge_is_pointed_out(frame):
    with pytest.warns(UserWarning, match="min_rows= hides every slice"):
        report = bineval.evaluate(
            "fraud", "old", data=frame, by="channel", require_slices="rows < 0", min_rows=1e6
        )
    assert "no slice" in repr(report).splitlines()[0]


def test_periods_and_bands_are_those_of_pandas(frame):
    timed = frame.assign(time=pd.to_datetime(frame.time))
    report = bineval.evaluate("fraud", "new", data=timed, by="week(time),bins(amount,20)")
    weeks = timed.time.dt.to_period("W").dt.start_time.dt.strftime("%Y-%m-%d")
    expected = timed.groupby([weeks, timed.amount >= 20]).fraud.sum()
    assert [(result.slice["week(time)"], result.positives) for result in report.results[1:]] == [
        (week, positives) for (week, _), positives in expected.items()
    ]
