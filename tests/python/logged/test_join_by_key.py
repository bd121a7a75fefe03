"""A join by key gives the report of the same rows joined beforehand, and accounts for those without a partner."""

import json
import subprocess
import uuid
from datetime import date
from decimal import Decimal
from functools import partial

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from equivalent_runs import ONE, QUESTIONS, assert_same_report, name_of
from joined_sides import FORMATS, PLAIN, check_join, counts, delta_table, keyed_rows, shuffled, written

ROWS = keyed_rows()


@pytest.fixture
def check(command, tmp_path):
    return partial(check_join, command, tmp_path)


@pytest.mark.parametrize("question", QUESTIONS, ids=name_of)
def test_every_question_takes_its_columns_from_either_side(question, check):
    verb, flags = question
    right = shuffled(ROWS[["id", "y", "new", "site", "user", "team"]])
    check(ROWS[["id", "old", "day"]], right, ROWS, ["--label=y", *flags], verb=verb)


@pytest.mark.parametrize("suffix", FORMATS)
def test_either_side_may_be_of_any_format(suffix, check, tmp_path):
    left, right = ROWS[["id", "new"]], shuffled(ROWS[["id", "y", "w", "team"]])
    flags = [*PLAIN, "--weight=w", "--by=team"]
    assert check(written(left, tmp_path / f"a{suffix}"), right, ROWS, flags)["join"] == counts(300)
    assert check(left, written(right, tmp_path / f"b{suffix}"), ROWS, flags)["join"] == counts(300)


@pytest.mark.parametrize("piped", [0, 1])
@pytest.mark.parametrize("suffix", [".csv", ".parquet"])
def test_either_side_may_be_standard_input(piped, suffix, binary, command, tmp_path):
    sides = [written(ROWS[["id", "new"]], tmp_path / f"a{suffix}")]
    sides.append(written(shuffled(ROWS[["id", "y"]]), tmp_path / f"b{suffix}"))
    content, sides[piped] = sides[piped].read_bytes(), "-"
    line = [binary, "eval", sides[0], "--join", sides[1], "--on=id", *PLAIN, "--format=json"]
    done = subprocess.run(line, input=content, capture_output=True, check=True)
    assert_same_report(json.loads(done.stdout), command("eval", written(ROWS, tmp_path / "all.csv"), *PLAIN))


def test_a_deleted_row_is_no_partner_no_repeat_and_not_unmatched(check, tmp_path):
    stale = pd.concat([ROWS[:9].assign(y=1 - ROWS.y), ROWS[:3].assign(id=[9001, 9002, 9003]), ROWS])
    left = delta_table(tmp_path / "a", stale[["id", "new"]], [*range(12), 311])
    right = delta_table(tmp_path / "b", stale[["id", "y"]], range(13))
    report = check(left, right, ROWS[1:-1], join=["--on=id", "--unmatched=drop"])
    assert report["join"] == counts(298, 1, 1)


NUMBERS = range(100)
UUIDS = [uuid.UUID(int=number * 3**70) for number in NUMBERS]
DATES = [date.fromordinal(739_000 + number) for number in NUMBERS]
# The arrays of a family hold the same keys.
KEYS = {
    "small": [
        *(pa.array(NUMBERS, kind) for kind in ["int64", "int8", "uint16", "int32", "float32", "float64"]),
        pa.array([Decimal(number) for number in NUMBERS], pa.decimal128(9, 2)),
        pa.array([f"{number}.0" for number in NUMBERS]),
        pa.array(map(str, NUMBERS)).dictionary_encode(),
    ],
    "past 2^53": [pa.array([2**62 + number for number in NUMBERS], kind) for kind in ["int64", "uint64"]],
    "past 2^63": [
        pa.array([2**63 - 50 + number for number in NUMBERS], kind) for kind in ["uint64", pa.decimal128(38)]
    ],
    "fractions": [pa.array([number / 10 for number in NUMBERS], kind) for kind in ["float32", "float64"]],
    "text": [pa.array([f"é{number}" for number in NUMBERS], kind) for kind in ["string", "large_binary"]],
    "uuid": [pa.array([key.bytes for key in UUIDS], pa.uuid()), pa.array(map(str, UUIDS))],
    "date": [pa.array(DATES), pa.array(map(str, DATES))],
    "instant": [pa.array(NUMBERS, pa.timestamp("s")).cast(pa.timestamp(unit)) for unit in ["ms", "us", "ns"]],
}


