"""The examples, and the code in the manual, run and are right."""

import doctest
import runpy
import shutil
import subprocess
import sys

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

import bineval


def test_the_rust_job(root, binary, payments, tmp_path):
    def run(predictions):
        line = [binary.parent / "examples/batch_job", predictions, tmp_path / "a.state"]
        return subprocess.run(line, cwd=root, capture_output=True, text=True, check=False)

    next_day = shutil.copy(payments, tmp_path / "next_day.csv")
    auc = bineval.evaluate_files(payments, label="fraud", score="new").roc_auc
    for predictions, rows in [(payments, 5000), (next_day, 10_000)]:
        done = run(predictions)
        assert done.returncode == 0, done.stderr
        assert done.stdout.endswith(f'so far, "all": {rows} rows, ROC AUC {auc:.6f}\n')
    assert run(next_day).returncode != 0
    assert bineval.evaluate_files(tmp_path / "a.state").rows == 10_000


def test_the_python_job(root, command, tmp_path):
    path, state = root / "examples/batch_job.py", tmp_path / "total.state"
    printed = subprocess.check_output([sys.executable, path, state], text=True)
    job = runpy.run_path(str(path))
    batches = [batch for shard in range(job["SHARDS"]) for batch in job["predictions"](shard)]
    auc = roc_auc_score(*map(np.concatenate, zip(*batches, strict=True)))
    assert f"{auc:.6f}" in printed
    assert abs(command("eval", state)["results"][0]["metrics"]["roc_auc"] - auc) < 1e-12


@pytest.mark.parametrize("page", ["../README.md", "python.md", "python-results.md", "scikit-learn.md"])
def test_the_manual(page, root, tmp_path, monkeypatch):
    (tmp_path / "datasets").symlink_to(root / "datasets")
    monkeypatch.chdir(tmp_path)
    text = (root / "docs" / page).read_text().replace("```", "")
    examples = doctest.DocTestParser().get_doctest(text + bineval.__doc__, {}, page, None, 0)
    failed, attempted = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(examples)
    assert (failed, attempted > 3) == (0, True)
