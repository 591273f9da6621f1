"""As much of an image registry as it takes to resolve a tag, and to move one."""

import hashlib
import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import urllib3

MANIFEST = "application/vnd.oci.image.manifest.v1+json"


class Registry:
    """A client for the registry at host:port."""

    def __init__(self, address):
        self.address = address

    def image(self, name):
        return f"{self.address}/{name}"

    def push(self, name, content):
        """Point "repository:tag" at an image made of the content. Returns the image's name by digest."""
        repository, tag = name.split(":")
        manifest = json.dumps({"schemaVersion": 2, "mediaType": MANIFEST, "annotations": {"content": content}})
        reply = urllib3.request("PUT", f"http://{self.address}/v2/{repository}/manifests/{tag}", body=manifest)
        return self.image(f"{repository}@{reply.headers['Docker-Content-Digest']}")


def _digest(manifest):
    return "sha256:" + hashlib.sha256(manifest).hexdigest()


class _Handler(BaseHTTPRequestHandler):
    def do_PUT(self):
        manifest = self.rfile.read(int(self.headers["Content-Length"]))
        by_digest = f"{self.path.rpartition('/')[0]}/{_digest(manifest)}"
        self.server.manifests[self.path] = self.server.manifests[by_digest] = manifest
        self._reply(201, manifest)

    def do_GET(self):
        manifest = b"{}" if self.path == "/v2/" else self.server.manifests.get(self.path)
        self._reply(200 if manifest else 404, manifest or b"")

    do_HEAD = do_GET

    def _reply(self, status, body):
        self.send_response(status)
        self.send_header("Content-Type", MANIFEST)
        self.send_header("Content-Length", str(len(body)))
        self.send_header("Docker-Content-Digest", _digest(body))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)

    def log_message(self, *_):
        pass


class _Server(ThreadingHTTPServer):
    request_queue_size = 128


@contextmanager
def serve(port=0):
    """Run a registry on loopback, and give its host:port."""
    with _Server(("127.0.0.1", port), _Handler) as server:
        server.manifests = {}
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
