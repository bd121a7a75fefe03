"""Rows in a local MinIO, with and without latency, and a Delta table of many files. Each figure is a ratio.

It needs Linux, and the MinIO that `.ci/install servers` installs.
"""

import fcntl
import json
import os
import socket
import socketserver
import subprocess
import threading
import time
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any, Literal

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.fs
import pyarrow.parquet as pq
from harness import ROOT, Run, command_line, evaluate, generate, require, show, timed

MINIO = ROOT / "target/servers/bin/minio"
LOOPBACK = "127.0.0.1"
KEY, SECRET, REGION, BUCKET = "benchmark", "benchmark-secret", "us-east-1", "dumps"

PARTS = 200
DELAY_SECONDS = 0.030
WIDE_COLUMNS = 50
TABLE_FILES = 10_000
FILES_PER_COMMIT = 1_000


def storage_options(port: int) -> dict[str, str]:
    return {
        "endpoint": f"http://{LOOPBACK}:{port}",
        "allow_http": "true",
        "region": REGION,
        "access_key_id": KEY,
        "secret_access_key": SECRET,
    }


def evaluate_stored(name: str, port: int, expected: Run, repeats: int = 3) -> Run:
    flags = [f"--storage-option={key}={value}" for key, value in storage_options(port).items()]
    return checked(evaluate(f"s3://{BUCKET}/{name}", *flags, repeats=repeats), expected)


def checked(found: Run, expected: Run) -> Run:
    is_same = (found.report["rows"], found.auc) == (expected.report["rows"], expected.auc)
    require(is_same, f"{found.report['run']['inputs']} gave another answer than the same rows in one file")
    return found


@contextmanager
def minio(folder: Path) -> Iterator[int]:
    """Serves on the port that it yields."""
    require(MINIO.exists(), "MinIO is missing: run `.ci/install servers`")
    with socket.create_server((LOOPBACK, 0)) as free:
        port = free.getsockname()[1]
    settings = {
        "HOME": str(folder),
        "PATH": os.defpath,
        "MINIO_ROOT_USER": KEY,
        "MINIO_ROOT_PASSWORD": SECRET,
        "MINIO_BROWSER": "off",
        "MINIO_CALLHOME_ENABLE": "off",
        "MINIO_UPDATE": "off",
    }
    line = [str(MINIO), "server", "--quiet", "--address", f"{LOOPBACK}:{port}", str(folder / "minio")]
    with subprocess.Popen(line, env=settings, stdout=subprocess.DEVNULL) as server:
        try:
            while not is_healthy(port):
                require(server.poll() is None, "MinIO did not start")
                time.sleep(0.1)
            yield port
        finally:
            server.kill()


def is_healthy(port: int) -> bool:
    with suppress(OSError), urllib.request.urlopen(f"http://{LOOPBACK}:{port}/minio/health/cluster"):
        return True
    return False


def upload(path: Path, port: int) -> str:
    """Returns its name in the bucket."""
    store = pyarrow.fs.S3FileSystem(
        access_key=KEY,
        secret_key=SECRET,
        region=REGION,
        endpoint_override=f"http://{LOOPBACK}:{port}",
        allow_bucket_creation=True,
    )
    store.create_dir(BUCKET)
    pyarrow.fs.copy_files(str(path), f"{BUCKET}/{path.name}", destination_filesystem=store)
    return path.name


class Proxy(socketserver.ThreadingTCPServer):
    """Holds each request back, and counts the bytes of the replies. These never leave the kernel, so it costs little."""

    daemon_threads, request_queue_size = True, 1024

    def __init__(self, upstream: int, delay: float) -> None:
        super().__init__((LOOPBACK, 0), socketserver.BaseRequestHandler)
        self.upstream, self.delay, self.port = upstream, delay, self.server_address[1]
        self.replied: list[int] = []

    def finish_request(self, client: Any, _: Any) -> None:
        with socket.create_connection((LOOPBACK, self.upstream)) as server:
            for each in (client, server):
                each.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
            replies = threading.Thread(target=self.pass_replies, args=(server, client))
            replies.start()
            # A request without a body arrives in one piece, and the next waits for its reply.
            with suppress(ConnectionError):
                while request := client.recv(1 << 16):
                    time.sleep(self.delay)
                    server.sendall(request)
            with suppress(OSError):
                server.shutdown(socket.SHUT_RDWR)
            replies.join()

    def pass_replies(self, server: socket.socket, client: socket.socket) -> None:
        outlet, inlet = os.pipe()
        with open(outlet), open(inlet, "w"), suppress(ConnectionError):
            fcntl.fcntl(inlet, fcntl.F_SETPIPE_SZ, 1 << 18)
            while held := os.splice(server.fileno(), inlet, 1 << 18):
                self.replied.append(held)
                while held:
                    held -= os.splice(outlet, client.fileno(), held)


@contextmanager
def proxy(upstream: int, delay: float) -> Iterator[Proxy]:
    with Proxy(upstream, delay) as server:
        threading.Thread(target=server.serve_forever).start()
        try:
            yield server
        finally:
            server.shutdown()


