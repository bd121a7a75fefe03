"""Findings agree with the oracle, and each one's conditions select its rows."""

import numpy as np
import polars as pl
import pytest
from doors import approximately

import bineval

from . import oracle

OVER = ["country", "surface", "tier"]
ONE, TWO = {"score": "new"}, {"baseline": "old", "candidate": "new"}
each_kind = pytest.mark.parametrize("models", [ONE, TWO], ids=["one", "two"])


def with_two_faults(seed=1):
    data = oracle.rows(seed)
    oracle.shift(data, (data["country"] == "BR") & (data["surface"] == "search"), 2.5)
    oracle.shift(data, (data["country"] == "JP") & (data["tier"] == 1), -2.5)
    return data


def assert_agrees(data, over, models, **options):
    report = bineval.discover("y", data=data, over=over, **models, **options)
    tested, expected = oracle.discover(data, over, list(models.values()), **options)
    assert report.segments_tested == tested
    assert [(found.slice, found.rows) for found in report.results] == [each[:2] for each in expected]
    for found, (_, _, effect, se) in zip(report.results, expected, strict=True):
        assert (found.effect, found.se, found.z) == pytest.approx((effect, se, effect / se), rel=1e-9)
    return report


def assert_same_findings(report, expected):
    assert report.results and report.segments_tested == expected.segments_tested
    for ours, theirs in zip(report.results, expected.results, strict=True):
        assert (ours.slice, ours.rows) == (theirs.slice, theirs.rows)
        assert (ours.effect, ours.se) == pytest.approx((theirs.effect, theirs.se), rel=1e-9)


def assert_conditions_select_the_rows(report, path):
    assert report.results
    for found in report.results:
        again = bineval.evaluate_files(path, label="y", score="new", where=found.where)
        assert (again.rows, again.positives) == (found.rows, found.report.positives)
        assert again.log_loss == pytest.approx(found.report.log_loss, rel=1e-9)


@each_kind
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"weight": "w"},
        {"weight": "w", "weight_kind": "frequency"},
        {"cluster": "user"},
        {"cluster": "user", "weight": "w"},
        {"margin": 0.05},
        {"min_rows": 1000},
    ],
    ids=str,
)
def test_findings_agree_with_the_oracle(models, options):
    assert assert_agrees(with_two_faults(), OVER, models, **options).results


@each_kind
def test_a_fault_everywhere_is_reported_once_and_leaves_its_rows(models):
    data = oracle.rows(2)
    oracle.shift(data, True, 0.8)
    oracle.shift(data, (data["country"] == "IN") & (data["tier"] == 0), 1.5)
    report = assert_agrees(data, OVER, models)
    whole, part = sorted(report.results, key=lambda found: len(found.slice))
    assert (whole.slice, whole.rest_effect, part.slice) == ({}, None, {"country": "IN", "tier": "0"})


def test_an_improvement_or_no_change_is_no_finding():
    data = with_two_faults()
    for baseline in ("new", "old"):
        report = bineval.discover("y", data=data, over=OVER, baseline=baseline, candidate="old")
        assert report.results == [] and report.passed is None


@pytest.mark.parametrize("spread", [0, 1])
def test_users_who_by_chance_lack_positives_are_no_finding(spread):
    random = np.random.default_rng(8)
    scores = oracle.sigmoid(random.normal(-2.5, spread, 2000))
    users = {"y": random.random(2000) < scores, "new": scores, "user": np.arange(2000)}
    users["city"] = np.char.add("c", (users["user"] % 100).astype(str))
    data = {name: np.repeat(column, 10) for name, column in users.items()}
    report = bineval.discover("y", data=data, over="city", cluster="user", **ONE)
    assert report.segments_tested > 90 and report.results == []


def test_a_finding_has_the_rest_of_the_data_and_the_result_of_compare():
    data = with_two_faults()
    found = bineval.discover("y", data=data, over=OVER, cluster="user", **TWO).to_dict()["results"][0]
    inside = np.all([data[name].astype(str) == value for name, value in found["slice"].items()], axis=0)
    gaps = oracle.log_loss(data["y"], data["new"]) - oracle.log_loss(data["y"], data["old"])
    assert found["rest_effect"] == pytest.approx(gaps[~inside].mean(), rel=1e-9)
    again = bineval.compare("y", data=data, cluster="user", where=found["where"], **TWO).to_dict()["results"][
        0
    ]
    assert found["report"]["candidate"]["metrics"] == approximately(again["candidate"]["metrics"])
    assert found["report"]["delta"]["log_loss"]["se"] == pytest.approx(found["se"], rel=1e-9)


