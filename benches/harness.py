"""What the benchmark scripts share: running bineval and criterion, and printing figures."""

import argparse
import importlib
import json
import os
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyarrow.parquet as pq

ROOT = Path(__file__).resolve().parent.parent
BINEVAL = ROOT / "target/release/bineval"
COLUMNS = ("--label", "label", "--score", "score")
REPEATS = 3

Argument = str | Path | int


@dataclass(frozen=True)
class Run:
    """One whole process."""

    seconds: float
    peak_mb: float
    status: int
    output: str

    @property
    def report(self) -> Any:
        return json.loads(self.output)

    @property
    def auc(self) -> float:
        return float(self.report["results"][0]["metrics"]["roc_auc"])


def run(*command: Argument) -> Run:
    """GNU time reports the peak, since a child of this process would start with all of its memory."""
    with tempfile.NamedTemporaryFile("r") as peak, tempfile.TemporaryFile("w+") as output:
        timed = ["/usr/bin/time", "--quiet", "--format=%M", f"--output={peak.name}", *map(str, command)]
        start = time.perf_counter()
        # Into a file, since reading a pipe would take one of the cores.
        done = subprocess.run(timed, stdout=output, check=False)
        seconds = time.perf_counter() - start
        output.seek(0)
        return Run(seconds, int(peak.read()) * 1024 / 1e6, done.returncode, output.read())


def fastest(*command: Argument, repeats: int = REPEATS) -> Run:
    runs = [run(*command) for _ in range(repeats)]
    require(all(done.status == 0 for done in runs), f"{command[:3]} failed")
    return min(runs, key=lambda done: done.seconds)


def evaluate(*arguments: Argument, repeats: int = REPEATS) -> Run:
    return fastest(BINEVAL, "eval", *arguments, *COLUMNS, "--format", "json", repeats=repeats)


def generate(path: Path, rows: int, *flags: Argument) -> Path:
    subprocess.run([BINEVAL, "generate", path, "--rows", str(rows), *map(str, flags)], check=True)
    return path


def columns(path: Path) -> tuple[Any, Any]:
    """The labels and the scores of a generated file, as NumPy arrays."""
    table = pq.read_table(path)
    return table["label"].to_numpy().astype(bool), table["score"].to_numpy()


def package() -> Any:
    """The Python package, which must not be imported before `command_line` has built it."""
    return importlib.import_module("bineval")


def timed(work: Callable[[], float], repeats: int = REPEATS) -> tuple[float, float]:
    """The answer, and the least seconds that it took."""
    seconds = []
    for _ in range(repeats):
        start = time.perf_counter()
        answer = work()
        seconds.append(time.perf_counter() - start)
    return answer, min(seconds)


def criterion(shape: str, rows: int, names: Sequence[str]) -> dict[str, float]:
    """The seconds of the fastest sample of each named benchmark in cpu.rs."""
    group = f"{shape}-{rows}"
    with tempfile.TemporaryDirectory() as home:
        subprocess.run(
            [
                "cargo",
                "bench",
                "--quiet",
                "--workspace",
                "--bench",
                "cpu",
                "--",
                f"^{group}/({'|'.join(names)})$",
            ],
            cwd=ROOT,
            env=os.environ | {"BINEVAL_BENCH_ROWS": str(rows), "CRITERION_HOME": home},
            capture_output=True,
            check=True,
        )
        samples = {name: json.loads(Path(home, group, name, "new/sample.json").read_text()) for name in names}
    return {
        name: min(nanos / runs for nanos, runs in zip(sample["times"], sample["iters"], strict=True)) / 1e9
        for name, sample in samples.items()
    }


def require(holds: bool, failure: str) -> None:
    if not holds:
        raise SystemExit(failure)


def show(name: str, figures: str) -> None:
    print(f"{name:<52}{figures}", flush=True)


@contextmanager
def command_line(
    description: str | None, rows: int, parser: argparse.ArgumentParser | None = None
) -> Iterator[tuple[int, Path]]:
    """The rows that were asked for, and a folder for data that is removed afterwards. `parser` may bring options."""
    parser = parser or argparse.ArgumentParser(description=description)
    parser.add_argument("--rows", type=lambda text: int(float(text)), default=rows)
    parser.add_argument("--folder", type=Path, help="where to put the data; the temporary folder by default")
    arguments = parser.parse_args()
    subprocess.run(["cargo", "build", "--quiet", "--release", "--workspace"], cwd=ROOT, check=True)
    # The tests leave the package pointing at their own, unoptimized build.
    subprocess.run([ROOT / "tests/python/setup", "release"], check=True)
    with tempfile.TemporaryDirectory(dir=arguments.folder) as folder:
        yield arguments.rows, Path(folder)
