"""The two rates of negatives give the report of the weights, or of the scores, that they stand for."""

import subprocess

import numpy as np
import pytest
from equivalent_runs import (
    EXACT_REPORTS,
    ONE,
    QUESTIONS,
    TWO,
    assert_alike,
    assert_same_report,
    name_of,
    rows_of,
    saved,
)

# A power of two, so that thresholds which tie with explicit weights tie here too.
RATE = 0.125
TRAIN_RATE = 0.3
THINNED = ["--label", "y", "--negative-rate", RATE]
WEIGHED = ["--label", "y", "--weight", "unit_over_rate"]
TRAINED = ["--label", "y", "--train-negative-rate", TRAIN_RATE]


def with_weights(rows):
    random = np.random.default_rng(1)
    factor = np.where(rows.y == 1, 1, 1 / RATE)
    weight = random.integers(0, 12, len(rows)) / 4
    return rows.assign(w=weight, w_over_rate=weight * factor, unit_over_rate=factor, n=1 + rows.index % 3)


def corrected(probability):
    return probability / (probability + (1 - probability) / TRAIN_RATE)


@pytest.fixture(scope="module")
def rows():
    return with_weights(rows_of(900))


@pytest.fixture(scope="module")
def path(rows, tmp_path_factory):
    return saved(rows, tmp_path_factory.mktemp("rates") / "rows.parquet")


@pytest.mark.parametrize("question", QUESTIONS, ids=name_of)
def test_the_rate_is_a_sampling_weight(command, path, question):
    verb, flags = question
    assert_same_report(command(*verb, path, *flags, *THINNED), command(*verb, path, *flags, *WEIGHED))
    assert_same_report(
        command(*verb, path, *flags, *THINNED, "--weight", "w"),
        command(*verb, path, *flags, "--label", "y", "--weight", "w_over_rate"),
    )


@pytest.mark.parametrize("width", ["float32", "float64"])
def test_many_rows_with_rare_positives(command, tmp_path, width):
    rows = with_weights(rows_of(80_000, users=9000, shift=-4))
    path = saved(rows.astype({"old": width, "new": width}), tmp_path / "rows.parquet")
    for verb, flags in [("eval", [*ONE, "--gauc", "user"]), ("eval", [*ONE, "--ci", 0.9]), ("compare", TWO)]:
        assert_same_report(command(verb, path, *flags, *THINNED), command(verb, path, *flags, *WEIGHED))


@pytest.mark.parametrize(("verb", "flags"), [("eval", [*ONE, "--ci", 0.95]), ("compare", TWO)])
def test_a_frequency_weight_repeats_a_sampled_row(command, rows, path, tmp_path, verb, flags):
    repeated = saved(rows.loc[rows.index.repeat(rows.n)], tmp_path / "repeated.parquet")
    assert_same_report(
        command(verb, path, *flags, *THINNED, "--weight", "n", "--weight-kind", "frequency"),
        command(verb, repeated, *flags, *WEIGHED),
        ignored=["rows", "positives", "negatives", "notes"],
    )


@pytest.mark.parametrize(("method", "asked"), [("exact", ["--ci", 0.95]), ("binned", [])])
def test_a_state_holds_uncorrected_weights(command, path, tmp_path, method, asked):
    flags, state = [*ONE, "--by", "site", "--method", method, *asked], tmp_path / "state"
    thinned = command("eval", path, *flags, *THINNED, "--save-state", state)
    assert_same_report(command("eval", state, *asked, "--negative-rate", RATE), thinned)
    assert_same_report(command("eval", state, *asked), command("eval", path, *flags, "--label", "y"))


@pytest.mark.parametrize("question", EXACT_REPORTS, ids=name_of)
@pytest.mark.parametrize("logits", [False, True], ids=["probabilities", "logits"])
def test_the_training_rate_corrects_the_scores(command, rows, tmp_path, question, logits):
    verb, flags = question
    correct = corrected
    if logits:
        rows, flags = rows.assign(old=8 * rows.old - 4, new=8 * rows.new - 4), [*flags, "--logits"]

        def correct(logit):
            return logit + np.log(TRAIN_RATE)

    raw = saved(rows, tmp_path / "raw.parquet")
    other = saved(rows.assign(old=correct(rows.old), new=correct(rows.new)), tmp_path / "other.parquet")
    # Notes quote thresholds, which are on the scale of each file.
    assert_same_report(
        command(*verb, raw, *flags, *TRAINED, "--negative-rate", RATE, "--threshold=0.4005"),
        command(*verb, other, *flags, *WEIGHED, f"--threshold={correct(0.4005)}"),
        ignored=["threshold", "notes"],
    )


def test_the_calibration_curve_is_corrected(command, rows, path, tmp_path):
    other = saved(rows.assign(new=corrected(rows.new)), tmp_path / "other.parquet")
    assert_same_report(
        command("curve", "calibration", path, *ONE, *TRAINED),
        command("curve", "calibration", other, *ONE, "--label", "y"),
        ignored=["threshold"],
    )


def test_thresholds_keep_the_raw_score(command, path):
    trained, plain = (command("eval", path, *ONE, *flags)["results"][0] for flags in (TRAINED, TRAINED[:2]))
    for key in ("thresholds", "best"):
        assert_alike(trained[key], plain[key])


def test_the_bounds_of_bins_hold_the_corrected_loss(command, path):
    exact, binned = (
        command("eval", path, *ONE, *TRAINED, "--negative-rate", RATE, "--method", method)["results"][0]
        for method in ("exact", "binned")
    )
    for metric, bounds in binned["bounds"].items():
        assert bounds["low"] <= exact["metrics"][metric] <= bounds["high"], metric
    assert binned["metrics"]["log_loss"] == pytest.approx(exact["metrics"]["log_loss"], abs=1e-3)


def test_a_score_is_clipped_once_it_is_corrected(command, tmp_path):
    path = tmp_path / "rows.csv"
    path.write_text("y,new\n1,0.02\n1,0.04\n1,0.9\n0,0.995\n0,0.999\n0,0.1\n")
    notes = command("eval", path, *ONE, *TRAINED, "--eps", 0.01)["results"][0]["notes"]
    assert any(note.startswith("2 rows were sure and wrong") for note in notes), notes


@pytest.mark.parametrize("flag", ["--negative-rate", "--train-negative-rate"])
@pytest.mark.parametrize("rate", ["0", "1.5", "nan"])
def test_a_rate_is_a_share(binary, path, flag, rate):
    line = [binary, "eval", path, *ONE, "--label", "y", flag, rate]
    done = subprocess.run(line, capture_output=True, text=True, check=False)
    assert done.returncode == 2
    assert f"{flag} is" in done.stderr
