"""Time and peak memory up to a billion rows, with and without spilling, and the size of states."""

from pathlib import Path

from harness import Run, command_line, evaluate, generate, require, show

STATES = 30


def show_run(name: str, done: Run) -> None:
    rows = done.report["rows"]
    figures = f"{done.seconds:.2f} s, {1e9 * done.seconds / rows:.2f} ns a row, peak {done.peak_mb:.0f} MB"
    show(f"{rows:,} {name}", figures)


def require_copies(found: Run, once: Run, copies: int) -> None:
    points = [done.report["results"][0]["thresholds"][0] for done in (found, once)]
    require(
        all(points[0][cell] == copies * points[1][cell] for cell in ("tp", "fp", "fn", "tn")), "wrong counts"
    )
    require(abs(found.auc - once.auc) < 1e-15, "wrong AUC")


def smaller(rows: int, folder: Path) -> None:
    for count in (rows // 100, rows // 10):
        for dtype in ("f64", "f32"):
            path = generate(folder / "small.parquet", count, "--dtype", dtype)
            show_run(f"{dtype} rows", evaluate(path))
        show_run("f32 rows, binned", evaluate(path, "--method", "binned"))


def states(rows: int, folder: Path) -> None:
    for dtype, state_rows in (("f32", rows), ("f64", rows // 10)):
        path, state = folder / "tenth.parquet", folder / "tenth.state"
        generate(path, state_rows, "--dtype", dtype)
        plain = evaluate(path, repeats=1)
        saving = evaluate(path, "--save-state", state, repeats=1)
        size = state.stat().st_size / plain.report["rows"]
        show(
            f"{state_rows:,} {dtype} rows, saving their state",
            f"{saving.seconds:.2f} s, {size:.2f} bytes a row",
        )
        budget = ("--memory", "500M", "--spill-dir", folder)
        merged = evaluate(*[state] * STATES, "--allow-repeats", *budget, repeats=1)
        require_copies(merged, plain, STATES)
        show_run(f"rows of {STATES} states, --memory 500M", merged)


def float32(rows: int, folder: Path) -> None:
    path = generate(folder / "large.parquet", rows)
    once = evaluate(path)
    show_run("f32 rows", once)
    show_run("f32 rows, binned", evaluate(path, "--method", "binned", repeats=2))
    page = folder / "report.html"
    evaluate(path, "--html", page, repeats=1)
    show(f"{rows:,} f32 rows, their HTML page", f"{page.stat().st_size / 1e3:.0f} kB")
    five_times = evaluate(*[path] * 5, "--allow-repeats", repeats=1)
    require_copies(five_times, once, 5)
    show_run("f32 rows", five_times)


def float64(rows: int, folder: Path) -> None:
    path = generate(folder / "large.parquet", rows, "--dtype", "f64")
    resident = evaluate(path, "--memory", "1T", repeats=1)
    show_run("f64 rows", resident)
    spilled = evaluate(path, "--memory", "1G", "--spill-dir", folder, repeats=1)
    require_copies(spilled, resident, 1)
    show_run("f64 rows, --memory 1G", spilled)


if __name__ == "__main__":
    with command_line(__doc__, 1_000_000_000) as (rows, folder):
        smaller(rows, folder)
        states(rows // 10, folder)
        float32(rows, folder)
        float64(rows, folder)
