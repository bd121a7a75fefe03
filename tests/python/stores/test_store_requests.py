"""What is fetched and listed, and what is not."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from stores.mock_store import Reply
from stores.runs import as_csv, as_parquet, figures_of, make_rows

ROWS = make_rows(20_000)


def chunk_bytes(content, names, groups):
    metadata = pq.read_metadata(pa.BufferReader(content))
    chunks = [
        metadata.row_group(group).column(metadata.schema.names.index(name))
        for name in names
        for group in groups
    ]
    return sum(chunk.total_compressed_size for chunk in chunks)


@pytest.mark.parametrize("scheme", ["s3", "gs", "http"])
def test_two_columns_of_fifty_cost_little_more_than_their_bytes(scheme, mock, on_mock):
    others = {f"other{number}": np.arange(len(ROWS), dtype=np.int32) for number in range(48)}
    wide = pa.table({"label": ROWS["label"]} | others | {"score": ROWS["score"]})
    content = as_parquet(wide, row_group_size=10_000, use_dictionary=False)
    mock.put("s3://b/wide", content)
    url = f"{mock.endpoint}/b/wide" if scheme == "http" else f"{scheme}://b/wide"
    assert on_mock.figures(url) == figures_of(ROWS)
    assert mock.bytes_fetched() <= 1.2 * chunk_bytes(content, ["label", "score"], range(2))


def test_a_chunk_of_many_pages_is_one_request(mock, on_mock):
    mock.put("s3://b/rows", as_parquet(ROWS, data_page_size=256, write_batch_size=32, use_dictionary=False))
    assert on_mock.figures("s3://b/rows") == figures_of(ROWS)
    reads = [request for request in mock.requests if request.is_read]
    assert len(reads) <= 4
    assert all("if-match" in request.headers for request in reads)


def test_row_groups_that_a_condition_rules_out_are_not_fetched(mock, on_mock):
    content = as_parquet(ROWS.append_column("id", [np.arange(len(ROWS))]), row_group_size=2000)
    mock.put("s3://b/rows", content)
    conditions = "--where", "id >= 5000", "--where", "id < 8000"
    assert on_mock.figures("s3://b/rows", *conditions) == figures_of(ROWS[5000:8000])
    assert mock.bytes_fetched() < chunk_bytes(content, ["label", "score", "id"], [2, 3, 4])


@pytest.mark.parametrize("name", ["rows", "rows/*/*/*.parquet", "rows/**/*.parquet"])
def test_partitions_that_a_condition_rules_out_are_not_listed(name, mock, on_mock):
    for day in (1, 2):
        for city in ("Oslo", "Rome"):
            mock.put(f"s3://b/rows/day={day}/city={city}/part.parquet", as_parquet(ROWS[: 100 * day]))
    assert on_mock.figures(f"s3://b/{name}", "--where", "day > 1", "--where", "city = Rome") == figures_of(
        ROWS[:200]
    )
    asked = [request.query.get("prefix", request.path) for request in mock.requests]
    assert not [place for place in asked if "day=1" in place or "Oslo" in place]


def test_local_files_make_no_request(mock, on_mock, tmp_path):
    (tmp_path / "rows.csv").write_bytes(as_csv(ROWS))
    assert on_mock.figures(tmp_path) == figures_of(ROWS)
    assert not mock.requests


def without_ranges(mock, request):
    return mock.answer(replace(request, headers={}))


def without_validators(mock, request):
    reply = mock.answer(request)
    return replace(reply, headers=reply.headers | {"etag": None, "last-modified": None})


def with_weak_tags(mock, request):
    """HTTP has it that a weak tag never meets If-Match, and the mock compares with the strong one."""
    reply = mock.answer(request)
    return replace(reply, headers=reply.headers | {"etag": 'W/"weak"'})


@pytest.mark.parametrize("write", [as_parquet, as_csv])
@pytest.mark.parametrize("server", [without_ranges, without_validators, with_weak_tags])
def test_a_plainer_web_server_gives_the_same_figures(server, write, mock, bare):
    mock.put("s3://b/rows", write(ROWS))
    mock.respond = lambda request: server(mock, request)
    assert bare.figures(f"{mock.endpoint}/b/rows?version=a%2Fb") == figures_of(ROWS)
    assert {request.target for request in mock.requests} == {"/b/rows?version=a%2Fb"}


def test_a_reply_of_no_known_length_is_refused(mock, bare):
    """It ends when its connection does, so it looks whole wherever it is cut."""
    mock.respond = lambda request: Reply(200, as_csv(ROWS[:10]), {"content-length": None}, cut_at=100)
    assert "length" in bare.error(f"{mock.endpoint}/b/rows")