@pytest.mark.parametrize("family", KEYS.values(), ids=KEYS)
def test_keys_match_across_types_and_parts(family, check, tmp_path):
    rows = ROWS[:100]
    for name, column, turn in [("a", "new", 0), ("b", "y", 1)]:
        (tmp_path / name).mkdir()
        for number, keys in enumerate(family):
            places = np.arange((number + turn) % len(family), 100, len(family))
            part = pa.table({"id": keys.take(places), column: rows[column].to_numpy()[places]})
            pq.write_table(part, tmp_path / name / f"{number}.parquet")
    assert check(tmp_path / "a", tmp_path / "b", rows)["join"] == counts(100)


def test_keys_that_only_look_alike_stay_apart(check, tmp_path):
    keys = ["7", "07", "+7", "-7", "7.00", "7e0", "a", "A", "NA", "null", str(2**64 + 7), str(2**130 + 7)]
    rows = ROWS[:12].assign(id=keys)
    right = written(shuffled(rows[["id", "y"]]), tmp_path / "b.csv")
    assert check(rows[["id", "new"]], right, rows)["join"] == counts(12)


def test_a_key_of_several_columns_keeps_them_apart(check, tmp_path):
    parts = ["1", "12", "2", "1, 2", "a", "a', 'b", "b", "'a'", "\\", "\\'"]
    rows = ROWS[:100].assign(a=np.repeat(parts, 10), b=np.tile(parts, 10))
    right = written(shuffled(rows[["a", "b", "y"]]).rename(columns={"b": "c"}), tmp_path / "b.csv")
    assert check(rows[["a", "b", "new"]], right, rows, join=["--on=a", "--on=b=c"])["join"] == counts(100)


@pytest.mark.parametrize("on", [["--on=id"], ["--on=day", "--on=id"]], ids=" ".join)
@pytest.mark.parametrize("suffix", [".csv", ".parquet", ".ndjson"])
def test_a_null_key_matches_nothing_and_is_no_repeat(on, suffix, check, tmp_path):
    rows = ROWS.assign(id=pd.Series(range(300)).mask(ROWS.index % 10 == 0))
    right = written(rows[["id", "day", "y"]], tmp_path / f"b{suffix}")
    report = check(rows[["id", "day", "new"]], right, rows[rows.id.notna()], join=[*on, "--unmatched=drop"])
    assert report["join"] == counts(270, 30, 30)


def test_many_rows_may_share_a_partner(check):
    teams = pd.DataFrame({"team": range(25), "league": np.arange(25) % 3})
    report = check(ROWS, teams, ROWS.merge(teams), [*PLAIN, "--by=league"], join=["--on=team"])
    assert report["join"] == counts(300)


def test_a_key_may_repeat_where_nothing_else_of_its_side_is_used(check):
    clicks = ROWS[ROWS.y == 1][["id", "w"]]
    right = pd.concat([clicks, clicks[:20], clicks[:2].assign(id=9001)])
    join = ["--on=id", "--unmatched=negative"]
    report = check(ROWS[["id", "new"]], right, ROWS, ONE, join, whole_flags=PLAIN)
    assert report["join"] == counts(len(clicks), 300 - len(clicks), 2)


