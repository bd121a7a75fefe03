"""Each element of an array is a row, in C order, whatever its type and its layout in the file."""

import io

import numpy as np
import pyarrow as pa
import pytest

from .rows import COLUMNS, EVERY_ROLE, arrays_of, assert_holds, assert_refused, make_rows
from .writers import npy, npz, records

ROWS = make_rows(60)
ARRAYS = arrays_of(ROWS)
Y, S = ARRAYS["y"], ARRAYS["s"]


@pytest.mark.parametrize("order", "<>")
def test_types(save, order):
    labels = ["?", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f2", "f4", "S3", "U3"]
    for label, score in zip(labels, ["f2", "f4", "f8"] * 5, strict=False):
        types = {"y": label, "s": score, "city": "U9"}
        arrays = ARRAYS | {name: ARRAYS[name].astype(order + kind) for name, kind in types.items()}
        assert_holds(save(npz(arrays)), ROWS, EVERY_ROLE)
    assert_holds(save(npy(np.rec.fromarrays(list(arrays.values()), names=list(arrays)))), ROWS, EVERY_ROLE)


def test_a_mask_of_255(save):
    assert_holds(save(npz({"y": (Y * 255).astype("u1"), "s": S})), ROWS, positive=255)


@pytest.mark.parametrize("shape", [(60,), (60, 1), (6, 10), (3, 1, 4, 5)])
@pytest.mark.parametrize("orders", ["CF", "FC", "FF"])
def test_shapes_and_memory_orders(save, shape, orders):
    both = np.stack([1 - S, S], axis=-1).reshape(*shape, 2)
    arrays = {"y": Y.reshape(shape).copy(orders[0]), "s": S.reshape(shape).squeeze().copy(orders[1])}
    path = save(npz(arrays | {"p": both.copy(orders[1])}))
    assert_holds(path, ROWS)
    assert_holds(path, ROWS, score="p[1]")
    assert_holds(save(npy(records(ROWS).reshape(shape).copy(orders[0]))), ROWS, EVERY_ROLE)


@pytest.mark.parametrize("order", "CF")
def test_more_rows_than_one_task_takes(save, order):
    rows = make_rows(70_002)
    y, s = (rows[name].to_numpy().reshape(6, -1) for name in "ys")
    arrays = {"y": y.astype("u1"), "p": np.stack([1 - s, s], axis=-1).astype("f4").copy(order)}
    assert_holds(save(npz(arrays)), rows, score="p[1]")


@pytest.mark.parametrize("align", [False, True])
def test_subarrays_and_inner_records(save, align):
    out = [("flag", "?"), ("p", ">f4", (2,)), ("wide", "g")]
    array = np.zeros(60, np.dtype([("y", "i1"), ("out", out), ("größe", "f8"), ("z", "c8")], align=align))
    array["y"], array["out"]["p"][:, 1], array["größe"] = Y, S, S
    file = io.BytesIO()
    np.lib.format.write_array(file, array, version=(3, 0))
    path = save(file.getvalue())
    assert_holds(path, ROWS, score="out.p[1]")
    assert_holds(path, ROWS, score="größe")
    assert_refused(path, "flag", "pick one", score="out")
    assert_refused(path, "column z", score="z")


def test_a_name_in_latin_1(save):
    assert_holds(save(npy(np.rec.fromarrays([Y, S], names=["y", "größe"]))), ROWS, score="größe")


def test_a_subarray_adds_rows(save):
    array = np.zeros(10, [("y", "?", (2, 3)), ("s", "f4", (2, 3))])
    array["y"], array["s"] = Y.reshape(10, 2, 3), S.reshape(10, 2, 3)
    assert_holds(save(npy(array)), ROWS)


def test_an_npy_is_named_by_its_file(save):
    assert_holds(save(npy(np.stack([Y, S], axis=-1)), "a.b.npy"), ROWS, label="a.b[0]", score="a.b[1]")


def test_a_table_in_an_npz(save):
    path = save(npz({"table": records(ROWS)}))
    assert_holds(path, ROWS)
    assert_holds(path, ROWS, label="table.y", score="table.s")


@pytest.mark.parametrize("unit", ["D", "h", "s", "ns"])
def test_dates(save, unit):
    days = np.datetime64("2024-01-30") + ARRAYS["user"]
    days[0] = "NaT"
    path = save(npz({"y": Y, "s": S, "t": days.astype(f"M8[{unit}]")}))
    assert_holds(path, ROWS.append_column("t", pa.array(days)), COLUMNS | {"by": "month(t)"})


def test_what_is_refused(save):
    both = save(npz({"y": Y, "s": np.stack([1 - S, S], axis=-1)}))
    assert_refused(both, "differ in shape", "s[1]")
    assert_refused(both, "column s[2]", score="s[2]")
    assert_refused(save(npz({"y": Y.reshape(6, 10), "s": S.reshape(10, 6)})), "differ in shape")
    assert_refused(save(npy(records(ROWS)) * 2), "more after")


def test_objects_are_never_unpickled(save):
    path = save(npz({"y": Y, "s": S, "names": ARRAYS["city"].astype(object)}))
    assert_holds(path, ROWS)
    assert_refused(path, "member", "names.npy", "unpickles", by="names")
