"""Reads cut or changed copies of a file, and prints those that gave another report than the whole one.

It is run as a script, under a cap on memory, so that an abort or a hang ends only this process.
"""

import json
import random
import resource
import sys
from pathlib import Path


def cuts(content, count):
    """At every length near the ends, where formats keep their structure, and in strides between."""
    lengths = range(len(content))
    for length in sorted({*lengths[:16], *lengths[-32:], *lengths[:: max(1, len(content) // count)]}):
        yield length, content[:length]


def flips(content, count):
    chance = random.Random(21)
    for _ in range(count):
        copy, place, bits = bytearray(content), chance.randrange(len(content)), chance.randrange(1, 256)
        copy[place] ^= bits
        yield (place, bits), copy


def main(path, kind, count):
    resource.setrlimit(resource.RLIMIT_DATA, (10**9, 10**9))
    # Without a cap in force, its allocator reserves 1 GiB as it is loaded.
    import bineval

    def read():
        return bineval.evaluate_files(path, label="y", score="s", by="city", threads=1).to_dict()

    whole, others = read(), []
    for change, copy in {"cuts": cuts, "flips": flips}[kind](Path(path).read_bytes(), int(count)):
        print(change, file=sys.stderr)
        Path(path).write_bytes(copy)
        try:
            report = read()
        except bineval.Error as error:
            assert Path(path).name in str(error) or "no rows" in str(error), error
        else:
            if report["results"] != whole["results"]:
                others.append({"change": change, "rows": report["rows"]})
    print(json.dumps(others))


if __name__ == "__main__":
    main(*sys.argv[1:])
