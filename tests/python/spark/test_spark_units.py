"""What needs the rows themselves, in one process: comparisons, clusters and GAUC."""

import numpy as np
import pyarrow as pa
import pytest
from local_cluster import LocalCluster
from spark_rows import SHAPES, make_rows, shaped_rows, write_parts

import bineval

UNITS = {
    "rows": {},
    "clusters": {"cluster": "household"},
    "few clusters": {"cluster": "hour"},
    "groups": {"gauc": "user"},
    "groups in clusters": {"gauc": "user", "cluster": "household", "gauc_weight": "equal"},
    "groups across clusters": {"gauc": "household", "cluster": "hour"},
}
POINTS = {"threshold": [0.2, 0.7], "beta": 2, "at": ["fpr<=0.1", "precision>=2"]}


@pytest.mark.parametrize("units", UNITS)
@pytest.mark.parametrize("weight", [None, "weight"])
@pytest.mark.parametrize("count", [1, 7, 6000])
def test_candidates_and_scores_in_slices_equal_those_of_one_machine(tmp_path, units, weight, count):
    write_parts(make_rows(count), tmp_path, 4)
    keywords = {"weight": weight, "by": ["country", "label"], **UNITS[units], **POINTS}
    for reducers in (1, 7):
        models = {"baseline": "wide", "candidate": ["other", "ties", "wide"]}
        LocalCluster().check("compare", tmp_path, reducers=reducers, **models, **keywords)
        for level in (None, 0.9):
            LocalCluster().check(
                "evaluate", tmp_path, reducers=reducers, score=["other", "ties"], ci=level, **keywords
            )


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("units", ["rows", "groups"])
def test_scores_of_any_shape_are_ranked_as_on_one_machine(tmp_path, shape, units):
    write_parts(shaped_rows(shape, 3000), tmp_path, 3)
    for weight, models in [(None, ("s", "wide")), ("weight", ("narrow", "s"))]:
        keywords = dict(zip(("baseline", "candidate"), models, strict=True)) | UNITS[units]
        LocalCluster().check("compare", tmp_path, reducers=9, weight=weight, **keywords)


@pytest.mark.parametrize("units", ["rows", "groups in clusters"])
@pytest.mark.parametrize(
    "keywords",
    [
        {"lower_is_positive": "other"},
        {"logits": True, "cost_fp": 1, "cost_fn": 4, "max_fpr": 0.2},
        {"weight": "hour", "weight_kind": "frequency", "ci": 0.8},
        {
            "by": "hour",
            "min_rows": 330,
            "sort": "delta.roc_auc",
            "top": 3,
            "require": "delta.roc_auc.low > 0",
        },
    ],
    ids=lambda keywords: next(iter(keywords)),
)
def test_the_keywords_of_a_comparison_mean_the_same(tmp_path, units, keywords):
    write_parts(make_rows(4000), tmp_path, 3)
    keywords = {"at": "recall>=0.8", **keywords, **UNITS[units]}
    LocalCluster().check("compare", tmp_path, baseline="wide", candidate="other", **keywords)


def test_clusters_and_users_too_large_for_one_thread_when_every_task_spills(tmp_path):
    rows = make_rows(900_000)
    kinds = np.random.default_rng(0).choice(4, len(rows), p=[0.4, 0.4, 0.1, 0.1])
    write_parts(rows.append_column("large", pa.array(kinds, mask=kinds == 0)), tmp_path, 2)
    keywords = {"baseline": "wide", "candidate": "other", "gauc": "large", "memory": "8M"}
    with pytest.warns(UserWarning, match="buffers"):
        LocalCluster(2).check("compare", tmp_path, reducers=1, **keywords)


def test_rows_of_nobodys_are_spread_over_the_reducers(tmp_path):
    write_parts(make_rows(8000).append_column("nobody", pa.nulls(8000, pa.int64())), tmp_path, 2)
    cluster = LocalCluster(2)
    assert (
        cluster.check("evaluate", tmp_path, reducers=4, score="wide", gauc="nobody", ci=0.9).clusters == 8000
    )
    by_cluster, by_user = cluster.shuffled[2:4]
    assert {key for _, key, _ in by_cluster} == {key for _, key, _ in by_user} == {0, 1, 2, 3}


@pytest.mark.parametrize(
    ("question", "keywords"),
    [
        ("compare", {"baseline": "wide", "candidate": "other"}),
        ("evaluate", {"score": ["wide", "other"], "gauc": "user"}),
        ("evaluate", {"score": ["wide", "other"], "cluster": "user"}),
    ],
)
def test_a_saved_state_has_no_rows_to_send(tmp_path, question, keywords):
    folder, state = write_parts(make_rows(100), tmp_path / "rows", 1), tmp_path / "state"
    bineval.evaluate_files(folder, label="label", score=["wide", "other"], save_state=state)
    with pytest.raises(bineval.UsageError, match="needs rows, and this is a saved state"):
        LocalCluster().ask(question, state, label="label", **keywords)
