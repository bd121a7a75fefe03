"""Rows that come summed give the report of the same rows written out."""

import numpy as np
import pandas as pd
import pytest
from equivalent_runs import ONE, QUESTIONS, TWO, assert_same_report, name_of, rows_of, saved

SUMMED = ["--events", "clicks", "--trials", "views"]
SINGLE = ["--label", "y"]


def both_forms(rows, most_trials, folder):
    """The file of summed rows, some of which have no trials, and that of the same rows written out."""
    random = np.random.default_rng(2)
    views = random.integers(0, most_trials + 1, len(rows))
    rows = rows.drop(columns="y").assign(views=views, clicks=random.binomial(views, rows.chance))
    classes = [
        rows.loc[rows.index.repeat(count)].assign(y=label)
        for label, count in [(1, rows.clicks), (0, rows.views - rows.clicks)]
    ]
    return saved(rows, folder / "summed.parquet"), saved(pd.concat(classes), folder / "single.parquet")


@pytest.fixture(scope="module", params=["float32", "float64"])
def paths(request, tmp_path_factory):
    rows = rows_of(400).astype({"old": request.param, "new": request.param})
    return both_forms(rows, 9, tmp_path_factory.mktemp("trials"))


def assert_as_written_out(command, paths, verb, flags):
    summed, single = paths
    assert_same_report(command(*verb, summed, *flags, *SUMMED), command(*verb, single, *flags, *SINGLE))


@pytest.mark.parametrize("question", QUESTIONS, ids=name_of)
@pytest.mark.parametrize("rates", [[], ["--negative-rate", 0.125]], ids=["all", "thinned"])
def test_every_figure_is_that_of_the_rows_written_out(command, paths, question, rates):
    verb, flags = question
    assert_as_written_out(command, paths, verb, [*flags, *rates])


@pytest.mark.parametrize("kind", ["sampling", "frequency"])
def test_the_kind_of_weights_has_no_say(command, paths, kind):
    assert_as_written_out(command, paths, ["compare"], [*TWO, "--weight-kind", kind])


def test_a_slice_is_as_large_as_its_trials(command, paths):
    flags = [*ONE, "--by", "user", "--min-rows", 45]
    assert command("eval", paths[0], *flags, *SUMMED)["slices_hidden"] > 0
    assert_as_written_out(command, paths, ["eval"], flags)


def test_more_rows_than_are_sorted_at_once(command, tmp_path):
    paths = both_forms(rows_of(70_000, users=9000, shift=-4), 3, tmp_path)
    assert_as_written_out(command, paths, ["eval"], [*ONE, "--gauc", "user", "--ci", 0.95])
    assert_as_written_out(command, paths, ["compare"], TWO)


@pytest.mark.parametrize("method", ["exact", "binned"])
def test_a_state_is_that_of_unweighted_rows(command, paths, tmp_path, method):
    summed, single = paths
    flags = [*ONE, "--by", "site", "--method", method]
    of_summed, of_single = tmp_path / "summed.state", tmp_path / "single.state"
    command("eval", summed, *flags, *SUMMED, "--save-state", of_summed)
    expected = command("eval", single, *flags, *SINGLE, "--save-state", of_single)
    assert_same_report(command("eval", of_summed), expected)

    rows = pd.read_parquet(single)
    twice = command("eval", saved(pd.concat([rows, rows]), tmp_path / "twice.parquet"), *flags, *SINGLE)
    assert_same_report(command("eval", of_summed, of_single), twice)
    assert_same_report(command("eval", summed, of_single, *flags, *SUMMED), twice)


@pytest.mark.parametrize(
    ("verb", "flags"),
    [
        ("eval", [*ONE, "--ci", 0.95, "--by", "site"]),
        ("eval", [*ONE, "--method", "binned", "--by", "site"]),
        ("eval", [*ONE, "--gauc", "user", "--ci", 0.95]),
        ("compare", [*TWO, "--by", "site"]),
    ],
)
def test_trillions_of_trials_are_not_written_out(command, tmp_path, verb, flags):
    rows = rows_of(50).assign(views=10**11, clicks=lambda rows: (rows.chance * 10**11).astype("int64"))
    report = command(verb, saved(rows, tmp_path / "rows.parquet"), *flags, *SUMMED)
    whole = report["results"][0].get("candidate", report["results"][0])
    assert (report["rows"], report["cells"]) == (50 * 10**11, "rows")
    assert (whole["rows"], whole["positives"]) == (50 * 10**11, rows.clicks.sum())
