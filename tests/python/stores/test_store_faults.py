"""A store that fails gives the right figures or an error, and never the figures of some of the rows."""

from dataclasses import replace
from itertools import count

import pytest
from stores.mock_store import listing_page, refusal
from stores.runs import as_csv, as_parquet, figures_of, make_rows, options
from stores.servers import LOOPBACK, free_port

# Without compression, other rows make a file of the same size.
PLAIN = {"compression": "none", "use_dictionary": False, "row_group_size": 4000}
ROWS, OTHER_ROWS = make_rows(12_000), make_rows(12_000, seed=1)
PARQUET, OTHER_PARQUET = as_parquet(ROWS, **PLAIN), as_parquet(OTHER_ROWS, **PLAIN)
PARTS = [make_rows(100, seed) for seed in range(7)]

FAULTS = {
    "503": lambda reply: refusal(503, "SlowDown"),
    "429": lambda reply: refusal(429, "TooManyRequests"),
    "cut": lambda reply: replace(reply, cut_at=len(reply.body) // 2),
    "stall": lambda reply: replace(reply, cut_at=len(reply.body) // 2, stalls=True),
}


def url_of(mock, scheme, content):
    mock.put("s3://b/rows", content)
    return f"{mock.endpoint}/b/rows" if scheme == "http" else f"{scheme}://b/rows"


def holds_rows(request):
    """Whether it reads more than a few bytes, and starts in the first half of the file."""
    first, last = request.headers.get("range", "bytes=0-").removeprefix("bytes=").split("-")
    return (
        request.is_read
        and first
        and int(first) < len(PARQUET) // 2
        and (not last or int(last) - int(first) > 64)
    )


def bend(mock, fault, is_chosen, times):
    """The first `times` of the chosen requests meet the fault. Returns a list of those that have."""
    seen, bent = count(), []

    def respond(request):
        if not is_chosen(request) or next(seen) >= times:
            return mock.answer(request)
        bent.append(request)
        return fault(mock.answer(request))

    mock.respond = respond
    return bent


def put_parts(mock):
    for number, part in enumerate(PARTS):
        mock.put(f"s3://b/rows/{'deeper/' * (number % 3)}{number}.parquet", as_parquet(part))


@pytest.mark.parametrize(
    ("fault", "scheme"), [*((fault, "s3") for fault in FAULTS), ("503", "gs"), ("cut", "gs"), ("cut", "http")]
)
def test_a_passing_fault_is_retried(fault, scheme, mock, on_mock):
    bent = bend(mock, FAULTS[fault], holds_rows, times=1)
    assert on_mock.figures(url_of(mock, scheme, PARQUET), *options(read_timeout="1s")) == figures_of(ROWS)
    assert bent


def test_text_that_is_cut_between_lines_is_resumed(mock, on_mock):
    bent = bend(
        mock, lambda reply: replace(reply, cut_at=reply.body.index(b"\n", 20) + 1), holds_rows, times=2
    )
    assert on_mock.figures(url_of(mock, "s3", as_csv(ROWS))) == figures_of(ROWS)
    assert bent


@pytest.mark.parametrize("fault", ["503", "cut", "stall"])
@pytest.mark.parametrize("content", [PARQUET, as_csv(ROWS)], ids=["parquet", "csv"])
def test_a_lasting_fault_is_an_error_that_names_the_file(fault, content, mock, on_mock):
    bent = bend(mock, FAULTS[fault], holds_rows, times=1000)
    url = url_of(mock, "s3", content)
    assert url in on_mock.error(url, *options(max_retries=0, read_timeout="500ms"))
    assert bent


def test_text_that_is_cut_on_a_server_without_ranges_is_an_error(mock, bare):
    content = as_csv(ROWS)
    cut_at = content.index(b"\n", len(content) // 2) + 1
    mock.respond = lambda request: replace(mock.answer(replace(request, headers={})), cut_at=cut_at)
    url = url_of(mock, "http", content)
    assert url in bare.error(url, *options(max_retries=1))


def test_a_reply_that_is_shorter_than_its_range_is_an_error(mock, on_mock):
    """Its Content-Length is true, so HTTP sees nothing amiss."""
    bend(
        mock,
        lambda reply: replace(reply, body=reply.body[: reply.body.rindex(b"\n", 0, -1) + 1]),
        holds_rows,
        1000,
    )
    url = url_of(mock, "s3", as_csv(ROWS))
    assert url in on_mock.error(url, *options(max_retries=0))


def test_the_retries_are_as_many_as_asked_for(mock, on_mock):
    mock.respond = lambda request: refusal(503, "SlowDown")
    assert "503" in on_mock.error(url_of(mock, "http", PARQUET), *options(max_retries=2))
    assert len(mock.requests) == 3


def test_a_server_that_never_answers_is_an_error(mock, on_mock):
    mock.respond = lambda request: mock.closed.wait() and mock.answer(request)
    assert "s3://b/rows" in on_mock.error("s3://b/rows", *options(max_retries=0, read_timeout="200ms"))


def test_a_server_that_is_down_is_an_error(on_mock):
    down = on_mock.given(AWS_ENDPOINT_URL=f"http://{LOOPBACK}:{free_port()}")
    assert "s3://b/rows" in down.error("s3://b/rows", *options(max_retries=0))


@pytest.mark.parametrize("scheme", ["s3", "gs"])
def test_every_page_of_a_listing_is_read(scheme, mock, on_mock):
    put_parts(mock)
    mock.page_size = 1
    assert on_mock.figures(f"{scheme}://b/rows") == figures_of(*PARTS)


def test_an_empty_page_does_not_end_a_listing(mock, on_mock):
    def respond(request):
        is_first_page = request.is_listing and "continuation-token" not in request.query
        return listing_page([], token="!") if is_first_page else mock.answer(request)

    put_parts(mock)
    mock.respond = respond
    assert on_mock.figures("s3://b/rows") == figures_of(*PARTS)


def test_an_empty_listing_is_an_error(mock, on_mock):
    put_parts(mock)
    mock.put("s3://b/unfinished/_SUCCESS", b"")
    assert "s3://b/unfinished" in on_mock.error("s3://b/rows", "s3://b/unfinished")
    bend(mock, lambda reply: listing_page([], token=None), lambda request: request.is_listing, times=1000)
    assert "s3://b/rows" in on_mock.error("s3://b/rows")


LATER_LISTINGS = {
    "page": lambda request: "continuation-token" in request.query,
    "folder": lambda request: request.query.get("prefix") == "rows/deeper/deeper/",
}


@pytest.mark.parametrize("later", LATER_LISTINGS)
@pytest.mark.parametrize(
    "fault",
    [
        FAULTS["503"],
        FAULTS["cut"],
        lambda reply: refusal(403, "AccessDenied"),
        lambda reply: refusal(404, "NoSuchBucket"),
    ],
    ids=["503", "cut", "403", "404"],
)
def test_a_listing_that_fails_midway_is_an_error(later, fault, mock, on_mock):
    put_parts(mock)
    mock.page_size = 2
    bend(mock, fault, LATER_LISTINGS[later], times=1000)
    assert "s3://b/rows" in on_mock.error("s3://b/rows", *options(max_retries=0))


@pytest.mark.parametrize("fault", ["503", "cut"])
def test_a_passing_fault_of_a_listing_is_retried(fault, mock, on_mock):
    put_parts(mock)
    mock.page_size = 2
    bent = bend(mock, FAULTS[fault], LATER_LISTINGS["page"], times=1)
    assert on_mock.figures("s3://b/rows") == figures_of(*PARTS)
    assert bent


def test_a_table_s_log_that_cannot_be_looked_for_is_an_error(mock, on_mock):
    mock.put("s3://b/table/.hoodie/hoodie.properties", b"hoodie.table.name=table")
    mock.put("s3://b/table/day=1/part.parquet", PARQUET)
    bend(mock, FAULTS["503"], lambda request: ".hoodie" in request.target, times=1000)
    assert "s3://b/table" in on_mock.error("s3://b/table/day=1", *options(max_retries=0))


def before_read(mock, number, happen, heeds_conditions=True):
    """Has something happen just before the read of this number, counted from 0."""
    reads = count()

    def respond(request):
        with mock.lock:
            if request.is_read and next(reads) == number:
                happen()
            if not heeds_conditions:
                request.headers.pop("if-match", None)
            return mock.answer(request)

    mock.respond = respond


@pytest.mark.parametrize("heeds_conditions", [True, False], ids=["412", "no 412"])
@pytest.mark.parametrize(("scheme", "read"), [("s3", 0), ("s3", 2), ("gs", 2), ("http", 2)])
def test_a_file_that_changes_is_an_error(scheme, read, heeds_conditions, mock, on_mock):
    assert len(PARQUET) == len(OTHER_PARQUET)
    before_read(mock, read, lambda: mock.put("s3://b/rows", OTHER_PARQUET), heeds_conditions)
    assert "changed while it was being read" in on_mock.error(url_of(mock, scheme, PARQUET))


def test_a_file_that_changes_is_known_by_its_time_where_there_are_no_tags(mock, bare):
    before_read(mock, 2, lambda: mock.put("s3://b/rows", OTHER_PARQUET))
    respond = mock.respond
    mock.respond = lambda request: replace(reply := respond(request), headers=reply.headers | {"etag": None})
    assert "changed while it was being read" in bare.error(url_of(mock, "http", PARQUET))


@pytest.mark.parametrize("heeds_conditions", [True, False], ids=["412", "no 412"])
def test_a_cut_reply_is_not_resumed_from_a_changed_file(heeds_conditions, mock, on_mock):
    """The file has one row group, so no other request can notice first."""

    def cut_and_change(reply):
        before_read(mock, 0, lambda: mock.put("s3://b/rows", OTHER_PARQUET), heeds_conditions)
        return FAULTS["cut"](reply)

    bend(mock, cut_and_change, holds_rows, times=1)
    assert "changed while it was being read" in on_mock.error(url_of(mock, "s3", as_parquet(ROWS)))


def test_a_part_that_changes_after_the_listing_is_an_error(mock, on_mock):
    put_parts(mock)
    before_read(mock, 0, lambda: mock.put("s3://b/rows/6.parquet", as_parquet(PARTS[0])))
    message = on_mock.error("s3://b/rows")
    assert "6.parquet" in message and "changed while it was being read" in message


@pytest.mark.parametrize("read", [0, 2])
def test_a_file_that_vanishes_is_an_error(read, mock, on_mock):
    put_parts(mock)
    url = mock.put("s3://b/rows/large.parquet", PARQUET)
    reads = count()

    def respond(request):
        if request.is_read and "large" in request.path and next(reads) == read:
            mock.delete(url)
        return mock.answer(request)

    mock.respond = respond
    message = on_mock.error("s3://b/rows")
    assert url in message and ("no longer there" in message or "there is no such" in message)
