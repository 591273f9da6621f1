"""Child processes that end with their owner, and ports for them."""

import os
import socket
import subprocess
from contextlib import ExitStack
from pathlib import Path

from tests.cluster.api import until

ROOT = Path(__file__).parents[2]


def free_ports(count):
    with ExitStack() as held:
        sockets = [held.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)]
        return [each.getsockname()[1] for each in sockets]


class Processes:
    """Programs that log to NAME.log in one folder."""

    def __init__(self, folder):
        self.folder = folder
        self.running = {}

    def __enter__(self):
        return self

    def __exit__(self, *_):
        # Nothing that they hold is kept, and an API server takes a minute to stop politely.
        for process in self.running.values():
            process.kill()
        for process in self.running.values():
            process.wait()

    def start(self, name, *argv):
        env = {key: value for key, value in os.environ.items() if not key.lower().endswith("_proxy")}
        # Memory is traded for processor time, and no idle thread spins on a core that a test needs.
        env |= {"GOGC": "600", "GOMAXPROCS": "1", "GOMEMLIMIT": "1500MiB"}
        with (self.folder / f"{name}.log").open("w") as log:
            self.running[name] = subprocess.Popen(
                [str(word) for word in argv], stdin=subprocess.DEVNULL, stdout=log, stderr=log, env=env, cwd=ROOT
            )

    def check(self):
        for name, process in self.running.items():
            if process.poll() is not None:
                last_words = (self.folder / f"{name}.log").read_text()[-2000:]
                raise RuntimeError(f"{name} in {self.folder} ended with status {process.returncode}:\n{last_words}")

    def wait(self, ready, what):
        """Wait for ready(), but not past the end of any program."""
        until(lambda: self.check() or ready(), f"{what} (logs are in {self.folder})", timeout=300)
