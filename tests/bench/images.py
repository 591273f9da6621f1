"""The part that copies images between two real registries, each as far away as another region."""

import os
import re
import secrets
import socket
import socketserver
import subprocess
import threading
import time
from contextlib import ExitStack, contextmanager, suppress

from ansible_collections.knops.knative.plugins.module_utils._backup.pulled_images import inventory
from ansible_collections.knops.knative.plugins.module_utils._backup.transform.apply import transform
from ansible_collections.knops.knative.plugins.module_utils._core.progress import Progress
from ansible_collections.knops.knative.plugins.module_utils._restore.images.apply import transfer
from ansible_collections.knops.knative.plugins.module_utils._restore.images.logins import PullSecrets
from ansible_collections.knops.knative.plugins.module_utils._restore.images.skopeo import Skopeo
from ansible_collections.knops.knative.plugins.module_utils._restore.images.survey import survey

from tests.bench.measure import Run
from tests.bench.report import say
from tests.fixtures.images import bundle, workload
from tests.images import registries

LATENCY = 0.05
REQUEST = re.compile(rb"(GET|HEAD|POST|PUT|PATCH) /v2/")


def images(bench):
    os.environ.update(registries.skopeo_environment(bench.folder))
    with ExitStack() as stack:
        requests = []
        old, new = (stack.enter_context(registries.serve(bench.folder / side)) for side in ("old", "new"))
        far_old, far_new = (stack.enter_context(_far_away(registry.address, requests)) for registry in (old, new))

        def pushed(folder):
            """{name: digest}. Each method has images of its own, or skopeo would reuse the other's layers."""
            names = [f"{folder}/app-{number}:1" for number in range(bench.options.images)]
            return {name: old.push(name, secrets.token_hex(50_000)) for name in names}

        def measure(title, method, digests):
            say(title)
            requests.clear()
            began = time.monotonic()
            method(far_old, far_new, digests)
            run = Run(len(digests), time.monotonic() - began, requests=len(requests))
            run.writes = sum(verb not in (b"GET", b"HEAD") for verb in requests)
            run.right = sum(new.digest(name) == digest for name, digest in digests.items())
            return bench.report.add(title, run)

        loop = measure("a loop of skopeo copy", _loop, pushed("loop"))
        digests = pushed("ours")
        first = measure("images: copy", _ours, digests)
        again = measure("images: copy, again", _ours, digests)
    bench.report.fact("images: copy, times as fast as the loop", loop.seconds / first.seconds)
    bench.report.expect("images that were copied right", first.right, len(digests))
    bench.report.expect("writes of a second copy", again.writes, 0)


def _loop(old, new, digests):
    copy = [
        "skopeo",
        "--insecure-policy",
        "copy",
        "--quiet",
        "--all",
        "--src-tls-verify=false",
        "--dest-tls-verify=false",
    ]
    for name in digests:
        subprocess.run([*copy, f"docker://{old}/{name}", f"docker://{new}/{name}"], check=True)


def _ours(old, new, digests):
    """What an import does about images, with no cluster."""
    before = bundle(*(workload(f"svc-{n}", (f"{old}/{name}", digests[name])) for n, name in enumerate(digests)))
    after = transform(before, {"image_map": {old: new}}, "default")
    skopeo, needed = Skopeo([old, new]), inventory(before, after, {old: new}, True)
    planned = survey(needed, PullSecrets(after), skopeo, copy=True, overwrite_tags=False)
    transfer(planned.copies, skopeo, Progress())


@contextmanager
def _far_away(address, requests):
    """The address of a relay that holds back each request, and notes its method."""
    host, port = address.split(":")

    def relay(source, sink):
        with suppress(OSError):
            sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while data := source.recv(1 << 16):
                if request := REQUEST.match(data):
                    requests.append(request[1])
                    time.sleep(LATENCY)
                sink.sendall(data)
            sink.shutdown(socket.SHUT_WR)

    class Handler(socketserver.BaseRequestHandler):
        def handle(self):
            with socket.create_connection((host, port)) as registry:
                answers = threading.Thread(target=relay, args=(registry, self.request), daemon=True)
                answers.start()
                relay(self.request, registry)
                answers.join()

    class Server(socketserver.ThreadingTCPServer):
        daemon_threads, request_queue_size = True, 128

    with Server(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"127.0.0.1:{server.server_address[1]}"
        finally:
            server.shutdown()
