"""Joins, counts, sampling rates and row costs reach the engine through every door of Python."""

import pickle

import polars as pl
import pyarrow as pa
import pyarrow.dataset
import pytest

import bineval

SHOWN = {"id": [1, 2, 3, 4], "p": [0.1, 0.4, 0.35, 0.8]}
CLICKS = {"request": [4, 3, 9]}
LATE = {"score": "p", "on": "id=request", "unmatched": "negative"}
LABELS, SCORES = [0, 0, 1, 1], SHOWN["p"]
TABLES = {
    "mapping": dict,
    "polars": pl.DataFrame,
    "pandas": lambda columns: pl.DataFrame(columns).to_pandas(),
    "lazy": pl.LazyFrame,
    "dataset": lambda columns: pyarrow.dataset.dataset(pa.table(columns)),
    "reader": lambda columns: pa.table(columns).to_reader(),
}


def written(path, columns):
    pl.DataFrame(columns).write_csv(path)
    return path


def assert_late_labels(report):
    assert (report.rows, report.roc_auc) == (4, 0.75)
    assert report.join == report.to_dict()["join"] == {"matched": 2, "unmatched": 2, "unmatched_right": 1}


@pytest.mark.parametrize("table", TABLES.values(), ids=TABLES)
def test_either_side_may_be_a_table_or_a_file(table, tmp_path):
    shown, clicks = written(tmp_path / "shown.csv", SHOWN), written(tmp_path / "clicks.csv", CLICKS)
    assert_late_labels(bineval.evaluate(data=table(SHOWN), join=table(CLICKS), **LATE))
    assert_late_labels(bineval.evaluate(data=table(SHOWN), join=clicks, **LATE))
    assert_late_labels(bineval.evaluate_files(shown, join=table(CLICKS), **LATE))


def test_the_head_says_what_was_joined(command, tmp_path):
    shown, clicks = written(tmp_path / "shown.csv", SHOWN), written(tmp_path / "clicks.csv", CLICKS)
    report = bineval.evaluate_files(shown, join=[clicks], **LATE | {"on": {"id": "request"}})
    printed = command("eval", shown, "--score=p", "--join", clicks, "--on=id=request", "--unmatched=negative")
    assert (report.run, report.join) == (printed["run"], printed["join"])
    assert [report.run[key] for key in ("join", "on", "unmatched")] == [
        [str(clicks)],
        ["id=request"],
        "negative",
    ]
    assert_late_labels(pickle.loads(pickle.dumps(report)))
    assert "2 rows matched; 2 unmatched and taken as negative; 1 unmatched on" in repr(report)
    assert report.to_flat_dict()["join.unmatched_right"] == 1
    assert bineval.evaluate(LABELS, SCORES).join is None


def test_nothing_is_written_over_or_into_the_joined_side(tmp_path):
    folder = tmp_path / "clicks"
    folder.mkdir()
    clicks = written(folder / "clicks.csv", CLICKS)
    with pytest.raises(bineval.UsageError, match="one of the inputs"):
        bineval.evaluate(data=SHOWN, join=clicks, output=clicks, **LATE)
    with pytest.raises(bineval.UsageError, match="one of the inputs"):
        bineval.evaluate(data=SHOWN, join=clicks, **LATE).save(clicks)
    with pytest.raises(bineval.UsageError, match="inside an input folder"):
        bineval.evaluate(data=SHOWN, join=folder, save_state=folder / "day.state", **LATE)


def test_two_models_by_position():
    other = {"p": [0.1, 0.3, 0.6, 0.8], "y": LABELS}
    report = bineval.compare("y", "p", "p_right", data=SHOWN, join=other, on_position=True)
    assert report.delta["roc_auc"]["value"] == 0.25


