"""A path into nested data gives what a plain column of the same values gives."""

import json

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from doors import approximately

import bineval

from .rows import COLUMNS, EVERY_ROLE, assert_holds, assert_refused, figures, make_rows
from .writers import arrow, avro, orc, parquet

ROWS = make_rows(60)
NUMBER, TEXT = pa.float64(), pa.string()
INSIDE = pa.struct({"user": pa.int64(), "city": TEXT})
SCHEMA = pa.schema(
    {
        "truth": pa.struct({"w": NUMBER, "y": pa.int64(), "who": INSIDE}),
        "out": pa.struct({"other": NUMBER, "s": NUMBER, "scores": pa.list_(NUMBER)}),
        "probs": pa.map_(TEXT, NUMBER),
        "heads": pa.list_(pa.struct({"name": TEXT, "p": pa.map_(TEXT, pa.struct({"a": TEXT, "s": NUMBER}))})),
    }
)
SCORES = ["out.s", "out.scores[1]", "probs[fraud]", "heads[1].p['a.b'].s"]
ROLES = {"label": "truth.y", "weight": "truth.w", "by": "truth.who.city", "gauc": "truth.who.user"}
ROLES["where"] = "truth.who.user>0"


def nested(row, gap=None):
    """With a gap, the score is missing, and the gap says how far along each path."""
    s = row["s"] if gap is None else None
    head = {"name": "b", "p": {"z": {"a": "z", "s": 0.5}, "a.b": {"a": "a", "s": s}}}
    values = {"out": {"other": 0.5, "s": s, "scores": [0.5, s]}, "probs": {"ok": 0.5, "fraud": s}}
    values["heads"] = [None, head]
    if gap == 0:
        values = dict.fromkeys(values)
    elif gap == 1:
        values = {"out": {"other": 0.5}, "probs": {"ok": 0.5}, "heads": [head, None]}
    elif gap == 2:
        values |= {"probs": {}, "heads": [head, {"name": "b", "p": {}}]}
    return values | {"truth": {"w": row["w"], "y": row["y"], "who": {key: row[key] for key in INSIDE.names}}}


def table_of(records):
    return pa.Table.from_pylist(records, SCHEMA)


GAPS = [number % 9 if number % 9 < 4 else None for number in range(len(ROWS))]
WHOLE = [nested(row) for row in ROWS.to_pylist()]
GAPPED = [nested(row, gap) for row, gap in zip(ROWS.to_pylist(), GAPS, strict=True)]
GAPPED_ROWS = ROWS.set_column(1, "s", pa.array(ROWS["s"].to_pylist(), mask=[gap is not None for gap in GAPS]))
WRITERS = {
    "parquet": lambda records: parquet(table_of(records), row_group_size=25),
    "parquet-small-pages": lambda records: parquet(
        table_of(records),
        data_page_size=40,
        write_batch_size=3,
        data_page_version="2.0",
        use_dictionary=False,
    ),
    "arrow": lambda records: arrow(table_of(records)),
    "orc": lambda records: orc(table_of(records)),
    "avro": lambda records: avro(table_of(records), sync_interval=500),
    "ndjson": lambda records: "\n".join(map(json.dumps, records)),
    "json-array": json.dumps,
    "json-lists": lambda records: json.dumps(
        {name: [each[name] for each in records] for name in SCHEMA.names}
    ),
}
FRAMES = {
    "pyarrow": table_of,
    "pyarrow-sliced": lambda records: table_of(records[-7:] + records)[7:],
    "polars": lambda records: pl.from_arrow(table_of(records)),
    "polars-lazy": lambda records: pl.from_arrow(table_of(records)).lazy(),
    "pandas-arrow": lambda records: table_of(records).to_pandas(types_mapper=pd.ArrowDtype),
    "pandas-objects": lambda records: pd.DataFrame(records),
}


@pytest.mark.parametrize("name", WRITERS)
def test_files(save, name):
    whole, gapped = save(WRITERS[name](WHOLE), "whole"), save(WRITERS[name](GAPPED), "gapped")
    for score in SCORES:
        assert_holds(whole, ROWS, EVERY_ROLE, score=score, **ROLES)
        assert_holds(gapped, GAPPED_ROWS, COLUMNS | {"missing": "drop"}, label="truth.y", score=score)
        assert_refused(gapped, "gapped", " 1, column " + score[:3], "missing", label="truth.y", score=score)


@pytest.mark.parametrize("name", FRAMES)
def test_frames(name):
    frame, expected = FRAMES[name](GAPPED), bineval.evaluate(data=GAPPED_ROWS, missing="drop", **EVERY_ROLE)
    for score in SCORES:
        found = bineval.evaluate(data=frame, score=score, missing="drop", **ROLES)
        assert figures(found) == approximately(figures(expected)), score


@pytest.mark.parametrize("name", ["parquet", "arrow", "ndjson"])
def test_clusters_and_comparisons(save, name):
    path = save(WRITERS[name](WHOLE))
    assert_holds(
        path, ROWS, COLUMNS | {"cluster": "user"}, label="truth.y", score="out.s", cluster=ROLES["gauc"]
    )
    report = bineval.compare_files(path, label="truth.y", baseline="out.s", candidate="probs[fraud]")
    assert report.to_dict()["results"][0]["delta"]["roc_auc"]["value"] == 0


@pytest.mark.parametrize("name", ["parquet", "arrow", "orc", "avro", "ndjson"])
def test_paths_that_lead_to_no_value(save, name):
    path = save(WRITERS[name](WHOLE))
    assert_refused(path, "out.other", label="truth.y", score="out")
    assert_refused(path, "out.scores[1]", label="truth.y", score="out.scores")
    assert_refused(path, " 1, column out.scores[2]", label="truth.y", score="out.scores[2]")
    assert_refused(path, "whole name", label="truth.y", score="out.s.deeper")
    if name != "ndjson":
        assert_refused(path, "out", "pick", label="truth.y", score="out.s", by="out")
        assert_refused(path, "nope", "scores", label="truth.y", score="out.nope")
        assert_refused(path, "probs[KEY]", label="truth.y", score="probs")


@pytest.mark.parametrize("write", [parquet, arrow, orc, lambda rows: json.dumps(rows.to_pylist())])
def test_a_whole_name_wins(save, write):
    rows = pa.table({"y": ROWS["y"], "out": [{"s": 0.5}] * len(ROWS), "out.s": ROWS["s"]})
    assert_holds(save(write(rows)), ROWS, score="out.s")


@pytest.mark.parametrize("write", [parquet, arrow, orc])
@pytest.mark.parametrize("field", ["p", "key", "value"])
def test_a_number_in_brackets_is_a_key_of_a_map(save, write, field):
    maps = [[(1, {field: s}), (0, {field: 0.5})] for s in ROWS["s"].to_pylist()]
    rows = ROWS.append_column("m", pa.array(maps, pa.map_(pa.int32(), pa.struct({field: NUMBER}))))
    assert_holds(save(write(rows)), ROWS, score=f"m[1].{field}")


@pytest.mark.parametrize("write", [parquet, arrow, avro])
def test_json_in_a_column_of_text(save, write):
    rows = ROWS.append_column("out", pa.array([json.dumps(record["out"]) for record in WHOLE]))
    assert_holds(save(write(rows)), ROWS, score="out.scores[1]")
