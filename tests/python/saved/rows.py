"""Seeded rows, and what it means for a file to hold them."""

import numpy as np
import pyarrow as pa
import pytest
from doors import approximately

import bineval

COLUMNS = {"label": "y", "score": "s"}
EVERY_ROLE = COLUMNS | {"weight": "w", "by": "city", "gauc": "user", "where": "user>0"}


def make_rows(count=40, seed=0):
    """The numbers are exact in every float type, and in decimal."""
    random = np.random.default_rng([seed, count])
    scores = random.integers(1, 256, count) / 256
    return pa.table(
        {
            "y": (random.random(count) < scores).astype(np.int64),
            "s": scores,
            "w": random.integers(1, 9, count) / 4,
            "user": random.integers(0, 4, count),
            "city": random.choice(["Oslo", "Zürich", "La Paz"], count),
        }
    )


def arrays_of(rows):
    return {name: np.array(values) for name, values in rows.to_pydict().items()}


def figures(report):
    """Without the names of columns, which differ between a path and a plain array."""
    results = report.to_dict()["results"]
    unnamed = [each | {"score": None, "slice": list((each["slice"] or {}).values())} for each in results]
    return [report.rows, report.rows_dropped, unnamed]


def assert_holds(source, rows, plain=COLUMNS, **keywords):
    """`plain` is what is asked of the rows. `keywords` are what differs for the file."""
    found = bineval.evaluate_files(source, **plain | keywords)
    assert found.rows > 0
    assert figures(found) == approximately(figures(bineval.evaluate(data=rows, **plain)))
    return found


def assert_refused(source, *words, **keywords):
    """The words are sought in the message without its double quotes."""
    with pytest.raises(bineval.Error) as caught:
        bineval.evaluate_files(source, **COLUMNS | keywords)
    message = str(caught.value).replace(str(source.parent), "").replace('"', "")
    assert [word for word in words if word not in message] == [], message
