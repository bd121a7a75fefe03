"""Thresholds, curves, pages and saved states, in one process."""

import pyarrow as pa
import pytest
from local_cluster import LocalCluster
from spark_rows import EVERYTHING, SHAPES, assert_same, make_rows, rounded, shaped_rows, write_parts

import bineval

GOALS = [
    {"maximize": "f1"},
    {"maximize": "recall", "subject_to": "precision>=0.6"},
    {"maximize": "precision", "subject_to": ["recall>=0.9", "fpr<=0.001"]},
    {"maximize": "precision", "subject_to": "recall>=1"},
    {"minimize": "cost", "cost_fp": 1, "cost_fn": 3},
    {"minimize": "cost", "cost_fp": 1000, "cost_fn": 0},
]
KINDS = ["roc", "pr", "det", "gains", "calibration"]


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize(("count", "weight"), [(1, None), (7, "weight"), (3000, None), (3000, "weight")])
def test_thresholds_and_curves_equal_those_of_one_machine(tmp_path, shape, count, weight):
    write_parts(shaped_rows(shape, count), tmp_path, 3)
    keywords = {"score": ["s", "ties"], "lower_is_positive": "ties", "weight": weight, "by": "country"}
    for goal in GOALS:
        LocalCluster().check("threshold", tmp_path, reducers=17, **goal, **keywords)
    for kind, points in zip(KINDS, [2, 40, "all", 6, 5], strict=True):
        LocalCluster().check("curve", kind, tmp_path, reducers=17, points=points, **keywords)


@pytest.mark.parametrize("kind", ["roc", "pr"])
def test_a_curve_is_thinned_only_if_all_its_stretches_together_are_too_long(tmp_path, kind):
    write_parts(make_rows(300), tmp_path, 3)
    for points in (99, 100, 101, 299, 300, 301):
        LocalCluster().check("curve", kind, tmp_path, reducers=3, score="wide", points=points)


def test_sections_without_weight_or_with_few_rows(tmp_path):
    columns = {"label": [0, 1, 1, 0, 1], "s": [0.1, 0.7, 0.9, 0.5, 0.2], "w": [0, 0, 1, 2, 3]}
    write_parts(pa.table(columns | {"part": list("aabbc")}), tmp_path, 2)
    for keywords in ({"by": "part"}, {"by": "part", "min_rows": 2}, {"where": "part=a"}):
        for goal in GOALS:
            LocalCluster().check("threshold", tmp_path, score="s", weight="w", **goal, **keywords)
        for kind in KINDS:
            LocalCluster().check("curve", kind, tmp_path, score="s", weight="w", **keywords)


def test_a_long_curve_comes_to_the_driver_a_page_at_a_time(tmp_path):
    write_parts(make_rows(300_000), tmp_path, 2)
    cluster = LocalCluster(2, page_bytes=1_500_000)
    keywords = {"label": "label", "score": "wide", "points": "all"}
    found, expected = (
        cluster.ask("curve", "roc", tmp_path, reducers=1, **keywords),
        bineval.curve_files("roc", tmp_path, **keywords),
    )
    assert all((found.points[name] == column).all() for name, column in expected.points.items())
    assert max(cluster.collected) < 1_500_000 < sum(cluster.collected) / 5


@pytest.mark.parametrize(
    ("question", "keywords", "endings"),
    [
        (["evaluate"], {"score": "wide", "at": "fpr<=0.1", "curves": False}, ["html", "md", "csv"]),
        (["compare"], {"baseline": "wide", "candidate": "other"}, ["html", "md"]),
        (["curve", "pr"], {"score": "wide", "at": "fpr<=0.1"}, ["svg"]),
    ],
)
def test_files_of_reports_are_those_of_one_machine(tmp_path, question, keywords, endings):
    folder = write_parts(make_rows(5000), tmp_path / "rows", 3)
    ours, theirs = ([tmp_path / f"{name}.{ending}" for ending in endings] for name in ("ours", "theirs"))
    keywords = {"label": "label", "by": "country", **keywords}
    LocalCluster().ask(*question, folder, reducers=4, output=ours, **keywords)
    getattr(bineval, f"{question[0]}_files")(*question[1:], folder, output=theirs, **keywords)
    for found, expected in zip(ours, theirs, strict=True):
        assert rounded(found.read_text()) == rounded(expected.read_text())


@pytest.mark.parametrize("weight", [None, "weight"])
@pytest.mark.parametrize("count", [3, 5000])
def test_a_state_saved_on_a_cluster_merges_with_any_other(tmp_path, weight, count):
    first, second = (write_parts(make_rows(count, seed), tmp_path / str(seed), 3) for seed in (1, 2))
    keywords = {"label": "label", "score": ["wide", "narrow", "ties"], "lower_is_positive": "ties"}
    keywords |= {"weight": weight, "by": ["hour", ["country", "hour"]], "missing": "drop", **EVERYTHING}
    ours, theirs = tmp_path / "ours.state", tmp_path / "theirs.state"
    cluster = LocalCluster(page_bytes=300)
    cluster.ask("evaluate", first, reducers=4, save_state=ours, **keywords)
    assert cluster.most_kept <= 3 + 2
    bineval.evaluate_files(second, save_state=theirs, **keywords)
    expected = bineval.evaluate_files([first, second], **keywords)
    assert_same(bineval.evaluate_files([ours, theirs], **keywords), expected, weight)
    with pytest.raises(ValueError, match="allow_repeats"):
        bineval.evaluate_files([ours, first], **keywords)

    LocalCluster().ask("evaluate", [ours, second], reducers=3, save_state=ours, **keywords)
    assert_same(bineval.evaluate_files(ours, **keywords), expected, weight)
    with pytest.raises(bineval.UsageError, match="Keep each of its slicings"):
        LocalCluster().ask("evaluate", ours, save_state=ours, **keywords | {"by": "hour"})


def test_files_that_cannot_be_written_are_refused_before_any_job(tmp_path):
    folder, notes = write_parts(make_rows(10), tmp_path / "rows", 1), tmp_path / "notes.html"
    notes.write_text("mine")
    for keyword in ("save_state", "html", "output"):
        cluster = LocalCluster()
        with pytest.raises(bineval.UsageError, match="it would replace a file"):
            cluster.ask("evaluate", folder, label="label", score="wide", **{keyword: notes})
        assert (cluster.collected, notes.read_text()) == ([], "mine")
