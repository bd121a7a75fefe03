"""Seeded rows, the questions to ask of them, and a comparison of two runs that must give one report."""

import numpy as np
import pandas as pd
import pytest

ONE = ["--score", "new"]
TWO = ["--baseline", "old", "--candidate", "new"]
SAMPLES = [*ONE, "--where", "day=1", "--against-where", "day=0"]

# Each is a command, and the flags that follow the input.
EXACT_REPORTS = [
    (["eval"], ONE),
    (["eval"], [*ONE, "--ci", 0.9, "--by", "site", "--max-fpr", 0.2, "--beta", 2]),
    (["eval"], [*ONE, "--gauc", "user", "--by", "site"]),
    (["eval"], [*ONE, "--gauc", "user", "--ci", 0.95]),
    (["eval"], [*ONE, "--gauc", "user", "--cluster", "site"]),
    (["eval"], [*ONE, "--cluster", "team", "--by", "site"]),
    (["compare"], [*TWO, "--by", "site"]),
    (["compare"], [*TWO, "--gauc", "user", "--by", "site"]),
    (["compare"], SAMPLES),
    (["compare"], [*SAMPLES, "--cluster", "team"]),
]
QUESTIONS = [
    *EXACT_REPORTS,
    (["eval"], [*ONE, "--at", "precision>=0.3", "--ci", 0.95, "--by", "site"]),
    (["eval"], [*ONE, "--lower-is-positive", "new", "--ci", 0.95]),
    (["eval"], [*ONE, "--method", "binned", "--by", "site", "--threshold", 0.3]),
    (["curve", "pr"], [*ONE, "--by", "site"]),
    (["curve", "gains"], [*ONE, "--points", 20]),
    (["curve", "calibration"], ONE),
    (["curve", "pr"], [*ONE, "--method", "binned"]),
    (["threshold"], [*ONE, "--maximize", "f1", "--by", "site"]),
    (["threshold"], [*ONE, "--minimize", "cost", "--cost-fp", 1, "--cost-fn", 7]),
]


def name_of(question):
    return " ".join(str(word) for part in question for word in part)


def rows_of(count, users=40, shift=0.0, seed=22):
    """Scores tie, some are 0 or 1, and some rows are nobody's."""
    random = np.random.default_rng(seed)
    truth = random.normal(shift, 1.3, count)
    old, new = (1 / (1 + np.exp(-truth - random.normal(0, noise, count))) for noise in (1.0, 0.4))
    old[:4], new[:4] = [0, 1, 0, 1], [0, 0, 1, 1]
    return pd.DataFrame(
        {
            "chance": 1 / (1 + np.exp(-truth)),
            "y": (random.random(count) < 1 / (1 + np.exp(-truth))).astype(int),
            "old": old.round(3),
            "new": new.round(3),
            "site": random.choice(["a", "b", "c"], count),
            "day": random.integers(0, 2, count),
            "team": random.integers(0, 25, count),
            "user": pd.Series(random.integers(0, users, count), dtype="Int64").mask(
                random.random(count) < 0.05
            ),
        }
    )


def saved(frame, path):
    frame.to_parquet(path, index=False)
    return path


def assert_alike(found, expected, ignored=(), place="report"):
    if isinstance(expected, dict):
        assert found.keys() == expected.keys(), place
        for key in expected.keys() - set(ignored):
            assert_alike(found[key], expected[key], ignored, f"{place}.{key}")
    elif isinstance(expected, list):
        assert len(found) == len(expected), place
        for index, (ours, theirs) in enumerate(zip(found, expected, strict=True)):
            assert_alike(ours, theirs, ignored, f"{place}.{index}")
    elif isinstance(expected, float):
        assert found == pytest.approx(expected, rel=1e-8, abs=1e-11), place
    else:
        assert found == expected, place


def assert_same_report(found, expected, ignored=()):
    """Only what says how a run was asked for may differ."""
    keys = expected.keys() - {"run", "files"}
    assert_alike({key: found[key] for key in keys}, {key: expected[key] for key in keys}, ignored)