def write_parts(table: pa.Table, folder: Path, count: int) -> list[Path]:
    folder.mkdir()
    paths = [folder / f"part-{number:05}.parquet" for number in range(count)]
    for number, path in enumerate(paths):
        part = table[number * len(table) // count : (number + 1) * len(table) // count]
        pq.write_table(part, path, use_dictionary=["label"])
    return paths


def polars_sums(source: str, engine: Literal["in-memory", "streaming"], port: int) -> float:
    """Sums both columns, and returns the sum of the labels."""
    rows = pl.scan_parquet(source, storage_options=storage_options(port), credential_provider=None)
    return float(rows.select(pl.col("label", "score").sum()).collect(engine=engine)["label"].item())


def against_polars(path: Path, local: Run, port: int) -> None:
    ours = evaluate_stored(upload(path, port), port, local).seconds
    url = f"s3://{BUCKET}/{path.name}"
    positives, theirs = zip(
        timed(partial(polars_sums, url, "in-memory", port)),
        timed(partial(polars_sums, url, "streaming", port)),
        strict=True,
    )
    require(set(positives) == {local.report["results"][0]["positives"]}, "polars read other rows")
    figures = f"{ours:.2f} s against {min(theirs):.2f} s: {ours / min(theirs):.2f} times"
    show("one file in MinIO, against polars' two sums", f"{figures}; {local.seconds:.2f} s from disk")


def with_latency(path: Path, local: Run, port: int) -> None:
    write_parts(pq.read_table(path), path.with_name("parts"), PARTS)
    name = upload(path.with_name("parts"), port)
    with proxy(port, DELAY_SECONDS) as delaying, proxy(port, 0) as direct:
        slow, quick = (evaluate_stored(name, each.port, local).seconds for each in (delaying, direct))
    show(
        f"{PARTS} files, {1e3 * DELAY_SECONDS:.0f} ms a request against none",
        f"{slow:.2f} s against {quick:.2f} s: {slow / quick:.2f} times",
    )


def two_of_many_columns(folder: Path, rows: int, port: int) -> None:
    narrow = generate(folder / "narrow.parquet", rows)
    random, table = np.random.default_rng(0), pq.read_table(narrow)
    for number in range(WIDE_COLUMNS - 2):
        table = table.add_column(1, f"feature{number}", [random.random(rows, dtype=np.float32)])
    wide = folder / "wide.parquet"
    pq.write_table(table, wide, row_group_size=rows // 4, use_dictionary=["label"])
    footer = pq.read_metadata(wide)
    groups = map(footer.row_group, range(footer.num_row_groups))
    needed = sum(group.column(at).total_compressed_size for group in groups for at in (0, WIDE_COLUMNS - 1))
    with proxy(port, 0) as counting:
        evaluate_stored(upload(wide, port), counting.port, evaluate(narrow, repeats=1), repeats=1)
    fetched = sum(counting.replied)
    show(
        f"two columns of {WIDE_COLUMNS}, bytes fetched against theirs",
        f"{fetched:,} against {needed:,}: {fetched / needed:.2f} times",
    )


def added(path: Path) -> dict[str, Any]:
    """The action that adds a file to a Delta table, with the statistics that writers record."""
    statistics = {
        "numRecords": pq.read_metadata(path).num_rows,
        "minValues": {"label": 0, "score": 0.0},
        "maxValues": {"label": 1, "score": 1.0},
        "nullCount": {"label": 0, "score": 0},
    }
    return {
        "add": {
            "path": path.name,
            "partitionValues": {},
            "size": path.stat().st_size,
            "modificationTime": path.stat().st_mtime_ns // 1_000_000,
            "dataChange": True,
            "stats": json.dumps(statistics),
        }
    }


def write_delta_log(folder: Path, files: list[Path]) -> None:
    fields = [
        {"name": name, "type": kind, "nullable": True, "metadata": {}}
        for name, kind in (("label", "byte"), ("score", "float"))
    ]
    metadata = {
        "id": "00000000-0000-4000-8000-000000000000",
        "format": {"provider": "parquet", "options": {}},
        "schemaString": json.dumps({"type": "struct", "fields": fields}),
        "partitionColumns": [],
        "configuration": {},
    }
    creation = [{"protocol": {"minReaderVersion": 1, "minWriterVersion": 2}}, {"metaData": metadata}]
    (folder / "_delta_log").mkdir()
    for version, start in enumerate(range(0, len(files), FILES_PER_COMMIT)):
        actions = [*([] if version else creation), *map(added, files[start : start + FILES_PER_COMMIT])]
        lines = "".join(f"{json.dumps(action)}\n" for action in actions)
        (folder / f"_delta_log/{version:020}.json").write_text(lines)


def delta_table(folder: Path, rows: int) -> None:
    whole, table = generate(folder / "whole.parquet", rows), folder / "table"
    write_delta_log(table, write_parts(pq.read_table(whole), table, TABLE_FILES))
    expected = evaluate(whole, repeats=1)
    by_log, as_folder = (checked(evaluate(table, *flags), expected) for flags in ([], ["--ignore-table-log"]))
    require(by_log.report["tables"][0]["format"] == "delta", "the log was not read")
    show(
        f"a Delta table of {TABLE_FILES:,} files, against a folder",
        f"{by_log.seconds:.2f} s against {as_folder.seconds:.2f} s: {by_log.seconds / as_folder.seconds:.2f} times",
    )


def main(rows: int, folder: Path) -> None:
    # No client may take a real account's settings, or look for any.
    for name in [name for name in os.environ if name.startswith("AWS_")]:
        del os.environ[name]
    os.environ.update(
        AWS_CONFIG_FILE=os.devnull,
        AWS_SHARED_CREDENTIALS_FILE=os.devnull,
        AWS_EC2_METADATA_DISABLED="true",
        NO_PROXY=LOOPBACK,
        no_proxy=LOOPBACK,
    )
    path = generate(folder / "rows.parquet", rows)
    local = evaluate(path)
    with minio(folder) as port:
        against_polars(path, local, port)
        with_latency(path, local, port)
        two_of_many_columns(folder, rows // 100, port)
    delta_table(folder, rows // 10)


if __name__ == "__main__":
    with command_line(__doc__, 100_000_000) as (rows, folder):
        main(rows, folder)
