"""Seeded rows, and what it means for a table to hold them."""

from operator import itemgetter

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from doors import approximately

import bineval

COLUMNS = {"label": "y", "score": "s"}
FLAGS = ["--label=y", "--score=s"]


def make_rows(first=0, count=40, **others):
    """Their ids count up from `first`. Each of `others` is a column, whose values repeat in turn."""
    random, ids = np.random.default_rng([first, count]), np.arange(first, first + count)
    scores = random.random(count)
    columns = {
        "id": ids,
        "y": (random.random(count) < scores).astype(np.int32),
        "s": scores,
        "old": random.random(count),
        "city": np.array(["Oslo", "Rome", "Lima"])[ids % 3],
    }
    turns = {name: pa.array(values).take(np.arange(count) % len(values)) for name, values in others.items()}
    return pa.table(columns | turns)


def without(rows, positions):
    return rows.filter(~np.isin(np.arange(len(rows)), list(positions)))


def without_ids(rows, ids):
    return rows.filter(~pc.field("id").isin(list(ids)))


def joined(*parts):
    return pa.concat_tables(parts, promote_options="permissive")


def assert_same_rows(found, expected):
    """For an oracle's reading of a table that was made by hand."""
    by_id = itemgetter("id")
    assert sorted(found.to_pylist(), key=by_id) == sorted(expected.to_pylist(), key=by_id)


def assert_holds(table, rows, *, table_version=None, **keywords):
    """The report on the table is the report on the rows. Its log loss depends on every one of them."""
    keywords = COLUMNS | {"by": "city"} | keywords
    found = bineval.evaluate_files(table, table_version=table_version, **keywords)
    expected = bineval.evaluate(data=rows, **keywords)
    assert found.rows > 0
    assert (found.rows, found.rows_dropped) == (expected.rows, expected.rows_dropped)
    assert found.to_dict()["results"] == approximately(expected.to_dict()["results"])
    return found


def cut(path, keep=0.5):
    content = path.read_bytes()
    path.write_bytes(content[: int(len(content) * keep)])


def flip_byte(path, place):
    content = bytearray(path.read_bytes())
    content[place] ^= 1
    path.write_bytes(content)
