"""Costs of rows, summed rows, rates of negatives and nested columns give what they do on one machine."""

import numpy as np
import pyarrow as pa
import pytest
from local_cluster import LocalCluster
from spark_rows import SHAPES, assert_same, make_rows, shaped_rows, write_parts

import bineval
import bineval.spark

BOTH = {"cost_fp_column": "review", "cost_fn_column": "amount"}
GOALS = [
    {"minimize": "cost", **BOTH},
    {"minimize": "cost", "cost_fp": 2, "cost_fn_column": "rare", "negative_rate": 0.25},
    {"minimize": "cost", "subject_to": "recall>=0.9", "cost_fp_column": "review", "cost_fn": 3},
    {"maximize": "recall", "subject_to": "cost<=300", **BOTH},
    {"maximize": "recall", "subject_to": "cost<0", **BOTH},
]


def logged(rows):
    """Costs and weights are whole or halves, so that ties are true ones. Most stretches have no `rare` cost."""
    count, random = len(rows), np.random.default_rng(22)
    trials = random.integers(1, 5, count)
    columns = {
        "review": random.integers(0, 4, count) * 0.5,
        "amount": random.integers(0, 9, count),
        "rare": (random.random(count) < 0.005) * 900,
        "w": random.integers(0, 4, count) * 0.5,
        "shown": trials,
        "clicked": random.binomial(trials, rows["wide"].to_numpy()),
    }
    return pa.table({name: rows[name] for name in rows.column_names} | columns)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize(("count", "weight"), [(7, "w"), (3000, None), (3000, "w")])
def test_costs_of_rows(tmp_path, shape, count, weight):
    write_parts(logged(shaped_rows(shape, count)), tmp_path, 3)
    keywords = {"score": ["s", "ties"], "lower_is_positive": "ties", "weight": weight, "by": "country"}
    for goal in GOALS:
        LocalCluster().check("threshold", tmp_path, reducers=37, **goal, **keywords)


def test_costs_of_sections_without_weight_or_without_cost(tmp_path):
    columns = {"label": [0, 1, 1, 0, 1], "s": [0.1, 0.7, 0.9, 0.5, 0.2], "w": [0, 0, 1, 2, 3]}
    columns |= {"review": [1, 0, 0, 0, 0], "amount": [0, 1, 0, 0, 2], "part": list("aabbc")}
    write_parts(pa.table(columns), tmp_path, 2)
    LocalCluster().check("threshold", tmp_path, score="s", weight="w", by="part", **GOALS[0])


@pytest.mark.parametrize("change", [lambda records: records[:-1], lambda records: records + records[-1:]])
def test_lost_or_repeated_costs_give_no_answer(tmp_path, change):
    write_parts(logged(make_rows(1000)), tmp_path, 3)
    cluster = LocalCluster(tamper=lambda number, records: change(records))
    with pytest.raises(RuntimeError, match="in each of 3 attempts"):
        cluster.ask("threshold", tmp_path, label="label", score="wide", reducers=3, **GOALS[0])


@pytest.mark.parametrize(
    ("classes", "weight"),
    [({"label": "label"}, None), ({"label": "label"}, "w"), ({"events": "clicked", "trials": "shown"}, None)],
)
@pytest.mark.parametrize(
    ("question", "keywords"),
    [
        ("threshold", {"score": "narrow", **GOALS[0]}),
        ("threshold", {"score": "narrow", **GOALS[1]}),
        ("evaluate", {"score": "narrow", "ci": 0.95, "threshold": 0.3}),
        ("evaluate", {"score": "wide", "ci": 0.95, "negative_rate": 0.25, "train_negative_rate": 0.5}),
        ("compare", {"baseline": "wide", "candidate": "other", "negative_rate": 0.25}),
    ],
)
def test_summed_rows_and_rates_of_negatives(tmp_path, question, keywords, classes, weight):
    write_parts(logged(make_rows(2000)), tmp_path, 3)
    keywords = {"by": "country", "weight": weight, **classes, **keywords}
    found = LocalCluster().ask(question, tmp_path, reducers=13, **keywords)
    expected = getattr(bineval, f"{question}_files")(tmp_path, **keywords)
    assert_same(found, expected, weighted=weight or "negative_rate" in keywords)


def test_all_of_them_in_a_data_frame_with_a_nested_score(spark, tmp_path):
    rows = logged(make_rows(2000))
    write_parts(rows.append_column("out", pa.table({"p": rows["wide"]}).to_struct_array()), tmp_path, 2)
    keywords = {"score": "out.p", "events": "clicked", "trials": "shown", "by": "country"}
    keywords |= {"negative_rate": 0.25, **GOALS[0]}
    found = bineval.spark.threshold(spark.read.parquet(str(tmp_path)), reducers=2, **keywords)
    assert_same(found, bineval.threshold_files(tmp_path, **keywords))
