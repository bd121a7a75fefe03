"""Real object stores on the loopback address, which `.ci/install` puts under target/servers.

A client without credentials asks its cloud's metadata address, and one without an endpoint asks the cloud itself. So
every client runs in the `guarded` environment, which sends both to a trap on the loopback address.
"""

import base64
import hashlib
import hmac
import http.client
import os
import socket
import subprocess
import threading
import time
from contextlib import contextmanager
from email.utils import formatdate
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from pathlib import Path
from urllib.parse import quote

import pytest

LOOPBACK = "127.0.0.1"
INSTALLED = Path(__file__).resolve().parents[3] / "target/servers/bin"
IS_CI = "CI" in os.environ


class Server(ThreadingHTTPServer):
    # A connection past the default of five would wait a second for its next try.
    request_queue_size = 256


@contextmanager
def serving(handler):
    with Server((LOOPBACK, 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


class Trap(BaseHTTPRequestHandler):
    def refuse(self):
        self.server.caught.append(f"{self.command} {self.path}")
        self.send_error(400)

    do_CONNECT = do_GET = do_HEAD = do_POST = do_PUT = refuse

    def log_message(self, *arguments):
        pass


@pytest.fixture(scope="session")
def trap():
    with serving(Trap) as server:
        server.caught = []
        yield server


@pytest.fixture(scope="session")
def guarded(trap, tmp_path_factory):
    """The whole environment of a child process, without any credentials."""
    host = f"{LOOPBACK}:{trap.server_port}"
    yield {name: os.environ[name] for name in ("PATH", "PYTHONPATH", "TMPDIR") if name in os.environ} | {
        "HOME": str(tmp_path_factory.mktemp("home")),
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_METADATA_ENDPOINT": f"http://{host}",
        "AZURE_MSI_ENDPOINT": f"http://{host}",
        "GCE_METADATA_HOST": host,
        "GCE_METADATA_IP": host,
        "HTTP_PROXY": f"http://{host}",
        "HTTPS_PROXY": f"http://{host}",
        "NO_PROXY": LOOPBACK,
    }
    assert not trap.caught, "these requests would have left the machine"


def installed(program):
    path = INSTALLED / program
    if not path.exists():
        missing = pytest.fail if IS_CI else pytest.skip
        missing(f"{path} is missing: `.ci/install servers` installs it")
    return path


def free_port():
    with socket.create_server((LOOPBACK, 0)) as free:
        return free.getsockname()[1]


def exchange(port, method, target, body=None, headers=()):
    """The status and the body of one reply."""
    connection = http.client.HTTPConnection(LOOPBACK, port, timeout=60)
    try:
        connection.request(method, target, body, dict(headers))
        reply = connection.getresponse()
        return reply.status, reply.read()
    finally:
        connection.close()


@contextmanager
def running(line, environment, is_ready):
    with subprocess.Popen(line, env=environment, stdout=subprocess.DEVNULL) as process:
        try:
            deadline = time.monotonic() + 120
            while True:
                try:
                    if is_ready():
                        break
                except ConnectionError:
                    pass
                assert process.poll() is None and time.monotonic() < deadline, f"{line[0]} did not start"
                time.sleep(0.05)
            yield
        finally:
            process.kill()


class Store:
    """A client that shares no code with bineval's. A URL's scheme is ignored."""

    numbers = count()

    def bucket(self):
        name = f"bucket-{next(self.numbers)}"
        self.create(name)
        return name

    def put(self, url, content):
        self.send("PUT", self.target(url), content)

    def get(self, url):
        return self.send("GET", self.target(url))

    def upload(self, folder_or_file, url):
        path = Path(folder_or_file)
        if path.is_file():
            self.put(url, path.read_bytes())
        for file in filter(Path.is_file, path.rglob("*")):
            self.put(f"{url.rstrip('/')}/{file.relative_to(path).as_posix()}", file.read_bytes())

    @staticmethod
    def target(url):
        return "/" + quote(url.partition("://")[2])


class Minio(Store):
    KEY, SECRET, REGION = "testuser", "minio-secret-of-the-tests", "us-east-1"

    def __init__(self, guarded):
        self.port = free_port()
        self.endpoint = f"http://{LOOPBACK}:{self.port}"
        self.options = {
            "endpoint": self.endpoint,
            "region": self.REGION,
            "access_key_id": self.KEY,
            "secret_access_key": self.SECRET,
        }
        self.environment = guarded | {
            "AWS_ENDPOINT_URL": self.endpoint,
            "AWS_REGION": self.REGION,
            "AWS_ACCESS_KEY_ID": self.KEY,
            "AWS_SECRET_ACCESS_KEY": self.SECRET,
        }

    def create(self, bucket):
        self.send("PUT", f"/{bucket}")

    def presigned(self, url):
        """An http:// URL that allows GET alone."""
        now = time.strftime("%Y%m%dT%H%M%SZ", time.gmtime())
        query = (
            f"X-Amz-Algorithm=AWS4-HMAC-SHA256&X-Amz-Credential={quote(f'{self.KEY}/{self.scope(now)}', '')}"
            f"&X-Amz-Date={now}&X-Amz-Expires=600&X-Amz-SignedHeaders=host"
        )
        signature = self.signature(now, "GET", self.target(url), query, {"host": f"{LOOPBACK}:{self.port}"})
        return f"{self.endpoint}{self.target(url)}?{query}&X-Amz-Signature={signature}"

    def send(self, method, target, body=b""):
        now = time.strftime("%Y%m%dT%H%M%SZ", time.gmtime())
        headers = {
            "host": f"{LOOPBACK}:{self.port}",
            "x-amz-content-sha256": "UNSIGNED-PAYLOAD",
            "x-amz-date": now,
        }
        authorization = (
            f"AWS4-HMAC-SHA256 Credential={self.KEY}/{self.scope(now)}, SignedHeaders={';'.join(headers)}, "
            f"Signature={self.signature(now, method, target, '', headers)}"
        )
        status, reply = exchange(self.port, method, target, body, headers | {"authorization": authorization})
        assert status == 200, reply
        return reply

    def scope(self, now):
        return f"{now[:8]}/{self.REGION}/s3/aws4_request"

    def signature(self, now, method, target, query, headers):
        """AWS Signature Version 4. The headers are in alphabetical order."""
        lines = [f"{name}:{value}" for name, value in headers.items()]
        request = "\n".join([method, target, query, *lines, "", ";".join(headers), "UNSIGNED-PAYLOAD"])
        signed = f"AWS4-HMAC-SHA256\n{now}\n{self.scope(now)}\n{hashlib.sha256(request.encode()).hexdigest()}"
        key = f"AWS4{self.SECRET}".encode()
        for part in [*self.scope(now).split("/"), signed]:
            key = hmac.digest(key, part.encode(), "sha256")
        return key.hex()


@pytest.fixture(scope="session")
def minio(guarded, tmp_path_factory):
    store = Minio(guarded)
    line = [installed("minio"), "server", "--quiet", "--address", f"{LOOPBACK}:{store.port}"]
    settings = {
        "MINIO_ROOT_USER": store.KEY,
        "MINIO_ROOT_PASSWORD": store.SECRET,
        "MINIO_BROWSER": "off",
        "MINIO_CALLHOME_ENABLE": "off",
        "MINIO_UPDATE": "off",
    }

    def is_ready():
        return exchange(store.port, "GET", "/minio/health/cluster")[0] == 200

    with running([*line, tmp_path_factory.mktemp("minio")], guarded | settings, is_ready):
        yield store


class Azurite(Store):
    ACCOUNT, KEY = "tests", base64.b64encode(b"azurite-key-of-the-tests").decode()

    def __init__(self, guarded):
        self.port = free_port()
        self.endpoint = f"http://{LOOPBACK}:{self.port}/{self.ACCOUNT}"
        self.options = {"endpoint": self.endpoint, "account_name": self.ACCOUNT, "account_key": self.KEY}
        connection = f"AccountName={self.ACCOUNT};AccountKey={self.KEY};BlobEndpoint={self.endpoint};"
        self.environment = guarded | {
            "AZURE_STORAGE_CONNECTION_STRING": f"DefaultEndpointsProtocol=http;{connection}"
        }

    def create(self, bucket):
        self.send("PUT", f"/{bucket}?restype=container")

    def send(self, method, target, body=b""):
        """Signed by Azure's Shared Key scheme, in which most of the lines are standard headers left unset."""
        headers = {
            "x-ms-blob-type": "BlockBlob",
            "x-ms-date": formatdate(usegmt=True),
            "x-ms-version": "2023-11-03",
        }
        resource = f"/{self.ACCOUNT}/{self.ACCOUNT}" + target.replace("?restype=", "\nrestype:")
        lines = [method, "", "", str(len(body) or ""), *[""] * 8, *map(":".join, headers.items()), resource]
        signature = hmac.digest(base64.b64decode(self.KEY), "\n".join(lines).encode(), "sha256")
        headers["authorization"] = f"SharedKey {self.ACCOUNT}:{base64.b64encode(signature).decode()}"
        status, reply = exchange(self.port, method, f"/{self.ACCOUNT}{target}", body, headers)
        assert status in (200, 201), reply
        return reply


@pytest.fixture(scope="session")
def azurite(guarded):
    store = Azurite(guarded)
    line = [
        installed("node"),
        installed("azurite-blob"),
        *("--blobHost", LOOPBACK, "--blobPort", str(store.port)),
        *("--disableTelemetry", "--inMemoryPersistence", "--silent", "--skipApiVersionCheck"),
    ]
    settings = {"AZURITE_ACCOUNTS": f"{store.ACCOUNT}:{store.KEY}"}
    with running(line, guarded | settings, lambda: exchange(store.port, "GET", "/")):
        yield store
