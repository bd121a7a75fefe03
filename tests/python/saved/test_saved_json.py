"""The three forms of JSON are told apart, and a large one is cut only between its values."""

import json
import math

import pyarrow as pa
import pytest

import bineval

from .rows import COLUMNS, assert_holds, assert_refused, make_rows
from .writers import json_array, json_lists, ndjson

ROWS = make_rows()
AWKWARD = ['"},{"y":1}]', "\\", '\\"', "]", "é\n[", "NaN", "a\\\\", ""]


@pytest.mark.parametrize("write", [json_array, json_lists])
@pytest.mark.parametrize("options", [{"indent": 2}, {"indent": 0}, {"separators": (",", ":")}])
def test_layouts(save, write, options):
    content = write(ROWS, **options)
    for saved in (content, b"\xef\xbb\xbf\n " + content.replace(b"\n", b"\r\n") + b"\r\n"):
        assert_holds(save(saved), ROWS)
    assert_holds(save(content.decode().encode("utf-16")), ROWS)


@pytest.mark.parametrize("write", [json_array, json_lists, ndjson])
def test_several_blocks_with_escapes_and_bare_nan(save, write):
    rows = make_rows(5000)
    notes = ["x" * (row % 211) + AWKWARD[row % 8] + "y" * (row % 7 * 50) for row in range(len(rows))]
    scores = [math.nan if row % 97 == 5 else score for row, score in enumerate(rows["s"].to_pylist())]
    rows = rows.set_column(1, "s", pa.array(scores)).append_column("note", pa.array(notes))
    content = write(rows)
    assert len(content) > 1 << 20
    assert assert_holds(save(content), rows, COLUMNS | {"missing": "drop", "by": "city"}).rows_dropped == 52
    late = rows.set_column(2, "w", pa.array([1.0] * 4990 + [-1.0] * 10))
    assert_refused(save(write(late)), "4991, column w", weight="w", missing="drop")


def test_one_line_is_a_row_if_it_has_one_label(save):
    assert bineval.evaluate_files(save('{"y": 1, "s": [0.2, 0.8]}'), label="y", score="s[1]").rows == 1
    lists = save('{"model": "a", "y": [1, 0], "s": [[0.2, 0.8], [0.6, 0.4]], "other": [1]}')
    assert_holds(lists, pa.table({"y": [1, 0], "s": [0.8, 0.4]}), score="s[1]")


@pytest.mark.parametrize("comment", [b"# model 7\n", b"// model 7\n\n"])
def test_a_comment_above_ndjson(save, comment):
    assert_holds(save(comment + ndjson(ROWS)), ROWS)


def test_a_path_into_a_key_that_comes_late(save):
    early = [{"y": row % 2, "s": 0.5, "pad": "x" * 2000} for row in range(600)]
    late = [{"y": row % 2, "s": row / 8, "in": {"city": "Oslo"}} for row in range(8)]
    rows = pa.Table.from_pylist([{"city": row.get("in", {}).get("city")} | row for row in early + late])
    path = save(json.dumps(early + late))
    assert_holds(path, rows, COLUMNS | {"by": "city"}, by="in.city")
    assert_refused(path, "out.city", by="out.city")


def test_json_that_is_not_utf_8_keeps_its_values_apart(save):
    path = save('[{"y":1,"s":0.5,"c":"Zürich"}, {"y":0,"s":0.4,"c":"Zärich"}]'.encode("latin-1"))
    assert bineval.evaluate_files(path, **COLUMNS).rows == 2
    try:
        assert len(bineval.evaluate_files(path, by="c", **COLUMNS).to_dict()["results"]) == 3
    except bineval.Error as error:
        assert "encoding" in str(error)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('[{"y":1,"s":0.5} {"y":0,"s":0.2}]', ["row 2", "comma"]),
        ('[{"y":1,"s":0.5}, 7, {"y":0,"s":0.2}]', ["row 2", "object"]),
        ('[{"y":1,"s":0.5}, null]', ["row 2", "object"]),
        ('[{"y":1,"s":0.5}]\n[{"y":0,"s":0.2}]', ["more after"]),
        ('[{"y":0,"s":0.2},{"y":1,"s":0.5,"s":0.6}]', ["row 2", "twice"]),
        ('{"y":[1,0,1],"s":[0.5,0.2]}', ["differ in length", "2 values"]),
        ('{\n"y":[1,0],\n"s":[0.5,]}', ["row 2, column s"]),
        ('{"y":[1,0],"s":[0.5,0.2]}{"y":[1],"s":[0.5]}', ["JSON"]),
        ('{"y":[1,0] [1],"s":[0.5,0.2] [0.1]}', ["JSON"]),
        ('{"y":{"0":1,"1":0},"s":{"0":0.5,"1":0.2}}', ["orient=records"]),
    ],
)
def test_what_is_no_table(save, text, words):
    assert_refused(save(text), "dump", *words)
