"""With a cost for each row, the threshold and its cost are those of a search by brute force."""

import subprocess

import numpy as np
import polars as pl
import pytest

BOTH = ["--cost-fp-column=review", "--cost-fn-column=amount"]
CHEAPEST = ["--minimize=cost", *BOTH]
FIGURES = ["tp", "fp", "fn", "tn", "cost"]


def payments(rows, seed=22, decimals=2):
    """Costs and weights are whole or halves, so that sums are exact and ties are true ones. Many cost nothing."""
    random = np.random.default_rng(seed)
    label = random.random(rows) < 0.3
    return pl.DataFrame(
        {
            "y": label,
            "s": np.round(random.normal(label, 1), decimals),
            "t": np.round(random.normal(label, 2), decimals).astype(np.float32),
            "review": random.integers(0, 4, rows) * 0.5,
            "amount": random.integers(0, 3, rows) * random.integers(1, 9, rows),
            "w": random.integers(0, 4, rows) * 0.5,
            "shop": random.choice(["a", "b", "c"], rows, p=[0.9, 0.08, 0.02]),
        }
    )


def saved(table, folder):
    table.write_parquet(folder / "rows.parquet")
    return folder / "rows.parquet"


def curve(table, score="s", weighted=False, lower=False, of_fp=None, of_fn=None, negative_rate=1):
    """The figures where nothing is flagged, and then at each score."""
    if weighted:
        table = table.filter(pl.col("w") > 0)
    label, sign = table["y"].to_numpy(), -1 if lower else 1
    weight = (table["w"].to_numpy() if weighted else 1) / np.where(label, 1, negative_rate)
    scores, places = np.unique(-sign * table[score].to_numpy(), return_inverse=True)

    def flagged(values):
        return np.concatenate([[0], np.cumsum(np.bincount(places, weight * values))])

    tp, fp = flagged(label), flagged(~label)
    paid = flagged(~label * (table["review"].to_numpy() if of_fp is None else of_fp))
    caught = flagged(label * (table["amount"].to_numpy() if of_fn is None else of_fn))
    thresholds = np.concatenate([[sign * np.inf], -sign * scores])
    cost = paid + caught[-1] - caught
    return {"threshold": thresholds, "tp": tp, "fp": fp, "fn": tp[-1] - tp, "tn": fp[-1] - fp, "cost": cost}


def assert_lowest(point, figures, loss, allowed=True):
    """Of equals, the first wins."""
    best = np.argmin(np.where(allowed, loss, np.inf))
    assert [point[name] for name in FIGURES] == [figures[name][best] for name in FIGURES]
    assert float(point["threshold"]) == pytest.approx(figures["threshold"][best], rel=1e-6)


@pytest.mark.parametrize("lower", [False, True])
@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("rows", [40, 3000])
def test_the_cheapest_threshold_of_each_score_and_slice(command, tmp_path, rows, weighted, lower):
    table = payments(rows).with_columns(pl.col("t") * (-1 if lower else 1))
    flags = ["--weight=w"] * weighted + ["--lower-is-positive=t"] * lower
    path = saved(table, tmp_path)
    report = command("threshold", path, "--label=y", "--score=s", "--score=t", "--by=shop", *CHEAPEST, *flags)
    assert len(report["results"]) == 2 * (1 + table["shop"].n_unique())
    for result in report["results"]:
        part = table.filter(**result["slice"]) if result["slice"] else table
        figures = curve(part, result["score"], weighted, lower and result["score"] == "t")
        assert_lowest(result["point"], figures, figures["cost"])


@pytest.mark.parametrize(
    ("flags", "keywords"),
    [
        (["--cost-fp=2", "--cost-fn-column=amount"], {"of_fp": 2}),
        (["--cost-fp-column=review", "--cost-fn=3"], {"of_fn": 3}),
        (["--cost-fp=0", "--cost-fn-column=amount"], {"of_fp": 0}),
        (["--cost-fp-column=review", "--cost-fn=0"], {"of_fn": 0}),
        ([*BOTH, "--negative-rate=0.25"], {"negative_rate": 0.25}),
        (
            ["--cost-fp=2", "--cost-fn-column=amount", "--negative-rate=0.5"],
            {"of_fp": 2, "negative_rate": 0.5},
        ),
    ],
)
def test_constants_and_thinned_negatives(command, tmp_path, flags, keywords):
    table = payments(2000)
    report = command("threshold", saved(table, tmp_path), "--label=y", "--score=s", "--minimize=cost", *flags)
    figures = curve(table, **keywords)
    assert_lowest(report["results"][0]["point"], figures, figures["cost"])