@pytest.mark.parametrize("unit", [{}, {"cluster": "user"}], ids=str)
@pytest.mark.parametrize("noise", [0, 1e-8])
def test_gaps_that_barely_differ_keep_their_digits(unit, noise):
    data = oracle.rows(9)
    broken = data["country"] == "BR"
    data["y"][broken], data["old"][broken] = 0, 0.1
    data["new"] = np.where(broken, 0.7 + np.random.default_rng(9).normal(0, noise, 12_000), data["old"])
    (found,) = bineval.discover("y", data=data, over=OVER, **TWO, **unit).results
    _, [(_, _, effect, se)] = oracle.discover(data, OVER, ["old", "new"], **unit)
    assert (found.slice, found.rest_effect) == ({"country": "BR"}, 0)
    assert found.effect == pytest.approx(effect, rel=1e-14, abs=0)
    assert found.se == pytest.approx(se if noise else 0, rel=1e-6, abs=0)


@pytest.mark.parametrize("seed", range(4))
def test_rounding_beside_a_fault_is_no_finding(seed):
    data = oracle.rows(seed)
    data["new"] = data["old"] * (1 + np.random.default_rng(seed + 10).normal(0, 3e-8, 12_000))
    oracle.shift(data, (data["country"] == "BR") & (data["surface"] == "search"), 6)
    report = bineval.discover("y", data=data, over=OVER, **TWO)
    assert [found.slice for found in report.results] == [{"country": "BR", "surface": "search"}]


def test_rare_values_are_set_aside_and_a_sparse_pair_is_found():
    data, random = oracle.rows(3, 40_000), np.random.default_rng(3)
    # 500 values on each side make more cells than a dense table has.
    data["shop"] = np.char.add("s", random.integers(0, 500, 40_000).astype(str))
    data["item"] = np.char.add("i", random.integers(0, 500, 40_000).astype(str))
    data["id"] = np.char.add("r", np.arange(40_000).astype(str))
    data["shop"][:60], data["item"][:60] = "s7", "i9"
    data["y"][:60], data["new"][:60] = np.arange(60) < 12, 0.9
    report = bineval.discover("y", data=data, over=["id", "shop", "item"], min_rows=40, **ONE)
    assert report.results[0].slice == {"shop": "s7", "item": "i9"}
    assert report.segments_tested <= 1002


def test_many_clustered_rows_with_one_huge_cluster_in_little_memory(tmp_path):
    data = oracle.rows(4, 300_000)
    data["user"][::10] = 0
    oracle.shift(data, data["country"] == "DE", 1)
    pl.DataFrame(data).write_parquet(tmp_path / "rows.parquet")
    options = {"label": "y", "over": ["country"], "cluster": "user", "memory": "200M", **TWO}
    found = bineval.discover_files(tmp_path / "rows.parquet", **options).results
    _, expected = oracle.discover(data, ["country"], ["old", "new"], cluster="user")
    assert [(each.slice, each.se) for each in found] == [
        (each[0], pytest.approx(each[3])) for each in expected
    ]


@each_kind
def test_summed_rows_are_the_rows_written_out(models):
    data = with_two_faults()
    data["old"], data["new"] = (np.clip(data[name].round(1), 0.05, 0.95) for name in ("old", "new"))
    summed = pl.DataFrame(data).group_by(*OVER, "old", "new").agg(events=pl.sum("y"), trials=pl.len())
    found = bineval.discover(data=summed, events="events", trials="trials", over=OVER, **models)
    assert_same_findings(found, bineval.discover("y", data=data, over=OVER, **models))


@each_kind
@pytest.mark.parametrize("unit", [{}, {"cluster": "user"}], ids=str)
def test_rates_of_negatives_are_weights_and_corrected_scores(models, unit):
    data = with_two_faults()
    trained = data | {name: data[name] / (data[name] + (1 - data[name]) * 0.2) for name in ("old", "new")}
    rates = {"negative_rate": 0.9, "train_negative_rate": 0.2}
    found = bineval.discover("y", data=trained, over=OVER, **rates, **models, **unit)
    data["w"] = np.where(data["y"] == 1, 1, 1 / 0.9)
    assert_same_findings(found, bineval.discover("y", data=data, over=OVER, weight="w", **models, **unit))


@pytest.mark.parametrize("options", [{}, {"cluster": "user"}, {"weight_kind": "frequency"}], ids=str)
def test_a_row_without_weight_is_no_unit_and_may_have_any_score(options):
    data = with_two_faults()
    data["w"][data["user"] % 3 == 0] = 0
    assert_agrees(data, OVER, TWO, weight="w", **options)
    data["new"][data["w"] == 0] = np.inf
    found = bineval.discover("y", data=data, over=OVER, weight="w", **TWO, **options).to_dict()["results"][0]
    assert found["report"]["delta"]["log_loss"]["se"] == pytest.approx(found["se"], rel=1e-9)


