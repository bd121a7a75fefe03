"""A join that would change a figure unnoticed is refused, with the value and the way out."""

import subprocess

import pytest
from joined_sides import PLAIN, keyed_rows, written

FILES = {
    "scores.csv": "id,new|1,.1|2,.7|3,.3|4,.9",
    "labels.csv": "id,y|1,0|2,1|3,0|4,1",
    "short.csv": "id,y|1,0|2,1|3,0",
    "long.csv": "id,y|1,0|2,1|3,0|4,1|9,1|8,0",
    "twice.csv": "id,y|1,0|2,1|3,0|4,1|3.0,0",
    "other.csv": "id,y|a1,0|a2,1",
    "gap.csv": "id,y|1,0|2,|3,0|4,1",
    "header.csv": "id,y",
    "clicks.csv": "id,amount|2,5|4,6",
    "semicolons.csv": "id;new|1;0,1|2;0,7|3;0,3|4;0,9",
    "thousands.csv": 'id,y,w|1,0,"1,500"|2,1,"2,500"|3,0,7|4,1,8',
    "lone-scores.csv": "new|0.1||0.9|0.2|0.8|0.3",
    "lone-labels.csv": "y|0|0|1|0||0",
}


@pytest.fixture
def refusal(binary, tmp_path):
    """The message of a run among the files."""
    for name, lines in FILES.items():
        (tmp_path / name).write_text(lines.replace("|", "\n") + "\n")

    def run(line, flags=PLAIN):
        words = [binary, "eval", *line.split(), *flags]
        done = subprocess.run(words, cwd=tmp_path, input="", capture_output=True, text=True, check=False)
        assert (done.returncode, done.stdout) == (2, "")
        return done.stderr

    return run


MISTAKES = {
    "--join short.csv --on id": ["scores.csv, line 5", "key 4 has no partner", "--unmatched drop"],
    "--join long.csv --on id": ["long.csv", "key 8 is on the joined side", "--unmatched drop"],
    "--join long.csv --on id --where y=1": ["key 9 is on the joined side"],
    "--join twice.csv --on id": ["twice.csv", "key 3 occurs more than once", "--on"],
    "--join twice.csv --on id --unmatched negative": ["key 3 occurs more than once"],
    "--join other.csv --on id --unmatched drop": ["no row has a partner", "have 1", 'has "a'],
    "--join other.csv --on id --unmatched negative": ["no row has a partner"],
    "--join header.csv --on id --unmatched negative": ["no row has a partner", "both have rows"],
    "--join gap.csv --on id --unmatched negative": ['gap.csv, key 2, column "y"', "--missing drop"],
    "--join gap.csv --on-position": ['gap.csv, row 2, column "y"'],
    "--join short.csv --on-position": ["inputs have 4", "joined side has 3", "--on"],
    "--join labels.csv --on id=key": ['labels.csv: there is no column "key"'],
    "--join clicks.csv --on id": ['no column "y"', '"id_right", "amount"'],
    "--join labels.csv --join labels.csv --on id": ["one file twice"],
    "--join labels.csv": ["--on", "--on-position"],
    "--join labels.csv --on id --on-position": ["--on", "--on-position"],
    "--join labels.csv --on-position --unmatched drop": ["--unmatched needs a key"],
    "--on id": ["--join"],
}


@pytest.mark.parametrize(("line", "words"), MISTAKES.items(), ids=MISTAKES)
def test_a_mistake_is_named(line, words, refusal):
    message = refusal(f"scores.csv {line}")
    assert all(word in message for word in words), message


def test_standard_input_is_one_side_at_most(refusal):
    assert "only once" in refusal("- --join - --on id")


def test_neither_side_may_be_a_state(refusal, command, tmp_path):
    sides = [tmp_path / "scores.csv", "--join", tmp_path / "labels.csv"]
    command("eval", *sides, "--on=id", *PLAIN, "--save-state", tmp_path / "a.state")
    assert "a.state: --join needs rows" in refusal("a.state --join labels.csv --on id")
    assert "a.state: --join needs rows" in refusal("scores.csv --join a.state --on id")


def test_a_side_that_does_not_fit_is_checked_alike(refusal, tmp_path):
    rows = keyed_rows(40_000)[["id", "y", "new"]]
    written(rows, tmp_path / "all.parquet")
    written(rows[1:], tmp_path / "most.parquet")
    written(rows[900:901], tmp_path / "again.parquet")
    flags = ["--label=y_right", "--score=new", "--on=id", "--memory=1M"]
    # Rows that were partitioned no longer know their places in the file.
    assert "all.parquet: the key -50 has no partner" in refusal("all.parquet --join most.parquet", flags)
    assert "key -50 is on the joined side" in refusal("most.parquet --join all.parquet", flags)
    assert "key 6250 occurs more" in refusal("all.parquet --join all.parquet --join again.parquet", flags)


def test_one_sides_dialect_does_not_settle_the_others_commas(refusal):
    assert "decimals or thousands" in refusal("semicolons.csv --join thousands.csv --on id --weight w")


def test_a_blank_line_shifts_no_position(refusal):
    """It is how a file of one column has a null."""
    refusal("lone-scores.csv --join lone-labels.csv --on-position")


def test_a_value_that_is_missing_for_want_of_a_partner_says_so(refusal):
    line = "scores.csv --join clicks.csv --on id --unmatched negative --weight amount"
    assert "partner" in refusal(line, ["--score=new"])
