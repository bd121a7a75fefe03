"""Each format gives the report of its rows, however it arrives, and names the place of a bad value."""

import gzip
import json
import subprocess
import zipfile

import pyarrow as pa
import pyarrow.compute as pc
import pytest
import zstandard

import bineval

from .rows import COLUMNS, EVERY_ROLE, assert_holds, assert_refused, make_rows
from .writers import CODECS, FORMATS, csv, parquet, zipped

ROWS = make_rows()


@pytest.mark.parametrize("name", FORMATS)
def test_every_role_bare_and_wrapped(save, name):
    content = FORMATS[name](ROWS)
    for wrapped in (content, gzip.compress(content), zipped({"inner": content})):
        assert_holds(save(wrapped), ROWS, EVERY_ROLE)


@pytest.mark.parametrize("name", FORMATS)
def test_standard_input(binary, name):
    line = [binary, "eval", "-", "--label=y", "--score=s", "--format=json"]
    done = subprocess.run(line, input=FORMATS[name](ROWS), capture_output=True, timeout=60, check=False)
    assert done.returncode == 0, done.stderr
    expected = bineval.evaluate(data=ROWS, **COLUMNS).to_dict()["results"][0]["metrics"]
    assert json.loads(done.stdout)["results"][0]["metrics"] == pytest.approx(expected)


@pytest.mark.parametrize("name", FORMATS)
def test_an_absent_column_lists_the_others(save, name):
    assert_refused(save(FORMATS[name](ROWS)), "dump", "nope", "city", score="nope")


@pytest.mark.parametrize("name", FORMATS)
def test_a_bad_value_has_its_place(save, name):
    weights = ROWS["w"].to_pylist()
    weights[6] = -1.0
    content = FORMATS[name](ROWS.set_column(2, "w", pa.array(weights)))
    places = {"arff": "dump, line 14", "zip": "dump/b.csv, line 3"}
    places |= dict.fromkeys(["xlsx", "xls", "ods"], "dump, sheet scores, row 8")
    places |= dict.fromkeys(["bzip2", "xz"], "dump, line 8")
    assert_refused(save(content), places.get(name, "dump, row 7") + ", column w", weight="w")


@pytest.mark.parametrize("name", ["json-array", "json-lists", "arff", "npy", "npz", "orc", "avro", "xlsx"])
def test_a_file_without_rows(save, name):
    empty = save(FORMATS[name](ROWS[:0]), "folder/empty")
    assert_refused(empty, "no rows")
    assert_holds(save(csv(ROWS), "folder/full").parent, ROWS)


@pytest.mark.parametrize("codec", CODECS)
@pytest.mark.parametrize("write", [csv, parquet])
def test_streams_that_were_joined(save, codec, write):
    content, compress = write(ROWS), CODECS[codec]
    assert_holds(save(compress(content[:99]) + compress(b"") + compress(content[99:])), ROWS)


def test_zstd_with_a_long_window(save):
    content = csv(ROWS)
    frame = bytearray(zstandard.ZstdCompressor(write_content_size=False).compress(content))
    frame[5] = (28 - 10) << 3
    assert zstandard.get_frame_parameters(bytes(frame)).window_size == 1 << 28
    assert_holds(save(frame), ROWS)


@pytest.mark.parametrize("method", [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED])
def test_a_zip_is_read_as_a_folder(save, method):
    members = {"out/": b"", "out/_SUCCESS": b"", "out/.a.crc": b"\0", "__MACOSX/out/._a": b"\0"}
    members["out/_temporary/0.csv"] = csv(ROWS)
    for city, write in zip(["Oslo", "Zürich", "La Paz"], [csv, parquet, FORMATS["xlsx"]], strict=True):
        rows = ROWS.filter(pc.field("city") == city).drop_columns("city")
        members[f"out/city={city}/part"] = write(rows)
    path = save(zipped(members, method))
    assert assert_holds(path, ROWS, EVERY_ROLE).to_dict()["files"] == 3
    assert_holds(path, ROWS, COLUMNS | {"where": "city=Oslo"})


def test_a_zip_of_states(save, command, tmp_path):
    states = {}
    for name, rows in {"a": ROWS[:15], "b": ROWS[15:]}.items():
        command("eval", save(csv(rows), name), "--label=y", "--score=s", "--save-state", tmp_path / "state")
        states[name] = (tmp_path / "state").read_bytes()
        (tmp_path / "state").unlink()
    assert_holds(save(zipped(states)), ROWS, label=None, score=None)
    assert_refused(save(zipped(states | {"c": states["a"]})), "allow_repeats", label=None, score=None)


def test_zips_that_are_refused(save):
    one = zipped({"a.csv": csv(ROWS)})
    assert_refused(save(one + zipped({"b.csv": csv(ROWS)})), "dump", "joined")
    assert_refused(save(zipped({})), "dump", "no ")
    assert_refused(save(zipped({"a.csv": csv(ROWS), "notes.txt": b"Scores of May\n"})), "dump/notes.txt")
    table = {"t/_delta_log/00000000000000000000.json": b"{}", "t/a.parquet": parquet(ROWS)}
    assert_refused(save(zipped(table)), "Delta", "Unpack")
    assert_holds(save(zipped(table)), ROWS, ignore_table_log=True)