def test_both_samples_are_joined_to_one_table(tmp_path):
    earlier = written(tmp_path / "earlier.csv", {"id": [9, 10], "p": [0.2, 0.7]})
    report = bineval.compare(data=SHOWN, against=earlier, join=CLICKS, **LATE)
    assert (report.baseline.roc_auc, report.candidate.roc_auc, report.join["matched"]) == (0, 0.75, 3)
    with pytest.raises(bineval.UsageError, match="join= can be read only once"):
        bineval.compare(data=SHOWN, against=earlier, join=TABLES["reader"](CLICKS), **LATE)


def test_events_and_trials_are_columns_like_the_others():
    summed = {"p": [0.2, 0.7], "clicks": [1, 2], "views": [3, 3]}
    expected = bineval.evaluate([1, 0, 0, 1, 1, 0], [0.2] * 3 + [0.7] * 3)
    named = bineval.evaluate(data=summed, score="p", events="clicks", trials="views")
    for report in (
        named,
        bineval.evaluate(y_score=summed["p"], events=summed["clicks"], trials=summed["views"]),
    ):
        assert (report.rows, report.metrics) == (6, pytest.approx(expected.metrics))
    assert [named.run[key] for key in ("label", "events", "trials")] == [None, "clicks", "views"]


def test_an_accumulator_takes_events_and_trials():
    accumulator = bineval.Accumulator(score="p", events="clicks", trials="views")
    accumulator.update(data={"p": [0.2], "clicks": [1], "views": [3]})
    accumulator.update(y_score=[0.7], events=[1], trials=[2])
    accumulator.update([1], [0.7])
    expected = bineval.evaluate([1, 0, 0, 1, 1, 0], [0.2] * 3 + [0.7] * 3)
    assert (accumulator.rows, accumulator.report().metrics) == (6, pytest.approx(expected.metrics))


@pytest.mark.parametrize(("amounts", "threshold", "cost"), [([0, 0, 9, 9], 0.35, 5), ([0, 0, 2, 9], 0.8, 2)])
def test_costs_are_columns_like_the_others(amounts, threshold, cost):
    goal = {"minimize": "cost", "cost_fp": 5}
    data = {"y": LABELS, "p": SCORES, "amount": amounts}
    for report in (
        bineval.threshold(LABELS, SCORES, cost_fn_column=amounts, **goal),
        bineval.threshold("y", "p", data=data, cost_fn_column="amount", **goal),
    ):
        assert (report.threshold, report.point["cost"]) == (threshold, cost)


@pytest.mark.parametrize("keyword", ["negative_rate", "train_negative_rate"])
def test_an_accumulator_takes_a_rate_when_it_is_made_or_asked(keyword):
    rate = {keyword: 0.25}
    expected = bineval.evaluate(LABELS, SCORES, **rate)
    assert expected.run[keyword] == 0.25 and expected.log_loss != bineval.evaluate(LABELS, SCORES).log_loss
    made, asked = bineval.Accumulator(**rate), bineval.Accumulator()
    for accumulator in (made, asked):
        accumulator.update(LABELS, SCORES)
    for report in (made.report(), asked.report(**rate), bineval.Accumulator().merge(made).report()):
        assert report.metrics == pytest.approx(expected.metrics)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: bineval.Accumulator(join="clicks.csv"), TypeError, "'join'.* evaluate"),
        (
            lambda: bineval.evaluate(LABELS, SCORES, cost_fn_column=SCORES),
            TypeError,
            "'cost_fn_column'.* threshold",
        ),
        (lambda: bineval.evaluate(LABELS, SCORES, join=CLICKS, on="id"), bineval.UsageError, "data="),
        (lambda: bineval.evaluate("y", "p", data=SHOWN, join=CLICKS), bineval.UsageError, "on="),
        (lambda: bineval.evaluate(data=SHOWN, score="p", join=CLICKS, on="id"), TypeError, "label="),
    ],
)
def test_mistakes_are_refused_by_name(call, error, message):
    with pytest.raises(error, match=message):
        call()
