"""Times bineval.metrics beside sklearn.metrics on the same arrays. A wrong answer stops it."""

import timeit
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import sklearn.metrics
from harness import columns, command_line, generate, package, require, show, timed

FEW_ROWS = 1000
TAKE_SCORES = ("average_precision_score", "log_loss", "brier_score_loss")
CURVES = ("roc_curve", "precision_recall_curve")
TAKE_CLASSES = ("confusion_matrix", "accuracy_score", "f1_score")


def seconds(call: Callable[[], Any], rows: int, repeats: int) -> tuple[Any, float]:
    if rows > FEW_ROWS:
        return timed(call, repeats)
    return call(), min(timeit.repeat(call, number=100, repeat=7)) / 100


def compare(name: str, labels: Any, second: Any) -> None:
    rows = len(labels)
    found, ours = seconds(partial(getattr(package().metrics, name), labels, second), rows, repeats=3)
    expected, theirs = seconds(partial(getattr(sklearn.metrics, name), labels, second), rows, repeats=1)
    # scikit-learn adds up the losses of float32 scores in float32.
    tolerance = 1e-4 if name.endswith("loss") else 1e-9
    pairs = zip(found, expected, strict=True) if name in CURVES else [(found, expected)]
    require(all(np.allclose(*pair, rtol=tolerance, atol=0) for pair in pairs), f"{name}: the answers differ")
    show(f"{name}, {rows:,} rows", f"{ours:.3g} s against {theirs:.3g} s: {theirs / ours:.0f} times")


def whole_report(labels: Any, scores: Any) -> None:
    """On few rows, what is timed is the fixed cost of a call."""
    rows = len(labels)
    report, whole = seconds(partial(package().evaluate, labels, scores), rows, repeats=3)
    auc, alone = seconds(partial(package().metrics.roc_auc_score, labels, scores), rows, repeats=3)
    require(report.roc_auc == auc, "evaluate: the answers differ")
    show(f"evaluate, {rows:,} rows", f"{whole:.3g} s, {whole / alone:.1f} times our roc_auc_score")


if __name__ == "__main__":
    with command_line(__doc__, 10_000_000) as (rows, folder):
        for shape in ("ctr", "balanced"):
            is_positive, scores = columns(generate(folder / "rows.parquet", rows, "--shape", shape))
            labels = is_positive.astype(np.int64)
            print(f"\n{shape}: int64 labels and float32 scores")
            for count in (FEW_ROWS, rows):
                compare("roc_auc_score", labels[:count], scores[:count])
            whole_report(labels[:FEW_ROWS], scores[:FEW_ROWS])
        for name in (*TAKE_SCORES, *CURVES):
            compare(name, labels, scores)
        for name in TAKE_CLASSES:
            compare(name, labels, (scores >= 0.5).astype(np.int64))
