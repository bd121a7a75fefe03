"""URLs and `storage_options` in Python: on files, accumulators and Spark's tasks, and after a fork."""

import json
import pickle
import signal
import subprocess
import sys
import threading

import pytest
from stores.runs import as_csv, as_parquet, figures_of, make_rows

import bineval
from bineval import Accumulator

PARTS = [make_rows(3000, seed) for seed in range(3)]
COLUMNS = {"label": "label", "score": "score"}


@pytest.fixture(scope="module")
def rows(minio):
    url = f"s3://{minio.bucket()}/rows"
    minio.put(f"{url}/day=0/part.csv", as_csv(PARTS[0]))
    for day in (1, 2):
        minio.put(f"{url}/day={day}/part.parquet", as_parquet(PARTS[day], row_group_size=1000))
    return url


def figures(report):
    return report.rows, report.roc_auc


def test_a_report_is_read_from_a_store_and_saved_there(rows, minio, bucket):
    report = bineval.evaluate_files(rows, **COLUMNS, storage_options=minio.options)
    assert figures(report) == figures_of(*PARTS)
    pickled = pickle.dumps(report)
    assert minio.SECRET.encode() not in pickled
    pickle.loads(pickled).save(f"{bucket}/report.json", storage_options=minio.options)
    assert json.loads(minio.get(f"{bucket}/report.json")) == report.to_dict()
    with pytest.raises(bineval.UsageError, match="inside an input folder"):
        report.save(f"{rows}/report.json", storage_options=minio.options)


def test_each_call_has_its_own_options_and_a_fresh_listing(minio, bucket):
    for count in (1, 2):
        minio.put(f"{bucket}/{count}.parquet", as_parquet(PARTS[count - 1]))
        report = bineval.evaluate_files(bucket, **COLUMNS, storage_options=minio.options)
        assert figures(report) == figures_of(*PARTS[:count])
    with pytest.raises(bineval.ResourceError, match="credentials"):
        bineval.evaluate_files(
            bucket, **COLUMNS, storage_options=minio.options | {"secret_access_key": "wrong"}
        )


def test_errors_have_the_types_that_they_have_on_disk(minio, bucket):
    with pytest.raises(bineval.NotFoundError):
        bineval.evaluate_files(f"{bucket}/absent", **COLUMNS, storage_options=minio.options)
    with pytest.raises(bineval.UsageError, match="colour"):
        bineval.evaluate_files(bucket, **COLUMNS, storage_options=minio.options | {"colour": "red"})


@pytest.mark.parametrize("server", ["minio", "azurite"])
def test_the_second_accumulator_to_save_fails_and_can_run_again(server, request):
    store = request.getfixturevalue(server)
    total = f"{'s3' if server == 'minio' else 'az'}://{store.bucket()}/total.state"

    def adding(day):
        accumulator = Accumulator.load(total, storage_options=store.options) if day else Accumulator()
        accumulator.update(PARTS[day]["label"], PARTS[day]["score"])
        return accumulator

    adding(0).save(total, storage_options=store.options)
    first, second = adding(1), adding(2)
    assert not [
        value for value in store.options.values() if len(value) > 9 and value.encode() in pickle.dumps(first)
    ]
    for _ in range(2):
        first.save(total, storage_options=store.options)
    with pytest.raises(ValueError, match="another run has written it"):
        second.save(total, storage_options=store.options)
    adding(2).save(total, storage_options=store.options)
    assert figures(bineval.evaluate_files(total, storage_options=store.options)) == figures_of(*PARTS)


@pytest.fixture
def cluster(root, monkeypatch):
    monkeypatch.syspath_prepend(root / "tests/python/spark")
    from local_cluster import LocalCluster

    return LocalCluster(mappers=5)


def test_spark_s_tasks_read_from_a_store(cluster, rows, minio):
    report = cluster.check(
        "evaluate", rows, score="score", by="day", where="day != 1", storage_options=minio.options
    )
    assert figures(report) == figures_of(PARTS[0], PARTS[2])


def test_spark_refuses_a_file_that_changes_after_the_listing(cluster, minio, bucket):
    def change_and_read(step, tasks, read=cluster.read_files):
        minio.put(f"{bucket}/rows", as_parquet(PARTS[1]))
        return read(step, tasks)

    minio.put(f"{bucket}/rows", as_parquet(PARTS[0]))
    cluster.read_files = change_and_read
    with pytest.raises(bineval.Error, match="changed"):
        cluster.ask("evaluate", bucket, **COLUMNS, storage_options=minio.options)


READER = """
import os, signal, sys
import bineval

signal.signal(signal.SIGINT, signal.default_int_handler)

def read():
    print(bineval.evaluate_files(sys.argv[1], label="label", score="score").rows, flush=True)
"""


def test_a_forked_child_reads_too(rows, minio):
    source = READER + "read()\nif os.fork():\n    os.wait()\nelse:\n    signal.alarm(60)\nread()"
    line = [sys.executable, "-W", "ignore", "-c", source, rows]
    done = subprocess.run(
        line, env=minio.environment, capture_output=True, text=True, timeout=120, check=False
    )
    assert (done.stdout.split(), done.stderr) == (["9000"] * 3, "")


@pytest.mark.parametrize(
    ("call", "is_unanswered"),
    [
        ("read()", lambda request: request.is_listing),
        ("read()", lambda request: request.is_read),
        ("bineval.Accumulator.load(sys.argv[1])", lambda request: True),
        ("bineval.Accumulator().save(sys.argv[1])", lambda request: request.method == "PUT"),
        ("bineval.evaluate([0, 1], [0, 1]).save('s3://b/report.json')", lambda request: True),
    ],
    ids=["listing", "read", "load", "save", "report"],
)
def test_ctrl_c_ends_a_wait_for_the_store(call, is_unanswered, mock):
    waiting = threading.Event()

    def respond(request):
        if is_unanswered(request):
            waiting.set()
            mock.closed.wait()
        return mock.answer(request)

    mock.put("s3://b/rows/part.parquet", as_parquet(PARTS[0]))
    mock.respond = respond
    line = [sys.executable, "-c", READER + call, "s3://b/rows"]
    with subprocess.Popen(line, env=mock.environment, stderr=subprocess.PIPE, text=True) as child:
        try:
            assert waiting.wait(60)
            child.send_signal(signal.SIGINT)
            assert "KeyboardInterrupt" in child.communicate(timeout=25)[1]
        finally:
            child.kill()
