"""The application that the tests with pods deploy. TEST_IMAGE names an image of it, or of one that does the same.

GET answers with JSON: "env" is the environment, and "files" what is mounted at /config.
GET /check does so with status 500 if the variable FAIL is set.
POST prints "event ID TYPE" for the CloudEvent that it brings.
With the variable BROKEN set, the program ends at once with status 1.
"""

import json
import os
import signal
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        files = {path.name: path.read_text() for path in Path("/config").glob("[!.]*")}
        fails = self.path == "/check" and os.environ.get("FAIL")
        self.answer(500 if fails else 200, json.dumps({"env": dict(os.environ), "files": files}).encode())

    def do_POST(self):
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        print("event", self.headers.get("Ce-Id"), self.headers.get("Ce-Type"), flush=True)
        self.answer(202, b"")

    def answer(self, status, body):
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


if __name__ == "__main__":
    if os.environ.get("BROKEN"):
        sys.exit(1)
    # The first process of a container ignores this signal unless it has a handler.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    ThreadingHTTPServer(("", int(os.environ["PORT"])), Handler).serve_forever()
