"""Operating points, reversed scores, several candidates, two samples and files of flags, as the command has them."""

import json
import pickle

import pandas as pd
import pytest

import bineval


@pytest.fixture(scope="module")
def frame(payments):
    return pd.read_csv(payments, float_precision="round_trip")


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
