"""A cut or changed file gives all its rows or an error, wherever its format can tell."""

import json
from pathlib import Path

import pytest

from .rows import make_rows
from .writers import FORMATS, avro

ROWS = make_rows(12).select(["y", "s", "city"])
DAMAGE = Path(__file__).with_name("damage.py").read_text()
HAVE_CHECKSUMS = ["npz", "npz-deflated", "xlsx", "ods", "zip", "bzip2", "xz"]


@pytest.mark.parametrize("name", [name for name in FORMATS if not name.startswith(("arff", "json"))])
def test_cuts(save, script, name):
    assert json.loads(script(DAMAGE, save(FORMATS[name](ROWS)), "cuts", 40)) == []


@pytest.mark.parametrize("name", ["json-array", "json-lists"])
def test_json_cut_at_every_length(save, script, name):
    content = FORMATS[name](ROWS[:3])
    assert json.loads(script(DAMAGE, save(content), "cuts", len(content))) == []


def test_avro_ends_only_between_blocks(save, script):
    content = avro(ROWS, sync_interval=60)
    shorter = json.loads(script(DAMAGE, save(content), "cuts", len(content)))
    assert shorter
    assert all(content[: each["change"]].endswith(content[-16:]) for each in shorter)


def test_a_cut_arff_has_only_its_whole_lines(save, script):
    content = FORMATS["arff"](ROWS)
    shorter = json.loads(script(DAMAGE, save(content), "cuts", len(content)))
    assert shorter
    assert all(content[: each["change"]].endswith((b"'", b"\n", b",")) for each in shorter)


@pytest.mark.parametrize("name", FORMATS)
def test_flips(save, script, name):
    others = json.loads(script(DAMAGE, save(FORMATS[name](ROWS)), "flips", 40))
    if name in HAVE_CHECKSUMS:
        assert others == []
    elif name not in ("arff", "xls"):
        assert [each for each in others if each["rows"] != len(ROWS)] == []