@pytest.mark.parametrize("condition", [None, "day=1", "site=a", "site is null"])
@pytest.mark.parametrize(("rule", "has_label"), [("drop", True), ("negative", True), ("negative", False)])
def test_rows_without_a_partner_follow_the_rule(rule, has_label, condition, check):
    rows = ROWS.assign(site=ROWS.site.mask(ROWS.index % 4 == 0))
    left, right = rows[:250][["id", "new", "day"]], rows[60:][["id", "y", "site"]]
    whole = left.merge(right, how="left").assign(found=lambda whole: whole.id.isin(right.id))
    keeps = {"day=1": whole.day == 1, "site=a": whole.site == "a", "site is null": whole.site.isna()}
    whole = whole[keeps[condition]] if condition else whole
    alone = rows[250:].site
    unmatched_right = {"site=a": (alone == "a").sum(), "site is null": alone.isna().sum()}.get(condition, 50)
    expected = counts(whole.found.sum(), (~whole.found).sum(), unmatched_right)
    whole = whole[whole.found] if rule == "drop" else whole
    whole = whole.assign(y=whole.y.fillna(0) if has_label else whole.found)
    flags = [*(PLAIN if has_label else ONE), *(["--where", condition] if condition else [])]
    report = check(left, right, whole, flags, ["--on=id", f"--unmatched={rule}"], whole_flags=PLAIN)
    assert report["join"] == expected


def test_a_row_that_a_condition_removes_is_not_unmatched(check):
    early = ROWS[ROWS.day == 0]
    report = check(ROWS[["id", "new", "day"]], early[["id", "y"]], early, [*PLAIN, "--where=day=0"])
    assert report["join"] == counts(len(early))
    report = check(early[["id", "new"]], ROWS[["id", "y", "day"]], early, [*PLAIN, "--where=day=0"])
    assert report["join"] == counts(len(early))


def test_a_name_of_both_sides_is_marked_on_the_joined_side(check):
    right = shuffled(ROWS[["id", "old", "team"]].rename(columns={"old": "new", "team": "site"}))
    whole = ROWS.rename(columns={"old": "new_right", "team": "site_right"})
    flags = ["--label=y", "--baseline=new", "--candidate=new_right", "--by=site", "--by=bins(site_right,9)"]
    check(ROWS[["id", "y", "new", "site"]], right, whole, flags, verb=["compare"])


@pytest.mark.parametrize("suffix", [".parquet", ".ndjson"])
def test_paths_reach_into_the_joined_side(suffix, check, tmp_path):
    rows = ROWS.assign(
        proba=[[1 - score, score] for score in ROWS.new],
        about=[{"key": key, "site": site} for key, site in zip(ROWS.id, ROWS.site, strict=True)],
    )
    right = written(shuffled(rows[["proba", "about"]]), tmp_path / f"b{suffix}")
    flags = ["--label=y", "--score=proba[1]", "--by=about.site"]
    check(rows[["id", "y"]], right, rows, flags, ["--on=id=about.key"])


def test_partitions_are_columns_and_keys(check, tmp_path):
    rows = ROWS.assign(id=ROWS.groupby("day").cumcount())
    rows[["id", "day", "new"]].to_parquet(tmp_path / "a", partition_cols=["day"], index=False)
    rows[["id", "day", "site", "y"]].to_parquet(tmp_path / "b", partition_cols=["site", "day"], index=False)
    flags = [*PLAIN, "--by=site", "--where=day=1", "--where=site!=c"]
    check(tmp_path / "a", tmp_path / "b", rows, flags, ["--on=id", "--on=day"])


@pytest.mark.parametrize("suffix", [".parquet", ".csv"])
def test_periods_and_nulls_of_the_joined_side(suffix, check, tmp_path):
    times = pd.Series(pd.date_range("1969-12-20", periods=300, freq="3h")).mask(ROWS.index % 11 == 0)
    rows = ROWS.assign(ts=times, w=ROWS.w.mask(ROWS.index % 13 == 0), flag=ROWS.day == 1)
    rows["y"] = rows.y.astype("boolean").mask(ROWS.index % 17 == 0)
    right = written(shuffled(rows[["id", "ts", "w", "y", "flag"]][20:]), tmp_path / f"b{suffix}")
    flags = [*PLAIN, "--by=week(ts)", "--by=flag", "--weight=w", "--missing=drop"]
    whole = written(rows[20:], tmp_path / f"all{suffix}")
    assert check(rows[["id", "new"]], right, whole, flags, ["--on=id", "--unmatched=drop"])["rows_dropped"]


