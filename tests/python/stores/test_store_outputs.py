"""What is written to a store appears whole, replaces only its own kind, and loses no other writer's rows."""

import pytest
from stores.mock_store import refusal
from stores.runs import COLUMNS, as_csv, as_parquet, figures_of, make_rows, options

DAYS = [make_rows(200, seed) for seed in range(3)]


@pytest.fixture
def days(tmp_path):
    paths = [tmp_path / f"{day}.parquet" for day in range(len(DAYS))]
    for path, rows in zip(paths, DAYS, strict=True):
        path.write_bytes(as_parquet(rows))
    return paths


def test_reports_and_plots_are_those_that_a_folder_gets(days, minio, bucket, on_minio, tmp_path):
    # The second round replaces the objects of the first.
    for place in (tmp_path, bucket, bucket):
        outputs = "--output", f"{place}/a.json", "--output", f"{place}/a.md", "--html", f"{place}/a.html"
        on_minio.output("eval", days[0], *COLUMNS, *outputs)
        on_minio.output("curve", "roc", days[0], *COLUMNS, "--plot", f"{place}/a.svg")
    for name in ("a.json", "a.md", "a.html", "a.svg"):
        assert minio.get(f"{bucket}/{name}") == (tmp_path / name).read_bytes()


@pytest.mark.parametrize("name", ["rows.parquet", "rows.csv"])
def test_generated_rows_are_those_that_a_folder_gets(name, minio, bucket, bare, tmp_path):
    bare.output("generate", tmp_path / name, "--rows", 1000)
    bare.output("generate", f"{bucket}/{name}", "--rows", 1000, *options(**minio.options))
    assert minio.get(f"{bucket}/{name}") == (tmp_path / name).read_bytes()


def test_a_file_of_over_64_mib_arrives_whole_in_parts(minio, bucket, on_minio, tmp_path):
    path = tmp_path / "rows.parquet"
    for place in (path, f"{bucket}/rows.parquet"):
        on_minio.output("generate", place, "--rows", 8_500_000, "--dtype", "f64", "--shape", "balanced")
    is_same = minio.get(f"{bucket}/rows.parquet") == path.read_bytes()
    assert is_same and path.stat().st_size > 64 << 20


def test_a_running_total_takes_each_day_once(days, minio, bucket, on_minio):
    total = f"{bucket}/total.state"
    for day in (0, 1):
        minio.upload(days[day], f"{bucket}/days/{day}")
    on_minio.report(f"{bucket}/days/0", "--save-state", total)
    on_minio.report(total, f"{bucket}/days/1", "--save-state", total)
    assert "--allow-repeats" in on_minio.error(total, f"{bucket}/days/1", "--save-state", total)
    assert on_minio.figures(total) == figures_of(*DAYS[:2])


def test_a_link_that_is_signed_anew_is_the_same_file(days, mock, bare, tmp_path):
    mock.upload(days[0], "s3://b/rows")
    bare.report(f"{mock.endpoint}/b/rows?signature=1", "--save-state", tmp_path / "state")
    assert "--allow-repeats" in bare.error(tmp_path / "state", f"{mock.endpoint}/b/rows?signature=2")


def test_links_that_differ_in_their_query_alone_may_be_other_files(days, mock, bare):
    def by_day(request):
        request.target = f"/b/{request.query['day']}"
        return mock.answer(request)

    for day in (0, 1):
        mock.upload(days[day], f"s3://b/{day}")
    mock.respond = by_day
    assert bare.figures(*(f"{mock.endpoint}/export?day={day}" for day in (0, 1))) == figures_of(*DAYS[:2])


@pytest.mark.parametrize("scheme", ["s3", "gs"])
@pytest.mark.parametrize("exists", [True, False], ids=["old total", "first total"])
def test_the_later_of_two_writers_saves_nothing(scheme, exists, days, mock, on_mock):
    """The rival runs from start to end while this run's PUT is on its way."""
    total = f"{scheme}://b/total.state"
    so_far = [total] if exists else []
    if exists:
        on_mock.report(days[0], "--save-state", total)

    def respond(request):
        if request.method == "PUT":
            mock.respond = mock.answer
            on_mock.report(*so_far, days[1], "--save-state", total)
        return mock.answer(request)

    mock.respond = respond
    assert "another run has written it" in on_mock.error(*so_far, days[2], "--save-state", total)
    on_mock.report(total, days[2], "--save-state", total)
    assert on_mock.figures(total) == figures_of(*DAYS[0 if exists else 1 :])


def test_a_save_whose_reply_is_lost_counts_its_day_once(days, mock, on_mock):
    """The retry meets the run's own state, and must not send the user to run it again."""
    total = "s3://b/total.state"
    on_mock.report(days[0], "--save-state", total)

    def respond(request):
        reply = mock.answer(request)
        return refusal(503, "SlowDown") if request.method == "PUT" and reply.status == 200 else reply

    mock.respond = respond
    on_mock.report(total, days[1], "--save-state", total)
    assert on_mock.figures(total) == figures_of(*DAYS[:2])


@pytest.mark.parametrize("status", [403, 503])
def test_a_save_that_fails_is_an_error_and_keeps_the_old_state(status, days, mock, on_mock):
    total = "s3://b/total.state"
    on_mock.report(days[0], "--save-state", total)
    old = mock.get(total)
    mock.respond = lambda request: (
        refusal(status, mock.TOKEN) if request.method == "PUT" else mock.answer(request)
    )
    message = on_mock.error(total, days[1], "--save-state", total, *options(max_retries=0))
    assert total in message and mock.TOKEN not in message
    assert (list(mock.blobs), mock.get(total)) == (["b/total.state"], old)


def test_a_run_that_fails_writes_nothing(days, mock, on_mock):
    mock.put("s3://b/cut", days[0].read_bytes()[:-1])
    on_mock.error(
        days[1], "s3://b/cut", "--save-state", "s3://b/total.state", "--output", "s3://b/report.json"
    )
    assert list(mock.blobs) == ["b/cut"]


@pytest.mark.parametrize(
    ("source", "flag", "target", "message"),
    [
        ("rows", "--output", "rows/report.json", "inside an input folder"),
        ("rows/", "--save-state", "rows/deeper/total.state", "inside an input folder"),
        ("rows/a.csv", "--output", "rows/a.csv", "input"),
        ("rows", "--output", "other.csv", "not such a report"),
        ("rows", "--save-state", "other.csv", "not a"),
    ],
)
def test_an_output_that_would_spoil_data_is_refused(source, flag, target, message, mock, on_mock):
    for name in ("rows/a.csv", "other.csv"):
        mock.put(f"s3://b/{name}", as_csv(DAYS[0]))
    assert message in on_mock.error(f"s3://b/{source}", flag, f"s3://b/{target}")
    assert "PUT" not in [request.method for request in mock.requests]


def test_an_output_may_start_with_the_name_of_an_input(mock, on_mock):
    mock.put("s3://b/rows/a.csv", as_csv(DAYS[0]))
    on_mock.report("s3://b/rows", "--save-state", "s3://b/rows.state", "--output", "s3://c/rows/report.json")
    assert sorted(mock.blobs) == ["b/rows.state", "b/rows/a.csv", "c/rows/report.json"]


def test_a_web_server_is_not_written_to(days, mock, bare):
    assert "report.json" in bare.error(days[0], "--output", f"{mock.endpoint}/b/report.json")
    assert not mock.blobs
