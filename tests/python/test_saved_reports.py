"""A report is written later, even after a pickle, and shows its plots in a notebook."""

import base64
import copy
import math
import pickle
import re
from xml.etree import ElementTree

import pytest

import bineval

LABELS, SCORES = [0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8]
OF_ALL = [".json", ".csv", ".md"]
OF_GATES = [*OF_ALL, ".xml", ".metrics.json"]
REVIEWED = {
    "threshold": [0.2, -math.inf],
    "at": "fpr<=0.01",
    "beta": 2,
    "cost_fp": 1,
    "cost_fn": 9,
    "weight": "old",
    "gauc": "customer",
    "ci": 0.9,
    "title": "T",
    "top": 1,
    "min_rows": 5,
}
ASKED = {
    "evaluate": (
        bineval.evaluate_files,
        {"score": ["old", "new"], "require_slices": "gauc>0.99", "sort": "roc_auc:desc", **REVIEWED},
        [*OF_GATES, ".html"],
    ),
    "binned": (
        bineval.evaluate_files,
        {"score": "new", "method": "binned", "require": "ks>0", "lower_is_positive": "new"},
        [*OF_GATES, ".html"],
    ),
    "compare": (
        bineval.compare_files,
        {"baseline": "old", "candidate": "new", "require_slices": "delta.roc_auc.q<0.01", **REVIEWED},
        [*OF_GATES, ".html"],
    ),
    "samples": (
        bineval.compare_files,
        {
            "score": "new",
            "where": "time >= 2026-02-16",
            "against_where": ["time < 2026-02-16", "channel=web"],
        },
        [*OF_GATES, ".html"],
    ),
    "threshold": (
        bineval.threshold_files,
        {"score": "new", "maximize": "f1", "subject_to": "tp>=60"},
        OF_GATES,
    ),
    "curve": (
        lambda path, **keywords: bineval.curve_files("pr", path, **keywords),
        {"score": "new", "at": "fpr<=0.01"},
        [*OF_ALL, ".svg"],
    ),
}


@pytest.mark.parametrize("asked", ASKED)
def test_a_saved_file_is_the_one_that_output_writes(asked, payments, tmp_path):
    function, keywords, endings = ASKED[asked]
    outputs = [tmp_path / f"at-once{ending}" for ending in endings]
    report = function(payments, label="fraud", by="channel", output=outputs, **keywords)
    restored = pickle.loads(pickle.dumps(report))
    for ending, output in zip(endings, outputs, strict=True):
        for each in (report, restored):
            each.save(tmp_path / f"later{ending}")
            assert (tmp_path / f"later{ending}").read_text() == output.read_text()
    assert (repr(restored), restored._repr_html_()) == (repr(report), report._repr_html_())
    assert restored.to_dict() == report.to_dict() == copy.deepcopy(report).to_dict()
    assert getattr(restored, "gates", None) == getattr(report, "gates", None)


def test_a_pickle_keeps_both_wordings_and_the_curves_of_a_result():
    report = bineval.evaluate(LABELS, {"a": SCORES, "b": [1, 4, 3, 8]})
    result = pickle.loads(pickle.dumps(report.results[1]))
    assert result.curve("roc")["threshold"].tolist() == [math.inf, 8, 4, 3, 1]
    restored = pickle.loads(pickle.dumps(report, protocol=0))
    assert "logits=True" in restored.results[1].undefined["brier"]
    assert "--logits" in restored.to_dict()["results"][1]["undefined"]["brier"]


def test_a_page_can_be_asked_for_afterwards(tmp_path):
    bineval.evaluate(LABELS, SCORES).save(tmp_path / "page.html")
    assert "<svg" in (tmp_path / "page.html").read_text()
    bineval.evaluate(LABELS, SCORES, curves=False).save(tmp_path / "page.html")
    assert "There are no curves" in (tmp_path / "page.html").read_text()


def test_what_save_refuses(tmp_path, monkeypatch):
    folder = tmp_path / "rows"
    folder.mkdir()
    rows = "y,s\n0,0.1\n1,0.9\n"
    for path in (folder / "a.csv", tmp_path / "other.csv"):
        path.write_text(rows)
    monkeypatch.chdir(tmp_path)
    report = pickle.loads(pickle.dumps(bineval.evaluate_files("rows", label="y", score="s")))
    monkeypatch.chdir(folder)
    refused = {
        "a.csv": "not such a report|one of the inputs",
        "b.csv": "inside an input folder",
        "../other.csv": "not such a report",
        "../report.svg": "no .svg form",
        "../report.txt": "format from the ending",
    }
    for path, message in refused.items():
        with pytest.raises(bineval.UsageError, match=message):
            report.save(path)
    with pytest.raises(bineval.NotFoundError):
        report.save("../absent/report.json")
    assert {path.read_text() for path in tmp_path.rglob("*.*")} == {rows}


def pictures(report):
    sources = re.findall(r'<img [^>]*src="data:image/svg\+xml;base64,([^"]*)">', report._repr_html_())
    return [ElementTree.fromstring(base64.b64decode(source)) for source in sources]


def test_a_notebook_gets_plots_in_which_text_stays_text():
    name = "<script>&\x1b"
    for report, count in [
        (bineval.evaluate(LABELS, {name: SCORES}), 3),
        (bineval.evaluate(LABELS, {name: [1, 4, 3, 8]}), 2),
        (bineval.compare(LABELS, SCORES, {name: SCORES}), 3),
        (bineval.curve("det", LABELS, {name: SCORES}), 1),
        (bineval.evaluate(LABELS, {name: SCORES}, curves=False), 0),
        (bineval.threshold(LABELS, {name: SCORES}, maximize="f1"), 0),
    ]:
        assert "<script" not in report._repr_html_()
        assert ["<script>&" in "".join(svg.itertext()) for svg in pictures(report)] == [True] * count


def test_a_notebook_stays_light(payments):
    assert len(bineval.evaluate_files(payments, label="fraud", score="new")._repr_html_()) < 150_000
    curves = bineval.curve_files("roc", payments, label="fraud", score="new", points="all")
    assert len(curves._repr_html_()) < 50_000 and len(repr(curves)) < 100
