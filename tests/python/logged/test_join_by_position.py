"""Row n meets row n, however the two sides are cut into files and blocks."""

from functools import partial

import numpy as np
import pandas as pd
import pytest
from equivalent_runs import QUESTIONS, assert_same_report, name_of
from joined_sides import FORMATS, PLAIN, check_join, counts, delta_table, in_parts, keyed_rows, written

import bineval

ROWS = keyed_rows()
BY_POSITION = ["--on-position"]


@pytest.fixture
def check(command, tmp_path):
    return partial(check_join, command, tmp_path)


@pytest.mark.parametrize("question", QUESTIONS[1::4], ids=name_of)
def test_questions_take_their_columns_from_either_side(question, check):
    verb, flags = question
    left, right = ROWS[["old", "day", "y"]], ROWS[["new", "site", "user", "team"]]
    check(left, right, ROWS, ["--label=y", *flags], BY_POSITION, verb)


@pytest.mark.parametrize("suffix", FORMATS)
def test_either_side_may_be_of_any_format(suffix, check, tmp_path):
    left, right = ROWS[["new"]], ROWS[["y"]]
    assert check(written(left, tmp_path / f"a{suffix}"), right, ROWS, join=BY_POSITION)["join"] == counts(300)
    assert check(left, written(right, tmp_path / f"b{suffix}"), ROWS, join=BY_POSITION)["join"] == counts(300)


def test_files_are_read_in_the_order_of_their_naming(command, tmp_path):
    lefts = [written(part, tmp_path / f"a{9 - at}.csv") for at, part in enumerate(in_parts(ROWS[["new"]], 4))]
    rights = [written(part, tmp_path / f"b{9 - at}.npy") for at, part in enumerate(in_parts(ROWS[["y"]], 3))]
    found = command("eval", *lefts, *(f"--join={path}" for path in rights), *BY_POSITION, *PLAIN)
    assert_same_report(found, command("eval", written(ROWS, tmp_path / "all.csv"), *PLAIN))


def test_blocks_of_text_are_lined_up(check, tmp_path):
    """A note with line breaks makes the text long, and its blocks hard to find."""
    rows = keyed_rows(40_000).assign(note='some "words",\n' * 12)
    right = written(rows[["note", "y"]], tmp_path / "b.csv")
    report = check(rows[["new"]], right, rows[["new", "y"]], join=[*BY_POSITION, "--memory=1M"])
    assert report["join"] == counts(40_000)


def test_conditions_and_missing_values_shift_no_row(check, tmp_path):
    rows = ROWS.sort_values("day").assign(y=lambda rows: rows.y.mask(np.arange(300) % 7 == 0))
    rows[["day", "new"]].to_parquet(tmp_path / "a", partition_cols=["day"], index=False)
    flags = [*PLAIN, "--where=day=1", "--where=site!=a", "--missing=drop"]
    assert check(tmp_path / "a", rows[["y", "site"]], rows, flags, BY_POSITION)["rows_dropped"]


def test_a_deleted_row_has_no_position(check, tmp_path):
    left = delta_table(tmp_path / "a", pd.concat([ROWS[:5], ROWS])[["new"]], range(5))
    right = delta_table(tmp_path / "b", pd.concat([ROWS[:90], ROWS[80:]])[["y"]], range(80, 90))
    assert check(left, right, ROWS, join=BY_POSITION)["join"] == counts(300)


def test_a_side_that_gives_no_column_is_still_counted(check):
    assert check(ROWS[["y", "new"]], ROWS[["site"]], ROWS, join=BY_POSITION)["join"] == counts(300)


def test_bare_predictions_join_to_rows_with_a_header(command, tmp_path):
    (tmp_path / "predictions").write_text("0.9\n0.2\n0.4\n0.5\n")
    (tmp_path / "labels.csv").write_text("id,y\na,1\nb,0\nc,1\nd,0\n")
    flags = ["--on-position", "--no-header", "--score", "1", "--label", "y"]
    report = command("eval", tmp_path / "predictions", "--join", tmp_path / "labels.csv", *flags)
    assert (report["rows"], report["results"][0]["metrics"]["roc_auc"]) == (4, 0.75)


def test_files_that_are_listed_against_their_numbers_are_refused(tmp_path):
    (tmp_path / "scores").mkdir()
    parts = [tmp_path / f"scores/part-{number}.csv" for number in (2, 10)]
    for part, score in zip(parts, (0.9, 0.1), strict=True):
        part.write_text(f"s\n{score}\n")
    (tmp_path / "labels.csv").write_text("y\n1\n0\n")
    options = {"label": "y", "score": "s", "join": tmp_path / "labels.csv", "on_position": True}
    with pytest.raises(bineval.UsageError, match=r"part-10.csv is listed before .*part-2.csv"):
        bineval.evaluate_files(tmp_path / "scores", **options)
    assert bineval.evaluate_files(parts, **options).roc_auc == 1


def test_files_that_are_listed_against_their_numbers_must_be_cut_alike(tmp_path):
    def written_in_two(folder, name, values, cut):
        (tmp_path / folder).mkdir()
        for number, part in ((2, values[:cut]), (10, values[cut:])):
            (tmp_path / folder / f"part-{number}.csv").write_text("\n".join([name, *part]))
        return tmp_path / folder

    scores = written_in_two("scores", "s", ["0.9", "0.1", "0.2"], 1)
    alike, unlike = (written_in_two(f"labels{cut}", "y", ["1", "0", "0"], cut) for cut in (1, 2))
    options = {"label": "y", "score": "s", "on_position": True}
    assert bineval.evaluate_files(scores, join=alike, **options).roc_auc == 1
    with pytest.raises(bineval.UsageError, match="is listed before"):
        bineval.evaluate_files(scores, join=unlike, **options)
