"""Files, frames, streams and accumulators give the command's results."""

import pickle

import duckdb
import polars as pl
import pyarrow as pa
import pyarrow.dataset
import pytest
from doors import as_call, each_case, results_of_the_command

import bineval

SOURCES = {
    "polars": lambda frame: frame,
    "pandas": pl.DataFrame.to_pandas,
    "lazy": pl.DataFrame.lazy,
    "dataset": lambda frame: pyarrow.dataset.dataset(frame.to_arrow()),
    "duckdb": lambda frame: duckdb.from_arrow(frame.to_arrow()),
    "stream": lambda frame: pa.table(frame).to_reader(max_chunksize=700),
}
COLUMNS = ("label", "score", "baseline", "candidate", "weight", "by", "gauc", "cluster", "lower_is_positive")


@each_case
def test_files_and_every_kind_of_data(case, command, payments):
    expected = results_of_the_command(case, command, payments)
    name, first, keywords = as_call(case)
    assert getattr(bineval, f"{name}_files")(*first, payments, **keywords).to_dict()["results"] == expected
    for kind, source in SOURCES.items():
        report = getattr(bineval, name)(*first, data=source(pl.read_csv(payments)), **keywords)
        assert report.to_dict()["results"] == expected, kind


@each_case
@pytest.mark.parametrize("repeats", [1, 40])
def test_accumulators(case, repeats, command, payments, tmp_path):
    """Many repeats make some shards count their rows at once, while others keep them waiting."""
    frame = pl.concat([pl.read_csv(payments)] * repeats)
    frame.write_parquet(tmp_path / "rows.parquet")
    name, first, question = as_call(case)
    columns = {keyword: question.pop(keyword) for keyword in COLUMNS if keyword in question}
    total, start = bineval.Accumulator(**columns), 0
    for share in (0.001, 0.5, 0.099, 0.4):
        shard, rows = bineval.Accumulator(**columns), round(share * len(frame))
        for batch in (frame.slice(start, rows - 2), frame.slice(start + rows - 2, 2)):
            shard.update(data=batch)
        total.merge(pickle.loads(pickle.dumps(shard)) if start % 2 else shard.copy())
        start += rows
    ask = getattr(total, name.replace("evaluate", "report"))
    expected = results_of_the_command(case, command, tmp_path / "rows.parquet")
    assert ask(*first, **question).to_dict()["results"] == expected
    assert ask(*first, **question).to_dict()["results"] == expected, "when asked again"
