"""How near bineval comes to the hardware: against a plain read, on awkward data, on more threads, at start-up."""

import time
from functools import partial
from typing import Any

import numpy as np
from harness import (
    BINEVAL,
    ROOT,
    columns,
    command_line,
    criterion,
    fastest,
    generate,
    package,
    show,
    timed,
)

ROUNDS = 5


def report(labels: Any, scores: Any, **options: int) -> float:
    return float(package().evaluate(labels, scores, curves=False, **options).roc_auc)


def kernels(shape: str, rows: int) -> None:
    seconds = criterion(shape, rows, ("read", "confusion", "binned"))
    for name, taken in seconds.items():
        show(f"{shape}: {name}", f"{taken:.4f} s, {seconds['read'] / taken:.0%} of the speed of a read")


def shapes(samples: dict[str, tuple[Any, Any]]) -> None:
    """Shapes take turns, so that a slow spell of the machine falls on all of them."""
    for name, work in (("ROC AUC", package().metrics.roc_auc_score), ("report", report)):
        rounds = [
            {shape: timed(partial(work, *sample), repeats=1)[1] for shape, sample in samples.items()}
            for _ in range(ROUNDS)
        ]
        seconds = {shape: min(one[shape] for one in rounds) for shape in samples}
        for shape, taken in seconds.items():
            show(f"{shape}: {name}", f"{taken:.3f} s, {taken / seconds['balanced']:.2f} times balanced")


def wall_and_processor(sample: tuple[Any, Any], threads: int) -> tuple[float, float]:
    wall, processor = time.perf_counter(), time.process_time()
    report(*sample, threads=threads)
    return time.perf_counter() - wall, time.process_time() - processor


def scaling(shape: str, sample: tuple[Any, Any]) -> None:
    rounds = [[wall_and_processor(sample, threads) for threads in (1, 2)] for _ in range(2 * ROUNDS)]
    (one, _), (two, processor) = (min(runs) for runs in zip(*rounds, strict=True))
    # While one of the two threads is idle, the other does what cannot be shared.
    serial = (2 * two - processor) / processor
    show(f"{shape}: two threads against one", f"{one / two:.2f} times, serial share {serial:.1%}")


def start_up() -> None:
    sample = (ROOT / "datasets/breast_cancer.csv", "--label", "malignant", "--score", "logistic")
    show("start-up, on the sample", f"{1e3 * fastest(BINEVAL, 'eval', *sample, repeats=50).seconds:.1f} ms")


if __name__ == "__main__":
    with command_line(__doc__, 100_000_000) as (rows, folder):
        samples = {}
        for shape in ("balanced", "ctr", "fraud", "saturated", "ties"):
            path = generate(folder / "rows.parquet", rows, "--shape", shape)
            samples[shape] = columns(path)
            if shape in ("balanced", "ctr"):
                kernels(shape, rows)
                scaling(shape, samples[shape])
        order = np.argsort(samples["balanced"][1])
        samples["sorted"] = (samples["balanced"][0][order], samples["balanced"][1][order])
        shapes(samples)
        start_up()
