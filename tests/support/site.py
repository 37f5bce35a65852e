"""A real HTTP server on loopback that a test fills with pages."""

import json
import socket
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Seen:
    method: str
    target: str
    headers: Message
    body: bytes
    at: float

    @property
    def path(self):
        return self.target.partition("?")[0]


class Exchange(BaseHTTPRequestHandler):
    """What a handler is given: `seen` is the request, and `reply` or `wfile` answers it."""

    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def reply(self, body=b"", status=200, content_type="text/html; charset=utf-8", headers=None):
        if isinstance(body, dict | list):
            body, content_type = json.dumps(body), "application/json"
        body = body.encode() if isinstance(body, str) else body
        self.start(status, {"Content-Type": content_type, "Content-Length": len(body), **(headers or {})})
        self.wfile.write(body)

    def start(self, status, headers):
        self.send_response(status)
        for name, value in headers.items():
            if value is not None:
                self.send_header(name, str(value))
        self.end_headers()

    def do_GET(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.seen = Seen(self.command, self.path, self.headers, body, time.monotonic())
        self.server.requests.append(self.seen)
        routes = self.server.routes
        (routes.get(self.path) or routes.get(self.seen.path) or routes["*"])(self)

    do_POST = do_DELETE = do_GET

    def log_message(self, *_):
        pass


class Site(ThreadingHTTPServer):
    """Use it as a context manager. Pass `tls`, an `ssl.SSLContext`, for https."""

    request_queue_size = 512

    def __init__(self, host="127.0.0.1", port=0, tls=None):
        super().__init__((host, port), Exchange)
        self.host, self.port = self.server_address[:2]
        self.scheme = "https" if tls else "http"
        self.routes = {"*": lambda exchange: exchange.reply("Not found", 404, "text/plain")}
        self.requests = []
        self.connections = 0
        self.closing = threading.Event()
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True, do_handshake_on_connect=False)

    @property
    def address(self):
        return f"{self.host}:{self.port}"

    def url(self, path="/", host=None):
        return f"{self.scheme}://{host or self.host}:{self.port}{path}"

    def serve(self, path, body=b"", delay=0.0, **reply):
        """Answer `path` (with or without a query; `*` is any other) and return its URL."""

        def handler(exchange):
            self.closing.wait(delay)
            exchange.reply(body, **reply)

        return self.handle(path, handler)

    def redirect(self, path, location, status=302):
        return self.serve(path, status=status, headers={"Location": location})

    def handle(self, path, handler):
        self.routes[path] = handler
        return self.url(path)

    def hits(self, path):
        return [seen for seen in self.requests if seen.path == path]

    def finish_request(self, request, client_address):
        self.connections += 1
        with suppress(OSError):  # Clients hang up on purpose here.
            super().finish_request(request, client_address)

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        stop(self)


def stop(server):
    """Without waiting for its next poll, which thousands of tests would each do for several servers."""
    with suppress(OSError):  # Linux wakes the server even where it complains. macOS waits for the poll.
        server.socket.shutdown(socket.SHUT_RDWR)
    server.shutdown()
    server.server_close()
