"""Time a command, and count its requests and its memory."""

import subprocess
import sys
import time
from contextlib import ExitStack
from dataclasses import dataclass

from tests.cluster.api import Api
from tests.support import playbook
from tests.support.proxy import Proxy

# A child inherits its parent's peak, so the command is started from a process that is small.
LAUNCHER = """
import resource, subprocess, sys
status = subprocess.call(sys.argv[1:], stderr=subprocess.STDOUT)
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
print(usage.ru_maxrss, usage.ru_utime + usage.ru_stime, file=sys.stderr)
sys.exit(status)
"""


@dataclass
class Run:
    services: int
    seconds: float = 0
    # Of those, the time before the first request to the target.
    reading: float = 0
    before_writing: float = 0
    processor_seconds: float = 0
    requests: int = 0
    writes: int = 0
    megabytes: float | None = None
    ready: int | None = None
    right: int | None = None
    pods: int | None = None
    failed: bool = False
    output: str = ""


class Meter(ExitStack):
    """Proxies to both clusters for one method. On the way out, `run` gets the time and the counts."""

    def __init__(self, bench, services):
        super().__init__()
        self.run, self.folder, self._ended = Run(services), bench.folder, None
        latency = bench.options.latency / 1000
        self.source, self.target = (
            self.enter_context(Proxy(Api(cluster.kubeconfig), bench.folder, latency=latency, tunnels=True))
            for cluster in (bench.source, bench.target)
        )
        self.began = time.monotonic()
        self.callback(self._finish)

    def execute(self, argv, may_fail=False, **env):
        done = subprocess.run(
            [sys.executable, "-S", "-c", LAUNCHER, *map(str, argv)],
            cwd=playbook.ROOT,
            # Python keeps bytecode by default, but container images often turn that off.
            env=playbook.environment(**{"PYTHONDONTWRITEBYTECODE": ""} | env),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
        )
        self.run.failed = done.returncode != 0
        if self.run.failed and not may_fail:
            raise RuntimeError(f"{argv[0]} failed:\n{done.stdout[-4000:]}{done.stderr}")
        kilobytes, processor_seconds = map(float, done.stderr.split())
        self.run.megabytes = max(self.run.megabytes or 0, kilobytes / 1024)
        self.run.processor_seconds += processor_seconds
        self.run.output = done.stdout

    def stop_clock(self, at=None):
        """For a method that has reached its goal before its command ends."""
        self._ended = at or time.monotonic()

    def _finish(self):
        ended = self._ended or time.monotonic()
        self.run.seconds = ended - self.began
        self.run.reading = min((request.began for request in self.target.requests), default=ended) - self.began
        self.run.before_writing = min((write.began for write in self.target.writes), default=ended) - self.began
        self.run.requests = len(self.source.requests) + len(self.target.requests)
        self.run.writes = len(self.source.writes) + len(self.target.writes)
