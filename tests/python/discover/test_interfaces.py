"""The command and the package give one report of findings, in every format, and refuse the same things."""

import pickle
import subprocess

import polars as pl
import pytest
from doors import approximately

import bineval

from . import oracle

MODELS = {"label": "y", "baseline": "old", "candidate": "new"}
FLAGS = ["--label=y", "--baseline=old", "--candidate=new", "--over=country", "--over=surface"]
FAULT = {"country": "BR", "surface": "search"}


@pytest.fixture(scope="module")
def data():
    rows = oracle.rows(7)
    oracle.shift(rows, (rows["country"] == "BR") & (rows["surface"] == "search"), 2.5)
    return rows


@pytest.fixture(scope="module")
def path(data, tmp_path_factory):
    path = tmp_path_factory.mktemp("discover") / "rows.parquet"
    pl.DataFrame(data).write_parquet(path)
    return path


def test_the_command_files_and_arrays_agree(data, path, command, tmp_path):
    (tmp_path / "flags.toml").write_text("over = ['country', 'surface']\nfail-on-finding = true")
    printed = command("discover", path, *FLAGS[:3], "--config", tmp_path / "flags.toml")
    of_files = bineval.discover_files(path, config=tmp_path / "flags.toml", **MODELS)
    assert of_files.to_dict() == approximately(printed) and of_files.passed is False
    over = {name: data[name] for name in FAULT}
    of_arrays = bineval.discover(data["y"], baseline=data["old"], candidate=data["new"], over=over)
    assert [found.slice for found in of_arrays.results] == [FAULT]


@pytest.mark.parametrize(("flags", "status"), [([], 0), (["--fail-on-finding"], 1)])
def test_the_table_says_a_finding_in_words(binary, path, flags, status):
    done = subprocess.run(
        [binary, "discover", path, *FLAGS, *flags], capture_output=True, text=True, check=False
    )
    assert done.returncode == status
    assert "1. new is worse than old where country=BR, surface=search" in done.stdout
    assert "--where 'country = BR' --where 'surface = search'" in done.stdout
    assert "in the rest of the data" in done.stdout and "ROC AUC" in done.stdout


@pytest.mark.parametrize("margin", [0, 10])
def test_a_report_pickles_and_replaces_its_own_files(path, tmp_path, margin):
    report = bineval.discover_files(path, over=list(FAULT), margin=margin, title="<b>", **MODELS)
    copy = pickle.loads(pickle.dumps(report))
    assert (copy.to_dict(), repr(copy)) == (report.to_dict(), repr(report))
    assert report.to_polars().height == report.to_flat_dict()["findings"] == len(report.results)
    for ending in ["json", "csv", "md", "html", "metrics.json"] * 2:
        report.save(tmp_path / f"report.{ending}")
    assert "&lt;b&gt;" in (tmp_path / "report.html").read_text()


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--score=tier"], 'discover needs probabilities, and "tier"'),
        (["--score=new", "--over=absent"], "--over"),
        (["--score=new", "--over=country"], "differ from the others"),
        (["--score=new", *(f"--over=c{number}" for number in range(50))], "at most 50"),
        (["--score=new", "--by=tier"], "cannot do --by"),
        (["--score=new", "--margin=-1"], "--margin is -1"),
        (["--score=new", "--top=0"], "--top is 0"),
        (["--score=new", "--method=binned"], "binned method"),
    ],
)
def test_what_cannot_be_searched_is_refused_by_name(binary, path, flags, message):
    line = [binary, "discover", path, "--label=y", "--over=country", *flags]
    done = subprocess.run(line, capture_output=True, text=True, check=False)
    assert (done.returncode, done.stdout) == (2, "") and message in done.stderr


def test_states_and_mixed_up_keywords_are_refused(path, tmp_path):
    bineval.evaluate_files(path, label="y", score="new", save_state=tmp_path / "a.state")
    with pytest.raises(bineval.UsageError, match="discover needs rows"):
        bineval.discover_files(tmp_path / "a.state", label="y", score="new", over="country")
    with pytest.raises(bineval.UsageError, match="baseline= and candidate="):
        bineval.discover_files(path, label="y", baseline="old", over="country")
    with pytest.raises(TypeError, match=r"'over'.* discover"):
        bineval.evaluate_files(path, label="y", score="new", over="country")


def test_too_few_rows_to_test_is_a_warning():
    with pytest.warns(UserWarning, match="nothing was tested"):
        assert bineval.discover([0, 1], [0.2, 0.7], over=["a", "b"]).segments_tested == 0
