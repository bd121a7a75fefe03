"""Seeded rows, and what it means for two reports to be the same."""

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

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
        }
    )


def write_parts(table, folder, parts):
    folder.mkdir(exist_ok=True)
    size = -(-len(table) // parts)
    for part in range(parts):
        pq.write_table(table.slice(part * size, size), folder / f"{part}.parquet")
    return folder


def assert_same(found, expected, weighted=False):
    """Counts and unweighted ROC AUC are identical, and all else agrees to 1e-12."""
    assert_close(without_inputs(found), without_inputs(expected), "report")
    if not weighted:
        assert [result.roc_auc for result in found.results] == [result.roc_auc for result in expected.results]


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
    elif isinstance(expected, float):
        assert abs(found - expected) <= 1e-12 * max(1, abs(expected)), place
    else:
        assert found == expected, place
