"""The XML API that S3 and GCS share, in memory. It records each request, and a test can bend any reply.

It checks no signature. Without a query, it is also a plain web server.
"""

import hashlib
import threading
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime
from http.server import BaseHTTPRequestHandler
from itertools import count
from urllib.parse import parse_qsl, unquote, urlsplit
from xml.sax.saxutils import escape

from stores.servers import LOOPBACK, Store, serving


@dataclass
class Request:
    method: str
    target: str
    headers: dict
    body: bytes
    bytes_sent: int = 0

    @property
    def path(self):
        """The bucket and the key."""
        return unquote(urlsplit(self.target).path)[1:]

    @property
    def query(self):
        return dict(parse_qsl(urlsplit(self.target).query))

    @property
    def is_listing(self):
        return "list-type" in self.query

    @property
    def is_read(self):
        return self.method == "GET" and not self.is_listing


@dataclass
class Reply:
    status: int
    body: bytes = b""
    headers: dict = field(default_factory=dict)
    # After so many bytes of the body the connection closes, or with `stalls` stays open and silent.
    cut_at: int | None = None
    stalls: bool = False


def refusal(status, code, message=""):
    return Reply(status, f"<Error><Code>{code}</Code><Message>{escape(message)}</Message></Error>".encode())


@dataclass
class Blob:
    content: bytes
    generation: int

    @property
    def tag(self):
        return f'"{hashlib.md5(self.content).hexdigest()}"'

    @property
    def modified(self):
        return datetime(2024, 1, 1, tzinfo=UTC) + timedelta(seconds=self.generation)

    @property
    def headers(self):
        return {
            "etag": self.tag,
            "last-modified": format_datetime(self.modified, usegmt=True),
            "x-goog-generation": self.generation,
        }


class MockStore(Store):
    """Each reply is that of `respond`, which a test may replace by a function that wraps `answer`."""

    KEY, SECRET, TOKEN = "mock-key-id", "mock-secret-of-the-tests", "mock-token-of-the-tests"

    def __init__(self, port, guarded):
        self.endpoint = f"http://{LOOPBACK}:{port}"
        self.environment = guarded | {
            "AWS_ENDPOINT_URL": self.endpoint,
            "AWS_ACCESS_KEY_ID": self.KEY,
            "AWS_SECRET_ACCESS_KEY": self.SECRET,
            "AWS_SESSION_TOKEN": self.TOKEN,
            "GOOGLE_BASE_URL": self.endpoint,
            "GOOGLE_BEARER_TOKEN": self.TOKEN,
        }
        self.blobs, self.requests, self.generations = {}, [], count(1)
        self.respond, self.page_size = self.answer, 1000
        self.lock, self.closed = threading.RLock(), threading.Event()

    def put(self, url, content):
        """Returns the URL."""
        self.blobs[url.partition("://")[2]] = Blob(content, next(self.generations))
        return url

    def get(self, url):
        return self.blobs[url.partition("://")[2]].content

    def delete(self, url):
        self.blobs.pop(url.partition("://")[2], None)

    def bytes_fetched(self):
        return sum(request.bytes_sent for request in self.requests if request.is_read)

    def answer(self, request):
        with self.lock:
            if request.is_listing:
                return self.listing(request.path.rstrip("/"), request.query)
            blob = self.blobs.get(request.path)
            if blob is None and request.method != "PUT":
                return refusal(404, "NoSuchKey")
            if not meets_conditions(blob, request.headers):
                return refusal(412, "PreconditionFailed")
            if request.method == "PUT":
                self.put(f"s3://{request.path}", request.body)
                return Reply(200, headers=self.blobs[request.path].headers)
        return reading(blob, request.headers.get("range"))

    def listing(self, bucket, query):
        prefix, entries = query.get("prefix", ""), {}
        for path, blob in self.blobs.items():
            if path.startswith(f"{bucket}/{prefix}"):
                key = path.removeprefix(f"{bucket}/")
                folder, slash, _ = key.removeprefix(prefix).partition("/")
                if slash and "delimiter" in query:
                    key = f"{prefix}{folder}/"
                    entries[key] = f"<CommonPrefixes><Prefix>{escape(key)}</Prefix></CommonPrefixes>"
                else:
                    entries[key] = (
                        f"<Contents><Key>{escape(key)}</Key><Size>{len(blob.content)}</Size><ETag>{blob.tag}</ETag>"
                        f"<LastModified>{blob.modified:%Y-%m-%dT%H:%M:%S}.250Z</LastModified></Contents>"
                    )
        after = query.get("continuation-token", query.get("start-after", ""))
        keys = sorted(key for key in entries if key > after)
        page = keys[: min(self.page_size, int(query.get("max-keys", 1000)))]
        # As in S3, the objects of a page come before its prefixes.
        elements = sorted((entries[key] for key in page), key=lambda entry: entry.startswith("<Common"))
        return listing_page(elements, page[-1] if len(page) < len(keys) else None)


def listing_page(elements, token):
    more = f"<NextContinuationToken>{escape(token)}</NextContinuationToken>" if token else ""
    return Reply(200, f"<ListBucketResult>{more}{''.join(elements)}</ListBucketResult>".encode())


def meets_conditions(blob, headers):
    tag, generation = (blob.tag, str(blob.generation)) if blob else (None, "0")
    return (
        headers.get("if-match", tag) == tag
        and headers.get("x-goog-if-generation-match", generation) == generation
        and not (blob and headers.get("if-none-match") == "*")
    )


def reading(blob, byte_range):
    if byte_range is None:
        return Reply(200, blob.content, blob.headers)
    size = len(blob.content)
    first, last = byte_range.removeprefix("bytes=").split("-")
    start, end = (int(first), min(int(last or size) + 1, size)) if first else (max(size - int(last), 0), size)
    if start >= end:
        return refusal(416, "InvalidRange")
    return Reply(
        206, blob.content[start:end], blob.headers | {"content-range": f"bytes {start}-{end - 1}/{size}"}
    )


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def serve(self):
        store, headers = self.server.store, {name.lower(): value for name, value in self.headers.items()}
        request = Request(
            self.command, self.path, headers, self.rfile.read(int(headers.get("content-length", 0)))
        )
        store.requests.append(request)
        reply = store.respond(request)
        body = b"" if request.method == "HEAD" else reply.body[: reply.cut_at]
        request.bytes_sent = len(body)
        self.send_response(reply.status)
        for name, value in ({"content-length": len(reply.body)} | reply.headers).items():
            if value is not None:
                self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)
        if reply.stalls:
            store.closed.wait()
        self.close_connection = reply.cut_at is not None

    do_GET = do_HEAD = do_PUT = serve

    def handle(self):
        try:
            super().handle()
        except ConnectionError:
            pass

    def log_message(self, *arguments):
        pass


@contextmanager
def mock_store(guarded):
    with serving(Handler) as server:
        server.store = MockStore(server.server_port, guarded)
        try:
            yield server.store
        finally:
            server.store.closed.set()
