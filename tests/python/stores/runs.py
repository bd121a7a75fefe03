"""Seeded rows, the figures that they must give, and the command in an environment of the test's choice."""

import io
import json
import subprocess
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq
import pytest

COLUMNS = ("--label", "label", "--score", "score")


def make_rows(count, seed=0):
    random = np.random.default_rng(seed)
    scores = random.random(count)
    return pa.table({"label": (random.random(count) < scores).astype(np.int8), "score": scores})


def as_parquet(table, **options):
    file = io.BytesIO()
    pq.write_table(table, file, **options)
    return file.getvalue()


def as_csv(table):
    file = io.BytesIO()
    pyarrow.csv.write_csv(table, file)
    return file.getvalue()


def figures_of(*tables):
    """The rows and their ROC AUC, counted naively. The scores have no ties."""
    labels, scores = (np.concatenate([table[name] for table in tables]) for name in ("label", "score"))
    positive = labels[np.argsort(scores)] == 1
    wins = np.cumsum(~positive)[positive].sum()
    return len(labels), pytest.approx(wins / positive.sum() / (~positive).sum(), rel=1e-14, abs=0)


def options(**pairs):
    return [f"--storage-option={key}={value}" for key, value in pairs.items()]


@dataclass
class Shell:
    binary: Path
    environment: dict

    def given(self, **variables):
        """A value of None unsets its variable."""
        merged = self.environment | variables
        return Shell(self.binary, {name: str(value) for name, value in merged.items() if value is not None})

    def run(self, *arguments):
        line = [self.binary, *map(str, arguments)]
        return subprocess.run(
            line, env=self.environment, capture_output=True, text=True, timeout=120, check=False
        )

    def output(self, *arguments):
        done = self.run(*arguments)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def report(self, *arguments):
        return json.loads(self.output("eval", *arguments, *COLUMNS, "--format", "json"))

    def figures(self, *arguments):
        report = self.report(*arguments)
        return report["rows"], report["results"][0]["metrics"]["roc_auc"]

    def error(self, *arguments):
        """The message of an `eval` that must fail, and print no number."""
        done = self.run("eval", *arguments, *COLUMNS)
        assert (done.returncode, done.stdout) == (2, ""), done.stderr
        return done.stderr
