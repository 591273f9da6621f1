# SPDX-License-Identifier: GPL-3.0-or-later
"""A stand-in for AWX's REST API that stores whatever the awx.awx modules send. It validates nothing."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qsl, urlsplit

UNIFIED = ("job_template", "workflow_job_template", "workflow_approval")


class Store:
    def __init__(self):
        self.objects, self.parts = {}, {}
        # The newest commit of the project's repository.
        self.commit = "first"

    def add(self, kind, fields):
        number = len(self.objects) + 1
        url = f"/api/v2/{kind}/{number}/"
        related = {part: f"{url}{part}/" for part in ("survey_spec", "update")}
        own = {"id": number, "url": url, "type": kind[:-1], "related": related}
        self.objects[number] = {"summary_fields": {}, "scm_revision": "", **fields, **own}
        return self.objects[number]

    def find(self, kind, **fields):
        kinds = UNIFIED if kind == "unified_job_templates" else (kind[:-1],)
        return [
            each
            for each in self.objects.values()
            if each["type"] in kinds and all(str(each.get(name)) == str(value) for name, value in fields.items())
        ]

    def linked(self, owner, name):
        return [self.objects[number] for number in self.parts.get((owner["id"], name), [])]

    def answer(self, method, path, query, body):
        kind, number, part, *_ = [*path.strip("/").split("/")[2:], None, None]
        if not number:
            return (201, self.add(kind, body)) if method == "POST" else (200, _page(self.find(kind, **query)))
        owner = self.objects[int(number)]
        if not part:
            owner.update(_approval(body) if kind == "workflow_approvals" else body)
            return 200, owner
        return self._part(method, owner, part, body)

    def _part(self, method, owner, part, body):
        key = (owner["id"], part)
        if part == "create_approval_template":
            approval = self.add("workflow_approvals", _approval(body))
            owner["unified_job_template"] = approval["id"]
            owner["related"]["unified_job_template"] = approval["url"]
            return 201, approval
        if part == "update":
            # The project stands for its own update, which has ended at once.
            owner.update(scm_revision=self.commit, event_processing_finished=True, finished="now", failed=False)
            owner.update(status="successful", started="now", elapsed=0)
            return 202, owner
        if part == "survey_spec":
            if method == "POST":
                self.parts[key] = body
            return 200, self.parts.get(key, {})
        if method == "GET":
            return 200, _page(self.linked(owner, part))
        numbers = self.parts.setdefault(key, [])
        (numbers.remove if body.get("disassociate") else numbers.append)(body["id"])
        return 204, None


def _approval(body):
    """AWX ignores any other field."""
    return {field: body[field] for field in ("name", "description", "timeout") if field in body}


def _page(results):
    return {"count": len(results), "next": None, "results": results}


@contextmanager
def serve(store):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            url = urlsplit(self.path)
            body = json.loads(self.rfile.read(int(self.headers.get("Content-Length") or 0)) or "{}")
            status, reply = store.answer(self.command, url.path, dict(parse_qsl(url.query)), body)
            self.send_response(status)
            self.send_header("X-API-Product-Name", "AWX")
            self.send_header("X-API-Product-Version", "24.6.1")
            self.end_headers()
            self.wfile.write(b"" if reply is None else json.dumps(reply).encode())

        do_POST = do_PATCH = do_GET

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
