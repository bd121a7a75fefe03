"""What bineval must report on a file, worked out with NumPy from the values that pyarrow reads from it.

Each check takes the file's path and pyarrow's table of it, whose columns are those of `generated_tables`.
"""

import operator
import re
from collections import defaultdict
from datetime import UTC, datetime
from decimal import Decimal

import numpy as np
import pyarrow as pa
import pytest

import bineval

# In place of an element that is past the end of its list, which unlike a null cannot be dropped.
ABSENT = object()


def evaluate(path, **options):
    defaults = {"label": "y", "score": "s", "weight": "w", "missing": "drop", "curves": False}
    return bineval.evaluate_files(path, **defaults | options)


def values_of(table, column):
    name, _, index = column.removesuffix("]").partition("[")
    values = table[name].to_pylist()
    values = [_element(value, int(index)) for value in values] if index else values
    return [value.decode() if isinstance(value, bytes) else value for value in values]


def _element(value, index):
    if isinstance(value, dict):
        is_dense = value["type"] == 1
        stored = {} if is_dense else dict(zip(value["indices"], value["values"], strict=True))
        value = value["values"] if is_dense else [stored.get(place, 0.0) for place in range(value["size"])]
    return None if value is None else value[index] if index < len(value) else ABSENT


def _numbers(table, column):
    values = values_of(table, column)
    return np.array([np.nan if value is None or value is ABSENT else float(value) for value in values])


def _roc_auc(labels, scores, weights):
    _, ranks = np.unique(scores, return_inverse=True)
    positive, negative = np.bincount(ranks, weights * labels), np.bincount(ranks, weights * (1 - labels))
    pairs = positive.sum() * negative.sum()
    return positive @ (np.cumsum(negative) - negative / 2) / pairs if pairs else None


def _assert_result(result, labels, scores, weights):
    assert (result.rows, result.positives) == (len(labels), labels.sum())
    assert result.roc_auc == pytest.approx(_roc_auc(labels, scores, weights), abs=1e-9)
    assert result.prevalence == pytest.approx(weights @ labels / weights.sum(), abs=1e-9)


def assert_metrics_agree(path, table, label="y", score="s", weight="w", where=(), kept=True):
    """`kept` marks the rows that meet `where`."""
    columns = np.array([_numbers(table, column) for column in (label, score, weight)])
    columns = columns[:, np.broadcast_to(kept, len(table))]
    is_missing = np.isnan(columns).any(axis=0)
    labels, scores, weights = columns[:, ~is_missing]
    # ROC AUC sees only the order of the scores. A threshold at a score, and one just above, see its size.
    middle = float(np.sort(scores)[len(scores) // 2])
    thresholds = [middle, middle + abs(middle) * 1e-4 + 1e-4]
    report = evaluate(path, label=label, score=score, weight=weight, where=list(where), threshold=thresholds)
    assert report.rows_dropped == is_missing.sum()
    _assert_result(report, labels, scores, weights)
    for threshold, point in zip(thresholds, report.thresholds, strict=True):
        flagged = weights * (scores >= threshold)
        assert (point["tp"], point["fp"]) == pytest.approx((flagged @ labels, flagged @ (1 - labels)))


def _text(value, dtype):
    """The name of a value's slice, as docs/command-line.md gives it."""
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, datetime):
        value = value.astimezone(UTC).replace(tzinfo=None) if value.tzinfo else value
        return value.isoformat(" ").removesuffix("000")
    if isinstance(value, float | Decimal):
        is_narrow = getattr(dtype, "value_type", dtype) in (pa.float16(), pa.float32())
        return np.format_float_positional(np.float32(value) if is_narrow else float(value), trim="-")
    return str(value)


def _name_of_slice(result):
    """A decimal that is too long for float64 is named DIGITSe-N."""
    name = result.slice["x"]
    return _text(Decimal(name), None) if re.fullmatch(r"-?\d+e-\d+", name or "") else name


def assert_slices_agree(path, table):
    rows_by_name = defaultdict(list)
    for row, value in enumerate(values_of(table, "x")):
        rows_by_name[_text(value, table["x"].type)].append(row)
    results = evaluate(path, by="x").results[1:]
    assert sorted(map(_name_of_slice, results), key=str) == sorted(rows_by_name, key=str)
    columns = np.array([_numbers(table, column) for column in "ysw"])
    for result in results:
        _assert_result(result, *columns[:, rows_by_name[_name_of_slice(result)]])


def assert_filters_agree(path, table):
    values = values_of(table, "x")
    # Text that holds numbers compares as numbers.
    order = [
        float(value) if re.fullmatch(r"-?\d+\.\d+", str(value)) and isinstance(value, str) else value
        for value in values
    ]
    row = next(row for row, value in enumerate(values) if value is not None)
    for sign, holds in [("=", operator.eq), ("<=", operator.le)]:
        kept = [value is not None and holds(value, order[row]) for value in order]
        where = f"x {sign} {_text(values[row], table['x'].type)}"
        assert_metrics_agree(path, table, where=[where], kept=kept)


def assert_keys_agree(path, table):
    assert_slices_agree(path, table)
    assert_filters_agree(path, table)


def assert_elements_agree(path, table):
    for column in ["x[0]", "x[1]", "x[2]"]:
        values = values_of(table, column)
        if not any(value is ABSENT for value in values):
            assert_metrics_agree(path, table, score=column)
            continue
        # A short list is an error and a null one is dropped, so this tells the two apart.
        with pytest.raises(ValueError, match=rf"row {values.index(ABSENT) + 1}\b.*has no element"):
            evaluate(path, score=column)
        kept = [value is not None and value is not ABSENT for value in values]
        assert_metrics_agree(path, table, score=column, where=[f"{column} > -1e300"], kept=kept)


def assert_refused(path, cause, **options):
    """The file is sound, so the error must name the column and the cause, and not blame the file."""
    with pytest.raises(ValueError, match=rf'column "x.*({cause})') as refusal:
        evaluate(path, **options)
    assert not re.search("corrupt|damaged", str(refusal.value).replace(str(path), ""))
