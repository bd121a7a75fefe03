"""Text as R, Stata, Excel and Weka save it."""

import pyarrow as pa
import pytest

from .rows import COLUMNS, assert_holds, assert_refused, make_rows
from .writers import csv, json_array, parquet

ROWS = make_rows()
BY_CITY = COLUMNS | {"by": "city"}
FEW = pa.table({"y": [1, 0, 1], "s": [0.75, 0.5, 0.25], "city": ["it's, %", None, "La Paz"]})
ARFF = """% Scores
@RELATION 'a b'

@ATTRIBUTE 'the score'\tREAL % remark
@attribute city {'it\\'s, %', "La Paz"}
@attribute y{0,1}
@DATA
0.75, 'it\\'s, %', 1
% between rows
0.5,?,0 % remark

0.25\t"La Paz"\t1
"""


def r_table(separator, quote='"'):
    lines = [[f"{quote}{name}{quote}" for name in "ys"]]
    lines += [
        [f"{quote}{n}{quote}", str(row["y"]), str(row["s"])] for n, row in enumerate(ROWS.to_pylist(), 1)
    ]
    return "".join(separator.join(line) + "\n" for line in lines)


@pytest.mark.parametrize("separator", " ,\t;")
def test_row_names(save, separator):
    assert_holds(save(r_table(separator)), ROWS)
    unquoted = save(r_table(separator, quote=""))
    assert_holds(unquoted, ROWS, row_names=True)
    assert_refused(unquoted, "line 2", "row_names")
    assert_refused(save(r_table(separator).replace('"7"', "7")), "line 8", "row name")


@pytest.mark.parametrize("write", [csv, parquet])
def test_a_name_that_occurs_twice(save, write):
    path = save(write(ROWS.select(["y", "w", "s"]).rename_columns(["y", "s", "s"])))
    assert_refused(path, "s#1", "s#2")
    assert_holds(path, ROWS, score="s#2")
    assert_holds(path, ROWS, COLUMNS | {"weight": "w"}, score="s#2", weight="s#1")
    for absent in ("s#0", "s#3"):
        assert_refused(path, "no column", score=absent)


def test_a_column_with_a_number_sign_keeps_its_name(save):
    assert_holds(save(csv(ROWS.rename_columns(["y", "s#2", "s", "s", "city"]))), ROWS, score="s#2")


def test_a_lone_dot_is_missing(save):
    path = save("y,s\n1,.75\n0,.\n.,.5\n0,.25\n")
    rows = pa.table({"y": [1, 0, None, 0], "s": [0.75, None, 0.5, 0.25]})
    assert_holds(path, rows, COLUMNS | {"missing": "drop"})
    assert_refused(path, "missing (.)")


@pytest.mark.parametrize("encoding", ["windows-1252", "utf-16le", "gb18030"])
@pytest.mark.parametrize(
    "write", [csv, lambda rows: json_array(rows, ensure_ascii=False)], ids=["csv", "json"]
)
def test_encodings(save, encoding, write):
    path = save(write(ROWS.rename_columns({"s": "größe"})).decode().encode(encoding))
    assert_holds(path, ROWS, BY_CITY, score="größe", encoding=encoding)
    assert_refused(path, "klingon", score="größe", encoding="klingon")
    assert_refused(path, "encoding" if write is csv else "dump", score="größe")


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_arff(save, line_end):
    assert_holds(save(ARFF.replace("\n", line_end)), FEW, BY_CITY, score="the score")


@pytest.mark.parametrize(
    ("line", "word"),
    [("{0 0.5, 2 1}", "sparse"), ("0.5,?,1,{2}", "weight"), ("0.5,?", "2 fields"), ("0.5,'a,1", "quote")],
)
def test_arff_rows_that_are_refused(save, line, word):
    assert_refused(save(ARFF + line), "line 13", word, score="the score")
