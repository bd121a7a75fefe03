"""The fastest exact ROC AUC that NumPy alone gives, which is the peer to beat."""

import multiprocessing
import os
from pathlib import Path
from typing import Any

import numpy as np
from harness import REPEATS, columns, timed

# On some processors NumPy's AVX-512 sort is slower than its AVX2 sort.
NUMPY_MODES = ("", "X86_V4 AVX512_ICL AVX512_SPR")
NUMPY_RUNS = len(NUMPY_MODES) * REPEATS


def split_sort_search(labels: Any, scores: Any) -> float:
    positives, negatives = scores[labels], scores[~labels]
    positives.sort()
    negatives.sort()
    half_pairs = sum(int(np.searchsorted(negatives, positives, side).sum()) for side in ("left", "right"))
    return half_pairs / (2 * len(positives) * len(negatives))


def time_numpy(path: Path) -> tuple[float, float]:
    labels, scores = columns(path)
    return timed(lambda: split_sort_search(labels, scores))


def time_numpy_at_its_fastest(path: Path) -> tuple[float, float]:
    """NumPy picks its instruction set on import, so each mode needs a process."""
    results = []
    for disabled in NUMPY_MODES:
        os.environ["NPY_DISABLE_CPU_FEATURES"] = disabled
        with multiprocessing.get_context("spawn").Pool(1) as pool:
            results.append(pool.apply(time_numpy, (path,)))
    return min(results, key=lambda result: result[1])
