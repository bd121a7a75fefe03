"""Seeded rows, and what it means for two reports to be the same."""

import math
import re

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

import bineval

EVERYTHING = {"threshold": [0.2, 0.7], "beta": 2, "max_fpr": 0.1, "ci": 0.95}


def make_rows(count, seed=0):
    random = np.random.default_rng(seed)
    wide = 1 / (1 + np.exp(-random.normal(-1, 2.5, count)))
    return pa.table(
        {
            "label": (random.random(count) < wide).astype(np.int32),
            "wide": wide,
            "narrow": wide.astype(np.float32),
            "ties": wide.round(1),
            "weight": random.exponential(size=count) * (random.random(count) < 0.9),
            "country": random.choice(np.array(["de", "fr", "NA", "<b>", None]), count),
            "hour": random.integers(0, 12, count),
            "other": (0.7 * wide + 0.3 * random.random(count)).astype(np.float32),
            "user": pa.array(
                user := random.integers(0, count // 8 + 1, count), mask=random.random(count) < 0.03
            ),
            "household": np.char.add("h", (user // 3).astype(str)),
        }
    )


SHAPES = {
    "smooth": lambda random, count: random.random(count),
    "constant": lambda random, count: np.full(count, 0.25),
    "ends": lambda random, count: random.choice([0.0, -0.0, 1e-300, 0.5, 1 - 2**-53, 1.0], count),
    "infinite": lambda random, count: random.choice([-np.inf, -1e308, -1.0, 0.0, 3.0, np.inf], count),
    "last bits": lambda random, count: 0.5 + random.integers(0, 5000, count) * 2.0**-53,
    "float16": lambda random, count: random.random(count).astype(np.float16).astype(np.float32),
    "every exponent": lambda random, count: np.ldexp(
        random.normal(size=count), random.integers(-99, 99, count)
    ),
}


def shaped_rows(shape, count):
    """They have a score `s` of that shape."""
    return make_rows(count, count).append_column("s", [SHAPES[shape](np.random.default_rng(count), count)])


def write_parts(table, folder, parts):
    folder.mkdir(exist_ok=True)
    size = -(-len(table) // parts)
    for part in range(parts):
        pq.write_table(table.slice(part * size, size), folder / f"{part}.parquet")
    return folder


def assert_same(found, expected, weighted=False):
    """Counts and unweighted ROC AUC are identical, and all else agrees to 1e-12."""
    assert type(found) is type(expected)
    assert_close(without_inputs(found), without_inputs(expected), "report")
    for ours, theirs in zip(evaluations(found), evaluations(expected), strict=True):
        assert weighted or ours.roc_auc == theirs.roc_auc
        assert_close(curves_of(ours), curves_of(theirs), "curves")


def evaluations(report):
    if isinstance(report, bineval.ComparisonReport):
        return [model for result in report.results for model in (result.baseline, result.candidate)]
    return report.results if isinstance(report, bineval.Report) else []


def curves_of(result):
    try:
        curves = {kind: result.curve(kind) for kind in ("roc", "pr", "calibration")}
    except bineval.UsageError:
        return None
    return {kind: {name: column.tolist() for name, column in curve.items()} for kind, curve in curves.items()}


def rounded(text):
    """Without the last digits of its long numbers."""
    return re.sub(r"\d\.\d{12,}", lambda number: f"{float(number[0]):.9f}", text)


def without_inputs(report):
    return report.to_dict() | {"files": 0, "run": report.run | {"inputs": None}}


def assert_close(found, expected, place):
    assert type(found) is type(expected), place
    if isinstance(expected, dict):
        assert list(found) == list(expected), place
        for key in expected:
            assert_close(found[key], expected[key], f"{place}.{key}")
    elif isinstance(expected, list):
        assert len(found) == len(expected), place
        for index, pair in enumerate(zip(found, expected, strict=True)):
            assert_close(*pair, f"{place}[{index}]")
    elif isinstance(expected, float) and math.isfinite(expected):
        assert abs(found - expected) <= 1e-12 * max(1, abs(expected)), (place, found, expected)
    else:
        assert rounded(repr(found)) == rounded(repr(expected)), (place, found, expected)
