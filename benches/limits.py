"""How near bineval comes to the hardware: against a plain read of the arrays, and at start-up."""

from harness import BINEVAL, ROOT, command_line, criterion, fastest, show


def kernels(shape: str, rows: int) -> None:
    seconds = criterion(shape, rows, ("read", "confusion", "binned"))
    for name, taken in seconds.items():
        show(f"{shape}: {name}", f"{taken:.4f} s, {seconds['read'] / taken:.0%} of the speed of a read")


def start_up() -> None:
    sample = (ROOT / "datasets/breast_cancer.csv", "--label", "malignant", "--score", "logistic")
    show("start-up, on the sample", f"{1e3 * fastest(BINEVAL, 'eval', *sample, repeats=50).seconds:.1f} ms")


if __name__ == "__main__":
    with command_line(__doc__, 100_000_000) as (rows, _):
        for shape in ("balanced", "ctr"):
            kernels(shape, rows)
        start_up()
