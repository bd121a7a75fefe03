"""Seeded rows that are cut into two sides, and ways to write a side."""

import zipfile

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from equivalent_runs import assert_same_report, rows_of
from tables.delta_log import DeltaLog, field, metadata, protocol

PLAIN = ["--label=y", "--score=new"]
FORMATS = [".csv", ".parquet", ".ndjson", ".npy", ".xlsx", ".zip", ""]


def keyed_rows(count=300):
    rows = rows_of(count).drop(columns="chance")
    return rows.assign(id=np.arange(count) * 7 - 50, w=np.arange(count) % 5 * 0.5)


def shuffled(frame):
    return frame.sample(frac=1, random_state=22)


def in_parts(frame, count):
    """Parts of unequal lengths, in order."""
    ends = [len(frame) * part**2 // count**2 for part in range(count + 1)]
    return [frame.iloc[ends[part] : ends[part + 1]] for part in range(count)]


def written(frame, path):
    """In the format that the name says. A name without a suffix is a folder of several formats."""
    if path.suffix == ".parquet":
        pq.write_table(
            pa.Table.from_pandas(frame, preserve_index=False), path, row_group_size=max(70, len(frame) // 3)
        )
    elif path.suffix == ".csv":
        frame.to_csv(path, index=False)
    elif path.suffix == ".ndjson":
        frame.to_json(path, orient="records", lines=True)
    elif path.suffix == ".xlsx":
        frame.to_excel(path, index=False)
    elif path.suffix == ".npy":
        np.save(path, frame.to_records(index=False))
    elif path.suffix == ".zip":
        with zipfile.ZipFile(path, "w") as archive:
            for number, part in enumerate(in_parts(frame, 3)):
                archive.writestr(f"part-{number}.csv", part.to_csv(index=False))
    else:
        path.mkdir()
        for number, (part, suffix) in enumerate(
            zip(in_parts(frame, 3), ["parquet", "csv", "ndjson"], strict=True)
        ):
            written(part, path / f"part-{number}.{suffix}")
    return path


def counts(matched, unmatched=0, unmatched_right=0):
    return {"matched": matched, "unmatched": unmatched, "unmatched_right": unmatched_right}


def delta_table(root, rows, deleted):
    kinds = {"id": "long", "y": "long", "new": "double"}
    log = DeltaLog(root, protocol("deletionVectors"), metadata([field(name, kinds[name]) for name in rows]))
    action = log.add(pa.Table.from_pandas(rows, preserve_index=False))
    log.commit(action)
    log.delete(action, deleted)
    return root


def check_join(
    command, folder, left, right, whole, flags=PLAIN, join=("--on=id",), verb=("eval",), whole_flags=None
):
    """Compares a join with the `whole` rows that it should give, and returns its report. Each is a path or a frame."""
    left, right, whole = (
        written(side, folder / f"{name}.parquet") if isinstance(side, pd.DataFrame) else side
        for name, side in {"left": left, "right": right, "whole": whole}.items()
    )
    found = command(*verb, left, "--join", right, *join, *flags)
    assert_same_report(found, command(*verb, whole, *whole_flags or flags))
    return found