@pytest.mark.parametrize("first", [0, 30])
@pytest.mark.parametrize("kind", ["float32", "Float32", "float16"])
def test_a_threshold_meets_narrow_scores_as_in_one_file(kind, first, check):
    rows = ROWS.assign(new=ROWS.new.round(1).astype(kind))
    if kind == "Float32":
        rows["new"] = rows.new.mask(rows.index % 9 == 0)
    flags = [*PLAIN, "--threshold=0.7", "--threshold=0.9", "--missing=drop"]
    check(
        rows[["id", "y"]], rows[first:][["id", "new"]], rows[first:], flags, ["--on=id", "--unmatched=drop"]
    )


def test_events_and_costs_are_not_needed_of_a_row_without_a_partner(check):
    rows = ROWS.assign(clicks=ROWS.y * (1 + ROWS.day), shown=ROWS.team + 2)
    right, join = rows[rows.y == 1][["id", "clicks", "w"]], ["--on=id", "--unmatched=negative"]
    flags = [
        *ONE,
        "--events=clicks",
        "--trials=shown",
        "--minimize=cost",
        "--cost-fp=0.125",
        "--cost-fn-column=w",
    ]
    check(rows[["id", "new", "shown"]], right, rows, flags, join, ["threshold"])


def test_states_of_two_days_may_share_their_labels(command, tmp_path):
    labels = written(ROWS[["id", "y"]], tmp_path / "labels.csv")
    states = [tmp_path / f"{day}.state" for day in range(2)]
    for day, state in enumerate(states):
        scores = written(ROWS[ROWS.day == day][["id", "new"]], tmp_path / f"{day}.csv")
        command(
            "eval", scores, "--join", labels, "--on=id", "--unmatched=drop", *PLAIN, "--save-state", state
        )
    assert_same_report(command("eval", *states), command("eval", written(ROWS, tmp_path / "all.csv"), *PLAIN))


@pytest.mark.parametrize("kind", [int, str])
def test_a_side_that_does_not_fit_gives_the_same_report(kind, check):
    rows = keyed_rows(60_000)
    rows = rows.assign(id=rows.id if kind is int else "request-" + rows.id.astype(str))
    rows = rows.assign(id=rows.id.convert_dtypes().mask(rows.index == 5000), new=rows.new.astype("float32"))
    left = pd.concat([rows[:-700], rows[9000:9100]])[["id", "new", "day"]]
    whole = pd.concat([rows[400:-700], rows[9000:9100]]).drop(5000)
    flags = [*PLAIN, "--by=day", "--threshold=0.7"]
    join = ["--on=id", "--unmatched=drop", "--memory=1M"]
    report = check(left, shuffled(rows[400:][["id", "y"]]), whole, flags, join)
    assert report["join"] == counts(len(whole), 401, 701)


@pytest.mark.parametrize("other", [pa.nulls(1), pa.array([0.5])], ids=["null", "unmatched float64"])
def test_a_part_that_gives_no_score_does_not_widen_the_others(other, check, tmp_path):
    rows = ROWS.assign(new=ROWS.new.round(1).astype("float32"))
    (tmp_path / "b").mkdir()
    written(rows[["id", "new"]], tmp_path / "b/0.parquet")
    pq.write_table(pa.table({"id": [9001], "new": other}), tmp_path / "b/1.parquet")
    check(
        rows[["id", "y"]], tmp_path / "b", rows, [*PLAIN, "--threshold=0.7"], ["--on=id", "--unmatched=drop"]
    )


def test_an_exact_name_wins_over_one_in_another_case(check):
    rows = ROWS.assign(Y=1 - ROWS.y)
    check(rows[["id", "Y", "new"]], rows[["id", "y"]], rows)
