import json
import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from graphfnd.jobs import webhook


@pytest.fixture
def receiver(monkeypatch):
    """A receiver on loopback. It answers with what is put in `answers`, and then with what `rule` says of the body:
    a status, a status and headers, or "trickle". No other host can be reached meanwhile."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            answer = server.answers.pop(0) if server.answers else server.rule(body)
            status, headers = answer if isinstance(answer, tuple) else (answer, {})
            server.calls.append((status, self.headers["Idempotency-Key"], body))
            if status == "trickle":
                self.wfile.write(b"HTTP/1.1 200 OK\r\nX-Slow: ")
                while not ended.wait(0.02):
                    self.wfile.write(b"a")
                return
            self.send_response(status)
            for header in headers.items():
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(b"ok")

        def do_GET(self):
            self.send_response(200)
            self.end_headers()

        def log_message(self, *_):
            pass

    def only_loopback(host, *rest, look_up=socket.getaddrinfo, **options):
        assert host == "127.0.0.1"
        return look_up(host, *rest, **options)

    server, ended = ThreadingHTTPServer(("127.0.0.1", 0), Handler), threading.Event()
    server.answers, server.calls, server.rule, server.handle_error = [], [], lambda _: 200, lambda *_: None
    server.address = f"http://127.0.0.1:{server.server_port}"
    monkeypatch.setenv("HOOK", f"{server.address}/s3cret")
    monkeypatch.setattr(webhook, "WAITS", (0, 0))
    monkeypatch.setattr(socket, "getaddrinfo", only_loopback)
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    yield server
    ended.set()
    server.shutdown()
    server.server_close()