def test_constraints_on_the_cells_and_on_the_cost(command, tmp_path):
    table = payments(5000, decimals=9)
    path, figures = saved(table, tmp_path), curve(table)
    cost, tp = figures["cost"], figures["tp"]

    def search(*goal):
        return command("threshold", path, "--label=y", "--score=s", *BOTH, *goal)["results"][0]

    assert_lowest(
        search("--minimize=cost", "--subject-to=fp<=100")["point"], figures, cost, figures["fp"] <= 100
    )
    limit = cost.min() + 40
    assert_lowest(
        search("--maximize=tp", f"--subject-to=cost<={limit}")["point"], figures, -tp, cost <= limit
    )
    assert_lowest(search("--maximize=tp")["point"], figures, -tp)
    unmet = search("--maximize=tp", f"--subject-to=cost<={cost.min() - 1}")
    assert unmet["point"] is None
    assert unmet["nearest"]["cost"] == cost.min()


def test_summed_rows_cost_what_they_do_written_out(command, tmp_path):
    table = (
        payments(500)
        .with_columns(n=(pl.col("w") * 2 + 1).cast(int))
        .with_columns(k=pl.col("n") * pl.col("y") // 2)
    )
    flags = ["--events=k", "--trials=n", "--score=s", "--by=shop"]
    report = command("threshold", saved(table, tmp_path), *flags, *CHEAPEST)
    classes = pl.concat(
        [table.with_columns(y=True, w="k"), table.with_columns(y=False, w=pl.col("n") - pl.col("k"))]
    )
    for result in report["results"]:
        figures = curve(classes.filter(**result["slice"]) if result["slice"] else classes, weighted=True)
        assert_lowest(result["point"], figures, figures["cost"])


def test_rows_that_cost_nothing_flag_nothing(command, tmp_path):
    table = payments(100).with_columns(review=0, amount=0)
    point = command("threshold", saved(table, tmp_path), "--label=y", "--score=s", *CHEAPEST)["results"][0][
        "point"
    ]
    assert (point["tp"], point["fp"], point["cost"]) == (0, 0, 0)


def test_a_large_slice_and_crowded_scores_in_little_memory(command, tmp_path):
    # The scores share a page, which each tally cuts into ranges of its own.
    table = payments(1_000_000, decimals=12).with_columns((pl.col("s") + 8) / 4096 + 1)
    flags = ["--by=shop", "--memory=100M", "--spill-dir", tmp_path]
    report = command("threshold", saved(table, tmp_path), "--label=y", "--score=s", *CHEAPEST, *flags)
    for result in report["results"]:
        figures = curve(table.filter(**result["slice"]) if result["slice"] else table)
        assert_lowest(result["point"], figures, figures["cost"])


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["rows.parquet", "--cost-fp-column=review"], "add --cost-fn or --cost-fn-column"),
        (["rows.parquet", *BOTH, "--cost-fn=1"], "--cost-fn and --cost-fn-column both"),
        (["rows.parquet", *BOTH, "--method=binned"], "cannot do --cost-fp-column"),
        (["rows.parquet", *BOTH, "--save-state=new.state"], "a state holds no costs"),
        (["old.state", *BOTH], "--cost-fp-column needs rows"),
    ],
)
def test_what_cannot_be_exact_is_refused(binary, command, tmp_path, arguments, words):
    path = saved(payments(50), tmp_path)
    command("eval", path, "--label=y", "--score=s", "--save-state", tmp_path / "old.state")
    line = [binary, "threshold", *arguments, "--label=y", "--score=s", "--minimize=cost"]
    done = subprocess.run(line, capture_output=True, text=True, cwd=tmp_path, check=False)
    assert done.returncode == 2
    assert words in done.stderr