def test_columns_may_come_from_a_join():
    data = with_two_faults()
    rows = pl.DataFrame(data).with_row_index("id")
    sides = {"data": rows.drop("y", "country"), "join": rows.select("id", "y", "country"), "on": "id"}
    found = bineval.discover("y", over=OVER, **sides, **TWO).results
    _, expected = oracle.discover(data, OVER, ["old", "new"])
    assert [(each.slice, each.rows) for each in found] == [each[:2] for each in expected]


@pytest.mark.parametrize("ending", ["parquet", "csv"])
@pytest.mark.parametrize("kind", ["float32", "float64", "int64"])
def test_many_numbers_are_cut_into_bands(tmp_path, kind, ending):
    data, path = oracle.rows(5, 40_000), tmp_path / f"rows.{ending}"
    data["amount"] = np.random.default_rng(5).lognormal(3, 1, 40_000).astype(kind)
    oracle.shift(data, data["amount"] > np.quantile(data["amount"], 0.8), 1.5)
    getattr(pl.DataFrame(data), f"write_{ending}")(path)
    report = bineval.discover_files(path, label="y", over="amount", threads=1, **ONE)
    assert report.segments_tested == 11
    assert all(3000 < found.rows < 5000 for found in report.results if found.slice)
    assert_conditions_select_the_rows(report, path)


@pytest.mark.parametrize("kind", ["times", "commas"])
def test_numbers_with_a_stray_zero_or_decimal_commas_get_even_bands(tmp_path, kind):
    data, path = oracle.rows(5, 40_000), tmp_path / "rows.csv"
    steps = np.random.default_rng(5).integers(0, 5000, 40_000)
    oracle.shift(data, steps >= 4500, 1.5)
    data["x"] = np.where(steps == 0, 0, 1_700_000_000 + steps) if kind == "times" else steps / 100
    text = pl.DataFrame(data).write_csv(separator=";")
    path.write_text(text if kind == "times" else text.replace(".", ","))
    report = bineval.discover_files(path, label="y", over="x", **ONE)
    assert report.segments_tested == 11 and 3500 < report.results[0].rows < 4500
    assert_conditions_select_the_rows(report, path)


def test_conditions_select_periods_bands_nulls_and_awkward_text(tmp_path):
    data, random = oracle.rows(6), np.random.default_rng(6)
    cities = random.choice(["Paris, TX", 'the "Hub" in town', "a = b and c", "", "Rome"], 12_000)
    data["day"] = np.datetime64("2024-01-01") + random.integers(0, 35, 12_000)
    data["size"] = random.integers(0, 100, 12_000)
    data["city"] = cities
    data["new"] = np.full(12_000, 0.95)
    oracle.shift(data, cities == "Rome", -9)
    pl.DataFrame(data).write_parquet(tmp_path / "rows.parquet")
    for over in ("city", "city,week(day)", "city,bins(size,10,50)"):
        options = {"over": over, "where": "tier < 2", "top": 30, **ONE}
        report = bineval.discover_files(tmp_path / "rows.parquet", label="y", **options)
        assert len(report.results) > 3
        assert_conditions_select_the_rows(report, tmp_path / "rows.parquet")


def test_a_column_that_is_named_like_a_period_keeps_its_name():
    data = with_two_faults()
    data["day(local)"] = data["country"]
    found = bineval.discover("y", data=data, over="day(local)", **TWO).results[0]
    assert found.where == [f"day(local) = {found.slice['day(local)']}"]


@pytest.mark.parametrize("kind", [pl.String, pl.Categorical])
def test_digits_in_a_string_column_are_searched_one_by_one(tmp_path, kind):
    data, path = oracle.rows(5, 40_000), tmp_path / "rows.parquet"
    codes = np.random.default_rng(5).integers(0, 40, 40_000)
    oracle.shift(data, codes == 7, 2)
    zips = pl.Series("zip", [f"{code:05}" if code else None for code in codes], dtype=kind)
    pl.DataFrame(data).with_columns(zips).write_parquet(path)
    report = bineval.discover_files(path, label="y", over="zip", **ONE)
    assert report.segments_tested == 41 and report.results[0].slice == {"zip": "00007"}
    assert_conditions_select_the_rows(report, path)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize(("label", "score", "rows"), [(0, 0.1, 100), (0, 0.01, 1000), (1, 0.99, 1000)])
def test_exactly_ten_expected_rows_of_a_class_are_enough(dtype, weighted, label, score, rows):
    data = {
        "y": np.array([label] * rows + [0, 1] * 5000),
        "new": np.array([score] * rows + [0.5] * 10_000, dtype=dtype),
        "group": np.array(["edge"] * rows + ["rest"] * 10_000),
        "weight": np.ones(rows + 10_000),
    }
    report = bineval.discover("y", data=data, over="group", weight="weight" if weighted else None, **ONE)
    assert report.segments_tested == 3
    assert [found.slice for found in report.results] == [{"group": "edge"}]
