import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from graphfnd.jobs import webhook


@pytest.fixture
def receiver(monkeypatch):
    """A webhook on loopback that answers with the statuses put in `answers`, and then with 200."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            status = server.answers.pop(0) if server.answers else 200
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            server.calls.append((status, self.headers["Idempotency-Key"], body))
            self.send_response(status)
            self.end_headers()

        def log_message(self, *_):
            pass

    server = HTTPServer(("127.0.0.1", 0), Handler)
    server.answers, server.calls = [], []
    monkeypatch.setenv("HOOK", f"http://127.0.0.1:{server.server_port}/s3cret")
    monkeypatch.setattr(webhook, "WAITS", (0, 0, 0))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    yield server
    server.shutdown()
