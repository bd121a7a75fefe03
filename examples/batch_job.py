"""A scoring job: worker processes count their own shards, and the parent merges them into one exact report.

python examples/batch_job.py total.state
"""

import multiprocessing
import sys
from collections.abc import Iterator
from functools import reduce

import numpy as np
from numpy.typing import NDArray

import bineval

SHARDS = 4


def predictions(shard: int) -> Iterator[tuple[NDArray[np.bool_], NDArray[np.float32]]]:
    """Stands in for a model that scores a shard, a batch at a time."""
    random = np.random.default_rng(shard)
    for _ in range(5):
        scores = random.beta(0.3, 3, 50_000).astype(np.float32)
        yield random.random(len(scores)) < scores, scores


def count(shard: int) -> bineval.Accumulator:
    counts = bineval.Accumulator(
        score="pctr", threshold=0.2, ci=0.95, require="roc_auc.low >= 0.8", threads=1
    )
    for clicked, pctr in predictions(shard):
        counts.update(clicked, pctr)
    return counts


def main(state: str) -> int:
    with multiprocessing.Pool() as workers:
        total = reduce(bineval.Accumulator.merge, workers.imap(count, range(SHARDS)))
    # `bineval eval`, `curve` and `threshold` all take this file in place of the rows.
    total.save(state)
    report = total.report()
    print(report)
    return 0 if report.passed else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]) if len(sys.argv) == 2 else "usage: batch_job.py STATE")
